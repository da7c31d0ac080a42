"""What a command costs, with all the processes that it starts. Linux only."""

import resource
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SITEFOLD = [sys.executable, "-m", "sitefold"]
SAMPLE_SECONDS = 0.25


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the process tree's proportional set size."""

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.cpu_seconds:7.2f} s CPU {self.megabytes:5.0f} MB"


def measure(command: list[str], folder: str | Path) -> Cost:
    """Run the command in the folder. Exits if it fails."""
    samples, ended = [0.0], threading.Event()

    def sample(pid: int) -> None:
        while not ended.wait(SAMPLE_SECONDS):
            samples.append(tree_megabytes(pid))

    with tempfile.TemporaryFile() as log:
        start, cpu_before = time.perf_counter(), _children_cpu_seconds()
        with subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
            threading.Thread(target=sample, args=[process.pid], daemon=True).start()
        seconds = time.perf_counter() - start
        ended.set()
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"exit {process.returncode}: {log.read()[-500:]!r}")
    return Cost(seconds, _children_cpu_seconds() - cpu_before, max(samples))


def count_lines(*paths: Path) -> int:
    total = 0
    for path in paths:
        with path.open("rb") as lines:
            total += sum(1 for _ in lines)
    return total


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def tree_megabytes(pid: int) -> float:
    total = 0.0
    with suppress(OSError, IndexError):  # A process may end while it is being read.
        total = (
            int(Path(f"/proc/{pid}/smaps_rollup").read_bytes().split(b"Pss:")[1].split()[0]) / 1024
        )
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(tree_megabytes(int(child)) for child in children.read_bytes().split())
    return total
