"""Text that only points at other text: a generated index, or a bare list of links."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from sitefold._formats.commonmark import find_spans
from sitefold._model.kinds import names_a_download
from sitefold._model.page import Page
from sitefold._model.places import Extent
from sitefold._software.indexes import INDEX_PATH

_LINK = r"\[(?:[^\[\]\\\n]++|\\.|\[[^\[\]\n]*+\])*+\]\((?:[^\s()]++|\([^\s()]*+\))*+\)"
_MARKS = r"[ >]*+(?:[-+*] |\d{1,9}[.)] )?+"
# A table of contents may number its entries, and a menu sets marks between them.
_BARE_LINE = rf"{_MARKS}(?:[A-Z]?[\d.]+ )?(?:\**{_LINK}[ *,;|·•\\]*+)++(?:\n|\Z)"
# A pattern that starts with a literal is quicker to find than one with "^".
_RUN = re.compile(rf"\n(?:{_BARE_LINE}\n*+)++")
_ANY_LINK = re.compile(_LINK)
_IN_LIST = re.compile(r" |[-+*] |\d{1,9}[.)] ")
_TEXT_LINE = re.compile(r"^(?!#{1,6} ).*\w.*", re.MULTILINE)
_TERM_LINE = re.compile(rf"{_MARKS}[^\[|\n]{{0,60}}(?:{_LINK}[^\[|\n]{{0,20}})*")
_HEADING_ABOVE = re.compile(r"(?:^|\n)#{1,6} [^\n]*\n+(?:\*\*[^\n]{1,40}\*\*\n+)?\Z")
_CONTENTS = re.compile(
    r"(?i)\b(?:contents|in this (?:section|chapter)|on this page|inhalt|目次|目录)"
)
_NUMBERED = re.compile(r"\[(?:\w+ )?[A-Z\d]{1,3}(?:\.\d+)*\\?\.\s|\[\d+(?:\.\d+)+\s[A-Z]")
_EXPLANATION = re.compile(r"(?::|\s[-–—=])[*\s]+\w+ \w")
_ORIGIN = re.compile(r"https?://[^/]+")
_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_TERM = 4
"""In words, on average."""
# A few links are often the content itself, as in a list of supported systems. So it takes more of
# them to make a list of links where a section says anything else.
_FEWEST_ALONE, _FEWEST_AMID_TEXT, _FEWEST_IN_INDEX = 8, 30, 100


def link_lists(page: Page) -> list[Extent]:
    """The stretches of a page that are no more than a way to other pages, in order."""
    return _link_lists(page.markdown, page.url)


# A page's chunks and its entry in llms-full.txt are made one after the other.
@lru_cache(maxsize=1)
def _link_lists(markdown: str, url: str) -> list[Extent]:
    if markdown.count("](") < _FEWEST_ALONE:
        return []
    if is_generated_index(markdown, url):
        return [Extent(0, len(markdown))]
    lists = list(_long_runs(markdown, url))
    if lists and ("```" in markdown or "~~~" in markdown or "\n    " in markdown):
        code = list(find_spans(markdown, "CodeBlock"))
        ends = [block.end for block in code]
        following = ((run, bisect_right(ends, run.start)) for run in lists)
        return [run for run, n in following if n == len(code) or code[n].start >= run.end]
    return lists


def has_text(markdown: str) -> bool:
    """Whether there is anything but headings."""
    return _TEXT_LINE.search(markdown) is not None


def is_generated_index(markdown: str, url: str) -> bool:
    """By its name if it has many links, as a real page may have the name; or else by its shape."""
    links, is_named = markdown.count("]("), INDEX_PATH.search(url)
    if links < (_FEWEST_ALONE if is_named else _FEWEST_IN_INDEX):
        return False
    if is_named:
        return 3 * links >= len(_TEXT_LINE.findall(markdown))
    # Short terms with their links, from A to Z.
    initials = []
    for line in (found[0] for found in _TEXT_LINE.finditer(markdown)):
        if not _TERM_LINE.fullmatch(line):
            return False
        if not line.startswith(" "):
            initials.append(line.lstrip("-+*[` ")[:1].casefold())
    turns = sum(a > b for a, b in pairwise(initials))
    is_sorted = len(set(initials)) > 10 and turns < len(initials) / 25
    return is_sorted and links >= 0.8 * len(initials) and _only_names_pages(markdown, url)


def _only_names_pages(index: str, url: str) -> bool:
    """A glossary explains its terms, and a directory leads to other sites."""
    unlinked = _ANY_LINK.sub("", index)
    lines = len(_TEXT_LINE.findall(index))
    is_terse = len(_WORD.findall(unlinked)) <= _LONGEST_TERM * lines
    explains = 5 * len(_EXPLANATION.findall(unlinked)) > lines
    return is_terse and not explains and _lead_to_pages(_ANY_LINK.findall(index), url)


def _long_runs(markdown: str, url: str) -> Iterator[Extent]:
    for found in _RUN.finditer(f"\n{markdown}"):
        start, end = found.start(), found.end() - 1
        links = _ANY_LINK.findall(markdown, start, end)
        if len(links) < _FEWEST_ALONE or not _lead_to_pages(links, url):
            continue
        heading = _HEADING_ABOVE.search(markdown, max(start - 600, 0), start)
        is_long = markdown.count("\n", start, end) >= _FEWEST_AMID_TEXT
        is_contents = heading is not None and _CONTENTS.search(heading[0]) is not None
        if not (is_contents or _has_no_words_of_its_own(links)):
            continue
        if heading and markdown[end : end + 1] in ("", "#"):
            # Under any other heading, as under "Ingredients", a short list states a fact.
            if is_long or is_contents or heading.start() == 0:
                yield Extent(heading.start() + heading[0].startswith("\n"), end)
        elif is_long and not _is_part_of_list(markdown, start, end):
            yield Extent(start, end)


def _lead_to_pages(links: list[str], url: str) -> bool:
    """Whether nearly all lead to pages of the same site, which say the same again."""
    site = _ORIGIN.match(url)
    addresses = [link[link.rindex("](") + 2 : -1] for link in links]
    others = sum(
        names_a_download(address)
        or (
            (origin := _ORIGIN.match(address)) is not None
            and (site is None or origin[0] != site[0])
        )
        for address in addresses
    )
    return 5 * others <= len(links)


def _has_no_words_of_its_own(links: list[str]) -> bool:
    """Whether the labels are numbered like chapters, or say little that the addresses do not."""
    if 2 * sum(_NUMBERED.match(link) is not None for link in links) > len(links):
        return True
    parts = [link.casefold().rpartition("](") for link in links]
    own = {
        word for label, _, address in parts for word in _WORD.findall(label) if word not in address
    }
    return 2 * len(own) < len(links)


def _is_part_of_list(markdown: str, start: int, end: int) -> bool:
    """A list with some items of plain text says something, and would mislead without the rest."""
    above = markdown[max(start - 1000, 0) : start].rstrip("\n").rpartition("\n")[2]
    return bool(_IN_LIST.match(above) or _IN_LIST.match(markdown, end))
