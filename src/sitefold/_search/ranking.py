"""Which passages answer a query, best first.

A passage scores for the query's words, and for bearing the name that the query asks for. Of the
places that bear one name, the one that most pages link to comes first.
"""

import json
import math
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sitefold._search.bm25 import word_scores
from sitefold._search.names import asked_names
from sitefold._search.sections import cite
from sitefold._search.terms import parse_query

_CANDIDATES = 150
_NAME_WEIGHT = 1.6
_OTHER_SPELLING = 0.6
_OTHER_WORDING = 0.75
_LINK_LIST_PENALTY = 0.7
_LINKED_TO_BONUS = 0.06
_PAGE_SUPPORT_BONUS = 0.15
_REPEAT_OF_PAGE = 0.7


class Match(NamedTuple):
    passage: int
    score: float
    anchor: str | None
    """That of the definition whose name matched."""


class _Candidate(NamedTuple):
    passage: int
    url: str
    place: str
    link_share: float
    is_verbatim: bool


def rank(connection: sqlite3.Connection, query: str, limit: int) -> list[Match]:
    wanted = max(_CANDIDATES, 3 * limit)
    named = _name_matches(connection, query, wanted)
    worded = word_scores(connection, parse_query(query), wanted)
    if len(worded) == wanted:
        # A passage that bears the name has the word too, even if it missed the cut.
        worded = dict.fromkeys(named, min(worded.values())) | worded
    # Ordered by place, so that ties do not depend on the order in which pages were indexed.
    rows = connection.execute(
        "SELECT passages.id, url, heading_path || ifnull(anchor, ''), link_share,"
        " instr(lower(text), lower(?)) > 0"
        " FROM passages JOIN pages ON pages.id = page"
        " WHERE passages.id IN (SELECT value FROM json_each(?)) ORDER BY url, position",
        # `open()` is also spelled out by the `open(file)` that defines it.
        (query.replace("()", "("), json.dumps([*worded, *named])),
    )
    pages = groupby(map(_Candidate._make, rows), key=lambda candidate: candidate.url)
    matches = [m for _, page in pages for m in _page_matches(list(page), named, worded)]
    return _best_first(matches)[:limit]


def _page_matches(
    candidates: list[_Candidate], named: dict[int, Match], worded: dict[int, float]
) -> Iterator[Match]:
    """A page that matches in many places lifts its best one, and its others make way."""
    by_words = {c.passage: worded.get(c.passage, 0.0) * _trust(c) for c in candidates}
    support = _PAGE_SUPPORT_BONUS * math.log1p(sum(by_words.values()))
    matches = []
    for passage, words in by_words.items():
        _, name, anchor = named.get(passage, (passage, 0.0, None))
        matches.append(Match(passage, name + words + support, anchor))
    places = {candidate.passage: candidate.place for candidate in candidates}
    best_of_place: dict[str, Match] = {}
    for match in _best_first(matches):
        best_of_place.setdefault(places[match.passage], match)
    for repeat, match in enumerate(best_of_place.values()):
        yield match._replace(score=match.score * _REPEAT_OF_PAGE**repeat)


def _trust(candidate: _Candidate) -> float:
    wording = 1 if candidate.is_verbatim else _OTHER_WORDING
    return wording * (1 - _LINK_LIST_PENALTY * candidate.link_share)


def _best_first(matches: list[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: -match.score)


def _name_matches(connection: sqlite3.Connection, query: str, wanted: int) -> dict[int, Match]:
    matches: dict[int, Match] = {}
    for asked in asked_names(query):
        for spelling, strength, passage, anchor, url in connection.execute(
            "SELECT spelling, strength, passage, names.anchor, url FROM names"
            " JOIN passages ON passages.id = passage JOIN pages ON pages.id = page"
            " WHERE key = ? ORDER BY strength DESC LIMIT ?",
            (asked.key, wanted),
        ):
            score = (
                _NAME_WEIGHT
                * asked.strength
                * strength
                * _popularity(connection, cite(url, anchor))
            )
            score *= 1 if spelling == asked.spelling else _OTHER_SPELLING
            if passage not in matches or score > matches[passage].score:
                matches[passage] = Match(passage, score, anchor)
    return matches


def _popularity(connection: sqlite3.Connection, url: str) -> float:
    (pages,) = connection.execute("SELECT count(*) FROM links WHERE target = ?", (url,)).fetchone()
    return 1 + _LINKED_TO_BONUS * math.log1p(pages)
