"""Writes an MDX component or a shortcode as CommonMark."""

import html
import re
from collections.abc import Callable
from typing import NamedTuple

from sitefold._extract.kinds.dialects.containers import alert, alert_kind, panel
from sitefold._extract.kinds.dialects.layout import dedented
from sitefold._extract.kinds.gaps import Gaps
from sitefold._formats.markdown import code_block, code_span, escape_inline, link_destination

_KINDS = ("type", "variant", "kind", "style", "color", "severity", "intent", "status", "0")
_TITLES = ("title", "label", "header", "heading", "summary", "tab", "caption", "text", "question")
_DESCRIPTIONS = ("description", "subtitle", "answer", "message", "content", "tip")
_LINKS = ("href", "to", "link", "url", "path", "page")
_FLAGS = ("required", "optional", "deprecated")
_FIELD_NAMES = ("name", "flag", "path", "query", "body", "header")
_PRESENTATION = re.compile(
    r"class(?:name)?|style|icon.*|.*colou?r|size|width|height|align|variant|id|key|target|rel"
    r"|cols|columns|sx|d|viewbox|allow|sandbox|srcset|sizes|items|values|(?:default)?value|groupid"
    r"|synckey|slot|(?:aria|data|client|v)[:-].*|[:@].*"
)
# With a value of one word, these are for layout too, as in <Stack direction="row" gap="2">.
_LAYOUT = re.compile(
    r"\d+|as|[mp][trblxy]?|xs|sm|md|lg|xl|col|span|gap|spacing|direction|orientation|theme|layout"
    r"|position|placement|appearance|display|open|defaultopen|wrap|ref|loading|arrow|horizontal"
    r"|collaps.*|emoji"
    r"|.*(?:padding|margin|justify|align|width|height|size|border|radius|shadow|background|font).*"
)
_MARKS = {
    "✓": re.compile(r"(?<![a-z])(?:check(?:mark)?|tick|yes)(?![a-z])"),
    "✗": re.compile(r"(?<![a-z])(?:cross|x(?:mark)?|times|close|no)(?![a-z])"),
}
_VIDEOS = {"youtube": "https://www.youtube.com/watch?v=", "vimeo": "https://vimeo.com/"}
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif)$", re.IGNORECASE)
_COMPUTED = re.compile(r"\{[A-Za-z_][\w.]*(?:\(.*\)[\w.]*)?\}")
_WORD = re.compile(r"[^\s{}]+|\{[\d.]+\}")
_VERSION = re.compile(r"v?\d+(?:\.\w+)+")
_ACTION = re.compile(r"""\{\{-?\s*(?:/\*[^{}]*\*/|\.Get\s+"?(?P<name>[\w-]+)"?)\s*-?\}\}""")
_DATA = re.compile(r"""\{.*:\s*["'`][^"'`]*\w \w+ \w""", re.DOTALL)
_LABELS = re.compile(r"""\blabel:\s*(["'])(.*?)\1""")
_STRINGS = re.compile(r"""(["'])(.*?)\1""")
_TEMPLATE = re.compile(r"\{\s*`(.*)`\s*\}", re.DOTALL)


class Component(NamedTuple):
    name: str
    values: dict[str, str]
    content: str
    """As CommonMark, unless `holds_code`."""
    is_in_line: bool
    gaps: Gaps
    markup: dict[str, str]
    """The attributes that are written as JSX, as CommonMark."""

    @property
    def kind(self) -> str:
        return _kind(self.name)

    def literal(self, *names: str) -> str:
        given = (self.values.get(name, "") for name in names)
        return next((value for value in given if value and not value.startswith("{")), "")

    def text(self, *names: str) -> str:
        written = next((self.markup[name] for name in names if name in self.markup), "")
        return written or escape_inline(self.literal(*names)).replace("\\`", "`")


def _kind(name: str) -> str:
    return re.sub("[_-]", "", re.split("[./]", name.lower())[-1])


def is_inline(name: str) -> bool:
    kind = _kind(name)
    return _WRITERS.get(kind) in (_link, _icon, _code_span) or kind in ("img", "image")


def is_tab(name: str) -> bool:
    return _WRITERS.get(_kind(name)) is _tab


def holds_code(it: Component, content: str, *, is_shortcode: bool) -> bool:
    """Whether its content is code that has no fence around it."""
    if not content or re.search(r"^[ \t]*(?:```|~~~)", content, re.MULTILINE):
        return False
    if not is_shortcode:
        return it.name in ("CodeBlock", "SyntaxHighlighter", "Mermaid")
    if is_tab(it.name) and "text" not in it.values and {"lang", "codelang"} & it.values.keys():
        return True
    has_shortcodes = re.search(r"\{\{<(?!/\*)", content)
    return bool(re.fullmatch("highlight|mermaid|code.*", it.kind)) and not has_shortcodes


