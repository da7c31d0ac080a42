"""What stands on a page. Lengths are in points, from the top left of the page as it is read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

BROKEN = "\x02"
"""Stands for a hyphen at the end of a line, which may or may not belong to the word."""

BULLETS = tuple("•◦▪▫■●○‣∙·➢❖◆⧫")
MARKER = re.compile(
    rf"[{''.join(BULLETS)}*–—☐☒☑✓✗-]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{1,4}})[.)]|\[\w+\]"
)
"""What may open an item of a list."""

_NOT_A_LETTER = re.compile(r"[\W_]+")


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
    """Words on one baseline. A row is a line across the page, and its pieces have no wide gap."""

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


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    lines: list[Line] = field(default_factory=list)
    """In the order in which they are drawn."""
    asides: list[Line] = field(default_factory=list)
    """Text outside the flow, such as text that is turned."""
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    is_scan: bool = False
    had_hidden: bool = False


Cell = list[Line]


@dataclass(slots=True)
class TableRow:
    cells: list[Cell]
    page: int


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


def letters(text: str) -> str:
    """What two settings of the same words share."""
    return _NOT_A_LETTER.sub("", text).casefold()


def text_of(lines: Iterable[Line]) -> str:
    return " ".join([line.text for line in lines])
