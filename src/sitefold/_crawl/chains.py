"""Detects endless chains of links: calendars, counters, filters and growing paths.

A URL cannot tell a calendar from a diary, but the text can. A trap's pages are *repeats*: apart
from numbers and dates, each says what an earlier one said.
"""

from collections.abc import Iterator

from sitefold._crawl.frontier import Target
from sitefold._model.ledger import Ledger
from sitefold._model.urls import target_of
from sitefold._store.records import Copy

MAX_REPEATS = 200
MAX_COPIES = 4
MAX_DEPTH = 5000
MAX_SEGMENTS = 25
MAX_SEGMENT_REPEATS = 3
MAX_FILTERED_VIEWS = 1000

# How many repeats in a row make a chain, and how many before it can be cut. A tree of statistics
# by year, month and day is not that deep.
_CHAIN, _LONG_CHAIN = 3, 5


class Chains:
    def __init__(self) -> None:
        self._wordings: Ledger[None] = Ledger()
        self._copies: Ledger[int] = Ledger()
        self._lengths: Ledger[int] = Ledger()
        """Each chain's number of repeats since it last led to a page with new text."""
        self._members: Ledger[str] = Ledger()
        self._filters: Ledger[None] = Ledger()
        self._filtered_views: Ledger[int] = Ledger()

    def extend(self, target: Target, page: Copy) -> Target:
        """Call this for every page, in order. Returns the target with its chain updated."""
        self._copies[page.content_key] = self._copies.get(page.content_key, 0) + 1
        wording = str(page.fingerprint.wording) if page.fingerprint else page.url
        if wording not in self._wordings:
            self._wordings[wording] = None
            self._lengths.discard(target.chain)
            return target._replace(chain=page.url, repeats=0)
        chain = target.chain or page.url
        if target.repeats + 1 >= _CHAIN:
            self._lengths[chain] = self._lengths.get(chain, 0) + 1
            self._members[page.url] = chain
        return target._replace(chain=chain, repeats=target.repeats + 1)

    def is_endless(self, target: Target) -> bool:
        return target.repeats >= _LONG_CHAIN and self._lengths.get(target.chain, 0) >= MAX_REPEATS

    def pages_of(self, chains: set[str]) -> Iterator[str]:
        return (url for url, chain in self._members.items() if chain in chains)

    def is_echo(self, page: Copy, url: str) -> bool:
        """A page that is served for any URL makes endless new URLs with its relative links."""
        if self._copies.get(page.content_key, 0) <= MAX_COPIES:
            return False
        folder = page.url.partition("?")[0].rpartition("/")[0]
        return "?" in url or (url.startswith(folder) and "/" in url[len(folder) + 1 :])

    def passed_limit(self, target: Target) -> str:
        """Which hard limit the URL exceeds, if any. Real sites stay far below them."""
        path, _, query = target_of(target.url).partition("?")
        names = [name for name in path.split("/") if name and not name.isdigit()]
        if target.depth > MAX_DEPTH:
            return f"it is over {MAX_DEPTH:,} links from the start"
        if path.count("/") > MAX_SEGMENTS:
            return f"its path has over {MAX_SEGMENTS} segments"
        if max(map(names.count, names), default=0) > MAX_SEGMENT_REPEATS:
            return f"its path has one name over {MAX_SEGMENT_REPEATS} times"
        if query.count("&") >= 2 and self._count_view(path, query) > MAX_FILTERED_VIEWS:
            return f"its path has over {MAX_FILTERED_VIEWS:,} combinations of filters"
        return ""

    def _count_view(self, path: str, query: str) -> int:
        """Filters recombine a few values, whereas each article brings an id of its own."""
        filters = dict.fromkeys(f"{path}?{pair}" for pair in query.split("&"))
        if not all(map(self._filters.__contains__, filters)):
            self._filters.update(filters)
            return 0
        views = self._filtered_views[path] = self._filtered_views.get(path, 0) + 1
        return views
