"""The parts of a page. Lengths are in points, from the top left of the upright page."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import msgspec

BROKEN = "\x02"
"""Marks a hyphen at the end of a line: real in "well-known", not in "hyphen-ation"."""

WRAP_MARKS = ("↪", "˓→", ",→")
"""LaTeX prints these before the rest of a wrapped line of code."""
BULLETS = tuple("•◦▪▫■●○‣∙·➢❖◆⧫▶►▸")
MARKER = re.compile(
    rf"[{''.join(BULLETS)}*–—☐☒☑✓✗-]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{1,4}})[.)]|\[\w+\]"
)
"""A list item's bullet, number or label."""

_NOT_A_LETTER = re.compile(r"[\W_]+")
_Item = TypeVar("_Item")


@dataclass(eq=False, slots=True)
class Font:
    is_bold: bool = False
    is_italic: bool = False
    is_mono: bool = False
    symbols: dict[int, str] = field(default_factory=dict)


PLAIN = Font()


class Word(msgspec.Struct, gc=False):
    """A word, or as much of one as is drawn in one piece."""

    text: str
    left: float
    right: float
    y: float
    """Of the baseline."""
    size: float
    font: Font = PLAIN
    follows_space: bool = True
    link: str = ""
    tag: str = ""
    """The HTML tag around it: sup, sub or s."""


class Line:
    """Words on one baseline. A row is a Line that joins several, its `pieces`, across wide gaps."""

    __slots__ = ("left", "pieces", "right", "size", "text", "words", "y")

    def __init__(self, words: list[Word], pieces: list["Line"] | None = None) -> None:
        self.words, self.pieces = words, pieces or [self]
        self.left = min([word.left for word in words])
        self.right = max([word.right for word in words])
        main = max(words[:4], key=lambda word: (not word.tag, len(word.text)))
        self.y, self.size = main.y, main.size
        self.text = "".join([" " * word.follows_space + word.text for word in words]).strip()

    @property
    def is_bold(self) -> bool:
        return self.words[0].font.is_bold and all(
            word.font.is_bold or word.font.is_mono or not word.text[0].isalnum()
            for word in self.words
        )


class Rule(NamedTuple):
    """A drawn line: its y if it is horizontal, or else its x, and how far it reaches."""

    at: float
    start: float
    end: float


@dataclass(eq=False, slots=True)
class Page:
    number: int
    width: float
    height: float
    lines: list[Line] = field(default_factory=list)
    """In drawing order."""
    asides: list[Line] = field(default_factory=list)
    """Text outside the flow, such as rotated text."""
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    is_scan: bool = False
    had_hidden: bool = False


Cell = list[Line]


@dataclass(slots=True)
class TableRow:
    cells: list[Cell]
    page: int

    @property
    def texts(self) -> list[str]:
        return list(map(text_of, self.cells))


@dataclass(slots=True)
class Block:
    kind: str
    """heading, paragraph, item, code, table or aside."""
    page: int
    lines: list[Line]
    level: int = 0
    marker: str = ""
    rows: list[TableRow] = field(default_factory=list)
    is_ruled: bool = False
    page_starts: dict[int, int] = field(default_factory=dict)
    """Maps the index of a line to the later page that it opens."""

    @property
    def last_page(self) -> int:
        return self.rows[-1].page if self.rows else max([self.page, *self.page_starts.values()])


def split(items: Iterable[_Item], is_cut: Callable[[_Item, _Item], bool]) -> list[list[_Item]]:
    """Runs of items, cut between each two neighbours for which `is_cut` holds."""
    runs: list[list[_Item]] = []
    for item in items:
        if not runs or is_cut(runs[-1][-1], item):
            runs.append([])
        runs[-1].append(item)
    return runs


def letters(text: str) -> str:
    """For comparing texts without their case, spacing and punctuation."""
    return _NOT_A_LETTER.sub("", text).casefold()


def text_of(lines: Iterable[Line]) -> str:
    return " ".join([line.text for line in lines])
