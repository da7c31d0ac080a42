"""Sums over any element's blocks, each in constant time."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from operator import mul

from sitefold._extract.choose.layout import Layout


class Tally:
    """Characters by element: kept, and expected to be content."""

    def __init__(self, layout: Layout, chances: Sequence[float], kept: Sequence[bool]) -> None:
        self.layout = layout
        self.flags = list(kept)
        """Which blocks are kept."""
        self._chances, self._starts, self._ends = chances, layout.starts, layout.ends

    def kept(self, element: int) -> float:
        return self._kept[self._ends[element]] - self._kept[self._starts[element]]

    def chance(self, element: int) -> float:
        start, end = self.layout.span_of(element)
        return (self._content[end] - self._content[start]) / self.layout.size_of(element)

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
    def _content(self) -> list[float]:
        return self._running(self._chances)

    def _running(self, shares: Sequence[float]) -> list[float]:
        return [0, *accumulate(map(mul, self.layout.sizes, shares))]
