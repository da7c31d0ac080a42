"""A site's pages as they come, with no mirror."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, replace
from itertools import islice

from sitefold._crawl.context import Context
from sitefold._crawl.crawler import crawl_site
from sitefold._crawl.duplicates import find_duplicates
from sitefold._crawl.steering import Steering
from sitefold._model.document import Document
from sitefold._model.errors import UsageError
from sitefold._model.ledger import Ledger
from sitefold._model.page import PublishedProvenance
from sitefold._model.reasons import Reason
from sitefold._model.report import Outcome, UrlOutcome
from sitefold._model.snapshot import Snapshot
from sitefold._store.records import Copy


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawledPage:
    url: str
    document: Document
    provenance: PublishedProvenance
    snapshots: tuple[Snapshot, ...] = field(repr=False)
    """The page's response, then the Markdown or rendered HTML that replaced its text, if any."""

    @property
    def title(self) -> str:
        return self.document.title

    @property
    def markdown(self) -> str:
        return self.document.markdown


class Crawl:
    """Iterate over it once, with `async for`. It runs only a few pages ahead of the loop."""

    def __init__(
        self,
        start: str,
        opening: Callable[[], AbstractAsyncContextManager[Context]],
        steering: Steering,
        tasks: set[asyncio.Task[None]],
    ) -> None:
        """`tasks` holds the crawl while it runs, so that its Client can end it."""
        self._start = start
        self._opening = opening
        self._steering = steering
        self._tasks = tasks
        self._found = steering.found
        self._has_begun = False
        self._pages: asyncio.Queue[CrawledPage | None] = asyncio.Queue()
        self._given: Ledger[str] = Ledger()
        """The URL under which each content was given."""

    @property
    def urls(self) -> tuple[UrlOutcome, ...]:
        """What has become of each URL so far."""
        return tuple(self._found.outcomes())

    @property
    def failed(self) -> tuple[UrlOutcome, ...]:
        return tuple(entry for entry in self.urls if entry.outcome is Outcome.FAILED)

    @property
    def listed(self) -> frozenset[str]:
        """The URLs in the site's sitemaps, which are read once its links have run out."""
        return frozenset(self._found.listed)

    def stop(self) -> None:
        """End as if at the limit: the URLs that were not reached are entered in `urls`."""
        self._steering.is_stopped = True

    async def __aiter__(self) -> AsyncGenerator[CrawledPage]:
        if self._has_begun:
            raise UsageError("A crawl can be read only once: call client.crawl again.")
        self._has_begun = True
        task = asyncio.create_task(self._run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: self._pages.put_nowait(None))
        try:
            while page := await self._pages.get():
                yield page
                self._pages.task_done()
            if task.cancelled():
                raise UsageError("The Client was closed before its crawl ended.")
            task.result()
        finally:
            if not task.cancelling():
                task.cancel()
            await asyncio.wait([task])

    async def _run(self) -> None:
        found = self._found
        admitted: deque[Copy] = deque()
        async with self._opening() as context:

            async def hand_over() -> None:
                while admitted:
                    page = admitted.popleft()
                    # A page that names another as canonical waits to see whether that one comes.
                    if found.pages[page.url].canonical in (None, page.url):
                        await self._give(context, page)

            self._steering.hand_over = hand_over
            await crawl_site(context, 1, [self._start], (), {}, admitted.append, self._steering)
            await hand_over()
            await self._give_the_rest(context)
        if failed := self.failed:
            examples = ", ".join(f"{url} ({why})" for url, _, why, *_ in islice(failed, 3))
            context.notify(f"{len(failed):,} URLs could not be fetched, such as {examples}.")
        if not self._given:
            start = found.landing(found.starts[0])
            reason, detail = found.failed.get(start) or found.skipped.get(start, (Reason.EMPTY, ""))
            raise found.failure(
                f"Found no page. {start} was left out as {reason}. {detail}".strip()
            )

    async def _give_the_rest(self, context: Context) -> None:
        found = self._found
        duplicates = dict(find_duplicates(found.pages, found.starts, found.landing))
        stand_ins = {duplicates[url]: url for url in self._given.values() if url in duplicates}
        for url, candidate in found.pages.items():
            if self._given.get(candidate.content_key) == url:
                continue
            original = duplicates.get(url, url)
            if (original := stand_ins.get(original, original)) != url:
                found.forward(url, original, Reason.DUPLICATE)
            else:
                await self._give(context, context.store.copy(url))

    async def _give(self, context: Context, page: Copy) -> None:
        store, settings, found = context.store, context.settings, self._found
        if page.content_key in self._given:
            return
        if not page.markdown_size:
            found.skip(page.url, Reason.EMPTY)
        elif page.word_count < settings.extract.min_content_words:
            found.skip(page.url, Reason.TOO_SHORT)
        elif len(self._given) == settings.crawl.max_pages:
            found.skip(page.url, Reason.LIMIT)
        else:
            self._given[page.content_key] = page.url
            self._pages.put_nowait(
                CrawledPage(
                    url=page.url,
                    document=replace(store.document(page.url), outlinks=page.links),
                    provenance=page.provenance,
                    snapshots=store.responses(page.url, page.provenance.source_hash),
                )
            )
            await self._pages.join()
