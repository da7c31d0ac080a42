"""A page's lines of chunks.jsonl: passages ready to embed, with ids that survive edits."""

import hashlib
from collections.abc import Iterator

import msgspec

from sitefold._formats.jsonl import json_line
from sitefold._formats.markdown import escape_inline
from sitefold._model.document import Document
from sitefold._model.page import Page
from sitefold._model.text import content_hash, shorten
from sitefold._model.tokens import estimate_tokens
from sitefold._model.urls import citation_of
from sitefold._search.link_lists import has_text
from sitefold._search.parsed_page import ParsedPage
from sitefold._search.passages import PageText, Passage
from sitefold._search.sections import LONGEST_ADDRESS, LONGEST_LABEL, Section, cite, unnumbered


class Chunk(msgspec.Struct, frozen=True):
    id: str
    url: str
    page_url: str
    title: str
    heading_path: tuple[str, ...]
    content_hash: str
    tokens: int
    text: str
    links: list[str]


def chunk_lines(parsed: ParsedPage, budget_tokens: int) -> bytes:
    return b"".join(map(json_line, _chunks(parsed, budget_tokens)))


def document_chunk_lines(document: Document, url: str, budget_tokens: int) -> bytes:
    return chunk_lines(ParsedPage(Page.of(document, citation_of(url))), budget_tokens)


def _chunks(parsed: ParsedPage, budget: int) -> Iterator[Chunk]:
    page, whole = parsed.page, PageText(parsed, parsed.link_lists)
    if parsed.link_lists and not has_text(whole.text):
        return
    title = page.title[:LONGEST_LABEL]
    seen: dict[str, int] = {}
    for section, above in whole.sections_with_text():
        # An id leaves out the title, section numbers and anchors: edits elsewhere change those.
        place = "\n".join([page.url, *map(unnumbered, section.path[1:])])
        label, passages = _labelled_passages(whole, section, above, title, budget)
        for number, passage in enumerate(passages):
            key = f"{place}\0{passage.text[:80] if number else ''}"
            seen[key] = seen.get(key, 0) + 1
            text = f"{label}\n\n{passage.text}".strip("\n")
            addresses = dict.fromkeys(link[0] for link in whole.links(passage.start, passage.end))
            yield Chunk(
                id=hashlib.sha256(f"{key}\0{seen[key]}".encode()).hexdigest()[:32],
                url=cite(page.url, passage.anchor),
                page_url=page.url,
                title=title,
                heading_path=section.path,
                content_hash=content_hash(text),
                tokens=estimate_tokens(text),
                text=text,
                links=[address for address in addresses if 0 < len(address) <= LONGEST_ADDRESS],
            )


def _labelled_passages(
    whole: PageText, section: Section, above: list[Section], title: str, budget: int
) -> tuple[str, list[Passage]]:
    """The heading path that opens each chunk of a section, and the passages that fit after it."""
    path = section.path or (title,)
    label = in_full = _joined(path)
    if (tokens := estimate_tokens(label)) > budget // 3:
        tokens = estimate_tokens(label := _shortened(path, budget // 3))
    start = _own_start(section, above, is_in_label=label == in_full)
    passages = list(whole.passages(section, start, section.end, budget - tokens))
    _, end, anchor, text = passages[0] if passages else (0, section.end, None, "")
    # The first chunk has the links in the headings, and cites the section.
    passages[:1] = [Passage([*above, section][0].start, end, section.anchor or anchor, text)]
    return label, passages


def _own_start(section: Section, above: list[Section], *, is_in_label: bool) -> int:
    """Where a section's first chunk starts: after the headings that its label repeats in full."""
    for heading in [*above, section]:
        is_in_path = heading.path == section.path[: len(heading.path)]
        if not (is_in_path and is_in_label) or len("".join(heading.path[-1:])) == LONGEST_LABEL:
            return heading.start
    return section.body_start


def _shortened(path: tuple[str, ...], tokens: int) -> str:
    """The heading path with its longest headings shortened until it fits."""
    length = max(map(len, path))
    while estimate_tokens(label := _joined(path)) > tokens and length:
        length = length * 3 // 4
        path = tuple(shorten(heading, length) for heading in path)
    return label


def _joined(path: tuple[str, ...]) -> str:
    return " > ".join(map(escape_inline, filter(None, path)))
