"""Fetching on behalf of a server's callers, who are trusted less than its operator."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager
from dataclasses import replace
from typing import Any, BinaryIO
from weakref import WeakValueDictionary

from sitefold._client.client import Client
from sitefold._config.loading import override
from sitefold._jobs.crawl import Crawl
from sitefold._model.document import Document
from sitefold._model.errors import FetchError
from sitefold._model.policy import Policy, Verdict
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Retrieval
from sitefold._model.settings import Settings, SourceSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url, site_of, with_scheme
from sitefold._model.work import Notify
from sitefold._retrieve.derive import derive
from sitefold._retrieve.unusable import require_content
from sitefold._server.queue import Place, Queue
from sitefold._sources.files import read_file
from sitefold._workers.lanes import Lanes

MAX_PENDING = 256
MAX_UPLOAD_BYTES = 32 << 20

_LEAST_DEADLINE_SECONDS = 120
_PRELOAD = ("sitefold._extract.kinds.html", "sitefold._retrieve.derive")
# Enough to keep a site's connections busy, and so few that its pages do not pile up in memory.
_FETCHES_PER_CONNECTION = 2
_UPLOADS = "uploaded files"
_UPLOADS_AT_ONCE = 4


def site_named(url: str) -> str:
    """Empty for what is no URL."""
    address = normalise_url(with_scheme(url))
    return site_of(address) if address else ""


class LiveFetcher:
    """One Client for all callers, so that they share each site's robots.txt and rate limit."""

    def __init__(self, settings: Settings, notify: Notify, max_pending: int = MAX_PENDING) -> None:
        # Callers choose the URL, so the operator's headers could be sent anywhere. The page and
        # depth limits are for the operator's own builds.
        crawl = replace(settings.crawl, headers=(), max_pages=None, max_depth=None)
        self._settings = replace(settings, crawl=crawl, source=SourceSettings())
        self._notify = notify
        self.queue = Queue(max_pending)
        self._turns: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._upload_turns = asyncio.Semaphore(_UPLOADS_AT_ONCE)

    @asynccontextmanager
    async def running(self, workers: int | None = None) -> AsyncIterator[None]:
        async with (
            Lanes(workers, preload=_PRELOAD) as self.runner,
            Client(self._settings, runner=self.runner, notify=self._notify) as self._client,
        ):
            yield

    def places(self, urls: Sequence[str]) -> AbstractContextManager[list[Place]]:
        return self.queue.places([site_named(url) for url in urls])

    async def fetch(self, url: str, **options: Any) -> Retrieval:
        """For a caller who waits, and so needs a place in the queue."""
        with self.places([url]) as (place,):
            async with self.queue.using(place):
                return await self.fetch_in_turn(url, **options)

    async def fetch_in_turn(
        self, url: str, seconds: float | None = None, **flags: Any
    ) -> Retrieval:
        # A site's Crawl-delay or Retry-After must not keep a place in the queue for ever.
        crawl = self._settings.crawl
        longest = max(_LEAST_DEADLINE_SECONDS, crawl.timeout_seconds * (crawl.max_retries + 2))
        seconds = min(seconds or longest, longest)
        at_once = asyncio.Semaphore(_FETCHES_PER_CONNECTION * crawl.concurrency)
        try:
            async with asyncio.timeout(seconds), self._turns.setdefault(site_named(url), at_once):
                return await self._client.fetch(url, **flags)
        except TimeoutError:
            message = f"The site gave no page in {seconds:g} seconds. Try again later."
            raise FetchError(message, Reason.TIMEOUT) from None

    async def read_upload(
        self, file: BinaryIO, name: str, **flags: Any
    ) -> tuple[Snapshot, Document]:
        settings = override(self._settings, **flags)
        with self.queue.places([_UPLOADS]) as (place,):
            # A file waits on disk for its turn.
            async with self.queue.using(place), self._upload_turns:
                snapshot = await asyncio.to_thread(read_file, file, name, "", MAX_UPLOAD_BYTES)
                if len(snapshot.body) > MAX_UPLOAD_BYTES:
                    message = f"{name} is larger than {MAX_UPLOAD_BYTES:,} bytes. Split it."
                    raise FetchError(message, Reason.TOO_LARGE)
                document = await self.runner.run(derive, (snapshot,), settings.extract.options())
        require_content(document, name)
        return snapshot, document

    def crawl(self, url: str, **options: Any) -> Crawl:
        return self._client.crawl(url, allow_private=self._settings.policy.allow_private, **options)

    async def may_fetch(self, url: str) -> bool:
        """Whether robots.txt allows it."""
        robots = (await self.policy(url)).robots
        return robots.mode != "respect" or robots.verdict is not Verdict.DISALLOWED_EXPLICIT

    async def policy(self, url: str) -> Policy:
        return await self._client.policy(url)
