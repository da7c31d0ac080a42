"""Scores every passage for a query: its own BM25F plus that of its page."""

import json
import math
import sqlite3
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from sitefold._search.query import Query
from sitefold._search.segments import FULL_IMPACT, PAGE, PAGE_POSTING, PASSAGE, PASSAGE_POSTING
from sitefold._search.synonyms import synonyms

Scores = NDArray[np.float32]

# Title, headings, body, and the words page_score links to the page.
_PAGE_WEIGHTS = np.array([6, 2, 1, 1])
_PAGE_K1, _PAGE_B = 8, 0.75
_LINKED_BONUS = 0.4
_LINK_LIST_PENALTY = 0.5
_RELEASE_NOTES_FACTOR = 0.5
_SYNONYM_FACTOR = 0.6
# A definition is short, so it scores higher than a page would for the same words.
_DEFINITION_AS_PAGE = 0.8
_SET_ASIDE_FACTOR = 0.5
_CACHED_INDEXES = 64


class Layout:
    """All segments concatenated, so that each page and each passage has a row number."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._first_rows: dict[int, tuple[int, int]] = {}
        all_pages, all_passages = [np.zeros(0, PAGE)], [np.zeros(0, PASSAGE)]
        alive = [np.zeros(0, bool)]
        first_passage = first_page = 0
        for segment, *blobs in connection.execute("SELECT id, pages, passages FROM segments"):
            pages, passages = np.frombuffer(blobs[0], PAGE), np.frombuffer(blobs[1], PASSAGE).copy()
            dead = connection.execute("SELECT page FROM dead WHERE segment = ?", (segment,))
            alive.append(~np.isin(pages["id"], dead.fetchall()))
            passages["page"] += first_page
            all_pages.append(pages)
            all_passages.append(passages)
            self._first_rows[segment] = first_passage, first_page
            first_passage, first_page = first_passage + len(passages), first_page + len(pages)
        self._arrange(
            np.concatenate(all_pages), np.concatenate(all_passages), np.concatenate(alive)
        )

    def _arrange(
        self, pages: NDArray[np.void], passages: NDArray[np.void], alive: NDArray[np.bool_]
    ) -> None:
        self.ids, self._page = passages["id"].copy(), passages["page"].astype(np.intp)
        self._alive = alive[self._page]
        self._count = int(self._alive.sum())
        rows = np.flatnonzero(self._alive)
        self._rows_by_id = rows[np.argsort(self.ids[rows], kind="stable")]
        self._sorted_ids = self.ids[self._rows_by_id]
        lengths = pages["lengths"][alive]
        average = np.maximum(lengths.sum(0), 1) / np.maximum((lengths > 0).sum(0), 1)
        norms = 1 - _PAGE_B + _PAGE_B * pages["lengths"] / average
        self._field_weights = (_PAGE_WEIGHTS / norms).astype(np.float32)
        self.linked = np.log1p(passages["linkers"], dtype=np.float32) * self._alive
        popularity = 1 + _LINKED_BONUS * self.linked / self.linked.max(initial=1)
        self.prior = popularity * (1 - _LINK_LIST_PENALTY * passages["link_share"]) * self._alive
        set_aside = pages["set_aside"][self._page]
        self.set_aside_factor = np.where(set_aside, _SET_ASIDE_FACTOR, 1).astype(np.float32)
        self.prior *= self.set_aside_factor
        self._is_reference = pages["is_reference"][self._page]
        news = np.where(pages["is_news"], np.float32(_RELEASE_NOTES_FACTOR), np.float32(1))
        self.prior_without_news = self.prior * news[self._page]

    def rows_of(self, passages: list[int]) -> NDArray[np.intp]:
        return self._rows_by_id[self._sorted_ids.searchsorted(np.array(passages, self.ids.dtype))]

    def scores(self, connection: sqlite3.Connection, query: Query, page_weight: float) -> Scores:
        """Each row's score, divided by the query's total IDF so that mirrors can be compared."""
        own = np.zeros(len(self.ids), np.float32)
        by_page = np.zeros(len(self._field_weights), np.float32)
        required_found = np.zeros(len(self.ids), np.uint8)
        total_idf = 1e-9
        for term in query.terms:
            rows, impacts, page_rows, counts = self._postings(connection, term)
            idf = self._idf(rows)
            total_idf += idf
            gains = np.zeros_like(own)
            gains[rows] = impacts * np.float32(idf / FULL_IMPACT)
            for other in synonyms(term) if query.is_question else ():
                others, impacts, *_ = self._postings(connection, other)
                weight = _SYNONYM_FACTOR * min(idf, self._idf(others)) / FULL_IMPACT
                gains[others] = np.maximum(gains[others], impacts * np.float32(weight))
            own += gains
            frequency = np.einsum("ij,ij->i", counts, self._field_weights.take(page_rows, axis=0))
            by_page[page_rows] += idf * frequency / (frequency + _PAGE_K1)
            if term in query.required:
                required_found[rows] += 1
        matches = required_found == len(set(query.required)) if query.required else own > 0
        # The members of a class are about different things, so each is scored as its own page.
        page_score = np.where(
            self._is_reference, _DEFINITION_AS_PAGE * own, by_page.take(self._page)
        )
        own += page_weight * page_score
        own *= matches
        own /= total_idf
        return own

    def _idf(self, rows: NDArray[np.intp]) -> float:
        frequency = int(np.count_nonzero(self._alive[rows]))
        return math.log1p((self._count - frequency + 0.5) / (frequency + 0.5))

    def _postings(
        self, connection: sqlite3.Connection, term: str
    ) -> tuple[NDArray[np.intp], NDArray[np.uint16], NDArray[np.intp], Scores]:
        found = connection.execute(
            "SELECT segment, passages, pages FROM postings"
            " WHERE segment IN (SELECT value FROM json_each(?)) AND term = ?",
            (json.dumps(list(self._first_rows)), term),
        ).fetchall()
        levels = []
        for level, kind in enumerate((PASSAGE_POSTING, PAGE_POSTING)):
            postings = np.frombuffer(b"".join(row[level + 1] for row in found), kind)
            firsts = np.array([self._first_rows[row[0]][level] for row in found], np.intp)
            sizes = [len(row[level + 1]) // kind.itemsize for row in found]
            levels.append((np.repeat(firsts, sizes) + postings["row"], postings))
        (rows, passages), (page_rows, pages) = levels
        return rows, passages["impact"], page_rows, pages["counts"].astype(np.float32)


def _edition(connection: sqlite3.Connection) -> bytes:
    return bytes(connection.execute("SELECT edition FROM source").fetchone()[0])


@cached(LRUCache(_CACHED_INDEXES), key=_edition, lock=Lock())
def layout_of(connection: sqlite3.Connection) -> Layout:
    return Layout(connection)
