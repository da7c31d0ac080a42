"""A Runner on threads, for a few pages: it starts at once, but isolates nothing."""

import asyncio
from collections.abc import Callable

from sitefold._model.work import Arguments, Result


class ThreadRunner:
    async def run(self, function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
        return await asyncio.to_thread(function, *args)
