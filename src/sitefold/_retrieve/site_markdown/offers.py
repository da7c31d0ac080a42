"""Where a build looks for each page's Markdown.

That is learned from the start pages alone: a site without Markdown costs a few requests in all,
and no page's result depends on the order in which the others arrive.
"""

from dataclasses import dataclass, field, replace

from sitefold._model.errors import PageError
from sitefold._model.reasons import FAILURES
from sitefold._model.retrieval import Route
from sitefold._model.snapshot import Validator
from sitefold._model.urls import site_of
from sitefold._retrieve.policy.gate import Errand
from sitefold._retrieve.reader import Offer, Reader
from sitefold._retrieve.site_markdown.indexes import SiteIndex, SiteIndexes
from sitefold._retrieve.site_markdown.matching import FORMS, is_markdown, twin_urls

_PAGES_PROBED = 2


@dataclass(slots=True)
class _Site:
    negotiates: bool = False
    indexes: list[SiteIndex] = field(default_factory=list)
    forms: tuple[int, ...] = ()
    probed: int = 0
    is_uncertain: bool = False


class SiteOffers:
    def __init__(self, reader: Reader, indexes: SiteIndexes, *, try_everything: bool) -> None:
        self._reader = reader
        self._indexes = indexes
        self._try_everything = try_everything
        self._sites: dict[str, _Site] = {}

    async def learn(self, start_url: str, errand: Errand, *, negotiates: bool) -> None:
        site = self._sites.setdefault(site_of(start_url), _Site())
        site.negotiates |= negotiates
        index = await self._indexes.covering(start_url, errand)
        site.is_uncertain |= index.is_uncertain
        if index.twins and not any(index is other for other in site.indexes):
            site.indexes.append(index)
        if self._try_everything:
            site.negotiates, site.forms = True, FORMS
        elif not (site.negotiates or site.forms) and site.probed < _PAGES_PROBED:
            await self._probe(site, start_url, replace(errand, retry=False))

    async def _probe(self, site: _Site, url: str, errand: Errand) -> None:
        site.probed += 1
        urls = twin_urls(url)
        for twin in dict.fromkeys(urls):
            try:
                answer = await self._reader.get_offer(twin, url, errand)
            except PageError as error:
                site.is_uncertain |= error.reason in FAILURES
                continue
            if is_markdown(answer.reply):
                site.forms = tuple(sorted(FORMS, key=lambda form: urls[form] != twin))
                return

    def for_page(self, url: str, known: Validator | None) -> tuple[Offer, ...]:
        site = self._sites.get(site_of(url))
        if site is None:
            return ()
        if site.is_uncertain and known and known.url == url and known.offers:
            # An llms.txt that is down for a moment must not turn every page back into HTML.
            return tuple(Offer(*offer) for offer in known.offers)
        offers = [Offer(url, Route.CONTENT_NEGOTIATION.value)] if site.negotiates else []
        listed = filter(None, (index.twin_of(url) for index in site.indexes))
        offers += [Offer(twin, Route.LLMS_TXT.value) for twin in listed]
        if site.forms and (urls := twin_urls(url)):
            offers += [Offer(urls[form], Route.MARKDOWN_TWIN.value) for form in site.forms]
        return tuple(offers)
