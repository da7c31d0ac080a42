"""Hash the words of many strings at once, with no Python loop over the words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

BUCKETS = 1 << 16
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_PREFIX_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], dtype=np.uint64)
_LOWER_CASE = np.uint64(0x2020202020202020)


class Words:
    """The words of some strings. A word is known by its first eight bytes, in lower case."""

    def __init__(self, strings: Sequence[str]) -> None:
        joined = "\0".join(strings)
        if joined.count("\0") >= len(strings):
            joined = "\0".join([string.replace("\0", " ") for string in strings])
        data = f"\0{joined}\0       ".encode(errors="replace")
        self.bytes = np.frombuffer(data, np.uint8)
        self.bounds = np.flatnonzero(self.bytes == 0)
        """String i lies between bounds[i] and bounds[i + 1]."""
        upper = self.bytes - np.uint8(ord("A")) < 26
        lower = self.bytes - np.uint8(ord("a")) < 26
        letter = upper | lower | (self.bytes > 127)
        # A capital after a small letter starts a word, as in class="siteFooter".
        joins = letter[1:] & letter[:-1] & ~(upper[1:] & lower[:-1])
        starts = np.flatnonzero(letter[1:] & ~joins) + 1
        sizes = np.flatnonzero(letter[:-1] & ~joins) + 1 - starts
        windows = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
        prefixes = (windows[starts] | _LOWER_CASE) & _PREFIX_MASKS[np.minimum(sizes, 8)]
        self.hashes: Ints = (prefixes * _MULTIPLIER >> np.uint64(48)).astype(np.intp)
        self.capitalised: Flags = upper[starts]
        self.offsets: Ints = np.searchsorted(starts, self.bounds)
        """String i has the words from offsets[i] up to offsets[i + 1]."""
        self.counts: Ints = self.offsets[1:] - self.offsets[:-1]
        self.owners: Ints = np.repeat(np.arange(len(strings)), self.counts)

    def total(self, values: Floats | Flags) -> Floats:
        """Each string's sum of a value that is given for every word."""
        return np.bincount(self.owners, values, len(self.counts)).astype(float, copy=False)

    def count(self, marked: Flags) -> Ints:
        """How many of each string's bytes are marked."""
        before = np.searchsorted(np.flatnonzero(marked), self.bounds)
        return before[1:] - before[:-1]
