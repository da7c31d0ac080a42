"""One URL to a Document under policy. Single fetches and crawls take this one route."""

import secrets
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from sitefold._model.document import ExtractOptions
from sitefold._model.errors import FetchError, PageError
from sitefold._model.hooks import AiResolver, Extractor
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Manifests, Retrieval, SelectedBy, Unchanged
from sitefold._model.routes import split_route
from sitefold._model.settings import Settings
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._model.tessdata import ocr_languages
from sitefold._model.urls import origin_of, site_of, typed_url
from sitefold._model.version import EXTRACTOR_VERSION
from sitefold._model.work import Notify, Runner
from sitefold._net.cookies import Cookies
from sitefold._retrieve.books.opener import BookOpener
from sitefold._retrieve.partial import PartialRetrieval, Role
from sitefold._retrieve.policy.access import Access
from sitefold._retrieve.policy.directives import agent_name
from sitefold._retrieve.policy.gate import Admit, Answer, Gate, RequestOptions, admit_all
from sitefold._retrieve.reader import Reader
from sitefold._retrieve.site_markdown.finder import MarkdownFinder
from sitefold._retrieve.site_markdown.hints import Hints
from sitefold._retrieve.site_markdown.indexes import SiteIndex, SiteIndexes
from sitefold._retrieve.statuses import login_required, surely_leads_to_login
from sitefold._retrieve.unusable import emptiness, require_content, trouble
from sitefold._retrieve.validators import rendered, renewed, validator_of

_MOST_REFRESHES = 3
_WORDS_OF_A_COOKIE_GATE = 60


