"""The steps from a response to a draft that a single fetch and a build's visit share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sitefold._model.document import Document, ExtractOptions, WarningCode
from sitefold._model.errors import ExtractionError, PageError, SitefoldError, UsageError
from sitefold._model.hooks import Extractor
from sitefold._model.policy import Attempt
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Route
from sitefold._model.settings import Settings
from sitefold._model.snapshot import Snapshot, has_markdown_name
from sitefold._model.urls import site_of
from sitefold._model.work import Runner
from sitefold._retrieve.derive import (
    adopt,
    derive,
    html_of,
    titled_document,
    with_text_of,
)
from sitefold._retrieve.draft import CUSTOM_EXTRACTOR, Draft
from sitefold._retrieve.hooks import Hook
from sitefold._retrieve.policy.gate import Answer, Errand, Gate, accepted
from sitefold._retrieve.policy.permissions import with_signals
from sitefold._retrieve.rendering import Renderer
from sitefold._retrieve.site_markdown.indexes import aside
from sitefold._retrieve.site_markdown.matching import is_markdown, is_twin_name
from sitefold._retrieve.statuses import login_required
from sitefold._retrieve.unusable import landed_on_login

_ACCEPT_EITHER = "text/markdown, text/html;q=0.9, */*;q=0.8"


class Offer(NamedTuple):
    """A place where a page's Markdown may be."""

    url: str
    route: str


class Reader:
    def __init__(
        self, gate: Gate, runner: Runner, renderer: Renderer, extractor: Extractor | None
    ) -> None:
        self._gate = gate
        self._runner = runner
        self._renderer = renderer
        self._extractor = Hook(extractor) if extractor else None

    def wants_markdown(self, settings: Settings) -> bool:
        """Not for someone who has said how HTML is to be rendered or extracted."""
        if settings.policy.llms != "prefer":
            return settings.policy.llms == "force"
        is_plain = self._extractor is None and settings.extract.options() == ExtractOptions()
        return is_plain and settings.crawl.render != "always"

    async def negotiate(self, url: str, errand: Errand) -> Answer:
        """Ask for Markdown before HTML. A server that trips over the question is asked plainly."""
        answer = await self._gate.follow(url, replace(errand, accept=_ACCEPT_EITHER))
        reply = answer.reply
        is_rewritten = _varies(reply) or is_twin_name(reply.url) != is_twin_name(url)
        is_astray = reply.status == 404 or (reply.kind == "text" and not is_markdown(reply))
        is_blank = reply.status == 200 and reply.kind == "markdown" and not reply.body.strip()
        if reply.status in (400, 406, 415) or is_blank or (is_rewritten and is_astray):
            return await self._gate.get(url, errand)
        return accepted(url, answer, errand)

    async def draft(
        self, asked: str, answer: Answer, errand: Errand, options: ExtractOptions
    ) -> Draft:
        """The page as its HTML, PDF or text gives it; rendered, if it needs that."""
        page = answer.reply
        document = await self.derive((page,), options)
        if landed_on_login(asked, page, document):
            raise login_required(asked, page.url)
        draft = Draft(
            asked=asked, snapshots=[page], document=document, options=options, policy=answer.policy
        )
        can_render = page.kind == "html" and document.refresh is None
        if can_render and self._renderer.is_wanted(is_shell=_is_shell(document)):
            await self._render(draft, errand)
        return draft

    async def _render(self, draft: Draft, errand: Errand) -> None:
        try:
            dom, refusals = await self._renderer.render(draft.page, errand)
        except ExtractionError as error:
            draft.unrendered = error
            return
        draft.snapshots.append(dom)
        draft.document = await self.derive(draft.snapshots, draft.options)
        draft.route = Route.RENDERED
        if landed_on_login(draft.page.url, dom, draft.document):
            raise login_required(draft.asked, dom.url)
        if _is_shell(draft.document):
            cause = f"A request of theirs failed: {refusals[0]}" if refusals else ""
            message = f"{draft.page.url} was still empty after its scripts ran. {cause}".strip()
            draft.unrendered = ExtractionError(message, Reason.NEEDS_JAVASCRIPT, draft.page.url)

    async def try_offer(self, draft: Draft, offer: Offer, errand: Errand) -> Snapshot | PageError:
        """Make the offer the draft's text if it is that page's Markdown, and note the attempt."""
        try:
            reply, policy = await self.get_offer(offer.url, draft.page.url, errand)
        except PageError as error:
            draft.attempts.append(Attempt(offer.url, error.reason.value))
            return error
        outcome = "not_markdown"
        if is_markdown(reply):
            outcome = "another_page"
            arguments = (draft.document, reply, draft.page.url, draft.options)
            if document := await self._runner.run(adopt, *arguments):
                outcome = "selected"
                draft.snapshots.append(reply)
                draft.document, draft.route, draft.unrendered = document, Route(offer.route), None
                draft.policy = with_signals(draft.policy, policy.content_signals)
        draft.attempts.append(Attempt(offer.url, outcome))
        return reply

    async def get_offer(self, url: str, page_url: str, errand: Errand) -> Answer:
        errand = replace(aside(errand, page_url), known=errand.known)
        if reason := errand.admit(url):
            raise PageError(f"{url} is not requested: {reason}.", reason, url)
        return await self._gate.get(url, errand)

    async def derive(self, snapshots: Sequence[Snapshot], options: ExtractOptions) -> Document:
        document = await self._runner.run(derive, tuple(snapshots), options)
        if self._extractor is None or snapshots[-1].kind != "html":
            return document
        markdown = await _call_extractor(self._extractor, html_of(snapshots))
        own = await self._runner.run(
            titled_document, markdown, document.url, document.title, options
        )
        own = replace(own, extractor=CUSTOM_EXTRACTOR + self._extractor.name)
        if WarningCode.NO_CONTENT in own.warning_codes and _is_shell(document):
            return document
        return with_text_of(own, document, document.markdown_alternate)


def declared_offers(draft: Draft) -> list[Offer]:
    url = draft.document.markdown_alternate
    is_here = url is not None and site_of(url) == site_of(draft.page.url)
    return [Offer(url, Route.REL_ALTERNATE.value)] if url and is_here else []


def was_negotiated(asked: str, reply: Snapshot) -> bool:
    """Whether Markdown came because it was asked for, and not because the URL names a file."""
    is_labelled = reply.kind == "markdown" or _varies(reply)
    return is_labelled and not has_markdown_name(asked) and is_markdown(reply)


def _is_shell(document: Document) -> bool:
    return WarningCode.JAVASCRIPT_SHELL in document.warning_codes


def _varies(reply: Snapshot) -> bool:
    return "accept" in reply.headers.get("vary", "").lower().replace(",", " ").split()


async def _call_extractor(extractor: Hook, page: Snapshot) -> str:
    try:
        result = await extractor(page.text(), url=page.url, content_type=page.content_type)
    except SitefoldError:
        raise
    except Exception as error:
        message = f"The extractor failed on {page.url}: {type(error).__name__}: {error}"
        raise ExtractionError(message, Reason.EXTRACTION_FAILED, page.url) from error
    markdown = getattr(result, "markdown", result)
    if not isinstance(markdown, str):
        raise UsageError("An extractor must return Markdown, as a str or in a Document.")
    return markdown
