"""A section's tree as the flat lists under headings that llms.txt allows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import msgspec

from sitefold._model.outline import OutlineNode
from sitefold._model.text import shorten

MAX_TITLE = 200
MAX_NOTES = 1000
_MADE_NOTES = 300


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


def section_blocks(section: OutlineNode, row_of: Callable[[OutlineNode], Row]) -> list[Block]:
    """The section's groups get headings of their own, if that is how most of it is arranged."""
    name = shorten(section.title, MAX_TITLE)
    front = [OutlineNode(section.title, section.url)] if section.url else []
    sizes = [sum(1 for _ in child.urls()) for child in section.children if child.children]
    if len(sizes) < 2 or sum(sizes) < len(section.children) - len(sizes):
        return [Block(name, "", _rows([section], row_of))]
    blocks: list[Block] = []
    for is_group, members in groupby((*front, *section.children), lambda node: bool(node.children)):
        run = list(members)
        if is_group or (blocks and len(run) == 1):
            blocks += [
                Block(name, shorten(node.title, MAX_TITLE), _rows([node], row_of)) for node in run
            ]
        else:
            part = f"{shorten(run[0].title, MAX_TITLE // 2)} and other pages" if blocks else ""
            blocks.append(Block(name, part, _rows(run, row_of)))
    return blocks


def _rows(nodes: Sequence[OutlineNode], row_of: Callable[[OutlineNode], Row]) -> list[Row]:
    """A title that repeats, such as "Introduction", says what it stands under."""
    rows = [row_of(node) for _, node in _pages(nodes, "")]
    titles = Counter(row.title for row in rows)
    repeats = [
        (parent, row)
        for (parent, _), row in zip(_pages(nodes, ""), rows, strict=True)
        if titles[row.title] > 1
    ]
    pairs = Counter((parent, row.title) for parent, row in repeats)
    for parent, row in repeats:
        if parent not in ("", row.title) and pairs[parent, row.title] < titles[row.title]:
            row.title = f"{parent}: {row.title}"
    for row in rows:
        row.title = shorten(row.title, MAX_TITLE)
    return rows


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
