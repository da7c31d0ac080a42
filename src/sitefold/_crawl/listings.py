"""The pages that a site lists in its sitemaps, its feeds and its llms.txt."""

from collections import deque
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sitefold._crawl.context import Context
from sitefold._crawl.copies import content_key
from sitefold._formats.sitemap import MAX_SITEMAP_BYTES, Sitemap, parse_sitemap
from sitefold._model.errors import PageError
from sitefold._model.reasons import FAILURES, REFUSALS, Reason
from sitefold._model.settings import SourceSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url, origin_of, site_of
from sitefold._store.records import Copy

MAX_SITEMAPS = 5000
MAX_SITEMAPS_TO_COUNT = 10


class Listing(NamedTuple):
    pages: tuple[str, ...]
    sitemap: str = ""


class Listings:
    """`only_to_count` reads just enough to say how many pages a limit has cut off."""

    def __init__(self, context: Context, *, only_to_count: bool) -> None:
        self._context = context
        self._only_to_count = only_to_count
        self._once_read = set(context.store.meta("sitemaps", list[str]) or ())
        self.are_incomplete = False
        """Some file could not be fetched, so what it lists is unknown."""
        self.catch_alls: set[str] = set()
        """The content keys of the pages that came in place of a sitemap that is not there."""

    async def read(self, starts: Collection[Copy], roots: Sequence[str]) -> AsyncIterator[Listing]:
        store, retriever = self._context.store, self._context.retriever
        if self._context.settings.source.use_sitemap:
            named = await self._named(roots)
            async for listing in self._sitemaps(named, _guessed(starts, roots)):
                yield listing
            with store.transaction():
                store.put_meta("sitemaps", sorted(self._once_read))
        for page in starts:
            index = await retriever.site_index(page.url, self._context.access)
            if index.file:
                yield Listing(tuple(link.url for link in index.file.links))
            self.are_incomplete |= index.is_uncertain

    async def _named(self, roots: Sequence[str]) -> list[str]:
        configured = self._context.settings.source.sitemap_path
        named: list[str | None] = []
        for root in roots:
            rules = await self._context.retriever.permissions.rules(root, self._context.access)
            named += (normalise_url(sitemap, root) for sitemap in rules.file.sitemaps)
            if configured not in ("", SourceSettings.sitemap_path):
                named.append(normalise_url(configured, f"{origin_of(root)}/"))
        return list(filter(None, named))

    async def _sitemaps(self, named: list[str], guessed: Iterable[str]) -> AsyncIterator[Listing]:
        """Each sitemap once, nested ones too."""
        expected = set(named)
        queue = deque(dict.fromkeys((*named, *guessed)))
        seen = set(queue)
        for _ in range(MAX_SITEMAPS_TO_COUNT if self._only_to_count else MAX_SITEMAPS):
            if not queue:
                return
            url = queue.popleft()
            try:
                landed, sitemap = await self._download(url)
            except PageError as error:
                self._note_failure(url, error, is_expected=url in expected)
                continue
            self._once_read.add(url)
            for child in sitemap.sitemaps:
                if child not in seen and site_of(child) in (site_of(url), site_of(landed)):
                    seen.add(child)
                    expected.add(child)
                    queue.append(child)
            yield Listing(sitemap.pages, url)
        if queue and not self._only_to_count:
            self._context.notify(
                f"The site has over {MAX_SITEMAPS:,} sitemaps; the rest were not read."
            )
            self.are_incomplete = True

    async def _download(self, url: str) -> tuple[str, Sitemap]:
        reply = await self._context.retriever.download(
            url, self._context.access, max_bytes=MAX_SITEMAP_BYTES
        )
        try:
            return reply.url, parse_sitemap(reply.body, reply.url)
        except PageError:
            # A redirect may well lead to a real page, such as a site map for people.
            if reply.kind == "html" and not reply.redirects and url.endswith("/sitemap.xml"):
                await self._note_catch_all(reply)
            raise

    async def _note_catch_all(self, reply: Snapshot) -> None:
        options = replace(self._context.settings.extract.options(), for_build=True)
        with suppress(PageError):
            document = await self._context.retriever.reader.derive((reply,), options)
            self.catch_alls.add(content_key(document.markdown, reply.url))

    def _note_failure(self, url: str, error: PageError, *, is_expected: bool) -> None:
        """It is no news that a guessed sitemap is refused, unless an earlier build read it."""
        if error.reason in REFUSALS:
            is_outage = is_expected or url in self._once_read
        elif error.reason is Reason.UNSUPPORTED_TYPE:
            is_outage = url in self._once_read
        else:
            is_outage = error.reason in FAILURES
        if is_outage or is_expected:
            self._context.notify(f"Could not read the sitemap {url}: {error}")
        if is_outage:
            self.are_incomplete = True
        else:
            self._once_read.discard(url)


def _guessed(starts: Collection[Copy], roots: Sequence[str]) -> list[str]:
    sitemaps = [f"{base}sitemap.xml" for root in roots for base in (f"{origin_of(root)}/", root)]
    feeds = [feed for page in starts for feed in page.feeds if site_of(feed) == site_of(page.url)]
    return sitemaps + feeds
