"""The Client's jobs as plain functions, for scripts and notebooks."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sitefold._client.arguments import require_effect
from sitefold._client.client import Client
from sitefold._model.files import StrPath
from sitefold._model.report import Report
from sitefold._model.retrieval import Retrieval
from sitefold._model.work import Progress, Result, no_progress


def fetch(
    url: str,
    *,
    allow_private: bool | None = None,
    ai: bool = False,
    explain: bool = False,
    **options: Any,
) -> Retrieval:
    """`Client.fetch`, as a blocking call. `options` are settings, or the arguments of Client."""
    require_effect("fetch", options)
    return _wait_for(
        Client(**options),
        lambda client: client.fetch(url, allow_private=allow_private, ai=ai, explain=explain),
    )


def build(
    source: StrPath | Sequence[StrPath] = (),
    output: StrPath | None = None,
    *,
    clean: bool = False,
    allow_mass_removal: bool = False,
    allow_private: bool | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Report:
    """`Client.build`, as a blocking call. `options` are settings, or the arguments of Client."""
    require_effect("build", options)
    return _wait_for(
        Client(allow_private=allow_private, **options),
        lambda client: client.build(
            source,
            output,
            clean=clean,
            allow_mass_removal=allow_mass_removal,
            scheduler=scheduler,
            progress=progress,
        ),
    )


def _wait_for(client: Client, call: Callable[[Client], Awaitable[Result]]) -> Result:
    """The call gets its own loop and thread, since the caller's thread may be running a loop."""

    async def job() -> Result:
        async with client:
            return await call(client)

    with ThreadPoolExecutor(1) as thread:
        loop = _new_loop()
        task = loop.create_task(job())
        outcome = thread.submit(_run, loop, task)
        try:
            return outcome.result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            raise


def _new_loop() -> asyncio.AbstractEventLoop:
    # Jupyter on Windows asks for selector loops, on which Playwright cannot start its browser.
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.new_event_loop()


def _run(loop: asyncio.AbstractEventLoop, task: "asyncio.Task[Result]") -> Result:
    async def finish() -> Result:
        return await task

    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(finish())
