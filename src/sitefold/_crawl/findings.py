"""What a crawl found out about every URL that it saw, and so what becomes of each."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from sitefold._crawl.duplicates import Candidate
from sitefold._crawl.visits import CrawlAnswer
from sitefold._model.links import Login
from sitefold._model.outline import Variant
from sitefold._model.reasons import Reason
from sitefold._model.report import CrawlError, Outcome, UrlOutcome

MAX_FORWARDS = 20


@dataclass
class Findings:
    starts: list[str] = field(default_factory=list)
    """Where the start URLs led."""
    pages: dict[str, Candidate] = field(default_factory=dict)
    """In the order they were reached."""
    forwards: dict[str, str] = field(default_factory=dict)
    """Redirects, other spellings and duplicates, each with the URL that it stands for."""
    skipped: dict[str, tuple[Reason, str]] = field(default_factory=dict)
    failed: dict[str, tuple[Reason, str]] = field(default_factory=dict)
    sitemaps: dict[str, str] = field(default_factory=dict)
    """The URLs that the site lists, each with its sitemap if it is in one."""
    refused_targets: dict[str, str] = field(default_factory=dict)
    """Where a URL redirects to, if that may not be requested."""
    login: Login = Login.UNKNOWN
    catch_alls: set[str] = field(default_factory=set)
    """The content key of each page that a site gives in place of a 404."""
    variants: tuple[Variant, ...] = ()
    descriptions: dict[str, str] = field(default_factory=dict)
    """Of the pages, once the whole site has decided which those are."""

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
        self.pages.pop(url, None)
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
        url = self.landing(url)
        return url if url in self.pages else None

    def outcomes(
        self, before: Collection[str] = (), changed: Collection[str] = ()
    ) -> Iterator[UrlOutcome]:
        """One for every URL that was seen, or that was published `before`."""
        for url in dict.fromkeys((*self.pages, *self.failed, *self.skipped, *before)):
            if url in self.failed and (url in self.pages or url not in before):
                yield UrlOutcome(url, Outcome.FAILED, *self.failed[url])
            elif url not in self.pages:
                outcome = Outcome.REMOVED if url in before else Outcome.SKIPPED
                yield UrlOutcome(url, outcome, *self.skipped.get(url, (Reason.UNLINKED, "")))
            elif url not in before:
                yield UrlOutcome(url, Outcome.NEW, Reason.PUBLISHED)
            else:
                outcome = Outcome.CHANGED if url in changed else Outcome.UNCHANGED
                yield UrlOutcome(url, outcome, Reason.PUBLISHED)

    def failure(self, message: str) -> CrawlError:
        unpublished = (entry for entry in self.outcomes() if entry.outcome is not Outcome.NEW)
        return CrawlError(message, tuple(unpublished))
