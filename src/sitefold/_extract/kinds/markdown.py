"""Markdown and plain text that arrive as such. The author's wording and layout stay."""

import re
from dataclasses import replace

import comrak
import yaml
from turbohtml import Element

from sitefold._extract.addresses import Addresses
from sitefold._extract.limits import MAX_LINKS, MAX_MARKDOWN_NESTING, enforce
from sitefold._extract.read import invisible
from sitefold._extract.read.styles import hides
from sitefold._extract.read.title import name_from_url
from sitefold._extract.tree import parse_html, strings
from sitefold._extract.write.inventory import lead_of
from sitefold._extract.write.plain import text_tree
from sitefold._extract.write.serialise import count_words, to_markdown, to_text
from sitefold._formats.markdown import FENCE, escape_inline, rewrite_links
from sitefold._model.document import Document, ExtractOptions, Heading, WarningCode
from sitefold._model.snapshot import Snapshot

_FLAGS = re.VERBOSE | re.MULTILINE
_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?P<fields>[\w\"'#].{0,20000}?)\n---[ \t]*(?:\n|\Z)", re.S
)
_UNSEEN = re.compile(
    FENCE
    + r"""
    | (?<!`)(?P<ticks>`++)[^\n]{1,2000}?(?P=ticks)
    | (?P<comment><!--(?:(?!<!--)[\s\S])*?-->)
    | <(?P<tag>div|span|p)\s(?P<attributes>[^<>]*+)>(?:(?!<(?P=tag)\b)[\s\S])*?</(?P=tag)>
    """,
    _FLAGS,
)
_STYLE = re.compile(r"""style=["']([^"']*)""")
_HIDDEN_ATTRIBUTE = re.compile(r"(?:^|\s)hidden(?:\s*$|=|\s+\w+=)")
_UNDERLINED = re.compile(
    FENCE + r"| (?:\A|(?<=\n\n))(?P<text>(?![-*+]\s|\d+[.)]\s)[^\s#>|<].*)\n(?P<rule>=+|--+)[ ]*$",
    _FLAGS,
)
_HEADING = re.compile(FENCE + r"| ^(?P<marks>\#{1,6})(?:[ \t]+(?P<text>.*))?$", _FLAGS)
_ANCHOR = re.compile(r"""\{(?:/\*\s*)?\#([\w.:-]+)(?:\s*\*/)?\}|<a\s+(?:id|name)=["']([^"']+)""")
_TOO_DEEP = re.compile(
    rf"^(?:[ \t]*+(?:>|[-*+][ \t]|\d++[.)][ \t])){{{MAX_MARKDOWN_NESTING + 1}}}", re.MULTILINE
)
_LONGEST_PREAMBLE = 500
_EMPTY = f"{WarningCode.NO_CONTENT}: the page has no content"
_HIDDEN = f"{WarningCode.HIDDEN_TEXT}: dropped comments or elements that a reader does not see"


def read_markdown(page: Snapshot, options: ExtractOptions) -> Document:
    return markdown_document(page.text(), page.url or None, options)


def read_text(page: Snapshot, options: ExtractOptions) -> Document:
    return text_document(page.text(), page.url or None, options)


def markdown_document(markdown: str, url: str | None, options: ExtractOptions) -> Document:
    addresses = Addresses(url)
    fields, body = _split_front_matter(_clean(markdown))
    if too_deep := _TOO_DEEP.search(body):
        enforce(len(too_deep[0]), MAX_MARKDOWN_NESTING, "levels of quotations and lists")
    body, had_hidden_text = _without_unseen(body)
    body = _UNDERLINED.sub(_as_atx, body.strip("\n"))
    if addresses.base:
        body = rewrite_links(body, lambda href, _: addresses.destination(href) or "#")
    warnings = _warnings(markdown, body) + ((_HIDDEN,) if had_hidden_text else ())
    body = _opened_with_h1(body, fields.get("title", ""), addresses.page)
    document = _describe(body, addresses, options, warnings)
    return replace(
        document,
        title=fields.get("title") or document.title,
        description=fields.get("description", ""),
        author=fields.get("author", ""),
        language=fields.get("lang") or fields.get("language", ""),
        extractor="markdown",
    )


def text_document(text: str, url: str | None, options: ExtractOptions) -> Document:
    addresses = Addresses(url)
    body = to_markdown(text_tree(_clean(text)))
    titled = _with_title(body, name_from_url(addresses.page))
    return replace(_describe(titled, addresses, options, _warnings(text, body)), extractor="text")


