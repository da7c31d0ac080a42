"""Carries a page's anchors and definitions over to the site's own Markdown of it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque

from sitefold._model.document import Definition, Document, Heading
from sitefold._model.places import Anchor, Extent, Places

_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)
_NOT_WORDS = re.compile(r"\]\([^()\s]*+\)|<[^<>]*+>|\{#[^{}]*+\}|[\W_]")
_KEY_LETTERS = 30
"""Few enough to match a paragraph's first line where its author wrapped it."""


def realigned(
    page: Document, own: Document
) -> tuple[tuple[Heading, ...], tuple[Definition, ...], Places]:
    """`own`'s headings and places, plus `page`'s anchors and definitions in shared sections."""
    shared = _shared_headings(page, own)
    anchors = {new: page.headings[old].anchor for old, new in shared.items()}
    headings = tuple(
        heading._replace(anchor=anchors.get(index) or heading.anchor)
        for index, heading in enumerate(own.headings)
    )
    if not (page.definitions or page.places.anchors):
        return headings, (), own.places
    return headings, *_moved_places(page, own, shared)


def _moved_places(
    page: Document, own: Document, shared: dict[int, int]
) -> tuple[tuple[Definition, ...], Places]:
    sections = own.places.headings
    lines = _Lines(page.markdown, own.markdown)
    defined = [
        (entry._replace(section=section), lines.moved(extent, sections[section]))
        for entry, extent in zip(page.definitions, page.places.definitions, strict=False)
        if (section := shared.get(entry.section)) is not None
    ]
    starts = [extent.start for extent in page.places.headings]
    others = [
        Anchor(name, *lines.moved(Extent(start, end), sections[section]))
        for name, start, end in page.places.anchors
        if (section := shared.get(bisect_right(starts, start) - 1)) is not None
    ]
    others = sorted([*others, *own.places.anchors], key=lambda anchor: anchor.start)
    places = Places(sections, tuple(extent for _, extent in defined), tuple(others))
    return tuple(entry for entry, _ in defined), places


def _shared_headings(page: Document, own: Document) -> dict[int, int]:
    """Maps the index of a heading in `page` to one with the same text in `own`. Titles pair too."""
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for index, heading in enumerate(own.headings[: len(own.places.headings)]):
        waiting[heading.text].append(index)
    title = {0: 0} if page.headings and waiting else {}
    return title | {
        index: waiting[heading.text].popleft()
        for index, heading in enumerate(page.headings)
        if waiting[heading.text]
    }


class _Lines:
    def __init__(self, old: str, new: str) -> None:
        self._old = [(line.start(), _key(line[0])) for line in _LINE.finditer(old)]
        self._new: dict[str, list[int]] = defaultdict(list)
        for line in _LINE.finditer(new):
            self._new[_key(line[0])].append(line.start())

    def moved(self, extent: Extent, section: Extent) -> Extent:
        """The same lines in the new text's `section`, or else the whole section."""
        start = self._find(extent.start, section)
        if start is None:
            return section
        return Extent(start, self._find(extent.end, Extent(start + 1, section.end)) or section.end)

    def _find(self, offset: int, within: Extent) -> int | None:
        """Where the new text has the first old line at or after `offset`."""
        number = bisect_left(self._old, (offset, ""))
        key = self._old[number][1] if number < len(self._old) else ""
        starts = self._new[key] if key else []
        index = bisect_left(starts, within.start)
        return starts[index] if index < len(starts) and starts[index] < within.end else None


def _key(line: str) -> str:
    return _NOT_WORDS.sub("", line[:1000]).casefold()[:_KEY_LETTERS]
