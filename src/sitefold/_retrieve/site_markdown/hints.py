"""Lets a model, or the caller's resolver, pick what to read. Policy still has the last word."""

from dataclasses import dataclass, field, replace

from sitefold._model.document import ExtractOptions
from sitefold._model.errors import ModelError, PageError, UsageError
from sitefold._model.hooks import AiCandidate, AiContext, AiHint, AiResolver
from sitefold._model.policy import Attempt
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Retrieval, Route
from sitefold._model.text import one_line
from sitefold._model.urls import normalise_url, origin_of
from sitefold._retrieve.draft import Draft
from sitefold._retrieve.hooks import Hook
from sitefold._retrieve.policy.access import is_valid_header
from sitefold._retrieve.policy.gate import Errand, Gate
from sitefold._retrieve.policy.permissions import Permissions
from sitefold._retrieve.reader import Reader
from sitefold._retrieve.site_markdown.indexes import SiteIndex, SiteIndexes
from sitefold._retrieve.site_markdown.matching import is_markdown, is_twin_name, page_key
from sitefold._retrieve.unusable import emptiness, trouble

# A hint may not change who is asking, which host is asked, or how the message is framed.
_RESERVED = (
    *("Host", "User-Agent", "Accept-Encoding", "Range", "If-", "Proxy-", "X-Forwarded-"),
    *("Connection", "Content-Length", "Transfer-Encoding", "Upgrade", "Expect"),
)


@dataclass(frozen=True, slots=True)
class Advice:
    index: SiteIndex = field(default_factory=SiteIndex)
    draft: Draft | None = None
    """The hinted page, if there was a hint and it could be used."""
    reason: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    ignored: Attempt | None = None

    def recorded(self, retrieval: Retrieval) -> Retrieval:
        """The retrieval, saying what became of the hint."""
        decision, document = retrieval.policy.llms, retrieval.document
        assert decision is not None
        if self.draft:
            decision = replace(
                decision,
                resolved_by="ai",
                reason=self.reason or "ai_hint",
                applied_headers={
                    name: value if name.startswith("Accept") else "[redacted]"
                    for name, value in self.headers.items()
                },
            )
            asked = self.draft.asked
            if page_key(retrieval.url) == page_key(asked):
                retrieval = replace(retrieval, url=asked)
        elif self.ignored:
            decision = replace(decision, attempts=(self.ignored, *decision.attempts))
            warning = f"ai_hint_ignored: {self.reason}"
            document = replace(document, warnings=(*document.warnings, warning))
        return replace(
            retrieval, document=document, policy=replace(retrieval.policy, llms=decision)
        )


class Hints:
    def __init__(
        self,
        gate: Gate,
        permissions: Permissions,
        reader: Reader,
        indexes: SiteIndexes,
        resolver: AiResolver | None,
    ) -> None:
        self._gate = gate
        self._permissions = permissions
        self._reader = reader
        self._indexes = indexes
        self._resolver = Hook(resolver) if resolver else None

    async def follow(self, url: str, errand: Errand, options: ExtractOptions) -> Advice:
        if self._resolver is None:
            return Advice()
        policy = await self._permissions.require(url, errand.access)
        index = await self._indexes.covering(url, replace(errand, paced=False))
        links = index.file.links if index.file else ()
        context = AiContext(
            requested_url=url,
            origin=origin_of(url),
            llms_url=index.file.url if index.file else None,
            candidates=tuple(AiCandidate(link.title, link.url, link.notes) for link in links),
            robots_verdict=policy.robots.verdict,
            robots_recommendation=policy.robots.recommendation,
        )
        try:
            hint = await self._resolver(context)
        except ModelError as error:
            return Advice(index, reason=str(error), ignored=Attempt(url, "ai_gave_no_answer"))
        if hint is None:
            return Advice(index)
        if not isinstance(hint, AiHint):
            raise UsageError("An ai_resolver must return a sitefold.AiHint or None.")
        headers = _allowed_headers(hint)
        try:
            draft = await self._read(url, hint, replace(errand, headers=headers), options)
        except PageError as error:
            ignored = Attempt(error.url, f"ai_hint_ignored: {error.reason}")
            return Advice(index, reason=str(error), ignored=ignored)
        return Advice(index, draft, one_line(hint.reason), headers)

    async def _read(
        self, asked: str, hint: AiHint, errand: Errand, options: ExtractOptions
    ) -> Draft:
        url = normalise_url(hint.url, asked) if hint.url else asked
        if url is None:
            raise PageError("The hint is not an http or https URL.", Reason.OFF_SITE, asked)
        answer = await self._gate.get(url, errand)
        if is_twin_name(url) and not is_markdown(answer.reply):
            raise PageError(f"{url} is not Markdown.", Reason.NO_MARKDOWN, url)
        draft = await self._reader.draft(url, answer, replace(errand, headers={}), options)
        document = draft.document
        if error := draft.unrendered or trouble(document, url) or emptiness(document, url):
            raise error
        draft.asked = asked
        if url != asked:
            draft.route = Route.LLMS_TXT
        return draft


def _allowed_headers(hint: AiHint) -> dict[str, str]:
    return {
        name.title(): value
        for name, value in hint.headers.items()
        if is_valid_header(name, value) and not name.title().startswith(_RESERVED)
    }
