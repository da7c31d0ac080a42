"""One worker process, as its parent sees it."""

import asyncio
import os
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from sitefold._workers.frames import READY, take_payload
from sitefold._workers.piped import ThreadedProcess

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@dataclass(slots=True)
class Call:
    frame: bytes
    outcome: asyncio.Future[bytearray]
    crashes: int = 0

    def fail(self, error: Exception) -> None:
        if not self.outcome.done():
            self.outcome.set_exception(error)


class Worker(asyncio.SubprocessProtocol):
    """It answers its `calls` in order, so the first is the one that it is working on."""

    def __init__(self, on_answer: Callable[[], None], on_exit: Callable[["Worker"], None]) -> None:
        self.calls: deque[Call] = deque()
        self.ready = False
        self.silent_ticks = 0
        self.exit_code: int | None = None
        self.ended = asyncio.Event()
        self._on_answer = on_answer
        self._on_exit = on_exit
        self._received = bytearray()

    async def start(self, preload: Sequence[str], max_bytes: int) -> None:
        """Launch the process. It loads its modules while the parent goes on."""
        program = (
            "import sys; sys.path[:] = sys.argv[1:]; from sitefold._workers.child import serve; "
            f"serve({list(preload)!r}, {max_bytes})"
        )
        command = (sys.executable, "-P", "-c", program, *_import_path())
        env = os.environ | _ONE_THREAD | {"PYTHONPATH": ""}
        loop = asyncio.get_running_loop()
        # Ctrl-C goes to the terminal's process group, and is the parent's to handle. uvloop can
        # take a process out of that group only by giving it a session.
        is_standard = isinstance(loop, asyncio.BaseEventLoop)
        apart: dict[str, Any] = {"process_group": 0} if is_standard else {"start_new_session": True}
        try:
            await loop.subprocess_exec(lambda: self, *command, stderr=None, env=env, **apart)
        except NotImplementedError:
            ThreadedProcess(self, command, env)

    def send(self, call: Call) -> None:
        self.calls.append(call)
        self._pipe.write(call.frame)

    def kill(self) -> None:
        if self._process.get_returncode() is None:
            with suppress(ProcessLookupError):
                self._process.kill()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._process = cast(asyncio.SubprocessTransport, transport)
        self._pipe = cast(asyncio.WriteTransport, self._process.get_pipe_transport(0))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._received += data
        if not self.ready:
            if READY not in self._received:
                return
            self._received = self._received.partition(READY)[2]
            self.ready = True
        self.silent_ticks = 0
        while (payload := take_payload(self._received)) is not None:
            outcome = self.calls.popleft().outcome
            if not outcome.done():
                outcome.set_result(payload)
        self._on_answer()

    def connection_lost(self, exc: Exception | None) -> None:
        self.exit_code = self._process.get_returncode()
        self._process.close()
        self.ended.set()
        self._on_exit(self)


def _import_path() -> list[str]:
    """The parent's import path with the current folder last, where its files shadow nothing."""
    here = Path.cwd()
    return sorted(map(str, sys.path), key=lambda entry: Path(entry).resolve() == here)
