"""Extracts a response, with the caller's extractor if there is one, and renders it if need be."""

from collections.abc import Sequence
from dataclasses import replace

from cachetools import LRUCache

from sitefold._extract.kinds import unsupported
from sitefold._formats.own_output import is_own_sitemap, page_of_twin
from sitefold._model.document import Document, ExtractOptions, WarningCode
from sitefold._model.errors import ExtractionError, SitefoldError, UsageError
from sitefold._model.hooks import Extractor
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import SelectedBy
from sitefold._model.settings import CrawlSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url, origin_of, site_of
from sitefold._model.work import Notify, Runner
from sitefold._retrieve.derive import derive, html_of, titled_document, with_own_text
from sitefold._retrieve.hooks import Hook
from sitefold._retrieve.partial import CUSTOM_EXTRACTOR, PartialRetrieval
from sitefold._retrieve.policy.gate import Answer, Gate, RequestOptions
from sitefold._retrieve.redaction import without_secrets
from sitefold._retrieve.rendering import Renderer, route_links
from sitefold._retrieve.statuses import login_required
from sitefold._retrieve.unusable import landed_on_login

_NOTICES_REMEMBERED = 256


class Reader:
    def __init__(
        self,
        gate: Gate,
        settings: CrawlSettings,
        runner: Runner,
        extractor: Extractor | None,
        notify: Notify,
    ) -> None:
        self._runner = runner
        self._notify = notify
        self._told: LRUCache[str, bool] = LRUCache(_NOTICES_REMEMBERED)
        self._renderer = Renderer(gate, settings)
        self._extractor = Hook(extractor) if extractor else None

    async def read(
        self, asked: str, answer: Answer, how: RequestOptions, options: ExtractOptions
    ) -> PartialRetrieval:
        reply = answer.reply
        _require_readable(reply, options)
        document = await self.derive((reply,), options)
        if landed_on_login(asked, reply, document):
            raise login_required(asked, reply.url)
        if options.for_build and (original := _page_beside(reply)):
            document = replace(document, refresh=original)
        page = PartialRetrieval(
            asked=asked,
            snapshots=[reply],
            document=document,
            options=options,
            policy=answer.policy,
            selected_by=SelectedBy.CONTENT_NEGOTIATION
            if answer.is_negotiated
            else SelectedBy.DIRECT,
        )
        is_html_page = reply.kind == "html" and document.refresh is None
        return await self._rendered_if_needed(page, how) if is_html_page else page

    async def _rendered_if_needed(
        self, page: PartialRetrieval, how: RequestOptions
    ) -> PartialRetrieval:
        routes = route_links(page.snapshots[0]) if page.options.for_build or how.fragment else []
        is_shell = _is_shell(page.document)
        if self._renderer.is_wanted(is_shell=is_shell or bool(routes and how.fragment)):
            await self._render(page, how)
        elif routes and not is_shell:
            return await self._with_routes(page, routes, how)
        return page

    async def _with_routes(
        self, page: PartialRetrieval, routes: list[str], how: RequestOptions
    ) -> PartialRetrieval:
        """Render a page to follow its "#/" links. If that fails, keep its static text."""
        cause = "--render auto follows them."
        if self._renderer.is_wanted(is_shell=True):
            rendered = replace(page, snapshots=page.snapshots.copy())
            await self._render(rendered, how)
            if not rendered.unrendered:
                return rendered
            cause = f"Rendering failed: {rendered.unrendered}"
        self._tell(page.url, f"links such as {routes[0]} could not be followed. {cause}")
        return page

    def _tell(self, url: str, doubt: str) -> None:
        """Notify once a site, since the cause is often a menu that every page has."""
        if (key := f"{origin_of(url)} {doubt}") not in self._told:
            self._told[key] = True
            self._notify(f"On {url}, {doubt}")

    async def _render(self, page: PartialRetrieval, how: RequestOptions) -> None:
        try:
            dom, refusals = await self._renderer.render(page.snapshots[0], how)
        except ExtractionError as error:
            page.unrendered = error
            return
        for doubt in dom.unread if page.options.for_build else ():
            self._tell(page.url + how.fragment, f"{doubt}.")
        page.snapshots.append(dom)
        page.document = await self.derive(page.snapshots, page.options)
        page.selected_by = SelectedBy.RENDERED
        if landed_on_login(page.url, dom, page.document):
            raise login_required(page.asked, dom.url)
        if _is_shell(page.document):
            cause = f"A request of theirs failed: {refusals[0]}" if refusals else ""
            message = f"{page.url} was still empty after its scripts ran. {cause}".strip()
            page.unrendered = ExtractionError(message, Reason.NEEDS_JAVASCRIPT, page.url)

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
        document = with_own_text(own, document, document.markdown_alternate)
        return without_secrets(document) if snapshots[0].is_private else document


def _require_readable(reply: Snapshot, options: ExtractOptions) -> None:
    if reply.kind is None:
        error = unsupported(reply)
        error.reply = reply
        raise error
    if options.for_build and is_own_sitemap(reply.body):
        message = f"{reply.url} is the list of pages that an earlier build wrote."
        raise ExtractionError(message, Reason.UNSUPPORTED_TYPE, reply.url)


def _page_beside(file: Snapshot) -> str | None:
    """For a twin that sitefold wrote: its page's URL, if that is on the same site."""
    cited = page_of_twin(file.body)
    url = cited and normalise_url(cited)
    return url if url and url != file.url and site_of(url) == site_of(file.url) else None


def _is_shell(document: Document) -> bool:
    return WarningCode.JAVASCRIPT_SHELL in document.warning_codes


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
