"""The page's tree reduced to regions: the elements that group two blocks or more."""

import numpy as np

from sitefold._extract.choose.classifier.words import Flags, Floats, Ints
from sitefold._extract.choose.layout import Layout


class Regions:
    """Wrappers around the same blocks count as one region. Region 0 is the whole page."""

    def __init__(self, layout: Layout) -> None:
        starts, ends = np.array(layout.starts), np.array(layout.ends)
        parents = np.array(layout.parents)
        sizes = ends - starts
        opens = (sizes > 1) & (sizes != sizes[parents])
        opens[0] = True
        nearest = _follow(np.where(opens, np.arange(len(opens)), parents))

        self.blocks = len(layout.texts)
        self.element_starts, self.element_ends = starts, ends
        self.is_leaf = sizes == 1
        """Which elements lie within one block."""
        self.elements: Ints = np.flatnonzero(opens)
        self.of_element: Ints = (np.cumsum(opens) - 1)[nearest]
        self.of_block: Ints = self.of_element[layout.boxes]
        self.parents: Ints = self.of_element[parents[self.elements]]
        self.starts: Ints = starts[self.elements]
        self.ends: Ints = ends[self.elements]

    def total(self, values: Floats) -> Floats:
        """Each region's sum of the blocks' values, along the last axis."""
        before = running_total(values)
        return before.take(self.ends, axis=-1) - before.take(self.starts, axis=-1)

    def inherited(self, values: Floats | Ints) -> Floats:
        """Each block's sum of a value of the elements around and inside it."""
        opening = np.bincount(self.element_starts, values, self.blocks + 1)
        closing = np.bincount(self.element_ends, values, self.blocks + 1)
        return np.cumsum(opening - closing)[:-1]

    def least_above(self, values: Floats) -> Floats:
        """Each region's least value among itself and its ancestors, along the last axis."""
        above = self.parents
        while above.any():
            values = np.minimum(values, values.take(above, axis=-1))
            above = above[above]
        return values

    def widest_within(self, sizes: Floats | Flags, limit: float) -> Ints:
        """Each block's widest region whose size is within the limit, or else its nearest."""
        climbs = sizes[self.parents] <= limit
        return _follow(np.where(climbs, self.parents, np.arange(len(sizes))))[self.of_block]


def running_total(values: Floats) -> Floats:
    """The sums of the first 0, 1, ... n values, along the last axis."""
    totals = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=totals[..., 1:])
    return totals


def _follow(pointers: Ints) -> Ints:
    """Where each chain of pointers ends. Doubling the stride keeps deep trees quick."""
    while ((further := pointers[pointers]) != pointers).any():
        pointers = further
    return pointers