def _warnings(source: str, body: str) -> tuple[str, ...]:
    signs = {_EMPTY: not body.strip(), invisible.WARNING: invisible.carries_message(source)}
    return tuple(warning for warning, applies in signs.items() if applies)


def _clean(text: str) -> str:
    return invisible.without_invisible(text).replace("\r\n", "\n").replace("\r", "\n")


def _split_front_matter(markdown: str) -> tuple[dict[str, str], str]:
    found = _FRONT_MATTER.match(markdown)
    if not found:
        return {}, markdown
    try:
        fields = yaml.load(found["fields"], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        # Generators write "title: A: B" unquoted, which is still front matter to a reader.
        fields = dict(re.findall(r"^([\w-]+): +(.*)", found["fields"], re.MULTILINE))
    if not fields or not isinstance(fields, dict):
        return {}, markdown
    lines = {
        name: invisible.clean_line(value)
        for name, value in fields.items()
        if isinstance(value, str)
    }
    return lines, markdown[found.end() :]


def _without_unseen(markdown: str) -> tuple[str, bool]:
    """The Markdown without HTML comments and hidden elements, and whether they said anything."""
    removed: list[str] = []

    def visible(found: re.Match[str]) -> str:
        attributes = found["attributes"] or ""
        style = _STYLE.search(attributes)
        if found["comment"] or _HIDDEN_ATTRIBUTE.search(attributes) or (style and hides(style[1])):
            removed.append(found[0])
            return ""
        return found[0]

    kept = _UNSEEN.sub(visible, markdown) if "<" in markdown else markdown
    # A comment of a word or two is a marker for a tool.
    return kept, any(len(text.split()) > 4 or not text.startswith("<!--") for text in removed)


def _as_atx(found: re.Match[str]) -> str:
    if not found["rule"]:
        return found[0]
    return f"{'#' if found['rule'][0] == '=' else '##'} {found['text'].rstrip()}"


def _opened_with_h1(body: str, title: str, url: str | None) -> str:
    first = next((found for found in _HEADING.finditer(body) if found["marks"]), None)
    if first and first["marks"] == "#" and first.start() < _LONGEST_PREAMBLE:
        before, after = body[: first.start()].strip("\n"), body[first.end() :].strip("\n")
        return (
            "\n\n".join(part for part in (first[0], before, after.rstrip()) if part.strip()) + "\n"
        )
    return _with_title(body, title or name_from_url(url))


def _with_title(body: str, title: str) -> str:
    parts = (f"# {escape_inline(title)}" if title else "", body.rstrip())
    return "\n\n".join(filter(None, parts)) + "\n" if any(parts) else ""


def _describe(
    body: str, addresses: Addresses, options: ExtractOptions, warnings: tuple[str, ...]
) -> Document:
    root = _rendered(body)
    hrefs = list(dict.fromkeys(strings(root, ".//a/@href")))
    enforce(len(hrefs), MAX_LINKS, "links")
    text, headings = to_text(root), _headings(body)
    title = headings[0].text if headings and headings[0].level == 1 else ""
    return Document(
        markdown=body,
        title=title,
        text="" if options.for_build else text,
        links=() if options.for_build else tuple(hrefs),
        warnings=warnings,
        url=addresses.page,
        headings=headings,
        lead=lead_of(root),
        word_count=count_words(text),
        quality=0.0 if _EMPTY in warnings else 1.0,
        outlinks=tuple(dict.fromkeys(filter(None, map(addresses.resolve, hrefs)))),
    )


def _headings(markdown: str) -> tuple[Heading, ...]:
    lines = [found for found in _HEADING.finditer(markdown) if found["marks"]]
    # Rendering takes the inline syntax out of each heading's text.
    plain = _rendered("\n".join(f"# {line['text'] or ''}" for line in lines)).select("body > h1")
    headings = []
    for line, element in zip(lines, plain, strict=False):
        anchor = _ANCHOR.search(line[0])
        text = invisible.clean_line(_ANCHOR.sub("", element.text))
        headings.append(Heading(len(line["marks"]), text, anchor and (anchor[1] or anchor[2])))
    return tuple(headings)


def _rendered(markdown: str) -> Element:
    extensions = comrak.ExtensionOptions()
    extensions.table = extensions.strikethrough = extensions.alerts = True
    html = comrak.render_markdown(markdown, extensions)
    return parse_html(html).select("body")[0]
