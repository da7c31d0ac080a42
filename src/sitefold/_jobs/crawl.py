"""A streaming crawl: yields a site's pages as they are fetched, and writes no mirror."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from itertools import islice

from sitefold._crawl.catalogue import Catalogue
from sitefold._crawl.context import Context
from sitefold._crawl.crawler import crawl_site
from sitefold._crawl.evidence import Texts
from sitefold._crawl.publishing import judge
from sitefold._crawl.steering import Steering
from sitefold._jobs.whole_site import lack_of_text
from sitefold._model.document import Document, public
from sitefold._model.errors import UsageError
from sitefold._model.ledger import Ledger, Packed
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
    set_aside: bool = False
    """It may be only a listing or a tool."""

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
        self._given: Ledger[None] = Ledger()

    @property
    def urls(self) -> tuple[UrlOutcome, ...]:
        """The outcome of each URL so far."""
        return tuple(self._found.outcomes())

    @property
    def failed(self) -> tuple[UrlOutcome, ...]:
        return tuple(entry for entry in self.urls if entry.outcome is Outcome.FAILED)

    @property
    def listed(self) -> frozenset[str]:
        """The URLs in the site's sitemaps, which are read once its links have run out."""
        return frozenset(self._found.listed)

    def stop(self) -> None:
        """End as if at the limit. `urls` then lists the URLs that were not reached."""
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
        sure = self._steering.sure
        async with self._opening() as context:

            async def hand_over() -> None:
                while sure:
                    await self._give(context, sure.popleft())

            self._steering.hand_over = hand_over
            await crawl_site(context, 1, [self._start], (), {}, steering=self._steering)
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
        """The possible duplicates and listings, which could not be judged until the end."""
        found = self._found
        rest = Packed(url for url in found.pages if url not in self._given)
        texts = Texts(context.store, is_final=True)
        for url, verdict in Packed(judge(rest, Catalogue.of(found.pages), texts, found.landing)):
            found.enter(url, verdict)
        for url in filter(found.pages.__contains__, rest):
            await self._give(context, context.store.copy(url))

    async def _give(self, context: Context, page: Copy) -> None:
        store, settings, found = context.store, context.settings, self._found
        if reason := lack_of_text(page, settings):
            found.skip(page.url, reason)
        elif len(self._given) == settings.crawl.max_pages:
            found.skip(page.url, Reason.LIMIT)
        else:
            self._given[page.url] = None
            self._pages.put_nowait(
                CrawledPage(
                    url=page.url,
                    document=public(store.document(page.url), outlinks=page.links),
                    provenance=page.provenance,
                    snapshots=store.responses(page.url, page.provenance.source_hash),
                    set_aside=page.url in found.set_aside,
                )
            )
            await self._pages.join()
