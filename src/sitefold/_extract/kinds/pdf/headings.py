"""Headings: the rows that the file's outline names, and large or bold rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from operator import is_not
from typing import NamedTuple

from sitefold._extract.kinds.pdf.lines import ends_in_number
from sitefold._extract.kinds.pdf.model import Block, Line, letters, split, text_of

_NUMBERING = re.compile(
    r"^(?:(?i:chapter|appendix|part) \w{1,8}\b|[A-Z](?=\.\d| [A-Z])|[IVX]+\b(?=[. ]))?[\d.: ]*"
)
_CALLOUT = re.compile(r"(?i)(?:note|tip|warning|caution|important):?")
_MOST_ROWS = 3
_MOST_ENTRIES_A_PAGE = 100
_OPENING_BLOCKS = 30
_LARGER = 1.12
_LONGEST = 200
_LONGEST_BOLD = 80

Flow = list[Line | Block]
"""A column's rows, and the blocks that some of them have become."""
_Place = tuple[Flow, int, list[Line]]


class Entry(NamedTuple):
    level: int
    title: str


def mark_outlined(flows: list[Flow], entries: Sequence[Entry], page: int, size: float) -> None:
    """For each outline entry, the most prominent row with its title becomes a heading."""
    if not entries:
        return
    places: dict[str, list[_Place]] = defaultdict(list)
    for flow in flows:
        for start, rows in _short_runs(flow, size):
            for key in set(_keys(text_of(rows))) - {""}:
                places[key].append((flow, start, rows))
    for level, title in entries[:_MOST_ENTRIES_A_PAGE]:
        found = chain(*map(places.__getitem__, _keys(title)))
        free = [(f, at, rows) for f, at, rows in found if f[at : at + len(rows)] == rows]
        if free:
            flow, start, rows = max(free, key=partial(_prominence, size))
            # It fills each row's place for now, so that the other places stay valid.
            flow[start : start + len(rows)] = [Block("heading", page, rows, level)] * len(rows)
    for flow in flows:
        flow[:] = [run[0] for run in split(flow, is_not)]


def _keys(title: str) -> tuple[str, str]:
    """An outline may have "2.1 Setup" for the page's "Setup", or the reverse."""
    return letters(title), letters(_NUMBERING.sub("", title))


def _short_runs(flow: Flow, size: float) -> Iterator[tuple[int, list[Line]]]:
    """Each row, and a large or bold one also with the rows after it."""
    for start in range(len(flow)):
        rows: list[Line] = []
        for row in flow[start : start + _MOST_ROWS]:
            if not isinstance(row, Line):
                break
            yield start, (rows := [*rows, row])
            if row.size <= size and not row.words[0].font.is_bold:
                break


def _prominence(size: float, place: _Place) -> tuple[float, ...]:
    flow, start, rows = place
    above = flow[start - 1] if start else None
    is_apart = not isinstance(above, Line) or rows[0].y - above.y > 1.8 * size
    return max(min(row.size for row in rows), size), rows[-1].is_bold, is_apart, len(rows)


def looks_like_heading(rows: list[Line], size: float) -> bool:
    text = text_of(rows)
    if len(rows) > _MOST_ROWS or sum(map(str.isalpha, text)) < 2:
        return False
    if ends_in_number(rows[-1]) or _CALLOUT.fullmatch(text):
        return False
    if rows[0].size >= _LARGER * size:
        return len(text) <= _LONGEST
    is_bold = rows[0].size >= 0.88 * size and all(row.is_bold for row in rows)
    return is_bold and len(text) <= _LONGEST_BOLD and not text.endswith((".", ",", ";"))


def mark_title(blocks: list[Block], stated: str) -> None:
    """The file's stated title, if its first pages show it, or else the first page's largest."""
    opening = [block for block in blocks[:_OPENING_BLOCKS] if block.kind == "heading"]
    named = (block for block in opening if letters(text_of(block.lines)) == letters(stated))
    first = (block for block in opening if block.page == blocks[0].page)
    title = next(named, None) or max(first, key=lambda block: block.lines[-1].size, default=None)
    if title:
        title.level = 1
        _demote_on_cover(blocks, title.page)


def _demote_on_cover(blocks: list[Block], page: int) -> None:
    """A cover's other large lines, such as its author and date, are no headings."""
    beside = [block for block in blocks if block.page == page]
    is_cover = blocks[-1].page > page + 1 and all(len(block.lines) < 3 for block in beside)
    for block in beside if is_cover else ():
        if block.kind == "heading" and not block.level:
            block.kind = "paragraph"


def settle_levels(blocks: Sequence[Block]) -> None:
    """A heading that the outline lacks gets the level of those of its size, or the next one."""
    headings = [block for block in blocks if block.kind == "heading" and block.level != 1]
    known: dict[float, Counter[int]] = defaultdict(Counter)
    for heading in headings:
        if heading.level:
            known[round(heading.lines[-1].size)][heading.level] += 1
    levels, level = {}, 1
    for size in sorted({round(heading.lines[-1].size) for heading in headings}, reverse=True):
        if size in known:
            level = known[size].most_common(1)[0][0]
        elif not known or size < max(known):
            level += 1
        levels[size] = max(level, 2)
    for heading in headings:
        heading.level = min(heading.level or levels[round(heading.lines[-1].size)], 6)
