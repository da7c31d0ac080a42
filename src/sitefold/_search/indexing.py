"""What the search index holds of a page."""

import json
import sqlite3
from collections.abc import Iterable

import msgspec

from sitefold._search.folder import CorpusPage
from sitefold._search.names import defined_names, heading_names
from sitefold._search.passages import Passage, search_passages
from sitefold._search.terms import TOKENIZER, name_words, readable, symbols, words

SCHEMA = {
    "source": "CREATE TABLE source (id INTEGER PRIMARY KEY, format TEXT, stamp TEXT)",
    "pages": """
        CREATE TABLE pages (id INTEGER PRIMARY KEY, digest BLOB UNIQUE, url TEXT, title TEXT);
        CREATE INDEX pages_url ON pages (url)""",
    "records": "CREATE TABLE records (page INTEGER PRIMARY KEY, record BLOB)",
    "addresses": """
        CREATE TABLE addresses (address TEXT, page INTEGER, PRIMARY KEY (address, page))
        WITHOUT ROWID;
        CREATE INDEX addresses_page ON addresses (page)""",
    "passages": """
        CREATE TABLE passages (
            id INTEGER PRIMARY KEY, page INTEGER, position INTEGER, prose REAL, anchor TEXT,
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


def add_page(connection: sqlite3.Connection, page: CorpusPage, digest: bytes) -> None:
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
    for position, passage in enumerate(search_passages(page.text, page.headings, page.definitions)):
        body = readable(passage.text)
        path = json.dumps(passage.section.path)
        passage_id = connection.execute(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (page_id, position, len(body) / len(passage.text), passage.anchor, path, passage.text),
        ).lastrowid
        connection.execute(
            "INSERT INTO terms (rowid, title, context, heading, defined, body)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            (passage_id, *_columns(page.title, passage, body, position == 0)),
        )
        connection.executemany(
            "INSERT INTO names VALUES (?, ?, ?, ?, ?)",
            [
                (*name, passage_id, anchor)
                for *name, anchor in _names(page.title, passage, position == 0)
            ],
        )


def remove_pages(connection: sqlite3.Connection, page_ids: Iterable[int]) -> None:
    for page_id in page_ids:
        for statement in (
            "DELETE FROM terms WHERE rowid IN (SELECT id FROM passages WHERE page = ?)",
            "DELETE FROM names WHERE passage IN (SELECT id FROM passages WHERE page = ?)",
            "DELETE FROM passages WHERE page = ?",
            "DELETE FROM addresses WHERE page = ?",
            "DELETE FROM records WHERE page = ?",
            "DELETE FROM pages WHERE id = ?",
        ):
            connection.execute(statement, (page_id,))


def _columns(title: str, passage: Passage, body: str, is_first: bool) -> list[str]:
    """A title or heading counts most for the passage that it stands directly above."""
    path = passage.section.path
    labels = [
        title if is_first else "",
        " ".join(dict.fromkeys([title, *path])),
        path[-1] if path and passage.opens_section else "",
        " ".join(definition.name for definition in passage.definitions),
    ]
    columns = [f"{name_words(label)} {symbols(label)}" if label else "" for label in labels]
    return [*columns, f"{words(body)} {symbols(body)}"]


def _names(
    title: str, passage: Passage, is_first: bool
) -> list[tuple[str, str, float, str | None]]:
    found = [
        (name, definition.anchor)
        for definition in passage.definitions
        for name in defined_names(definition.name)
    ]
    if is_first:
        found += [(name, None) for name in heading_names(title, is_title=True)]
    if passage.opens_section and passage.section.path:
        found += [(name, None) for name in heading_names(passage.section.path[-1], is_title=False)]
    return [(name.key, name.spelling, name.strength, anchor) for name, anchor in found]
