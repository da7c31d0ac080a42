"""Stages every file of a mirror, streaming the large ones from the workers in reading order."""

import asyncio
import os
from collections import deque
from collections.abc import AsyncGenerator, Iterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from itertools import chain

from sitefold._crawl.context import Context
from sitefold._jobs.build.page_files import Press, Rendered, render_pages, stage_feed
from sitefold._mirror.manifest import Manifest
from sitefold._model.mirror_files import (
    CHANGES_FILE,
    CHUNKS_FILE,
    CORPUS_FILE,
    FULL_TEXT_FILE,
)
from sitefold._model.outline import Outline
from sitefold._model.page import PageEntry
from sitefold._model.work import Runner
from sitefold._publish.llms.files import llms_txt_files
from sitefold._publish.paths import path_key
from sitefold._publish.root import full_text_head, root_files

BATCH_PAGES = 48
BATCH_CHARACTERS = 400_000
BATCHES_AHEAD = 16

# A site owner may keep their own version of these in the mirror's folder.
_OPTIONAL = ("robots.txt", ".htaccess", "_headers")


@dataclass(frozen=True)
class Edition:
    """The pages to publish, in outline."""

    outline: Outline
    entries: Mapping[str, PageEntry]
    sizes: Mapping[str, int]


async def stage_mirror(
    context: Context, runner: Runner, press: Press, edition: Edition, old: Manifest
) -> dict[str, str]:
    """The hash of every file, by name."""
    mirror, files = press.mirror, {}
    with (
        mirror.stream(CORPUS_FILE) as corpus,
        mirror.stream(CHUNKS_FILE) as chunks,
        mirror.stream(FULL_TEXT_FILE) as full_text,
    ):
        full_text.write(full_text_head(edition.outline, press.site).encode())
        async with aclosing(_rendered(runner, press, edition)) as batches:
            async for batch in batches:
                files.update(batch.hashes)
                corpus.write(batch.corpus)
                chunks.write(batch.chunks)
                full_text.write(batch.full_text)
                context.progress("Writing", len(files) // 2, len(edition.entries))
    feed = asyncio.ensure_future(runner.run(stage_feed, press, CHANGES_FILE in old.files))
    try:
        await asyncio.sleep(0)
        files.update(_stage_indexes(context, press, edition, old, set(map(path_key, files))))
    finally:
        await feed
    for name in (CORPUS_FILE, CHUNKS_FILE, FULL_TEXT_FILE, CHANGES_FILE):
        files[name] = mirror.seal(name)
    return dict(sorted(files.items()))


def _stage_indexes(
    context: Context, press: Press, edition: Edition, old: Manifest, taken: set[str]
) -> Iterator[tuple[str, str]]:
    outline, entries, mirror = edition.outline, edition.entries, press.mirror
    for name, text in chain(
        root_files(outline, entries, press.site),
        llms_txt_files(outline, entries, press.site, lambda name: path_key(name) not in taken),
    ):
        content = text.encode()
        is_unlisted = name in _OPTIONAL and name not in old.files
        if is_unlisted and os.path.lexists(mirror.path(name)) and not mirror.holds(name, content):
            context.notify(f"{name} in the output folder is yours, so it was left as it is.")
        else:
            yield name, mirror.stage(name, content)


async def _rendered(
    runner: Runner, press: Press, edition: Edition
) -> AsyncGenerator[Rendered, None]:
    tasks: deque[asyncio.Task[Rendered]] = deque()
    try:
        for urls in _batches(edition):
            tasks.append(asyncio.create_task(runner.run(render_pages, press, urls)))
            if len(tasks) == BATCHES_AHEAD:
                yield await tasks.popleft()
        while tasks:
            yield await tasks.popleft()
    finally:
        # No worker may still be writing when the staging folder is removed.
        await asyncio.gather(*tasks, return_exceptions=True)


def _batches(edition: Edition) -> Iterator[list[str]]:
    batch: list[str] = []
    characters = 0
    for url in edition.outline.urls():
        batch.append(url)
        characters += edition.sizes[url]
        if len(batch) == BATCH_PAGES or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
