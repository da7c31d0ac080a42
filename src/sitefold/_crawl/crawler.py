"""Crawls a site: its links breadth first, then its sitemaps, then the URLs that were deferred."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from itertools import chain

from sitefold._crawl.catalogue import Entry
from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._crawl.frontier import Frontier, Target
from sitefold._crawl.harvest import Harvest
from sitefold._crawl.leads import Leads
from sitefold._crawl.rules import Rules
from sitefold._crawl.runs import keep_resumable
from sitefold._crawl.scope import Scope
from sitefold._crawl.sitemaps import Sitemaps
from sitefold._crawl.steering import Steering
from sitefold._crawl.visits import CrawlAnswer, CrawlVisitor
from sitefold._model.ledger import Ledger
from sitefold._model.links import LinkNotes, Login
from sitefold._model.reasons import FAILURES, REFUSALS, Reason
from sitefold._model.urls import origin_of
from sitefold._outline.variants import Variants
from sitefold._software.actions import command_in
from sitefold._software.url_kinds import UrlKind
from sitefold._store.records import Copy

MAX_START_REFRESHES = 5
VISITS_PER_CONNECTION = 6
VISITS_BETWEEN_HEARTBEATS = 200

# A sampled URL that ends in one of these says nothing about the rest of its pattern.
_INCONCLUSIVE = FAILURES | {Reason.NOT_FOUND, Reason.SOFT_404, Reason.ROBOTS_DISALLOWED}


async def crawl_site(
    context: Context,
    run: int,
    starts: Sequence[str],
    files: Sequence[str],
    outages: Mapping[str, str],
    on_page: Callable[[Copy], None] = lambda page: None,
    steering: Steering | None = None,
) -> Findings:
    """`files` are the URLs of a folder's pages, which are known without being linked.

    `outages` maps each URL that is known to show an outage notice to the evidence.
    """
    crawler = _Crawler(context, run, files, on_page, outages, steering or Steering())
    return await crawler.crawl(starts)


class _Crawler:
    def __init__(
        self,
        context: Context,
        run: int,
        files: Sequence[str],
        on_page: Callable[[Copy], None],
        outages: Mapping[str, str],
        steering: Steering,
    ) -> None:
        self._context = context
        self._limits = context.settings.crawl
        self._files = files
        self._on_page = on_page
        self._steering = steering
        self._found = steering.found
        self._found.has_credentials = context.has_credentials
        self._scope = Scope(self._limits, steering.in_scope)
        self._rules = Rules(
            context.settings, self._scope, context.has_credentials, context.is_folder
        )
        self._leads = Leads(self._rules, self._found, context.store, context.access)
        self._visitor = CrawlVisitor(context, run, outages)
        at_once = steering.at_once or VISITS_PER_CONNECTION * self._limits.concurrency
        self._frontier = Frontier(self._visit, at_once)
        self._harvest = Harvest(context, self._scope, self._found, self._leads.samples)
        self._markdown_owners: Ledger[str] = Ledger()
        self._visited = 0
        self._links_are_missing = False

    async def crawl(self, starts: Sequence[str]) -> Findings:
        found, leads, store = self._found, self._leads, self._context.store
        try:
            await self._begin(starts)
            await self._drain()
            while self._harvest.review() and leads.queue_samples(only_open=True):
                await self._drain()
            async for target in self._unlinked():
                leads.offer(target, is_listed=True)
            await self._drain_all()
            if self._links_are_missing:
                # Only a complete crawl can tell that a page is no longer reached.
                for url in store.published():
                    leads.insist(Target(url, self._limits.max_depth or 0))
                await self._drain_all()
            elif not self._is_full():
                with store.transaction():
                    store.put_meta("from mirror", False)
        finally:
            left = await self._frontier.abandon()
        for target in chain(left, leads.ready, leads.finish()):
            if target.url not in found.pages:
                found.skip(target.url, Reason.LIMIT)
        found.variants = self._rules.variants.found if self._rules.variants else ()
        return found

    def _keep_published(self) -> bool:
        """Queue the last build's pages that a guess has skipped. False if there are none.

        They come last, so that a rebuild keeps a clean build's order. Sampling ends here, or each
        rebuild would reach a little further than the one before.
        """
        targets = self._leads.owed.take()
        self._leads.samples.is_over |= bool(targets) and not self._is_full()
        for target in targets:
            reason, detail = self._found.skipped.get(target.url, (None, ""))
            if reason is Reason.DOUBTFUL and (copy := self._context.store.find_copy(target.url)):
                self._take(target, CrawlAnswer(copy, reason, detail))
            else:
                self._leads.offer(target, is_listed=True)
        return bool(targets)

    async def _begin(self, starts: Sequence[str]) -> None:
        """Start URLs go one by one, since where each lands decides the scope."""
        answers = [(url, await self._enter(url)) for url in dict.fromkeys(starts)]
        pages = [answer.copy for _, (_, answer) in answers if answer.copy]
        for url, (_, answer) in answers:
            if answer.reason is Reason.LOGIN_REQUIRED or not (pages or self._files):
                self._found.note(url, answer)
                raise self._found.failure(_cannot_start(url, answer))
        self._start_at(pages, starts[0])
        for asked, (url, _) in answers:
            self._leads.reached(url)
            self._rules.caution.add_start(asked)
        for _, (url, answer) in answers:
            self._take_start(url, answer)

    def _take_start(self, url: str, answer: CrawlAnswer) -> None:
        if self._files and answer.reason is Reason.NOT_FOUND:
            return  # A folder need not have an index page.
        if not (answer.copy or self._files):
            self._context.notify(_cannot_start(url, answer))
        self._take(Target(url, 0), answer)

    def _start_at(self, pages: list[Copy], asked: str) -> None:
        self._harvest.starts.update((page.url, page) for page in pages)
        self._found.starts = list(self._harvest.starts) or [asked]
        self._leads.start_notes = pages[0].link_notes if pages else LinkNotes()
        if not self._limits.all_variants:
            self._rules.variants = Variants(self._found.starts)

    async def _enter(self, asked: str) -> tuple[str, CrawlAnswer]:
        """Visit a start URL, and follow its meta refreshes."""

        def admit(url: str) -> Reason | None:
            acts = url != asked and command_in(url) and not command_in(asked)
            return Reason.ACTION if acts else self._scope.exclusion(url)

        url = asked
        for _ in range(MAX_START_REFRESHES):
            if reason := admit(url):
                detail = f"it is {reason.replace('_', ' ')}. Check the filters."
                answer = CrawlAnswer(None, reason, detail)
                break
            await self._steering.take_turn()
            answer = await self._visitor.visit(url, admit, is_start=True)
            target = answer.copy and answer.copy.refresh
            if not target or target in self._leads or target == url or self._files:
                break
            self._leads.reached(url)
            self._found.forward(url, target, Reason.REDIRECTED)
            url = target
        self._scope.add_start(asked, answer.copy.url if answer.copy else url)
        if answer.copy:
            self._scope.widen(asked, answer.copy.url, answer.copy.links)
        return url, answer

    async def _visit(self, url: str) -> CrawlAnswer:
        def admit(hop: str) -> Reason | None:
            if (reason := self._scope.refusal(hop)) or hop == url:
                return reason
            return self._rules.of_redirect(url, hop, self._leads.start_notes)

        await self._steering.take_turn()
        return await self._visitor.visit(url, admit)

    async def _drain(self) -> None:
        limit, steering = self._limits.max_pages, self._steering
        while True:
            if steering.hand_over:
                await steering.hand_over()
            if not self._frontier.add_all(self._leads.ready) or self._is_full():
                return
            room = steering.lookahead(self._visited)
            if limit is not None:
                room = min(room, limit - self._harvest.count)
            if answered := await self._frontier.next(room):
                self._take(*answered)
            self._context.progress("Fetching", self._visited, self._visited + len(self._frontier))

    def _is_full(self) -> bool:
        return self._steering.is_stopped or self._harvest.has_reached(self._limits.max_pages)

    async def _drain_all(self) -> None:
        """Empty the queue, and refill it with deferred URLs until none is due."""
        leads = self._leads
        while True:
            await self._drain()
            self._harvest.review()
            if not self._is_full() and leads.queue_samples():
                continue
            if leads.markdown_links:
                self._queue_markdown_links()
            elif not (leads.queue_trusted() or self._keep_published()):
                return

    def _queue_markdown_links(self) -> None:
        for target in self._leads.markdown_links.take():
            if page := self._markdown_owners.get(target.url):
                self._found.forward(target.url, page, Reason.DUPLICATE)
            else:
                self._leads.ready.append(target)

    async def _unlinked(self) -> AsyncIterator[Target]:
        """A folder's files and the sitemaps' URLs. They count as deeper than any --max-depth."""
        depth = (self._limits.max_depth or 0) + 1
        for url in self._files:
            yield Target(url, depth)
        if self._limits.max_depth == 0:
            return
        only_to_count = self._limits.max_depth is not None or bool(self._frontier)
        sitemaps = Sitemaps(self._context, only_to_count=only_to_count)
        async for listed in sitemaps.read(self._harvest.starts.values(), self._scope.roots):
            for url in listed:
                self._found.listed[self._scope.respell(url)] = None
                yield Target(url, depth)
        self._links_are_missing |= sitemaps.are_incomplete and self._limits.max_depth is None
        self._found.catch_alls = sitemaps.catch_alls

    def _take(self, target: Target, answer: CrawlAnswer) -> None:
        self._visited += 1
        if self._visited % VISITS_BETWEEN_HEARTBEATS == 0:
            keep_resumable(self._context.store)
        self._found.note(target.url, answer)
        self._links_are_missing |= self._hides_links(answer)
        if target.pattern and answer.reason in _INCONCLUSIVE and not answer.copy:
            self._leads.samples.excuse(target.pattern)
        page = answer.copy
        if page is None or page.url in self._found.pages:
            return
        if answer.failed and page.url != target.url:
            # It may be only the redirect that failed, so request the page by its own URL.
            self._leads.offer(target._replace(url=page.url))
            return
        if not answer.failed and self._found.login is not Login.ACTIVE:
            self._found.login = page.link_notes.login or self._found.login
        self._read(target, page)

    def _hides_links(self, answer: CrawlAnswer) -> bool:
        """Whether the page failed, and no stored copy can supply its links."""
        if answer.failed and not (answer.copy and answer.copy.validators):
            return True
        # It may be an unpublished hub page, whose links a state restored from the mirror lacks.
        return answer.reason in REFUSALS and bool(self._context.store.meta("from mirror", bool))

    def _read(self, target: Target, page: Copy) -> None:
        """Record a page that is new to this crawl, and follow its links."""
        leads = self._leads
        leads.reached(page.url)
        self._found.skipped.discard(page.url)
        switched = self._read_switches(page)
        if page.refresh and page.refresh != page.url:
            self._found.forward(page.url, page.refresh, Reason.REDIRECTED)
            leads.offer(target._replace(url=page.refresh))
            return
        if entry := self._harvest.add(target, page):
            self._note_page(target, page, entry)
        if not page.link_notes.is_tool:
            leads.follow(page, target)
        for url in switched:
            leads.offer(Target(url, target.depth + 1))

    def _note_page(self, target: Target, page: Copy, entry: Entry) -> None:
        self._on_page(page)
        if self._steering.hand_over and self._harvest.is_sure(entry):
            self._steering.sure.append(page)
        if page.markdown_alternate:
            self._markdown_owners[page.markdown_alternate] = page.url
        if entry.canonical:
            self._leads.offer(target._replace(url=entry.canonical))
        elif entry.kind is UrlKind.PAGE:
            self._leads.learn(page.url)

    def _read_switches(self, page: Copy) -> list[str]:
        """Learn the other versions and languages, or give their URLs if all are wanted."""
        if not (page.has_switches or page.url in self._harvest.starts):
            return []
        navigation = self._context.store.navigation(page.url)
        if self._rules.variants is None:
            return [switch.url for switch in navigation.switches]
        self._rules.variants.learn(page.url, navigation, page.language, page.links)
        return []


def _cannot_start(url: str, answer: CrawlAnswer) -> str:
    has_moved = bool(answer.target) and origin_of(answer.target) != origin_of(url)
    if answer.reason is Reason.PRIVATE_ADDRESS and has_moved:
        return (
            f"Cannot start at {url}: it redirects to a private address, and only the origin that "
            "you name may be one. Name the address that it leads to as the start URL."
        )
    return f"Cannot start at {url}: {answer.detail}"
