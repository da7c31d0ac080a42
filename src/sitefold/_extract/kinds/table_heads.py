"""Which row of a table names its columns, where the file does not say."""

import re
from collections.abc import Sequence
from itertools import pairwise

NUMBER = re.compile(r"[(<>≤≥~±+−–-]?[$€£¥]? ?[−-]?[.,]?\d[\d.,' ]*(?:[eE][+-]?\d+)? ?[%€$]?\)?")
ROWS_TO_SEE = 30
"""How many of a table's first rows the functions here need."""

_YEAR = re.compile(r"(?:1[89]|2[01])\d\d")
_MOST_TITLES = 8

Rows = Sequence[Sequence[str]]


def count_titles(rows: Rows) -> int:
    """The rows above the head: titles and notes, which fill one cell or the first few."""
    filled = [sum(map(bool, row)) for row in rows]
    fullest = max(filled, default=0)
    for index, count in enumerate(filled[: _MOST_TITLES + 1]):
        is_corner_empty = count == fullest - 1 and not rows[index][0]
        is_note = count == 1 or (count <= fullest / 2 and all(rows[index][:count]))
        if is_corner_empty or not is_note:
            return index if is_head(rows[index], rows[index + 1 :]) else 0
    return 0


def is_head(row: Sequence[str], below: Rows) -> bool:
    """A header row has no numbers, except years above other values, or a scale such as 10, 20."""
    figures = {column: text for column, text in enumerate(row) if NUMBER.fullmatch(text)}
    return bool(below) and (
        _is_scale(list(figures.values()), below)
        or all(_is_year_over_others(text, column, below) for column, text in figures.items())
    )


def _is_year_over_others(text: str, column: int, below: Rows) -> bool:
    under = [row[column] for row in below if column < len(row) and row[column]]
    return bool(_YEAR.fullmatch(text)) and not (under and all(map(_YEAR.fullmatch, under)))


def _is_scale(figures: Sequence[str], below: Rows) -> bool:
    step = _step(figures)
    return bool(step) and step != _step([text for text in below[0] if NUMBER.fullmatch(text)])


def _step(figures: Sequence[str]) -> int:
    """What each of three or more whole numbers adds to the one before; 0 if that varies."""
    if len(figures) < 3 or not all(text.isdecimal() and len(text) < 10 for text in figures):
        return 0
    steps = {int(after) - int(before) for before, after in pairwise(figures)}
    return steps.pop() if len(steps) == 1 else 0
