"""Scoring passages by a query's words."""

import math
import sqlite3
from itertools import accumulate

from sitefold._search.terms import Query

# Title, enclosing headings, own heading, defined names, body.
_COLUMN_WEIGHTS = "6, 1.5, 4, 4, 1"
_LABELS_ONLY = "{title heading defined}: "
_MOST_PER_TERM = 2.2
# Scoring takes time for each passage that matches, and the commonest words tell the least.
_PASSAGES_SCORED = 6000
_MOST_COMMON_TERMS = 4


def word_scores(connection: sqlite3.Connection, query: Query, wanted: int) -> dict[int, float]:
    """The best passages' BM25, as a share of what the query could score, so mirrors compare."""
    counts = {term: _count(connection, term) for term in query.terms}
    present = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)
    if not present:
        return {}
    running = accumulate(counts[term] for term in present)
    rare = [term for term, sum_ in zip(present, running, strict=True) if sum_ <= _PASSAGES_SCORED]
    common = [f"{_LABELS_ONLY}({term})" for term in present[len(rare) :][:_MOST_COMMON_TERMS]]
    costs = _costs(connection, [*rare, *common, *query.phrases], wanted)
    costs = costs or _costs(connection, present[:1], wanted)
    (total,) = connection.execute("SELECT count(*) FROM passages").fetchone()
    ceiling = _MOST_PER_TERM * sum(_rarity(count, total) for count in counts.values())
    # Phrases, and common words that are rare in labels, can take a score past that.
    ceiling = max(ceiling, -costs[0][1])
    return {passage: -cost / ceiling for passage, cost in costs}


def _costs(connection: sqlite3.Connection, terms: list[str], limit: int) -> list[tuple[int, float]]:
    return connection.execute(
        f"SELECT rowid, bm25(terms, {_COLUMN_WEIGHTS}) AS cost FROM terms"
        " WHERE terms MATCH ? ORDER BY cost LIMIT ?",
        (" OR ".join(f"({term})" for term in terms), limit),
    ).fetchall()


def _count(connection: sqlite3.Connection, term: str) -> int:
    row = connection.execute("SELECT count(*) FROM terms WHERE terms MATCH ?", (term,)).fetchone()
    return int(row[0])


def _rarity(count: int, total: int) -> float:
    """FTS5's inverse document frequency."""
    return max(math.log((total - count + 0.5) / (count + 0.5)), 1e-6)
