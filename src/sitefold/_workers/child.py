"""The program that a worker process runs: read a call, make it, write its outcome."""

import gc
import importlib
import os
import pickle
import signal
import sys
from contextlib import suppress
from typing import BinaryIO

from sitefold._model.errors import SitefoldError
from sitefold._workers.frames import LENGTH, OUT_OF_MEMORY, READY, frame

_PR_SET_PDEATHSIG = 1
_PIPE_BYTES = 1 << 20


def serve(preload: list[str], max_bytes: int) -> None:
    """Answer calls until the parent closes the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    calls, outcomes = _take_pipes()
    _confine(calls, outcomes, max_bytes)
    for module in preload:
        importlib.import_module(module)
    # Spare the collector: modules live for good, and a page's objects seldom form cycles.
    gc.freeze()
    gc.set_threshold(20_000)
    try:
        _send(outcomes, READY)
        while len(header := calls.read(LENGTH.size)) == LENGTH.size:
            _send(outcomes, _outcome(calls.read(LENGTH.unpack(header)[0])))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except BrokenPipeError:
        os._exit(0)


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes off the standard streams, where a stray print or read would corrupt them."""
    calls, outcomes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return calls, outcomes


def _confine(calls: BinaryIO, outcomes: BinaryIO, max_bytes: int) -> None:
    """Use what Linux offers. Elsewhere, a worker ends when it next finds its pipe closed."""
    if sys.platform == "linux":
        import ctypes
        import fcntl
        import resource

        # The parent feeds every worker, so it must not wait behind them for a core.
        os.nice(5)
        # Only the kernel can end a worker that is stuck in C code when its parent is killed.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > max_bytes:
            resource.setrlimit(resource.RLIMIT_DATA, (max_bytes, hard))
        # With room for whole pages in the pipes, a worker does not wait for a busy parent.
        for pipe in (calls, outcomes):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _send(pipe: BinaryIO, data: bytes) -> None:
    pipe.write(data)
    pipe.flush()


def _outcome(call: bytes) -> bytes:
    """The frame of (result, None) or (None, error)."""
    try:
        function, args = pickle.loads(call)
        return frame((function(*args), None))
    except MemoryError:
        raise
    except Exception as error:  # noqa: BLE001 - the caller gets it, in the parent
        return frame((None, _portable(error)))


def _portable(error: Exception) -> Exception:
    """The error in a form that survives pickling, with the traceback that pickling drops."""
    if isinstance(error, SitefoldError):
        return error
    import traceback

    trace = "".join(traceback.format_exception(error))
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:  # noqa: BLE001 - a class's own pickling code may raise anything
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(f"In a worker process:\n{trace}")
    return error
