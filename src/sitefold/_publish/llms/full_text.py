"""A page's entry in llms-full.txt."""

import re
from collections.abc import Iterator, Sequence

from sitefold._formats.commonmark import find_spans, splice
from sitefold._formats.llms_txt import link_line
from sitefold._formats.markdown import escape_inline
from sitefold._formats.signatures import COMMENT
from sitefold._model.outline import Outline
from sitefold._model.text import shorten
from sitefold._publish.llms.blocks import MAX_TITLE
from sitefold._publish.llms.files import MAX_SUMMARY, VARIANTS_HEADING, LinkedIndex
from sitefold._publish.pages.links import PageLinks
from sitefold._publish.site import SiteInfo
from sitefold._search.link_lists import has_text
from sitefold._search.parsed_page import ParsedPage

PAGE_RULE = "=" * 72

_HEADER_WORDS = (PAGE_RULE, "Source:", "Path:", "TL;DR:")
# After anything that some reader takes for the end of a line.
_HEADER_LINE = re.compile(rf"(?<![^\n-\r\x1c-\x1e\x85\u2028\u2029])(?={'|'.join(_HEADER_WORDS)})")
_FILLED_LINE = re.compile(r"^(?=.)", re.MULTILINE)


def full_text_head(outline: Outline, site: SiteInfo, variants: Sequence[LinkedIndex]) -> str:
    source = f"<{site.source_url}>" if site.source_url else "a folder"
    paragraphs = [
        f"# {escape_inline(shorten(site.name, MAX_TITLE))}",
        f"> {escape_inline(shorten(outline.summary, MAX_SUMMARY))}" if outline.summary else "",
        COMMENT if site.in_place else "",
        f"The pages of {source} in reading order, without its lists of links. "
        f"The index is [llms.txt]({site.href(site.index, site.full_text)}).",
        f"{VARIANTS_HEADING} have files of their own:" if variants else "",
        "\n".join(link_line(each.label, site.href(each.site.full_text)) for each in variants),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def full_text_entry(parsed: ParsedPage, site: SiteInfo, links: PageLinks) -> str:
    """Empty for a page that is only a list of links."""
    page, lists = parsed.page, parsed.link_lists
    body = parsed.markdown.rewritten(links.in_full_text, lists)
    if lists and not has_text(body):
        return ""
    twin = site.href(page.paths.twin, site.full_text)
    lines = ["", PAGE_RULE, f"Source: {page.url}", f"Path: {twin}"]
    if page.enrichment.summary:
        lines.append(f"TL;DR: {escape_inline(page.enrichment.summary)}")
    return "\n".join((*lines, "", _escape_headers(body).rstrip("\n"), ""))


def _escape_headers(markdown: str) -> str:
    """Indent any line that could be mistaken for the header of another page."""
    if not any(word in markdown for word in _HEADER_WORDS):
        return markdown
    return _HEADER_LINE.sub(" ", splice(markdown, _indented_code(markdown)))


def _indented_code(markdown: str) -> Iterator[tuple[int, int, str]]:
    # Indent the fence too: a parser takes its indent off each line, which leaves the code intact.
    for block in find_spans(markdown, "CodeBlock"):
        if not block.depth and _HEADER_LINE.search(code := markdown[block.start : block.end]):
            yield block.start, block.end, _FILLED_LINE.sub(" ", code)
