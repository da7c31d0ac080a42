"""A build's report and diff, as lines for a person."""

from collections.abc import Iterator

from sitefold._cli.console import SOME_PAGES_FAILED
from sitefold._mirror.manifest import Diff
from sitefold._model.reasons import Reason
from sitefold._model.report import Outcome, Report
from sitefold._model.text import one_line

FAILURES_SHOWN = 10
CHANGES_SHOWN = 15

_REMEDIES = {
    Reason.OUT_OF_SCOPE: "widen the scope with --include, or name more start URLs",
    Reason.OTHER_VARIANT: "other versions or languages; --all-variants crawls them",
    Reason.LIMIT: "there may be more behind them; raise --limit",
    Reason.MAX_DEPTH: "raise --max-depth",
    Reason.TOO_SHORT: "lower extract.min_content_words",
    Reason.ACCESS_DENIED: "--header can send a cookie or token",
    Reason.LOGIN_REQUIRED: "--header can send a cookie or token",
}
# The report's detail says what these lack, or what the crawl ran into.
_EXPLAINED_BY_DETAIL = (Reason.TRAP, Reason.NEEDS_JAVASCRIPT, Reason.MISSING_EXTRA)


def exit_code(report: Report) -> int:
    return 0 if report.complete else SOME_PAGES_FAILED


def summary_lines(report: Report) -> Iterator[str]:
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in report.counts.items())
    pages = "1 page" if report.pages == 1 else f"{report.pages:,} pages"
    yield f"{pages} in {report.output}: {counts}"
    for reason, count in report.skipped.items():
        yield f"  skipped {count:,} {reason}{_advice(report, Reason(reason))}"
    failed = [entry for entry in report.urls if entry.outcome is Outcome.FAILED]
    for entry in failed[:FAILURES_SHOWN]:
        yield f"  failed {entry.url} ({entry.reason}): {one_line(entry.detail)}"
    if len(failed) > FAILURES_SHOWN:
        yield f"  and {len(failed) - FAILURES_SHOWN:,} more; --report lists them all"
    if report.tokens_before:
        yield f"Tokens (estimated): {report.tokens_before:,} before, {report.tokens_after:,} after"
    if model := report.model:
        yield (
            f"Model: {model.calls:,} calls, {model.input_tokens:,} tokens in, "
            f"{model.output_tokens:,} out, {model.failed:,} pages failed"
        )


def diff_lines(diff: Diff) -> Iterator[str]:
    yield f"Diff: {len(diff.new)} new, {len(diff.changed)} changed, {len(diff.removed)} removed"
    for mark, paths in (("+", diff.new), ("~", diff.changed), ("-", diff.removed)):
        for path in paths[:CHANGES_SHOWN]:
            yield f"  {mark} {one_line(path)}"
        if len(paths) > CHANGES_SHOWN:
            yield f"  {mark} and {len(paths) - CHANGES_SHOWN:,} more"


def _advice(report: Report, reason: Reason) -> str:
    if reason in _EXPLAINED_BY_DETAIL:
        entry = next(entry for entry in report.urls if entry.reason is reason)
        where = f", at {entry.url}" if reason is Reason.TRAP else ""
        return f" ({one_line(entry.detail)}{where})"
    return f" ({_REMEDIES[reason]})" if reason in _REMEDIES else ""
