"""The words of the index, in segments: batches of pages that are each inverted in memory.

A segment is never edited. When a page or the links to it change, it is marked dead in its segment
and written to a new one. A segment that is half dead, or one of many small ones, is merged.
"""

import json
import re
import sqlite3
from array import array
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sitefold._formats.markdown import FENCE
from sitefold._search.terms import (
    fingerprint,
    lone_characters,
    name_words,
    readable,
    stems,
    symbols,
    words,
)

TITLE, CONTEXT, HEADING, DEFINED, BODY, CITED = FIELDS = range(6)
PAGE_FIELDS = [TITLE, HEADING, BODY, CITED]

PASSAGE = np.dtype([("id", "<u4"), ("page", "<u4"), ("link_share", "<f4"), ("linkers", "<u4")])
_PAGE_MARKS = ("is_news", "set_aside", "is_reference")
PAGE = np.dtype(
    [("id", "<u4"), *((mark, "u1") for mark in _PAGE_MARKS), ("lengths", "<u4", len(PAGE_FIELDS))]
)
PASSAGE_POSTING = np.dtype([("row", "<u4"), ("impact", "<u2")])
PAGE_POSTING = np.dtype([("row", "<u4"), ("counts", "<u2", len(PAGE_FIELDS))])
FULL_IMPACT = 0xFFFF

# BM25F for a passage. Passages are cut to one size, so the average length of each field is a
# constant, and no posting depends on the rest of the mirror.
_WEIGHTS = np.array([3, 2, 3, 3, 1, 1])
# In an API reference the title, heading and definition all repeat one name. At full weight, any
# name with a word of the query would outrank the description that answers it.
_REFERENCE_WEIGHTS = np.array([0, 0.7, 0, 2, 1, 1])
_AVERAGE_LENGTHS = np.array([5, 12, 4, 5, 90, 90])
_K1, _B = 2, 0.75
_SEGMENT_WORDS = 1_000_000
_MOST_SMALL_SEGMENTS = 8
_MOST_CITATIONS = 5000
_CODE_BLOCK = re.compile(FENCE, re.MULTILINE | re.VERBOSE)
_LONGEST_SUMMARY = 250
_NEWS = re.compile(r"(?i)what.?s.?new|change-?log|release[-_ ]?notes?|/releases?[/-]|relnotes")


def retire(connection: sqlite3.Connection, condition: str) -> None:
    """Take the words of the pages that meet the condition out of the index."""
    where = f"WHERE segment IS NOT NULL AND {condition}"
    connection.execute(f"INSERT INTO dead SELECT segment, id FROM pages {where}")
    connection.execute(f"UPDATE pages SET segment = NULL {where}")


def write_segments(connection: sqlite3.Connection) -> None:
    """Index the words of every page that is in no segment."""
    for segment in _segments_to_merge(connection):
        connection.execute("UPDATE pages SET segment = NULL WHERE segment = ?", (segment,))
        for table, column in (("postings", "segment"), ("dead", "segment"), ("segments", "id")):
            connection.execute(f"DELETE FROM {table} WHERE {column} = ?", (segment,))
    while True:
        batch = _Batch(connection)
        for page in connection.execute(
            "SELECT id, url, target, title, set_aside, is_reference FROM pages"
            " WHERE segment IS NULL ORDER BY id"
        ):
            batch.add(*page)
            if batch.size >= _SEGMENT_WORDS:
                break
        if not batch.pages:
            return
        batch.write()


def _segments_to_merge(connection: sqlite3.Connection) -> set[int]:
    rows = connection.execute(
        "SELECT id, size, length(pages) / ?, (SELECT count(*) FROM dead WHERE segment = id)"
        " FROM segments",
        (PAGE.itemsize,),
    ).fetchall()
    small = {segment for segment, size, _, _ in rows if size < _SEGMENT_WORDS / 4}
    half_dead = {segment for segment, _, pages, dead in rows if 2 * dead >= pages}
    return half_dead | small if len(small) >= _MOST_SMALL_SEGMENTS else half_dead


class _Numbers(dict[str, int]):
    def __missing__(self, word: str) -> int:
        self[word] = len(self)
        return self[word]


