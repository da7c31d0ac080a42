"""The text of the library's replies, for MCP and for the shell."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple
from urllib.parse import unquote

from sitefold._formats.markdown import escape_inline
from sitefold._formats.markdown_links import ParsedMarkdown
from sitefold._formats.unlinked import unlink
from sitefold._jobs.library.manuals import EMPTY, Found, Manuals, title_of
from sitefold._jobs.library.names import Label, listed
from sitefold._model.document import every_anchor
from sitefold._model.errors import UsageError
from sitefold._model.mirror_files import INDEX_FILE
from sitefold._model.page import Page
from sitefold._model.places import Extent
from sitefold._model.retrieval import Retrieval
from sitefold._model.routes import split_anchor
from sitefold._model.text import one_line
from sitefold._model.tokens import estimate_tokens
from sitefold._search.excerpts import PATH_MARK, Excerpt, find_section, stretch
from sitefold._search.sections import citable, cite, read_sections, with_places

DEFAULT_TOKENS = 4000

_FOOTER = "\n\n[Part {} of {}. To continue, repeat the call with {}.]"
_FOOTER_TOKENS = 48
_LEAST_TOKENS = 20
_NAMES_SUGGESTED = 12


class Reply(NamedTuple):
    head: str
    """It is repeated above each part of the text."""
    text: str


def hits(found: Found) -> str:
    results = "\n\n---\n\n".join(
        f"Result {number}: {escape_inline(PATH_MARK.join(hit.heading_path) or hit.title)}\n"
        f"{header(hit.url, label)}{hit.text}"
        for number, (label, hit) in enumerate(found.hits, 1)
    )
    nothing = "Nothing matches. Try other words, or look through the outline."
    return "\n\n".join([*(f"Warning: {text}" for text in found.warnings), results or nothing])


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


def read(library: Manuals, what: str, name: str, section: str, *, links: bool) -> Reply:
    """Where a name stands for several things, such as a type and a function, all are given."""
    label, places, warnings = library.locate(what, name)
    if section.strip():
        places = [(places[0][0], section)]
    sources, texts = zip(*(excerpt(*place, links=links) for place in places), strict=True)
    return Reply(header(sources[0], label, warnings), "\n\n".join(texts))


def outline(library: Manuals, what: str, name: str) -> Reply:
    address, mirrors = split_anchor(what)[0], library.mirrors(name)
    if address in ("", INDEX_FILE) and len(mirrors) != 1:
        if not mirrors:
            raise UsageError(EMPTY)
        lines = (f"- {escape_inline(title_of(f))}: {n}/{INDEX_FILE}" for n, f in mirrors.items())
        return Reply("", "\n".join(lines))
    if address in ("", INDEX_FILE) or address.endswith(f"/{INDEX_FILE}"):
        whole = address if "/" in address else f"{listed(mirrors)}/{INDEX_FILE}"
        label, text = library.contents(whole)
        return Reply(header("", label, library.pins().mismatch(label)), text)
    found = library.locate(address, name)
    return Reply(header(found.page.url, found.label, found.warnings), page_outline(found.page))


def fetched(retrieval: Retrieval, url: str, section: str, *, links: bool) -> Reply:
    document, anchor = retrieval.document, unquote(split_anchor(url)[1][1:])
    page, warnings = Page.of(document, retrieval.url), list(document.warnings)
    source, text = excerpt(page, _part(page, section, anchor, warnings), links=links)
    return Reply(header(source, warnings=warnings), text)


def _part(page: Page, section: str, anchor: str, warnings: list[str]) -> str:
    """The section to show. An unknown anchor may be a script's, so it gives the whole page."""
    if section.strip() or not anchor or find_section(page := with_places(page), anchor):
        return section.strip() or anchor
    warnings.append(
        f"The page has no such anchor, so this is all of it. The nearest: {_near(page, anchor)}"
    )
    return ""


def excerpt(page: Page, section: str, *, links: bool) -> tuple[str, str]:
    """The URL to cite, and the text."""
    page, name = with_places(page), section.strip().removeprefix("#")
    found = find_section(page, name) if name else None
    if name and not found:
        raise UsageError(f"{page.url} has no section {section!r}. The nearest: {_near(page, name)}")
    extents, anchor = found or Excerpt([Extent(0, len(page.markdown))], None)
    text = page.markdown
    if not links:
        unlinked = unlink(ParsedMarkdown(text))
        text, extents = unlinked.text, [Extent(*map(unlinked.moved, extent)) for extent in extents]
    parts = (text[start:end].strip("\n") for start, end in extents)
    return cite(page.url, anchor), "\n\n".join(parts)


def _near(page: Page, name: str) -> str:
    anchors = every_anchor(page.headings, page.definitions, page.places)
    names = [line.text for line in page.headings] + [term.name for term in page.definitions]
    names += (f"#{anchor}" for anchor in anchors.keys() - {*names})
    choices = sorted({choice[:200] for choice in names[:5000]})
    return "; ".join(get_close_matches(name[:200], choices, _NAMES_SUGGESTED, 0))


def page_outline(page: Page) -> str:
    unlinked = unlink(ParsedMarkdown(page.markdown))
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


def paged(reply: Reply, max_tokens: int, cursor: str, argument: str = 'cursor="{}"') -> str:
    """`argument` is how the caller would give a cursor."""
    head, text = reply
    room = max_tokens - estimate_tokens(head)
    if estimate_tokens(text) > room:
        room -= _FOOTER_TOKENS
    part = stretch(text, max(room, _LEAST_TOKENS), cursor)
    footer = _FOOTER.format(part.number, part.total, argument.format(part.next_cursor))
    return head + part.text + (footer if part.next_cursor else "")
