"""A page's lines of chunks.jsonl: citable passages with ids that outlast edits."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

import msgspec

from sitefold._model.page import Page
from sitefold._model.text import content_hash, estimate_tokens
from sitefold._search.sections import read_sections
from sitefold._search.splitting import split_markdown

CHUNKS_FILE = "chunks.jsonl"

_NUMBERING = re.compile(r"^(?:[A-Z]\.)?(?:\d+\.)+\d*\s+")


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
    lines = msgspec.json.Encoder().encode_lines(list(_chunks(page, budget_tokens * 4)))
    for separator in "\x85\u2028\u2029":
        lines = lines.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return lines


def cite(url: str, anchor: str | None) -> str:
    return f"""{url}#{quote(anchor, safe="!$&'()*+,;=:@/?")}""" if anchor else url


def _chunks(page: Page, limit: int) -> Iterator[Chunk]:
    sections = read_sections(page.markdown, page.headings)
    seen: Counter[str] = Counter()
    start = 0
    for section in sections:
        if (
            section is not sections[-1]
            and not page.markdown[section.body_start : section.end].strip()
        ):
            continue
        parts = split_markdown(page.markdown[start : section.end], limit)
        start = section.end
        place = "\n".join([page.url, *(_NUMBERING.sub("", name) for name in section.path[1:])])
        for number, text in enumerate(parts):
            key = f"{place}\0{text[:80] if number else ''}"
            seen[key] += 1
            yield Chunk(
                id=hashlib.sha256(f"{key}\0{seen[key]}".encode()).hexdigest()[:32],
                url=cite(page.url, section.anchor),
                page_url=page.url,
                title=page.title,
                heading_path=section.path,
                content_hash=content_hash(text),
                tokens=estimate_tokens(len(text)),
                text=text,
            )
