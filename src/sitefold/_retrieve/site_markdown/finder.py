"""Looks for the site's own Markdown of a page.

Only a single page and a crawl's start pages guess where it is, and the other pages go by what those
found. So a site without Markdown costs a few requests in all, and no page's result depends on the
order in which the others arrive.
"""

from collections.abc import AsyncIterator, Sequence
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
from sitefold._retrieve.partial import PartialRetrieval, Role
from sitefold._retrieve.policy.gate import Answer, Gate, RequestOptions, accepted
from sitefold._retrieve.policy.permissions import with_signals
from sitefold._retrieve.site_markdown.indexes import SiteIndex, SiteIndexes, aside
from sitefold._retrieve.site_markdown.matching import (
    FORMS,
    has_markdown_suffix,
    is_markdown,
    markdown_urls,
)
from sitefold._retrieve.site_markdown.quality import adopt_if_as_good, needs_its_page
from sitefold._retrieve.validators import never_stands, renewed, validator_of

Offer = tuple[str, str]
"""A URL where a page's Markdown may be, and the value of the SelectedBy that suggests it."""

_ACCEPT_EITHER = "text/markdown, text/html;q=0.9, */*;q=0.8"
_MISSES_BEFORE_GIVING_UP = 2
_SITES_REMEMBERED = 4096


@dataclass(slots=True)
class _Site:
    negotiates: bool = False
    indexes: list[SiteIndex] = field(default_factory=list)
    forms: tuple[int, ...] = ()
    """Empty until a guess is right; then the likeliest form is first."""
    misses: int = 0
    is_uncertain: bool = False
    serves_our_twins: bool = False
    """Its Markdown is an earlier build's output, which a build must not read back."""


