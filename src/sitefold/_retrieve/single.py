"""Retrieves one page outside a crawl, for `fetch`."""

from dataclasses import replace
from functools import partial
from urllib.parse import quote

from sitefold._model.document import ExtractOptions
from sitefold._model.errors import FetchError, PageError
from sitefold._model.hooks import AiResolver
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Manifests, Retrieval, SelectedBy
from sitefold._model.urls import origin_of, typed_url
from sitefold._retrieve.partial import PartialRetrieval
from sitefold._retrieve.policy.access import Access
from sitefold._retrieve.policy.gate import Answer, RequestOptions
from sitefold._retrieve.retriever import Retriever, may_be_cookie_gate
from sitefold._retrieve.site_markdown.hints import Hints
from sitefold._retrieve.statuses import login_required
from sitefold._retrieve.unusable import require_content
from sitefold._software.logins import surely_leads_to_login

_MAX_REFRESHES = 3


class SingleRetriever(Retriever):
    """A Client's fetches share one, so what is learned about a site serves later fetches."""

    async def retrieve(
        self, typed: str, access: Access, *, ai: AiResolver | None = None, explain: bool = False
    ) -> Retrieval:
        url = access.cited(typed_url(typed))
        cookies = access.cookies_for(url)
        how = RequestOptions(access=access, fragment=_script_route(typed), cookies=cookies)
        options = replace(self._options, explain=explain)
        read = partial(self._read_past_cookie_gate, url, how, options)
        if ai and self._wants_markdown:
            hints = Hints(self._gate, self.reader, self._indexes, ai)
            page = await hints.read(url, how, options, otherwise=read)
        else:
            page = await read()

        is_script_route = page.is_script_route(how.fragment)
        if self._wants_markdown and not (page.hint or is_script_route):
            await self._markdown.find_for_single(page, how)
        self._require_content(page)
        retrieval = page.finish(self._strategy, await self._manifests(page, access))
        if is_script_route:
            cited = page.url + how.fragment
            return replace(retrieval, url=cited, document=replace(page.document, url=cited))
        return await self._cite_canonical(retrieval, page, how)

    async def _read_past_cookie_gate(
        self, url: str, how: RequestOptions, options: ExtractOptions
    ) -> PartialRetrieval:
        sent = how.cookies.names(url)
        page = await self._read(url, await self._request(url, how), how, options)
        if may_be_cookie_gate(page, how, sent):
            again = await self._request(url, how)
            if again.reply.body != page.snapshots[0].body:
                return await self._read(url, again, how, options)
        return page

    async def _request(self, url: str, how: RequestOptions) -> Answer:
        get = self._markdown.get_for_single if self._wants_markdown else self._gate.get
        return await self._books.in_place_of(await get(url, how), how, keep=False)

    async def _read(
        self, asked: str, answer: Answer, how: RequestOptions, options: ExtractOptions
    ) -> PartialRetrieval:
        """Extract the response, following meta refreshes as if they were redirects."""
        url = asked
        redirects: tuple[str, ...] = ()
        for refreshes in range(_MAX_REFRESHES + 1):
            if refreshes:
                answer = await self._request(url, how)
            page = await self.reader.read(url, answer, how, options)
            redirects += answer.reply.redirects
            target = page.document.refresh
            if target is None or target == page.url:
                page.asked, page.snapshots[0] = asked, replace(answer.reply, redirects=redirects)
                return page
            if surely_leads_to_login(asked, target):
                raise login_required(asked, target)
            url, redirects = target, (*redirects, page.url)
        raise FetchError(f"{asked} forwards without end.", Reason.TOO_MANY_REDIRECTS, asked)

    def _require_content(self, page: PartialRetrieval) -> None:
        if page.unrendered:
            raise page.unrendered
        require_content(page.document, page.url)
        if self._strategy == "force" and page.is_html:
            message = f"No Markdown is offered for {page.url}. --llms prefer converts its HTML."
            raise FetchError(message, Reason.NO_MARKDOWN, page.url)

    async def _manifests(self, page: PartialRetrieval, access: Access) -> Manifests:
        was_read = page.policy.robots.mode != "ignore"
        return Manifests(
            robots_url=f"{origin_of(page.url)}/robots.txt" if was_read else None,
            llms_url=page.index.file.url if page.index.file else None,
            sitemap_urls=(await self.permissions.rules(page.url, access)).file.sitemaps,
        )

    async def _cite_canonical(
        self, retrieval: Retrieval, page: PartialRetrieval, how: RequestOptions
    ) -> Retrieval:
        """Cite the page by its canonical URL, if that URL responds."""
        if page.canonical is None or self._gate.is_slow(page.url):
            return retrieval
        try:
            answer = await self._gate.get(page.canonical, replace(how, paced=False, retry=False))
        except PageError:
            return retrieval
        cited, source = answer.reply.url, retrieval.selected_source
        if not page.may_be_cited_as(cited):
            return retrieval
        if source.selected_by is SelectedBy.DIRECT:
            source = replace(source, final_url=cited, selected_by=SelectedBy.CANONICAL)
        return replace(retrieval, url=cited, selected_source=source)


def _script_route(url: str) -> str:
    """The fragment, if it is an application's route such as "#/guide" and not an anchor."""
    fragment = url.strip().partition("#")[2]
    return f"#{quote(fragment, '/!?&=%:@+,')}" if fragment.startswith(("/", "!")) else ""
