"""The paths and source URL of each page of a served mirror, kept on disk."""

import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator

from sitefold._model.page import PageEntry, PagePaths

_ROWS_AT_ONCE = 1000


class PageTable:
    """Any thread may ask. The entries that it returns have no title or description."""

    def __init__(self, entries: Iterable[PageEntry]) -> None:
        # With no name, SQLite makes a private file and deletes it however the process ends.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._lock = threading.Lock()
        weakref.finalize(self, self._db.close)
        self._db.execute("CREATE TABLE pages (url TEXT, view TEXT, twin TEXT, last_updated TEXT)")
        rows = ((entry.url, *entry.paths, entry.last_updated) for entry in entries)
        self._count = self._db.executemany("INSERT INTO pages VALUES (?, ?, ?, ?)", rows).rowcount
        for column in ("url", "view", "twin"):
            self._db.execute(f"CREATE INDEX by_{column} ON pages ({column})")
        self._db.commit()

    def __iter__(self) -> Iterator[PageEntry]:
        for done in range(0, self._count, _ROWS_AT_ONCE):
            yield from self._select("rowid > ? AND rowid <= ?", done, done + _ROWS_AT_ONCE)

    def at_path(self, path: str) -> PageEntry | None:
        """The page whose view or twin this is."""
        return next(self._select("view = ? OR twin = ?", path, path), None)

    def at_url(self, url: str) -> PageEntry | None:
        return next(self._select("url = ?", url), None)

    def _select(self, condition: str, *values: object) -> Iterator[PageEntry]:
        with self._lock:
            rows = self._db.execute(f"SELECT * FROM pages WHERE {condition}", values).fetchall()
        for url, view, twin, last_updated in rows:
            yield PageEntry(url, PagePaths(view, twin), "", "", last_updated)
