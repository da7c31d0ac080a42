"""Which passages answer a query, best first.

A passage scores for its words (BM25, as a share of the most that the query could score, so that
scores compare across mirrors) and for bearing the name that the query asks for.
"""

import json
import math
import sqlite3
from collections import defaultdict
from dataclasses import dataclass

from sitefold._search.names import asked_names
from sitefold._search.terms import Query, parse_query

# Title, enclosing headings, own heading, defined names, body.
_COLUMN_WEIGHTS = "6, 1.5, 4, 4, 1"
_BM25_CEILING = 2.2
_CANDIDATES = 150
_OTHER_CASE = 0.7
_REPEAT_OF_PAGE = 0.8
_PAGE_SUPPORT = 0.1


@dataclass(slots=True)
class Match:
    passage: int
    score: float = 0.0
    anchor: str | None = None
    """That of the definition whose name matched."""


def rank(connection: sqlite3.Connection, query: str, limit: int) -> list[Match]:
    wanted = max(_CANDIDATES, 3 * limit)
    by_words = _word_scores(connection, parse_query(query), wanted)
    by_words = by_words or _word_scores(
        connection, parse_query(query, split_compounds=True), wanted
    )
    matches = _name_matches(connection, query, wanted)
    # Ordered by place, so that ties do not depend on the order in which pages were indexed.
    rows = connection.execute(
        "SELECT passages.id, page, prose FROM passages JOIN pages ON pages.id = page"
        " WHERE passages.id IN (SELECT value FROM json_each(?)) ORDER BY url, position",
        (json.dumps([*by_words, *matches]),),
    )
    pages: dict[int, list[Match]] = {}
    support: defaultdict[int, float] = defaultdict(float)
    for passage, page, prose in rows:
        match = matches.get(passage) or Match(passage)
        words = by_words.get(passage, 0.0) * min(1.0, 0.5 + prose)
        match.score += words
        support[page] += words
        pages.setdefault(page, []).append(match)
    for page, found in pages.items():
        for repeat, match in enumerate(sorted(found, key=lambda match: -match.score)):
            match.score += _PAGE_SUPPORT * math.log1p(support[page])
            match.score *= _REPEAT_OF_PAGE**repeat
    return sorted((m for found in pages.values() for m in found), key=lambda m: -m.score)[:limit]


def _word_scores(connection: sqlite3.Connection, query: Query, wanted: int) -> dict[int, float]:
    counts = {term: _count(connection, term) for term in query.terms}
    if not any(counts.values()):
        return {}
    (total,) = connection.execute("SELECT count(*) FROM passages").fetchone()
    ceiling = _BM25_CEILING * sum(_rarity(count, total) for count in counts.values())
    rows = connection.execute(
        f"SELECT rowid, bm25(terms, {_COLUMN_WEIGHTS}) AS cost FROM terms"
        " WHERE terms MATCH ? ORDER BY cost LIMIT ?",
        (" OR ".join([*query.terms, *query.phrases]), wanted),
    )
    return {passage: -cost / ceiling for passage, cost in rows}


def _count(connection: sqlite3.Connection, term: str) -> int:
    row = connection.execute("SELECT count(*) FROM terms WHERE terms MATCH ?", (term,)).fetchone()
    return int(row[0])


def _rarity(count: int, total: int) -> float:
    """FTS5's inverse document frequency."""
    return max(math.log((total - count + 0.5) / (count + 0.5)), 1e-6)


def _name_matches(connection: sqlite3.Connection, query: str, wanted: int) -> dict[int, Match]:
    matches: dict[int, Match] = {}
    for asked in asked_names(query):
        for spelling, strength, passage, anchor in connection.execute(
            "SELECT spelling, strength, passage, anchor FROM names"
            " WHERE key = ? ORDER BY strength DESC LIMIT ?",
            (asked.key, wanted),
        ):
            score = asked.strength * strength * (1 if spelling == asked.spelling else _OTHER_CASE)
            if passage not in matches or score > matches[passage].score:
                matches[passage] = Match(passage, score, anchor)
    return matches
