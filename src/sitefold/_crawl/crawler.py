"""Walks a site: its links, breadth first; the pages that it only lists; then its listings."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from itertools import chain

from sitefold._crawl.admission import Admission
from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._crawl.frontier import Frontier, Target
from sitefold._crawl.leads import Leads
from sitefold._crawl.own_words import OwnWords, extended_address
from sitefold._crawl.runs import keep_resumable
from sitefold._crawl.scope import Scope
from sitefold._crawl.sitemaps import Sitemaps
from sitefold._crawl.steering import Steering
from sitefold._crawl.visits import CrawlAnswer, CrawlVisitor
from sitefold._model.ledger import Ledger
from sitefold._model.links import Login
from sitefold._model.reasons import FAILURES, REFUSALS, Reason
from sitefold._outline.variants import Variants
from sitefold._software.actions import command_in
from sitefold._software.listings import Hint, hint_of
from sitefold._store.records import Copy

MAX_START_REFRESHES = 5
VISITS_PER_CONNECTION = 6
VISITS_BETWEEN_SIGNS_OF_LIFE = 200

# These say nothing about the other URLs of a shape.
_BY_CHANCE = FAILURES | {Reason.NOT_FOUND, Reason.SOFT_404, Reason.ROBOTS_DISALLOWED}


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

    `outages` are URLs whose answer is known to be a notice, each with the evidence.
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
        self._scope = Scope(self._limits, steering.in_scope)
        self._leads = Leads(context, self._scope, self._found)
        self._visitor = CrawlVisitor(context, run, outages)
        at_once = VISITS_PER_CONNECTION * self._limits.concurrency
        self._frontier = Frontier(self._visit, at_once, self._leads.turn)
        self._start_pages: dict[str, Copy] = {}
        self._admitted = Admission(context.settings, self._found, self._start_pages, self._scope)
        self._own_words = OwnWords(context.store, self._found, self._start_pages)
        self._unsure: Ledger[Target] = Ledger()
        """Possible listings, to be judged once the pages that they show have been read."""
        self._markdown_owners: Ledger[str] = Ledger()
        self._visited = 0
        self._links_are_missing = False

    async def crawl(self, starts: Sequence[str]) -> Findings:
        found, leads, store = self._found, self._leads, self._context.store
        try:
            await self._begin(starts)
            await self._drain()
            async for url, depth in self._unlinked():
                leads.offer(url, depth)
            await self._drain_all()
            if self._links_are_missing:
                # Only a complete crawl can tell that a page is no longer reached.
                for url in store.published():
                    leads.offer(url, self._limits.max_depth or 0, insist=True)
                await self._drain_all()
            elif not self._is_full():
                with store.transaction():
                    store.put_meta("from mirror", False)
        finally:
            left = await self._frontier.abandon()
        for target in chain(left, leads.listings, leads.markdown_links):
            if target.url not in found.pages:
                found.skip(target.url, Reason.LIMIT)
        found.variants = leads.variants.found if leads.variants else ()
        return found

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
        self._leads.on_manual = any(page.link_notes.is_manual for page in pages)
        if not self._limits.all_variants:
            self._leads.variants = Variants(self._found.starts)
        for asked, (url, _) in answers:
            self._leads.reached(url)
            self._leads.caution.add_start(asked)
        for _, (url, answer) in answers:
            if answer.reason and not answer.copy and not self._files:
                self._context.notify(_cannot_start(url, answer))
            # A folder need not have an index page.
            if not (self._files and answer.reason is Reason.NOT_FOUND):
                self._take(Target(url, 0), answer)

    async def _enter(self, asked: str) -> tuple[str, CrawlAnswer]:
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
        return url, answer

    async def _visit(self, url: str) -> CrawlAnswer:
        def admit(hop: str) -> Reason | None:
            is_sent = hop != url and not self._files
            acts = is_sent and self._leads.caution.of_redirect(url.partition("#")[0], hop)
            return self._scope.refusal(hop) or acts or None

        await self._steering.take_turn()
        return await self._visitor.visit(url, admit)

    async def _drain(self) -> None:
        limit, steering = self._limits.max_pages, self._steering
        while True:
            if steering.hand_over:
                await steering.hand_over()
            if not self._frontier.add_all(self._leads.ready) or self._is_full():
                return
            room = steering.lookahead
            if limit is not None:
                room = min(room, limit - len(self._admitted))
            if answered := await self._frontier.next(room):
                self._take(*answered)
            self._context.progress("Fetching", self._visited, self._visited + len(self._frontier))

    def _is_full(self) -> bool:
        limit = self._limits.max_pages or float("inf")
        return len(self._admitted) >= limit or self._steering.is_stopped

    async def _drain_all(self) -> None:
        """The queue, and then all that was put off."""
        leads = self._leads
        while True:
            await self._drain()
            if leads.listings and not self._is_full():
                self._frontier.add_all(leads.listings)
            elif self._unsure:
                self._judge_unsure()
            elif leads.markdown_links:
                self._queue_markdown_links()
            elif not leads.reconsider():
                return

    def _queue_markdown_links(self) -> None:
        for target in self._leads.markdown_links.take():
            if page := self._markdown_owners.get(target.url):
                self._found.forward(target.url, page, Reason.DUPLICATE)
            else:
                self._leads.ready.append(target)

    async def _unlinked(self) -> AsyncIterator[tuple[str, int]]:
        """Listed pages. No count of links leads to them, so they lie beyond any --max-depth."""
        depth = (self._limits.max_depth or 0) + 1
        for url in self._files:
            yield url, depth
        if self._limits.max_depth == 0:
            return
        only_to_count = self._limits.max_depth is not None or bool(self._frontier)
        sitemaps = Sitemaps(self._context, only_to_count=only_to_count)
        async for listed in sitemaps.read(self._start_pages.values(), self._scope.roots):
            for url in listed:
                self._found.listed[self._scope.respell(url)] = None
                yield url, depth
        self._links_are_missing |= sitemaps.are_incomplete and self._limits.max_depth is None
        self._found.catch_alls = sitemaps.catch_alls

    def _take(self, target: Target, answer: CrawlAnswer) -> None:
        self._visited += 1
        if self._visited % VISITS_BETWEEN_SIGNS_OF_LIFE == 0:
            keep_resumable(self._context.store)
        self._found.note(target.url, answer)
        page = answer.copy
        if answer.failed and (page is None or not page.validators):
            self._links_are_missing = True
        elif answer.reason in REFUSALS and self._context.store.meta("from mirror", bool):
            # It may be a hub that was never published, of which the mirror holds no trace.
            self._links_are_missing = True
        is_fruitless = answer.reason not in _BY_CHANCE or (
            not page and hint_of(target.url) > Hint.PAGING
        )
        if page and page.url not in self._found.pages and page.url not in self._unsure:
            is_fruitless = self._read(target, page, has_failed=answer.failed)
        self._leads.note(target, is_fruitless=is_fruitless)

    def _read(self, target: Target, page: Copy, *, has_failed: bool) -> bool:
        """Enter a page that is new to this crawl. True if it is nothing to publish."""
        found, leads = self._found, self._leads
        if has_failed and page.url != target.url:
            # Only a redirect may have failed, so the page that it led to is asked for itself.
            leads.offer(page.url, target.depth)
            return False
        leads.reached(page.url)
        found.skipped.discard(page.url)
        self._own_words.note(page)
        if not has_failed and found.login is not Login.ACTIVE:
            found.login = page.link_notes.login or found.login
        if leads.variants and (page.has_switches or page.url in self._start_pages):
            navigation = self._context.store.navigation(page.url)
            leads.variants.learn(page.url, navigation, page.language, page.links)
        if page.refresh and page.refresh != page.url:
            found.forward(page.url, page.refresh, Reason.REDIRECTED)
            leads.offer(page.refresh, target.depth)
            return False
        is_page = self._admitted.allows(page) and self._judge(target, page)
        leads.follow(page, target, is_page=is_page)
        return not is_page

    def _judge(self, target: Target, page: Copy) -> bool:
        is_kept = self._scope.keeps(page.url)
        hint = None if is_kept else self._own_words.suspicion(page, target.source)
        is_open = hint is not None and hint < Hint.TOOL and self._shows_unread_pages(page)
        if is_open or (not is_kept and self._extends_an_unread_page(page)):
            self._unsure[page.url] = target
            return False
        return self._admit(target, page, hint)

    def _extends_an_unread_page(self, page: Copy) -> bool:
        plain, found = extended_address(page), self._found
        if plain == page.url or page.url in self._start_pages or "#" in page.url:
            return False
        is_coming = plain in self._leads or plain in page.links
        return is_coming and plain not in found.pages and plain not in found.skipped

    def _shows_unread_pages(self, page: Copy) -> bool:
        found = self._found
        return any(
            not (url in found.pages or url in found.skipped or hint_of(url))
            and self._scope.refusal(url) is None
            for url in map(page.links.__getitem__, page.link_notes.in_content)
            if url != page.url
        )

    def _judge_unsure(self) -> None:
        unsure, self._unsure = self._unsure, Ledger()
        for url, target in unsure.items():
            page = self._context.store.copy(url)
            self._admit(target, page, self._own_words.suspicion(page, target.source))

    def _admit(self, target: Target, page: Copy, hint: Hint | None) -> bool:
        """True if it is a page that the crawl did not have yet."""
        if hint is not None and self._own_words.is_listing(page, hint, target.source):
            self._found.skip(page.url, Reason.LISTING, "it shows only what other pages say")
            return False
        # Templates give a thread's later pages the canonical URL of its first.
        is_later_page = hint is hint_of(page.url) is Hint.PAGING or self._own_words.continues(page)
        is_new = self._admitted.admit(page, is_later_page=is_later_page)
        self._on_page(page)
        if page.markdown_alternate:
            self._markdown_owners[page.markdown_alternate] = page.url
        if canonical := self._found.pages[page.url].canonical:
            self._leads.offer(canonical, target.depth)
        if is_new:
            self._leads.credit(target, page, is_sure=hint is None and canonical in (None, page.url))
        return is_new


def _cannot_start(url: str, answer: CrawlAnswer) -> str:
    if answer.reason is Reason.PRIVATE_ADDRESS:
        return (
            f"Cannot start at {url}: it redirects to a private address, and only the origin that "
            "you name may be one. Name the address that it leads to as the start URL."
        )
    return f"Cannot start at {url}: {answer.detail}"
