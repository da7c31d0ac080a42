"""Hands pages to the workers for publishing, in batches, and takes their results in order."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from sitefold._jobs.build.page_files import Batch, Pages, Writing, stage_batch
from sitefold._model.errors import ExtractionError
from sitefold._model.page import PageEntry
from sitefold._model.work import Runner
from sitefold._publish.reading_order import Neighbours

BATCH_PAGES = 48
BATCH_CHARACTERS = 400_000
BATCHES_AHEAD = 16


class FailedPage(NamedTuple):
    """A page that kills its worker, by time or memory, even in a batch of its own."""

    entry: PageEntry
    around: Neighbours
    error: ExtractionError


async def staged_pages(
    runner: Runner, writing: Writing, pages: Iterable[tuple[PageEntry, Neighbours]]
) -> AsyncGenerator[Batch | FailedPage, None]:
    async def stage(batch: Pages) -> list[Batch | FailedPage]:
        try:
            return [await runner.run(stage_batch, writing, batch)]
        except ExtractionError as error:
            if len(batch) == 1:
                return [FailedPage(*batch[0], error)]
        return [result for page in batch for result in await stage([page])]

    batches = _batches(pages)
    tasks: deque[asyncio.Task[list[Batch | FailedPage]]] = deque()
    try:
        while True:
            for batch in islice(batches, BATCHES_AHEAD - len(tasks)):
                tasks.append(asyncio.create_task(stage(batch)))
            if not tasks:
                return
            for result in await tasks.popleft():
                yield result
    finally:
        # No worker may still be writing when the staging folder is removed.
        await asyncio.gather(*tasks, return_exceptions=True)


def _batches(pages: Iterable[tuple[PageEntry, Neighbours]]) -> Iterator[Pages]:
    batch: Pages = []
    characters = 0
    for entry, around in pages:
        batch.append((entry, around))
        characters += entry.markdown_size
        if len(batch) == BATCH_PAGES or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
