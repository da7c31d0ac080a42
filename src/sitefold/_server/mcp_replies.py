"""What the MCP tools answer: Markdown for a model, under its source URL and its manual's name."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from urllib.parse import unquote

from sitefold._formats.markdown import escape_inline
from sitefold._formats.unlinked import unlink
from sitefold._jobs.library.names import Label
from sitefold._model.errors import UsageError
from sitefold._model.page import Page
from sitefold._model.places import Extent
from sitefold._model.retrieval import Retrieval
from sitefold._model.routes import split_anchor
from sitefold._model.text import one_line
from sitefold._model.tokens import estimate_tokens
from sitefold._search.excerpts import Excerpt, find_section, stretch
from sitefold._search.sections import citable, cite, read_sections, with_places
from sitefold._server.manuals import EMPTY, Found, Manuals, title_of

_FOOTER = '\n\n[Part {} of {}. To continue, repeat the call with cursor="{}".]'
_FOOTER_TOKENS = 48
_LEAST_TOKENS = 20
_NAMES_SUGGESTED = 12


def hits(found: Found) -> str:
    results = "\n\n---\n\n".join(
        f"Result {number}: {escape_inline(' > '.join(hit.heading_path) or hit.title)}\n"
        f"{header(hit.url, label)}{hit.text}"
        for number, (label, hit) in enumerate(found.hits, 1)
    )
    nothing = "Nothing matches. Try other words, or look through the outline."
    return "\n\n".join([*(f"Warning: {trouble}" for trouble in found.troubles), results or nothing])


def manuals(library: Manuals, news: Mapping[Label, str]) -> str:
    records = library.shelf.manuals() if library.shelf else {}
    lines: dict[Label, list[str]] = {}
    for label, folder in library.mirrors().items():
        lines[label] = [escape_inline(title_of(folder))]
        if record := records.get(label):
            by = " by an agent" * record.by_agent
            lines[label] += f"{record.pages:,} pages", f"built {record.updated[:10]}{by}"
            lines[label] += record.sources
    for label, text in news.items():
        lines.setdefault(label, []).append(text)
    listing = (f"- {label}: {'; '.join(filter(None, facts))}" for label, facts in lines.items())
    return "\n".join(map(one_line, listing)) or EMPTY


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


def excerpt(page: Page, asked_url: str, section: str, *, links: bool) -> tuple[str, str]:
    """The URL to cite, and the text. An unknown anchor gives the page, as in a browser."""
    page = with_places(page)
    name = section.strip().removeprefix("#") or unquote(split_anchor(asked_url)[1][1:])
    found = find_section(page, name) if name else None
    if section.strip() and not found:
        names = [line.text for line in page.headings] + [term.name for term in page.definitions]
        nearest = get_close_matches(
            name[:200], {n[:200] for n in names[:5000]}, _NAMES_SUGGESTED, 0
        )
        raise UsageError(
            f"{page.url} has no section {section!r}. The nearest: {'; '.join(nearest)}"
        )
    extents, anchor = found or Excerpt([Extent(0, len(page.markdown))], None)
    text = page.markdown
    if not links:
        unlinked = unlink(text)
        text, extents = unlinked.text, [Extent(*map(unlinked.moved, extent)) for extent in extents]
    parts = (text[start:end].strip("\n") for start, end in extents)
    return cite(page.url, anchor), "\n\n".join(parts)


def page_outline(page: Page) -> str:
    unlinked = unlink(page.markdown)
    sections = (section for section in read_sections(page) if section.path)
    lines = []
    for section, heading, extent in zip(
        sections, page.headings, page.places.headings, strict=False
    ):
        tokens = estimate_tokens(unlinked.text[slice(*map(unlinked.moved, extent))])
        anchor = f"#{heading.anchor}, " if citable(heading.anchor) else ""
        indent = "  " * (len(section.path) - 1)
        lines.append(f"{indent}- {escape_inline(section.path[-1])} ({anchor}about {tokens} tokens)")
    return "\n".join(lines)


def header(url: str, label: Label | None = None, warnings: Sequence[str] = ()) -> str:
    lines = [f"Source: {url}"] if url else []
    lines += [f"Library: {label}"] if label else []
    return "\n".join([*lines, *(f"Warning: {warning}" for warning in warnings)]) + "\n\n"


def paged(head: str, text: str, max_tokens: int, cursor: str) -> str:
    room = max_tokens - estimate_tokens(head)
    if estimate_tokens(text) > room:
        room -= _FOOTER_TOKENS
    part = stretch(text, max(room, _LEAST_TOKENS), cursor)
    footer = _FOOTER.format(part.number, part.total, part.next_cursor) if part.next_cursor else ""
    return head + part.text + footer