class _Batch:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.pages: list[tuple[int, bool, bool, bool]] = []
        self._passages: list[tuple[int, int, float, int]] = []
        self._numbers = _Numbers()
        self._words = array("I")
        self._lengths = array("I")
        """How many of the words belong to each field of each passage."""

    @property
    def size(self) -> int:
        return len(self._words)

    def add(
        self, page: int, url: str, target: str, title: str, set_aside: bool, is_reference: bool
    ) -> None:
        rows = self._connection.execute(
            "SELECT id, link_share, heading_path, heading, defined, text, fragments"
            " FROM passages WHERE page = ? ORDER BY id",
            (page,),
        ).fetchall()
        cited, linkers = self._citations(page, target, [row[-1] for row in rows])
        for number, (passage, link_share, path, heading, defined, text, _) in enumerate(rows):
            # A title or heading counts most for the passage that it stands directly above.
            context = " ".join(dict.fromkeys([title, *json.loads(path)]))
            body, link_words = readable(text), " ".join(cited.get(number, ()))
            if is_reference:
                # Its prose counts twice, and its first paragraph most: code says little of intent.
                prose = _CODE_BLOCK.sub("", body.partition("\n")[2] if heading else body).strip()
                defined = prose.partition("\n\n")[0][:_LONGEST_SUMMARY] if heading else ""
                link_words += f" {prose}"
            labels = ("" if number else title, context, heading, defined)
            for terms in (
                *(name_words(label) + symbols(label) if label else [] for label in labels),
                words(body) + symbols(body) + lone_characters(body),
                words(link_words),
            ):
                self._words.extend(map(self._numbers.__getitem__, terms))
                self._lengths.append(len(terms))
            linked = len(linkers.get(number, ()))
            self._passages.append((passage, len(self.pages), link_share, linked))
        self.pages.append(
            (page, _NEWS.search(f"/{url} {title}") is not None, set_aside, is_reference)
        )

    def write(self) -> None:
        terms = _Numbers()
        term_of = np.array([terms[stem] for stem in stems(list(self._numbers))], np.int64)
        found = term_of[np.asarray(self._words)]
        lengths = np.asarray(self._lengths, np.int64).reshape(-1, len(FIELDS))
        passages, pages = np.array(self._passages, PASSAGE), np.zeros(len(self.pages), PAGE)
        for column, values in zip(("id", *_PAGE_MARKS), zip(*self.pages, strict=True), strict=True):
            pages[column] = values
        is_reference = pages["is_reference"][passages["page"], np.newaxis]
        weights = np.where(is_reference, _REFERENCE_WEIGHTS, _WEIGHTS)
        field_weights = weights / (1 - _B + _B * lengths / _AVERAGE_LENGTHS)
        np.add.at(pages["lengths"], passages["page"], lengths[:, PAGE_FIELDS].astype("<u4"))
        segment = self._connection.execute(
            "INSERT INTO segments VALUES (NULL, ?, ?, ?)",
            (self.size, pages.tobytes(), passages.tobytes()),
        ).lastrowid
        self._connection.executemany(
            "UPDATE pages SET segment = ? WHERE id = ?", [(segment, id_) for id_, *_ in self.pages]
        )
        self._connection.executemany(
            "INSERT INTO postings VALUES (?, ?, ?, ?)",
            sorted(
                (segment, term, *blobs)
                for term, *blobs in zip(
                    terms,
                    *_invert(found, lengths, field_weights, passages, len(terms)),
                    strict=True,
                )
            ),
        )
        prints = np.array(list(map(fingerprint, terms)), "<u2")[found]
        ends = np.cumsum(lengths).reshape(lengths.shape)
        self._connection.executemany(
            "REPLACE INTO wordings VALUES (?, ?)",
            (
                (passage[0], prints[end[TITLE] : end[BODY]].tobytes())
                for passage, end in zip(self._passages, ends.tolist(), strict=True)
            ),
        )

    def _citations(
        self, page: int, target: str, fragments: list[str]
    ) -> tuple[dict[int, set[str]], dict[int, set[int]]]:
        """By passage number: the words around the links to it, and the pages that link to it."""
        leads_to = {
            name: n for n, names in enumerate(fragments) for name in names.split("\n") if name
        }
        cited: dict[int, set[str]] = {}
        linkers: dict[int, set[int]] = {}
        for source, fragment, link_words in self._connection.execute(
            "SELECT page, fragment, words FROM citations WHERE target = ?"
            " ORDER BY checksum LIMIT ?",
            (target, _MOST_CITATIONS),
        ):
            cited.setdefault(leads_to.get(fragment, 0), set()).add(link_words)
            if source != page:
                linkers.setdefault(leads_to.get(fragment, 0), set()).add(source)
        return cited, linkers


def _invert(
    found: NDArray[np.int64],
    lengths: NDArray[np.int64],
    field_weights: NDArray[np.float64],
    passages: NDArray[np.void],
    terms: int,
) -> tuple[Iterator[bytes], Iterator[bytes]]:
    """Term by term, the postings of passages and those of pages."""
    cells = np.repeat(np.arange(lengths.size), lengths.ravel())
    keys, counts = np.unique(found * lengths.size + cells, return_counts=True)
    term, cell = np.divmod(keys, max(lengths.size, 1))
    row, field = np.divmod(cell, len(FIELDS))

    starts = _starts(term, row)
    frequency = np.bincount(np.cumsum(starts) - 1, counts * field_weights.ravel()[cell])
    by_passage = np.zeros(len(frequency), PASSAGE_POSTING)
    by_passage["row"] = row[starts]
    by_passage["impact"] = np.ceil(FULL_IMPACT * frequency / (frequency + _K1))
    passage_blobs = _cut(by_passage, term[starts], terms)

    page = passages["page"][row].astype(np.int64)
    starts = _starts(term, page)
    postings = np.cumsum(starts) - 1
    by_page = np.zeros(int(starts.sum()), PAGE_POSTING)
    by_page["row"] = page[starts]
    for column, wanted in enumerate(PAGE_FIELDS):
        by_page["counts"][:, column] = np.bincount(postings, counts * (field == wanted)).clip(
            0, 0xFFFF
        )
    return passage_blobs, _cut(by_page, term[starts], terms)


def _starts(term: NDArray[np.int64], row: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Where a run of one term in one row starts."""
    starts: NDArray[np.bool_] = (np.diff(term, prepend=-1) != 0) | (np.diff(row, prepend=-1) != 0)
    return starts


def _cut(postings: NDArray[np.void], term: NDArray[np.int64], terms: int) -> Iterator[bytes]:
    content = postings.tobytes()
    bounds = (np.searchsorted(term, np.arange(terms + 1)) * postings.itemsize).tolist()
    return (content[start:end] for start, end in pairwise(bounds))
