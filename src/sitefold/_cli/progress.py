"""A bar on a terminal; a plain line now and then anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Event, Thread

from sitefold._cli.console import notice
from sitefold._model.work import Progress

LINE_EVERY_SECONDS = 4


@contextmanager
def showing_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        with closing(_Lines()) as lines:
            yield lines
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        # It turns while a step that counts nothing goes on.
        bars.SpinnerColumn("line"),
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("pages, {task.fields[rate]:.1f}/s,"),
        bars.TimeRemainingColumn(compact=True),
        bars.TextColumn("left"),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        bar = display.add_task("Starting", total=None, rate=0, first=0)
        [task] = display.tasks

        def show(phase: str, done: int, total: int) -> None:
            if phase != task.description or done < task.completed:
                display.reset(bar, description=phase, rate=0, first=done)
            rate = (done - task.fields["first"]) / max(task.elapsed or 0, 0.1)
            display.update(bar, completed=done, total=total, rate=rate)
            task.finished_time = None  # Or the spinner would stop at the last page.

        yield show


class _Lines:
    """A thread prints them, since a step such as sorting a large outline reports nothing."""

    def __init__(self) -> None:
        self._latest = self._shown = ("", 0, 0)
        self._began, self._first = time.monotonic(), 0
        self._closed = Event()
        self._thread = Thread(target=self._print_lines, daemon=True)
        self._thread.start()

    def __call__(self, phase: str, done: int, total: int) -> None:
        if phase != self._latest[0]:
            notice(f"{phase}...")
        # A phase may first report when it is well under way, and may go over the pages again.
        if phase != self._latest[0] or done < self._latest[1]:
            self._began, self._first = time.monotonic(), done
        self._latest = phase, done, total

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _print_lines(self) -> None:
        while not self._closed.wait(LINE_EVERY_SECONDS):
            phase, done, total = latest = self._latest
            seconds = max(time.monotonic() - self._began, 0.1)
            if done and latest != self._shown:
                rate = (done - self._first) / seconds
                notice(f"{phase}: {done:,} of {total:,} pages, {rate:.1f}/s")
            elif seconds >= LINE_EVERY_SECONDS:
                notice(f"{phase or 'Starting'}: still working after {seconds:.0f} s")
            self._shown = latest
