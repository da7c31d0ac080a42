"""Interfaces that the client implements for the lower layers."""

from collections.abc import Callable, Collection, Iterator
from time import monotonic
from typing import Protocol, TypeVar, TypeVarTuple

Item = TypeVar("Item")
Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_REPORT_EVERY_SECONDS = 1

Notify = Callable[[str], None]
"""Takes a one-line notice for the person who runs sitefold."""


class Runner(Protocol):
    """Runs CPU-bound work off the event loop. The function and its arguments must pickle.

    A worker that dies or hangs raises ExtractionError for that call alone.
    """

    async def run(self, function: Callable[[*Arguments], Result], *args: *Arguments) -> Result: ...


class AnswerCache(Protocol):
    """Model answers, keyed by a hash of the whole request."""

    def get(self, key: str) -> str | None: ...

    def put(self, key: str, answer: str) -> None: ...


class Progress(Protocol):
    """Told how far a phase has come. `total` may grow as more work is found."""

    def __call__(self, phase: str, done: int, total: int) -> None: ...


def no_progress(phase: str, done: int, total: int) -> None:
    pass


def counted(items: Collection[Item], phase: str, progress: Progress) -> Iterator[Item]:
    """Yields the items, and reports on them each second. A quicker phase goes unreported."""
    total, reported = len(items), monotonic()
    for done, item in enumerate(items):
        if monotonic() - reported >= _REPORT_EVERY_SECONDS:
            progress(phase, done, total)
            reported = monotonic()
        yield item