class MarkdownFinder:
    def __init__(self, gate: Gate, runner: Runner, indexes: SiteIndexes, insists: bool) -> None:
        self._gate = gate
        self._runner = runner
        self._indexes = indexes
        self._insists = insists
        self._sites: LRUCache[str, _Site] = LRUCache(_SITES_REMEMBERED)

    async def negotiate(self, url: str, how: RequestOptions, role: Role) -> Answer:
        """Ask for Markdown before HTML. A crawl still gets the HTML, for links and navigation."""
        # A 304 would not show whether a site that negotiated still does.
        is_in_doubt = (
            how.known and (how.known.url, SelectedBy.CONTENT_NEGOTIATION) in how.known.offers
        )
        either = replace(how, accept=_ACCEPT_EITHER, known=None if is_in_doubt else how.known)
        answer = await self._gate.follow(url, either)
        if _trips_over_negotiation(url, answer.reply):
            answer = await self._gate.get(url, how)
        else:
            answer = accepted(url, answer, either)
        reply = answer.reply
        is_labelled = reply.kind == "markdown" or _varies(reply)
        negotiates = is_labelled and not has_markdown_name(url) and is_markdown(reply)
        if role == "start":
            answer = await self._gate.get(url, how) if negotiates else answer
            await self._note_start(answer.reply.url, how, negotiates=negotiates)
        elif negotiates and (page := await self._page_to_compare(url, reply, how)):
            return page
        elif negotiates:
            # Some servers label their Markdown as plain text.
            labelled = reply.content_type.replace("text/plain", "text/markdown")
            return Answer(replace(reply, content_type=labelled), answer.policy, is_negotiated=True)
        return answer

    async def _page_to_compare(
        self, url: str, markdown: Snapshot, how: RequestOptions
    ) -> Answer | None:
        """The HTML, if the Markdown cannot be taken on trust. `find` then weighs the two."""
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

    def offers(self, url: str, known: Validator | None, role: Role) -> tuple[Offer, ...]:
        """Where the site is believed to have a page's Markdown, whatever the page itself says."""
        site = self._site(url) if role == "single" else self._sites.get(site_of(url))
        if site is None or self._is_pointless(url, role):
            return ()
        if site.is_uncertain and known and known.url == url and known.offers:
            # An llms.txt that is down for a moment must not turn every page back into HTML.
            return known.offers
        offers = [(url, SelectedBy.CONTENT_NEGOTIATION.value)] if site.negotiates else []
        listed = filter(None, (index.markdown_of(url) for index in site.indexes))
        offers += [(markdown, SelectedBy.LLMS_TXT.value) for markdown in listed]
        is_worth_a_guess = not site.negotiates and site.misses < _MISSES_BEFORE_GIVING_UP
        may_guess = self._insists or (role != "linked" and is_worth_a_guess)
        forms = site.forms or (FORMS if may_guess else ())
        if forms and (urls := markdown_urls(url)):
            offers += [(urls[form], SelectedBy.MARKDOWN_TWIN.value) for form in forms]
        return tuple(offers)

    async def find(
        self,
        page: PartialRetrieval,
        offers: Sequence[Offer],
        how: RequestOptions,
        known: Sequence[Validator],
        role: Role,
    ) -> list[Validator]:
        """Give the page its Markdown. A miss gets a validator too, so that a rebuild asks again."""
        if not page.may_have_markdown or self._is_pointless(page.url, role):
            return []
        # Our delay spaces the pages that are asked for, and not the look-ups for one.
        how = replace(how, paced=role != "single")
        before = {validator.url: validator for validator in known}
        tried: dict[str, Validator] = {}
        async for url, way in self._candidates(page, offers, how, role):
            if url not in tried:
                reply = await self._ask(url, page.url, how, before.get(url), role)
                validator = await self._try(page, reply, url, SelectedBy(way), role)
                tried[url] = validator._replace(offers=((url, way),))
            if not page.is_html:
                break
        self._learn(page.url, list(tried.values()), role)
        return list(tried.values())

    async def confirm(
        self, page: Unchanged, known: Sequence[Validator], how: RequestOptions, role: Role
    ) -> Unchanged | None:
        """None if any of the page's Markdown has changed, come or gone."""
        policy, validators = page.policy, list(page.validators)
        for before in known:
            answer = await self._ask(
                before.url, page.final_url, replace(how, known=before), before, role
            )
            standing = None if before.digest else before
            if isinstance(answer, Answer) and (
                answer.reply.status == 304 or is_markdown(answer.reply)
            ):
                standing = renewed(before, answer.reply)
                policy = with_signals(policy, answer.policy.content_signals)
            if standing is None:
                return None
            validators.append(standing)
        self._learn(page.final_url, validators[1:], role)
        return Unchanged(page.final_url, policy, tuple(validators))

    async def _candidates(
        self, page: PartialRetrieval, offers: Sequence[Offer], how: RequestOptions, role: Role
    ) -> AsyncIterator[Offer]:
        declared = page.document.markdown_alternate
        if declared and site_of(declared) == site_of(page.url):
            yield declared, SelectedBy.REL_ALTERNATE.value
        if role == "single":
            if self._gate.is_slow(page.url) and not self._insists:
                return
            page.index = await self._indexes.covering(page.url, how, page.document.described_by)
            for url in filter(None, (page.url, page.canonical)):
                if listed := page.index.markdown_of(url):
                    yield listed, SelectedBy.LLMS_TXT.value
        for offer in offers:
            yield offer

    async def _ask(
        self, url: str, page_url: str, how: RequestOptions, before: Validator | None, role: Role
    ) -> Answer | PageError:
        """If Markdown that was there has failed, the page fails too, and so keeps its copy."""
        was_there = bool(before and before.digest)
        how = replace(aside(how, page_url), known=how.known, retry=was_there or role == "linked")
        if reason := how.admit(url):
            return PageError(f"{url} is not requested: {reason}.", reason, url)
        try:
            return await self._gate.get(url, how)
        except PageError as error:
            if error.reason in FAILURES:
                self._site(page_url).is_uncertain |= role == "start"
                if was_there:
                    raise
            return error

    async def _try(
        self,
        page: PartialRetrieval,
        answer: Answer | PageError,
        url: str,
        way: SelectedBy,
        role: Role,
    ) -> Validator:
        """Make the answer the page's text if it is that page's Markdown, and note the attempt."""
        if isinstance(answer, PageError) or not is_markdown(answer.reply):
            outcome = answer.reason.value if isinstance(answer, PageError) else "not_markdown"
            page.attempts.append(Attempt(url, outcome))
            return never_stands(url)
        reply = answer.reply
        if role != "single" and page_of_twin(reply.body):
            self._site(page.url).serves_our_twins |= role == "start"
            return never_stands(url)
        document = await self._runner.run(
            adopt_if_as_good, page.document, reply, page.url, page.options, self._insists
        )
        page.attempts.append(Attempt(url, document if isinstance(document, str) else "selected"))
        if not isinstance(document, str):
            page.snapshots.append(reply)
            page.document, page.selected_by, page.unrendered = document, way, None
            page.policy = with_signals(page.policy, answer.policy.content_signals)
        return validator_of(reply)

    async def _note_start(self, url: str, how: RequestOptions, *, negotiates: bool) -> None:
        site, index = self._site(url), await self._indexes.for_build(url, how)
        site.negotiates |= negotiates or self._insists
        site.is_uncertain |= index.is_uncertain
        if index.markdown and not any(index is other for other in site.indexes):
            site.indexes.append(index)

    def _learn(self, page_url: str, tried: Sequence[Validator], role: Role) -> None:
        if role == "linked":
            return
        site, urls = self._site(page_url), markdown_urls(page_url)
        guesses = [(url, one.digest) for one in tried for url, _ in one.offers if url in urls]
        if found := next((url for url, digest in guesses if digest), None):
            site.forms = site.forms or tuple(sorted(FORMS, key=lambda form: urls[form] != found))
        elif guesses:
            site.misses += 1

    def _is_pointless(self, url: str, role: Role) -> bool:
        site = self._sites.get(site_of(url))
        return role == "linked" and site is not None and site.serves_our_twins

    def _site(self, url: str) -> _Site:
        return self._sites.setdefault(site_of(url), _Site())


def _trips_over_negotiation(asked: str, reply: Snapshot) -> bool:
    is_rewritten = _varies(reply) or has_markdown_suffix(reply.url) != has_markdown_suffix(asked)
    is_astray = reply.status == 404 or (reply.kind == "text" and not is_markdown(reply))
    is_blank = reply.status == 200 and reply.kind == "markdown" and not reply.body.strip()
    return reply.status in (400, 406, 415) or is_blank or (is_rewritten and is_astray)


def _varies(reply: Snapshot) -> bool:
    return "accept" in reply.headers.get("vary", "").lower().replace(",", " ").split()
