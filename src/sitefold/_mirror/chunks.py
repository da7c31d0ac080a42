"""A page's lines of chunks.jsonl: citable passages with ids that outlast edits."""

import hashlib
from collections import Counter
from collections.abc import Iterator

import msgspec

from sitefold._formats.jsonl import json_line
from sitefold._model.page import Page
from sitefold._model.text import CHARACTERS_PER_TOKEN, content_hash, estimate_tokens
from sitefold._search.passages import chunk_passages
from sitefold._search.sections import LONGEST_LABEL, cite, unnumbered


class Chunk(msgspec.Struct, frozen=True):
    id: str
    url: str
    page_url: str
    title: str
    heading_path: tuple[str, ...]
    content_hash: str
    tokens: int
    text: str


def chunk_lines(page: Page, budget_tokens: int) -> bytes:
    return b"".join(map(json_line, _chunks(page, budget_tokens * CHARACTERS_PER_TOKEN)))


def _chunks(page: Page, limit: int) -> Iterator[Chunk]:
    seen: Counter[str] = Counter()
    for passage in chunk_passages(page.markdown, page.headings, page.definitions, limit):
        # Neither the title, section numbers nor generated anchors: edits elsewhere move those.
        place = "\n".join([page.url, *map(unnumbered, passage.section.path[1:])])
        key = f"{place}\0{'' if passage.opens_section else passage.text[:80]}"
        seen[key] += 1
        yield Chunk(
            id=hashlib.sha256(f"{key}\0{seen[key]}".encode()).hexdigest()[:32],
            url=cite(page.url, passage.anchor),
            page_url=page.url,
            title=page.title[:LONGEST_LABEL],
            heading_path=passage.section.path,
            content_hash=content_hash(passage.text),
            tokens=estimate_tokens(len(passage.text)),
            text=passage.text,
        )
