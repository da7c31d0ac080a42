"""One URL of a crawl: ask the site, store what it says, and fall back on the last good copy."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import unquote

from msgspec import structs

from sitefold._crawl.context import Context
from sitefold._crawl.copies import copy_of, for_publishing, has_newly_unread_parts
from sitefold._model.errors import PageError
from sitefold._model.fingerprint import words_in
from sitefold._model.kinds import names_a_download
from sitefold._model.reasons import FAILURES, REFUSALS, Reason
from sitefold._model.retrieval import Retrieval, Unchanged
from sitefold._model.snapshot import Validator
from sitefold._model.urls import target_of
from sitefold._retrieve.policy.gate import Admit
from sitefold._store.records import Copy, Visit

# A resumed run does not request a URL again that ended in one of these.
_FINAL = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.UNSUPPORTED_TYPE, Reason.LISTING)
_RANDOM_REDIRECT_TRIES = 3
_SUFFIXES = {"index", "htm", "html", "php", "asp", "aspx"}


@dataclass(frozen=True, slots=True)
class CrawlAnswer:
    """A page, a reason for having none, or both: a failure and the last good copy."""

    copy: Copy | None
    reason: Reason | None = None
    detail: str = ""
    target: str = ""
    """The URL that was refused, which a redirect may have led to."""

    @property
    def failed(self) -> bool:
        return self.reason in FAILURES or (self.reason is not None and self.copy is not None)


class CrawlVisitor:
    def __init__(self, context: Context, run: int, outages: Mapping[str, str]) -> None:
        """`outages` maps each URL that is known to show an outage notice to the evidence."""
        self._store = context.store
        self._retriever = context.retriever
        self._access = context.access
        self._is_streaming = context.retriever.is_streaming
        self._run = run
        self._outages = outages
        # A folder cannot be down: an empty file is one that its author emptied.
        self._keeps_the_copy = FAILURES | REFUSALS - {Reason.EMPTY if context.is_folder else None}

    async def visit(self, url: str, admit: Admit, *, is_start: bool = False) -> CrawlAnswer:
        if url in self._outages:
            return self._outage(url, self._store.find_copy(url), url)
        last = self._store.visit(url) or Visit(run=-1, final_url="")
        known = self._last_copy(last.final_url, url, admit=admit)
        if not is_start and (answer := self._resumed(last, known)):
            return answer
        try:
            return await self._request(url, last, known, admit, is_start=is_start)
        except PageError as error:
            known = self._copy_after(error, url, known, admit)
            # A broken link to a picture is not a page that failed.
            is_broken_download = error.reason in FAILURES and names_a_download(url)
            is_page = known is not None or is_start or not is_broken_download
            reason = error.reason if is_page else Reason.UNSUPPORTED_TYPE
            return replace(self._fail(url, known, reason, str(error)), target=error.url)

    def _resumed(self, last: Visit, known: Copy | None) -> CrawlAnswer | None:
        """The answer that this run got before it was interrupted, if that needs no new request."""
        if last.run != self._run:
            return None
        if last.reason:
            return CrawlAnswer(None, last.reason, last.detail) if last.reason in _FINAL else None
        is_stored = known and known.url == last.final_url and known.validators
        return CrawlAnswer(known) if is_stored else None

    async def _request(
        self, url: str, last: Visit, known: Copy | None, admit: Admit, *, is_start: bool
    ) -> CrawlAnswer:
        result = await self._retriever.retrieve(
            url, self._access, self._validators(known), is_start=is_start, admit=admit
        )
        landed = result.final_url if isinstance(result, Unchanged) else result.url
        if landed in self._outages:
            # Storing this answer would replace that page's good copy with the notice.
            return self._outage(url, known, landed)
        is_new_redirect = not is_start and landed not in (url, last.final_url)
        if is_new_redirect and await self._redirects_at_random(url, landed, admit):
            return self._fail(url, None, Reason.LISTING, "it leads somewhere else each time")
        if isinstance(result, Unchanged):
            assert known is not None
            return CrawlAnswer(self._confirm(url, known, result))
        return CrawlAnswer(self._save(url, result))

    def _validators(self, known: Copy | None) -> tuple[Validator, ...]:
        """None if another login or extractor made the copy: a 304 would not bring it up to date."""
        if known is None or known.extractor_key != self._retriever.extractor_key:
            return ()
        login = self._store.login
        return () if login and self._store.logins.of_copy(known.url) != login else known.validators

    async def _redirects_at_random(self, url: str, landed: str, admit: Admit) -> bool:
        """Whether it is a link such as /random, which gives another page on each request."""
        if _names_a_page(url, landed):
            return False
        for _ in range(_RANDOM_REDIRECT_TRIES):
            if await self._retriever.leads_elsewhere(url, landed, self._access, admit):
                return True
        return False

    def _copy_after(
        self, error: PageError, url: str, known: Copy | None, admit: Admit
    ) -> Copy | None:
        """The stored copy that stays published in spite of the error."""
        if error.reason not in self._keeps_the_copy:
            return None
        if known or error.reason is Reason.LOGIN_REQUIRED:
            return known
        # A state that was restored from the mirror has no record of redirects.
        return self._last_copy(error.url, f"{url}/", admit=admit)

    def _last_copy(self, *urls: str, admit: Admit) -> Copy | None:
        """The first of these that has a copy. One that the settings now refuse does not count."""
        copies = filter(None, map(self._store.find_copy, filter(None, urls)))
        return next((copy for copy in copies if admit(copy.url) is None), None)

    def _outage(self, url: str, known: Copy | None, notice: str) -> CrawlAnswer:
        remedy = "If the change is real, accept it with --allow-mass-removal."
        detail = f"This looks like an outage: {self._outages[notice]}. {remedy}"
        return self._fail(url, known, Reason.OUTAGE, detail)

    def _fail(self, url: str, known: Copy | None, reason: Reason, detail: str) -> CrawlAnswer:
        with self._store.transaction(can_wait=True):
            self._store.put_visit(url, Visit(self._run, known.url if known else "", reason, detail))
        return CrawlAnswer(known, reason, detail)

    def _save(self, url: str, result: Retrieval) -> Copy:
        store, copy = self._store, copy_of(result, self._retriever.extractor_key)
        if not self._is_streaming:
            copy = for_publishing(copy, result.document, result.snapshots[0])
        needs_backup = not self._is_streaming and _may_be_outage(store.find_copy(copy.url), copy)
        with store.transaction(can_wait=True):
            if needs_backup:
                store.back_up(copy.url)
            store.put_responses(copy.url, copy.provenance.source_hash, result.snapshots)
            store.put_document(copy.url, result.document)
            store.put_copy(copy)
            store.put_visit(url, Visit(self._run, copy.url))
        return copy

    def _confirm(self, url: str, known: Copy, result: Unchanged) -> Copy:
        """The page is unchanged, but robots.txt and its validators may be new."""
        provenance = replace(
            known.provenance,
            robots_verdict=result.policy.robots.verdict.value,
            content_signals=result.policy.content_signals,
        )
        copy = structs.replace(known, validators=result.validators, provenance=provenance)
        with self._store.transaction(can_wait=True):
            if copy != known:
                self._store.put_copy(copy)
            self._store.put_visit(url, Visit(self._run, copy.url))
        return copy


def _may_be_outage(old: Copy | None, new: Copy) -> bool:
    """Whether the crawl's end may show `new` to be a notice, which must then be undone."""
    if old is None or has_newly_unread_parts(old, new):
        return True
    is_new_response = old.provenance.source_hash != new.provenance.source_hash
    return is_new_response and old.content_key != new.content_key


def _names_a_page(url: str, landed: str) -> bool:
    """As /post/12 does by a number, and /install by a word of /docs/install.html."""
    has_number = any(map(str.isdigit, unquote(target_of(url))))
    return has_number or words_in(url) <= words_in(landed) | _SUFFIXES
