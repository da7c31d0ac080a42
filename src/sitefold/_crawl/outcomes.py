"""One outcome for every URL that a build saw or that the mirror had."""

from collections.abc import Collection, Iterator

from sitefold._crawl.findings import Findings
from sitefold._model.reasons import Reason
from sitefold._model.report import CrawlError, Outcome, UrlOutcome


def failure(message: str, found: Findings) -> CrawlError:
    unpublished = (entry for entry in outcomes(found) if entry.outcome is not Outcome.NEW)
    return CrawlError(message, tuple(unpublished))


def outcomes(
    found: Findings, before: Collection[str] = (), changed: Collection[str] = ()
) -> Iterator[UrlOutcome]:
    for url in dict.fromkeys((*found.pages, *found.failed, *found.skipped, *before)):
        if url in found.failed and (url in found.pages or url not in before):
            yield UrlOutcome(url, Outcome.FAILED, *found.failed[url])
        elif url not in found.pages:
            outcome = Outcome.REMOVED if url in before else Outcome.SKIPPED
            yield UrlOutcome(url, outcome, *found.skipped.get(url, (Reason.UNLINKED, "")))
        elif url not in before:
            yield UrlOutcome(url, Outcome.NEW, Reason.PUBLISHED)
        else:
            outcome = Outcome.CHANGED if url in changed else Outcome.UNCHANGED
            yield UrlOutcome(url, outcome, Reason.PUBLISHED)
