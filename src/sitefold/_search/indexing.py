"""Stores a page's passages, names and links in the index. segments.py adds its words."""

import json
import re
import sqlite3
from bisect import bisect_right
from collections.abc import Container, Iterator
from itertools import repeat
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

import msgspec

from sitefold._formats.unlinked import LinkText
from sitefold._model.document import Definition
from sitefold._model.page import Page
from sitefold._model.places import Extent
from sitefold._model.routes import split_anchor
from sitefold._search.names import Name, defined_names, heading_names
from sitefold._search.parsed_page import ParsedPage
from sitefold._search.passages import PageText, Passage
from sitefold._search.sections import LONGEST_ADDRESS, LONGEST_LABEL, citable

SCHEMA = """
CREATE TABLE source (format TEXT, folder BLOB, stamp TEXT, edition BLOB);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, digest BLOB UNIQUE, url TEXT, target TEXT, title TEXT, segment INTEGER,
    set_aside INTEGER, is_reference INTEGER
);
CREATE INDEX pages_target ON pages (target);
CREATE INDEX pages_segment ON pages (segment);
CREATE TABLE records (page INTEGER PRIMARY KEY, record BLOB);
CREATE TABLE addresses (address TEXT, page INTEGER, PRIMARY KEY (address, page)) WITHOUT ROWID;
CREATE INDEX addresses_page ON addresses (page);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, page INTEGER, link_share REAL, anchor TEXT, heading_path TEXT,
    heading TEXT, defined TEXT, fragments TEXT, text TEXT
);
CREATE INDEX passages_page ON passages (page);
CREATE TABLE names (key TEXT, spelling TEXT, strength REAL, passage INTEGER, anchor TEXT);
CREATE INDEX names_key ON names (key, strength);
CREATE INDEX names_passage ON names (passage);
CREATE TABLE citations (page INTEGER, target TEXT, fragment TEXT, checksum INTEGER, words TEXT);
CREATE INDEX citations_page ON citations (page);
CREATE INDEX citations_target ON citations (target, checksum);
CREATE TABLE segments (id INTEGER PRIMARY KEY, size INTEGER, pages BLOB, passages BLOB);
CREATE TABLE dead (segment INTEGER, page INTEGER, PRIMARY KEY (segment, page)) WITHOUT ROWID;
CREATE TABLE postings (segment INTEGER, term TEXT, passages BLOB, pages BLOB);
CREATE UNIQUE INDEX postings_term ON postings (segment, term);
CREATE TABLE wordings (passage INTEGER PRIMARY KEY, fingerprints BLOB)
"""

_PASSAGE_TOKENS = 400
# How strongly each kind of name matches. A term without an anchor is often only a parameter.
_TITLE, _DEFINITION, _HEADING, _UNANCHORED_DEFINITION = 1.2, 1.0, 0.8, 0.6
_CHARACTERS_AROUND_LINK = 100
_MOST_LINKS_IN_PROSE = 0.4
_FOLDER_PAGE = re.compile(r"(?:(?<=/)|^)index\.html?$")

_Citation = tuple[str, str, str]
"""The page and the fragment that a link leads to, and the words around the link."""


class _Entry(NamedTuple):
    passage: Passage
    path: tuple[str, ...]
    heading: str
    """Its section's heading, if it is the first passage there."""


