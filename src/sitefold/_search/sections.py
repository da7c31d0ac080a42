"""A page's Markdown cut at its headings."""

import re
from itertools import pairwise, repeat
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from sitefold._formats.commonmark import find_spans
from sitefold._model.document import Heading
from sitefold._model.page import Page
from sitefold._model.places import LONGEST_ANCHOR, Extent, Places, sections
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
    text, levels, starts, labels, label_end = page.markdown, [], [], [], 0
    for span in find_spans(text, "Heading", "Text", "Code"):
        if span.kind == "Heading" and not span.depth:
            levels.append(int(span.detail["level"][1]))
            starts.append(text.rfind("\n", 0, span.start) + 1)
            labels.append("")
            label_end = span.end
        elif span.start < label_end:
            labels[-1] += span.detail
    headings = page.headings
    if len(headings) != len(starts):
        headings = tuple(map(Heading, levels, labels, repeat(None)))
    # A definition gets the section that holds it.
    own_text = list(map(Extent, starts or [0], [*starts[1:], len(text)]))
    defined = tuple(own_text[min(term.section, len(own_text) - 1)] for term in page.definitions)
    places = Places(sections(levels, starts, len(text)), defined)
    return msgspec.structs.replace(page, places=places, headings=headings)


def read_sections(page: Page) -> list[Section]:
    """Sections that together cover a page with places."""
    starts = [*(start for start, _ in page.places.headings), len(page.markdown)]
    found = [Section(0, 0, starts[0], 0, (), None)] if starts[0] else []
    enclosing: list[Section] = []
    for (level, text, own), (start, end) in zip(page.headings, pairwise(starts), strict=False):
        while enclosing and enclosing[-1].level >= level:
            enclosing.pop()
        path, anchor = (enclosing[-1].path, enclosing[-1].anchor) if enclosing else ((), None)
        heading = _HEADING.match(page.markdown, start)
        body_start = min(heading.end() if heading else start, end)
        path += (text[:LONGEST_LABEL],)
        found.append(Section(start, body_start, end, level, path, citable(own) or anchor))
        enclosing.append(found[-1])
    return found


def unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", heading)


def citable(anchor: str | None) -> str | None:
    return anchor if anchor and len(anchor) <= LONGEST_ANCHOR else None


def cite(url: str, anchor: str | None) -> str:
    return with_anchor(url, quote(anchor, safe="!$&'()*+,;=:@/?")) if anchor else url
