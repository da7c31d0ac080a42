"""Model answers, in a file of their own: they were paid for, so they outlive a clean build."""

import sqlite3
from collections.abc import Iterator, Set
from contextlib import closing, contextmanager
from pathlib import Path

from sitefold._model.errors import StateError
from sitefold._model.settings import Settings

ANSWERS_FILE = "answers.db"

_SCHEMA = "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT NOT NULL)"
_LOCK_WAIT_SECONDS = 30


class StoredAnswers:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self._path = path

    def get(self, key: str) -> str | None:
        with _explained(self._path):
            rows = self._connection.execute("SELECT answer FROM answers WHERE key = ?", (key,))
            return next((answer for (answer,) in rows.fetchall()), None)

    def put(self, key: str, answer: str) -> None:
        with _explained(self._path), self._connection:
            self._connection.execute("REPLACE INTO answers VALUES (?, ?)", (key, answer))

    def prune(self, used: Set[str]) -> None:
        """Drop every answer but those with these keys."""
        with _explained(self._path):
            self._connection.create_function("is_used", 1, used.__contains__)
            with self._connection:
                self._connection.execute("DELETE FROM answers WHERE NOT is_used(key)")


@contextmanager
def open_answers(settings: Settings) -> Iterator[StoredAnswers]:
    """Several builds may share the file. Each answer is committed as it is put."""
    path = Path(settings.enrich.cache_dir or settings.output.state_dir, ANSWERS_FILE)
    with _explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS)
    with closing(connection):
        with _explained(path):
            connection.execute(_SCHEMA)
        yield StoredAnswers(connection, path)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise StateError(
            f"Cannot use {path} for the model's answers: {error}. Free some disk space, fix the "
            "folder's permissions, or choose another with cache_dir."
        ) from error
    except sqlite3.DatabaseError as error:
        raise StateError(
            f"{path}, which holds the model's answers, is damaged ({error}). "
            "Restore it, or delete it to have every page summarised again."
        ) from error
