"""Measures which of a page's words other pages have too, and describes the lines that are left."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import groupby
from typing import NamedTuple

from sitefold._model.fingerprint import RUN, sequences, words_of
from sitefold._model.kinds import names_a_download
from sitefold._model.months import DATE_WORDS
from sitefold._model.urls import cited_url, site_of

_LINK = re.compile(r"(!?)\[((?:[^\[\]\n]|\[[^\[\]\n]*\]\([^()\s]*\))*+)\]\(<?([^\s<>]*?)>?\)(?!\))")
_LIST_NUMBER = re.compile(r"^[ >]*\d+[.)] ")
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_NAME = rf"(?:{'|'.join(sorted(DATE_WORDS))})\b\.?"
_TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m| ?utc| ?[+-]\d{4})?"
_DATE = re.compile(
    rf"(?:\b{_NAME},? )?(?:{_TIME},? )?\b(?:{_YEAR}[-/.年] ?\d\d?[-/.月] ?\d\d?日?"
    rf"|\d\d?[-/.]\d\d?[-/.]{_YEAR}|{_DAY}\.? (?:de )?[^\W\d]{{3,10}}\.?,? (?:de )?{_YEAR}"
    rf"|{_NAME} {_DAY}(?:,? {_YEAR})?\b|{_DAY} {_NAME}|{_NAME} {_YEAR}|^\W*{_YEAR}\W*$"
    rf"|(?:\d+|an?) \w+ ago)(?:(?:T|,? | at ){_TIME})?",
    re.IGNORECASE,
)
_MAY_HOLD_DATE = re.compile(r"\d| ago")
_CUT_WORD = re.compile(r"\b\w++(?=…|\.\.\.)")
_COUNTER = re.compile(
    r"\d+\W{0,3}(?:min|мин|分|[ck]omm?ent|repl|view|post|word|article|result)\w*"
    r"|(?:page|showing)\W+\d+(?:\W+(?:(?:of|to)\W+)?\d+){0,2}|^\W*\d\d?\W*$",
    re.IGNORECASE,
)

Run = tuple[str, ...]


def has_date(line: str) -> bool:
    text = _LINK.sub(r"\2", line)
    return _MAY_HOLD_DATE.search(text) is not None and _DATE.search(text) is not None


class OwnLine(NamedTuple):
    """What is left of a line once the words that other pages have are taken out."""

    fields: list[str]
    """The words, apart from dates, counters and the labels of links within the site."""
    passage: int
    """The length of the longest unbroken run of those words."""
    text: str
    """The whole line."""
    is_whole: bool
    """No other page has any of it."""

    @property
    def links(self) -> list[str]:
        return [link[3] for link in _LINK.finditer(self.text)]

    @property
    def is_dated(self) -> bool:
        return has_date(self.text)

    @property
    def has_time(self) -> bool:
        return re.search(_TIME, self.text) is not None

    @property
    def figures(self) -> list[str]:
        """Its numbers, apart from dates."""
        text = _DATE.sub(" ", _LINK.sub(" ", self.text))
        return [word for word in words_of(text) if not word.isalpha()]

    @property
    def is_row(self) -> bool:
        return self.text.startswith("|")

    @property
    def is_field(self) -> bool:
        """Whether it is a standalone value, such as a job title under a name."""
        is_label = self.text.startswith("#") or self.links or self.is_dated
        return self.is_whole and bool(self.fields) and not is_label


class Overlap:
    """Give it the texts of other pages with `cover`, and then read what is left."""

    def __init__(self, markdown: str, url: str) -> None:
        self._site = site_of(url)
        lines = (_LIST_NUMBER.sub("", line) for line in markdown.replace("\\", "").split("\n"))
        self._lines = [(line, words) for line in lines if (words := words_of(line))]
        self.words = sum(len(words) for _, words in self._lines)
        self.missing = {run for _, words in self._lines for run in _runs(words)}
        """The runs of words that no other page has. A short line is one run."""
        self._lengths = {len(run) for run in self.missing}
        self.files = {link[3] for link in _LINK.finditer(markdown) if self._is_file(link)}
        """The images, downloads and links to other sites that no other page has."""

    def found_in(self, markdown: str) -> set[Run]:
        words = words_of(markdown)
        found = (self.missing.intersection(sequences(words, length)) for length in self._lengths)
        return set().union(*found)

    def cover(self, markdown: str) -> int:
        """Mark the runs that this text has too. Returns how many were newly marked."""
        found = self.found_in(markdown)
        self.missing -= found
        if self.files:
            self.files -= {link[3] for link in _LINK.finditer(markdown)}
        return len(found)

    def without(self, runs: set[Run]) -> "Overlap":
        other = copy(self)
        other.missing = self.missing - runs
        return other

    def own_words(self) -> int:
        return sum(sum(self._is_own(words)) for _, words in self._lines)

    def own_lines(self) -> Iterator[OwnLine]:
        for line, words in self._lines:
            if not any(is_own := self._is_own(words)):
                continue
            text = _CUT_WORD.sub(" ", _LINK.sub(self._without_label, line))
            # In a table, a date or a count is a fact.
            if _MAY_HOLD_DATE.search(text) and not line.startswith("|"):
                text = _COUNTER.sub(" ", _DATE.sub(" ", text))
            plain = set(words_of(text))
            own = [
                word if mine and word in plain else ""
                for word, mine in zip(words, is_own, strict=True)
            ]
            passages = (len(list(group)) for is_word, group in groupby(own, bool) if is_word)
            yield OwnLine(list(filter(None, own)), max(passages, default=0), line, all(is_own))

    def _is_own(self, words: list[str]) -> list[bool]:
        is_own = [True] * len(words)
        for start, run in enumerate(_runs(words)):
            if run not in self.missing:
                is_own[start : start + len(run)] = [False] * len(run)
        return is_own

    def _without_label(self, link: re.Match[str]) -> str:
        """Drop an internal link, whose label repeats its page's title, and an image's alt text."""
        return link[0] if self._is_file(link) and not link[1] else " "

    def _is_file(self, link: re.Match[str]) -> bool:
        url = cited_url(link[3])
        is_inside = url.count("/") > 2 and site_of(url) == self._site
        return bool(link[1]) or not is_inside or names_a_download(url)


def _runs(words: list[str]) -> Iterable[Run]:
    return sequences(words, min(RUN, len(words)))
