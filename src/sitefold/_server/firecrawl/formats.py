"""The formats that take more than a Document to make. They are made in a worker process."""

from typing import NamedTuple

from sitefold._model.document import ExtractOptions
from sitefold._model.page import Page
from sitefold._model.snapshot import Snapshot

_OPEN_GRAPH = ("title", "description", "url", "image", "site_name", "locale", "audio", "video")


class Extras(NamedTuple):
    open_graph: dict[str, str]
    html: str | None = None
    raw_html: str | None = None
    links: list[str] | None = None


def make_extras(formats: list[str], url: str, markdown: str, source: Snapshot) -> Extras:
    from sitefold._publish.pages.body import render_body
    from sitefold._search.parsed_page import ParsedPage

    page = Page(url=url, title="", markdown=markdown)
    return Extras(
        open_graph=_open_graph(source) if source.kind == "html" else {},
        html=render_body(ParsedPage(page), str).html if "html" in formats else None,
        raw_html=source.text() if "rawHtml" in formats and source.kind == "html" else None,
        links=_links(source) if "links" in formats else None,
    )


def _open_graph(source: Snapshot) -> dict[str, str]:
    from sitefold._extract.read.page import parse_page

    head = parse_page(source.body, source.url, source.content_type).head
    return {f"og_{name}": value for name in _OPEN_GRAPH if (value := head.meta(f"og:{name}"))}


def _links(source: Snapshot) -> list[str]:
    from sitefold._extract.kinds import read_document
    from sitefold._extract.read.links import read_links
    from sitefold._extract.read.page import parse_page

    if source.kind != "html":
        return list(read_document(source, ExtractOptions()).links)
    page = parse_page(source.body, source.url, source.content_type)
    return list(read_links(page.root, page.head).urls)
