"""Keeps what was read with one login from every build that has another, or none.

Each stored row names the login that it was read with.
"""

import sqlite3
from collections.abc import Iterable

from msgspec import msgpack

from sitefold._model.page import PublishedProvenance
from sitefold._store.records import Copy

PUBLIC = ""
UNKNOWN = "?"
"""Of rows from before format 3, which may have taken a login."""

_TABLES = ("visits", "copies", "responses", "records", "meta", "logins")


class Logins:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database

    def all(self) -> set[str]:
        """Those that may have rows."""
        return {login for (login,) in self._db.execute("SELECT login FROM logins")}

    def add(self, login: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO logins VALUES (?)", (login,))

    def of_copy(self, url: str) -> str:
        (login,) = self._db.execute("SELECT login FROM copies WHERE url = ?", (url,)).fetchone()
        return str(login)

    def declare_public(self, pages: Iterable[tuple[str, PublishedProvenance]]) -> None:
        """Rows of unknown login are public if they hold the very response that a page cites."""
        where = "WHERE url = ? AND source_hash = ? AND login = ?"
        for url, cited in pages:
            row = (url, cited.source_hash, UNKNOWN)
            for table in ("responses", "records"):
                self._db.execute(f"UPDATE {table} SET login = '' {where}", row)
            # The hash may be that of the site's Markdown, beside HTML that was fetched later.
            for (copy,) in self._db.execute(f"SELECT copy FROM copies {where}", row).fetchall():
                if msgpack.decode(copy, type=Copy).provenance.fetched_at == cited.fetched_at:
                    self._db.execute(f"UPDATE copies SET login = '' {where}", row)
        self._db.execute(
            """UPDATE visits SET login = '' WHERE login = ?
               AND final_url IN (SELECT url FROM copies WHERE login = '')""",
            (UNKNOWN,),
        )

    def forget(self, login: str) -> None:
        for table in _TABLES:
            # Runs are numbered on, whoever makes them.
            spared = "AND key != 'run'" if table == "meta" else ""
            self._db.execute(f"DELETE FROM {table} WHERE login = ? {spared}", (login,))
        self._db.execute("DELETE FROM documents WHERE url NOT IN (SELECT url FROM copies)")
        self._db.execute("DELETE FROM previous")