def add_page(connection: sqlite3.Connection, page: Page, digest: bytes) -> None:
    title = page.title[:LONGEST_LABEL]
    page_id = connection.execute(
        "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, NULL, ?, ?)",
        (digest, page.url, _target(page.url), title, page.set_aside, _is_reference(page)),
    ).lastrowid
    connection.execute("INSERT INTO records VALUES (?, ?)", (page_id, msgspec.msgpack.encode(page)))
    addresses = filter(None, (page.url, page.cache_markdown, *page.paths))
    connection.executemany(
        "INSERT OR IGNORE INTO addresses VALUES (?, ?)", zip(addresses, repeat(page_id))
    )
    # A generated index has every word of the manual, so only its first line is searched.
    rest = Extent(page.markdown.find("\n") + 1, len(page.markdown))
    parsed = ParsedPage(page)
    whole = PageText(parsed, [rest] if parsed.is_generated_index else [])
    entries = list(_entries(whole))
    citations: set[_Citation] = set()
    for entry, fragments in zip(entries, _fragments(whole, entries), strict=True):
        passage, definitions = entry.passage, whole.definitions(entry.passage)
        links = whole.links(passage.start, passage.end)
        link_share = min(sum(end - start for _, start, end in links) / len(passage.text), 1)
        labels = json.dumps(entry.path), entry.heading, " ".join(name for name, *_ in definitions)
        passage_id = connection.execute(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (page_id, link_share, passage.anchor, *labels, "\n".join(fragments), passage.text),
        ).lastrowid
        names = _names(title if entry is entries[0] else "", entry, definitions)
        connection.executemany(
            "INSERT INTO names VALUES (?, ?, ?, ?, ?)",
            [(name.key, *name, passage_id, anchor) for name, anchor in names],
        )
        prose = whole.text if link_share < _MOST_LINKS_IN_PROSE else ""
        citations.update(_citations(page.url, links, fragments, prose))
    connection.executemany(
        "INSERT INTO citations VALUES (?, ?, ?, ?, ?)",
        [
            (page_id, target, fragment, crc32(f"{page.url} {fragment} {words}".encode()), words)
            for target, fragment, words in citations
        ],
    )


def _citations(
    page_url: str, links: list[LinkText], own_fragments: Container[str], prose: str
) -> Iterator[_Citation]:
    """A passage's links, except those to itself."""
    for address, start, end in links:
        url, anchor = split_anchor(address[:LONGEST_ADDRESS])
        target, fragment = _target(url or page_url), unquote(anchor[1:])
        if target != _target(page_url) or fragment not in own_fragments:
            yield target, fragment, _around(prose, start, end)


def remove_pages(connection: sqlite3.Connection, ids: str) -> None:
    """`ids` is a query for the pages' ids."""
    passages = f"SELECT id FROM passages WHERE page IN ({ids})"
    for table in ("names", "wordings"):
        connection.execute(f"DELETE FROM {table} WHERE passage IN ({passages})")
    for table in ("passages", "citations", "addresses", "records"):
        connection.execute(f"DELETE FROM {table} WHERE page IN ({ids})")
    connection.execute(f"DELETE FROM pages WHERE id IN ({ids})")


def _is_reference(page: Page) -> bool:
    """Whether it is nothing but definitions, each under its name, as a package's API is."""
    names = [definition.name for definition in page.definitions]
    return bool(names) and names == [heading.text for heading in page.headings]


def _entries(whole: PageText) -> Iterator[_Entry]:
    for section, above in whole.sections_with_text():
        passages = whole.entries(section, [*above, section][0].start, _PASSAGE_TOKENS)
        for number, passage in enumerate(passages):
            yield _Entry(passage, section.path, "" if number else "".join(section.path[-1:]))


def _fragments(whole: PageText, entries: list[_Entry]) -> list[dict[str, None]]:
    """For each entry, the fragments that lead into it."""
    ends = [entry.passage.end for entry in entries[:-1]]
    fragments: list[dict[str, None]] = [{} for _ in entries]
    for name, at in whole.anchors().items() if entries else ():
        fragments[bisect_right(ends, at)][name] = None
    return fragments


def _names(
    title: str, entry: _Entry, definitions: list[Definition]
) -> Iterator[tuple[Name, str | None]]:
    for term, anchor, _ in definitions:
        strength = _DEFINITION if anchor else _UNANCHORED_DEFINITION
        yield from ((name, citable(anchor)) for name in defined_names(term, strength))
    for text, strength in ((title, _TITLE), (entry.heading, _HEADING)):
        if text:
            yield from ((name, None) for name in heading_names(text, strength, entry.passage.text))


def _around(text: str, start: int, end: int) -> str:
    """A link's text and the words beside it on its line."""
    before = text[max(start - _CHARACTERS_AROUND_LINK, 0) : start].rpartition("\n")[2]
    return before + text[start : end + _CHARACTERS_AROUND_LINK].partition("\n")[0]


def _target(url: str) -> str:
    return _FOLDER_PAGE.sub("", url) if "index.htm" in url else url
