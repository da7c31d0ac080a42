"""Reads Markdown and plain text. The author's wording and layout stay."""

import re
from dataclasses import replace

from turbohtml import Element

from sitefold._extract.addresses import Addresses
from sitefold._extract.kinds.dialects.rewriter import Rewriter
from sitefold._extract.kinds.gaps import with_unread
from sitefold._extract.kinds.markdown_places import anchored, headings_and_places, without_ids
from sitefold._extract.kinds.raw_html import NOT_AN_ELEMENT, without_unseen
from sitefold._extract.limits import MAX_LINKS, MAX_MARKDOWN_NESTING, enforce
from sitefold._extract.read import invisible
from sitefold._extract.read.dates import day_of
from sitefold._extract.read.title import name_from_url
from sitefold._extract.tree import parse_html, strings
from sitefold._extract.write.inventory import lead_of
from sitefold._extract.write.plain import text_tree
from sitefold._extract.write.serialise import count_words, to_markdown, to_text
from sitefold._formats.commonmark import find_spans, splice, to_html
from sitefold._formats.configs import texts
from sitefold._formats.data import with_unix_lines
from sitefold._formats.front_matter import split_front_matter
from sitefold._formats.markdown import escape_inline
from sitefold._formats.markdown_links import rewrite_links
from sitefold._model.document import Document, ExtractOptions, WarningCode
from sitefold._model.snapshot import Snapshot
from sitefold._model.surroundings import Surroundings
from sitefold._model.urls import FOLDER_URL

_UNDERLINE = re.compile(r"^ {0,3}(?:=+|-+)[ \t]*$", re.MULTILINE)
_TOO_DEEP = re.compile(
    rf"^(?:[ \t]*+(?:>|[-*+][ \t]|\d++[.)][ \t])){{{MAX_MARKDOWN_NESTING + 1}}}", re.MULTILINE
)
_DESTINATION = re.compile(r"\]\([^()\s]*\)")
_LONGEST_PREAMBLE = 500
_DATED_NAME = re.compile(r"(?<=/)\d{4}-\d\d-\d\d(?=[-_][^/]*(?:/index\.\w+)?$)")
_PUBLISHED = ("publishdate", "date", "pubdate", "published", "date.created", "created")
_MODIFIED = (
    *("lastmod", "updated", "last_modified_at"),
    *("last_update.date", "lastupdated", "date.updated"),
)
_CATEGORIES = ("categories", "category", "taxonomies.categories")
_AUTHORS = ("author", "author.name", "authors", "authors.name")
_EMPTY = f"{WarningCode.NO_CONTENT}: the page has no content"
_HIDDEN = f"{WarningCode.HIDDEN_TEXT}: dropped comments or elements that a reader does not see"


def read_markdown(page: Snapshot, options: ExtractOptions) -> Document:
    around, rewriter = page.surroundings or Surroundings(), Rewriter(page)
    document = markdown_document(
        page.text(), page.url or None, options, title=around.label, rewriter=rewriter
    )
    if around.signature:
        # An operation's description comes before its sections, whose words are ours.
        lead = lead_of(_tree(document.markdown.partition("\n## ")[0]))
        document = replace(document, lead=f"{around.signature}: {lead}".strip(": "))
    return with_unread(document, (*around.unread, *rewriter.gaps.names))


def read_text(page: Snapshot, options: ExtractOptions) -> Document:
    addresses, text = Addresses(page.url or None), page.text()
    body = to_markdown(text_tree(_clean(text)))
    titled = _with_title(body, name_from_url(addresses.page))
    return replace(_describe(titled, addresses, options, _warnings(text, body)), extractor="text")


