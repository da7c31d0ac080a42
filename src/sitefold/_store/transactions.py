"""When writes to the state are committed."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from asyncio import TimerHandle

LONGEST_WAIT_SECONDS = 0.1


class Transactions:
    """A transaction is always open. Without one, each query would lock and unlock the file."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._timer: TimerHandle | None = None
        self._loss: BaseException | None = None
        connection.execute("BEGIN")

    @contextmanager
    def writing(self, *, can_wait: bool) -> Iterator[None]:
        self.raise_if_lost()
        with self._undone_by_errors():
            yield
        if not can_wait:
            self.commit()
        elif self._timer is None:
            # Workers read the state too, and need no event loop.
            import asyncio

            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(LONGEST_WAIT_SECONDS, self._commit_unwatched)

    def commit(self) -> None:
        self.raise_if_lost()
        with self._undone_by_errors():
            self._db.commit()
        self._begin()

    def raise_if_lost(self) -> None:
        """Raises the error, if any, that rolled back writes which were waiting for their commit."""
        if self._loss:
            raise self._loss

    def _commit_unwatched(self) -> None:
        # The next reader or writer gets the error.
        with suppress(sqlite3.Error):
            self.commit()

    @contextmanager
    def _undone_by_errors(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._loss = error if self._timer else None
            self._db.rollback()
            self._begin()
            raise

    def _begin(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self._db.execute("BEGIN")
