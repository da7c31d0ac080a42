"""Learns which shapes of URL give nothing, and stops requesting them.

All is learned as answers are taken from the queue, so it never depends on which reply came first.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from sitefold._crawl.frontier import Target, Turn
from sitefold._model.ledger import Packed

# A shape that was cut is still tried at its 12th link, its 48th, and so on.
_FIRST_PROBE = 12


@dataclass(slots=True)
class _Record:
    allowance: int = 0
    """More tries than a new shape gets: one for each page that it gave or led to."""
    dry: int = 0
    """The tries since the last of those."""
    pending: int = 0
    tries: int = 0
    cut: Packed[Target] = field(default_factory=Packed)
    next_probe: int = _FIRST_PROBE
    is_sure: bool = False

    def has_room(self) -> bool:
        return self.is_sure or self.dry + self.pending < self.tries + self.allowance

    def revived(self) -> list[Target]:
        targets: list[Target] = []
        while self.cut and self.has_room() and (self.is_sure or not targets):
            targets += self.cut.take()
        return targets


class Shapes:
    def __init__(self) -> None:
        self._records: defaultdict[str, _Record] = defaultdict(_Record)

    def turn(self, target: Target, *, is_listed: bool) -> Turn:
        """Call it once a target is next in the queue, and `note` once its answer is taken."""
        record = self._records[target.shape]
        record.tries = max(record.tries, target.tries)
        if not (is_listed or record.has_room()):
            if record.pending:
                return Turn.WAIT
            if len(record.cut) < record.next_probe:
                record.cut.append(target)
                return Turn.DROP
            record.next_probe *= 4
        record.pending += 1
        return Turn.GO

    def note(self, target: Target, *, is_fruitless: bool) -> list[Target]:
        """Returns what was cut and is now worth a try."""
        record = self._records[target.shape]
        record.pending -= 1
        record.dry += is_fruitless
        return record.revived()

    def credit(self, shape: str, *, is_sure: bool = False) -> list[Target]:
        """The shape gave a page, or led to one. With `is_sure` it is never cut again."""
        record = self._records[shape]
        record.is_sure |= is_sure
        record.allowance += 1
        record.dry = 0
        return record.revived()
