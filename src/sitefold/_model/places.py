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
    """Each heading's section reaches to the next heading that is not below it."""
    ends = [length] * len(starts)
    unended: list[int] = []
    for index, level in enumerate(levels):
        while unended and levels[unended[-1]] >= level:
            ends[unended.pop()] = starts[index]
        unended.append(index)
    return tuple(map(Extent, starts, ends))
