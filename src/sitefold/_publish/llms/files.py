"""Writes llms.txt for a mirror, or for a site's live pages."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from sitefold._formats.llms_txt import summary_line
from sitefold._formats.markdown import escape_inline, link_destination
from sitefold._formats.signatures import COMMENT
from sitefold._model.mirror_files import CHUNKS_FILE, CORPUS_FILE, INDEX_FILE
from sitefold._model.outline import Outline, OutlineNode
from sitefold._model.page import PageEntry
from sitefold._model.text import shorten
from sitefold._model.urls import citation_of
from sitefold._publish.llms.blocks import MAX_TITLE, Block, Row, section_blocks
from sitefold._publish.llms.layout import LlmsLayout, page_count
from sitefold._publish.site import SiteInfo, relative_href

MAX_SUMMARY = 2000
MAX_NAMED_VARIANTS = 30
VARIANTS_HEADING = "Languages and versions"


class LinkedIndex(NamedTuple):
    """The llms.txt of a language or a version, as the root lists it."""

    label: str
    site: SiteInfo
    pages: int


def llms_txt_files(
    outline: Outline,
    entries: Mapping[str, PageEntry],
    site: SiteInfo,
    *,
    variants: Sequence[LinkedIndex] = (),
    is_free: Callable[[str], bool] = lambda _: True,
    spare_folder: str = "",
) -> Iterator[tuple[str, str]]:
    """Path and text of each section index, if there are any, and then of llms.txt."""

    def row_of(node: OutlineNode) -> Row:
        entry = entries[node.url or ""]
        # Reuse the node's string if it is equal, to save memory.
        title = node.title if node.title == entry.title else entry.title
        return Row(node.line or title, entry.paths.twin, node)

    rows = [Row(one.label, one.site.index, f"Index of {page_count(one.pages)}") for one in variants]
    layout = LlmsLayout(
        title=shorten(site.name, MAX_TITLE),
        introduction=_introduction(outline, _preamble(site)),
        root=site.index,
        href=site.href,
        description=lambda url: entries[url].description,
        is_free=is_free,
        spare_folder=spare_folder,
        signature=COMMENT if site.in_place else "",
        last_blocks=[Block(VARIANTS_HEADING, "", rows)] if rows else [],
    )
    return layout.files(section_blocks(outline.sections, row_of))


def _preamble(site: SiteInfo) -> list[str]:
    def file(name: str) -> str:
        return _code(site.href(name, site.index))

    audiences = shorten(", ".join(site.audiences), MAX_SUMMARY)
    source = _code(site.source_url) if site.source_url else "a folder"
    subject = (
        "The pages of this site as Markdown" if site.in_place else f"A Markdown mirror of {source}"
    )
    retrieval = (
        f" For retrieval, {file(CORPUS_FILE)} has a page a line, and "
        f"{file(CHUNKS_FILE)} a citable passage a line."
    )
    return [
        f"{subject}, in the site's own order. Each page's front matter has the source URL to cite."
        + (f" It is meant for {escape_inline(audiences)}." if audiences else ""),
        f"Fetch only the pages that you need. To read everything at once, use "
        f"{file(site.full_text)}.{retrieval if site.has_corpus else ''}",
    ]


def live_llms_txt_files(
    outline: Outline,
    descriptions: Mapping[str, str],
    *,
    name: str = INDEX_FILE,
    is_free: Callable[[str], bool] = lambda _: True,
) -> Iterator[tuple[str, str]]:
    """With links to the site itself. Paths are relative to the folder of `name`."""

    def row_of(node: OutlineNode) -> Row:
        return Row(node.line or node.title, citation_of(node.url or ""), node)

    def href(target: str, start: str) -> str:
        path, mark, route = target.partition("#")
        return target if "://" in target else relative_href(unquote(path), start) + mark + route

    preamble = ["The links lead to the site's own pages. Fetch only those that you need."]
    layout = LlmsLayout(
        title=shorten(outline.title, MAX_TITLE),
        introduction=_introduction(outline, preamble),
        root=name,
        description=lambda url: descriptions.get(url, ""),
        href=href,
        is_free=is_free,
    )
    return layout.files(section_blocks(outline.sections, row_of))


def _introduction(outline: Outline, preamble: list[str]) -> str:
    summary = shorten(outline.summary, MAX_SUMMARY) or f"The pages of {outline.title[:MAX_TITLE]}."
    paragraphs = [summary_line(summary), *preamble]
    if variants := [variant for variant in outline.variants if len(variant.url) <= MAX_TITLE]:
        named = ", ".join(
            f"{escape_inline(variant.label)} at {_code(variant.url)}"
            for variant in variants[:MAX_NAMED_VARIANTS]
        )
        more = len(variants) - MAX_NAMED_VARIANTS
        rest = f", and {more} more" if more > 0 else ""
        paragraphs.append(f"Other versions and languages, not indexed here: {named}{rest}.")
    return "\n\n".join(paragraphs)


def _code(url: str) -> str:
    """Not a link, so that a tool which follows every link of the file fetches only pages."""
    return f"`{link_destination(url)}`"
