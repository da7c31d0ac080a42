"""Splits a <title> into the page's name and the site's, and compares names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from turbohtml import Element, Text

from sitefold._extract.read.invisible import clean_line
from sitefold._extract.tree import VERBATIM, matches
from sitefold._model.scripts import CJK
from sitefold._model.urls import origin_of

_SEPARATOR = re.compile(r"\s+(?:[-–—·•»«›/~]|::|--)\s+|\s+\|\s*|\s*[｜]\s*")
# Weaker separators, which count only if the page's or the site's name is on one side.
_MARK = re.compile(r"\s+[^\w\s&+]{1,2}\s+|:\s+|\s*[|｜：]\s*")
# Javadoc and Texinfo: "Files (The Manual)". DokuWiki: "files [Handbook]".
_BRACKETED_SITE = re.compile(r"([^()]+) (?:\((?=[A-Z][^() ]* )|\[(?=\D{1,100}$))([^()\[\]]+)[)\]]")
# Chinese and Japanese have no spaces, so each character counts as a word.
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOT_A_WORD = re.compile(r"[\W_]+")
_LONGEST_SITE_NAME_WORDS = 6
_Pair = tuple[str, str]


class Title(NamedTuple):
    text: str
    site_name: str
    headline: Element | None = None
    """The heading that shows it."""


def split_title(full: str, site_name: str, headlines: list[str], url: str | None) -> Title:
    """`headlines` are other names that the page has, from its headings and metadata."""
    cuts = list(_SEPARATOR.finditer(full))[:20]
    site = site_keys(site_name, url)
    names = {name_key(headline) for headline in headlines} - site
    bracketed = _BRACKETED_SITE.fullmatch(full)
    if bracketed and not cuts and not any(name_key(bracketed[2]) in name for name in names):
        return Title(bracketed[1], site_name or bracketed[2])
    first, last = (full[: cuts[0].start()], full[cuts[-1].end() :]) if cuts else ("", "")
    if name_key(full) in names and not (last and name_key(last) in site):
        return Title(full, site_name)
    halves = [(full[: cut.start()], full[cut.end() :]) for cut in islice(_MARK.finditer(full), 20)]
    guesses = chain(_at_headline(halves, names, first, last), _at_site_name(halves, site))
    if last and len(last.split()) <= _LONGEST_SITE_NAME_WORDS:
        guesses = chain(guesses, [(full[: cuts[-1].start()], last)])
    text, other = next(guesses, (full, ""))
    return Title(text, site_name or other)


def _at_headline(halves: list[_Pair], names: set[str], first: str, last: str) -> Iterator[_Pair]:
    """The page's and the site's name, for each cut that has a known headline on one side."""
    yield from ((a, last) for a, b in reversed(halves) if name_key(a) in names and name_key(b))
    yield from ((b, first) for a, b in halves if name_key(b) in names and name_key(a))


def _at_site_name(halves: list[_Pair], site: frozenset[str]) -> Iterator[_Pair]:
    for front, back in halves:
        # A tagline may follow the site's name.
        ends = {name_key(back), name_key(title_parts(back)[0])} - {""}
        if name_key(front) and ends & site:
            yield front, back
        if name_key(front) in site - {""} and ends:
            yield back, front


def title_parts(full: str) -> list[str]:
    bracketed = _BRACKETED_SITE.fullmatch(full)
    return list(bracketed.groups()) if bracketed else _SEPARATOR.split(full)


@lru_cache(maxsize=64)
def name_key(text: str) -> str:
    return _NOT_A_WORD.sub("", text.casefold())


def site_keys(site_name: str, url: str | None) -> frozenset[str]:
    """The keys of texts that name no page: the site's name, its host, and no words at all."""
    return _site_keys(site_name, origin_of(url) if url else "")


@lru_cache(maxsize=16)
def _site_keys(site_name: str, origin: str) -> frozenset[str]:
    host = (urlsplit(origin).hostname or "").removeprefix("www.")
    return frozenset(map(name_key, ("", site_name, host, host.rpartition(".")[0])))


def name_from_url(url: str | None) -> str:
    """A title for a page that has none."""
    if not url:
        return ""
    parts = urlsplit(url)
    steps = [re.sub(r"\.\w{1,5}$", "", unquote(step)) for step in parts.path.split("/")]
    named = [step for step in steps if step not in ("", "index")]
    return clean_line(named[-1] if named else parts.hostname or "")


def heading_text(heading: Element) -> str:
    """A heading as plain text, without the marks of footnotes."""
    if len(heading) == 1 and isinstance(heading[0], Text):
        return clean_line(heading.text)
    pieces = []
    for node in heading.descendants:
        if isinstance(node, Element):
            pieces.append(" " if node.tag in ("br", "div", "p") else "")
        elif isinstance(node, Text) and not matches(node.parent, f"{VERBATIM}[note]"):
            pieces.append(node.data)
    return clean_line("".join(pieces))


def likeness(heading: str, title: str) -> float:
    """From 0, unless half the words of the shorter are in the other, to 1 for the same words."""
    if name_key(heading) == name_key(title):
        return 1.0
    one, other = (set(_WORD.findall(_HUMP.sub(" ", text).casefold())) for text in (heading, title))
    shared = len(one & other)
    return shared / len(one | other) if 2 * shared >= min(len(one), len(other)) > 0 else 0.0
