"""What a build did with every URL that it saw."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from sitefold._model.document import WarningCode
from sitefold._model.errors import BuildError
from sitefold._model.ledger import IN_MEMORY, Packed
from sitefold._model.reasons import Reason
from sitefold._model.urls import citation_of, without_folder_url

MAY_BE_INCOMPLETE = frozenset(
    {
        WarningCode.UNCERTAIN_CONTENT,
        WarningCode.UNREAD_PARTS,
        WarningCode.PDF_PAGES_WITHOUT_TEXT,
        WarningCode.JAVASCRIPT_SHELL,
    }
)


class Outcome(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    REMOVED = "removed"
    SKIPPED = "skipped"
    FAILED = "failed"


class UrlOutcome(NamedTuple):
    url: str
    outcome: Outcome
    reason: Reason
    detail: str = ""
    warnings: tuple[str, ...] = ()
    """The codes of a published page's warnings."""

    @property
    def doubts(self) -> list[str]:
        """The warnings that mean that the page may be incomplete."""
        return [code for code in self.warnings if code in MAY_BE_INCOMPLETE]

    def cited(self) -> "UrlOutcome":
        return self._replace(url=citation_of(self.url), detail=without_folder_url(self.detail))


class DroppedBlock(NamedTuple):
    """Text that a build took out of the content of some pages."""

    reason: str
    text: str
    pages: int


def packed_outcomes(outcomes: Iterable[UrlOutcome]) -> Sequence[UrlOutcome]:
    packed = Packed(map(UrlOutcome.cited, outcomes))
    return tuple(packed) if len(packed) <= IN_MEMORY else packed


class CrawlError(BuildError):
    """A crawl found nothing that could be published. `urls` are those that gave no page."""

    def __init__(self, message: str, urls: Iterable[UrlOutcome] = ()) -> None:
        super().__init__(without_folder_url(message))
        self.urls = packed_outcomes(urls)


@dataclass(frozen=True, kw_only=True)
class ModelUsage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    failed: int = 0


@dataclass(frozen=True, kw_only=True)
class Report:
    output: str
    """The folder that holds the mirror."""
    pages: int
    """Pages in the mirror."""
    urls: Sequence[UrlOutcome]
    tokens_before: int = 0
    """Estimated tokens in the pages as they were served."""
    tokens_after: int = 0
    """Estimated tokens in their Markdown."""
    model: ModelUsage | None = None
    dropped: Sequence[DroppedBlock] = ()
    """The blocks that were removed from the most pages."""

    @cached_property
    def counts(self) -> dict[str, int]:
        found = Counter(entry.outcome for entry in self.urls)
        return {outcome.value: found[outcome] for outcome in Outcome}

    @property
    def skipped(self) -> dict[str, int]:
        """How many URLs were skipped for each reason."""
        reasons = (entry.reason.value for entry in self.urls if entry.outcome is Outcome.SKIPPED)
        return dict(Counter(reasons).most_common())

    @cached_property
    def incomplete(self) -> int:
        """How many of the published pages may be incomplete."""
        return sum(bool(entry.doubts) for entry in self.urls)

    @property
    def complete(self) -> bool:
        """False if some page could not be fetched or summarised."""
        return not self.counts[Outcome.FAILED] and not (self.model and self.model.failed)

    def to_dict(self) -> dict[str, Any]:
        return self.totals() | {"urls": list(self.url_records())}

    def url_records(self) -> Iterator[dict[str, Any]]:
        for url, outcome, reason, detail, warnings in self.urls:
            yield {
                "url": url,
                "outcome": outcome.value,
                "reason": reason.value,
                "detail": detail,
                "warnings": list(warnings),
            }

    def totals(self) -> dict[str, Any]:
        return {
            "output": self.output,
            "pages": self.pages,
            **self.counts,
            "incomplete": self.incomplete,
            "skipped_by_reason": self.skipped,
            "tokens_before": self.tokens_before,
            "tokens_after": self.tokens_after,
            "model": self.model and dict(vars(self.model)),
            "dropped": [block._asdict() for block in self.dropped],
        }
