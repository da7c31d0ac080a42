"""Finds the site's own Markdown for a page.

A single fetch and a crawl's start pages *probe*: they guess URLs, and record what works on the
site. Other pages use only that record. So a site without Markdown costs a few requests in all, and
no result depends on the order in which replies arrive.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from cachetools import LRUCache

from sitefold._formats.own_output import page_of_twin
from sitefold._model.errors import PageError
from sitefold._model.policy import Attempt
from sitefold._model.reasons import FAILURES
from sitefold._model.retrieval import SelectedBy, Unchanged
from sitefold._model.snapshot import Snapshot, Validator, has_markdown_name
from sitefold._model.urls import site_of
from sitefold._model.work import Runner
from sitefold._retrieve.partial import PartialRetrieval
from sitefold._retrieve.policy.gate import Answer, Gate, RequestOptions, accepted
from sitefold._retrieve.policy.permissions import with_signals
from sitefold._retrieve.site_markdown.indexes import SiteIndex, SiteIndexes, side_request
from sitefold._retrieve.site_markdown.matching import (
    FORMS,
    has_markdown_suffix,
    is_markdown,
    markdown_urls,
)
from sitefold._retrieve.site_markdown.quality import adopt_if_as_good, needs_its_page
from sitefold._retrieve.validators import missing, renewed, validator_of

Offer = tuple[str, str]
"""A URL that may hold a page's Markdown, and the SelectedBy value that says how it was found."""

_ACCEPT_EITHER = "text/markdown, text/html;q=0.9, */*;q=0.8"
_MAX_MISSES = 2
_SITES_REMEMBERED = 4096


@dataclass(slots=True)
class _Site:
    negotiates: bool = False
    indexes: list[SiteIndex] = field(default_factory=list)
    forms: tuple[int, ...] = ()
    """The URL forms to try, best first. Empty until a guess succeeds."""
    misses: int = 0
    is_uncertain: bool = False
    """A probe failed, so the site may have Markdown that was not seen."""
    serves_our_twins: bool = False
    """Its Markdown is an earlier build's output, which a build must not read back."""


