"""Lets a model, or the caller's resolver, pick what to read. Policy still has the last word."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from sitefold._model.document import ExtractOptions
from sitefold._model.errors import ModelError, PageError, UsageError
from sitefold._model.hooks import AiCandidate, AiContext, AiHint, AiResolver
from sitefold._model.policy import Attempt
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import SelectedBy
from sitefold._model.text import one_line
from sitefold._model.urls import normalise_url, origin_of
from sitefold._retrieve.hooks import Hook
from sitefold._retrieve.partial import PartialRetrieval
from sitefold._retrieve.policy.access import is_valid_header
from sitefold._retrieve.policy.gate import Gate, RequestOptions
from sitefold._retrieve.reader import Reader
from sitefold._retrieve.site_markdown.indexes import SiteIndexes
from sitefold._retrieve.site_markdown.matching import has_markdown_suffix, is_markdown
from sitefold._retrieve.unusable import emptiness, trouble

# A hint may not change who is asking, which host is asked, or how the message is framed.
_RESERVED = (
    *("Host", "User-Agent", "Accept-Encoding", "Range", "If-", "Proxy-", "X-Forwarded-"),
    *("Connection", "Content-Length", "Transfer-Encoding", "Upgrade", "Expect"),
)


class Hints:
    def __init__(
        self, gate: Gate, reader: Reader, indexes: SiteIndexes, resolver: AiResolver
    ) -> None:
        self._gate = gate
        self._reader = reader
        self._indexes = indexes
        self._resolver = Hook(resolver)

    async def read(
        self,
        url: str,
        how: RequestOptions,
        options: ExtractOptions,
        otherwise: Callable[[], Awaitable[PartialRetrieval]],
    ) -> PartialRetrieval:
        """The hinted page. If the hint fails, the requested page with a warning."""
        policy = await self._gate.permissions.require(url, how.access)
        index = await self._indexes.covering(url, replace(how, paced=False))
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
            hinted = None if hint is None else await self._follow(url, hint, how, options)
        except (ModelError, PageError) as error:
            page = await otherwise()
            page.attempts.append(
                Attempt(error.url, f"ai_hint_ignored: {error.reason}")
                if isinstance(error, PageError)
                else Attempt(url, "ai_gave_no_answer")
            )
            warnings = (*page.document.warnings, f"ai_hint_ignored: {error}")
            page.document = replace(page.document, warnings=warnings)
        else:
            page = hinted or await otherwise()
        page.index = index
        return page

    async def _follow(
        self, asked: str, hint: object, how: RequestOptions, options: ExtractOptions
    ) -> PartialRetrieval:
        if not isinstance(hint, AiHint):
            raise UsageError("An ai_resolver must return a sitefold.AiHint or None.")
        url = normalise_url(hint.url, asked) if hint.url else asked
        if url is None:
            raise PageError("The hint is not an http or https URL.", Reason.OFF_SITE, asked)
        headers = _allowed_headers(hint)
        answer = await self._gate.get(url, replace(how, headers=headers))
        if has_markdown_suffix(url) and not is_markdown(answer.reply):
            raise PageError(f"{url} is not Markdown.", Reason.NO_MARKDOWN, url)
        page = await self._reader.read(url, answer, how, options)
        if error := page.unrendered or trouble(page.document, url) or emptiness(page.document, url):
            raise error
        page.asked, page.hint = asked, AiHint(url, headers, one_line(hint.reason))
        if url != asked:
            page.selected_by = SelectedBy.LLMS_TXT
        return page


def _allowed_headers(hint: AiHint) -> dict[str, str]:
    return {
        name.title(): value
        for name, value in hint.headers.items()
        if is_valid_header(name, value) and not name.title().startswith(_RESERVED)
    }
