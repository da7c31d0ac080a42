"""One URL of a crawl: ask the site, store what it says, and fall back on the last good copy."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import unquote

from msgspec import structs

from sitefold._crawl.context import Context
from sitefold._crawl.copies import copy_of, has_newly_unread_parts
from sitefold._model.errors import PageError
from sitefold._model.fingerprint import words_in
from sitefold._model.kinds import names_a_download
from sitefold._model.reasons import FAILURES, REFUSALS, Reason
from sitefold._model.retrieval import Retrieval, Unchanged
from sitefold._model.urls import target_of
from sitefold._retrieve.policy.gate import Admit
from sitefold._store.records import Copy, Visit

# What a resumed run need not ask again.
_FINAL = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.UNSUPPORTED_TYPE, Reason.LISTING)
_TRIES_FOR_CHANCE = 3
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
        self._store = context.store
        self._retriever = context.retriever
        self._access = context.access
        self._run = run
        self._outages = outages
        # A folder cannot be down: an empty file is one that its author emptied.
        self._keeps_the_copy = FAILURES | REFUSALS - {Reason.EMPTY if context.is_folder else None}

    async def visit(self, url: str, admit: Admit, *, is_start: bool = False) -> CrawlAnswer:
        if url in self._outages:
            return self._outage(url, self._store.find_copy(url), url)
        last = self._store.visit(url)
        known = self._last_copy(last.final_url if last else "", url, admit=admit)
        if last and last.run == self._run and not is_start:
            if last.reason in _FINAL:
                return CrawlAnswer(None, last.reason, last.detail)
            if last.reason is None and known and known.url == last.final_url and known.validators:
                return CrawlAnswer(known)
        validators = known.validators if known and self._may_stand(known) else ()
        try:
            result = await self._retriever.retrieve(
                url, self._access, validators, is_start=is_start, admit=admit
            )
            landed = result.final_url if isinstance(result, Unchanged) else result.url
            if landed in self._outages:
                # To keep this answer would put the notice back in place of that page.
                return self._outage(url, known, landed)
            is_usual = is_start or (last and last.final_url == landed)
            if not is_usual and await self._lands_at_random(url, landed, admit):
                return self._fail(url, None, Reason.LISTING, "it leads somewhere else each time")
            if isinstance(result, Unchanged):
                assert known is not None
                return CrawlAnswer(self._confirm(url, known, result))
            return CrawlAnswer(self._keep(url, result))
        except PageError as error:
            if error.reason not in self._keeps_the_copy:
                known = None
            elif known is None and error.reason is not Reason.LOGIN_REQUIRED:
                # With only the mirror left, nothing else says which page a redirect led to.
                known = self._last_copy(error.url, f"{url}/", admit=admit)
            reason = error.reason
            if known is None and reason in FAILURES and names_a_download(url) and not is_start:
                # A broken link to a picture is no page that failed.
                reason = Reason.UNSUPPORTED_TYPE
            return replace(self._fail(url, known, reason, str(error)), target=error.url)

    def _may_stand(self, known: Copy) -> bool:
        """A 304 says nothing of how the page looks to another login, or to another extractor."""
        store = self._store
        is_ours = not store.login or store.logins.of_copy(known.url) == store.login
        return is_ours and known.extractor_key == self._retriever.extractor_key

    def _outage(self, url: str, known: Copy | None, notice: str) -> CrawlAnswer:
        remedy = "If the change is real, accept it with --allow-mass-removal."
        detail = f"This looks like an outage: {self._outages[notice]}. {remedy}"
        return self._fail(url, known, Reason.OUTAGE, detail)

    def _fail(self, url: str, known: Copy | None, reason: Reason, detail: str) -> CrawlAnswer:
        with self._store.transaction(can_wait=True):
            self._store.put_visit(url, Visit(self._run, known.url if known else "", reason, detail))
        return CrawlAnswer(known, reason, detail)

    async def _lands_at_random(self, url: str, landed: str, admit: Admit) -> bool:
        """Asks again where a link that names no page in particular has led to one."""
        if landed == url or _names_a_page(url, landed):
            return False
        for _ in range(_TRIES_FOR_CHANCE):
            if await self._retriever.leads_elsewhere(url, landed, self._access, admit):
                return True
        return False

    def _last_copy(self, *urls: str, admit: Admit) -> Copy | None:
        """The first of these that has a copy. One that the settings now refuse does not count."""
        copies = filter(None, map(self._store.find_copy, filter(None, urls)))
        return next((copy for copy in copies if admit(copy.url) is None), None)

    def _keep(self, url: str, result: Retrieval) -> Copy:
        copy = copy_of(result, self._retriever.extractor_key)
        old = self._store.find_copy(copy.url)
        with self._store.transaction(can_wait=True):
            if old is None or _may_be_worse(old, copy):
                self._store.set_aside(copy.url)
            self._store.put_responses(copy.url, copy.provenance.source_hash, result.snapshots)
            self._store.put_document(copy.url, result.document)
            self._store.put_copy(copy)
            self._store.put_visit(url, Visit(self._run, copy.url))
        return copy

    def _confirm(self, url: str, known: Copy, result: Unchanged) -> Copy:
        verdict, signals = result.policy.robots.verdict.value, result.policy.content_signals
        was = known.provenance
        stored = was.robots_verdict, was.content_signals, known.validators
        with self._store.transaction(can_wait=True):
            if stored != (verdict, signals, result.validators):
                provenance = replace(was, robots_verdict=verdict, content_signals=signals)
                known = structs.replace(known, validators=result.validators, provenance=provenance)
                self._store.put_copy(known)
            self._store.put_visit(url, Visit(self._run, known.url))
        return known


def _may_be_worse(old: Copy, new: Copy) -> bool:
    then, now = old.provenance, new.provenance
    is_rewritten = old.content_key != new.content_key and then.source_hash != now.source_hash
    return is_rewritten or has_newly_unread_parts(old, new)


def _names_a_page(url: str, landed: str) -> bool:
    """By a number, or by words that the address where it lands has too."""
    has_number = any(map(str.isdigit, unquote(target_of(url))))
    return has_number or words_in(url) <= words_in(landed) | _SUFFIXES