class MarkdownFinder:
    def __init__(self, gate: Gate, runner: Runner, indexes: SiteIndexes, insists: bool) -> None:
        self._gate = gate
        self._runner = runner
        self._indexes = indexes
        self._insists = insists
        self._sites: LRUCache[str, _Site] = LRUCache(_SITES_REMEMBERED)

    async def get_start(self, url: str, how: RequestOptions) -> Answer:
        """Get a start page's HTML, which has the links. Note how the site offers Markdown."""
        answer, negotiates = await self._negotiate(url, how)
        if negotiates:
            answer = await self._gate.get(url, how)
        index = await self._indexes.for_build(answer.reply.url, how)
        site = self._site(answer.reply.url)
        site.negotiates |= negotiates or self._insists
        site.is_uncertain |= index.is_uncertain
        if index.markdown and not any(index is other for other in site.indexes):
            site.indexes.append(index)
        return answer

    async def get_for_single(self, url: str, how: RequestOptions) -> Answer:
        """Get a page as Markdown if the server offers that, or else as HTML."""
        answer, negotiates = await self._negotiate(url, how)
        if not negotiates:
            return answer
        reply = answer.reply
        if page := await self._page_to_compare(url, reply, how):
            return page
        # Some servers label their Markdown as plain text.
        labelled = reply.content_type.replace("text/plain", "text/markdown")
        return Answer(replace(reply, content_type=labelled), answer.policy, is_negotiated=True)

    async def _negotiate(self, url: str, how: RequestOptions) -> tuple[Answer, bool]:
        """Prefer Markdown in the Accept header. Also returns whether that yielded Markdown."""
        known = how.known
        if known and (known.url, SelectedBy.CONTENT_NEGOTIATION) in known.offers:
            # A 304 would not show whether the site still negotiates.
            known = None
        either = replace(how, accept=_ACCEPT_EITHER, known=known)
        answer = await self._gate.follow(url, either)
        if _broken_by_negotiation(url, answer.reply):
            answer = await self._gate.get(url, how)
        else:
            answer = accepted(url, answer, either)
        is_labelled = answer.reply.kind == "markdown" or _varies(answer.reply)
        return answer, is_labelled and not has_markdown_name(url) and is_markdown(answer.reply)

    async def _page_to_compare(
        self, url: str, markdown: Snapshot, how: RequestOptions
    ) -> Answer | None:
        """Get the HTML too if the Markdown looks incomplete, so that the two can be compared."""
        if self._insists or not await self._runner.run(needs_its_page, markdown.text()):
            return None
        try:
            page = await self._gate.get(url, replace(how, paced=False))
        except PageError as error:
            if error.reason in FAILURES:
                raise
            return None
        if page.reply.kind != "html":
            return None
        self._site(page.reply.url).negotiates = True
        return page

    def offers(self, url: str, known: Validator | None, *, probes: bool) -> tuple[Offer, ...]:
        """Where a page's Markdown may be, going by what is known of its site."""
        site = self._sites.get(site_of(url))
        if site is None or (site.serves_our_twins and not probes):
            return ()
        if site.is_uncertain and known and known.url == url and known.offers:
            # An llms.txt that is down for a moment must not turn every page back into HTML.
            return known.offers
        offers = [(url, SelectedBy.CONTENT_NEGOTIATION.value)] if site.negotiates else []
        listed = filter(None, (index.markdown_of(url) for index in site.indexes))
        offers += [(markdown, SelectedBy.LLMS_TXT.value) for markdown in listed]
        return (*offers, *self._guesses(site, url, probes))

    def _guesses(self, site: _Site, url: str, probes: bool) -> list[Offer]:
        is_worth_guessing = probes and not site.negotiates and site.misses < _MAX_MISSES
        forms = site.forms or (FORMS if self._insists or is_worth_guessing else ())
        urls = markdown_urls(url) if forms else ()
        return [(urls[form], SelectedBy.MARKDOWN_TWIN.value) for form in forms if urls]

    async def find(
        self,
        page: PartialRetrieval,
        offers: Sequence[Offer],
        how: RequestOptions,
        known: Sequence[Validator],
        *,
        probes: bool,
    ) -> list[Validator]:
        """Give a crawled page its Markdown. A miss gets a validator too, so rebuilds ask again."""
        site = self._sites.get(site_of(page.url))
        if not page.may_have_markdown or (site and site.serves_our_twins and not probes):
            return []
        tried: dict[str, Validator] = {}
        await self._try_each(page, [*_declared(page), *offers], tried, how, known, probes)
        if probes:
            self._learn(page.url, tried.values())
        return list(tried.values())

    async def find_for_single(self, page: PartialRetrieval, how: RequestOptions) -> None:
        """Give a single page its Markdown, looking it up in the site's llms.txt if need be."""
        if not page.may_have_markdown:
            return
        # The delay applies between pages, not between the look-ups for one page.
        how = replace(how, paced=False)
        tried: dict[str, Validator] = {}
        self._sites.setdefault(site_of(page.url), _Site())
        await self._try_each(page, _declared(page), tried, how)
        if page.is_html and (self._insists or not self._gate.is_slow(page.url)):
            page.index = await self._indexes.covering(page.url, how, page.document.described_by)
            listed = map(page.index.markdown_of, filter(None, (page.url, page.canonical)))
            offers = [(url, SelectedBy.LLMS_TXT.value) for url in listed if url]
            offers += self.offers(page.url, None, probes=True)
            await self._try_each(page, offers, tried, how)
        self._learn(page.url, tried.values())

    async def confirm(
        self, page: Unchanged, known: Sequence[Validator], how: RequestOptions, *, probes: bool
    ) -> Unchanged | None:
        """Revalidate a page's Markdown. None if any has changed, appeared or gone."""
        policy, validators = page.policy, list(page.validators)
        for before in known:
            conditional = replace(how, known=before)
            answer = await self._ask(before.url, page.final_url, conditional, before, probes)
            current = None if before.digest else before
            if isinstance(answer, Answer) and (
                answer.reply.status == 304 or is_markdown(answer.reply)
            ):
                current = renewed(before, answer.reply)
                policy = with_signals(policy, answer.policy.content_signals)
            if current is None:
                return None
            validators.append(current)
        if probes:
            self._learn(page.final_url, validators[1:])
        return Unchanged(page.final_url, policy, tuple(validators))

    async def _try_each(
        self,
        page: PartialRetrieval,
        offers: Iterable[Offer],
        tried: dict[str, Validator],
        how: RequestOptions,
        known: Sequence[Validator] = (),
        probes: bool = True,
    ) -> None:
        """Try the offers that are not yet in `tried`, until the page adopts one."""
        before = {validator.url: validator for validator in known}
        for url, way in offers:
            if page.is_html and url not in tried:
                answer = await self._ask(url, page.url, how, before.get(url), probes)
                validator = await self._try(page, answer, url, SelectedBy(way), probes)
                tried[url] = validator._replace(offers=((url, way),))

    async def _ask(
        self, url: str, page_url: str, how: RequestOptions, before: Validator | None, probes: bool
    ) -> Answer | PageError:
        """Raises if Markdown that existed now fails, so that the page keeps its stored copy."""
        existed = bool(before and before.digest)
        how = replace(side_request(how, page_url), known=how.known, retry=existed or not probes)
        if reason := how.admit(url):
            return PageError(f"{url} is not requested: {reason}.", reason, url)
        try:
            return await self._gate.get(url, how)
        except PageError as error:
            if error.reason in FAILURES:
                self._site(page_url).is_uncertain |= probes
                if existed:
                    raise
            return error

    async def _try(
        self,
        page: PartialRetrieval,
        answer: Answer | PageError,
        url: str,
        way: SelectedBy,
        probes: bool,
    ) -> Validator:
        """Adopt the answer as the page's text if it is good enough, and record the attempt."""
        if isinstance(answer, PageError) or not is_markdown(answer.reply):
            outcome = answer.reason.value if isinstance(answer, PageError) else "not_markdown"
            page.attempts.append(Attempt(url, outcome))
            return missing(url)
        reply = answer.reply
        if page.options.for_build and page_of_twin(reply.body):
            self._site(page.url).serves_our_twins |= probes
            return missing(url)
        document = await self._runner.run(
            adopt_if_as_good, page.document, page.snapshots[0], reply, page.options, self._insists
        )
        page.attempts.append(Attempt(url, document if isinstance(document, str) else "selected"))
        if not isinstance(document, str):
            page.snapshots.append(reply)
            page.document, page.selected_by, page.unrendered = document, way, None
            page.policy = with_signals(page.policy, answer.policy.content_signals)
        return validator_of(reply)

    def _learn(self, page_url: str, tried: Iterable[Validator]) -> None:
        """Record which URL form worked on this site, or that every guess missed."""
        site, urls = self._site(page_url), markdown_urls(page_url)
        guesses = [(url, one.digest) for one in tried for url, _ in one.offers if url in urls]
        if found := next((url for url, digest in guesses if digest), None):
            site.forms = site.forms or tuple(sorted(FORMS, key=lambda form: urls[form] != found))
        elif guesses:
            site.misses += 1

    def _site(self, url: str) -> _Site:
        return self._sites.setdefault(site_of(url), _Site())


def _declared(page: PartialRetrieval) -> list[Offer]:
    """The page's <link rel=alternate type=text/markdown>, if it is on the same site."""
    url = page.document.markdown_alternate
    is_on_site = url and site_of(url) == site_of(page.url)
    return [(url, SelectedBy.REL_ALTERNATE.value)] if url and is_on_site else []


def _broken_by_negotiation(asked: str, reply: Snapshot) -> bool:
    """Such as a server that rewrites /a to /a.md for our Accept header, and has no such file."""
    is_rewritten = _varies(reply) or has_markdown_suffix(reply.url) != has_markdown_suffix(asked)
    is_astray = reply.status == 404 or (reply.kind == "text" and not is_markdown(reply))
    is_blank = reply.status == 200 and reply.kind == "markdown" and not reply.body.strip()
    return reply.status in (400, 406, 415) or is_blank or (is_rewritten and is_astray)


def _varies(reply: Snapshot) -> bool:
    return "accept" in reply.headers.get("vary", "").lower().replace(",", " ").split()
