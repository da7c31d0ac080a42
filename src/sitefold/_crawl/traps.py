"""Link patterns that never end: calendars, counters, filters and ever-deeper paths.

An address alone cannot tell a calendar from a diary, or a counter from a book. What gives a trap
away is that its pages are hollow: apart from numbers and dates, each says what an earlier one said.
"""

import re
import zlib
from collections import Counter
from itertools import filterfalse
from typing import NamedTuple
from urllib.parse import unquote

from sitefold._model.ledger import Ledger
from sitefold._model.urls import target_of
from sitefold._store.records import Copy

MAX_SEGMENTS = 25
MAX_SEGMENT_REPEATS = 3
MAX_FILTERED_VIEWS = 1000
MAX_COPIES = 4
MAX_DEPTH = 5000
MAX_DEPTH_OF_DATES = 250
MAX_HOLLOW_DATES = 36
MAX_HOLLOW_FOLDERS = 36
MAX_HOLLOW_NUMBERS = 230
MAX_HOLLOW_PAGES = 2000

# How many hollow pages in a row must lead to a page before it counts against those limits.
_SHORT_STREAK = 3
_DEEP_STREAK = 6
_LONG_STREAK = 20

_OPENING_CHARACTERS = 1500
_WORD = re.compile(r"\w+")
_ONLY_WORDS = bytes(code if code > 127 or _WORD.match(chr(code)) else 32 for code in range(256))
_NUMBER = re.compile(r"[0-9a-f-]{16,}|-?\d+")
_MONTH = re.compile(
    r"(?<![a-z])(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
    r"(?:r?uary|ch|il|e|y|ust|tember|ober|ember)?(?![a-z])"
)
_DATE_WORDS = frozenset(
    name[:length]
    for name in _WORD.findall(
        "january february march april may june july august september october november december "
        "monday tuesday wednesday thursday friday saturday sunday"
    )
    for length in (3, None)
)
_SLUG = re.compile(r"0[/-][a-z]+[-_][a-z]+[^?=]*$")
_DATED = re.compile(
    r"(?<![a-z])(?:month|week|year|date)[^a-z]*\d"
    r"|(?<!\d)(?:19|2\d)\d\d[-/_.](?:0?[1-9]|1[0-2])(?!\d)"
    r"|(?:calendar|kalender|agenda|(?<![a-z])cal(?![a-z])).*\d"
)


class _Streak(NamedTuple):
    """The hollow pages that led, one after another, to a link."""

    pages: int = 0
    folders: int = 0
    """How many of the last steps each went down into a folder."""


def wording_key(markdown: str, url: str) -> int:
    """Equal for pages that open with the same words, leaving out dates and the page's address."""
    words = set(filter(str.isalpha, _words(markdown[:_OPENING_CHARACTERS].lower())))
    words.difference_update(_DATE_WORDS, _WORD.findall(unquote(target_of(url)).lower()))
    return zlib.crc32(" ".join(sorted(words)).encode())


def _words(text: str) -> list[str]:
    # The pattern is slow, so it gets only the pieces that are not ASCII.
    pieces = text.encode().translate(_ONLY_WORDS).decode().split()
    others = "" if text.isascii() else " ".join(filterfalse(str.isascii, pieces))
    return [*filter(str.isascii, pieces), *_WORD.findall(others)]


