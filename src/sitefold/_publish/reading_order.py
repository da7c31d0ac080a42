"""Walks the outline: each row of the contents, and each page's previous, next and parents."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sitefold._model.outline import Outline, OutlineNode
from sitefold._model.page import PageEntry
from sitefold._model.text import shorten

# A title is repeated in the view of every page under it.
LONGEST_TITLE = 300


class Stop(NamedTuple):
    """A link to a page, or to a label that exists only on the contents page."""

    title: str
    view: str
    """Empty for a label."""
    anchor: str
    """Its id on the contents page. Adding or removing other pages does not change it."""


class OutlineRow(NamedTuple):
    stop: Stop
    entry: PageEntry | None
    trail: tuple[Stop, ...]
    """Its ancestors, from the top."""


class Neighbours(NamedTuple):
    previous: Stop | None = None
    next: Stop | None = None
    trail: tuple[Stop, ...] = ()


def rows(outline: Outline, entries: Mapping[str, PageEntry]) -> Iterator[OutlineRow]:
    def walk(nodes: Sequence[OutlineNode], trail: tuple[Stop, ...]) -> Iterator[OutlineRow]:
        for node in nodes:
            title = shorten(node.title, LONGEST_TITLE)
            if entry := None if node.url is None else entries[node.url]:
                stop = Stop(title, entry.paths.view, entry.paths.view)
            else:
                titles = "\n".join([*(above.title for above in trail), title])
                stop = Stop(title, "", f"section-{zlib.crc32(titles.encode()):08x}")
            yield OutlineRow(stop, entry, trail)
            if node.children:
                yield from walk(node.children, (*trail, stop))

    return walk(outline.sections, ())


def with_neighbours(
    outline: Outline, entries: Mapping[str, PageEntry]
) -> Iterator[tuple[PageEntry, Neighbours]]:
    pages = ((row.entry, row) for row in rows(outline, entries) if row.entry)
    previous, current = None, next(pages, None)
    while current:
        (entry, row), current = current, next(pages, None)
        yield entry, Neighbours(previous, current[1].stop if current else None, row.trail)
        previous = row.stop
