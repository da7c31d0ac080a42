"""What the search index holds of a page."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

import msgspec

from sitefold._model.page import Page
from sitefold._search.names import Name, defined_names, heading_names
from sitefold._search.passages import Passage, search_passages
from sitefold._search.sections import LONGEST_LABEL
from sitefold._search.terms import TOKENIZER, links, name_words, readable, symbols, words

SCHEMA = {
    "source": "CREATE TABLE source (id INTEGER PRIMARY KEY, format TEXT, stamp TEXT)",
    "pages": """
        CREATE TABLE pages (id INTEGER PRIMARY KEY, digest BLOB UNIQUE, url TEXT, title TEXT)""",
    "records": "CREATE TABLE records (page INTEGER PRIMARY KEY, record BLOB)",
    "addresses": """
        CREATE TABLE addresses (address TEXT, page INTEGER, PRIMARY KEY (address, page))
        WITHOUT ROWID;
        CREATE INDEX addresses_page ON addresses (page)""",
    "links": """
        CREATE TABLE links (target TEXT, page INTEGER, PRIMARY KEY (target, page)) WITHOUT ROWID;
        CREATE INDEX links_page ON links (page)""",
    "passages": """
        CREATE TABLE passages (
            id INTEGER PRIMARY KEY, page INTEGER, position INTEGER, link_share REAL, anchor TEXT,
            heading_path TEXT, text TEXT
        );
        CREATE INDEX passages_page ON passages (page)""",
    "names": """
        CREATE TABLE names (key TEXT, spelling TEXT, strength REAL, passage INTEGER, anchor TEXT);
        CREATE INDEX names_key ON names (key, strength);
        CREATE INDEX names_passage ON names (passage)""",
    "terms": f"""
        CREATE VIRTUAL TABLE terms
        USING fts5(title, context, heading, defined, body, tokenize = "{TOKENIZER}")""",
}

# How surely a place is about the name that it bears. A term without an anchor is often only a
# parameter of something else.
_TITLE, _DEFINITION, _HEADING, _UNANCHORED_DEFINITION = 1.2, 1.0, 0.8, 0.6


def add_page(connection: sqlite3.Connection, page: Page, digest: bytes) -> None:
    added = connection.execute(
        "INSERT OR IGNORE INTO pages VALUES (NULL, ?, ?, ?)", (digest, page.url, page.title)
    )
    if not added.rowcount:
        return
    page_id = added.lastrowid
    connection.execute("INSERT INTO records VALUES (?, ?)", (page_id, msgspec.msgpack.encode(page)))
    connection.executemany(
        "INSERT OR IGNORE INTO addresses VALUES (?, ?)",
        [(address, page_id) for address in (page.url, page.cache_markdown, *page.paths) if address],
    )
    connection.executemany(
        "INSERT OR IGNORE INTO links VALUES (?, ?)",
        [(url, page_id) for _, url in links(page.markdown) if not url.startswith(f"{page.url}#")],
    )
    for position, passage in enumerate(
        search_passages(page.markdown, page.headings, page.definitions)
    ):
        _add_passage(connection, page.title[:LONGEST_LABEL], passage, page_id, position)


def remove_pages(connection: sqlite3.Connection, page_ids: Iterable[int]) -> None:
    for page_id in page_ids:
        for statement in (
            "DELETE FROM terms WHERE rowid IN (SELECT id FROM passages WHERE page = ?)",
            "DELETE FROM names WHERE passage IN (SELECT id FROM passages WHERE page = ?)",
            "DELETE FROM passages WHERE page = ?",
            "DELETE FROM links WHERE page = ?",
            "DELETE FROM addresses WHERE page = ?",
            "DELETE FROM records WHERE page = ?",
            "DELETE FROM pages WHERE id = ?",
        ):
            connection.execute(statement, (page_id,))


def _add_passage(
    connection: sqlite3.Connection, title: str, passage: Passage, page_id: int | None, position: int
) -> None:
    body, path = readable(passage.text), passage.section.path
    link_share = sum(len(text) for text, _ in links(passage.text)) / max(len(body), 1)
    passage_id = connection.execute(
        "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        (page_id, position, link_share, passage.anchor, json.dumps(path), passage.text),
    ).lastrowid
    # A title or heading counts most for the passage that it stands directly above.
    own_title = title if position == 0 else ""
    heading = path[-1] if path and passage.opens_section else ""
    context = " ".join(dict.fromkeys([title, *path]))
    defined = " ".join(definition.name for definition in passage.definitions)
    labels = [f"{name_words(x)} {symbols(x)}" for x in (own_title, context, heading, defined)]
    connection.execute(
        "INSERT INTO terms (rowid, title, context, heading, defined, body) VALUES (?,?,?,?,?,?)",
        (passage_id, *labels, f"{words(body)} {symbols(body)}"),
    )
    connection.executemany(
        "INSERT INTO names VALUES (?, ?, ?, ?, ?)",
        [(n.key, *n, passage_id, anchor) for n, anchor in _names(own_title, heading, passage)],
    )


def _names(title: str, heading: str, passage: Passage) -> Iterator[tuple[Name, str | None]]:
    for term, anchor, _ in passage.definitions:
        strength = _DEFINITION if anchor else _UNANCHORED_DEFINITION
        yield from ((name, anchor) for name in defined_names(term, strength))
    for text, strength in ((title, _TITLE), (heading, _HEADING)):
        if text:
            yield from ((name, None) for name in heading_names(text, strength, passage.text))
