"""The outcome of every URL that a crawl saw."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from sitefold._crawl.catalogue import Entry
from sitefold._crawl.publishing import Verdict
from sitefold._crawl.visits import CrawlAnswer
from sitefold._model.ledger import Ledger
from sitefold._model.links import Login
from sitefold._model.outline import Variant
from sitefold._model.reasons import Reason
from sitefold._model.report import CrawlError, Outcome, UrlOutcome
from sitefold._model.url_secrets import masked

MAX_FORWARDS = 20


@dataclass
class Findings:
    starts: list[str] = field(default_factory=list)
    """Where the start URLs led."""
    pages: Ledger[Entry] = field(default_factory=Ledger)
    """In the order they were reached."""
    set_aside: Ledger[str] = field(default_factory=Ledger)
    """Those of the pages that may be only listings or tools, each with the reason."""
    forwards: Ledger[str] = field(default_factory=Ledger)
    """Maps each redirect, other spelling or duplicate to its target."""
    skipped: Ledger[tuple[Reason, str]] = field(default_factory=Ledger)
    failed: Ledger[tuple[Reason, str]] = field(default_factory=Ledger)
    listed: Ledger[None] = field(default_factory=Ledger)
    """The URLs in the site's sitemaps and other lists of its pages."""
    refused_targets: Ledger[str] = field(default_factory=Ledger)
    """Where a URL redirects to, if that may not be requested."""
    warnings: Ledger[tuple[str, ...]] = field(default_factory=Ledger)
    """Each page's warning codes, if it has any."""
    has_credentials: bool = False
    login: Login = Login.UNKNOWN
    catch_alls: set[str] = field(default_factory=set)
    """The content key of each page that a site gives in place of a 404."""
    variants: tuple[Variant, ...] = ()
    descriptions: Ledger[str] = field(default_factory=Ledger)
    """Each published page's description. Filled after the crawl."""

    def note(self, url: str, answer: CrawlAnswer) -> None:
        """Record what went wrong with a visit, or where it was redirected."""
        if answer.reason and answer.failed:
            self.failed[url] = answer.reason, answer.detail
        elif answer.reason and url not in self.pages:
            self.skip(url, answer.reason, answer.detail)
            if answer.target not in ("", url):
                self.refused_targets[url] = answer.target
        if answer.copy and answer.copy.url != url:
            self.forward(url, answer.copy.url, Reason.REDIRECTED)

    def skip(self, url: str, reason: Reason, detail: str = "") -> None:
        self.pages.discard(url)
        self.skipped[url] = reason, detail

    def forward(self, url: str, target: str, reason: Reason) -> None:
        self.skip(url, reason, target)
        self.forwards[url] = target

    def landing(self, url: str) -> str:
        for _ in range(MAX_FORWARDS):
            if url in self.pages or url not in self.forwards:
                break
            url = self.forwards[url]
        return url

    def resolve(self, url: str) -> str | None:
        """The page that a URL leads to, if it is one of `pages`."""
        if url in self.pages:
            return url
        url = self.landing(url)
        return url if url in self.pages else None

    def outcomes(
        self, before: Collection[str] = (), has_changed: Callable[[str], bool] = lambda url: False
    ) -> Iterator[UrlOutcome]:
        """One for every URL that was seen, or that was published `before`."""
        groups: tuple[Collection[str], ...] = (self.pages, self.failed, self.skipped, before)
        for place, group in enumerate(groups):
            for url in group:
                if not any(url in earlier for earlier in groups[:place]):
                    entry = self._outcome(url, group is self.pages, url in before, has_changed)
                    if self.has_credentials and group is not self.pages:
                        entry = entry._replace(url=masked(entry.url), detail=masked(entry.detail))
                    yield entry

    def _outcome(
        self, url: str, is_page: bool, was_page: bool, has_changed: Callable[[str], bool]
    ) -> UrlOutcome:
        if url in self.failed and (is_page or not was_page):
            return UrlOutcome(url, Outcome.FAILED, *self.failed[url])
        if not is_page:
            why = self.skipped.get(url) or self.failed.get(url) or (Reason.UNLINKED, "")
            return UrlOutcome(url, Outcome.REMOVED if was_page else Outcome.SKIPPED, *why)
        outcome = Outcome.NEW
        if was_page:
            outcome = Outcome.CHANGED if has_changed(url) else Outcome.UNCHANGED
        detail, warnings = self.set_aside.get(url, ""), self.warnings.get(url, ())
        return UrlOutcome(url, outcome, Reason.PUBLISHED, detail, warnings)

    def enter(self, url: str, verdict: Verdict) -> None:
        if verdict.reason is Reason.PUBLISHED:
            self.set_aside[url] = verdict.detail
        elif verdict.detail == verdict.original:
            self.forward(url, verdict.original, verdict.reason)
        else:
            self.skip(url, verdict.reason, verdict.detail)

    def failure(self, message: str) -> CrawlError:
        unpublished = (entry for entry in self.outcomes() if entry.outcome is not Outcome.NEW)
        return CrawlError(message, unpublished)
