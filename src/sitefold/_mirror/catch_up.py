"""The changes to a mirror since a cursor."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal

import msgspec

from sitefold._mirror.feed import Feed, FeedBuild, FeedEntry, digests_of, published_lines, read_feed
from sitefold._mirror.mirror import Mirror
from sitefold._model.errors import StateError
from sitefold._model.mirror_files import CHANGES_FILE, CHUNKS_FILE, CORPUS_FILE

PREVIOUS = "previous"


@dataclass(frozen=True, slots=True)
class Change:
    op: Literal["added", "changed", "removed", "reset", "cursor"]
    type: Literal["page", "chunk", "mirror"]
    id: str
    """A page's URL, a chunk's id or, for the mirror, a cursor."""
    record: dict[str, Any] | None = None
    """What was added or changed: its line of corpus.jsonl or chunks.jsonl."""

    def to_dict(self) -> dict[str, Any]:
        return {"op": self.op, "type": self.type, "id": self.id, **(self.record or {})}


def changes(mirror_dir: str | Path, since: str | None = None) -> Iterator[Change]:
    """The pages and chunks that changed after the cursor `since`, and last the new cursor.

    Without a cursor everything is added. "previous" stands for the cursor before the newest. If
    the mirror does not know that cursor, a "reset" comes first, and then everything is added.
    """
    mirror = Mirror.open(mirror_dir).root
    try:
        with read_feed(mirror / CHANGES_FILE) as feed:
            yield from _changes(feed, mirror, (since or "").strip())
    except (FileNotFoundError, msgspec.DecodeError) as error:
        raise _inconsistent(mirror) from error


def _changes(feed: Feed, mirror: Path, since: str) -> Iterator[Change]:
    if not feed.builds:
        raise _inconsistent(mirror)
    known = _seq_of(since, feed.builds)
    if known is None:
        known = 0
        yield Change("reset", "mirror", since)
    for entry, line in _entries(feed, mirror):
        if entry.seq == feed.next_seq:
            raise _inconsistent(mirror)
        if entry.seq <= known:
            continue
        if line is not None:
            op: Literal["added", "changed"]
            op = "added" if entry.added_seq > known else "changed"
            yield Change(op, entry.type, entry.id, msgspec.json.decode(line))
        elif known:
            yield Change("removed", entry.type, entry.id)
    yield Change("cursor", "mirror", feed.builds[-1].cursor)


def _entries(feed: Feed, mirror: Path) -> Iterator[tuple[FeedEntry, bytes | None]]:
    """Each entry with its line of the corpus or chunks; None for a tombstone."""
    for page, chunks in published_lines(mirror / CORPUS_FILE, mirror / CHUNKS_FILE):
        yield from zip_longest(feed.advance(digests_of(page, chunks)), [page, *chunks])
    yield from ((entry, None) for entry in feed.tombstones())


def _seq_of(cursor: str, builds: list[FeedBuild]) -> int | None:
    if not cursor:
        return 0
    if cursor == PREVIOUS:
        # Earlier history may have been lost before a feed's first build, so that needs a reset.
        return builds[-2].seq if len(builds) > 1 else None
    return {build.cursor: build.seq for build in builds}.get(cursor)


def _inconsistent(mirror: Path) -> StateError:
    return StateError(
        f"{CHANGES_FILE} in {mirror} is missing or does not match the files beside it:"
        " wait for a running build to finish, or build again"
    )
