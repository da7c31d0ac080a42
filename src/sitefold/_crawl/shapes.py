"""Learns which shapes of URL give nothing, and stops requesting them.

All is learned as answers are taken from the queue, so it never depends on which reply came first.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from sitefold._crawl.frontier import Target, Turn

# A shape that was cut is still tried at its 12th link, its 48th, and so on.
_FIRST_PROBE = 12


@dataclass(slots=True)
class _Record:
    allowance: int = 0
    """More tries than a new shape gets: one for each page that it gave or led to."""
    dry: int = 0
    """The tries since the last of those."""
    pending: int = 0
    cut: deque[Target] = field(default_factory=deque)
    next_probe: int = _FIRST_PROBE


class Shapes:
    def __init__(self) -> None:
        self._records: defaultdict[str, _Record] = defaultdict(_Record)
        self._of_pages: set[str] = set()

    def turn(self, target: Target) -> Turn:
        """Call it once a target is next in the queue, and `note` once its answer is taken."""
        if not target.shape:
            return Turn.GO
        record = self._records[target.shape]
        if not self._has_room(target):
            if record.pending:
                return Turn.WAIT
            if len(record.cut) < record.next_probe:
                record.cut.append(target)
                return Turn.DROP
            record.next_probe *= 4
        record.pending += 1
        return Turn.GO

    def note(self, target: Target, *, is_fruitless: bool) -> Iterator[Target]:
        """Yields what was cut and is now worth a try."""
        if target.shape:
            record = self._records[target.shape]
            record.pending -= 1
            record.dry += is_fruitless
            yield from self._revived(record)

    def credit(self, shape: str, *, is_sure: bool = False) -> Iterator[Target]:
        """The shape gave a page, or led to one. With `is_sure` it is never cut again."""
        if is_sure:
            self._of_pages.add(shape)
        if record := self._records.get(shape):
            record.allowance += 1
            record.dry = 0
            yield from self._revived(record)

    def _revived(self, record: _Record) -> Iterator[Target]:
        if record.cut and self._has_room(record.cut[0]):
            is_sure = record.cut[0].shape in self._of_pages
            for _ in range(len(record.cut))[: None if is_sure else record.allowance + 1]:
                yield record.cut.popleft()

    def _has_room(self, target: Target) -> bool:
        record = self._records[target.shape]
        is_untried = record.dry + record.pending < target.tries + record.allowance
        return is_untried or target.shape in self._of_pages
