"""A page's Markdown cut at its headings."""

import re
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from sitefold._formats.commonmark import find_spans
from sitefold._formats.section_places import section_places
from sitefold._model.document import Heading
from sitefold._model.page import Page
from sitefold._model.places import LONGEST_ANCHOR
from sitefold._model.routes import with_anchor

LONGEST_LABEL = 200
"""A longer title or heading is cut, since every passage under it repeats it."""
LONGEST_ADDRESS = 2048
"""A longer address is left out: as a link reference, every passage could repeat it."""

_HEADING = re.compile(r" {0,3}#.*|(?:.+\n)+? {0,3}[=-]+[ \t]*$|.*", re.MULTILINE)
_NUMBERING = re.compile(
    r"^(?:[^\W\d]+\s(?:\d+|[IVX]+|[A-Z])\.|(?:[A-Z]\.)?(?:\d+\.)+\d*|第\s?\d+\s?[章节節])\s+"
)


class Section(NamedTuple):
    """A heading and the text up to the next heading of any level."""

    start: int
    body_start: int
    end: int
    level: int
    path: tuple[str, ...]
    """The headings from the page's title down to this one."""
    anchor: str | None
    """Its own anchor or, failing that, the nearest enclosing heading's."""


def with_places(page: Page) -> Page:
    """An earlier release's page has no places, and another tool's has no headings either."""
    if page.places.headings:
        return page
    places, headings = section_places(page.markdown, page.definitions), page.headings
    if len(headings) != len(places.headings):
        headings = tuple(_heading_at(page.markdown, start) for start, _ in places.headings)
    return msgspec.structs.replace(page, places=places, headings=headings)


def read_sections(page: Page) -> list[Section]:
    """Sections that together cover a page with places."""
    starts = [*(start for start, _ in page.places.headings), len(page.markdown)]
    sections = [Section(0, 0, starts[0], 0, (), None)] if starts[0] else []
    enclosing: list[Section] = []
    for (level, text, own), (start, end) in zip(page.headings, pairwise(starts), strict=False):
        while enclosing and enclosing[-1].level >= level:
            enclosing.pop()
        path, anchor = (enclosing[-1].path, enclosing[-1].anchor) if enclosing else ((), None)
        body_start = min(start + len(_heading_source(page.markdown, start)), end)
        path += (text[:LONGEST_LABEL],)
        sections.append(Section(start, body_start, end, level, path, citable(own) or anchor))
        enclosing.append(sections[-1])
    return sections


def unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", heading)


def citable(anchor: str | None) -> str | None:
    return anchor if anchor and len(anchor) <= LONGEST_ANCHOR else None


def cite(url: str, anchor: str | None) -> str:
    return with_anchor(url, quote(anchor, safe="!$&'()*+,;=:@/?")) if anchor else url


def _heading_source(markdown: str, start: int) -> str:
    match = _HEADING.match(markdown, start)
    return match[0] if match else ""


def _heading_at(markdown: str, start: int) -> Heading:
    spans = list(find_spans(_heading_source(markdown, start), "Heading", "Text", "Code"))
    levels = [int(span.detail["level"][1]) for span in spans if span.kind == "Heading"]
    text = "".join(span.detail for span in spans if span.kind != "Heading")
    return Heading(min(levels, default=1), text, None)
