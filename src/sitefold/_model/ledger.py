"""Collections with an entry for every page of a site, in memory that does not grow with it."""

import heapq
import pickle
import weakref
import zlib
from collections import Counter
from collections.abc import (
    ItemsView,
    Iterable,
    Iterator,
    Mapping,
    MutableMapping,
    Sequence,
    ValuesView,
)
from typing import TYPE_CHECKING, Any, TypeVar, overload

if TYPE_CHECKING:
    import sqlite3

Value = TypeVar("Value")
Other = TypeVar("Other")

IN_MEMORY = 5000
_ROWS_AT_ONCE = 1000
_MOST_TALLIED = 100_000
_MISSING: Any = object()


class Ledger(MutableMapping[str, Value]):
    """A dict that spills to a temporary database. It may be changed during iteration."""

    def __init__(self, entries: Iterable[tuple[str, Value]] = ()) -> None:
        self._first: dict[str, Value] = {}
        self._db: sqlite3.Connection | None = None
        self._stored = 0
        # A cache of stored entries, since each page's menu looks up the same URLs.
        self._recent: dict[str, Value] = {}
        for key, value in entries:
            self[key] = value

    def __len__(self) -> int:
        return len(self._first) + self._stored

    def __contains__(self, key: object) -> bool:
        return key in self._first or (self._stored > 0 and self._find(key) is not _MISSING)

    def __getitem__(self, key: str) -> Value:
        if (value := self.get(key, _MISSING)) is _MISSING:
            raise KeyError(key)
        return value

    @overload
    def get(self, key: str, /) -> Value | None: ...
    @overload
    def get(self, key: str, /, default: Other) -> Value | Other: ...
    def get(self, key: str, /, default: Any = None) -> Any:
        value = self._first.get(key, _MISSING)
        if value is _MISSING and self._stored:
            value = self._find(key)
        return default if value is _MISSING else value

    def __setitem__(self, key: str, value: Value) -> None:
        if key in self._first or (not self._stored and len(self._first) < IN_MEMORY):
            self._first[key] = value
            return
        db, row = self._database(), (pickle.dumps(value), key)
        if db.execute("INSERT OR IGNORE INTO entries (value, key) VALUES (?, ?)", row).rowcount:
            self._stored += 1
        else:
            db.execute("UPDATE entries SET value = ? WHERE key = ?", row)
        self._remember(key, value)

    def __delitem__(self, key: str) -> None:
        if self._first.pop(key, _MISSING) is _MISSING:
            if not self._database().execute("DELETE FROM entries WHERE key = ?", (key,)).rowcount:
                raise KeyError(key)
            self._stored -= 1
            self._recent.pop(key, None)

    def discard(self, key: str) -> None:
        if key in self:
            del self[key]

    def __iter__(self) -> Iterator[str]:
        yield from list(self._first)
        yield from (key for key, _ in self._rows("id", 0))

    def items(self) -> ItemsView[str, Value]:
        return _Items(self)

    def values(self) -> ValuesView[Value]:
        return _Values(self)

    def by_key(self) -> Iterator[tuple[str, Value]]:
        stored = ((key, pickle.loads(value)) for key, value in self._rows("key", ""))
        first = sorted(self._first.items(), key=lambda entry: entry[0])
        return heapq.merge(first, stored, key=lambda entry: entry[0])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Mapping)
            and len(other) == len(self)
            and all(other.get(key, _MISSING) == value for key, value in self.items())
        )

    def _entries(self) -> Iterator[tuple[str, Value]]:
        yield from list(self._first.items())
        yield from ((key, pickle.loads(value)) for key, value in self._rows("id", 0))

    def _rows(self, column: str, after: object) -> Iterator[tuple[str, bytes]]:
        query = f"SELECT {column}, key, value FROM entries WHERE {column} > ? ORDER BY 1 LIMIT ?"
        while self._db and (rows := self._db.execute(query, (after, _ROWS_AT_ONCE)).fetchall()):
            after = rows[-1][0]
            yield from (row[1:] for row in rows)

    def _find(self, key: Any) -> Any:
        if key in self._recent:
            return self._recent[key]
        row = self._database().execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
        value = pickle.loads(row[0]) if row else _MISSING
        self._remember(key, value)
        return value

    def _remember(self, key: str, value: Value) -> None:
        if len(self._recent) >= IN_MEMORY:
            self._recent.clear()
        self._recent[key] = value

    def _database(self) -> "sqlite3.Connection":
        if self._db is None:
            import sqlite3

            # With no name, SQLite makes a private file and deletes it however the process ends.
            self._db = sqlite3.connect("", check_same_thread=False)
            self._db.executescript(
                "PRAGMA journal_mode = OFF;"
                "CREATE TABLE entries (id INTEGER PRIMARY KEY, key TEXT UNIQUE, value BLOB)"
            )
            weakref.finalize(self, self._db.close)
        return self._db


class _Items(ItemsView[str, Value]):
    _mapping: Ledger[Value]

    def __iter__(self) -> Iterator[tuple[str, Value]]:
        return self._mapping._entries()


class _Values(ValuesView[Value]):
    _mapping: Ledger[Value]

    def __iter__(self) -> Iterator[Value]:
        return (value for _, value in self._mapping._entries())


class Packed(Sequence[Value]):
    """A list that is kept compressed, at a few bytes for each URL."""

    def __init__(self, values: Iterable[Value] = ()) -> None:
        self._blocks: list[bytes] = []
        self._last: list[Value] = []
        self.extend(values)

    def __len__(self) -> int:
        return len(self._blocks) * _ROWS_AT_ONCE + len(self._last)

    def __iter__(self) -> Iterator[Value]:
        for number in range(len(self._blocks) + 1):
            yield from self._block(number)

    def __reversed__(self) -> Iterator[Value]:
        for number in range(len(self._blocks), -1, -1):
            yield from reversed(self._block(number))

    @overload
    def __getitem__(self, place: int) -> Value: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Value]: ...
    def __getitem__(self, place: int | slice) -> Value | Sequence[Value]:
        if isinstance(place, slice):
            return tuple(self)[place]
        number, rest = divmod(range(len(self))[place], _ROWS_AT_ONCE)
        return self._block(number)[rest]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __repr__(self) -> str:
        return repr(tuple(self._last)) if not self._blocks else f"<{len(self):,} entries>"

    def append(self, value: Value) -> None:
        self._last.append(value)
        if len(self._last) == _ROWS_AT_ONCE:
            self._blocks.append(zlib.compress(pickle.dumps(self._last), 1))
            self._last = []

    def extend(self, values: Iterable[Value]) -> None:
        for value in values:
            self.append(value)

    def take(self) -> list[Value]:
        """Remove and return some of the first values."""
        values = self._block(0)
        if self._blocks:
            del self._blocks[0]
        else:
            self._last = []
        return values

    def _block(self, number: int) -> list[Value]:
        if number == len(self._blocks):
            return self._last
        return pickle.loads(zlib.decompress(self._blocks[number]))  # type: ignore[no-any-return]


def tally(groups: Iterable[Iterable[Value]]) -> Counter[Value]:
    """How often each value occurs. To bound memory, rare values may be forgotten."""
    counts: Counter[Value] = Counter()
    for values in groups:
        counts.update(values)
        if len(counts) > _MOST_TALLIED:
            counts = Counter(dict(counts.most_common(_MOST_TALLIED // 2)))
    return counts
