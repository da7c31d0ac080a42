"""Samples the URLs of a pattern such as /wiki/*/history, and cuts it if they yield no page.

Patterns are credited only between rounds of requests, so the order of replies does not matter.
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
    """The number of requests since it last yielded a page or led to one."""
    pages: int = 0
    is_open: bool = False
    """Most of its URLs are pages, so all are requested."""

    @property
    def room(self) -> int:
        """How many more requests make a fair sample."""
        if self.is_open:
            return len(self.waiting)
        return max(_LEAST_SAMPLE, isqrt(self.seen) + 1) - self.dry

    def draw(self, is_waiting: Callable[[Target], bool]) -> Iterator[Target]:
        """Take the next sample, spread evenly from the first waiting URL to the last."""
        room = self.room
        waiting, self.waiting = Packed(filter(is_waiting, self.waiting)), Packed()
        count = min(room, len(waiting))
        chosen = {number * (len(waiting) - 1) // max(count - 1, 1) for number in range(count)}
        self.asked += count
        self.dry += count
        for place, target in enumerate(waiting):
            if place in chosen:
                yield target
            else:
                self.waiting.append(target)


class Samples:
    def __init__(self) -> None:
        self._patterns: defaultdict[str, _Pattern] = defaultdict(_Pattern)
        self.is_over = False
        """No further sample is drawn."""

    def is_open(self, pattern: str) -> bool:
        return self._patterns[pattern].is_open

    def admit(self, target: Target, *, waits: bool) -> bool:
        """Whether to request it now. With `waits`, even a pattern's first URL is deferred."""
        pattern = self._patterns[target.pattern]
        pattern.seen += 1
        if pattern.is_open or (not waits and pattern.seen <= _ASKED_AT_ONCE):
            pattern.asked += 1
            pattern.dry += 1
            return True
        pattern.waiting.append(target)
        return False

    def due(self, is_waiting: Callable[[Target], bool], *, only_open: bool) -> Iterator[Target]:
        for pattern in () if self.is_over else self._patterns.values():
            if pattern.waiting and pattern.room > 0 and (pattern.is_open or not only_open):
                yield from pattern.draw(is_waiting)

    def excuse(self, name: str) -> None:
        """Enlarge the sample after a failed request, which says nothing about the pattern."""
        self._patterns[name].dry -= 2

    def credit(self, name: str, *, is_page: bool = False) -> None:
        """Record that the pattern yielded something to publish, or led to a new page."""
        pattern = self._patterns[name]
        pattern.dry = min(pattern.dry, 0)
        pattern.pages += is_page
        pattern.is_open |= 2 * pattern.pages > pattern.asked

    def left(self) -> Iterator[tuple[Target, bool]]:
        """Each URL that still waits, and whether its pattern was cut."""
        for pattern in self._patterns.values():
            yield from ((target, self.is_over or pattern.room <= 0) for target in pattern.waiting)
