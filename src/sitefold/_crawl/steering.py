"""Controls for pausing or stopping a streaming crawl."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from time import monotonic

from sitefold._crawl.findings import Findings
from sitefold._crawl.frontier import LOOKAHEAD
from sitefold._crawl.scope import InScope
from sitefold._store.records import Copy

_VISITS_FOR_EACH_STEP = 4
_MOST_AHEAD = 32


@dataclass(kw_only=True)
class Steering:
    found: Findings = field(default_factory=Findings)
    """Filled as the crawl goes."""
    in_scope: InScope | None = None
    hand_over: Callable[[], Awaitable[None]] | None = None
    """Awaited between pages, so that a slow consumer applies backpressure."""
    sure: deque[Copy] = field(default_factory=deque)
    """The pages to hand over. Possible copies and listings wait until the crawl ends."""
    at_once: int | None = None
    """The most visits in flight, if the crawl is streamed."""
    delay: float = 0
    """The least time between this crawl's visits, whatever the host would allow."""
    is_stopped: bool = False
    """The crawl ends as if it had reached its limit."""
    _next_visit: float = 0

    def lookahead(self, visited: int) -> int:
        """How far to run ahead. It starts low, since a consumer may want only a few pages."""
        if self.at_once is None:
            return LOOKAHEAD
        first = (self.at_once + 1) // 2
        return min(first + visited // _VISITS_FOR_EACH_STEP, max(self.at_once, _MOST_AHEAD))

    async def take_turn(self) -> None:
        if self.delay:
            turn = max(self._next_visit, monotonic())
            self._next_visit = turn + self.delay
            await asyncio.sleep(turn - monotonic())
