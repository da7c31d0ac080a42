"""Bounded memories, for a server that is asked about ever more sites."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(Generic[Key, Value]):
    """A mapping that forgets the entry which was used longest ago."""

    def __init__(self, size: int = 512) -> None:
        self._size = size
        self._entries: OrderedDict[Key, Value] = OrderedDict()

    def get(self, key: Key) -> Value | None:
        if key in self._entries:
            self._entries.move_to_end(key)
        return self._entries.get(key)

    def put(self, key: Key, value: Value) -> Value:
        self._entries[key] = value
        if len(self._entries) > self._size:
            self._entries.popitem(last=False)
        return value


@dataclass
class _Entry(Generic[Value]):
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    value: Value | None = None
    expires: float = float("-inf")


class SharedLoads(Generic[Key, Value]):
    """Values that expire, each loaded once however many callers wait for it."""

    def __init__(self, size: int = 512) -> None:
        self._entries: Recent[Key, _Entry[Value]] = Recent(size)

    async def get(
        self, key: Key, load: Callable[[Value | None], Awaitable[tuple[Value, float]]]
    ) -> Value:
        """`load` takes the expired value, if any, and gives a new one with its seconds to live."""
        entry = self._entries.get(key) or self._entries.put(key, _Entry())
        async with entry.lock:
            if entry.value is None or monotonic() >= entry.expires:
                entry.value, seconds = await load(entry.value)
                entry.expires = monotonic() + seconds
            return entry.value