def markdown_document(
    markdown: str,
    url: str | None,
    options: ExtractOptions,
    *,
    title: str = "",
    rewriter: Rewriter | None = None,
) -> Document:
    """`title` is used if the text has none."""
    addresses = Addresses(url)
    front_matter, body = split_front_matter(_clean(markdown))
    fields = {k: invisible.clean_line(v) for k, v in front_matter.items() if type(v) is str}
    if too_deep := _TOO_DEEP.search(body):
        enforce(len(too_deep[0]), MAX_MARKDOWN_NESTING, "levels of quotations and lists")
    body = _clean(rewriter(body, front_matter)) if rewriter else body
    body, had_hidden_text = without_unseen(body)
    body = _with_atx_headings(body.strip("\n"))
    if addresses.base:
        body = rewrite_links(body, lambda href, _: addresses.destination(href))
    warnings = _warnings(markdown, body) + ((_HIDDEN,) if had_hidden_text else ())
    titled = _opened_with_h1(body, fields.get("title") or title or name_from_url(addresses.page))
    has_added_title = titled.partition("\n")[0] not in body.split("\n")
    titled, ids = without_ids(titled)
    document = _describe(titled, addresses, options, warnings)
    style = rewriter.anchors if rewriter else ""
    dated = _DATED_NAME.search(url or "")
    return replace(
        document,
        headings=anchored(document.headings, ids, style, first=int(has_added_title)),
        published=day_of(*texts(front_matter, *_PUBLISHED), dated[0] if dated else ""),
        modified=day_of(*texts(front_matter, *_MODIFIED)),
        categories=tuple(map(invisible.clean_line, texts(front_matter, *_CATEGORIES))),
        title=fields.get("title") or document.title,
        description=fields.get("description", ""),
        author=invisible.clean_line(", ".join(texts(front_matter, *_AUTHORS))),
        language=fields.get("lang") or fields.get("language", ""),
        extractor="markdown",
    )


def _warnings(source: str, body: str) -> tuple[str, ...]:
    signs = {_EMPTY: not body.strip(), invisible.WARNING: invisible.carries_message(source)}
    return tuple(warning for warning, applies in signs.items() if applies)


def _clean(text: str) -> str:
    return with_unix_lines(invisible.without_invisible(text))


def _with_atx_headings(markdown: str) -> str:
    edits = []
    for span in find_spans(markdown, "Heading") if _UNDERLINE.search(markdown) else ():
        *lines, rule = markdown[span.start : span.end].rstrip().split("\n")
        if lines and not span.depth:
            marks = "#" if "=" in rule else "##"
            edits.append((span.start, span.end, f"{marks} {' '.join(map(str.strip, lines))}\n"))
    return splice(markdown, edits)


def _opened_with_h1(body: str, title: str) -> str:
    first = next((span for span in find_spans(body, "Heading") if not span.depth), None)
    if not first or first.detail["level"] != "H1":
        return _with_title(body, title)
    before, after = body[: first.start].rstrip().strip("\n"), body[first.end :].strip("\n")
    # A row of badges is short to a reader, however long its addresses are.
    if len(_DESTINATION.sub("", before)) >= _LONGEST_PREAMBLE:
        return _with_title(body, title)
    parts = (body[first.start : first.end].rstrip(), before, after.rstrip())
    return "\n\n".join(filter(None, parts)) + "\n"


def _with_title(body: str, title: str) -> str:
    parts = (f"# {escape_inline(title)}" if title else "", body.rstrip())
    return "\n\n".join(filter(None, parts)) + "\n" if any(parts) else ""


def _tree(markdown: str) -> Element:
    return parse_html(NOT_AN_ELEMENT.sub("&lt;", to_html(markdown))).select("body")[0]


def _describe(
    body: str, addresses: Addresses, options: ExtractOptions, warnings: tuple[str, ...]
) -> Document:
    root = _tree(body)
    hrefs = list(dict.fromkeys(strings(root, ".//a/@href")))
    enforce(len(hrefs), MAX_LINKS, "links")
    text = to_text(root)
    linking = Addresses(FOLDER_URL) if addresses.is_in_folder else addresses
    headings, places = headings_and_places(body)
    return Document(
        markdown=body,
        title=headings[0].text if headings and headings[0].level == 1 else "",
        text="" if options.for_build else text,
        links=() if options.for_build else tuple(hrefs),
        warnings=warnings,
        url=addresses.page,
        headings=headings,
        places=places,
        lead=lead_of(root),
        word_count=count_words(text),
        quality=0.0 if _EMPTY in warnings else 1.0,
        outlinks=tuple(dict.fromkeys(filter(None, map(linking.resolve, hrefs)))),
    )
