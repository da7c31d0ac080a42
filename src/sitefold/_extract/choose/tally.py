"""Sums over any element's blocks, each in constant time."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from operator import mul

from sitefold._extract.choose.layout import Layout


class Tally:
    """Characters by element: in all, kept, in links, and expected to be content."""

    def __init__(self, layout: Layout, chances: Sequence[float], kept: Sequence[bool]) -> None:
        self.layout = layout
        self.flags = list(kept)
        """Which blocks are kept."""
        self._chances, self._starts, self._ends = chances, layout.starts, layout.ends

    def size(self, element: int) -> float:
        return self.layout.size_of(element)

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

    def holder(self, share: float) -> int:
        """The innermost element of several blocks that holds this share of the kept text."""
        # Its blocks include the one in the middle of the kept text.
        middle = bisect_left(self._kept, self._kept[-1] / 2) - 1
        element = self.layout.boxes[middle]
        while element and (
            self.kept(element) < share * self._kept[-1]
            or self._ends[element] - self._starts[element] < 2
        ):
            element = self.layout.parents[element]
        return element

    @cached_property
    def extent(self) -> tuple[int, int]:
        """The first kept block and the last."""
        return self.flags.index(True), len(self.flags) - 1 - self.flags[::-1].index(True)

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
