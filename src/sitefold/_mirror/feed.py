"""The change feed, changes.jsonl: a log compacted to one line for each page and chunk.

A line says in which build (`seq`) its page or chunk last changed, and a removed one stays as a
tombstone, so a reader catches up from any earlier build. A page's line is followed by its
chunks'. The file ends with a line for each build that changed something, which gives its cursor.

A cursor is a digest of the mirror's content, not a count. So it keeps its meaning when a mirror
is built again from nothing, and one that this feed never held cannot pass for one that it did.
"""

import hashlib
import io
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

import msgspec

from sitefold._model.errors import StateError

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


class PublishedLine(NamedTuple):
    """A line of corpus.jsonl or chunks.jsonl."""

    type: Kind
    id: str
    digest: str
    line: bytes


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
    """A feed being read. It holds only each page's offset in memory. A damaged feed is empty."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._spans: dict[str, tuple[int, int]] = {}
        self.builds: list[FeedBuild] = []
        try:
            self._scan()
        except msgspec.DecodeError:
            self.builds.clear()
        if not self.builds:
            self._spans.clear()
        self.next_seq = self.builds[-1].seq + 1 if self.builds else 1

    def _scan(self) -> None:
        url, start, offset = "", 0, 0
        for line in self._file:
            if line.startswith(b'{"type":"build"'):
                self.builds.append(msgspec.json.decode(line, type=FeedBuild))
            elif line.strip():
                entry = _decode_entry(line)
                if entry.type == "page":
                    url, start = entry.id, offset
                self._spans[url] = (start, offset + len(line))
            offset += len(line)

    def advance(
        self, corpus: Path, chunks: Path
    ) -> Iterator[tuple[list[FeedEntry], list[PublishedLine]]]:
        """Page by page, the entries as of one more build that published these files.

        The records line up with the first entries; the entries after them are tombstones.
        """
        for records in _read_pages(corpus, chunks):
            yield _next_entries(self._take(records[0].id), records, self.next_seq), records
        for url in list(self._spans):
            yield _next_entries(self._take(url), [], self.next_seq), []

    def _take(self, url: str) -> dict[str, FeedEntry]:
        start, end = self._spans.pop(url, (0, 0))
        self._file.seek(start)
        lines = self._file.read(end - start).splitlines()
        return {entry.id: entry for entry in map(_decode_entry, filter(bytes.strip, lines))}


def feed_lines(previous: Path, corpus: Path, chunks: Path) -> Iterator[bytes]:
    """The feed that follows `previous`, which need not exist, for a new corpus and its chunks."""
    with previous.open("rb") if previous.is_file() else io.BytesIO() as file:
        feed = Feed(file)
        content = 0
        for entries, records in feed.advance(corpus, chunks):
            # A sum does not depend on the order of pages, which a change of outline may move.
            content += sum(int(record.digest, 16) for record in records)
            yield _encoder.encode_lines(entries)
    build = FeedBuild(feed.next_seq, _digest(b"%d" % content))
    unmoved = feed.builds and feed.builds[-1].cursor == build.cursor
    yield _encoder.encode_lines(feed.builds if unmoved else [*feed.builds, build])


def _read_pages(corpus: Path, chunks: Path) -> Iterator[list[PublishedLine]]:
    """Each page's record followed by its chunks'. Both files list pages in the same order."""
    with corpus.open("rb") as page_lines, chunks.open("rb") as chunk_lines:
        keyed = ((_decode_chunk(line), line) for line in _stripped(chunk_lines))
        groups = groupby(keyed, key=lambda pair: pair[0].page_url)
        url, group = next(groups, (None, iter(())))
        for line in _stripped(page_lines):
            page = _decode_page(line)
            records = [PublishedLine("page", page.url, _digest(_encoder.encode(page)), line)]
            if url == page.url:
                records += [
                    PublishedLine("chunk", keys.id, _digest(raw), raw) for keys, raw in group
                ]
                url, group = next(groups, (None, iter(())))
            yield records
    if url is not None:
        raise StateError(f"{chunks.name} and {corpus.name} disagree about {url}: build again")


def _stripped(lines: BinaryIO) -> Iterator[bytes]:
    return filter(None, map(bytes.strip, lines))


def _next_entries(
    before: dict[str, FeedEntry], records: list[PublishedLine], seq: int
) -> list[FeedEntry]:
    entries = []
    for kind, key, digest, _ in records:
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
