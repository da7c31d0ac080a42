"""A bar on a terminal; a plain line now and then anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sitefold._cli.console import notice
from sitefold._model.work import Progress

LINE_EVERY_SECONDS = 5


@contextmanager
def showing_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("pages, {task.fields[rate]:.1f}/s,"),
        bars.TimeRemainingColumn(compact=True),
        bars.TextColumn("left"),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        bar = display.add_task("Starting", total=None, rate=0)
        [task] = display.tasks

        def show(phase: str, done: int, total: int) -> None:
            if phase != task.description:
                display.reset(bar, description=phase, rate=0)
            display.update(
                bar, completed=done, total=total, rate=done / max(task.elapsed or 0, 0.1)
            )

        yield show


class _Lines:
    def __init__(self) -> None:
        self._phase = ""
        self._began = self._shown = 0.0

    def __call__(self, phase: str, done: int, total: int) -> None:
        now = time.monotonic()
        if phase != self._phase:
            self._phase, self._began, self._shown = phase, now, now
            notice(f"{phase}...")
        elif now - self._shown >= LINE_EVERY_SECONDS:
            self._shown = now
            notice(f"{phase}: {done:,} of {total:,} pages, {done / (now - self._began):.1f}/s")
