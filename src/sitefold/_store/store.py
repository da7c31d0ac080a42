"""Every query of the state database."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, TypeVar

from msgspec import msgpack

from sitefold._model.document import Document, InternalDocument, internal
from sitefold._model.ledger import Ledger, Packed
from sitefold._model.links import LinkNotes
from sitefold._model.navigation import Navigation
from sitefold._model.page import PagePaths
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot
from sitefold._store.logins import PUBLIC, Logins
from sitefold._store.records import Copy, PageRecord, Visit
from sitefold._store.rows import pack, unpack
from sitefold._store.transactions import Transactions

Value = TypeVar("Value")


class Store:
    """Writes take effect when the `transaction` around them ends."""

    def __init__(self, connection: sqlite3.Connection, login: str = PUBLIC) -> None:
        """`login` names the credentials of this run. Every row that it writes is tagged with it."""
        self.login = login
        self.logins = Logins(connection)
        self._db = connection
        self._transactions = Transactions(connection)

    def transaction(self, *, can_wait: bool = False) -> AbstractContextManager[None]:
        """With `can_wait`, the commit is put off briefly, so that many pages share one."""
        return self._transactions.writing(can_wait=can_wait)

    def commit(self) -> None:
        """Commit what is waiting."""
        self._transactions.commit()

    def meta(self, key: str, kind: type[Value]) -> Value | None:
        value = self._one("SELECT value FROM meta WHERE key = ?", key)
        return None if value is None else msgpack.decode(value, type=kind)

    def put_meta(self, key: str, value: object) -> None:
        row = (key, msgpack.encode(value), self.login)
        self._db.execute("REPLACE INTO meta VALUES (?, ?, ?)", row)

    def forget_meta(self, key: str) -> None:
        self._db.execute("DELETE FROM meta WHERE key = ?", (key,))

    def visit(self, url: str) -> Visit | None:
        query = "SELECT run, final_url, reason, detail FROM visits WHERE url = ?"
        if row := self._db.execute(query, (url,)).fetchone():
            run, final_url, reason, detail = row
            return Visit(run, final_url, reason and Reason(reason), detail)
        return None

    def has_failed(self, url: str) -> bool:
        """Whether the last request for it gave no page."""
        return self._one("SELECT reason FROM visits WHERE url = ?", url) is not None

    def put_visit(self, url: str, visit: Visit) -> None:
        self._db.execute("REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?)", (url, *visit, self.login))

    def find_copy(self, url: str) -> Copy | None:
        value = self._one("SELECT copy FROM copies WHERE url = ?", url)
        return None if value is None else unpack(value, Copy)

    def copy(self, url: str) -> Copy:
        return unpack(self._needed("SELECT copy FROM copies WHERE url = ?", url), Copy)

    def put_copy(self, copy: Copy) -> None:
        row = (copy.url, copy.provenance.source_hash, pack(copy), self.login)
        self._db.execute("REPLACE INTO copies VALUES (?, ?, ?, ?)", row)

    def document(self, url: str) -> InternalDocument:
        """The page's Document, without what its Copy and its navigation hold."""
        value = self._needed("SELECT document FROM documents WHERE url = ?", url)
        return unpack(value, InternalDocument)

    def navigation(self, url: str) -> Navigation:
        value = self._needed("SELECT navigation FROM documents WHERE url = ?", url)
        return unpack(value, Navigation)

    def put_document(self, url: str, document: Document) -> None:
        row = (url, pack(document.navigation), pack(stored_part(document)))
        self._db.execute("REPLACE INTO documents VALUES (?, ?, ?)", row)

    def put_text(self, url: str, document: Document) -> None:
        """Replace the page's Document, and keep its stored navigation."""
        row = (pack(stored_part(document)), url)
        self._db.execute("UPDATE documents SET document = ? WHERE url = ?", row)

    def back_up(self, url: str) -> None:
        """Back up a page's rows, or note that it has none, so that `revert` can undo this run."""
        self._db.execute(
            """INSERT OR IGNORE INTO previous
               SELECT ?1, source_hash, copy, navigation, document, login FROM (SELECT 1)
               LEFT JOIN copies ON copies.url = ?1 LEFT JOIN documents ON documents.url = ?1""",
            (url,),
        )

    def changed(self) -> Packed[str]:
        """The pages that have a backup."""
        query = "SELECT url FROM previous WHERE copy IS NOT NULL ORDER BY url"
        return Packed(url for (url,) in self._db.execute(query))

    def previous(self, url: str) -> tuple[Copy, InternalDocument] | None:
        """The page as it was before its text last changed."""
        query = "SELECT copy, document FROM previous WHERE url = ? AND copy IS NOT NULL"
        if row := self._db.execute(query, (url,)).fetchone():
            return unpack(row[0], Copy), unpack(row[1], InternalDocument)
        return None

    def is_first_copy(self, url: str) -> bool:
        return bool(self._one("SELECT 1 FROM previous WHERE url = ? AND copy IS NULL", url))

    def revert(self, urls: Iterable[str]) -> None:
        for url in urls:
            for statement in (
                "DELETE FROM copies WHERE url IN (SELECT url FROM previous WHERE url = ?)",
                """REPLACE INTO copies SELECT url, source_hash, copy, login FROM previous
                   WHERE url = ? AND copy IS NOT NULL""",
                """REPLACE INTO documents SELECT url, navigation, document FROM previous
                   WHERE url = ? AND copy IS NOT NULL""",
                "DELETE FROM previous WHERE url = ?",
            ):
                self._db.execute(statement, (url,))

    def forget_previous(self) -> None:
        self._db.execute("DELETE FROM previous")

    def responses(self, url: str, source_hash: str) -> tuple[Snapshot, ...]:
        query = "SELECT snapshots FROM responses WHERE url = ? AND source_hash = ?"
        if (value := self._one(query, url, source_hash)) is None:
            return ()
        return unpack(value, tuple[Snapshot, ...])

    def put_responses(self, url: str, source_hash: str, snapshots: Sequence[Snapshot]) -> None:
        row = (url, source_hash, pack(snapshots), self.login)
        self._db.execute("REPLACE INTO responses VALUES (?, ?, ?, ?)", row)

    def find_record(self, url: str) -> PageRecord | None:
        value = self._one("SELECT record FROM records WHERE url = ?", url)
        return None if value is None else msgpack.decode(value, type=PageRecord)

    def record(self, url: str) -> PageRecord:
        value = self._needed("SELECT record FROM records WHERE url = ?", url)
        return msgpack.decode(value, type=PageRecord)

    def put_record(self, url: str, record: PageRecord) -> None:
        row = (url, record.provenance.source_hash, msgpack.encode(record), self.login)
        self._db.execute("REPLACE INTO records VALUES (?, ?, ?, ?)", row)

    def published(self) -> Ledger[str]:
        """The twin of each page in the mirror, by the page's URL."""
        return Ledger(self._db.execute("SELECT url, twin FROM published ORDER BY url"))

    def is_published(self, url: str) -> bool:
        return bool(self._one("SELECT 1 FROM published WHERE url = ?", url))

    def put_published(self, twins: Iterable[tuple[str, str]]) -> None:
        self._db.execute("DELETE FROM published")
        self._db.executemany("INSERT INTO published VALUES (?, ?)", twins)

    def place(self, url: str) -> PagePaths | None:
        row = self._db.execute("SELECT view, twin FROM places WHERE url = ?", (url,)).fetchone()
        return PagePaths(*row) if row else None

    def put_places(self, places: Iterable[tuple[str, PagePaths]]) -> None:
        """Where each URL, duplicates and redirects included, leads in the mirror being written."""
        self._db.execute("DELETE FROM places")
        rows = ((url, *paths) for url, paths in places)
        self._db.executemany("INSERT INTO places VALUES (?, ?, ?)", rows)

    def forget_all_but(self, run: int) -> None:
        """Drop what neither this run nor the mirror refers to."""
        self.forget_previous()
        self._db.execute("DELETE FROM visits WHERE run != ?", (run,))
        for statement in (
            "DELETE FROM records WHERE url NOT IN (SELECT url FROM published)",
            """DELETE FROM copies WHERE url NOT IN
               (SELECT final_url FROM visits UNION SELECT url FROM published)""",
            """DELETE FROM documents WHERE url IN
               (SELECT url FROM documents EXCEPT SELECT url FROM copies)""",
            """DELETE FROM responses WHERE (url, source_hash) IN (
                   SELECT url, source_hash FROM responses
                   EXCEPT SELECT url, source_hash FROM copies
                   EXCEPT SELECT url, source_hash FROM records)""",
        ):
            self._db.execute(statement)

    def _one(self, query: str, *parameters: str) -> Any:
        self._transactions.raise_if_lost()
        row = self._db.execute(query, parameters).fetchone()
        return row[0] if row else None

    def _needed(self, query: str, url: str) -> Any:
        if (value := self._one(query, url)) is None:
            raise sqlite3.DatabaseError(f"it lacks a row for {url}")
        return value


def stored_part(document: Document) -> InternalDocument:
    """Without the fields that are stored in the page's Copy and its navigation."""
    return replace(
        internal(document),
        navigation=Navigation(),
        outlinks=(),
        link_notes=LinkNotes(),
        sketch=b"",
        fingerprint=None,
    )
