"""A build's step. A page's HTML is fetched for its links and navigation even if it has Markdown."""

from collections.abc import Sequence
from dataclasses import replace

from sitefold._model.errors import PageError
from sitefold._model.reasons import FAILURES
from sitefold._model.retrieval import Manifests, Retrieval, Route, Unchanged
from sitefold._model.settings import Settings
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._retrieve.draft import Draft
from sitefold._retrieve.policy.gate import Answer, Errand, Gate
from sitefold._retrieve.policy.permissions import with_signals
from sitefold._retrieve.reader import Offer, Reader, declared_offers, was_negotiated
from sitefold._retrieve.site_markdown.indexes import SiteIndexes
from sitefold._retrieve.site_markdown.matching import is_markdown
from sitefold._retrieve.site_markdown.offers import SiteOffers
from sitefold._retrieve.unusable import emptiness, trouble
from sitefold._retrieve.validators import never_stands, renewed, validator_of


class Visitor:
    """`known` and a result's validators are the page's, then one for each offer that was tried."""

    def __init__(
        self, gate: Gate, reader: Reader, indexes: SiteIndexes, settings: Settings
    ) -> None:
        self._gate = gate
        self._reader = reader
        self._strategy = settings.policy.llms
        self._wants_markdown = reader.wants_markdown(settings)
        self._options = replace(settings.extract.options(), for_build=True)
        self._offers = SiteOffers(reader, indexes, try_everything=self._strategy == "force")

    async def visit(
        self, url: str, errand: Errand, known: Sequence[Validator], *, start: bool
    ) -> Retrieval | Unchanged:
        stored = known[0] if known else None
        if start and self._wants_markdown:
            answer = await self._open_start(url, errand, stored)
        else:
            answer = await self._gate.get(url, replace(errand, known=stored) if stored else errand)
        if stored and answer.reply.status == 304 and not renewed(stored, answer.reply):
            # A 304 need not repeat the robots and usage headers; the whole response shows them.
            answer = await self._gate.get(url, errand)
        offers = self._offers.for_page(answer.reply.url, stored)
        is_offered_alike = stored and stored.offers == offers
        if is_offered_alike and (unchanged := await self._unchanged(answer, errand, known)):
            return unchanged
        if answer.reply.status == 304:
            answer = await self._gate.get(url, errand)
        draft = await self._reader.draft(url, answer, errand, self._options)
        return await self._complete(draft, offers, errand, known)

    async def _open_start(self, url: str, errand: Errand, stored: Validator | None) -> Answer:
        # A 304 would not show whether a site that negotiated still does.
        is_in_doubt = stored and (stored.url, Route.CONTENT_NEGOTIATION) in stored.offers
        conditional = replace(errand, known=stored)
        answer = await self._reader.negotiate(url, errand if is_in_doubt else conditional)
        if negotiates := was_negotiated(url, answer.reply):
            answer = await self._gate.get(url, conditional)
        await self._offers.learn(answer.reply.url, errand, negotiates=negotiates)
        return answer

    async def _unchanged(
        self, answer: Answer, errand: Errand, known: Sequence[Validator]
    ) -> Unchanged | None:
        page, policy = answer
        if not (standing := renewed(known[0], page)):
            return None
        validators = [standing]
        for twin in known[1:]:
            offered = await self._ask_again(twin, page.url, errand)
            standing = renewed(twin, offered.reply) if offered else never_stands(twin.url)
            if not standing or standing.digest != twin.digest:
                return None
            validators.append(standing)
            policy = with_signals(policy, offered.policy.content_signals) if offered else policy
        return Unchanged(page.url, policy, tuple(validators))

    async def _ask_again(self, twin: Validator, page_url: str, errand: Errand) -> Answer | None:
        """None if no Markdown is there."""
        try:
            answer = await self._reader.get_offer(twin.url, page_url, replace(errand, known=twin))
        except PageError as error:
            if _is_outage(error, twin):
                raise
            return None
        return answer if answer.reply.status == 304 or is_markdown(answer.reply) else None

    async def _complete(
        self, draft: Draft, offers: tuple[Offer, ...], errand: Errand, known: Sequence[Validator]
    ) -> Retrieval:
        is_rendered = draft.route is Route.RENDERED or draft.unrendered
        page = never_stands(draft.page.url) if is_rendered else validator_of(draft.page)
        validators = [page._replace(offers=tuple((url, route) for url, route in offers))]
        if self._wants_markdown and not draft.document.noindex:
            validators += await self._try_offers(draft, offers, errand, known[1:])
        if draft.document.refresh is None:
            self._require_page(draft)
        return draft.finish(self._strategy, Manifests(), tuple(validators))

    async def _try_offers(
        self, draft: Draft, offers: tuple[Offer, ...], errand: Errand, twins: Sequence[Validator]
    ) -> list[Validator]:
        """Misses get a validator too, so that a rebuild sees a twin come as well as go."""
        before = {twin.url: twin for twin in twins}
        tried: dict[str, Validator] = {}
        for offer in (*declared_offers(draft), *offers):
            if offer.url in tried or not draft.may_have_markdown:
                continue
            result = await self._reader.try_offer(draft, offer, errand)
            if isinstance(result, PageError) and _is_outage(result, before.get(offer.url)):
                raise result
            if isinstance(result, Snapshot) and is_markdown(result):
                tried[offer.url] = validator_of(result)
            else:
                tried[offer.url] = never_stands(offer.url)
        return list(tried.values())

    def _require_page(self, draft: Draft) -> None:
        document, url = draft.document, draft.page.url
        if error := draft.unrendered or trouble(document, url):
            raise error
        if not document.outlinks and (error := emptiness(document, url)):
            raise error


def _is_outage(error: PageError, before: Validator | None) -> bool:
    """Markdown that was there has failed. The page keeps its copy, and does not fall back."""
    return before is not None and bool(before.digest) and error.reason in FAILURES
