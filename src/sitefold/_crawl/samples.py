"""Puts off the URLs that look fruitless, and cuts a pattern once a fair sample of it is.

All is learned between rounds of requests, so it never depends on which reply came first.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import isqrt

from sitefold._crawl.frontier import Target
from sitefold._model.ledger import Packed

_ASKED_AT_ONCE = 3
_LEAST_SAMPLE = 5


@dataclass(slots=True)
class _Pattern:
    waiting: Packed[Target] = field(default_factory=Packed)
    seen: int = 0
    asked: int = 0
    dry: int = 0
    """The requests since it last gave a page or led to one."""
    pages: int = 0
    is_open: bool = False
    """Most of its URLs are pages, so none is put off any more."""

    @property
    def room(self) -> int:
        """How many more requests make a fair sample."""
        if self.is_open:
            return len(self.waiting)
        return max(_LEAST_SAMPLE, isqrt(self.seen) + 1) - self.dry


class Samples:
    def __init__(self) -> None:
        self._patterns: defaultdict[str, _Pattern] = defaultdict(_Pattern)
        self.is_over = False
        """No further sample is drawn."""

    def is_open(self, pattern: str) -> bool:
        return self._patterns[pattern].is_open

    def admit(self, target: Target, *, waits: bool) -> bool:
        """Whether to request it now. With `waits`, even the first of its pattern is put off."""
        pattern = self._patterns[target.pattern]
        pattern.seen += 1
        if pattern.is_open or (not waits and pattern.seen <= _ASKED_AT_ONCE):
            pattern.asked += 1
            pattern.dry += 1
            return True
        pattern.waiting.append(target)
        return False

    def due(self, is_waiting: Callable[[Target], bool], *, only_open: bool) -> Iterator[Target]:
        """The next sample of each pattern, spread evenly from its first URL to its last."""
        for pattern in () if self.is_over else self._patterns.values():
            if not pattern.waiting or pattern.room <= 0 or (only_open and not pattern.is_open):
                continue
            waiting, pattern.waiting = Packed(filter(is_waiting, pattern.waiting)), Packed()
            count = len(waiting) if pattern.is_open else min(pattern.room, len(waiting))
            last = max(count - 1, 1)
            chosen = {number * (len(waiting) - 1) // last for number in range(count)}
            pattern.asked += count
            pattern.dry += count
            for place, target in enumerate(waiting):
                if place in chosen:
                    yield target
                else:
                    pattern.waiting.append(target)

    def excuse(self, name: str) -> None:
        """A request failed by chance, which says nothing about the pattern."""
        self._patterns[name].dry -= 2

    def credit(self, name: str, *, is_page: bool = False) -> None:
        """It gave something to publish, or led to a new page."""
        pattern = self._patterns[name]
        pattern.dry = min(pattern.dry, 0)
        pattern.pages += is_page
        pattern.is_open |= 2 * pattern.pages > pattern.asked

    def left(self) -> Iterator[tuple[Target, bool]]:
        """Each URL that still waits, and whether its pattern was cut."""
        for pattern in self._patterns.values():
            yield from ((target, self.is_over or pattern.room <= 0) for target in pattern.waiting)
