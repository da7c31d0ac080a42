"""Firecrawl's page object, for a fetched page, an upload or a site's error response."""

from http.client import responses as status_names
from typing import NamedTuple

from sitefold._formats.markdown import code_block
from sitefold._model.document import Document
from sitefold._model.errors import PageError
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot, media_type_of
from sitefold._model.urls import without_login
from sitefold._model.work import Runner
from sitefold._retrieve.derive import html_of
from sitefold._server.firecrawl.formats import Extras, make_extras
from sitefold._server.firecrawl.requests import ScrapeOptions
from sitefold._server.firecrawl.responses import Metadata, PageData


class ReadPage(NamedTuple):
    url: str
    document: Document
    snapshots: tuple[Snapshot, ...]


def json_page(error: PageError) -> ReadPage | None:
    """Elsewhere JSON is an unsupported type, but Firecrawl returns it as a code block."""
    reply = error.reply
    if reply is None or error.reason is not Reason.UNSUPPORTED_TYPE or not reply.body:
        return None
    if not media_type_of(reply.content_type).endswith("json"):
        return None
    markdown = code_block(reply.body.decode("utf-8-sig", "replace").strip(), "json")
    return ReadPage(reply.url, Document(markdown=f"{markdown}\n", title=""), (reply,))


def error_page(error: PageError) -> ReadPage | None:
    """To Firecrawl, a site's 404 or 503 is a result. Its callers read `metadata.statusCode`."""
    if error.reply is None or error.reply.status < 400:
        return None
    document = Document(markdown="", title="", warnings=(str(error),))
    return ReadPage(error.reply.url, document, (error.reply,))


async def page_data(page: ReadPage, asked: str, options: ScrapeOptions, runner: Runner) -> PageData:
    url, document, snapshots = page
    reply, source, formats = snapshots[0], html_of(snapshots), options.formats or ["markdown"]
    extras = Extras({})
    if {*formats} != {"markdown"} or b"og:" in source.body:
        extras = await runner.run(make_extras, formats, url, document.markdown, source)
    warnings, has_failed = list(document.warnings), reply.status >= 400
    if any(map(str.strip, options.include_tags)) and document.extractor not in ("selectors", ""):
        warnings.append("includeTags matched nothing, so the content was chosen without them.")
    return PageData(
        markdown=document.markdown if "markdown" in formats else None,
        html=extras.html,
        raw_html=extras.raw_html,
        links=extras.links,
        warning="; ".join(warnings) or None,
        metadata=Metadata(
            title=document.title,
            description=document.description,
            language=document.language or None,
            author=document.author or None,
            published_time=document.published or None,
            modified_time=document.modified or None,
            sourceURL=without_login(asked) if url else asked,
            url=url or asked,
            status_code=reply.status,
            error=status_names.get(reply.status, "Error") if has_failed else None,
            content_type=reply.content_type,
            **extras.open_graph,
        ),
    )