def tab_labels(values: dict[str, str]) -> list[str]:
    """For `<Tabs items={["npm", "pip"]}>`, whose tabs have no labels of their own."""
    listed = values.get("items") or values.get("values") or ""
    return [label for _, label in _LABELS.findall(listed) or _STRINGS.findall(listed)]


def filled(template: str, values: dict[str, str]) -> str | None:
    """A Hugo project's own shortcode, if its template does no more than print its parameters."""
    text = _ACTION.sub(lambda found: values.get((found["name"] or "").lower(), ""), template)
    # An empty template makes the shortcode a comment.
    is_unread = re.search(r"\{\{|<(?:iframe|script|svg)", text) or (".Get" in template and not text)
    return None if is_unread else text


def write_code(it: Component, code: str) -> str:
    if _COMPUTED.fullmatch(code):
        return it.gaps.generated(f"{it.name} {code}")
    code = found[1].strip("\n") if (found := _TEMPLATE.fullmatch(code)) else code
    positional = () if is_tab(it.name) else ("0",)
    language = it.literal("language", "lang", "codelang", "type", *positional)
    label = it.text(*_TITLES, "name", "file", "filename", *({"0"} - {*positional}))
    return panel(
        label, code_block(code.strip("\n"), language or "mermaid" * (it.kind == "mermaid"))
    )


def write_component(it: Component) -> str:
    if code := it.values.get("code"):
        return write_code(it, code)
    if writer := _WRITERS.get(it.kind):
        return writer(it)
    if alert_kind(it.kind):
        return _callout(it)
    return next((writer for ending, writer in _BY_ENDING if it.kind.endswith(ending)), _other)(it)


def _image(it: Component) -> str:
    source = it.literal("src", "img", "path", "url", "0")
    image = source and f"![{it.text('alt')}]({link_destination(source)})"
    parts = (image or it.text("alt"), it.text("title") * (it.kind == "figure"), it.text("caption"))
    return "\n\n".join(filter(None, (*parts, it.content)))


def _code_span(it: Component) -> str:
    if "](" in it.content or "\n```" in f"\n{it.content}":
        return panel(it.text("title"), it.content)
    found = _TEMPLATE.fullmatch(it.content)
    return code_span(found[1] if found else html.unescape(it.content))


def _link(it: Component) -> str:
    if "\n\n" in it.content:
        return _other(it)
    text, href = " ".join(it.content.split()) or it.text(*_TITLES, "0"), it.literal(*_LINKS)
    text += f" ({tip})" if (tip := it.text("tip")) else ""
    return f"[{text}]({link_destination(href)})" if href and text else text


def _icon(it: Component) -> str:
    """Icons are dropped, but for ticks and crosses."""
    name = re.sub(
        r"(?<=[a-z])(?=[A-Z])", " ", f"{it.name} {it.literal('name', 'icon', 'type', '0')}"
    )
    marks = (mark for mark, names in _MARKS.items() if names.search(name.lower()))
    return _link(it) or next(marks, "")


def _callout(it: Component) -> str:
    if it.kind == "check" and not it.content:
        return _icon(it)
    stated = (*(it.values.get(key, "") for key in _KINDS), *it.values)
    kind = next(filter(None, map(alert_kind, stated)), alert_kind(it.kind) or "NOTE")
    unnamed = it._replace(values={k: v for k, v in it.values.items() if k not in _KINDS})
    title, content = it.text(*_TITLES), _with_attributes(it, _with_facts(unnamed, it.content))
    return alert(kind, title, content) if title or content else _other(it)


def _field(it: Component) -> str:
    if not (name := it.literal(*_FIELD_NAMES)):
        return _other(it)
    default = it.literal("default")
    flags = (key for key in _FLAGS if it.values.get(key, "false").strip("{}") != "false")
    notes = (it.text("type"), it.text("in"), *flags)
    facts = ", ".join(filter(None, (*notes, default and f"default {code_span(default)}")))
    parts = (code_span(name) + (facts and f" ({facts})"), it.text(*_DESCRIPTIONS), it.content)
    return "\n\n".join(filter(None, parts))


def _tab(it: Component) -> str:
    content = "\n\n".join(filter(None, (it.text(*_DESCRIPTIONS), it.content)))
    return panel(it.text(*_TITLES, "name", "tabname", "value", "0"), content)


