"""One URL of a crawl: ask the site, store what it says, and fall back on the last good copy."""

from dataclasses import dataclass, replace

from sitefold._crawl.context import Context
from sitefold._crawl.copies import copy_of
from sitefold._model.errors import PageError
from sitefold._model.reasons import FAILURES, REFUSALS, Reason
from sitefold._model.retrieval import Retrieval, Unchanged
from sitefold._retrieve.policy.gate import Admit
from sitefold._store.records import Copy, Visit

# What a resumed run need not ask again.
_FINAL = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.UNSUPPORTED_TYPE)


@dataclass(frozen=True, slots=True)
class CrawlAnswer:
    """A page, a reason for having none, or both: a failure and the last good copy."""

    copy: Copy | None
    reason: Reason | None = None
    detail: str = ""

    @property
    def failed(self) -> bool:
        return self.reason in FAILURES or (self.reason is not None and self.copy is not None)


class CrawlVisitor:
    def __init__(self, context: Context, run: int) -> None:
        self._store = context.store
        self._retriever = context.retriever
        self._access = context.access
        self._run = run

    async def visit(self, url: str, admit: Admit, *, is_start: bool = False) -> CrawlAnswer:
        last = self._store.visit(url)
        known = self._last_copy(last.final_url if last else "", url, admit=admit)
        if last and last.run == self._run and not is_start:
            if last.reason in _FINAL:
                return CrawlAnswer(None, last.reason, last.detail)
            if last.reason is None and known and known.url == last.final_url and known.validators:
                return CrawlAnswer(known)
        reusable = known and known.extractor_key == self._retriever.extractor_key
        validators = known.validators if known and reusable else ()
        try:
            result = await self._retriever.retrieve(
                url, self._access, validators, role="start" if is_start else "linked", admit=admit
            )
            if isinstance(result, Unchanged):
                assert known is not None
                return CrawlAnswer(self._confirm(url, known, result))
            return CrawlAnswer(self._keep(url, result))
        except PageError as error:
            if error.reason not in FAILURES | REFUSALS:
                known = None
            elif known is None and error.reason is not Reason.LOGIN_REQUIRED:
                # With only the mirror left, nothing else says which page a redirect led to.
                known = self._last_copy(error.url, f"{url}/", admit=admit)
            with self._store.transaction():
                final_url = known.url if known else ""
                self._store.put_visit(url, Visit(self._run, final_url, error.reason, str(error)))
            return CrawlAnswer(known, error.reason, str(error))

    def _last_copy(self, *urls: str, admit: Admit) -> Copy | None:
        """The first of these that has a copy. One that the settings now refuse does not count."""
        copies = filter(None, map(self._store.find_copy, filter(None, urls)))
        return next((copy for copy in copies if admit(copy.url) is None), None)

    def _keep(self, url: str, result: Retrieval) -> Copy:
        copy = copy_of(result, self._retriever.extractor_key)
        with self._store.transaction():
            self._store.put_responses(copy.url, copy.provenance.source_hash, result.snapshots)
            self._store.put_document(copy.url, result.document)
            self._store.put_copy(copy)
            self._store.put_visit(url, Visit(self._run, copy.url))
        return copy

    def _confirm(self, url: str, known: Copy, result: Unchanged) -> Copy:
        provenance = replace(
            known.provenance,
            robots_verdict=result.policy.robots.verdict.value,
            content_signals=result.policy.content_signals,
        )
        copy = replace(known, validators=result.validators, provenance=provenance)
        with self._store.transaction():
            if copy != known:
                self._store.put_copy(copy)
            self._store.put_visit(url, Visit(self._run, copy.url))
        return copy
