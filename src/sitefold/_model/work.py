"""Seams through which lower layers use what the client wires up."""

from collections.abc import Callable
from typing import Protocol, TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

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
