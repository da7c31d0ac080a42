"""A worker's share of publishing: pages' files, and their parts of the large files."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sitefold._crawl.copies import page_of
from sitefold._mirror.chunks import chunk_lines
from sitefold._mirror.corpus import corpus_line
from sitefold._mirror.feed import Digests, digests_of
from sitefold._mirror.mirror import Mirror
from sitefold._model.work import Runner
from sitefold._publish.llms.full_text import full_text_entry
from sitefold._publish.pages.twin import render_twin
from sitefold._publish.pages.view import render_view
from sitefold._publish.site import SiteInfo
from sitefold._store.database import reading
from sitefold._store.store import Store

BATCH_PAGES = 48
BATCH_CHARACTERS = 400_000
BATCHES_AHEAD = 16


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


async def staged_pages(
    runner: Runner, writing: Writing, pages: Iterable[tuple[str, int]]
) -> AsyncGenerator[Batch, None]:
    """Has the workers stage these pages, each a URL and a size, and yields them in order."""
    tasks: deque[asyncio.Task[Batch]] = deque()
    try:
        for urls in _batches(pages):
            tasks.append(asyncio.create_task(runner.run(stage_batch, writing, urls)))
            if len(tasks) == BATCHES_AHEAD:
                yield await tasks.popleft()
        while tasks:
            yield await tasks.popleft()
    finally:
        # No worker may still be writing when the staging folder is removed.
        await asyncio.gather(*tasks, return_exceptions=True)


def _batches(pages: Iterable[tuple[str, int]]) -> Iterator[list[str]]:
    batch: list[str] = []
    characters = 0
    for url, size in pages:
        batch.append(url)
        characters += size
        if len(batch) == BATCH_PAGES or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def stage_batch(writing: Writing, urls: list[str]) -> Batch:
    hashes, corpus, chunks, full_text = {}, [], [], []
    with reading(writing.database) as connection:
        store = Store(connection)
        locate = cache(store.place)
        for url in urls:
            paths = locate(url)
            assert paths is not None
            page = page_of(url, paths, store.document(url), store.record(url))
            for name, render in ((paths.view, render_view), (paths.twin, render_twin)):
                hashes[name] = writing.mirror.stage(
                    name, render(page, writing.site, locate).encode()
                )
            corpus.append(corpus_line(page, writing.site))
            chunks.append(chunk_lines(page, writing.chunk_tokens))
            full_text.append(full_text_entry(page, writing.site, locate))
    digests = list(map(digests_of, corpus, map(bytes.splitlines, chunks)))
    return Batch(hashes, b"".join(corpus), b"".join(chunks), "".join(full_text).encode(), digests)
