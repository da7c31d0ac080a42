"""A subprocess for an event loop that cannot start one, such as Jupyter's on Windows."""

import asyncio
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import BufferedReader
from queue import SimpleQueue
from threading import Thread

_READ_BYTES = 1 << 20


class ThreadedProcess(asyncio.SubprocessTransport):
    """One thread writes to it and another reads. The protocol is called on the loop."""

    def __init__(
        self, protocol: asyncio.SubprocessProtocol, command: Sequence[str], env: Mapping[str, str]
    ) -> None:
        super().__init__()
        self._loop = asyncio.get_running_loop()
        self._protocol = protocol
        self._unsent: SimpleQueue[bytes] = SimpleQueue()
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env
        )
        protocol.connection_made(self)
        for work in (self._read, self._write):
            Thread(target=work, daemon=True).start()

    def get_pipe_transport(self, fd: int) -> "ThreadedProcess":
        return self

    def get_returncode(self) -> int | None:
        return self._process.returncode

    def write(self, data: bytes) -> None:
        self._unsent.put(data)

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._unsent.put(b"")

    def _write(self) -> None:
        assert self._process.stdin is not None
        # The reader reports the end of the process.
        with suppress(OSError), self._process.stdin as pipe:
            while data := self._unsent.get():
                pipe.write(data)
                pipe.flush()

    def _read(self) -> None:
        assert isinstance(self._process.stdout, BufferedReader)
        with self._process.stdout as pipe:
            while data := pipe.read1(_READ_BYTES):
                self._loop.call_soon_threadsafe(self._protocol.pipe_data_received, 1, data)
        self._process.wait()
        self._loop.call_soon_threadsafe(self._protocol.connection_lost, None)
