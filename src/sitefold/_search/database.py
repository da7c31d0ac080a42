"""The search index of a mirror: a SQLite file in the user's cache that follows corpus.jsonl."""

import hashlib
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import msgspec

from sitefold._model.errors import StateError, UsageError
from sitefold._model.mirror_files import CORPUS_FILE
from sitefold._model.version import VERSION
from sitefold._model.work import Result
from sitefold._search.folder import CorpusPage, current_mirror
from sitefold._search.indexing import SCHEMA, add_page, remove_pages

_WAIT_FOR_OTHER_PROCESS_SECONDS = 1800
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def consult(mirror_dir: str | Path, question: Callable[[sqlite3.Connection], Result]) -> Result:
    """Ask the index, once it is up to date with the mirror.

    Opening takes under a millisecond, so nothing is kept open that could go stale or be shared
    between threads.
    """
    corpus = current_mirror(mirror_dir) / CORPUS_FILE
    path = index_path(mirror_dir)
    try:
        try:
            return _ask(path, corpus, question)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in _DAMAGE:
                raise
            path.unlink(missing_ok=True)
            return _ask(path, corpus, question)
    except (OSError, sqlite3.OperationalError) as error:
        raise StateError(
            f"cannot keep a search index for {mirror_dir} in {path.parent} ({error}):"
            " set XDG_CACHE_HOME to a folder that can be written"
        ) from error


def index_path(mirror_dir: str | Path) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    # Links are not followed: when `current` is swapped, the same index takes the difference.
    folder = os.fsencode(Path(mirror_dir).expanduser().absolute())
    name = f"{hashlib.sha256(folder).hexdigest()[:24]}.db"
    return (cache if cache.is_absolute() else Path.home() / ".cache") / "sitefold" / "search" / name


def _ask(path: Path, corpus: Path, question: Callable[[sqlite3.Connection], Result]) -> Result:
    # A mirror may be private, and its index holds its text.
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    connection = sqlite3.connect(
        path, timeout=_WAIT_FOR_OTHER_PROCESS_SECONDS, isolation_level=None
    )
    with closing(connection), corpus.open("rb") as lines:
        connection.execute("BEGIN")
        if _indexed(connection) != (_format(), _stamp(lines)):
            connection.execute("ROLLBACK")
            # SQLite's write lock makes a second process wait here, and then find the work done.
            connection.execute("BEGIN IMMEDIATE")
            _catch_up(connection, lines)
        answer = question(connection)
        connection.execute("COMMIT")
        return answer


def _format() -> str:
    return f"{VERSION} {hashlib.sha256(''.join(SCHEMA.values()).encode()).hexdigest()}"


def _stamp(lines: BinaryIO) -> str:
    status = os.fstat(lines.fileno())
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _indexed(connection: sqlite3.Connection) -> tuple[str, str]:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'source'").fetchone():
        return "", ""
    index_format, stamp = connection.execute("SELECT format, stamp FROM source").fetchone()
    return index_format, stamp


def _catch_up(connection: sqlite3.Connection, lines: BinaryIO) -> None:
    index_format, stamp = _indexed(connection)
    if index_format != _format():
        for table, definition in SCHEMA.items():
            connection.execute(f"DROP TABLE IF EXISTS {table}")
            for statement in definition.split(";"):
                connection.execute(statement)
    elif stamp == _stamp(lines):
        return
    connection.execute("REPLACE INTO source VALUES (0, ?, ?)", (_format(), _stamp(lines)))
    stale: dict[bytes, int] = dict(connection.execute("SELECT digest, id FROM pages"))
    for number, line in enumerate(lines, 1):
        digest = hashlib.sha256(line).digest()[:16]
        if line.strip() and stale.pop(digest, None) is None:
            add_page(connection, _read_page(line, f"line {number} of {lines.name}"), digest)
    remove_pages(connection, stale.values())


def _read_page(line: bytes, place: str) -> CorpusPage:
    try:
        return msgspec.json.decode(line.decode("utf-8-sig"), type=CorpusPage)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{place} is damaged ({error}): build the mirror again") from error
