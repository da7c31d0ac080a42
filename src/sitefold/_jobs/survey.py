"""Crawls for a build or `llms-txt`, and checks for a lapsed login, an outage or mass removal."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from itertools import islice

from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._crawl.outages import find_outages
from sitefold._crawl.scope import Scope
from sitefold._crawl.visits import CrawlVisitor
from sitefold._jobs.whole_site import choose_pages
from sitefold._model.ledger import Ledger
from sitefold._model.links import Login
from sitefold._model.reasons import REFUSALS, Reason
from sitefold._model.report import CrawlError
from sitefold._retrieve.policy.gate import admit_all
from sitefold._software.actions import is_logout_url, possible_action_in
from sitefold._software.url_kinds import kind_of
from sitefold._store.records import Copy

Crawl = Callable[[Mapping[str, str]], Awaitable[Findings]]
"""Crawls, given the URLs that are known to show an outage notice."""

_MOST_REPLAYS = 3
_UNLINKED_TRIED = 5
_SHUT_OUT = (Reason.LOGIN_REQUIRED, Reason.ACCESS_DENIED)
_NO_PAGES = (Reason.LISTING, Reason.FOLLOW_ONLY, Reason.ACTION)
_ACCEPT = "If that is intended, run it again with --allow-mass-removal."


@dataclass(frozen=True)
class Baseline:
    """What was published last time."""

    titles: Mapping[str, str]
    """Each page's URL, with its title if the state may lack its text."""
    login: Login | None = None
    """The state of the login then, if credentials were sent."""
    is_clean: bool = False
    """With --clean: no page of it may be kept."""


async def survey(
    context: Context, run: int, crawl: Crawl, baseline: Baseline, *, accept: bool
) -> Findings:
    """`accept` takes the site as it is, however much of it is gone."""
    outages: Ledger[str] = Ledger()
    found = await crawl(outages)
    if context.has_credentials and not context.is_folder:
        last_login = None if accept else baseline.login
        await _require_login(context, run, found, last_login)
        if last_login is not None and found.login is not Login.ACTIVE:
            await _require_unlinked_pages(context, run, found, baseline)
    # A folder cannot be down: its files say what their authors wrote.
    is_taken_as_is = accept or baseline.is_clean or context.is_folder
    for _ in range(0 if is_taken_as_is else _MOST_REPLAYS):
        if not (more := find_outages(context.store, found, baseline.titles)):
            break
        # The last good copies have links that the notices lack, so replay the crawl from the state.
        with context.store.transaction():
            context.store.revert(more)
        outages.update(more.items())
        login, found = found.login, await crawl(outages)
        found.login = login
    await choose_pages(context, found)
    if not accept:
        _refuse_mass_removal(baseline, found)
    return found


async def _require_login(context: Context, run: int, found: Findings, before: Login | None) -> None:
    start = context.store.find_copy(found.starts[0])
    if start is None or start.url in found.failed:
        found.login = before or found.login
        return
    found.login = start.link_notes.login or found.login
    is_offered = found.login is Login.OFFERED
    if _has_lapsed(before, found.login) or (
        not is_offered and await _has_ended(context, run, start)
    ):
        raise _lapse(found, f"{start.url} no longer shows you as logged in")
    if is_offered and any("Cookie" in headers for headers in context.access.headers.values()):
        context.notify(f"{start.url} offers a login, so your cookie may not have been accepted.")


async def _has_ended(context: Context, run: int, start: Copy) -> bool:
    """Requests the start page again, to see if the session ended during the crawl."""
    again = await CrawlVisitor(context, run, {}).visit(start.url, admit_all, is_start=True)
    if again.copy and _has_lapsed(start.link_notes.login, again.copy.link_notes.login):
        return True
    return again.reason in _SHUT_OUT


async def _require_unlinked_pages(
    context: Context, run: int, found: Findings, baseline: Baseline
) -> None:
    """On a site with no logout link, a lapse shows only as pages that are unlinked and refused."""
    scope, visitor = Scope(context.settings.crawl), CrawlVisitor(context, run, {})

    def admit(url: str) -> Reason | None:
        may_act = possible_action_in(url) or is_logout_url(url)
        return Reason.ACTION if may_act else scope.exclusion(url)

    seen = found.pages, found.skipped, found.failed
    unlinked = (url for url in baseline.titles if not any(url in urls for urls in seen))
    for url in list(islice((url for url in unlinked if not admit(url)), _UNLINKED_TRIED)):
        if (await visitor.visit(url, admit)).reason in _SHUT_OUT:
            raise _lapse(found, f"{url} is no longer linked or open to you")


def _lapse(found: Findings, evidence: str) -> CrawlError:
    return found.failure(
        f"The login has lapsed: {evidence}, so nothing was changed. Send a fresh cookie or token "
        "with --header. If the site itself has changed, run it again with --allow-mass-removal."
    )


def _has_lapsed(before: Login | None, now: Login) -> bool:
    return before not in (None, now) and (before is Login.ACTIVE or now is Login.OFFERED)


def _refuse_mass_removal(baseline: Baseline, found: Findings) -> None:
    """Pages that are now skipped as listings or tools count as neither kept nor lost."""
    pages, lost, example = 0, 0, ""
    for url in baseline.titles:
        reason, _ = found.skipped.get(url) or found.failed.get(url) or (Reason.UNLINKED, "")
        is_kept = url in found.pages or (url in found.failed and not baseline.is_clean)
        # A clean build without the credentials is how private pages are taken out.
        if is_kept or reason in REFUSALS:
            pages += 1
        elif reason is Reason.NOT_FOUND or not (reason in _NO_PAGES or kind_of(url)):
            lost, example = lost + 1, example or f"{url} ({reason})"
    if lost > pages:
        raise found.failure(
            f"This would remove {lost:,} of the {pages + lost:,} published pages, "
            f"such as {example}, so nothing was changed. {_ACCEPT}"
        )
