"""Groups words into lines, and lines into rows and columns."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter, itemgetter

from sitefold._extract.kinds.pdf.model import BULLETS, Line, Word, split
from sitefold._extract.kinds.pdf.right_to_left import RIGHT_TO_LEFT

# In ems:
_SPACE = 0.17
_WIDE_GAP = 0.95
_SAME_BASELINE = 0.35
_RISE = (0.08, 0.7)
_SHORTEST_COLUMN = 7

_LINE_OF_PROSE = 45
_MOST_DOTS_IN_A_ROW = 4
_SMALLEST, _SMALLER = 0.35, 0.9
_LEADERS = re.compile(r"(?:\. \. |\.{4} ?)(?:\d{1,4}|[ivxl]+)$")
_CELL = re.compile(rf"[^\s{''.join(BULLETS)}]*[^\s,{''.join(BULLETS)}](?: \S+)?")
_COMMENT = re.compile(r"#+|//+|/\*|--|;+|%+")
_MOSTLY_MONO = 0.85


def read_lines(words: Iterable[Word]) -> list[Line]:
    """In the order of drawing. A wide gap ends a line."""
    runs: list[list[Word]] = []
    main = None
    for word in words:
        if main and len(runs[-1]) == 1 and _is_drop_cap(main, word):
            main.y, main.size, main.font, word.follows_space = word.y, word.size, word.font, False
            main.right = word.left
        if main and _continues(runs[-1][-1], main, word):
            _append(runs[-1], word)
            main = word if word.size > main.size else main
        else:
            word.follows_space = True
            runs.append([main := word])
    return [Line(_with_scripts(run)) for run in runs]


def _is_drop_cap(letter: Word, word: Word) -> bool:
    is_beside = -word.size < word.left - letter.right < word.size
    is_lower = word.size < letter.y - word.y + 2 < letter.size
    return len(letter.text) == 1 and letter.text.isupper() and is_beside and is_lower


def _append(words: list[Word], word: Word) -> None:
    """Some programs draw each letter by itself. Right-to-left letters keep their own places."""
    last = words[-1]
    is_apart = word.follows_space or _look(word) != _look(last)
    if is_apart or RIGHT_TO_LEFT.search(last.text[-1] + word.text):
        words.append(word)
    else:
        last.text, last.right = last.text + word.text, max(last.right, word.right)


_look = attrgetter("font", "size", "y", "link", "tag")


def _continues(last: Word, main: Word, word: Word) -> bool:
    """Whether the word is on the same line. It also sets the word's `follows_space`."""
    size = max(word.size, main.size)
    reach = _SAME_BASELINE if word.size == main.size else _RISE[1]
    if abs(word.y - main.y) > reach * size:
        return False
    gap = word.left - last.right
    if gap < -size:
        is_backwards = RIGHT_TO_LEFT.search(last.text[-1] + word.text) is not None
        return is_backwards and last.left - word.right < _WIDE_GAP * size
    word.follows_space = word.follows_space or gap > _SPACE * size
    return gap < _WIDE_GAP * size


def _with_scripts(words: list[Word]) -> list[Word]:
    if len({word.y for word in words}) == 1:
        return words
    # A list's marker may be larger than its text, and stand lower.
    main = max(words[words[1].follows_space :], key=attrgetter("size"))
    for word in words:
        rise = (main.y - word.y) / main.size
        if _SMALLEST < word.size / main.size < _SMALLER and _RISE[0] < abs(rise) < _RISE[1]:
            word.tag = "sup" if rise > 0 else "sub"
    return words


def add_bullets(lines: list[Line], dots: list[tuple[float, float]]) -> None:
    """Browsers draw a bullet as a shape."""
    heights = sorted(dots, key=itemgetter(1))
    for index, line in enumerate(lines if dots else ()):
        first = bisect_left(heights, line.y - 0.6 * line.size, key=itemgetter(1))
        for x, y in heights[first : first + _MOST_DOTS_IN_A_ROW]:
            if y < line.y and 0.3 < (line.left - x) / line.size < 2:
                bullet = Word("•", x, line.left - line.size / 4, line.y, line.size)
                lines[index] = Line([bullet, *line.words])


def rows_of(lines: Iterable[Line]) -> list[Line]:
    """From the top, with the lines of one baseline as the pieces of a row."""
    groups = split(sorted(lines, key=attrgetter("y")), _starts_a_row)
    return [group[0] if len(group) == 1 else _row(group) for group in groups]


def _starts_a_row(above: Line, line: Line) -> bool:
    size = max(above.size, line.size)
    is_short = min(len(above.text), len(line.text)) < 5
    is_script = is_short and min(above.size, line.size) < _SMALLER * size
    return line.y - above.y > (0.5 if is_script else _SAME_BASELINE) * size


def _row(lines: list[Line]) -> Line:
    """Lines that touch are one piece, in whichever order they were drawn."""
    lines.sort(key=attrgetter("left"))
    runs = [list(lines[0].words)]
    for before, line in pairwise(lines):
        gap = (line.left - before.right) / line.size
        if -_SPACE < gap < _WIDE_GAP:
            line.words[0].follows_space = gap > _SPACE
            runs[-1] += line.words
        else:
            runs.append(list(line.words))
    pieces = lines if len(runs) == len(lines) else [Line(_with_scripts(run)) for run in runs]
    return Line([word for piece in pieces for word in piece.words], pieces)


def columns_of(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """A column starts where the drawing order jumps back up the page, beside earlier lines."""
    column: list[Line] = []
    start = 0
    for index, line in enumerate(lines):
        if column and _goes_back_up(column[-1], line):
            beside = [other for other in column[start:] if other.y > line.y - line.size]
            clear = sum(other.right < line.left or line.right < other.left for other in beside)
            is_clear = clear > max(0.9 * len(beside), 1 if any(map(_is_prose, beside)) else 3)
            if is_clear and not _are_cells(lines[index : index + clear], beside):
                yield column
                column = []
            start = len(column)
        column.append(line)
    yield column


def _are_cells(lines: Sequence[Line], beside: list[Line]) -> bool:
    """A table may be drawn column by column too. Its cells are short, and level with others."""
    heights = {round(line.y) for line in beside}
    lines = [line for line in lines if round(line.y) <= max(heights)]
    cells = [line for line in lines if round(line.y) in heights and _CELL.fullmatch(line.text)]
    return len(cells) > 0.7 * len(lines)


def _goes_back_up(last: Line, line: Line) -> bool:
    """A table's next cell goes up too, but by less, or with shorter lines."""
    rise = (last.y - line.y) / last.size
    return rise > _SHORTEST_COLUMN or (rise > 0.9 and _is_prose(line))


def _is_prose(line: Line) -> bool:
    return len(line.text) > _LINE_OF_PROSE or line.text.startswith(BULLETS)


def has_leaders(row: Line) -> bool:
    """Whether dots lead to a page's number, as in a table of contents."""
    return _LEADERS.search(row.text) is not None


def ends_in_number(row: Line) -> bool:
    return has_leaders(row) or (len(row.pieces) > 1 and row.pieces[-1].text.isdecimal())


def is_code(row: Line) -> bool:
    """In a fixed-pitch font, but for a comment or a few words."""
    if not row.words[0].font.is_mono:
        return False
    mono = other = 0
    for word in row.words:
        if word.font.is_mono:
            if _COMMENT.fullmatch(word.text) and not other and (mono or word.text[0] in "#/"):
                return True
            mono += len(word.text)
        elif word.text.isascii():
            other += len(word.text)
    return mono >= _MOSTLY_MONO * (mono + other)
