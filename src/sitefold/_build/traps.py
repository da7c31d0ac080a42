"""Link patterns that never end: calendars, counters, filters and ever-deeper paths."""

import re
from collections import Counter

from sitefold._model.urls import target_of
from sitefold._store.records import Copy

MAX_SEGMENTS = 25
MAX_SEGMENT_REPEATS = 3
MAX_EMPTY_DATES = 36
MAX_CHAIN = 250
MAX_FILTERED_VIEWS = 1000
MAX_COPIES = 4

_NUMBER = re.compile(r"\d+")
_MONTH = re.compile(
    r"(?<![a-z])(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
    r"(?:r?uary|ch|il|e|y|ust|tember|ober|ember)?(?![a-z])"
)
_SLUG = re.compile(r"0[/-][a-z]+[-_][a-z]+[^?=]*$")
_DATED = re.compile(
    r"(?:calendar|kalender|agenda|(?<![a-z])(?:cal|month|week|year|date))[^a-z]*-?\d"
    r"|(?<!\d)(?:19|2\d)\d\d[-/_.](?:0?[1-9]|1[0-2])(?!\d)"
    r"|(?:calendar|kalender|agenda).*\d"
)


def _shape(url: str) -> str:
    return _NUMBER.sub("0", _MONTH.sub("0", target_of(url).lower()))


def _is_dated(url: str) -> bool:
    return _DATED.search(_MONTH.sub("1", target_of(url).lower())) is not None


def _is_bare(url: str) -> bool:
    """False for a dated post, whose address ends with the words of its title."""
    return _SLUG.search(_shape(url)) is None


class Traps:
    """Judges links, never sitemap entries: a site that lists a page means it."""

    def __init__(self, *, depth_is_bounded: bool) -> None:
        self._depth_is_bounded = depth_is_bounded
        self._dated_pages: Counter[tuple[str, int]] = Counter()
        self._filtered_views: Counter[str] = Counter()
        self._copies: Counter[str] = Counter()
        self._chain: dict[str, int] = {}

    def judge(self, page: Copy, links: list[str]) -> dict[str, str]:
        """Which of a page's new links not to follow, and why."""
        self._copies[page.content_key] += 1
        chain = self._chain.pop(page.url, 0)
        if not links:
            return {}
        refused = {} if self._depth_is_bounded else self._endless_series(page, links, chain)
        echoes = self._copies[page.content_key] > MAX_COPIES
        for link in links:
            if why := self._endless_address(link) or (echoes and _echo(page.url, link)):
                refused[link] = why
        return refused

    def _endless_series(self, page: Copy, links: list[str], chain: int) -> dict[str, str]:
        """A series goes on for as long as its pages lead to something besides more of it."""
        shape = _shape(page.url)
        if "0" not in shape:
            return {}
        if _is_dated(page.url) and all(_is_dated(link) and _is_bare(link) for link in links):
            # Empty days and months come from one template, so they have the same length.
            self._dated_pages[shape, page.word_count] += 1
            if self._dated_pages[shape, page.word_count] > MAX_EMPTY_DATES:
                return dict.fromkeys(links, "a calendar: its pages lead only to more dates")
        elif any(_shape(link) != shape for link in links):
            return {}
        if chain >= MAX_CHAIN:
            return dict.fromkeys(links, f"{MAX_CHAIN} numbered pages each led only to the next")
        self._chain.update(dict.fromkeys(links, chain + 1))
        return {}

    def _endless_address(self, link: str) -> str:
        path, _, query = target_of(link).partition("?")
        if path.count("/") > MAX_SEGMENT_REPEATS:
            segments = [segment for segment in path.split("/") if not segment.isdigit()]
            repeats = max(map(segments.count, segments))
            if path.count("/") > MAX_SEGMENTS or repeats > MAX_SEGMENT_REPEATS:
                return "its path grows ever deeper"
        if query.count("&") >= 2:
            self._filtered_views[path] += 1
            if self._filtered_views[path] > MAX_FILTERED_VIEWS:
                return f"one path has over {MAX_FILTERED_VIEWS} combinations of filters"
        return ""


def _echo(page: str, link: str) -> str:
    """A page that answers at any address makes new ones with its relative links and queries."""
    folder = page.partition("?")[0].rpartition("/")[0]
    if "?" in link or (link.startswith(folder) and "/" in link[len(folder) + 1 :]):
        return "the same page keeps answering at new addresses"
    return ""
