"""Which passages answer a query, best first.

A passage scores for having the query's words, for having them side by side, and for defining the
name that the query asks for. It scores more if many pages link to it, and less in release notes.
"""

import json
import re
import sqlite3
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sitefold._search.bm25 import Layout, Scores, layout_of
from sitefold._search.names import asked_names
from sitefold._search.query import parse_query
from sitefold._search.terms import fingerprint


class _Weights(NamedTuple):
    page: float
    neighbours: float
    name: float
    other_wording: float
    """The factor for a passage that lacks the query's exact text."""
    repeat: float
    """The factor for each further passage of the same page."""


_QUESTION = _Weights(page=1.6, neighbours=0.3, name=0.8, other_wording=1, repeat=0.7)
_LOOKUP = _Weights(page=0.6, neighbours=0.6, name=2, other_wording=0.5, repeat=0.5)
_CANDIDATES = 120
_OTHER_SPELLING = 0.5
_LINKED_NAME_BONUS = 0.06
_ASKS_FOR_NEWS = re.compile(r"(?i)\bwhat.?s new|\b(?:release|changelog|deprecated|removed)|\d\.\d")


class Match(NamedTuple):
    passage: int
    score: float
    anchor: str | None
    """The anchor of the definition whose name matched."""


def rank(connection: sqlite3.Connection, text: str, limit: int) -> list[Match]:
    layout, wanted = layout_of(connection), max(_CANDIDATES, 3 * limit)
    is_question = len(text.split()) > 2 and not _is_a_name(connection, text)
    weights = _QUESTION if is_question else _LOOKUP
    query = parse_query(text, is_question=is_question)
    prior = layout.prior if _ASKS_FOR_NEWS.search(text) else layout.prior_without_news
    scores = layout.scores(connection, query, weights.page) * prior
    named = _name_matches(connection, layout, text, wanted)
    # Ordered by place, so that ties do not depend on the order in which pages were indexed.
    found = connection.execute(
        "SELECT passages.id, page, heading_path || ifnull(anchor, ''),"
        " instr(lower(text), lower(?)) > 0, fingerprints"
        " FROM passages JOIN pages ON pages.id = page JOIN wordings ON passage = passages.id"
        " WHERE passages.id IN (SELECT value FROM json_each(?)) ORDER BY url, passages.id",
        # The query `open()` counts as exact text of `open(file)`.
        (text.replace("()", "("), json.dumps([*_best(layout, scores, wanted), *named])),
    ).fetchall()
    if not found:
        return []
    passages, pages, places, verbatim, wordings = zip(*found, strict=True)
    rows = layout.rows_of(list(passages))
    worded = scores[rows] + weights.neighbours * prior[rows] * _neighbours(query.sequence, wordings)
    worded *= np.where(verbatim, 1, weights.other_wording)
    matches = []
    for passage, score in zip(passages, worded.tolist(), strict=True):
        _, name, anchor = named.get(passage, (passage, 0.0, None))
        matches.append(Match(passage, round(score + weights.name * name, 5), anchor))
    return _diversified(matches, pages, places, weights.repeat)[:limit]


def _best(layout: Layout, scores: Scores, count: int) -> list[int]:
    # The best of an evenly spaced sample gives a floor, which spares sorting a large mirror.
    sample = np.sort(scores[:: len(scores) // (50 * count) + 1])
    rows = np.flatnonzero(scores >= max(sample[-count:].min(initial=np.inf), 1e-9))
    best: list[int] = layout.ids[rows[np.argsort(-scores[rows], kind="stable")[:count]]].tolist()
    return best


def _neighbours(sequence: list[str], wordings: tuple[bytes, ...]) -> Scores:
    """For each passage, the share of the query's words that it has within two of the next one."""
    prints = np.frombuffer(b"\0\0\0\0".join(wordings), "<u2")
    ends = np.cumsum([len(wording) // 2 + 2 for wording in wordings])
    pairs = np.zeros(len(wordings), np.float32)
    for first, second in pairwise(map(fingerprint, sequence)):
        at = np.flatnonzero(prints == first)
        near = (prints.take(np.add.outer(at, (-2, -1, 1, 2)), mode="clip") == second).any(axis=1)
        pairs[ends.searchsorted(at[near], side="right")] += 1
    return pairs / np.float32(max(len(sequence), 1))


def _diversified(
    matches: list[Match], pages: tuple[int, ...], places: tuple[str, ...], repeat: float
) -> list[Match]:
    """Keep one match for each section or definition, and demote a page's further matches."""
    seen: set[tuple[int, str]] = set()
    repeats: Counter[int] = Counter()
    kept = []
    for match, page, place in sorted(
        zip(matches, pages, places, strict=True), key=lambda m: -m[0].score
    ):
        if (page, place) not in seen:
            seen.add((page, place))
            kept.append(match._replace(score=match.score * repeat ** repeats[page]))
            repeats[page] += 1
    return sorted(kept, key=lambda match: -match.score)


def _is_a_name(connection: sqlite3.Connection, text: str) -> bool:
    key = next(asked_names(text)).key
    return bool(connection.execute("SELECT 1 FROM names WHERE key = ?", (key,)).fetchone())


def _name_matches(
    connection: sqlite3.Connection, layout: Layout, text: str, wanted: int
) -> dict[int, Match]:
    matches: dict[int, Match] = {}
    for asked in asked_names(text):
        found = connection.execute(
            "SELECT passage, spelling, strength, anchor FROM names"
            " WHERE key = ? ORDER BY strength DESC LIMIT ?",
            (asked.key, wanted),
        ).fetchall()
        rows = layout.rows_of([passage for passage, *_ in found])
        priors = (
            layout.set_aside_factor[rows] * (1 + _LINKED_NAME_BONUS * layout.linked[rows])
        ).tolist()
        for (passage, spelling, strength, anchor), prior in zip(found, priors, strict=True):
            score = asked.strength * strength * prior
            score *= 1 if spelling == asked.spelling else _OTHER_SPELLING
            if passage not in matches or score > matches[passage].score:
                matches[passage] = Match(passage, score, anchor)
    return matches
