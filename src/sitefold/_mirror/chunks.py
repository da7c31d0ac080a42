"""A page's lines of chunks.jsonl: passages to embed as they are, with ids that outlast edits."""

import hashlib
from collections import Counter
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
    seen: Counter[str] = Counter()
    for section, above in whole.sections_with_text():
        path = section.path or (title,)
        label = in_full = _joined(path)
        if estimate_tokens(label) > budget // 3:
            label = _shortened(path, budget // 3)
        start = _own_start(section, above, is_in_label=label == in_full)
        room = budget - estimate_tokens(label)
        passages = list(whole.passages(section, start, section.end, room))
        # Neither the title, section numbers nor generated anchors: edits elsewhere move those.
        place = "\n".join([page.url, *map(unnumbered, section.path[1:])])
        for number, passage in enumerate(passages or [Passage(0, section.end, section.anchor, "")]):
            key = f"{place}\0{passage.text[:80] if number else ''}"
            seen[key] += 1
            text = f"{label}\n\n{passage.text}".strip("\n")
            first = passage.start if number else [*above, section][0].start
            addresses = dict.fromkeys(link[0] for link in whole.links(first, passage.end))
            yield Chunk(
                id=hashlib.sha256(f"{key}\0{seen[key]}".encode()).hexdigest()[:32],
                url=cite(page.url, passage.anchor if number else section.anchor or passage.anchor),
                page_url=page.url,
                title=title,
                heading_path=section.path,
                content_hash=content_hash(text),
                tokens=estimate_tokens(text),
                text=text,
                links=[address for address in addresses if 0 < len(address) <= LONGEST_ADDRESS],
            )


def _own_start(section: Section, above: list[Section], *, is_in_label: bool) -> int:
    """Where a section's first chunk starts: after the headings that its label says in full."""
    for heading in [*above, section]:
        is_said = heading.path == section.path[: len(heading.path)]
        if not (is_said and is_in_label) or len("".join(heading.path[-1:])) == LONGEST_LABEL:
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
