"""The Client's jobs as plain functions, for scripts and notebooks."""

import asyncio
import sys
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sitefold._client.arguments import require_effect
from sitefold._client.client import Client, no_progress
from sitefold._model.files import StrPath
from sitefold._model.report import Report
from sitefold._model.retrieval import Retrieval
from sitefold._model.work import Progress, Result


def fetch(
    url: str, allow_private: bool | None = None, *, ai: bool = False, **options: Any
) -> Retrieval:
    """One page as Markdown, with its policy and provenance. `options` are those of Client."""
    require_effect("fetch", options)

    async def job() -> Retrieval:
        async with Client(**options) as client:
            return await client.fetch(url, allow_private=allow_private, ai=ai)

    return _wait_for(job)


def build(
    source: StrPath | Sequence[StrPath] = (),
    output: StrPath | None = None,
    *,
    clean: bool = False,
    allow_mass_removal: bool = False,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Report:
    """Mirror start URLs or a folder of HTML, by default to dist. `options` are those of Client."""
    require_effect("build", options)

    async def job() -> Report:
        async with Client(**options) as client:
            return await client.build(
                source,
                output,
                clean=clean,
                allow_mass_removal=allow_mass_removal,
                scheduler=scheduler,
                progress=progress,
            )

    return _wait_for(job)


def _wait_for(job: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
    """The job gets a loop and a thread of its own, since the caller's may be running a loop."""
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
