"""A Runner for a server, where one caller's slow page must not delay the others."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from typing import Self

from sitefold._model.document import Document
from sitefold._model.snapshot import Snapshot
from sitefold._model.work import Arguments, Result
from sitefold._workers.pool import OverdueError, ProcessPool

# Each is over a hundred times a usual page's.
_HEAVY_BYTES = 1 << 20
_QUICK_SECONDS = 2


class Lanes:
    """A call that is large, or that turns out to be slow, goes to workers of its own."""

    def __init__(self, size: int | None = None, *, preload: Sequence[str] = ()) -> None:
        self._quick = ProcessPool(size, preload=preload, deadline=_QUICK_SECONDS, depth=1)
        self._slow = ProcessPool(max(1, self._quick.size // 2), depth=1, is_lazy=True)
        # A call is copied when a pool takes it, so a large one waits outside.
        self._slow_turns = asyncio.Semaphore(self._slow.size)
        self._pools = AsyncExitStack()

    async def __aenter__(self) -> Self:
        await self._pools.enter_async_context(self._slow)
        await self._pools.enter_async_context(self._quick)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._pools.aclose()

    async def run(self, function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
        if _size_of(args) < _HEAVY_BYTES:
            with suppress(OverdueError):
                return await self._quick.run(function, *args)
        async with self._slow_turns:
            return await self._slow.run(function, *args)


def _size_of(value: object) -> int:
    match value:
        case tuple() | list():
            return sum(map(_size_of, value))
        case Snapshot(body=text) | Document(markdown=text) | (str() as text) | (bytes() as text):
            return len(text)
    return 0
