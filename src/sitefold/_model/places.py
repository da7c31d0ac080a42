"""Where the parts of a page are in its Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

LONGEST_ANCHOR = 200
"""A longer id is left out: no person links to one, and every chunk under it would repeat it."""


class Extent(NamedTuple):
    """`markdown[start:end]`. It is whole lines, with any marks of lists and quotations."""

    start: int
    end: int


class Anchor(NamedTuple):
    """A fragment of the source page, without "#", and the lines that it leads to."""

    name: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Places:
    headings: tuple[Extent, ...] = ()
    """For each heading, its section with the subsections."""
    definitions: tuple[Extent, ...] = ()
    """For each definition, its term or signature with the description and any members."""
    anchors: tuple[Anchor, ...] = ()
    """The anchors that no heading or definition has, in order."""


def sections(levels: Sequence[int], starts: Sequence[int], length: int) -> tuple[Extent, ...]:
    """Each heading's section ends at the next heading of the same or a higher level."""
    ends = [length] * len(starts)
    open_headings: list[int] = []
    for index, level in enumerate(levels):
        while open_headings and levels[open_headings[-1]] >= level:
            ends[open_headings.pop()] = starts[index]
        open_headings.append(index)
    return tuple(map(Extent, starts, ends))
