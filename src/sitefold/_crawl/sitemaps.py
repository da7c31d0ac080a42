"""The pages that a site lists in its sitemaps, its feeds, its llms.txt and its list of pages."""

import re
from collections import deque
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from sitefold._crawl.context import Context
from sitefold._formats.sitemap import MAX_SITEMAP_BYTES, Sitemap, parse_sitemap
from sitefold._model.document import Document
from sitefold._model.errors import PageError
from sitefold._model.fingerprint import content_key
from sitefold._model.reasons import FAILURES, REFUSALS, Reason
from sitefold._model.settings import SourceSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url, origin_of, site_of
from sitefold._software.actions import possible_action_in
from sitefold._software.known import software_named
from sitefold._software.record import Software
from sitefold._store.records import Copy

MAX_SITEMAPS = 5000
MAX_SITEMAPS_TO_COUNT = 10

Pages = Iterable[str]


class Sitemaps:
    """`only_to_count` reads just enough to say how many pages a limit has cut off."""

    def __init__(self, context: Context, *, only_to_count: bool) -> None:
        self._context = context
        self._only_to_count = only_to_count
        self._once_read = set(context.store.meta("sitemaps", list[str]) or ())
        self.are_incomplete = False
        """Some file could not be fetched, so what it lists is unknown."""
        self.catch_alls: set[str] = set()
        """The content keys of the pages that came in place of a sitemap that is not there."""

    async def read(self, starts: Collection[Copy], roots: Sequence[str]) -> AsyncIterator[Pages]:
        store, retriever = self._context.store, self._context.retriever
        if self._context.settings.source.use_sitemap:
            named = await self._named(roots)
            guessed = _guessed(starts, roots, has_named=bool(named))
            async for listed in self._sitemaps(named, guessed):
                yield listed
            with store.transaction():
                store.put_meta("sitemaps", sorted(self._once_read))
            for page in () if self._only_to_count else starts:
                async for listed in self._page_list(page):
                    yield listed
        for page in starts:
            index = await retriever.site_index(page.url, self._context.access)
            if index.file:
                yield (link.url for link in index.file.links)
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

    async def _sitemaps(self, named: list[str], guessed: Iterable[str]) -> AsyncIterator[Pages]:
        """Yield the pages of each sitemap, following sitemap indexes."""
        expected = set(named)
        queue = deque(dict.fromkeys((*named, *guessed)))
        seen = set(queue)
        for done in range(MAX_SITEMAPS_TO_COUNT if self._only_to_count else MAX_SITEMAPS):
            if not queue:
                return
            self._context.progress("Reading sitemaps", done, done + len(queue))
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
            yield sitemap.pages
        if queue and not self._only_to_count:
            self._context.notify(
                f"The site has over {MAX_SITEMAPS:,} sitemaps; the rest were not read."
            )
            self.are_incomplete = True

    async def _page_list(self, start: Copy) -> AsyncIterator[Pages]:
        """A wiki's own list of all its pages."""
        software = software_named(start.link_notes.software)
        rules = (rule for rule in software.page_list if re.search(rule[0], start.url))
        queue = deque(re.sub(*rule, start.url, count=1) for rule in islice(rules, 1))
        seen = set(queue)
        while queue and len(seen) <= MAX_SITEMAPS:
            self._context.progress("Reading sitemaps", len(seen) - len(queue), len(seen))
            url = queue.popleft()
            try:
                document = await self._read(await self._reply(url))
            except PageError as error:
                self.are_incomplete |= error.reason in FAILURES
                continue
            parts = [part for part in _further_parts(document, url, software) if part not in seen]
            queue += parts
            seen.update(parts)
            links = (document.outlinks[place] for place in document.link_notes.in_content)
            yield [link for link in links if not re.search(software.tools, link)]

    async def _reply(self, url: str) -> Snapshot:
        context = self._context
        return await context.retriever.download(url, context.access, max_bytes=MAX_SITEMAP_BYTES)

    async def _read(self, reply: Snapshot) -> Document:
        options = replace(self._context.settings.extract.options(), for_build=True)
        return await self._context.retriever.reader.derive((reply,), options)

    async def _download(self, url: str) -> tuple[str, Sitemap]:
        reply = await self._reply(url)
        try:
            return reply.url, parse_sitemap(reply.body, reply.url)
        except PageError:
            # HTML here is the site's catch-all page, unless a redirect led to a real page.
            if reply.kind == "html" and not reply.redirects and url.endswith("/sitemap.xml"):
                with suppress(PageError):
                    self.catch_alls.add(content_key((await self._read(reply)).markdown, reply.url))
            raise

    def _note_failure(self, url: str, error: PageError, *, is_expected: bool) -> None:
        """A guessed sitemap may well be refused. It is an outage if an earlier build read it."""
        if error.reason in REFUSALS:
            is_outage = is_expected or url in self._once_read
            self.are_incomplete |= bool(self._context.store.meta("from mirror", bool))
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


def _further_parts(page_list: Document, url: str, software: Software) -> list[str]:
    parts = (link for link in page_list.outlinks if re.search(software.page_list_parts, link))
    return [p for p in parts if site_of(p) == site_of(url) and not possible_action_in(p)]


def _guessed(starts: Collection[Copy], roots: Sequence[str], *, has_named: bool) -> list[str]:
    sitemaps = [f"{base}sitemap.xml" for root in roots for base in (f"{origin_of(root)}/", root)]
    feeds = [feed for page in starts for feed in page.feeds if site_of(feed) == site_of(page.url)]
    own = (software_named(page.link_notes.software).sitemap for page in starts if not has_named)
    return sitemaps + [root + name for name in own if name for root in roots] + feeds
