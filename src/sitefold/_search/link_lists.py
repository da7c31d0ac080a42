"""Text that only points at other text: a generated index, or a bare list of links."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from sitefold._formats.commonmark import find_spans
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
    lists = list(_long_runs(markdown))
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
    lines = (line[0] for line in _TEXT_LINE.finditer(markdown))
    initials = []
    for line in lines:
        if not _TERM_LINE.fullmatch(line):
            return False
        if not line.startswith(" "):
            initials.append(line.lstrip("-+*[` ")[:1].casefold())
    turns = sum(a > b for a, b in pairwise(initials))
    return links >= 0.8 * len(initials) and len(set(initials)) > 10 and turns < len(initials) / 25


def _long_runs(markdown: str) -> Iterator[Extent]:
    for found in _RUN.finditer(f"\n{markdown}"):
        start, end = found.start(), found.end() - 1
        if len(_ANY_LINK.findall(markdown, start, end)) < _FEWEST_ALONE:
            continue
        lines = markdown.count("\n", start, end)
        heading = _HEADING_ABOVE.search(markdown, max(start - 600, 0), start)
        if heading and markdown[end : end + 1] in ("", "#"):
            yield Extent(heading.start() + heading[0].startswith("\n"), end)
        elif lines >= _FEWEST_AMID_TEXT and not _is_part_of_list(markdown, start, end):
            yield Extent(start, end)


def _is_part_of_list(markdown: str, start: int, end: int) -> bool:
    """A list with some items of plain text says something, and would mislead without the rest."""
    above = markdown[max(start - 1000, 0) : start].rstrip("\n").rpartition("\n")[2]
    return bool(_IN_LIST.match(above) or _IN_LIST.match(markdown, end))
