"""Visits many URLs at once, and hands out their answers in the order they were added.

Nothing downstream can then depend on which reply came first.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic, NamedTuple

from sitefold._model.work import Result

# How far the crawl runs ahead of a page that is slow to answer.
LOOKAHEAD = 512


class Target(NamedTuple):
    url: str
    depth: int


class Frontier(Generic[Result]):
    def __init__(self, visit: Callable[[str], Awaitable[Result]], at_once: int) -> None:
        self._visit = visit
        self._slots = asyncio.Semaphore(at_once)
        self._waiting: deque[Target] = deque()
        self._started: deque[tuple[Target, asyncio.Task[Result]]] = deque()

    def __len__(self) -> int:
        return len(self._waiting) + len(self._started)

    def add(self, target: Target) -> None:
        self._waiting.append(target)

    async def next(self, room: int | None) -> tuple[Target, Result]:
        """The oldest target's answer. No more than `room` visits are under way at a time."""
        while self._waiting and len(self._started) < min(LOOKAHEAD, room or LOOKAHEAD):
            target = self._waiting.popleft()
            self._started.append((target, asyncio.create_task(self._in_slot(target.url))))
        answer = await self._started[0][1]
        return self._started.popleft()[0], answer

    async def abandon(self) -> list[str]:
        """Stop, and return the URLs that were left."""
        left = [target.url for target, _ in self._started] + [url for url, _ in self._waiting]
        tasks = [task for _, task in self._started]
        self._started.clear()
        self._waiting.clear()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        return left

    async def _in_slot(self, url: str) -> Result:
        async with self._slots:
            return await self._visit(url)
