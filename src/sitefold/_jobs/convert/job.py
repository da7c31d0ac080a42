"""A conversion: plan the shards, have the workers convert them, and store each as it is done."""

import asyncio
import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sitefold._jobs.convert.model import Conversion, Converted, Rules, Shard
from sitefold._jobs.convert.output import Output, Receipt
from sitefold._jobs.convert.records import convert_batch
from sitefold._model.errors import ExtractionError, UsageError, require_extra
from sitefold._model.settings import Settings
from sitefold._model.tasks import task_group
from sitefold._model.tessdata import ocr_languages
from sitefold._model.text import content_hash
from sitefold._model.version import EXTRACTOR_VERSION, VERSION
from sitefold._model.work import Notify, Runner
from sitefold._sources.inputs import Inputs, Item, Skip, is_warc
from sitefold._workers.cluster import ClusterRunner
from sitefold._workers.pool import ProcessPool, usable_cores

SHARD_SIZE = 1000

# A batch is long enough to hide a scheduler's cost, and far shorter than a worker's deadline.
_BATCH_ITEMS = 32
_BATCH_BYTES = 4 << 20
_PROGRESS_SECONDS = 10


async def convert_files(
    named: Sequence[Path],
    output: Path,
    settings: Settings,
    *,
    notify: Notify,
    source_url: str = "",
    chunk_tokens: int | None = None,
    scheduler: str = "",
    shard_size: int = SHARD_SIZE,
) -> Conversion:
    inputs, folder = Inputs(named, source_url), Output(output)
    if not any(isinstance(file, Item) for file in inputs.files()):
        raise UsageError("found no document, HTML or WARC file: check the inputs")
    rules = Rules(
        options=settings.extract.options(),
        max_bytes=settings.crawl.max_body_bytes,
        min_words=settings.extract.min_content_words,
        purpose=settings.policy.purpose if settings.policy.robots == "respect" else None,
        chunk_tokens=chunk_tokens,
    )
    workers = (
        ClusterRunner(scheduler)
        if scheduler
        else ProcessPool(usable_cores(), preload=[convert_batch.__module__])
    )
    with folder.claimed(inputs.roots):
        async with workers:
            job = _Job(folder, rules, workers, shard_size, notify)
            await job.run(inputs.files(), workers.size)
        return replace(folder.conclude(job.names), resumed=job.resumed)


class _Job:
    def __init__(
        self, output: Output, rules: Rules, runner: Runner, shard_size: int, notify: Notify
    ) -> None:
        self.names: set[str] = set()
        self.resumed = 0
        self._output = output
        self._rules = rules
        self._runner = runner
        self._shard_size = shard_size
        self._notify = notify
        self._terms = (VERSION, EXTRACTOR_VERSION, ocr_languages(), rules, shard_size)
        self._converted = 0
        self._reported = time.monotonic()
        self._planned: asyncio.Queue[Shard] = asyncio.Queue(1)

    async def run(self, files: Iterator[Item | Skip], workers: int) -> None:
        """Planners scan WARC files side by side; converters keep a few batches for each worker."""
        sources = self._sources(files)
        batches = -(-self._shard_size // _BATCH_ITEMS)
        async with task_group() as group:
            count = 2 + 4 * workers // batches
            converters = [group.create_task(self._convert()) for _ in range(count)]
            await asyncio.wait([group.create_task(self._plan(sources)) for _ in range(workers)])
            await self._planned.join()
            for converter in converters:
                converter.cancel()

    def _sources(self, files: Iterator[Item | Skip]) -> Iterator[Item | Shard]:
        """WARC files, and shards of all the other files."""
        numbers = itertools.count()
        entries: list[Item | Skip] = []
        for file in files:
            if isinstance(file, Item) and is_warc(file.name):
                yield file
                continue
            entries.append(file)
            if len(entries) == self._shard_size:
                yield self._file_shard(next(numbers), entries)
                entries = []
        if entries:
            yield self._file_shard(next(numbers), entries)

    def _file_shard(self, number: int, entries: list[Item | Skip]) -> Shard:
        name = f"part-html-{number:05}"
        return Shard(name=name, fingerprint=self._fingerprint(entries), entries=entries)

    def _fingerprint(self, inputs: object) -> str:
        return content_hash(ascii((self._terms, inputs)))

    async def _plan(self, sources: Iterator[Item | Shard]) -> None:
        for source in sources:
            if isinstance(source, Item):
                await self._plan_warc(source)
            elif not self._resume(source.name, source.fingerprint):
                await self._planned.put(source)

    async def _plan_warc(self, warc: Item) -> None:
        require_extra("cluster", "warcio", "Reading WARC files")
        prefix = f"part-{content_hash(warc.name)[-16:]}"
        numbers = itertools.count()
        offset: int | None = 0
        while offset is not None:
            name, fingerprint = f"{prefix}-{next(numbers):05}", self._fingerprint((warc, offset))
            if receipt := self._resume(name, fingerprint):
                offset = receipt.next_offset
            else:
                entries, offset = await self._scan(warc, offset)
                await self._planned.put(
                    Shard(name=name, fingerprint=fingerprint, entries=entries, next_offset=offset)
                )

    async def _scan(self, warc: Item, offset: int) -> tuple[list[Item | Skip], int | None]:
        from sitefold._sources.warc import scan

        try:
            return await self._runner.run(scan, warc, offset, self._shard_size)
        except ExtractionError as error:
            return [Skip(warc.name, offset, "", error.reason, str(error))], None

    def _resume(self, name: str, fingerprint: str) -> Receipt | None:
        self.names.add(name)
        if receipt := self._output.finished(name, fingerprint):
            self.resumed += receipt.pages
        return receipt

    async def _convert(self) -> None:
        while True:
            shard = await self._planned.get()
            results = await self._convert_each(_batches(shard.entries))
            pages = [result for result in results if isinstance(result, Converted)]
            self._output.store(shard, pages, [skip for skip in results if isinstance(skip, Skip)])
            self._report(len(pages))
            self._planned.task_done()

    async def _convert_each(self, batches: list[list[Item | Skip]]) -> list[Converted | Skip]:
        results = await asyncio.gather(*map(self._convert_batch, batches))
        return list(itertools.chain.from_iterable(results))

    async def _convert_batch(self, batch: list[Item | Skip]) -> list[Converted | Skip]:
        try:
            return await self._runner.run(convert_batch, batch, self._rules)
        except ExtractionError as error:
            if len(batch) > 1:
                # One input crashed the worker. Retry each alone, so that only that one fails.
                return await self._convert_each([[entry] for entry in batch])
            return [
                e if isinstance(e, Skip) else Skip.of(e, error.reason, str(error)) for e in batch
            ]

    def _report(self, pages: int) -> None:
        self._converted += pages
        if time.monotonic() - self._reported >= _PROGRESS_SECONDS:
            self._reported = time.monotonic()
            self._notify(f"{self.resumed + self._converted:,} pages so far")


def _batches(entries: list[Item | Skip]) -> list[list[Item | Skip]]:
    batches: list[list[Item | Skip]] = []
    size = 0
    for entry in entries:
        if not batches or len(batches[-1]) == _BATCH_ITEMS or size >= _BATCH_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(entry)
        size += entry.size if isinstance(entry, Item) else 0
    return batches
