"""What a component of MDX, or a shortcode, shows of itself and its content."""

import html
import re

from sitefold._extract.kinds.dialects.boxes import alert, alert_kind, panel
from sitefold._extract.kinds.dialects.layout import dedented
from sitefold._extract.kinds.dialects.tags import Tag
from sitefold._formats.markdown import code_block, code_span, escape_inline, link_destination

_KINDS = ("type", "variant", "kind", "style", "color", "severity", "intent", "status", "")
_TITLES = ("title", "label", "header", "heading", "summary", "tab", "caption", "text")
_LINKS = ("href", "to", "link", "url")
_FIELD_NAMES = ("name", "path", "query", "body", "header")
_INLINE = ("link", "a", "kbd", "badge", "tooltip", "icon", "img", "image", "code")
_MARKS = {"check": "✓", "cross": "✗"}
_DATA = re.compile(r"""\{.*:\s*["'`][^"'`]*\w \w+ \w""", re.DOTALL)
_NO_DATA = ("style", "items", "values")
_LABELS = re.compile(r"""\blabel:\s*(["'])(.*?)\1""")
_STRINGS = re.compile(r"""(["'])(.*?)\1""")
_TEMPLATE = re.compile(r"\{\s*`(.*)`\s*\}", re.DOTALL)


def is_inline(name: str) -> bool:
    return name.lower() in _INLINE


def is_code(tag: Tag) -> bool:
    return tag.name in (("highlight",) if tag.is_shortcode else ("CodeBlock", "SyntaxHighlighter"))


def tab_labels(values: dict[str, str]) -> list[str]:
    """Where a set of tabs names them all, and each tab names nothing."""
    listed = values.get("items") or values.get("values") or ""
    return [label for _, label in _LABELS.findall(listed) or _STRINGS.findall(listed)]


def write_code(values: dict[str, str], content: str) -> str:
    code = found[1].strip("\n") if (found := _TEMPLATE.fullmatch(content)) else content
    language = values.get("language") or values.get("lang") or next(iter(values), "")
    return panel(_text(values, "title"), code_block(code, language))


def write_component(name: str, values: dict[str, str], content: str) -> str:
    name = name.lower().rpartition(".")[2]
    title, href = _text(values, *_TITLES), _literal(values, *_LINKS)
    if name in ("img", "image"):
        source = _literal(values, "src")
        return source and f"![{_text(values, 'alt')}]({link_destination(source)})"
    if code := _literal(values, "code"):
        return write_code(values, code)
    if name == "code" and "](" not in content:
        return code_span(
            found[1] if (found := _TEMPLATE.fullmatch(content)) else html.unescape(content)
        )
    if name in _INLINE:
        text = " ".join(content.split()) or title
        return f"[{text}]({link_destination(href)})" if href and text else text
    if name in _MARKS and not content:
        return _MARKS[name]
    if (kind := alert_kind(name)) and (title or content):
        stated = (values.get(key, "") for key in _KINDS), values
        kinds = (alert_kind(word) for words in stated for word in words)
        return alert(next(filter(None, kinds), kind), title, content)
    if name.endswith("field") and (field := _literal(values, *_FIELD_NAMES)):
        default = _literal(values, "default")
        notes = (_text(values, "type"), "required" * ("required" in values))
        facts = ", ".join(filter(None, (*notes, default and f"default {code_span(default)}")))
        return "\n\n".join(filter(None, (code_span(field) + (facts and f" ({facts})"), content)))
    if name in ("tab", "tabitem", "tabpane"):
        title = title or _text(values, "name", "value", "")
    if href and (title or "\n" not in content):
        title, content = (title, content) if title else (content or escape_inline(href), "")
        title = title if "](" in title else f"[{title}]({link_destination(href)})"
    # A table of options may be given as data, which is kept as it is written.
    data = (value for key, value in values.items() if key not in _NO_DATA and _DATA.match(value))
    blocks = (code_block(dedented(value[1:-1]), "js") for value in data)
    parts = (_text(values, "description", "subtitle"), *blocks, content)
    return panel(title, "\n\n".join(filter(None, parts)))


def _literal(values: dict[str, str], *names: str) -> str:
    given = (values.get(name, "") for name in names)
    return next((value for value in given if value and not value.startswith("{")), "")


def _text(values: dict[str, str], *names: str) -> str:
    return escape_inline(_literal(values, *names)).replace("\\`", "`")
