"""Text that only points at other text: a generated index, or a bare list of links."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from sitefold._formats.commonmark import splice
from sitefold._formats.markdown_links import Link, ParsedMarkdown
from sitefold._model.kinds import names_a_download
from sitefold._model.places import Extent
from sitefold._software.indexes import INDEX_PATH

# These three match masked text, in which each character of a link is \0.
_MARKS = r"[ >]*+(?:[-+*] |\d{1,9}[.)] )?+"
# A table of contents may number its entries, and a menu sets marks between them. The pattern
# starts with "\n" because a literal is quicker to find than "^".
_RUN = re.compile(rf"\n(?:{_MARKS}(?:[A-Z]?[\d.]+ )?(?:\**\0++[ *,;|·•\\]*+)++(?:\n++|\Z))++")
_TERM_LINE = re.compile(rf"{_MARKS}[^\0\[|\n]{{0,60}}(?:\0++[^\0\[|\n]{{0,20}})*")

_IN_LIST = re.compile(r" |[-+*] |\d{1,9}[.)] ")
_TEXT_LINE = re.compile(r"^(?!#{1,6} ).*\w.*", re.MULTILINE)
_HEADING_ABOVE = re.compile(r"(?:^|\n)#{1,6} [^\n]*\n+(?:\*\*[^\n]{1,40}\*\*\n+)?\Z")
_CONTENTS = re.compile(
    r"(?i)\b(?:contents|in this (?:section|chapter)|on this page|inhalt|目次|目录)"
)
_NUMBERED = re.compile(r"\[(?:\w+ )?[A-Z\d]{1,3}(?:\.\d+)*\\?\.\s|\[\d+(?:\.\d+)+\s[A-Z]")
_EXPLANATION = re.compile(r"(?::|\s[-–—=])[*\s]+\w+ \w")
_ORIGIN = re.compile(r"https?://[^/]+")
_WORD = re.compile(r"[^\W\d_]+")
_MOST_WORDS_A_TERM = 4
# A few links are often the content itself, as in a list of supported systems. So a list needs more
# of them where its section has other text.
_FEWEST_ALONE, _FEWEST_AMID_TEXT, _FEWEST_IN_INDEX = 8, 30, 100


def has_text(markdown: str) -> bool:
    """Whether there is anything but headings."""
    return _TEXT_LINE.search(markdown) is not None


def is_generated_index(markdown: ParsedMarkdown, url: str) -> bool:
    """Whether it is named like an index and is mostly links, or lists short terms from A to Z."""
    is_named = INDEX_PATH.search(url)
    if len(markdown.links) < (_FEWEST_ALONE if is_named else _FEWEST_IN_INDEX):
        return False
    links, lines = _inline_links(markdown), list(_TEXT_LINE.finditer(markdown.text))
    if is_named:
        return 3 * len(links) >= len(lines)
    masked = _masked(markdown.text, links)
    return (
        all(_TERM_LINE.fullmatch(masked, *line.span()) for line in lines)
        and _is_alphabetical([line[0] for line in lines], len(links))
        and not _is_glossary(masked.replace("\0", ""), len(lines))
        and _lead_to_pages(links, url)
    )


def link_lists(markdown: ParsedMarkdown, url: str) -> Iterator[Extent]:
    """The runs of lines that hold nothing but links to other pages of the site."""
    if len(markdown.links) < _FEWEST_ALONE:
        return
    text, every_link = markdown.text, _inline_links(markdown)
    for found in _RUN.finditer("\n" + _masked(text, every_link)):
        run = Extent(found.start(), found.end() - 1)
        first, last = (bisect_left(every_link, at, key=attrgetter("start")) for at in run)
        links = every_link[first:last]
        is_candidate = len(links) >= _FEWEST_ALONE and _lead_to_pages(links, url)
        if is_candidate and (extent := _list_at(text, run, links)):
            yield extent


def _list_at(text: str, run: Extent, links: list[Link]) -> Extent | None:
    """The run if it is only navigation, with its heading if it fills the section."""
    start, end = run
    heading = _HEADING_ABOVE.search(text, max(start - 600, 0), start)
    is_long = text.count("\n", start, end) >= _FEWEST_AMID_TEXT
    is_contents = heading and _CONTENTS.search(heading[0])
    if not is_contents and _has_own_words(text, links):
        return None
    if heading and text[end : end + 1] in ("", "#"):
        # A short list under another heading, such as "Ingredients", states a fact.
        is_navigation = any((is_long, is_contents, heading.start() == 0))
        return Extent(heading.start() + heading[0].startswith("\n"), end) if is_navigation else None
    return run if is_long and not _is_part_of_list(text, start, end) else None


def _inline_links(markdown: ParsedMarkdown) -> list[Link]:
    """Each `[text](address)` and image that is not inside another."""
    links: list[Link] = []
    for link in markdown.links:
        while links and links[-1].start > link.start:
            links.pop()
        if link.form == "Inline":
            links.append(link)
    return links


def _masked(text: str, links: list[Link]) -> str:
    """An image keeps its "!", so that a gallery is not taken for a list of links."""
    spans = ((link.start + link.is_image, link.end) for link in links)
    return splice(text, ((start, end, "\0" * (end - start)) for start, end in spans))


def _is_alphabetical(lines: list[str], links: int) -> bool:
    """Whether the unindented lines run from A to Z, and most have a link."""
    initials = [line.lstrip("-+*[` ")[:1].casefold() for line in lines if not line.startswith(" ")]
    turns = sum(a > b for a, b in pairwise(initials))
    return len(set(initials)) > 10 and turns < len(initials) / 25 and links >= 0.8 * len(initials)


def _is_glossary(unlinked: str, lines: int) -> bool:
    is_wordy = len(_WORD.findall(unlinked)) > _MOST_WORDS_A_TERM * lines
    return is_wordy or 5 * len(_EXPLANATION.findall(unlinked)) > lines


def _lead_to_pages(links: list[Link], url: str) -> bool:
    """Whether nearly all lead to pages of the same site, not to downloads or other sites."""
    own_origin = _origin(url)
    others = sum(
        names_a_download(link.address) or _origin(link.address) not in ("", own_origin)
        for link in links
    )
    return 5 * others <= len(links)


def _origin(address: str) -> str:
    return found[0] if (found := _ORIGIN.match(address)) else ""


def _has_own_words(text: str, links: list[Link]) -> bool:
    """False if the labels are numbered like chapters, or mostly repeat their addresses."""
    if 2 * sum(_NUMBERED.match(text, link.start) is not None for link in links) > len(links):
        return False
    own = {
        word
        for link in links
        for word in _WORD.findall(text[link.start : link.bracket].casefold())
        if word not in link.address.casefold()
    }
    return 2 * len(own) >= len(links)


def _is_part_of_list(text: str, start: int, end: int) -> bool:
    """A list with some items of plain text would mislead without the rest."""
    above = text[max(start - 1000, 0) : start].rstrip("\n").rpartition("\n")[2]
    return bool(_IN_LIST.match(above) or _IN_LIST.match(text, end))
