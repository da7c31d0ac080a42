"""An async LRU cache for values that take a request to load."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Generic, TypeVar

from cachetools import LRUCache

Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass
class _Entry(Generic[Value]):
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    value: Value | None = None
    expires: float = float("-inf")


class SharedLoads(Generic[Key, Value]):
    """Values that expire, each loaded once however many callers wait for it."""

    def __init__(self, size: int = 512) -> None:
        self._entries: LRUCache[Key, _Entry[Value]] = LRUCache(size)

    async def get(
        self, key: Key, load: Callable[[Value | None], Awaitable[tuple[Value, float]]]
    ) -> Value:
        """`load` takes the expired value, if any, and gives a new one with its seconds to live."""
        entry = self._entries.get(key) or self._entries.setdefault(key, _Entry())
        if entry.value is not None and monotonic() < entry.expires:
            return entry.value
        async with entry.lock:
            if entry.value is None or monotonic() >= entry.expires:
                entry.value, seconds = await load(entry.value)
                entry.expires = monotonic() + seconds
            return entry.value
