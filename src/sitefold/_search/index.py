"""Searching a mirror, and finding one of its pages."""

import json
import sqlite3
from dataclasses import dataclass

import msgspec

from sitefold._model.errors import UsageError
from sitefold._model.page import Page
from sitefold._model.text import one_line
from sitefold._search.all_in_one import without_copies
from sitefold._search.database import Index
from sitefold._search.names import asked_names
from sitefold._search.ranking import Match, rank
from sitefold._search.sections import cite

LONGEST_QUERY = 1000
# So that `without_copies` sees the original of a copied passage even when few hits are asked for.
_SPARE_MATCHES = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    url: str
    """The source page, with the anchor of the passage's heading or definition."""
    title: str
    """The page's title."""
    heading_path: tuple[str, ...]
    text: str
    """The passage, as Markdown."""
    score: float


def best_hits(index: Index, query: str, limit: int) -> list[Hit]:
    if limit < 1:
        raise UsageError(f"the limit is {limit}: ask for at least 1 hit")
    query = _storable(query[:LONGEST_QUERY])

    def best(connection: sqlite3.Connection) -> list[Hit]:
        matches = without_copies(connection, rank(connection, query, 2 * limit + _SPARE_MATCHES))
        return [_hit(connection, match) for match in matches[:limit]]

    return index.consult(best)


def find_page(index: Index, *addresses: str) -> Page | None:
    """The page at the first address that is a page's source URL or the path of one of its files."""

    def look_up(connection: sqlite3.Connection) -> Page | None:
        for address in addresses:
            if row := connection.execute(
                "SELECT record FROM addresses JOIN records USING (page) WHERE address = ?",
                (_storable(address),),
            ).fetchone():
                return msgspec.msgpack.decode(row[0], type=Page)
        return None

    return index.consult(look_up)


def pages_naming(index: Index, name: str) -> list[str]:
    """The URLs of the pages that define a name or have it as a heading, the likeliest first."""
    asked = next(asked_names(_storable(name)))

    def look_up(connection: sqlite3.Connection) -> list[str]:
        named = connection.execute(
            "SELECT url FROM names JOIN passages ON passages.id = passage"
            " JOIN pages ON pages.id = page WHERE key = ?"
            " ORDER BY spelling != ?, set_aside, strength DESC, url",
            (asked.key, asked.spelling),
        ).fetchall()
        # A heading with no text under it appears only in the paths of its subsections.
        above = connection.execute(
            "SELECT url FROM passages JOIN pages ON pages.id = page"
            " WHERE instr(heading_path, ?) ORDER BY url",
            (json.dumps(name),),
        )
        return list(dict.fromkeys(url for (url,) in (*named, *above)))

    return index.consult(look_up)


def source_urls(index: Index) -> dict[str, str]:
    """The source URL for each address that `find_page` knows."""
    statement = "SELECT address, url FROM addresses JOIN pages ON pages.id = page"
    return index.consult(lambda connection: dict(connection.execute(statement)))


def _storable(text: str) -> str:
    return one_line(text.encode(errors="replace").decode())


def _hit(connection: sqlite3.Connection, match: Match) -> Hit:
    url, title, anchor, heading_path, text = connection.execute(
        "SELECT url, title, anchor, heading_path, text"
        " FROM passages JOIN pages ON pages.id = page WHERE passages.id = ?",
        (match.passage,),
    ).fetchone()
    return Hit(
        url=cite(url, match.anchor or anchor),
        title=title,
        heading_path=tuple(json.loads(heading_path)),
        text=text,
        score=round(match.score, 4),
    )
