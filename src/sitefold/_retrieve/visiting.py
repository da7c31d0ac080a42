"""A build's step. The HTML is always fetched, for its links and navigation, even if Markdown is.

What a site offers is learned from the start pages alone, so no page's result depends on the order
in which the others arrive.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sitefold._model.errors import PageError
from sitefold._model.reasons import FAILURES
from sitefold._model.retrieval import Manifests, Retrieval, Route, Unchanged
from sitefold._model.settings import Settings
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._model.urls import site_of
from sitefold._retrieve.draft import Draft
from sitefold._retrieve.gate import Answer, Errand, Gate
from sitefold._retrieve.indexes import SiteIndex, SiteIndexes
from sitefold._retrieve.permissions import with_signals
from sitefold._retrieve.reader import Offer, Reader, declared_offers, was_negotiated
from sitefold._retrieve.trouble import emptiness, trouble
from sitefold._retrieve.twins import FORMS, is_markdown, twin_urls
from sitefold._retrieve.validators import never_stands, renewed, validator_of

_PAGES_PROBED = 2


@dataclass(slots=True)
class _Site:
    """What the start pages showed of a site's Markdown."""

    negotiates: bool = False
    indexes: list[SiteIndex] = field(default_factory=list)
    forms: tuple[int, ...] = ()
    probed: int = 0
    is_uncertain: bool = False

    def offers(self, url: str) -> tuple[Offer, ...]:
        offers = [Offer(url, Route.CONTENT_NEGOTIATION.value)] if self.negotiates else []
        listed = filter(None, (index.twin_of(url) for index in self.indexes))
        offers += [Offer(twin, Route.LLMS_TXT.value) for twin in listed]
        if self.forms and (urls := twin_urls(url)):
            offers += [Offer(urls[form], Route.MARKDOWN_TWIN.value) for form in self.forms]
        return tuple(offers)


class Visitor:
    def __init__(
        self, gate: Gate, reader: Reader, indexes: SiteIndexes, settings: Settings
    ) -> None:
        self._gate = gate
        self._reader = reader
        self._indexes = indexes
        self._strategy = settings.policy.llms
        self._wants_markdown = self._strategy != "disabled" and settings.crawl.render != "always"
        self._options = replace(settings.extract.options(), lean=True)
        self._sites: dict[str, _Site] = {}

    async def visit(
        self, url: str, errand: Errand, known: Sequence[Validator], *, start: bool
    ) -> Retrieval | Unchanged:
        conditional = replace(errand, known=known[0]) if known else errand
        if start and self._wants_markdown:
            answer = await self._open_start(url, conditional)
        else:
            answer = await self._gate.get(url, conditional)
        offers = self._offers(answer.reply.url, known)
        if answer.reply.status == 304 and not renewed(known[0], answer.reply):
            answer = await self._gate.get(url, errand)
        if known and (unchanged := await self._unchanged(answer, offers, errand, known)):
            return unchanged
        if answer.reply.status == 304:
            answer = await self._gate.get(url, errand)
        return await self._read(
            await self._reader.draft(url, answer, errand, self._options), offers, errand, known
        )

    async def _open_start(self, url: str, errand: Errand) -> Answer:
        known = errand.known.offers if errand.known else ()
        # A 304 would not show whether the site still negotiates.
        did_negotiate = any(route == Route.CONTENT_NEGOTIATION for _, route in known)
        answer = await self._reader.negotiate(
            url, replace(errand, known=None) if did_negotiate else errand
        )
        if negotiates := was_negotiated(url, answer.reply):
            answer = await self._gate.get(url, errand)
        await self._learn(answer.reply.url, replace(errand, known=None), negotiates=negotiates)
        return answer

    async def _learn(self, url: str, errand: Errand, *, negotiates: bool) -> None:
        site = self._sites.setdefault(site_of(url), _Site())
        site.negotiates |= negotiates
        index = await self._indexes.covering(url, errand)
        site.is_uncertain |= index.is_uncertain
        if index.twins and not any(index is other for other in site.indexes):
            site.indexes.append(index)
        if site.negotiates or site.forms or site.probed >= _PAGES_PROBED:
            return
        site.probed += 1
        urls = twin_urls(url)
        for twin in dict.fromkeys(urls):
            try:
                answer = await self._reader.get_offer(twin, url, replace(errand, retry=False))
            except PageError as error:
                site.is_uncertain |= error.reason in FAILURES
                continue
            if is_markdown(answer.reply):
                site.forms = tuple(sorted(FORMS, key=lambda form: urls[form] != twin))
                return

    def _offers(self, url: str, known: Sequence[Validator]) -> tuple[Offer, ...]:
        site = self._sites.get(site_of(url)) if self._sites else None
        if site is None:
            return ()
        if site.is_uncertain and known and known[0].url == url and known[0].offers:
            # An llms.txt that is down for a moment must not turn every page back into HTML.
            return tuple(Offer(*offer) for offer in known[0].offers)
        return site.offers(url)

    async def _unchanged(
        self, answer: Answer, offers: tuple[Offer, ...], errand: Errand, known: Sequence[Validator]
    ) -> Unchanged | None:
        page, policy = answer
        first = renewed(known[0], page)
        if first is None or first.offers != offers:
            return None
        validators = [first]
        for twin in known[1:]:
            try:
                reply, twin_policy = await self._reader.get_offer(
                    twin.url, page.url, replace(errand, known=twin)
                )
            except PageError as error:
                if twin.digest and error.reason in FAILURES:
                    raise
                standing = None if twin.digest else twin
            else:
                is_absent = not twin.digest and not is_markdown(reply)
                standing = twin if is_absent else renewed(twin, reply)
                if twin.digest:
                    policy = with_signals(policy, twin_policy.content_signals)
            if standing is None:
                return None
            validators.append(standing)
        return Unchanged(page.url, policy, tuple(validators))

    async def _read(
        self, draft: Draft, offers: tuple[Offer, ...], errand: Errand, known: Sequence[Validator]
    ) -> Retrieval:
        url = draft.page.url
        first = never_stands(url) if draft.route is Route.RENDERED else validator_of(draft.page)
        validators = [first._replace(offers=tuple((url, route) for url, route in offers))]
        if self._wants_markdown and draft.is_html and not draft.document.noindex:
            validators += await self._try_offers(draft, offers, errand, known)
        document = draft.document
        if document.refresh is None:
            if error := draft.unrendered or trouble(document, url):
                raise error
            if not document.outlinks and (error := emptiness(document, url)):
                raise error
            if self._strategy == "force":
                draft.require_markdown()
        return draft.finish(self._strategy, Manifests(), tuple(validators))

    async def _try_offers(
        self, draft: Draft, offers: tuple[Offer, ...], errand: Errand, known: Sequence[Validator]
    ) -> list[Validator]:
        """A validator for each place that was tried, so a rebuild sees a twin come or go."""
        answered_before = {validator.url for validator in known[1:] if validator.digest}
        tried: dict[str, Validator] = {}
        for offer in (*declared_offers(draft), *offers):
            if offer.url in tried:
                continue
            result = await self._reader.try_offer(draft, offer, errand)
            if isinstance(result, Snapshot) and is_markdown(result):
                tried[offer.url] = validator_of(result)
            elif (
                isinstance(result, PageError)
                and result.reason in FAILURES
                and offer.url in answered_before
            ):
                raise result
            else:
                tried[offer.url] = never_stands(offer.url)
            if not draft.is_html:
                break
        return list(tried.values())
