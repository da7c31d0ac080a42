"""Visits many URLs at once, and hands out their answers in the order they were added.

Nothing downstream can then depend on which reply came first.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from itertools import chain
from typing import Generic, NamedTuple

from sitefold._model.ledger import Packed
from sitefold._model.work import Result

# How far the crawl runs ahead of a page that is slow to answer.
LOOKAHEAD = 512


class Target(NamedTuple):
    url: str
    depth: int
    source: str = ""
    """The page that links to it."""
    pattern: str = ""
    """Set if it is requested as one of a sample."""
    led_by: tuple[str, ...] = ()
    """The patterns of the sampled pages that led to it."""
    chain: str = ""
    """The last page on the way to it that had new words."""
    repeats: int = 0
    """How many pages since then differed only in numbers, as a calendar's do."""


class Frontier(Generic[Result]):
    def __init__(self, visit: Callable[[str], Awaitable[Result]], at_once: int) -> None:
        self._visit = visit
        self._slots = asyncio.Semaphore(at_once)
        self._waiting: deque[Target] = deque()
        self._later: Packed[Target] = Packed()
        self._started: deque[tuple[Target, asyncio.Task[Result]]] = deque()

    def __len__(self) -> int:
        return len(self._waiting) + len(self._later) + len(self._started)

    def add_all(self, targets: Packed[Target]) -> int:
        """Moves them out of `targets`. Returns the length of the queue."""
        while targets:
            self._later.extend(targets.take())
        return len(self)

    async def next(self, room: int = LOOKAHEAD) -> tuple[Target, Result] | None:
        """The oldest target's answer. No more than `room` visits are under way at a time."""
        while len(self._started) < room:
            if not self._waiting:
                self._waiting += self._later.take()
            if not self._waiting:
                break
            target = self._waiting.popleft()
            self._started.append((target, asyncio.create_task(self._in_slot(target.url))))
        if not self._started:
            return None
        answer = await self._started[0][1]
        return self._started.popleft()[0], answer

    async def abandon(self) -> Iterator[Target]:
        """Cancel the visits under way, and return the targets that have no answer."""
        left = chain([target for target, _ in self._started], self._waiting, self._later)
        tasks = [task for _, task in self._started]
        self._started.clear()
        self._waiting, self._later = deque(), Packed()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        return left

    async def _in_slot(self, url: str) -> Result:
        async with self._slots:
            return await self._visit(url)
