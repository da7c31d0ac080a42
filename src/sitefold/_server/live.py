"""Fetching on behalf of a server's callers, who are trusted less than its operator."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace

from sitefold._client.client import Client
from sitefold._model.document import ExtractOptions
from sitefold._model.errors import FetchError, SitefoldError
from sitefold._model.policy import Policy
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Retrieval
from sitefold._model.settings import Settings
from sitefold._model.text import content_hash
from sitefold._model.work import Notify
from sitefold._retrieve.derive import derive
from sitefold._workers.pool import ProcessPool

MAX_PENDING = 256

_LEAST_DEADLINE_SECONDS = 120


class BusyError(SitefoldError):
    pass


class LiveFetcher:
    """One Client for all callers, so that they share each site's robots.txt and rate limit."""

    def __init__(self, settings: Settings, notify: Notify, max_pending: int = MAX_PENDING) -> None:
        # Callers choose the URL, so the operator's headers would go wherever they liked.
        self._settings = replace(settings, crawl=replace(settings.crawl, headers=()))
        self._notify = notify
        self.max_pending = max_pending
        self._pending = 0

    @asynccontextmanager
    async def running(self, workers: int | None = None) -> AsyncIterator[None]:
        async with (
            ProcessPool(workers) as self._pool,
            Client(self._settings, runner=self._pool, notify=self._notify) as self._client,
        ):
            yield

    @contextmanager
    def places(self, count: int) -> Iterator[None]:
        """Hold places in the queue for that many fetches, or refuse at once."""
        if self._pending + count > self.max_pending:
            raise BusyError("Too many fetches are waiting. Try again shortly.")
        self._pending += count
        try:
            yield
        finally:
            self._pending -= count

    async def fetch(self, url: str, *, whole_page: bool = False) -> Retrieval:
        # A site's Crawl-delay or Retry-After must not keep a place in the queue for ever.
        crawl = self._settings.crawl
        seconds = max(_LEAST_DEADLINE_SECONDS, crawl.timeout_seconds * (crawl.max_retries + 2))
        try:
            async with asyncio.timeout(seconds):
                retrieval = await self._client.fetch(url)
                return await self._unselected(retrieval) if whole_page else retrieval
        except TimeoutError:
            message = f"the site gave no page in {seconds:g} seconds: try again later"
            raise FetchError(message, Reason.TIMEOUT) from None

    async def policy(self, url: str) -> Policy:
        return await self._client.policy(url)

    async def _unselected(self, retrieval: Retrieval) -> Retrieval:
        options = ExtractOptions(extractor="full")
        document = await self._pool.run(derive, retrieval.snapshots, options)
        provenance = replace(retrieval.provenance, markdown_hash=content_hash(document.markdown))
        return replace(retrieval, document=document, provenance=provenance)
