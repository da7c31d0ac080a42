"""A Runner on local processes.

The workers are plain subprocesses. multiprocessing's would import the caller's main script, which
needs a `__main__` guard, and its pools fail every waiting task when one worker dies.
"""

import asyncio
import math
import os
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, cast

from sitefold._model.errors import ExtractionError, SitefoldError
from sitefold._model.reasons import Reason
from sitefold._model.work import Arguments, Result
from sitefold._workers.frames import OUT_OF_MEMORY, frame, result_of
from sitefold._workers.worker import Call, Worker

DEADLINE_SECONDS = 120
MAX_WORKER_BYTES = 4 << 30

# One parent that also fetches and stores keeps about this many workers busy.
_MAX_DEFAULT_WORKERS = 8
# A worker's next calls wait in its pipe, so it never idles until the parent's next turn.
_CALLS_PER_WORKER = 8
# The deadline is counted in ticks, so that time the parent spends suspended does not count.
_DEADLINE_TICKS = 20
_MAX_FAILED_STARTS = 3
_START_SECONDS = 60
# Starting a worker takes about this long, so one is not killed sooner for a cancelled call.
_ABANDONED_SECONDS = 1


class OverdueError(ExtractionError):
    """A call passed its pool's deadline."""


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_bytes().split()
        return min(cores or 1, math.ceil(int(quota) / int(period)))
    return cores or 1


class ProcessPool:
    """An async context manager. Entering starts the workers, which import `preload` at once.

    With `is_lazy`, the first call starts them.

    A call whose worker crashes is tried once more, so it must be safe to repeat. A call that
    crashes again, or passes `deadline` seconds or `max_bytes`, raises ExtractionError.
    """

    def __init__(
        self,
        size: int | None = None,
        *,
        preload: Sequence[str] = (),
        deadline: float = DEADLINE_SECONDS,
        max_bytes: int = MAX_WORKER_BYTES,
        depth: int = _CALLS_PER_WORKER,
        is_lazy: bool = False,
    ) -> None:
        self.size = size or min(usable_cores(), _MAX_DEFAULT_WORKERS)
        self._preload = preload
        self._deadline = deadline
        self._max_bytes = max_bytes
        self._depth = depth
        self._is_lazy = is_lazy
        self._is_started = False
        self._workers: list[Worker] = []
        self._launches: set[asyncio.Task[None]] = set()
        self._backlog: deque[Call] = deque()
        self._failed_starts = 0
        self._refusal: str | None = "the worker pool is not open: use it in `async with`"

    async def __aenter__(self) -> Self:
        self._refusal = None
        self._loop = asyncio.get_running_loop()
        self._tick()
        if not self._is_lazy:
            self._start()
        # One turn of the loop lets the launches run before the caller does anything slow.
        await asyncio.sleep(0)
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self._timer.cancel()
        self._refuse("the worker pool was closed")
        await asyncio.gather(*self._launches)
        workers = list(self._workers)
        for worker in workers:
            worker.kill()
        for worker in workers:
            await worker.ended.wait()

    async def run(self, function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
        return cast(Result, result_of(await self.exchange(frame((function, args)))))

    async def exchange(self, call: bytes) -> bytearray:
        """The pickled outcome of a call that is already framed."""
        if self._refusal:
            raise SitefoldError(self._refusal)
        outcome: asyncio.Future[bytearray] = self._loop.create_future()
        self._backlog.append(Call(call, outcome))
        if not self._is_started:
            self._start()
        self._dispatch()
        return await outcome

    def _dispatch(self) -> None:
        # A launch takes a few turns of the loop. Calls wait for it, or they would pile up unevenly.
        while self._backlog and len(self._workers) == self.size:
            worker = min(self._workers, key=lambda worker: len(worker.calls))
            if len(worker.calls) >= self._depth:
                return
            call = self._backlog.popleft()
            if not call.outcome.done():
                worker.send(call)

    def _start(self) -> None:
        self._is_started = True
        for _ in range(self.size):
            self._add_worker()

    def _add_worker(self) -> None:
        launch = self._loop.create_task(self._launch())
        self._launches.add(launch)
        launch.add_done_callback(self._launches.discard)

    async def _launch(self) -> None:
        worker = Worker(self._on_answer, self._on_exit)
        try:
            await worker.start(self._preload, self._max_bytes)
        except Exception as error:  # noqa: BLE001 - each kind of event loop has errors of its own
            self._refuse(f"could not start a worker process: {error!r}")
            return
        if not worker.ended.is_set():
            self._workers.append(worker)
            self._dispatch()

    def _on_answer(self) -> None:
        self._failed_starts = 0
        self._dispatch()

    def _on_exit(self, worker: Worker) -> None:
        with suppress(ValueError):  # It may have ended before its launch returned.
            self._workers.remove(worker)
        if self._refusal:
            return
        if not worker.ready:
            self._failed_starts += 1
        elif worker.calls and (error := self._error_for(worker)):
            worker.calls.popleft().fail(error)
        self._backlog.extendleft(reversed(worker.calls))
        if self._failed_starts >= _MAX_FAILED_STARTS * self.size:
            self._refuse(
                f"worker processes end as they start (exit code {worker.exit_code}): "
                "see their messages above, and check that sitefold is fully installed"
            )
        else:
            self._add_worker()
            self._dispatch()

    def _error_for(self, worker: Worker) -> ExtractionError | None:
        """The error for the call that a worker ended on, or None if it gets another try."""
        call = worker.calls[0]
        call.crashes += 1
        kind = ExtractionError
        if worker.silent_ticks > _DEADLINE_TICKS:
            kind, cause = OverdueError, f"took more than {self._deadline:g} seconds"
        elif worker.exit_code == OUT_OF_MEMORY:
            cause = "ran out of memory"
        elif call.crashes > 1:
            cause = f"crashed its worker twice (exit code {worker.exit_code})"
        else:
            return None
        return kind(f"extraction {cause}: exclude this page", Reason.EXTRACTION_FAILED)

    def _tick(self) -> None:
        seconds = self._deadline / _DEADLINE_TICKS
        self._timer = self._loop.call_later(seconds, self._tick)
        for worker in self._workers:
            if not worker.ready:
                worker.silent_ticks += 1
                if worker.silent_ticks * seconds > _START_SECONDS:
                    self._refuse(f"a worker process did not start in {_START_SECONDS} seconds")
            elif worker.calls:
                worker.silent_ticks += 1
                if worker.silent_ticks > _DEADLINE_TICKS or _is_abandoned(worker, seconds):
                    worker.kill()

    def _refuse(self, message: str) -> None:
        """Fail every call, present and future."""
        self._refusal = message
        for calls in (self._backlog, *(worker.calls for worker in self._workers)):
            for call in calls:
                call.fail(SitefoldError(message))
        self._backlog.clear()


def _is_abandoned(worker: Worker, tick_seconds: float) -> bool:
    has_lasted = (worker.silent_ticks - 1) * tick_seconds >= _ABANDONED_SECONDS
    return has_lasted and worker.calls[0].outcome.cancelled()