class Traps:
    """Judges links, never sitemap entries: a site that lists a page means it."""

    def __init__(self, *, depth_is_bounded: bool) -> None:
        self._depth_is_bounded = depth_is_bounded
        self._wordings: Ledger[None] = Ledger()
        self._streaks: Ledger[_Streak] = Ledger()
        self._hollow_dates = 0
        self._hollow_folders = 0
        self._hollow_series: Counter[str] = Counter()
        self._filters: Ledger[None] = Ledger()
        self._filtered_views: Counter[str] = Counter()
        self._copies: Ledger[int] = Ledger()

    def judge(self, asked: str, depth: int, page: Copy, links: list[str]) -> dict[str, str]:
        """Which of a page's new links not to follow, and why. Call it for every page, in order."""
        streak = self._note_wording(asked, page)
        copies = self._copies[page.content_key] = self._copies.get(page.content_key, 0) + 1
        if not links:
            return {}
        refused = {} if self._depth_is_bounded else self._endless(page.url, links, depth, streak)
        echoes = copies > MAX_COPIES
        for link in links:
            if why := self._endless_address(link) or (echoes and _echo(page.url, link)):
                refused[link] = why
            elif streak.pages and link not in refused:
                folders = streak.folders + 1 if _is_below(page.url, link) else 0
                self._streaks[link] = _Streak(streak.pages, folders)
        return refused

    def _note_wording(self, asked: str, page: Copy) -> _Streak:
        """The streak that ends with this page."""
        streak = self._streaks.pop(asked, _Streak())
        is_hollow = str(page.wording_key) in self._wordings
        self._wordings[str(page.wording_key)] = None
        if _is_dated(page.url):
            self._hollow_dates = self._hollow_dates + 1 if is_hollow else 0
        return _Streak(streak.pages + 1, streak.folders) if is_hollow else _Streak()

    def _endless(self, url: str, links: list[str], depth: int, streak: _Streak) -> dict[str, str]:
        if depth >= MAX_DEPTH:
            return dict.fromkeys(links, f"it is {MAX_DEPTH:,} links from the start")
        if streak.pages < _SHORT_STREAK and depth < MAX_DEPTH_OF_DATES:
            return {}
        below = {link for link in links if _is_below(url, link)}
        if self._is_calendar(url, links, depth):
            # A month's days are few. It is the next month that never ends.
            onward = (link for link in links if link not in below)
            return dict.fromkeys(onward, "a calendar: its pages lead only to more dates")
        if streak.pages >= _LONG_STREAK and self._is_counter(url, links):
            return dict.fromkeys(links, "a series whose pages differ only in their numbers")
        if below and streak.folders >= (_SHORT_STREAK if _most_repeats(url) > 1 else _DEEP_STREAK):
            self._hollow_folders += 1
            if self._hollow_folders > MAX_HOLLOW_FOLDERS:
                return dict.fromkeys(below, "its path grows ever deeper")
        return {}

    def _is_calendar(self, url: str, links: list[str], depth: int) -> bool:
        has_run_dry = self._hollow_dates > MAX_HOLLOW_DATES or depth >= MAX_DEPTH_OF_DATES
        return has_run_dry and _is_dated(url) and all(map(_is_bare_date, links))

    def _is_counter(self, url: str, links: list[str]) -> bool:
        """A series that also leads to something else, as a list does to its items, goes further."""
        series = _shape(url.partition("?")[0])
        self._hollow_series[series] += 1
        is_alone = all(_shape(link.partition("?")[0]) == series for link in links)
        return self._hollow_series[series] > (MAX_HOLLOW_NUMBERS if is_alone else MAX_HOLLOW_PAGES)

    def _endless_address(self, link: str) -> str:
        path, _, query = target_of(link).partition("?")
        if path.count("/") > MAX_SEGMENTS or (
            path.count("/") > MAX_SEGMENT_REPEATS and _most_repeats(link) > MAX_SEGMENT_REPEATS
        ):
            return "its path grows ever deeper"
        if query.count("&") >= 2:
            # Filters recombine a few values, whereas each article brings an id of its own.
            filters = dict.fromkeys(f"{path}?{pair}" for pair in query.split("&"))
            if not all(map(self._filters.__contains__, filters)):
                self._filters.update(filters)
                return ""
            self._filtered_views[path] += 1
            if self._filtered_views[path] > MAX_FILTERED_VIEWS:
                return f"one path has over {MAX_FILTERED_VIEWS} combinations of filters"
        return ""


def _shape(url: str) -> str:
    return _NUMBER.sub("0", _MONTH.sub("0", target_of(url).lower()))


def _is_dated(url: str) -> bool:
    return _DATED.search(_MONTH.sub("1", target_of(url).lower())) is not None


def _is_bare_date(url: str) -> bool:
    """False for a dated post, whose address ends with the words of its title."""
    return _is_dated(url) and _SLUG.search(_shape(url)) is None


def _is_below(url: str, link: str) -> bool:
    return link.startswith(url.partition("?")[0].removesuffix("/") + "/") and "?" not in link


def _most_repeats(url: str) -> int:
    segments = target_of(url).partition("?")[0].split("/")
    return max(
        (segments.count(name) for name in segments if name and not name.isdigit()), default=0
    )


def _echo(page: str, link: str) -> str:
    """A page that answers at any address makes new ones with its relative links and queries."""
    folder = page.partition("?")[0].rpartition("/")[0]
    if "?" in link or (link.startswith(folder) and "/" in link[len(folder) + 1 :]):
        return "the same page keeps answering at new addresses"
    return ""
