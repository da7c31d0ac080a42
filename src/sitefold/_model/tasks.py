"""Task groups that raise their first error itself, so that callers can catch it by its type."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def run_together(work: Callable[[], Coroutine[None, None, None]], copies: int) -> None:
    async with task_group() as group:
        for _ in range(copies):
            group.create_task(work())
