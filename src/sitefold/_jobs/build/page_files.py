"""A worker's share of publishing: pages' files, their parts of the large files, and the feed."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sitefold._crawl.copies import page_of
from sitefold._mirror.chunks import chunk_lines
from sitefold._mirror.feed import feed_lines
from sitefold._mirror.staging import Mirror
from sitefold._model.mirror_files import CHANGES_FILE, CHUNKS_FILE, CORPUS_FILE
from sitefold._publish.corpus import corpus_line
from sitefold._publish.pages.twin import full_text_entry, render_twin
from sitefold._publish.pages.view import render_view
from sitefold._publish.site import SiteInfo
from sitefold._store.database import reading
from sitefold._store.store import Store


@dataclass(frozen=True)
class Press:
    """What is the same for every page."""

    database: Path
    mirror: Mirror
    site: SiteInfo
    chunk_tokens: int


@dataclass(frozen=True)
class Rendered:
    hashes: dict[str, str]
    corpus: bytes
    chunks: bytes
    full_text: bytes


def render_pages(press: Press, urls: list[str]) -> Rendered:
    hashes, corpus, chunks, full_text = {}, [], [], []
    with reading(press.database) as connection:
        store = Store(connection)
        locate = cache(store.place)
        for url in urls:
            paths = locate(url)
            assert paths is not None
            page = page_of(url, paths, store.document(url), store.record(url))
            for name, render in ((paths.twin, render_twin), (paths.view, render_view)):
                hashes[name] = press.mirror.stage(name, render(page, press.site, locate).encode())
            corpus.append(corpus_line(page, press.site))
            chunks.append(chunk_lines(page, press.chunk_tokens))
            full_text.append(full_text_entry(page, press.site))
    return Rendered(hashes, b"".join(corpus), b"".join(chunks), "".join(full_text).encode())


def stage_feed(press: Press, has_history: bool) -> None:
    mirror = press.mirror
    previous = Path(mirror.path(CHANGES_FILE) if has_history else os.devnull)
    corpus, chunks = Path(mirror.staged(CORPUS_FILE)), Path(mirror.staged(CHUNKS_FILE))
    with mirror.stream(CHANGES_FILE) as feed:
        feed.writelines(feed_lines(previous, corpus, chunks))
