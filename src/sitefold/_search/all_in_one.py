"""Prefers a chapter's own page to the all-in-one page that repeats it."""

import sqlite3

from sitefold._search.ranking import Match
from sitefold._search.terms import readable

# Pages of similar length that share a passage both keep their hit.
_TIMES_LONGER = 5


def without_copies(connection: sqlite3.Connection, matches: list[Match]) -> list[Match]:
    """Replace each match whose text a far shorter page also has with that page's match."""
    alike: dict[str, list[Match]] = {}
    for match in matches:
        query = "SELECT text FROM passages WHERE id = ?"
        (text,) = connection.execute(query, (match.passage,)).fetchone()
        alike.setdefault(readable(text).lstrip("# "), []).append(match)
    originals: dict[int, Match] = {}
    for group in (group for group in alike.values() if len(group) > 1):
        lengths = {match: _page_length(connection, match) for match in group}
        shortest = min(group, key=lengths.__getitem__)
        for match in group:
            if lengths[match] >= _TIMES_LONGER * lengths[shortest]:
                originals[match.passage] = shortest
    kept: dict[int, Match] = {}
    for match in matches:
        original = originals.get(match.passage, match)
        kept.setdefault(original.passage, original._replace(score=match.score))
    return list(kept.values())


def _page_length(connection: sqlite3.Connection, match: Match) -> int:
    query = "SELECT count(*) FROM passages WHERE page = (SELECT page FROM passages WHERE id = ?)"
    return int(connection.execute(query, (match.passage,)).fetchone()[0])
