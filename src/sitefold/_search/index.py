"""Searching a mirror, and finding one of its pages."""

import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path

import msgspec

from sitefold._model.errors import UsageError
from sitefold._model.text import one_line
from sitefold._search.all_in_one import without_copies
from sitefold._search.database import consult
from sitefold._search.folder import CorpusPage
from sitefold._search.ranking import Match, rank
from sitefold._search.sections import cite

_MAX_QUERY_CHARACTERS = 1000
# With these, the original of a copied passage is among the matches even when few are asked for.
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


def search(mirror_dir: str | Path, query: str, limit: int = 10) -> list[Hit]:
    """The passages of a mirror that best answer the query, best first."""
    if limit < 1:
        raise UsageError(f"the limit is {limit}: ask for at least 1 hit")
    query = _storable(query[:_MAX_QUERY_CHARACTERS])

    def best(connection: sqlite3.Connection) -> list[Hit]:
        matches = without_copies(connection, rank(connection, query, 2 * limit + _SPARE_MATCHES))
        return [_hit(connection, match) for match in matches[:limit]]

    return consult(mirror_dir, best)


def find_page(mirror_dir: str | Path, *addresses: str) -> CorpusPage | None:
    """The page at the first address that is a page's source URL or the path of one of its files."""

    def look_up(connection: sqlite3.Connection) -> CorpusPage | None:
        for address in addresses:
            if row := connection.execute(
                "SELECT record FROM addresses JOIN records USING (page) WHERE address = ?",
                (_storable(address),),
            ).fetchone():
                return msgspec.msgpack.decode(row[0], type=CorpusPage)
        return None

    return consult(mirror_dir, look_up)


def source_urls(mirror_dir: str | Path) -> dict[str, str]:
    """The source URL for each address that `find_page` knows."""
    statement = "SELECT address, url FROM addresses JOIN pages ON pages.id = page"
    return consult(mirror_dir, lambda connection: dict(connection.execute(statement)))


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
