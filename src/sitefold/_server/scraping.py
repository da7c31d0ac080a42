"""What the /scrape routes do: fetch, and save if asked."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from sitefold._jobs.saving import save_page
from sitefold._model.errors import SitefoldError
from sitefold._model.retrieval import Retrieval
from sitefold._model.urls import normalise_url
from sitefold._server.live import LiveFetcher
from sitefold._server.problems import RequestError, as_request_error
from sitefold._server.queue import Place
from sitefold._server.rest_models import MAX_BATCH, BatchRequest, ScrapeRequest, ScrapeResult

_BATCH_AT_ONCE = 16
_BYTES_IN_MEMORY = 1 << 20


class Scraper:
    def __init__(self, live: LiveFetcher, output_dir: Path) -> None:
        self._live = live
        self._output_dir = output_dir

    async def one(self, request: ScrapeRequest) -> tuple[ScrapeResult, Retrieval]:
        with self._live.places([request.url]) as (place,):
            return await self._scrape(request, place)

    async def batch(self, request: BatchRequest) -> Iterator[bytes]:
        """The pieces of a BatchResult's JSON. Results wait on disk until all are there."""
        total = len(request.urls)
        if total > (most := min(MAX_BATCH, self._live.queue.size)):
            raise RequestError(413, "batch_too_large", f"Send at most {most} URLs, not {total}.")
        options = request.model_dump(exclude={"urls"})
        window = asyncio.Semaphore(_BATCH_AT_ONCE)

        async def scrape(url: str, place: Place) -> tuple[bool, range]:
            async with window:
                single = ScrapeRequest.model_construct(url=url, **options)
                try:
                    result, _ = await self._scrape(single, place)
                except SitefoldError as error:
                    result = _failed(url, as_request_error(error))
            start = spool.tell()
            spool.write(result.model_dump_json().encode())
            return result.success, range(start, spool.tell())

        with ExitStack() as unless_sent, self._live.places(request.urls) as places:
            spool = unless_sent.enter_context(SpooledTemporaryFile(_BYTES_IN_MEMORY))
            results = await asyncio.gather(*map(scrape, request.urls, places))
            unless_sent.pop_all()
        return _batch_json(spool, results)

    async def _scrape(self, request: ScrapeRequest, place: Place) -> tuple[ScrapeResult, Retrieval]:
        async with self._live.queue.using(place):
            if normalise_url(request.url) is None:
                raise RequestError(
                    422, "invalid_url", "Give a valid URL that starts with http:// or https://."
                )
            extractor = None if request.clean else "full"
            retrieval = await self._live.fetch_in_turn(request.url, extractor=extractor)
        result = ScrapeResult(
            url=request.url,
            source_url=retrieval.url,
            title=retrieval.document.title,
            markdown=retrieval.document.markdown,
            saved=request.save,
            saved_path=await self._save(retrieval, request.filename) if request.save else None,
            success=True,
            warnings=list(retrieval.document.warnings),
            provenance=await asyncio.to_thread(retrieval.to_dict) if request.provenance else None,
        )
        return result, retrieval

    async def _save(self, retrieval: Retrieval, name: str | None) -> str:
        try:
            path = await asyncio.to_thread(
                save_page, retrieval.document, self._output_dir, name=name
            )
        except OSError as error:
            raise RequestError(507, "not_saved", f"Could not save: {error.strerror}.") from error
        return str(path)


def _failed(url: str, error: RequestError) -> ScrapeResult:
    status, reason = error.status, error.reason
    return ScrapeResult(url=url, success=False, error=str(error), reason=reason, status=status)


def _batch_json(spool: IO[bytes], results: list[tuple[bool, range]]) -> Iterator[bytes]:
    with spool:
        successes = sum(success for success, _ in results)
        yield b'{"total":%d,"success":%d,"results":[' % (len(results), successes)
        for number, (_, extent) in enumerate(results):
            spool.seek(extent.start)
            yield b"," * bool(number) + spool.read(len(extent))
        yield b"]}"
