"""Boosted trees, evaluated for all blocks and all trees at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sitefold._extract.selection.words import Floats, Ints

LEAVES = 16
_ROWS_AT_ONCE = 128


@dataclass(frozen=True, slots=True)
class Forest:
    """Trees in the bit-vector form of QuickScorer (Lucchese et al., 2015).

    A split that sends a row to the right rules out the leaves on its left. The row's leaf is the
    first that no split rules out, so no tree is ever walked.
    """

    features: Ints
    thresholds: Floats
    ruled_out: NDArray[np.uint16]
    """These three have the shape (LEAVES - 1, trees)."""
    values: Floats
    """Of shape (trees, LEAVES)."""

    def predict(self, columns: Floats) -> Floats:
        """The sum of the trees for each row; `columns` has the shape (features, rows)."""
        starts = range(0, columns.shape[1], _ROWS_AT_ONCE)
        return np.concatenate([self._sum(columns[:, at : at + _ROWS_AT_ONCE]) for at in starts])

    def _sum(self, columns: Floats) -> Floats:
        right = columns.take(self.features, axis=0) > self.thresholds[..., None]
        gone = np.bitwise_or.reduce(right * self.ruled_out[..., None], axis=0)
        leaves = np.bitwise_count(gone & ~(gone + np.uint16(1)))
        firsts = np.arange(0, self.values.size, LEAVES)[:, None]
        total: Floats = self.values.take(leaves + firsts).sum(axis=0)
        return total
