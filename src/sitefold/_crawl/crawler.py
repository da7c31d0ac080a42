"""Walks a site: first its links, breadth first, then the pages that it only lists."""

from collections.abc import AsyncIterator, Callable, Sequence

from sitefold._crawl.admission import Admission
from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._crawl.frontier import Frontier, Target
from sitefold._crawl.listings import Listings
from sitefold._crawl.scope import Scope
from sitefold._crawl.traps import Traps
from sitefold._crawl.visits import CrawlAnswer, CrawlVisitor
from sitefold._model.reasons import Reason
from sitefold._outline.variants import Variants
from sitefold._retrieve.site_markdown.matching import pages_of
from sitefold._store.records import Copy

MAX_START_REFRESHES = 5
VISITS_PER_CONNECTION = 6


class Crawler:
    """`files` are the URLs of a folder's pages, which are known without being linked."""

    def __init__(
        self, context: Context, run: int, files: Sequence[str], on_page: Callable[[Copy], None]
    ) -> None:
        self._context = context
        self._limits = context.settings.crawl
        self._files = files
        self._on_page = on_page
        self._scope = Scope(self._limits)
        self._traps = Traps(depth_is_bounded=self._limits.max_depth is not None or bool(files))
        self._visitor = CrawlVisitor(context, run)
        self._frontier = Frontier(self._visit, VISITS_PER_CONNECTION * self._limits.concurrency)
        self._variants: Variants | None = None
        self._found = Findings()
        self._seen: set[str] = set()
        self._start_pages: dict[str, Copy] = {}
        self._admitted = Admission(
            context.settings, self._found, self._start_pages, self._scope.respell
        )
        self._twins: dict[str, str] = {}
        self._possible_twins: list[Target] = []
        self._visited = 0
        self._links_are_missing = False

    async def crawl(self, starts: Sequence[str]) -> Findings:
        try:
            await self._begin(starts)
            await self._drain()
            async for url, depth in self._unlinked():
                self._offer(url, depth)
            await self._drain()
            await self._drain_possible_twins()
            if self._links_are_missing:
                # Only a complete crawl can tell that a page is no longer reached.
                for url in self._context.store.published():
                    self._offer(url, self._limits.max_depth or 0, insist=True)
                await self._drain()
                await self._drain_possible_twins()
        finally:
            left = await self._frontier.abandon()
        for url in left:
            if url not in self._found.pages:
                self._found.skip(url, Reason.LIMIT)
        self._found.variants = self._variants.found if self._variants else ()
        return self._found

    async def _begin(self, starts: Sequence[str]) -> None:
        """Start URLs go one by one, since where each lands decides the scope."""
        answers = [(url, await self._enter(url)) for url in dict.fromkeys(starts)]
        pages = [answer.copy for _, (_, answer) in answers if answer.copy]
        for url, (_, answer) in answers:
            if answer.reason is Reason.LOGIN_REQUIRED or not (pages or self._files):
                self._found.note(url, answer)
                raise self._found.failure(_cannot_start(url, answer))
        self._start_pages.update((page.url, page) for page in pages)
        self._found.starts = list(self._start_pages) or [starts[0]]
        if not self._limits.all_variants:
            self._variants = Variants(self._found.starts)
        self._seen.update(url for _, (url, _) in answers)
        for _, (url, answer) in answers:
            if answer.reason and not answer.copy and not self._files:
                self._context.notify(_cannot_start(url, answer))
            self._take(Target(url, 0), answer)

    async def _enter(self, asked: str) -> tuple[str, CrawlAnswer]:
        url = asked
        for _ in range(MAX_START_REFRESHES):
            if reason := self._scope.exclusion(url):
                answer = CrawlAnswer(
                    None, reason, f"it is {reason.replace('_', ' ')}. Check the filters."
                )
                break
            answer = await self._visitor.visit(url, self._scope.exclusion, is_start=True)
            target = answer.copy and answer.copy.refresh
            if not target or target in self._seen or target == url or self._files:
                break
            self._seen.add(url)
            self._found.forward(url, target, Reason.REDIRECTED)
            url = target
        self._scope.add_start(asked, answer.copy.url if answer.copy else url)
        return url, answer

    async def _visit(self, url: str) -> CrawlAnswer:
        return await self._visitor.visit(url, self._scope.refusal)

    async def _drain(self) -> None:
        limit = self._limits.max_pages
        while self._frontier and (limit is None or len(self._admitted) < limit):
            room = None if limit is None else limit - len(self._admitted)
            self._take(*await self._frontier.next(room))
            self._context.progress("Fetching", self._visited, self._visited + len(self._frontier))

    async def _drain_possible_twins(self) -> None:
        """A link to Markdown waits until the end, when it is known whether its page has it."""
        while self._possible_twins:
            targets, self._possible_twins = self._possible_twins, []
            for target in targets:
                if page := self._twins.get(target.url):
                    self._found.forward(target.url, page, Reason.DUPLICATE)
                else:
                    self._frontier.add(target)
            await self._drain()

    async def _unlinked(self) -> AsyncIterator[tuple[str, int]]:
        """Listed pages. No count of links leads to them, so they lie beyond any --max-depth."""
        depth = (self._limits.max_depth or 0) + 1
        for url in self._files:
            yield url, depth
        if self._limits.max_depth == 0:
            return
        only_to_count = self._limits.max_depth is not None or bool(self._frontier)
        listings = Listings(self._context, only_to_count=only_to_count)
        async for listing in listings.read(self._start_pages.values(), self._scope.roots):
            for url in listing.pages:
                if listing.sitemap:
                    self._found.sitemaps.setdefault(self._scope.respell(url), listing.sitemap)
                yield url, depth
        self._links_are_missing |= listings.are_incomplete and self._limits.max_depth is None
        self._found.catch_alls = listings.catch_alls

    def _take(self, target: Target, answer: CrawlAnswer) -> None:
        self._visited += 1
        found, page = self._found, answer.copy
        found.note(target.url, answer)
        if answer.failed and (page is None or not page.validators):
            self._links_are_missing = True
        if page is None or page.url in found.pages:
            return
        if answer.failed and page.url != target.url:
            # Only a redirect may have failed, so the page that it led to is asked for itself.
            self._offer(page.url, target.depth)
            return
        self._seen.add(page.url)
        found.skipped.pop(page.url, None)
        if self._variants:
            navigation = self._context.store.navigation(page.url)
            self._variants.learn(page.url, navigation, page.language, page.links)
        if page.refresh and page.refresh != page.url:
            found.forward(page.url, page.refresh, Reason.REDIRECTED)
            self._offer(page.refresh, target.depth)
            return
        self._admit(page, target.depth)
        self._follow(page, target)

    def _admit(self, page: Copy, depth: int) -> None:
        if candidate := self._admitted.admit(page):
            self._on_page(page)
            if page.markdown_alternate:
                self._twins[page.markdown_alternate] = page.url
            if candidate.canonical:
                self._offer(candidate.canonical, depth)

    def _follow(self, page: Copy, target: Target) -> None:
        links = [url for link in page.links if link not in self._seen and (url := self._new(link))]
        traps = self._traps.judge(target.url, target.depth, page, links)
        for url in links:
            if url in traps:
                self._found.skip(url, Reason.TRAP, traps[url])
            else:
                self._queue(Target(url, target.depth + 1))

    def _offer(self, link: str, depth: int, *, insist: bool = False) -> None:
        if insist and self._found.skipped.get(link, (None,))[0] is Reason.MAX_DEPTH:
            self._seen.discard(link)
        if url := self._new(link):
            self._queue(Target(url, depth))

    def _new(self, link: str) -> str | None:
        """The URL to request for a link, unless it was seen before or is refused now."""
        url = self._scope.respell(link)
        if url != link and link not in self._seen:
            self._seen.add(link)
            self._found.forward(link, url, Reason.DUPLICATE)
        if url in self._seen:
            return None
        reason = self._scope.refusal(url)
        if reason is None and self._variants and self._variants.excludes(url):
            reason = Reason.OTHER_VARIANT
        if reason is None:
            return url
        self._seen.add(url)
        self._found.skip(url, reason)
        return None

    def _queue(self, target: Target) -> None:
        if target.url in self._seen:
            return
        self._seen.add(target.url)
        self._found.skipped.pop(target.url, None)
        if self._limits.max_depth is not None and target.depth > self._limits.max_depth:
            self._found.skip(target.url, Reason.MAX_DEPTH)
        elif pages_of(target.url):
            self._possible_twins.append(target)
        else:
            self._frontier.add(target)


def _cannot_start(url: str, answer: CrawlAnswer) -> str:
    if answer.reason is Reason.PRIVATE_ADDRESS:
        return (
            f"Cannot start at {url}: it redirects to a private address, and only the origin that "
            "you name may be one. Name the address that it leads to as the start URL."
        )
    return f"Cannot start at {url}: {answer.detail}"
