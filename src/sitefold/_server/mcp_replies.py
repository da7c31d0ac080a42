"""What the MCP tools answer: Markdown for a model, with the source URL above it."""

from collections.abc import Sequence
from urllib.parse import unquote

from sitefold._formats.markdown import escape_inline
from sitefold._model.errors import UsageError
from sitefold._model.page import Page
from sitefold._model.retrieval import Retrieval
from sitefold._model.routes import split_anchor
from sitefold._model.text import CHARACTERS_PER_TOKEN, estimate_tokens
from sitefold._search.excerpts import Excerpt, find_section, section_end, stretch
from sitefold._search.index import Hit
from sitefold._search.sections import cite, read_sections

_FOOTER = '\n\n[Part {} of {}. To continue, repeat the call with cursor="{}".]'
_FOOTER_ROOM = len(_FOOTER) + 24
_LEAST_ROOM = 64
_HEADINGS_SUGGESTED = 30


def hits(found: Sequence[Hit]) -> str:
    if not found:
        return "Nothing matches. Try other words, or look through the outline."
    return "\n\n---\n\n".join(
        f"Result {number}: {escape_inline(' > '.join(hit.heading_path) or hit.title)}\n"
        f"Source: {hit.url}\n\n{hit.text}"
        for number, hit in enumerate(found, 1)
    )


def as_page(retrieval: Retrieval) -> Page:
    document = retrieval.document
    return Page(
        url=retrieval.url,
        title=document.title,
        markdown=document.markdown,
        headings=document.headings,
        definitions=document.definitions,
        places=document.places,
    )


def page_text(
    page: Page,
    asked_url: str,
    section: str,
    max_tokens: int,
    cursor: str,
    warnings: Sequence[str] = (),
) -> str:
    """A page or its section. An anchor that names no section gives the page, as in a browser."""
    name = section.strip().removeprefix("#") or unquote(split_anchor(asked_url)[1][1:])
    excerpt = find_section(page, name) if name else None
    if section.strip() and not excerpt:
        known = "; ".join(heading.text for heading in page.headings[:_HEADINGS_SUGGESTED])
        raise UsageError(f"{page.url} has no section {section!r}. Its headings: {known}")
    text, anchor = excerpt or Excerpt(page.markdown, None)
    header = [f"Source: {cite(page.url, anchor)}", *(f"Warning: {w}" for w in warnings)]
    return paged("\n".join(header) + "\n\n", text, max_tokens, cursor)


def page_outline(page: Page) -> str:
    sections = read_sections(page.markdown, page.headings)
    lines = [
        f"{'  ' * (len(section.path) - 1)}- {escape_inline(section.path[-1])}"
        f" ({f'#{section.anchor}, ' if _has_own_anchor(page, section.heading) else ''}"
        f"about {estimate_tokens(section_end(sections, index) - section.start)} tokens)"
        for index, section in enumerate(sections)
        if section.path
    ]
    return "\n".join([f"Source: {page.url}", "", *lines])


def paged(header: str, text: str, max_tokens: int, cursor: str) -> str:
    room = CHARACTERS_PER_TOKEN * max_tokens - len(header)
    if len(text) > room:
        room = max(room - _FOOTER_ROOM, _LEAST_ROOM)
    part = stretch(text, room, cursor)
    footer = _FOOTER.format(part.number, part.total, part.next_cursor) if part.next_cursor else ""
    return header + part.text + footer


def _has_own_anchor(page: Page, heading: int | None) -> bool:
    return heading is not None and page.headings[heading].anchor is not None
