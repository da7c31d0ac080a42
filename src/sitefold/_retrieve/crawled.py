"""Retrieves the pages of one crawl, or confirms that their stored copies are current."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from sitefold._model.document import ExtractOptions
from sitefold._model.errors import PageError
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Manifests, Retrieval, SelectedBy, Unchanged
from sitefold._model.routes import split_route
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._model.tessdata import ocr_languages
from sitefold._model.urls import site_of
from sitefold._model.version import EXTRACTOR_VERSION
from sitefold._net.cookies import Cookies
from sitefold._retrieve.partial import PartialRetrieval
from sitefold._retrieve.policy.access import Access
from sitefold._retrieve.policy.gate import Admit, Answer, RequestOptions, admit_all
from sitefold._retrieve.retriever import Retriever, may_be_cookie_gate
from sitefold._retrieve.site_markdown.indexes import SiteIndex
from sitefold._retrieve.unusable import emptiness, trouble
from sitefold._retrieve.validators import rendered, renewed, validator_of


class CrawlRetriever(Retriever):
    """A start page sets the cookies and finds the site's Markdown for the pages after it."""

    is_streaming = False
    """Set it before the first request if no index will be written."""

    @cached_property
    def extractor_key(self) -> str:
        """Identifies everything but the response that a Document depends on."""
        # A caller's function has no stable identity, so its results are never reused.
        custom = secrets.token_hex(8) if self._extractor else ""
        render = self._settings.crawl.render
        choices = (self._options, self._strategy, render, custom, ocr_languages())
        return f"{EXTRACTOR_VERSION} {choices}"

    @cached_property
    def _build_options(self) -> ExtractOptions:
        return replace(self._options, for_build=True, streaming=self.is_streaming)

    async def retrieve(
        self,
        url: str,
        access: Access,
        known: Sequence[Validator] = (),
        *,
        is_start: bool = False,
        admit: Admit = admit_all,
    ) -> Retrieval | Unchanged:
        """`known` is the stored copy's validators: the page's, then those of its Markdown."""
        url, route = split_route(url) if "#" in url else (url, "")
        cookies = access.cookies_for(url)
        how = RequestOptions(access=access, admit=admit, fragment=route, cookies=cookies)
        sent = cookies.names(url)

        answer = await self._request(url, how, is_start, known[0] if known else None)
        if known and (unchanged := await self._unchanged(answer, how, known, is_start)):
            return unchanged
        if answer.reply.status == 304:
            answer = await self._gate.get(url, how)

        page = await self.reader.read(url, answer, how, self._build_options)
        if may_be_cookie_gate(page, how, sent):
            again = await self._request(url, how, is_start)
            if again.reply.body != answer.reply.body:
                page = await self.reader.read(url, again, how, self._build_options)
        return await self._finish(page, how, known, is_start)

    async def download(self, url: str, access: Access, *, max_bytes: int) -> Snapshot:
        """Get a file of any type, such as a sitemap."""
        how = RequestOptions(access=access, accept="*/*", max_bytes=max_bytes, documents_only=False)
        how = replace(how, cookies=access.cookies_for(url))
        return (await self._gate.get(url, how)).reply

    async def leads_elsewhere(self, url: str, landed: str, access: Access, admit: Admit) -> bool:
        """Whether `url` now redirects to a page other than `landed`, which is not requested."""
        how = RequestOptions(
            access=access,
            cookies=access.cookies_for(url),
            admit=lambda hop: Reason.DUPLICATE if hop == landed else admit(hop),
        )
        try:
            return (await self._gate.get(url, how)).reply.url not in (url, landed)
        except PageError:
            return False

    async def site_index(self, url: str, access: Access) -> SiteIndex:
        if self._strategy == "disabled":
            return SiteIndex()
        return await self._indexes.for_build(url, RequestOptions(access=access))

    async def _request(
        self, url: str, how: RequestOptions, is_start: bool, stored: Validator | None = None
    ) -> Answer:
        if how.fragment and (page := await self._books.routed(url, how)):
            return page
        get = self._get_start if is_start else self._get
        return await self._books.in_place_of(await get(url, how, stored), how, keep=True)

    async def _get(self, url: str, how: RequestOptions, stored: Validator | None) -> Answer:
        answer = await self._gate.get(url, replace(how, known=stored) if stored else how)
        return await self._gate.get(url, how) if _is_doubtful_304(answer, stored) else answer

    async def _get_start(self, url: str, how: RequestOptions, stored: Validator | None) -> Answer:
        # A 304 need not repeat the cookies that the other pages require.
        stored = None if stored and stored.has_cookies else stored
        get = self._markdown.get_start if self._wants_markdown else self._gate.get
        answer = await get(url, replace(how, known=stored))
        if _is_doubtful_304(answer, stored):
            answer = await self._gate.get(url, how)
        how.access.cookies[site_of(answer.reply.url)] = Cookies(how.cookies)
        return answer

    async def _unchanged(
        self, answer: Answer, how: RequestOptions, known: Sequence[Validator], is_start: bool
    ) -> Unchanged | None:
        offers = self._markdown.offers(answer.reply.url, known[0], probes=is_start)
        if known[0].offers != offers or not (page := renewed(known[0], answer.reply)):
            return None
        page = page._replace(has_cookies=bool(how.cookies))
        unchanged = Unchanged(answer.reply.url, answer.policy, (page,))
        return await self._markdown.confirm(unchanged, known[1:], how, probes=is_start)

    async def _finish(
        self,
        page: PartialRetrieval,
        how: RequestOptions,
        known: Sequence[Validator],
        is_start: bool,
    ) -> Retrieval:
        """Look for the page's Markdown, and attach the validators for the next build."""
        offers = self._markdown.offers(page.url, known[0] if known else None, probes=is_start)
        validators = [_validator(page)._replace(offers=offers, has_cookies=bool(how.cookies))]
        if page.is_script_route(how.fragment):
            _require_content(page)
            page.snapshots[0] = replace(page.snapshots[0], url=page.url + how.fragment)
            return page.finish(self._strategy, Manifests(), tuple(validators))
        is_unpublished = page.document.noindex and self._settings.policy.robots != "ignore"
        if self._wants_markdown and (is_start or not is_unpublished):
            validators += await self._markdown.find(page, offers, how, known[1:], probes=is_start)
        _require_content(page)
        return page.finish(self._strategy, Manifests(), tuple(validators))


def _is_doubtful_304(answer: Answer, stored: Validator | None) -> bool:
    """A 304 may omit the robots and usage headers. Only a full response shows if they remain."""
    return answer.reply.status == 304 and stored is not None and not renewed(stored, answer.reply)


def _validator(page: PartialRetrieval) -> Validator:
    if page.selected_by is SelectedBy.RENDERED or page.unrendered:
        return rendered(page.url, page.snapshots[-1])
    return validator_of(page.snapshots[0])


def _require_content(page: PartialRetrieval) -> None:
    """An empty page passes if the crawl can go on from it, by a link or a meta refresh."""
    document = page.document
    if page.unrendered:
        raise page.unrendered
    if document.refresh is None:
        empty = None if document.outlinks else emptiness(document, page.url)
        if error := trouble(document, page.url) or empty:
            raise error
