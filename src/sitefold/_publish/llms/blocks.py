"""A section's tree as the flat lists under headings that llms.txt allows."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, takewhile
from typing import NamedTuple
from urllib.parse import unquote

import msgspec

from sitefold._model.outline import OutlineNode
from sitefold._model.text import shorten
from sitefold._outline.sections import GROUPS_PER_LONE_PAGE, front_of, is_group, under_headings

MAX_TITLE = 200
MAX_NOTES = 1000
_MADE_NOTES = 300
_LONGEST_PLACE = 60
_LONGEST_UNSPLIT = 40
# How many pages a section's groups must hold to get headings; and the groups one level down.
_FEWEST_TO_SPLIT = (4, 40)
_STEP = re.compile(r"\.[a-z]+$|[/?&=#]|(?:[^/?&=#.]|\.(?![a-z]+$))+")

_Part = tuple[tuple[str, ...], OutlineNode]
"""A group within a section, after the titles that lead to it."""


class Row(msgspec.Struct, gc=False):
    """One link. `target` is a path in the mirror, or the URL of a live page."""

    title: str
    target: str
    notes: str | OutlineNode
    """A page's notes are looked up as its line is written: a large site's would fill the memory."""
    size: int = 0
    notes_size: int = 0
    """The layout caches the sizes of the line and of its notes here."""


class Block(NamedTuple):
    section: str
    part: str
    """The group within the section, if the block is one."""
    rows: list[Row]


def section_blocks(
    sections: Sequence[OutlineNode], row_of: Callable[[OutlineNode], Row]
) -> list[list[Block]]:
    split = [list(_parts(section, ())) for section in sections]
    for number in _too_finely_split(sections, split):
        split[number] = [((), sections[number])]

    def block(section: OutlineNode, path: tuple[str, ...], group: OutlineNode) -> Block:
        part = shorten(": ".join(filter(None, path)), MAX_TITLE)
        return Block(shorten(section.title, MAX_TITLE), part, _rows(group, row_of))

    return [
        [block(section, *part) for part in parts]
        for section, parts in zip(sections, split, strict=True)
    ]


def _too_finely_split(sections: Sequence[OutlineNode], split: list[list[_Part]]) -> list[int]:
    """The sections to keep whole, shortest first, until few headings have only one page."""
    sizes = [sum(1 for _ in section.urls()) for section in sections]
    is_lone = [[not is_group(group) for _, group in parts] for parts in split]
    headings = sum(map(len, split))
    # The start page often has the first heading to itself, and a leftover the last.
    lone = sum([*chain.from_iterable(is_lone)][1:-1])
    whole = []
    for n in sorted(range(len(split)), key=sizes.__getitem__):
        is_scattered = lone > max(2, headings / (GROUPS_PER_LONE_PAGE + 1))
        if is_scattered and any(is_lone[n]) and 1 < sizes[n] <= _LONGEST_UNSPLIT:
            lone, headings = lone - sum(is_lone[n]), headings - len(split[n]) + 1
            whole.append(n)
    return whole


def _parts(node: OutlineNode, path: tuple[str, ...]) -> Iterator[_Part]:
    if parts := _subgroups(node, len(path)):
        for part in parts:
            yield from _parts(part, (*path, part.title))
    else:
        yield path, node


def _subgroups(node: OutlineNode, depth: int) -> list[OutlineNode]:
    """The groups in a group get headings of their own, if that is how most of it is arranged."""
    sizes = [(sum(1 for _ in child.urls()), bool(child.url)) for child in node.children]
    grouped = sum(size for size, has_front in sizes if size - has_front > 1)
    loose = sum(size == 1 for size, _ in sizes)
    if (
        len(sizes) < 2
        or depth >= len(_FEWEST_TO_SPLIT)
        or grouped < max(_FEWEST_TO_SPLIT[depth], loose)
    ):
        return []
    return under_headings([*front_of(node), *node.children], "", "")


def _rows(group: OutlineNode, row_of: Callable[[OutlineNode], Row]) -> list[Row]:
    """A repeated title gets its parent's title or, failing that, part of its URL."""
    pages = list(_pages([group], ""))
    rows = [row_of(node) for _, node in pages]
    titles = Counter(row.title for row in rows)
    pairs = Counter((parent, row.title) for (parent, _), row in zip(pages, rows, strict=True))
    for (parent, _), row in zip(pages, rows, strict=True):
        if parent not in ("", row.title) and pairs[parent, row.title] < titles[row.title]:
            row.title = f"{parent}: {row.title}"
        row.title = shorten(row.title, MAX_TITLE)
    _tell_apart(rows, [node.url or "" for _, node in pages])
    return rows


def _tell_apart(rows: list[Row], urls: list[str]) -> None:
    same_title: dict[str, list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        same_title[row.title].append(number)
    for numbers in same_title.values():
        if len(numbers) > 1:
            for n, place in zip(numbers, _differences([urls[n] for n in numbers]), strict=True):
                rows[n].title += place and f" ({shorten(place, _LONGEST_PLACE)})"


def _differences(urls: list[str]) -> list[str]:
    """The part of each URL that the others do not share, in whole segments."""
    steps = [_STEP.findall(unquote(url)) for url in urls]
    start = _shared_steps(steps)
    end = _shared_steps([own[start:][::-1] for own in steps])
    return ["".join(own[start : len(own) - end]).strip("/?&=.#") for own in steps]


def _shared_steps(steps: list[list[str]]) -> int:
    return sum(1 for _ in takewhile(lambda step: len(set(step)) == 1, zip(*steps, strict=False)))


def notes_for(node: OutlineNode, description: str) -> str:
    """A chapter's page often has no description, so list the titles under it."""
    if description or not node.children:
        return shorten(description, MAX_NOTES)
    titles = ", ".join(child.title for child in node.children[:_MADE_NOTES])
    return shorten(f"Covers: {titles}.", _MADE_NOTES)


def _pages(nodes: Iterable[OutlineNode], parent: str) -> Iterator[tuple[str, OutlineNode]]:
    for node in nodes:
        if node.url is not None:
            yield parent, node
        yield from _pages(node.children, node.title)
