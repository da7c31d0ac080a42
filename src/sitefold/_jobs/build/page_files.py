"""Runs in a worker: stages pages' files, and returns their parts of the site-wide files."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sitefold._mirror.chunks import chunk_lines
from sitefold._mirror.corpus import corpus_line
from sitefold._mirror.feed import Digests, digests_of
from sitefold._mirror.mirror import Mirror
from sitefold._model.page import PageEntry
from sitefold._publish.filter_data import FilterRecord, page_records
from sitefold._publish.index_terms import index_terms
from sitefold._publish.llms.full_text import full_text_entry
from sitefold._publish.pages.body import render_body
from sitefold._publish.pages.links import PageLinks
from sitefold._publish.pages.twin import render_twin
from sitefold._publish.pages.view import render_view
from sitefold._publish.reading_order import Neighbours
from sitefold._publish.site import SiteInfo
from sitefold._search.parsed_page import ParsedPage
from sitefold._store.database import reading
from sitefold._store.pages import page_of
from sitefold._store.store import Store


@dataclass(frozen=True)
class Writing:
    """What is the same for every page."""

    database: Path
    mirror: Mirror
    site: SiteInfo
    chunk_tokens: int


@dataclass(frozen=True)
class Batch:
    hashes: dict[str, str]
    corpus: bytes
    chunks: bytes
    full_text: bytes
    digests: list[Digests]
    records: list[FilterRecord]
    pages: int = 1


PageJob = tuple[PageEntry, Neighbours]


def stage_batch(writing: Writing, pages: list[PageJob]) -> Batch:
    site, stage = writing.site, writing.mirror.stage
    hashes, corpus, chunks, full_text, records = {}, [], [], [], []
    with reading(writing.database) as connection:
        store = Store(connection)
        locate = cache(store.place)
        for (url, paths, *_), around in pages:
            page = page_of(url, paths, store.document(url), store.record(url))
            parsed, links = ParsedPage(page), PageLinks(paths, site, locate)
            if not site.in_place:
                # The body comes first: it reads every event, and the rest needs only the links.
                body = render_body(parsed, links.in_view)
                view = render_view(page, body, around, site)
                hashes[paths.view] = stage(paths.view, view.encode())
                terms = index_terms(parsed, links.in_view)
                records += page_records(page, body, terms, around, site)
            hashes[paths.twin] = stage(paths.twin, render_twin(parsed, site, links).encode())
            if site.has_corpus:
                corpus.append(corpus_line(page, site))
                chunks.append(chunk_lines(parsed, writing.chunk_tokens))
            full_text.append(full_text_entry(parsed, site, links))
    digests = list(map(digests_of, corpus, map(bytes.splitlines, chunks)))
    text = "".join(full_text).encode()
    return Batch(hashes, b"".join(corpus), b"".join(chunks), text, digests, records, len(pages))
