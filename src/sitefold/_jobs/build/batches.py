"""Hands pages to the workers for publishing, in batches, and takes their results in order."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator
from itertools import islice

from sitefold._jobs.build.page_files import Batch, PageJob, Writing, stage_batch
from sitefold._model.errors import ExtractionError
from sitefold._model.work import Runner

BATCH_PAGES = 48
BATCH_CHARACTERS = 400_000
BATCHES_AHEAD = 16


async def staged_pages(
    runner: Runner,
    writing: Writing,
    pages: Iterable[PageJob],
    on_failure: Callable[[Writing, PageJob, ExtractionError], Batch | None],
) -> AsyncGenerator[Batch, None]:
    """If a batch kills its worker, its pages are tried one by one to find the cause."""

    async def stage(batch: list[PageJob]) -> list[Batch | tuple[PageJob, ExtractionError]]:
        try:
            return [await runner.run(stage_batch, writing, batch)]
        except ExtractionError as error:
            if len(batch) == 1:
                return [(batch[0], error)]
        return [result for page in batch for result in await stage([page])]

    started = (asyncio.create_task(stage(batch)) for batch in _batches(pages))
    tasks = deque(islice(started, BATCHES_AHEAD))
    try:
        while tasks:
            for result in await tasks.popleft():
                if batch := result if isinstance(result, Batch) else on_failure(writing, *result):
                    yield batch
            tasks.extend(islice(started, 1))
    finally:
        # No worker may still be writing when the staging folder is removed.
        await asyncio.gather(*tasks, return_exceptions=True)


def _batches(pages: Iterable[PageJob]) -> Iterator[list[PageJob]]:
    batch: list[PageJob] = []
    characters = 0
    for entry, around in pages:
        batch.append((entry, around))
        characters += entry.markdown_size
        if len(batch) == BATCH_PAGES or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
