"""The state of a streaming crawl, which keeps its latest pages in memory."""

import sqlite3
from collections.abc import Sequence

from cachetools import LRUCache

from sitefold._model.document import Document, InternalDocument
from sitefold._model.snapshot import Snapshot
from sitefold._store.logins import PUBLIC
from sitefold._store.store import Store, stored_part

_PAGES_IN_MEMORY = 48


class StreamingStore(Store):
    """For `client.crawl`, which hands out most pages at once and then needs no response again."""

    def __init__(self, connection: sqlite3.Connection, login: str = PUBLIC) -> None:
        super().__init__(connection, login)
        self._unwritten: dict[tuple[str, str], Sequence[Snapshot]] = {}
        self._recent: LRUCache[str, Document] = LRUCache(_PAGES_IN_MEMORY)

    def put_document(self, url: str, document: Document) -> None:
        super().put_document(url, document)
        self._recent[url] = document

    def document(self, url: str) -> InternalDocument:
        recent = self._recent.get(url)
        return stored_part(recent) if recent else super().document(url)

    def put_responses(self, url: str, source_hash: str, snapshots: Sequence[Snapshot]) -> None:
        self._unwritten[url, source_hash] = snapshots
        if len(self._unwritten) > _PAGES_IN_MEMORY:
            oldest = next(iter(self._unwritten))
            super().put_responses(*oldest, self._unwritten.pop(oldest))

    def responses(self, url: str, source_hash: str) -> tuple[Snapshot, ...]:
        """Ask only once for each page."""
        unwritten = self._unwritten.pop((url, source_hash), None)
        return tuple(unwritten or super().responses(url, source_hash))
