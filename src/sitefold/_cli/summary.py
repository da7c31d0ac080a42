"""A build's report and diff, as lines for the terminal."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from sitefold._cli.console import SOME_PAGES_FAILED
from sitefold._mirror.manifest import Diff
from sitefold._model.reasons import Reason
from sitefold._model.report import Outcome, Report, UrlOutcome
from sitefold._model.text import one_line

URLS_SHOWN = 10
DOUBTS_SHOWN = 5
CHANGES_SHOWN = 15

_SEND_A_LOGIN = "--header can send a cookie or token."
# Each reason in words, and the remedy. Where that is None, the report's detail has it.
_LEFT_OUT: dict[Reason, tuple[str, str | None]] = {
    Reason.LIMIT: ("beyond the limit", "There may be more behind them; raise --limit."),
    Reason.MAX_DEPTH: ("too many links from the start", "Raise --max-depth."),
    Reason.LOGIN_REQUIRED: ("behind a login", _SEND_A_LOGIN),
    Reason.ACCESS_DENIED: ("denied by the site", _SEND_A_LOGIN),
    Reason.BOT_CHECK: ("behind a bot check", "Ask the owner to let sitefold through."),
    Reason.CLIENT_ERROR: ("refused by the server", ""),
    Reason.NEEDS_JAVASCRIPT: ("empty without JavaScript", None),
    Reason.MISSING_EXTRA: ("of a type that needs an extra", None),
    Reason.DOUBTFUL: ("not safe to open while logged in", "--include can name one."),
    Reason.NOFOLLOW: ("marked nofollow", "On your own site, --robots ignore follows them."),
    Reason.NOINDEX: ("marked noindex", "On your own site, --robots ignore publishes them."),
    Reason.ROBOTS_DISALLOWED: ("forbidden by robots.txt", ""),
    Reason.PURPOSE_REFUSED: ("not offered for this purpose", ""),
    Reason.PRIVATE_ADDRESS: ("on a private address", "Name it as a start URL."),
    Reason.OUT_OF_SCOPE: ("outside the start folder", "--include widens the scope."),
    Reason.OTHER_VARIANT: ("in another version or language", "--all-variants crawls them."),
    Reason.TRAP: ("in an endless series", None),
    Reason.TOO_SHORT: ("too short", "Lower min_content_words."),
    Reason.NO_MARKDOWN: ("without Markdown of their own", "--llms prefer converts them."),
    Reason.EMPTY: ("without content", ""),
    Reason.URL_TOO_LONG: ("with too long an address", ""),
    Reason.LISTING: ("listings and tools", "--keep publishes them."),
    Reason.ACTION: ("links that could change the site", "Without a login, --keep can name one."),
    Reason.NOT_FOUND: ("not found", ""),
    Reason.SOFT_404: ('saying "not found"', ""),
    Reason.EXCLUDED: ("excluded by --exclude", ""),
    Reason.BLACKLISTED: ("on the blacklist", ""),
    Reason.FOLLOW_ONLY: ("only followed, as --follow-only says", ""),
}
# These reasons lose no page.
_NO_PAGES = {
    Reason.OFF_SITE: "on other sites",
    Reason.UNSUPPORTED_TYPE: "not text",
    Reason.REDIRECTED: "redirected",
    Reason.DUPLICATE: "duplicated",
}
_WHY_REMOVED = (
    {reason: words for reason, (words, _) in _LEFT_OUT.items()}
    | _NO_PAGES
    | {Reason.UNLINKED: "no longer linked"}
)


def exit_code(report: Report, *, strict: bool = False) -> int:
    is_whole = report.complete and not (strict and report.incomplete)
    return 0 if is_whole else SOME_PAGES_FAILED


def summary_lines(report: Report) -> Iterator[str]:
    counts = report.counts
    shown = (outcome for outcome in Outcome if counts[outcome] and outcome is not Outcome.SKIPPED)
    pages = "1 page" if report.pages == 1 else f"{report.pages:,} pages"
    yield f"{pages} in {report.output}: " + ", ".join(f"{counts[one]:,} {one}" for one in shown)
    yield from _listed(report, Outcome.FAILED, "Failed, so kept as they were or still missing:")
    yield from _listed(report, Outcome.REMOVED, "Removed:")
    yield from _in_doubt(report)
    yield from _left_out(report)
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


def _listed(report: Report, outcome: Outcome, heading: str) -> Iterator[str]:
    if not (count := report.counts[outcome]):
        return
    yield heading
    for entry in islice((entry for entry in report.urls if entry.outcome is outcome), URLS_SHOWN):
        why = _WHY_REMOVED.get(entry.reason) if outcome is Outcome.REMOVED else None
        if why and entry.reason in (Reason.REDIRECTED, Reason.DUPLICATE):
            why = f"now part of {entry.detail}"
        yield "  " + one_line(f"{entry.url} ({entry.reason}): {why or entry.detail}")
    if count > URLS_SHOWN:
        yield f"  and {count - URLS_SHOWN:,} more; --report lists them all"


def _in_doubt(report: Report) -> Iterator[str]:
    if not (count := report.incomplete):
        return
    yield f"{count:,} {'page' if count == 1 else 'pages'} may be incomplete:"
    for entry in islice((entry for entry in report.urls if entry.doubts), DOUBTS_SHOWN):
        yield "  " + one_line(f"{entry.url} ({', '.join(entry.doubts)})")
    if count > DOUBTS_SHOWN:
        yield f"  and {count - DOUBTS_SHOWN:,} more; --report lists them all"


def _left_out(report: Report) -> Iterator[str]:
    counts: Counter[tuple[Reason, str]] = Counter()
    examples: dict[tuple[Reason, str], UrlOutcome] = {}
    for entry in report.urls:
        if entry.outcome is Outcome.SKIPPED:
            pattern = entry.detail.partition(" ")[0] if entry.reason is Reason.FRUITLESS else ""
            group = entry.reason, pattern
            counts[group] += 1
            examples.setdefault(group, entry)
    groups = [(reason, "") for reason in _LEFT_OUT if (reason, "") in counts]
    groups += [group for group, _ in counts.most_common() if group[0] is Reason.FRUITLESS]
    if groups:
        yield "Left out:"
    for group in groups:
        yield "  " + one_line(_group_line(examples[group], group[1], counts[group]))
    if others := [f"{n:,} {words}" for r, words in _NO_PAGES.items() if (n := counts[r, ""])]:
        yield f"Other links: {', '.join(others)}"


def _group_line(example: UrlOutcome, shape: str, count: int) -> str:
    words, remedy = _LEFT_OUT.get(example.reason) or (
        f"like {shape}",
        f"A sample gave nothing new; --keep {_pattern_for(shape)} requests them.",
    )
    advice = example.detail if remedy is None else remedy
    return f"{words} ({example.reason}): {count:,}, such as <{example.url}>. {advice}"


def _pattern_for(shape: str) -> str:
    return shlex.quote("^" + ".*".join(map(re.escape, shape.split("*"))) + "$")
