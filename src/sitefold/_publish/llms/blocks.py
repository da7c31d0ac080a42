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
# The pages that the groups in a section, and those in a part of it, must hold to get headings.
_FEWEST_TO_SPLIT = (4, 40)
_STEP = re.compile(r"\.[a-z]+$|[/?&=#]|(?:[^/?&=#.]|\.(?![a-z]+$))+")


class Row(msgspec.Struct, gc=False):
    """One link. `target` is a path in the mirror, or the URL of a live page."""

    title: str
    target: str
    notes: str | OutlineNode
    """A page's notes are looked up as its line is written: a large site's would fill the memory."""
    size: int = 0
    notes_size: int = 0
    """The layout keeps its measures of the line and of its notes here."""


class Block(NamedTuple):
    section: str
    part: str
    """The group within the section, if the block is one."""
    rows: list[Row]


def section_blocks(
    sections: Sequence[OutlineNode], row_of: Callable[[OutlineNode], Row]
) -> list[list[Block]]:
    """If too many headings would stand over one page, the shortest sections are not split."""
    split = [list(_parts(section, ())) for section in sections]
    sizes = [sum(1 for _ in section.urls()) for section in sections]
    lone = [sum(not is_group(group) for _, group in parts) for parts in split]
    headings = sum(map(len, split))
    # The start page often has the first heading to itself, and a leftover the last.
    alone = sum(not is_group(group) for _, group in [*chain.from_iterable(split)][1:-1])
    for n in sorted(range(len(split)), key=sizes.__getitem__):
        is_scattered = alone > max(2, headings / (GROUPS_PER_LONE_PAGE + 1))
        if is_scattered and lone[n] and 1 < sizes[n] <= _LONGEST_UNSPLIT:
            alone, headings = alone - lone[n], headings - len(split[n]) + 1
            split[n] = [((), sections[n])]

    def block(section: OutlineNode, path: tuple[str, ...], group: OutlineNode) -> Block:
        part = shorten(": ".join(filter(None, path)), MAX_TITLE)
        return Block(shorten(section.title, MAX_TITLE), part, _rows(group, row_of))

    return [
        [block(section, *part) for part in parts]
        for section, parts in zip(sections, split, strict=True)
    ]


def _parts(
    node: OutlineNode, path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], OutlineNode]]:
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
    """A title that repeats says what it stands under or, failing that, where it lies."""
    pages = list(_pages([group], ""))
    rows = [row_of(node) for _, node in pages]
    titles = Counter(row.title for row in rows)
    pairs = Counter((parent, row.title) for (parent, _), row in zip(pages, rows, strict=True))
    for (parent, _), row in zip(pages, rows, strict=True):
        if parent not in ("", row.title) and pairs[parent, row.title] < titles[row.title]:
            row.title = f"{parent}: {row.title}"
    namesakes: dict[str, list[tuple[Row, str]]] = defaultdict(list)
    for (_, node), row in zip(pages, rows, strict=True):
        row.title = shorten(row.title, MAX_TITLE)
        namesakes[row.title].append((row, node.url or ""))
    for same in namesakes.values():
        if len(same) > 1:
            for (row, _), place in zip(same, _differences([url for _, url in same]), strict=True):
                row.title += place and f" ({shorten(place, _LONGEST_PLACE)})"
    return rows


def _differences(urls: list[str]) -> list[str]:
    """The part of each URL that the others do not share, in whole steps."""
    steps = [_STEP.findall(unquote(url)) for url in urls]
    start = _shared_steps(steps)
    end = _shared_steps([own[start:][::-1] for own in steps])
    return ["".join(own[start : len(own) - end]).strip("/?&=.#") for own in steps]


def _shared_steps(steps: list[list[str]]) -> int:
    return sum(1 for _ in takewhile(lambda step: len(set(step)) == 1, zip(*steps, strict=False)))


def notes_for(node: OutlineNode, description: str) -> str:
    """A chapter's page often has no words of its own, but the pages under it say what it is."""
    if description or not node.children:
        return shorten(description, MAX_NOTES)
    titles = ", ".join(child.title for child in node.children[:_MADE_NOTES])
    return shorten(f"Covers: {titles}.", _MADE_NOTES)


def _pages(nodes: Iterable[OutlineNode], parent: str) -> Iterator[tuple[str, OutlineNode]]:
    for node in nodes:
        if node.url is not None:
            yield parent, node
        yield from _pages(node.children, node.title)
