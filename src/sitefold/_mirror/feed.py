"""The change feed, changes.jsonl: a log compacted to one line for each page and chunk.

A line says in which build (`seq`) its page or chunk last changed, and a removed one stays as a
tombstone, so a reader catches up from any earlier build. A page's line is followed by its
chunks'. The file ends with a line for each build that changed something, which gives its cursor.

A cursor is a digest of the mirror's content, not a count. So it stays valid when a mirror is
built again from nothing, and a cursor from another feed is never mistaken for one of this.
"""

import hashlib
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, Literal

import msgspec

from sitefold._model.errors import StateError
from sitefold._model.ledger import Ledger

Kind = Literal["page", "chunk"]
Operation = Literal["added", "changed", "removed"]


class FeedEntry(msgspec.Struct, frozen=True, gc=False):
    type: Kind
    id: str
    """A page's URL or a chunk's id."""
    op: Operation
    seq: int
    added_seq: int
    digest: str


class FeedBuild(msgspec.Struct, frozen=True, tag="build"):
    seq: int
    cursor: str


Digests = list[tuple[Kind, str, str]]
"""The type, id and digest of a page, and then of each of its chunks."""


class _PageContent(msgspec.Struct):
    """What makes a page count as changed: neither dates nor provenance."""

    url: str
    title: msgspec.Raw = msgspec.Raw(b"0")
    description: msgspec.Raw = msgspec.Raw(b"0")
    breadcrumbs: msgspec.Raw = msgspec.Raw(b"0")
    summary: msgspec.Raw = msgspec.Raw(b"0")
    faqs: msgspec.Raw = msgspec.Raw(b"0")
    text: msgspec.Raw = msgspec.Raw(b"0")


class _ChunkKeys(msgspec.Struct):
    id: str
    page_url: str


_decode_entry = msgspec.json.Decoder(FeedEntry).decode
_decode_page = msgspec.json.Decoder(_PageContent).decode
_decode_chunk = msgspec.json.Decoder(_ChunkKeys).decode
_encoder = msgspec.json.Encoder()


class Feed:
    """A feed being read, page by page in any order. A damaged feed is empty."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._spans: Ledger[tuple[int, int]] = Ledger()
        """Where each page's lines start, and their size."""
        self.builds: list[FeedBuild] = []
        try:
            self._spans = Ledger(self._scan())
        except (msgspec.DecodeError, UnicodeDecodeError):
            self.builds.clear()
        if not self.builds:
            self._spans = Ledger()
        self.next_seq = self.builds[-1].seq + 1 if self.builds else 1

    def advance(self, digests: Digests) -> list[FeedEntry]:
        """A page's entries after the next build: one for each digest, and then the tombstones."""
        span = self._spans.pop(digests[0][1], (0, 0))
        return _next_entries(self._entries(*span), digests, self.next_seq)

    def tombstones(self) -> Iterator[FeedEntry]:
        """The entries of the pages that `advance` was not given."""
        for span in self._spans.values():
            yield from _next_entries(self._entries(*span), [], self.next_seq)

    def _scan(self) -> Iterator[tuple[str, tuple[int, int]]]:
        url, start, end, offset = "", 0, 0, 0
        for line in self._file:
            if line.startswith(b'{"type":"build"'):
                self.builds.append(msgspec.json.decode(line, type=FeedBuild))
            elif line.strip():
                if (entry := _decode_entry(line)).type == "page":
                    yield url, (start, end - start)
                    url, start = entry.id, offset
                end = offset + len(line)
            offset += len(line)
        yield url, (start, end - start)

    def _entries(self, start: int, size: int) -> dict[str, FeedEntry]:
        self._file.seek(start)
        lines = self._file.read(size).splitlines()
        return {entry.id: entry for entry in map(_decode_entry, filter(bytes.strip, lines))}


@contextmanager
def read_feed(path: Path | None) -> Iterator[Feed]:
    with path.open("rb") if path and path.is_file() else io.BytesIO() as file:
        yield Feed(file)


class FeedWriter:
    """Writes the feed that follows `previous`. Add every page of the build, and then finish."""

    def __init__(self, previous: Feed, file: BinaryIO) -> None:
        self._previous = previous
        self._file = file
        self._content = 0

    def add(self, pages: Iterable[Digests]) -> None:
        for digests in pages:
            # A sum does not depend on the order of pages, which a change of outline may move.
            self._content += sum(int(digest, 16) for _, _, digest in digests)
            self._file.write(_encoder.encode_lines(self._previous.advance(digests)))

    def finish(self) -> None:
        builds = self._previous.builds
        build = FeedBuild(self._previous.next_seq, _digest(b"%d" % self._content))
        unmoved = builds and builds[-1].cursor == build.cursor
        self._file.writelines(_encoder.encode(gone) + b"\n" for gone in self._previous.tombstones())
        self._file.write(_encoder.encode_lines(builds if unmoved else [*builds, build]))


def digests_of(page_line: bytes, chunk_lines: Iterable[bytes]) -> Digests:
    """From a page's line of corpus.jsonl and its lines of chunks.jsonl, without line breaks."""
    page = _decode_page(page_line)
    chunks: Digests = [("chunk", _decode_chunk(line).id, _digest(line)) for line in chunk_lines]
    return [("page", page.url, _digest(_encoder.encode(page))), *chunks]


def published_lines(corpus: Path, chunks: Path) -> Iterator[tuple[bytes, list[bytes]]]:
    """Each page's line with its chunks'. Both files list pages in the same order."""
    with corpus.open("rb") as first, chunks.open("rb") as second:
        page_lines, chunk_lines = (filter(None, map(bytes.strip, file)) for file in (first, second))
        groups = groupby(chunk_lines, key=lambda line: _decode_chunk(line).page_url)
        url, group = next(groups, (None, iter(())))
        for line in page_lines:
            if url == _decode_page(line).url:
                yield line, list(group)
                url, group = next(groups, (None, iter(())))
            else:
                yield line, []
    if url is not None:
        raise StateError(f"{chunks.name} and {corpus.name} disagree about {url}: build again")


def _next_entries(before: dict[str, FeedEntry], digests: Digests, seq: int) -> list[FeedEntry]:
    entries = []
    for kind, key, digest in digests:
        old = before.pop(key, None)
        if old is None or old.op == "removed":
            entries.append(FeedEntry(kind, key, "added", seq, seq, digest))
        elif old.digest != digest:
            entries.append(FeedEntry(kind, key, "changed", seq, old.added_seq, digest))
        else:
            entries.append(old)
    return entries + [
        old if old.op == "removed" else msgspec.structs.replace(old, op="removed", seq=seq)
        for old in before.values()
    ]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