def _embed(it: Component) -> str:
    address = it.literal("url", "src", "href", "link", "page", *"0" * (it.kind == "video"))
    if not address and it.kind in _VIDEOS and (video := it.literal("id", "videoid", "0")):
        address = _VIDEOS[it.kind] + video
    if not address or "\n\n" in it.content:
        return _other(it._replace(values=it.values | {"href": address}) if address else it)
    label = " ".join(it.content.split()) or it.text(*_TITLES) or escape_inline(address)
    return label if "](" in label else f"[{label}]({link_destination(address)})"


def _content(it: Component) -> str:
    return panel(it.text("title"), it.content) if it.content and not it.is_in_line else it.content


def _other(it: Component) -> str:
    """An unknown component keeps its children and its text attributes."""
    if _PICTURE.search(it.literal("src", "path", "0")):
        return _image(it)
    title, href = it.text(*_TITLES), it.literal(*_LINKS)
    if (method := it.literal("method")) and (path := it.literal("path")):
        request = code_span(f"{method.upper()} {it.literal('baseurl', 'host')}{path}")
        return panel(title, _with_attributes(it, f"{request}\n\n{it.content}".strip()))
    if not (title or href) and _is_field(it):
        return _field(it)
    title, content = _linked(title, it.content, href)
    body = _with_attributes(it, _with_facts(it, content))
    return (title if it.is_in_line and not body else panel(title, body)) or _empty(it)


def _is_field(it: Component) -> bool:
    """Such as `<Option name="port" default="80" />`."""
    return bool(it.literal("name", "flag") and (it.content or it.literal("default")))


def _linked(title: str, content: str, href: str) -> tuple[str, str]:
    """The link goes on the title, or on content of one line, or else after the content."""
    if not re.search("[/.#]" if title or content else "://", href):
        return title, content
    address = link_destination(href)
    if not title and "\n" in content:
        return "", f"{content}\n\n[{escape_inline(href)}]({address})"
    title, content = (title, content) if title else (content or escape_inline(href), "")
    return title if "](" in title else f"[{title}]({address})", content


def _said(it: Component) -> list[str]:
    """The attributes that are neither presentation nor a title."""
    return [key for key in it.values if not (_PRESENTATION.fullmatch(key) or key in _TITLES)]


def _with_facts(it: Component, content: str) -> str:
    """One-word attributes may limit what the content says, as in `<Only plan="team">`."""
    keys = (key for key in _said(it) if key not in (*_DESCRIPTIONS, *_LINKS, "src"))
    words = ((key, _WORD.fullmatch(it.values[key])) for key in keys if not _LAYOUT.fullmatch(key))
    facts = escape_inline(", ".join(f"{key}: {word[0].strip('{}')}" for key, word in words if word))
    if not (facts and content):
        return content
    if it.is_in_line:
        return f"{content} ({facts})"
    return f"{facts}\n\n{content}"


def _with_attributes(it: Component, content: str) -> str:
    blocks = []
    for key in _said(it):
        if key in _DESCRIPTIONS or key in it.markup or " " in it.literal(key):
            blocks.append(it.text(key))
        elif _DATA.match(value := it.values[key]):
            # A table of options may be given as data, which is kept as it is written.
            blocks.append(code_block(dedented(value[1:-1]), "js"))
    return "\n\n".join(filter(None, (*blocks, content)))


def _empty(it: Component) -> str:
    """Within a line, or with only a version, it is a badge such as `<Since v="2.0" />`."""
    values = [*filter(None, map(it.literal, _said(it)))]
    if values and (it.is_in_line or all(map(_VERSION.fullmatch, values))):
        return escape_inline(f"({it.name}: {', '.join(values)})")
    return it.gaps.generated(" ".join((it.name, *values)))


# By names in lower case, without dashes or any namespace.
_NAMES: dict[str, Callable[[Component], str]] = {
    "img image figure picture themedimage": _image,
    "code inlinecode": _code_span,
    "a link button kbd badge tooltip": _link,
    "icon cross tick yes no checkmark": _icon,
    "tab tabitem codetab details expand accordion collapse collapser": _tab,
    "embed iframe file pageref contentref video youtube vimeo": _embed,
    "admonition pageinfo": _callout,
    "span tabs tabpane steps columns cardgrid cardgroup codegroup fragment": _content,
    # Navigation and layout, which add no text of their own.
    "toc tocinline tableofcontents doccardlist children section br hr divider spacer": _content,
    "head comment script style svg": lambda it: "",
}
_WRITERS = {name: writer for names, writer in _NAMES.items() for name in names.split()}
_BY_ENDING = (("field", _field), ("icon", _icon))
