"""Whether a fetched page is one to publish, and how many distinct pages that makes."""

from collections.abc import Mapping

from sitefold._crawl.duplicates import Candidate
from sitefold._crawl.findings import Findings
from sitefold._crawl.scope import Scope
from sitefold._model.kinds import names_a_download
from sitefold._model.ledger import Ledger
from sitefold._model.reasons import Reason
from sitefold._model.settings import Settings
from sitefold._model.urls import target_of
from sitefold._retrieve.site_markdown.matching import pages_of
from sitefold._store.records import Copy

MAX_HEADINGS_OF_ONE_PAGE = 2


class Admission:
    """A common mistake in templates gives every page one canonical URL. That is not believed."""

    def __init__(
        self,
        settings: Settings,
        found: Findings,
        starts: Mapping[str, Copy],
        scope: Scope,
    ) -> None:
        self._settings = settings
        self._found = found
        self._starts = starts
        self._scope = scope
        self._contents: Ledger[None] = Ledger()
        self._identities: Ledger[None] = Ledger()
        self._claims: Ledger[dict[str, list[str]]] = Ledger()
        """For a canonical URL, the other pages that name it, by their heading."""

    def __len__(self) -> int:
        return len(self._identities)

    def allows(self, page: Copy) -> bool:
        """If it is not to be published whatever it says, enter the reason in the findings."""
        found = self._found
        if not page.is_html and names_a_download(page.url) and page.url not in self._starts:
            found.skip(page.url, Reason.UNSUPPORTED_TYPE)
        elif page.noindex and self._settings.policy.robots != "ignore":
            found.skip(page.url, Reason.NOINDEX)
        elif self._scope.only_follows(page.url):
            found.skip(page.url, Reason.FOLLOW_ONLY)
        elif page.text_is_from_html and self._settings.policy.llms == "force":
            found.skip(page.url, Reason.NO_MARKDOWN)
        elif not page.is_html and (
            owners := [*filter(None, map(found.resolve, pages_of(page.url)))]
        ):
            found.forward(page.url, owners[0], Reason.DUPLICATE)
        return page.url not in found.skipped

    def admit(self, page: Copy, *, is_later_page: bool) -> bool:
        """Enter it as a candidate. False if it only stands for one that was read before."""
        canonical = None if is_later_page else self._canonical(page)
        self._found.pages[page.url] = Candidate(page.content_key, canonical)
        is_new = page.content_key not in self._contents
        if is_new and page.word_count >= self._settings.extract.min_content_words:
            self._contents[page.content_key] = self._identities[canonical or page.url] = None
        if canonical in (None, page.url):
            return is_new or page.url in self._claims
        return is_new and not self._found.resolve(canonical or "")

    def _canonical(self, page: Copy) -> str | None:
        canonical = page.canonical and self._scope.respell(page.canonical)
        if not canonical or canonical == page.url:
            return canonical
        names_home = canonical in self._starts or target_of(canonical) == "/"
        if names_home and page.url not in self._starts:
            home = self._starts.get(canonical) or next(iter(self._starts.values()), None)
            if home is None or (home.title, home.heading) != (page.title, page.heading):
                return None
        return canonical if self._claim(canonical, page) else None

    def _claim(self, canonical: str, page: Copy) -> bool:
        """False once too many different pages name this URL, which also frees the earlier ones."""
        claims, pages = self._claims.get(canonical, {}), self._found.pages
        if len(claims) > MAX_HEADINGS_OF_ONE_PAGE:
            return False
        claims.setdefault(page.heading, []).append(page.url)
        self._claims[canonical] = claims
        if len(claims) <= MAX_HEADINGS_OF_ONE_PAGE:
            return True
        for urls in claims.values():
            for url in filter(pages.__contains__, urls):
                pages[url] = pages[url]._replace(canonical=None)
        return False
