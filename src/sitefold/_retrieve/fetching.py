"""One page on its own: the best representation of it, for as few requests as will find that."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from sitefold._model.document import Document, ExtractOptions
from sitefold._model.errors import FetchError
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Manifests, Retrieval, Route
from sitefold._model.settings import Settings
from sitefold._model.urls import origin_of, site_of, target_of
from sitefold._net.recent import Recent
from sitefold._retrieve.draft import Draft
from sitefold._retrieve.policy.gate import Errand, Gate
from sitefold._retrieve.policy.permissions import Permissions
from sitefold._retrieve.reader import Offer, Reader, declared_offers, was_negotiated
from sitefold._retrieve.site_markdown.hints import Advice, Hints
from sitefold._retrieve.site_markdown.indexes import SiteIndex, SiteIndexes
from sitefold._retrieve.site_markdown.matching import FORMS, page_key, twin_urls
from sitefold._retrieve.statuses import login_required, surely_leads_to_login
from sitefold._retrieve.unusable import require_content

_MOST_REFRESHES = 3
_MISSES_BEFORE_GIVING_UP = 2


@dataclass(slots=True)
class _Habits:
    """What guessing at an origin's twins has shown."""

    form: int | None = None
    misses: int = 0


class PageFetcher:
    def __init__(
        self,
        gate: Gate,
        permissions: Permissions,
        reader: Reader,
        indexes: SiteIndexes,
        hints: Hints,
        settings: Settings,
    ) -> None:
        self._gate = gate
        self._permissions = permissions
        self._reader = reader
        self._indexes = indexes
        self._hints = hints
        self._strategy = settings.policy.llms
        self._wants_markdown = reader.wants_markdown(settings)
        self._habits: Recent[str, _Habits] = Recent()

    async def fetch(
        self, url: str, errand: Errand, options: ExtractOptions, *, ai: bool
    ) -> Retrieval:
        advice = Advice()
        if ai and self._wants_markdown:
            advice = await self._hints.follow(url, errand, options)
        draft, index = advice.draft or await self._open(url, errand, options), advice.index
        is_script_route = draft.route is Route.RENDERED and bool(errand.fragment)
        is_settled = advice.draft or is_script_route or not draft.may_have_markdown
        if self._wants_markdown and not is_settled:
            # Our delay spaces the pages that are asked for, and not the look-ups for one.
            index = await self._seek_markdown(draft, replace(errand, paced=False)) or index
        self._require_content(draft)
        retrieval = draft.finish(self._strategy, await self._manifests(draft, index, errand))
        if is_script_route:
            return advice.recorded(_cite_route(retrieval, errand.fragment))
        return advice.recorded(_cite_canonical(retrieval, index))

    async def _open(self, asked: str, errand: Errand, options: ExtractOptions) -> Draft:
        """The page at the end of any redirects and meta refreshes."""
        url = asked
        passed: tuple[str, ...] = ()
        for _ in range(_MOST_REFRESHES + 1):
            draft = await self._open_one(url, errand, options)
            passed += draft.page.redirects
            target = draft.document.refresh
            if target is None or target == draft.page.url:
                draft.asked, draft.snapshots[0] = asked, replace(draft.page, redirects=passed)
                return draft
            if surely_leads_to_login(asked, target):
                raise login_required(asked, target)
            url, passed = target, (*passed, draft.page.url)
        raise FetchError(f"{asked} forwards without end.", Reason.TOO_MANY_REDIRECTS, asked)

    async def _open_one(self, url: str, errand: Errand, options: ExtractOptions) -> Draft:
        if not self._wants_markdown:
            return await self._reader.draft(url, await self._gate.get(url, errand), errand, options)
        answer = await self._reader.negotiate(url, errand)
        if not was_negotiated(url, answer.reply):
            return await self._reader.draft(url, answer, errand, options)
        # Some servers label their Markdown as plain text.
        labelled = answer.reply.content_type.replace("text/plain", "text/markdown")
        answer = answer._replace(reply=replace(answer.reply, content_type=labelled))
        draft = await self._reader.draft(url, answer, errand, options)
        draft.route = Route.CONTENT_NEGOTIATION
        return draft

    async def _seek_markdown(self, draft: Draft, errand: Errand) -> SiteIndex | None:
        for offer in declared_offers(draft):
            await self._reader.try_offer(draft, offer, errand)
        url = draft.page.url
        if not draft.is_html or (self._gate.is_slow(url) and self._strategy != "force"):
            return None
        index = await self._indexes.covering(url, errand, draft.document.described_by)
        async for offer in self._further_offers(draft, index):
            if all(attempt.url != offer.url for attempt in draft.attempts):
                await self._reader.try_offer(draft, offer, replace(errand, retry=False))
        return index

    async def _further_offers(self, draft: Draft, index: SiteIndex) -> AsyncIterator[Offer]:
        url = draft.page.url
        for page_url in filter(None, (url, _canonical(draft.document, url))):
            if draft.is_html and (listed := index.twin_of(page_url)):
                yield Offer(listed, Route.LLMS_TXT.value)
        if not draft.is_html or not (urls := twin_urls(url)):
            return
        habits = self._habits.get(origin_of(url)) or self._habits.put(origin_of(url), _Habits())
        is_hopeless = habits.form is None and habits.misses >= _MISSES_BEFORE_GIVING_UP
        if is_hopeless and self._strategy != "force":
            return
        for form in sorted(FORMS, key=lambda form: form != habits.form):
            yield Offer(urls[form], Route.MARKDOWN_TWIN.value)
            if not draft.is_html:
                habits.form = form
                return
        habits.misses += 1

    def _require_content(self, draft: Draft) -> None:
        if draft.unrendered:
            raise draft.unrendered
        require_content(draft.document, draft.page.url)
        if self._strategy == "force":
            draft.require_markdown()

    async def _manifests(self, draft: Draft, index: SiteIndex, errand: Errand) -> Manifests:
        url = draft.page.url
        was_read = draft.policy.robots.mode != "ignore"
        return Manifests(
            robots_url=f"{origin_of(url)}/robots.txt" if was_read else None,
            llms_url=index.file.url if index.file else None,
            sitemap_urls=(await self._permissions.rules(url, errand.access)).file.sitemaps,
        )


def _canonical(document: Document, url: str) -> str | None:
    canonical = document.canonical
    if not canonical or canonical == url or site_of(canonical) != site_of(url):
        return None
    # A template that names the home page on every page is a common mistake.
    is_home = target_of(canonical) == "/"
    return None if is_home and page_key(canonical) != page_key(url.partition("?")[0]) else canonical


def _cite_route(retrieval: Retrieval, fragment: str) -> Retrieval:
    url = retrieval.url + fragment
    return replace(retrieval, url=url, document=replace(retrieval.document, url=url))


def _cite_canonical(retrieval: Retrieval, index: SiteIndex) -> Retrieval:
    canonical = _canonical(retrieval.document, retrieval.url)
    if canonical is None:
        return retrieval
    source, policy = retrieval.selected_source, retrieval.policy
    if source.selected_by is Route.DIRECT:
        source = replace(source, final_url=canonical, selected_by=Route.CANONICAL)
    elif source.selected_by is Route.LLMS_TXT and policy.llms and not index.twin_of(retrieval.url):
        policy = replace(policy, llms=replace(policy.llms, reason="llms_txt_canonical_match"))
    return replace(retrieval, url=canonical, selected_source=source, policy=policy)
