"""What the REST routes do: fetch, save if asked, and give every failure its status."""

import asyncio
from pathlib import Path

from sitefold._jobs.saving import save_page
from sitefold._model.errors import PageError, SitefoldError, UsageError
from sitefold._model.retrieval import Retrieval
from sitefold._model.urls import normalise_url
from sitefold._server.live import LiveFetcher
from sitefold._server.rest_models import (
    MAX_BATCH,
    BatchRequest,
    BatchResult,
    ScrapeRequest,
    ScrapeResult,
    status_of,
)


class RequestError(SitefoldError):
    def __init__(self, status: int, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status
        self.reason = reason


class Scraper:
    def __init__(self, live: LiveFetcher, output_dir: Path) -> None:
        self._live = live
        self._output_dir = output_dir

    async def one(self, request: ScrapeRequest) -> tuple[ScrapeResult, Retrieval]:
        with self._live.places(1):
            return await self._scrape(request)

    async def batch(self, request: BatchRequest) -> BatchResult:
        total = len(request.urls)
        if total > (most := min(MAX_BATCH, self._live.max_pending)):
            raise RequestError(413, "batch_too_large", f"Send at most {most} URLs, not {total}.")
        options = request.model_dump(exclude={"urls"})
        singles = [ScrapeRequest.model_construct(url=url, **options) for url in request.urls]
        with self._live.places(total):
            results = await asyncio.gather(*map(self._result_or_error, singles))
        return BatchResult(total=total, success=sum(r.success for r in results), results=results)

    async def _result_or_error(self, request: ScrapeRequest) -> ScrapeResult:
        try:
            result, _ = await self._scrape(request)
        except RequestError as error:
            return ScrapeResult(
                url=request.url,
                success=False,
                error=str(error),
                reason=error.reason,
                status=error.status,
            )
        return result

    async def _scrape(self, request: ScrapeRequest) -> tuple[ScrapeResult, Retrieval]:
        if normalise_url(request.url) is None:
            raise RequestError(
                422, "invalid_url", "Give a valid URL that starts with http:// or https://."
            )
        try:
            retrieval = await self._live.fetch(request.url, whole_page=not request.clean)
        except PageError as error:
            raise RequestError(status_of(error.reason), error.reason, str(error)) from error
        except UsageError as error:
            raise RequestError(422, "invalid_request", str(error)) from error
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
