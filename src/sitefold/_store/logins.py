"""Each stored row names the login that read it, so that no other build publishes that row."""

import sqlite3
from collections.abc import Iterable

from sitefold._model.page import PublishedProvenance
from sitefold._store.records import Copy
from sitefold._store.rows import unpack

PUBLIC = ""
UNKNOWN = "?"
"""The login of rows from before format 3, which may have had one."""

_TABLES = ("visits", "copies", "responses", "records", "meta", "logins")


class Logins:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database

    def all(self) -> set[str]:
        """The logins that may have rows."""
        return {login for (login,) in self._db.execute("SELECT login FROM logins")}

    def add(self, login: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO logins VALUES (?)", (login,))

    def of_copy(self, url: str) -> str:
        (login,) = self._db.execute("SELECT login FROM copies WHERE url = ?", (url,)).fetchone()
        return str(login)

    def declare_public(self, pages: Iterable[tuple[str, PublishedProvenance]]) -> None:
        """Mark rows of unknown login as public if a public mirror cites their exact response."""
        where = "WHERE url = ? AND source_hash = ? AND login = ?"
        for url, cited in pages:
            row = (url, cited.source_hash, UNKNOWN)
            for table in ("responses", "records"):
                self._db.execute(f"UPDATE {table} SET login = '' {where}", row)
            # The hash may be that of the site's Markdown, beside HTML that was fetched later.
            for (copy,) in self._db.execute(f"SELECT copy FROM copies {where}", row).fetchall():
                if unpack(copy, Copy).provenance.fetched_at == cited.fetched_at:
                    self._db.execute(f"UPDATE copies SET login = '' {where}", row)
        self._db.execute(
            """UPDATE visits SET login = '' WHERE login = ?
               AND final_url IN (SELECT url FROM copies WHERE login = '')""",
            (UNKNOWN,),
        )

    def forget(self, login: str) -> None:
        for table in _TABLES:
            # All logins share one counter of runs.
            spared = "AND key != 'run'" if table == "meta" else ""
            self._db.execute(f"DELETE FROM {table} WHERE login = ? {spared}", (login,))
        self._db.execute("DELETE FROM documents WHERE url NOT IN (SELECT url FROM copies)")
        self._db.execute("DELETE FROM previous")