class Retriever:
    """Each crawl has its own, and single fetches share one. All of a Client's share the gate."""

    def __init__(
        self,
        gate: Gate,
        settings: Settings,
        runner: Runner,
        *,
        extractor: Extractor | None = None,
        ai_resolver: AiResolver | None = None,
        notify: Notify,
    ) -> None:
        self.permissions = gate.permissions
        self.reader = Reader(gate, settings.crawl, runner, extractor, notify)
        self._gate = gate
        self._strategy = settings.policy.llms
        self._obeys_noindex = settings.policy.robots != "ignore"
        options = settings.extract.options()
        self._options = replace(options, agent=agent_name(settings.crawl.user_agent))
        self._indexes = SiteIndexes(gate)
        self._books = BookOpener(gate, runner, settings.crawl.keep_patterns, notify)
        self._markdown = MarkdownFinder(gate, runner, self._indexes, self._strategy == "force")
        self._hints = Hints(gate, self.reader, self._indexes, ai_resolver) if ai_resolver else None
        # Someone who has said how HTML is to be rendered or extracted wants the HTML.
        is_plain = not extractor and options == ExtractOptions()
        self._wants_markdown = self._strategy == "force" or (
            self._strategy == "prefer" and is_plain and settings.crawl.render != "always"
        )
        # Nothing can name what a caller's function will do, so its results are never reused.
        custom = secrets.token_hex(8) if extractor else ""
        choices = (self._options, self._strategy, settings.crawl.render, custom, ocr_languages())
        self.extractor_key = f"{EXTRACTOR_VERSION} {choices}"
        """Names everything but the response that a Document depends on."""

    async def retrieve(
        self,
        url: str,
        access: Access,
        known: Sequence[Validator] = (),
        *,
        role: Role = "single",
        admit: Admit = admit_all,
        ai: bool = False,
        explain: bool = False,
    ) -> Retrieval | Unchanged:
        """`known` is an earlier result's validators: the page's, then those of its Markdown."""
        is_single = role == "single"
        route = ""
        if is_single:
            url, route = access.cited(typed_url(url)), _script_route(url)
        elif "#" in url:
            url, route = split_route(url)
        cookies = access.cookies_for(url)
        how = RequestOptions(access=access, admit=admit, fragment=route, cookies=cookies)
        sent = how.cookies.names(url)
        stored = known[0] if known else None

        answer = await self._request(url, how, stored, role) if stored else None
        if answer and (unchanged := await self._unchanged(answer, how, known, role)):
            return unchanged
        if answer and answer.reply.status == 304:
            answer = await self._gate.get(url, how)

        options = replace(self._options, explain=explain, for_build=not is_single)
        read = partial(self._read, url, answer, how, options, role)
        if ai and self._hints and self._wants_markdown:
            page = await self._hints.read(url, how, options, otherwise=read)
        else:
            page = await read()
        if again := await self._past_cookie_gate(page, how, sent, role):
            page = await self._read(url, again, how, options, role)

        is_rendered = page.selected_by is SelectedBy.RENDERED or page.unrendered is not None
        is_script_route = page.selected_by is SelectedBy.RENDERED and bool(how.fragment)
        validator = (
            rendered(page.url, page.snapshots[-1])
            if is_rendered
            else validator_of(page.snapshots[0])
        )
        offers = self._markdown.offers(page.url, stored, role)
        validators = [validator._replace(offers=offers, has_cookies=bool(how.cookies))]
        is_wanted = role != "linked" or not (page.document.noindex and self._obeys_noindex)
        if self._wants_markdown and is_wanted and not (page.hint or is_script_route):
            validators += await self._markdown.find(page, offers, how, known[1:], role)

        self._require_content(page, role)
        if not is_single:
            if is_script_route:
                page.snapshots[0] = replace(page.snapshots[0], url=page.url + how.fragment)
            return page.finish(self._strategy, Manifests(), tuple(validators))
        retrieval = page.finish(self._strategy, await self._manifests(page, access))
        if is_script_route:
            cited = page.url + how.fragment
            return replace(retrieval, url=cited, document=replace(page.document, url=cited))
        return await self._cite_canonical(retrieval, page, how)

    async def download(self, url: str, access: Access, *, max_bytes: int) -> Snapshot:
        """A file of any type, such as a sitemap."""
        how = RequestOptions(access=access, accept="*/*", max_bytes=max_bytes, documents_only=False)
        how = replace(how, cookies=access.cookies_for(url))
        return (await self._gate.get(url, how)).reply

    async def leads_elsewhere(self, url: str, landed: str, access: Access, admit: Admit) -> bool:
        """Whether a URL now redirects to another page than `landed`, which is not requested."""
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
        self, url: str, how: RequestOptions, stored: Validator | None, role: Role
    ) -> Answer:
        if role != "single" and how.fragment and (page := await self._books.routed(url, how)):
            return page
        if role == "start" and stored and stored.has_cookies:
            # A 304 need not repeat the cookies that the other pages may ask for.
            stored = None
        conditional = replace(how, known=stored) if stored else how
        if role == "linked" or not self._wants_markdown:
            answer = await self._gate.get(url, conditional)
        else:
            answer = await self._markdown.negotiate(url, conditional, role)
        if stored and answer.reply.status == 304 and not renewed(stored, answer.reply):
            # A 304 need not repeat the robots and usage headers; the whole response shows them.
            answer = await self._gate.get(url, how)
        if role == "start":
            how.access.cookies[site_of(answer.reply.url)] = Cookies(how.cookies)
        return await self._books.in_place_of(answer, how, keep=role != "single")

    async def _past_cookie_gate(
        self, page: PartialRetrieval, how: RequestOptions, sent: Set[str], role: Role
    ) -> Answer | None:
        """A few words that come with a new cookie may be a gate: what is there with the cookie."""
        is_slight = page.document.word_count < _WORDS_OF_A_COOKIE_GATE
        if not is_slight or page.hint or how.cookies.names(page.url) <= sent:
            return None
        answer = await self._request(page.asked, how, None, role)
        return answer if answer.reply.body != page.snapshots[0].body else None

    async def _unchanged(
        self, answer: Answer, how: RequestOptions, known: Sequence[Validator], role: Role
    ) -> Unchanged | None:
        offers = self._markdown.offers(answer.reply.url, known[0], role)
        if known[0].offers != offers or not (page := renewed(known[0], answer.reply)):
            return None
        page = page._replace(has_cookies=bool(how.cookies))
        unchanged = Unchanged(answer.reply.url, answer.policy, (page,))
        return await self._markdown.confirm(unchanged, known[1:], how, role)

    async def _read(
        self,
        asked: str,
        answer: Answer | None,
        how: RequestOptions,
        options: ExtractOptions,
        role: Role,
    ) -> PartialRetrieval:
        """A meta refresh is followed here, or else by the crawl, which may have seen its target."""
        url = asked
        passed: tuple[str, ...] = ()
        for _ in range(_MOST_REFRESHES + 1):
            answer = answer or await self._request(url, how, None, role)
            page = await self.reader.read(url, answer, how, options)
            passed += answer.reply.redirects
            target = page.document.refresh
            if role != "single" or target is None or target == page.url:
                page.asked, page.snapshots[0] = asked, replace(answer.reply, redirects=passed)
                return page
            if surely_leads_to_login(asked, target):
                raise login_required(asked, target)
            url, answer, passed = target, None, (*passed, page.url)
        raise FetchError(f"{asked} forwards without end.", Reason.TOO_MANY_REDIRECTS, asked)

    def _require_content(self, page: PartialRetrieval, role: Role) -> None:
        document, url = page.document, page.url
        if page.unrendered:
            raise page.unrendered
        if role == "single":
            require_content(document, url)
            if self._strategy == "force" and page.is_html:
                message = f"No Markdown is offered for {url}. --llms prefer converts its HTML."
                raise FetchError(message, Reason.NO_MARKDOWN, url)
        elif document.refresh is None:
            # An empty page may still lead a crawl to others.
            empty = None if document.outlinks else emptiness(document, url)
            if error := trouble(document, url) or empty:
                raise error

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
        """As in a crawl, a canonical URL counts only once it has answered."""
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
    """A fragment that names a page of an application, as opposed to a place on a page."""
    fragment = url.strip().partition("#")[2]
    return f"#{quote(fragment, '/!?&=%:@+,')}" if fragment.startswith(("/", "!")) else ""
