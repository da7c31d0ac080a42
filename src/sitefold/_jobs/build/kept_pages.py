"""A page that cannot be published anew stays as the mirror has it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from sitefold._formats.signatures import valid_signature
from sitefold._jobs.build.page_files import Batch, Writing
from sitefold._mirror.corpus import corpus_line
from sitefold._mirror.feed import digests_of, published_lines
from sitefold._mirror.mirror import Mirror
from sitefold._model.errors import StateError
from sitefold._model.mirror_files import CHUNKS_FILE, CORPUS_FILE
from sitefold._model.page import Page, PageEntry
from sitefold._model.urls import citation_of
from sitefold._publish.filter_data import page_records
from sitefold._publish.llms.full_text import PAGE_RULE
from sitefold._publish.pages.body import Body
from sitefold._publish.reading_order import Neighbours


def kept_page(writing: Writing, entry: PageEntry, around: Neighbours) -> Batch | None:
    """None if the mirror does not have the page whole. Nothing of it is parsed or rendered."""
    mirror, url = writing.mirror, citation_of(entry.url)
    if writing.site.in_place:
        return _kept_twin(mirror, entry.paths.twin)
    for name in entry.paths:
        # The worker may have staged it before it died.
        Path(mirror.staged(name)).unlink(missing_ok=True)
    with suppress(FileNotFoundError, StateError, msgspec.DecodeError):
        for line, chunks in published_lines(mirror.root / CORPUS_FILE, mirror.root / CHUNKS_FILE):
            if (page := msgspec.json.decode(line, type=Page)).url != url:
                continue
            hashes = {
                name: mirror.stage(name, Path(mirror.path(old)).read_bytes())
                for name, old in zip(entry.paths, page.paths, strict=True)
            }
            page = msgspec.structs.replace(page, paths=entry.paths)
            line = corpus_line(page, writing.site)
            return Batch(
                hashes,
                line,
                b"".join(chunk + b"\n" for chunk in chunks),
                b"".join(_full_text_lines(mirror.root / writing.site.full_text, url)),
                [digests_of(line, chunks)],
                page_records(page, Body("", [], {}), (), around, writing.site),
            )
    return None


def _kept_twin(mirror: Mirror, twin: str) -> Batch | None:
    Path(mirror.staged(twin)).unlink(missing_ok=True)
    signature = valid_signature(mirror.path(twin))
    return Batch({twin: signature}, b"", b"", b"", [], []) if signature else None


def _full_text_lines(file: Path, url: str) -> Iterator[bytes]:
    rule, source = f"{PAGE_RULE}\n".encode(), f"Source: {url}\n".encode()
    with file.open("rb") as lines:
        if source not in lines:
            return
        yield b"\n" + rule
        # One line is held back, since the blank one before a rule belongs to the next entry.
        held = source
        for line in lines:
            if line == rule:
                return
            yield held
            held = line
        yield held
