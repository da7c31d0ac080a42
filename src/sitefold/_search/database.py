"""The search index of a mirror: a SQLite file in the user's cache, updated on demand."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import msgpack, structs

from sitefold._model.errors import StateError
from sitefold._model.page import Page, PublishedProvenance
from sitefold._model.version import VERSION
from sitefold._model.work import Result
from sitefold._search.indexing import SCHEMA, add_page, remove_pages
from sitefold._search.segments import retire, write_segments

_WAIT_FOR_OTHER_PROCESS_SECONDS = 1800
_GONE = "SELECT id FROM temp.gone"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@dataclass(frozen=True)
class Index:
    folder: Path
    """The mirror's folder, with symbolic links unresolved."""
    stamp: str
    """Changes when the pages do."""
    pages: Callable[[], Iterable[Page]]

    @property
    def path(self) -> Path:
        return index_path(self.folder)

    def consult(self, question: Callable[[sqlite3.Connection], Result]) -> Result:
        """Update the index if the pages have changed, and then query it.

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
        if not self.path.exists():
            prune_indexes()
        connection = sqlite3.connect(
            self.path, timeout=_WAIT_FOR_OTHER_PROCESS_SECONDS, isolation_level=None
        )
        with closing(connection):
            connection.execute("BEGIN")
            if _indexed(connection) != (_format(), self.stamp):
                connection.execute("ROLLBACK")
                # SQLite's write lock makes a second process wait here, and then find the work done.
                connection.execute("BEGIN IMMEDIATE")
                self._update(connection)
            answer = question(connection)
            connection.execute("COMMIT")
            return answer

    def _update(self, connection: sqlite3.Connection) -> None:
        index_format, stamp = _indexed(connection)
        if index_format != _format():
            _recreate_tables(connection)
        elif stamp == self.stamp:
            return
        connection.execute(
            "REPLACE INTO source (rowid, format, folder, stamp, edition)"
            " VALUES (0, ?, ?, ?, randomblob(16))",
            (_format(), _absolute(self.folder), self.stamp),
        )
        (newest,) = connection.execute("SELECT ifnull(max(id), 0) FROM pages").fetchone()
        connection.execute("CREATE TEMP TABLE gone (id INTEGER PRIMARY KEY)")
        connection.execute("INSERT INTO gone SELECT id FROM pages")
        for page in self.pages():
            page = structs.replace(page, last_updated="", provenance=PublishedProvenance())
            digest = hashlib.sha256(msgpack.encode(page)).digest()[:16]
            known = connection.execute("SELECT id FROM pages WHERE digest = ?", (digest,))
            if row := known.fetchone():
                connection.execute("DELETE FROM gone WHERE id = ?", row)
            else:
                add_page(connection, page, digest)
        if newest:
            retire(connection, f"(id IN ({_GONE}) OR target IN ({_relinked_targets(newest)}))")
            remove_pages(connection, _GONE)
        write_segments(connection)


def index_path(mirror_dir: str | Path) -> Path:
    return _cache() / f"{hashlib.sha256(_absolute(mirror_dir)).hexdigest()[:24]}.db"


def prune_indexes() -> None:
    """Delete each index whose mirror is gone, or that does not say which mirror it is of."""
    for path in _cache().glob("*.db"):
        # One that is being written is locked, or has no tables yet.
        with suppress(sqlite3.Error, OSError):
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", timeout=0, uri=True)) as index:
                index.row_factory = sqlite3.Row
                folder = dict(index.execute("SELECT * FROM source").fetchone()).get("folder")
            if not (folder and Path(os.fsdecode(folder)).exists()):
                path.unlink()


def _cache() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (cache if cache.is_absolute() else Path.home() / ".cache") / "sitefold" / "search"


def _absolute(folder: str | Path) -> bytes:
    # Links are not followed, so that a new `current` release updates the same index.
    return os.fsencode(Path(folder).expanduser().absolute())


def _relinked_targets(newest: int) -> str:
    """SQL for the link targets whose incoming links differ between the added and removed pages."""
    return f"""
        SELECT target FROM (
            SELECT target, checksum FROM citations WHERE page > {newest}
            UNION ALL SELECT target, -checksum FROM citations WHERE page IN ({_GONE})
        ) GROUP BY target HAVING sum(checksum)"""


def _recreate_tables(connection: sqlite3.Connection) -> None:
    # A virtual table takes its own tables with it, and is listed before them.
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rootpage"
    for (table,) in connection.execute(tables).fetchall():
        connection.execute(f'DROP TABLE IF EXISTS "{table}"')
    for statement in SCHEMA.split(";"):
        connection.execute(statement)


def _format() -> str:
    return f"{VERSION} {hashlib.sha256(SCHEMA.encode()).hexdigest()}"


def _indexed(connection: sqlite3.Connection) -> tuple[str, str]:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'source'").fetchone():
        return "", ""
    index_format, stamp = connection.execute("SELECT format, stamp FROM source").fetchone()
    return index_format, stamp
