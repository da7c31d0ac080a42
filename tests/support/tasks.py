"""Functions for worker processes to run, well behaved and not."""

import os
import re
import signal
import sys
import threading
import time
from pathlib import Path

from sitefold._model.errors import PolicyError
from sitefold._model.reasons import Reason


def echo(value):
    return value


def crash():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


def crash_once(marker):
    if not Path(marker).exists():
        Path(marker).touch()
        crash()
    return "recovered"


def spin(marker=None):
    """Never returns, and never lets go of the interpreter's lock."""
    if marker:
        Path(marker).touch()
    re.match(r"(a+)+$", "a" * 100 + "b")


def meet(folder, parties):
    """Returns only once that many processes are in this function at the same time."""
    Path(folder, str(os.getpid())).touch()
    while len(list(Path(folder).iterdir())) < parties:
        time.sleep(0.01)
    return os.getpid()


def chatter():
    print("stray print", flush=True)
    os.write(1, b"stray write\n")
    return sys.stdin.read()


def refuse():
    raise PolicyError("not this one", Reason.ROBOTS_DISALLOWED, "https://docs.example.com/")


def raise_unpicklable():
    raise ValueError(threading.Lock())


def is_loaded(module):
    return module in sys.modules


def module_file(module):
    return __import__(module).__file__


def process_id(*_):
    return os.getpid()
