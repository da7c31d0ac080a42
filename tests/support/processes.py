"""Watching the processes that a test started."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

SITEFOLD = [sys.executable, "-m", "sitefold"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def run_measured(command):
    """The exit code, the output, and the peak megabytes of the command's largest process."""
    # A child's peak starts from its parent's, so a small process of its own must be the parent.
    watcher = (
        "import resource, subprocess, sys;"
        "code = subprocess.call(sys.argv[1:], stderr=subprocess.STDOUT);"
        "print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
    )
    ended = subprocess.run(
        [sys.executable, "-c", watcher, *command], capture_output=True, encoding="utf-8", check=True
    )
    code, peak = map(int, ended.stderr.split())
    return code, ended.stdout, peak >> (20 if sys.platform == "darwin" else 10)
