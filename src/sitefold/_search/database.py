"""The search index of a mirror: a SQLite file in the user's cache that follows its pages."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from msgspec import msgpack

from sitefold._model.errors import StateError
from sitefold._model.page import Page
from sitefold._model.version import VERSION
from sitefold._model.work import Result
from sitefold._search.indexing import SCHEMA, add_page, remove_pages

_WAIT_FOR_OTHER_PROCESS_SECONDS = 1800
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@dataclass(frozen=True)
class Index:
    path: Path
    stamp: str
    """Changes when the pages do."""
    pages: Callable[[], Iterable[Page]]

    def consult(self, question: Callable[[sqlite3.Connection], Result]) -> Result:
        """Ask the index, once it is up to date with the pages.

        Opening takes under a millisecond, so nothing is kept open that could go stale or be shared
        between threads.
        """
        try:
            try:
                return self._ask(question)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode & 0xFF not in _DAMAGE:
                    raise
                self.path.unlink(missing_ok=True)
                return self._ask(question)
        except (OSError, sqlite3.OperationalError) as error:
            raise StateError(
                f"cannot keep a search index in {self.path.parent} ({error}):"
                " set XDG_CACHE_HOME to a folder that can be written"
            ) from error

    def _ask(self, question: Callable[[sqlite3.Connection], Result]) -> Result:
        # A mirror may be private, and its index holds its text.
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = sqlite3.connect(
            self.path, timeout=_WAIT_FOR_OTHER_PROCESS_SECONDS, isolation_level=None
        )
        with closing(connection):
            connection.execute("BEGIN")
            if _indexed(connection) != (_format(), self.stamp):
                connection.execute("ROLLBACK")
                # SQLite's write lock makes a second process wait here, and then find the work done.
                connection.execute("BEGIN IMMEDIATE")
                self._catch_up(connection)
            answer = question(connection)
            connection.execute("COMMIT")
            return answer

    def _catch_up(self, connection: sqlite3.Connection) -> None:
        index_format, stamp = _indexed(connection)
        if index_format != _format():
            for table, definition in SCHEMA.items():
                connection.execute(f"DROP TABLE IF EXISTS {table}")
                for statement in definition.split(";"):
                    connection.execute(statement)
        elif stamp == self.stamp:
            return
        connection.execute("REPLACE INTO source VALUES (0, ?, ?)", (_format(), self.stamp))
        stale: dict[bytes, int] = dict(connection.execute("SELECT digest, id FROM pages"))
        for page in self.pages():
            digest = hashlib.sha256(msgpack.encode(page)).digest()[:16]
            if stale.pop(digest, None) is None:
                add_page(connection, page, digest)
        remove_pages(connection, stale.values())


def index_path(mirror_dir: str | Path) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    # Links are not followed: when `current` is swapped, the same index takes the difference.
    folder = os.fsencode(Path(mirror_dir).expanduser().absolute())
    name = f"{hashlib.sha256(folder).hexdigest()[:24]}.db"
    return (cache if cache.is_absolute() else Path.home() / ".cache") / "sitefold" / "search" / name


def _format() -> str:
    return f"{VERSION} {hashlib.sha256(''.join(SCHEMA.values()).encode()).hexdigest()}"


def _indexed(connection: sqlite3.Connection) -> tuple[str, str]:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'source'").fetchone():
        return "", ""
    index_format, stamp = connection.execute("SELECT format, stamp FROM source").fetchone()
    return index_format, stamp
