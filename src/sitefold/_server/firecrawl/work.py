"""What Firecrawl's routes do."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import aclosing
from functools import partial
from typing import BinaryIO

from sitefold._jobs.crawl import Crawl
from sitefold._model.errors import FetchError, PageError, SitefoldError, UsageError
from sitefold._model.reasons import Reason
from sitefold._model.report import Outcome
from sitefold._model.retrieval import Retrieval
from sitefold._model.tasks import run_together
from sitefold._model.urls import site_of, typed_url, without_login
from sitefold._server.firecrawl.coverage import Coverage
from sitefold._server.firecrawl.jobs import Job, Jobs, Problem
from sitefold._server.firecrawl.pages import ReadPage, error_page, json_page, page_data
from sitefold._server.firecrawl.requests import (
    BatchJobRequest,
    CrawlRequest,
    MapRequest,
    PageRequest,
    ScrapeOptions,
)
from sitefold._server.firecrawl.responses import Link, MapResult, PageData
from sitefold._server.live import LiveFetcher, site_named
from sitefold._server.problems import as_request_error

_BATCH_AT_ONCE = 8
# A map reads pages for this long. The URLs found by then are listed without being read.
_MAP_READING_SECONDS = 5
_MAP_SECONDS = 120
# A URL with one of these reasons is not listed under a job's errors.
_NO_PROBLEMS = {
    *(Reason.PUBLISHED, Reason.REDIRECTED, Reason.OFF_SITE, Reason.OUT_OF_SCOPE),
    *(Reason.EXCLUDED, Reason.LIMIT, Reason.MAX_DEPTH),
}


class Work:
    def __init__(self, live: LiveFetcher, jobs: Jobs) -> None:
        self._live = live
        self._jobs = jobs

    async def scrape(self, request: PageRequest) -> PageData:
        _require_address(request.url)
        try:
            page = await _read(
                self._live.fetch(request.url, seconds=request.seconds, **request.flags())
            )
        except PageError as error:
            if (failed := error_page(error)) is None:
                raise
            page = failed
        return await page_data(page, request.url, request, self._live.runner)

    async def parse(self, file: BinaryIO, name: str, options: ScrapeOptions) -> PageData:
        if options.wait_for:
            raise UsageError("An upload is not rendered: leave waitFor out.")
        try:
            async with asyncio.timeout(options.seconds):
                snapshot, document = await self._live.read_upload(file, name, **options.flags())
        except TimeoutError:
            raise FetchError(f"{name} was not read within the timeout.", Reason.TIMEOUT) from None
        return await page_data(
            ReadPage("", document, (snapshot,)), name, options, self._live.runner
        )

    def start_batch(self, request: BatchJobRequest) -> tuple[Job, list[str]]:
        """The job, and the invalid URLs that were left out of it."""
        urls = list(filter(_is_address, request.urls))
        invalid = [url for url in request.urls if not _is_address(url)]
        if invalid and not (urls and request.ignore_invalid_urls):
            _require_address(invalid[0])
        job = self._jobs.start(
            site_named(urls[0]), partial(self._batch, request, urls, request.max_concurrency, 0)
        )
        job.expected = len(urls)
        return job, invalid

    def start_crawl(self, request: CrawlRequest) -> Job:
        _require_address(request.url)
        read = self._crawl_listed if request.sitemap == "only" else self._crawl
        work = partial(read, request, Coverage(request))
        return self._jobs.start(site_named(request.url), work)

    async def map_site(self, request: MapRequest) -> MapResult:
        _require_address(request.url)
        seconds = min((request.timeout or float("inf")) / 1000, _MAP_SECONDS)
        with self._live.places([request.url]) as (place,):
            try:
                async with self._live.queue.using(place), asyncio.timeout(seconds):
                    return await self._map(request, min(_MAP_READING_SECONDS, seconds / 3))
            except TimeoutError:
                message = f"The site was not mapped in {seconds:g} seconds. Try again later."
                raise FetchError(message, Reason.TIMEOUT) from None

    async def _batch(
        self, request: ScrapeOptions, urls: list[str], at_once: int | None, delay: float, job: Job
    ) -> None:
        problems: list[Problem] = []
        job.problems = problems.copy
        waiting, flags = iter(urls), request.flags()

        async def work() -> None:
            for url in waiting:
                try:
                    page = await _read(self._live.fetch_in_turn(url, request.seconds, **flags))
                    data = await page_data(page, url, request, self._live.runner)
                except UsageError:
                    # An option is wrong, and would be so for every URL.
                    raise
                except SitefoldError as error:
                    problems.append((url, as_request_error(error).reason, str(error)))
                    job.expected -= 1
                else:
                    job.add(data.to_json())
                await asyncio.sleep(delay)

        at_once = 1 if delay else min(at_once or _BATCH_AT_ONCE, _BATCH_AT_ONCE)
        await run_together(work, at_once)
        if not job.pages:
            raise SitefoldError(f"No URL gave a page. {problems[0][2]}")

    async def _crawl_listed(self, request: CrawlRequest, coverage: Coverage, job: Job) -> None:
        """The start and what the sitemaps list. With nothing in scope, a crawl only reads those."""
        crawl = self._live.crawl(request.url, in_scope=lambda url, start: False, llms="disabled")
        start, *_ = [page.url async for page in crawl]
        listed = (url for url in sorted(crawl.listed) if site_of(url) == site_of(start))
        urls = dict.fromkeys(url for url in (start, *listed) if coverage(url, start))
        if not urls:
            raise SitefoldError("The sitemaps list no page that the options allow.")
        job.expected = min(len(urls), request.limit)
        wanted, delay = list(urls)[: request.limit], request.delay or 0
        await self._batch(request.scrape_options, wanted, request.max_concurrency, delay, job)

    async def _crawl(self, request: CrawlRequest, coverage: Coverage, job: Job) -> None:
        def progress(phase: str, done: int, total: int) -> None:
            job.expected = min(job.pages + total - done + 1, request.limit)

        options = request.scrape_options
        crawl = self._live.crawl(
            request.url,
            in_scope=coverage,
            progress=progress,
            # The start is read for its links, even if the paths leave it out.
            limit=request.limit + (not coverage.matches(typed_url(request.url))),
            max_depth=request.max_discovery_depth,
            use_sitemap=request.sitemap != "skip",
            delay=request.delay,
            concurrency=request.max_concurrency and min(request.max_concurrency, _BATCH_AT_ONCE),
            **options.flags(),
        )
        job.problems = partial(_problems, crawl)
        async with aclosing(crawl.__aiter__()) as pages:
            async for page in pages:
                if coverage.matches(page.url) and job.pages < request.limit:
                    read = ReadPage(page.url, page.document, page.snapshots)
                    job.add((await page_data(read, page.url, options, self._live.runner)).to_json())
        if not job.pages:
            raise SitefoldError("No page was found that includePaths and excludePaths allow.")

    async def _map(self, request: MapRequest, reading_seconds: float) -> MapResult:
        is_listed_only = request.sitemap == "only"
        covered = CrawlRequest.model_construct(
            url=request.url, ignore_query_parameters=request.ignore_query_parameters
        )
        crawl = self._live.crawl(
            request.url,
            in_scope=Coverage(covered),
            limit=1 if is_listed_only else None if request.search else request.limit,
            use_sitemap=request.sitemap != "skip",
            llms="disabled",
        )
        timer = asyncio.get_running_loop().call_later(reading_seconds, crawl.stop)
        try:
            links = [
                Link(url=page.url, title=page.title, description=page.document.description or None)
                async for page in crawl
            ]
        finally:
            timer.cancel()
        unread = [entry.url for entry in crawl.urls if entry.reason is Reason.LIMIT]
        links += (Link(url=url) for url in unread)
        if is_listed_only:
            listed = crawl.listed
            links = [link for link in links if link.url in listed]
        allowed = await self._allowed(_best(links, request.search), request.limit)
        warning = f"{len(unread):,} pages were not read, and may link to more."
        return MapResult(links=allowed, warning=warning if unread and not is_listed_only else None)

    async def _allowed(self, links: list[Link], limit: int) -> list[Link]:
        allowed: list[Link] = []
        for link in links:
            if len(allowed) < limit and await self._live.may_fetch(link.url):
                allowed.append(link)
        return allowed


async def _read(fetching: Awaitable[Retrieval]) -> ReadPage:
    try:
        page = await fetching
    except PageError as error:
        if data := json_page(error):
            return data
        raise
    return ReadPage(page.url, page.document, page.snapshots)


def _is_address(url: str) -> bool:
    """Firecrawl takes a bare host name too, but not a single word or a path."""
    site = site_named(url)
    return bool(site) and ("://" in url or (url.strip()[0].isalnum() and bool({*".:"} & {*site})))


def _require_address(url: str) -> None:
    if not _is_address(url):
        raise UsageError(
            f"{without_login(url)!r} is not a web address: give one like https://example.com/docs/"
        )


def _problems(crawl: Crawl) -> Iterator[Problem]:
    for url, outcome, reason, detail, _ in crawl.urls:
        if outcome is Outcome.FAILED or reason not in _NO_PROBLEMS:
            yield url, reason, detail or reason


def _best(links: list[Link], search: str) -> list[Link]:
    words = search.casefold().split()

    def score(link: Link) -> int:
        text = f"{link.url} {link.title or ''} {link.description or ''}".casefold()
        return sum(word in text for word in words)

    return sorted(filter(score, links), key=score, reverse=True) if words else links
