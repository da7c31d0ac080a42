"""Finding, locking, opening and migrating the state database of one output."""

import hashlib
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from sitefold._formats.zstandard import zstd
from sitefold._model.errors import StateError
from sitefold._store.rows import compress

# Append only: a database's user_version is the number of these that it has had.
MIGRATIONS = (
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE visits (
        url TEXT PRIMARY KEY, run INTEGER NOT NULL, final_url TEXT NOT NULL,
        reason TEXT, detail TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE copies (url TEXT PRIMARY KEY, source_hash TEXT NOT NULL, copy BLOB NOT NULL);
    CREATE TABLE documents (url TEXT PRIMARY KEY, navigation BLOB NOT NULL, document BLOB NOT NULL);
    CREATE TABLE responses (
        url TEXT NOT NULL, source_hash TEXT NOT NULL, snapshots BLOB NOT NULL,
        PRIMARY KEY (url, source_hash)
    );
    CREATE TABLE records (url TEXT PRIMARY KEY, source_hash TEXT NOT NULL, record BLOB NOT NULL);
    CREATE TABLE published (url TEXT PRIMARY KEY, twin TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE places (
        url TEXT PRIMARY KEY, view TEXT NOT NULL, twin TEXT NOT NULL
    ) WITHOUT ROWID;
    """,
    """
    CREATE TABLE previous (
        url TEXT PRIMARY KEY, source_hash TEXT, copy BLOB, navigation BLOB, document BLOB
    );
    """,
    """
    ALTER TABLE visits ADD COLUMN login TEXT NOT NULL DEFAULT '?';
    ALTER TABLE copies ADD COLUMN login TEXT NOT NULL DEFAULT '?';
    ALTER TABLE responses ADD COLUMN login TEXT NOT NULL DEFAULT '?';
    ALTER TABLE records ADD COLUMN login TEXT NOT NULL DEFAULT '?';
    ALTER TABLE meta ADD COLUMN login TEXT NOT NULL DEFAULT '';
    ALTER TABLE previous ADD COLUMN login TEXT DEFAULT '?';
    CREATE TABLE logins (login TEXT PRIMARY KEY) WITHOUT ROWID;
    INSERT INTO logins SELECT '?'
    FROM (SELECT 1 FROM copies UNION ALL SELECT 1 FROM visits LIMIT 1);
    """,
    # Two processes may both run this one, so it skips rows that open with Zstandard's mark.
    """
    UPDATE copies SET copy = compress(copy) WHERE substr(copy, 1, 4) != x'28b52ffd';
    UPDATE previous SET copy = compress(copy) WHERE substr(copy, 1, 4) != x'28b52ffd';
    """,
)

# A usual row is over half of SQLite's default page, and would leave the rest of it empty.
_SETUP = """
    PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA wal_autocheckpoint = 5000
"""
_UNWRITABLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")


def database_path(state_dir: Path, output: Path) -> Path:
    # Relative, so that the state still belongs to its mirror when their common folder moves.
    output, state_dir = output.resolve(), state_dir.resolve()
    place = os.path.relpath(output, state_dir) if output.drive == state_dir.drive else str(output)
    digest = hashlib.sha256(os.fsencode(place)).hexdigest()[:8]
    return state_dir / f"{re.sub(r'[^A-Za-z0-9_-]', '_', output.name)[:40]}-{digest}.db"


@contextmanager
def writing(path: Path, *, fresh: bool = False) -> Iterator[sqlite3.Connection]:
    """The database, locked against other builds. `fresh` discards what it held."""
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_suffix(".lock"), blocking=False)
    try:
        _make_state_dir(path.parent)
        lock.acquire()
    except Timeout as error:
        raise StateError(
            f"Another build of this output is running (it holds {lock.lock_file}). Wait for it."
        ) from error
    except OSError as error:
        raise _unwritable(path, error.strerror) from error
    try:
        if fresh:
            for suffix in ("-wal", "-shm", ""):
                Path(f"{path}{suffix}").unlink(missing_ok=True)
        with _explained(path), closing(sqlite3.connect(path)) as connection:
            connection.executescript(_SETUP)
            _migrate(connection, path)
            yield connection
    finally:
        lock.release()


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    with _explained(path), closing(sqlite3.connect(path)) as connection:
        _migrate(connection, path)
        yield connection


def _make_state_dir(folder: Path) -> None:
    # A folder that already holds something else may be the user's own: git must go on seeing it.
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        (folder / ".gitignore").write_text("*\n", encoding="utf-8")


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise StateError(f"{path} was written by a newer sitefold. Upgrade, or build with --clean.")
    connection.create_function("compress", 1, compress)
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, msgspec.DecodeError, zstd.ZstdError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(_UNWRITABLE):
            raise _unwritable(path, str(error)) from error
        raise StateError(
            f"The state file {path} is damaged ({error}). Delete it and build again: "
            "the mirror keeps its pages and dates."
        ) from error


def _unwritable(path: Path, cause: str | None) -> StateError:
    return StateError(
        f"Cannot write the state file {path}: {cause}. Free some disk space, fix the folder's "
        "permissions, or choose another with --state-dir."
    )
