"""Sums over any element's blocks, each in constant time."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, compress, count
from operator import mul

from sitefold._extract.choose.layout import Layout

_SHORTEST_PARAGRAPH = 100


class Tally:
    """Characters by element: in all, kept, in links, and expected to be content."""

    def __init__(self, layout: Layout, chances: Sequence[float], kept: Sequence[bool]) -> None:
        self.layout = layout
        self.flags = list(kept)
        """Which blocks are kept."""
        self._chances, self._starts, self._ends = chances, layout.starts, layout.ends

    def size(self, element: int) -> float:
        return self._size[self._ends[element]] - self._size[self._starts[element]]

    def kept(self, element: int) -> float:
        return self._kept[self._ends[element]] - self._kept[self._starts[element]]

    def link_share(self, element: int) -> float:
        return self._sum(self._links, element) / self.size(element)

    def chance(self, element: int) -> float:
        return self._sum(self._content, element) / self.size(element)

    def is_whole(self, element: int) -> bool:
        return self.kept(element) == self.size(element)

    def nearest_kept(self, element: int) -> int:
        """The element, or else its nearest ancestor, that holds something kept."""
        while element and not self.kept(element):
            element = self.layout.parents[element]
        return element

    @cached_property
    def extent(self) -> tuple[int, int]:
        """The first kept block and the last."""
        return self.flags.index(True), len(self.flags) - 1 - self.flags[::-1].index(True)

    @cached_property
    def paragraphs(self) -> list[int]:
        """The kept blocks of prose."""
        layout = self.layout
        return [
            block
            for block in compress(count(), self.flags)
            if layout.sizes[block] > _SHORTEST_PARAGRAPH and layout.link_shares[block] < 0.5
        ]

    @property
    def first_paragraph(self) -> int:
        return self.paragraphs[0] if self.paragraphs else len(self.flags)

    @cached_property
    def _size(self) -> list[float]:
        return [0, *accumulate(self.layout.sizes)]

    @cached_property
    def _kept(self) -> list[float]:
        return self._running(self.flags)

    @cached_property
    def _links(self) -> list[float]:
        return self._running(self.layout.link_shares)

    @cached_property
    def _content(self) -> list[float]:
        return self._running(self._chances)

    def _running(self, shares: Sequence[float]) -> list[float]:
        return [0, *accumulate(map(mul, self.layout.sizes, shares))]

    def _sum(self, running: list[float], element: int) -> float:
        return running[self._ends[element]] - running[self._starts[element]]
