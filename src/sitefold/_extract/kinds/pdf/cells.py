"""The columns, cells and rows of a table's lines."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import pairwise
from operator import attrgetter
from statistics import median

from sitefold._extract.kinds.pdf.model import BULLETS, Block, Cell, Line, Rule, TableRow, Word
from sitefold._extract.kinds.table_heads import NUMBER

MOST_COLUMNS = 100

_WORDS_OF_PROSE = 5

Span = tuple[float, float]


def find_columns(rows: Sequence[Line]) -> list[Span]:
    """The rows with most pieces set the columns. A piece that spans two changes neither."""
    split_rows = sorted(map(pieces_of, rows), key=len, reverse=True)
    columns: list[Span] = []
    for pieces in split_rows:
        for piece in pieces if len(columns) <= MOST_COLUMNS else ():
            first, last = overlapped(columns, piece)
            if last == first:
                columns.insert(first, (piece.left, piece.right))
            elif last - first == 1 and len(pieces) > 1:
                left, right = columns[first]
                columns[first] = min(left, piece.left), max(right, piece.right)
    for gap in sorted(_false_gaps(columns, split_rows), reverse=True):
        columns[gap - 1 : gap + 1] = [(columns[gap - 1][0], columns[gap][1])]
    return columns


def _false_gaps(columns: list[Span], rows: list[list[Line]]) -> list[int]:
    """The gaps that more rows cross than leave open, each by the column to its right."""
    votes = Counter[int]()
    for places in ([overlapped(columns, p) for p in pieces] for pieces in rows if len(pieces) > 1):
        votes.update(last for (_, last), (first, _) in pairwise(places) if last <= first)
        votes.subtract(n for first, last in places for n in range(first + 1, last))
    return [gap for gap, count in votes.items() if count < 0]


def overlapped(columns: list[Span], piece: Line) -> tuple[int, int]:
    """The range of the columns that the piece touches."""
    first = bisect_right(columns, piece.left, key=lambda column: column[1])
    return first, max(first, bisect_left(columns, piece.right, key=lambda column: column[0]))


def pieces_of(row: Line) -> list[Line]:
    """A currency sign or a bullet stays with what follows it."""
    pieces: list[Line] = []
    for piece in row.pieces:
        is_glued = pieces and _belongs(pieces[-1].text, piece.text)
        pieces.append(Line(pieces.pop().words + piece.words) if is_glued else piece)
    return pieces


def _belongs(sign: str, text: str) -> bool:
    if sign in ("$", "€", "£", "¥"):
        return NUMBER.fullmatch(text) is not None
    return sign in (*BULLETS, "☐", "☒", "☑") and len(text) > 1


def cells_of(row: Line, edges: list[float], walls: list[Rule], columns: list[Span]) -> list[Cell]:
    """A piece is cut only at a wall (a vertical rule), at a column's start or between numbers."""
    standing = {wall.at for wall in walls if wall.start < row.y - 2 < wall.end}
    found: dict[int, list[Word]] = defaultdict(list)
    for piece in row.pieces if walls else pieces_of(row):
        column = bisect_left(edges, piece.left + 1)
        found[column].append(piece.words[0])
        for before, word in pairwise(piece.words):
            if (own := bisect_left(edges, word.left + 1)) != column and (
                edges[max(own, column) - 1] in standing
                or any(abs(word.left - left) < 0.3 for left, _ in columns)
                or (NUMBER.fullmatch(before.text) and NUMBER.fullmatch(word.text))
            ):
                column = own
            found[column].append(word)
    return [[Line(found[n])] if n in found else [] for n in range(len(edges) + 1)]


def table_rows(lines: list[list[Cell]], *, is_one_row: bool) -> list[list[Cell]]:
    """Group the lines between two rules into rows. Two lines with numbers are never one row."""
    if is_one_row and sum(_has_figure(cells) and bool(cells[0]) for cells in lines) < 2:
        return [reduce(_stacked, lines)]
    # Lines that overlap are one row: cells are centred on each other, or a formula is high.
    lines = _merged(lines, lambda row, cells: _step(row, cells) < 0.8)
    steps = [_step(row[:1], cells) for row, cells in pairwise(lines) if row[0] and all(cells)]
    return _merged(lines, partial(_wraps, pitch=median(steps or [0])))


def _merged(
    lines: list[list[Cell]], belongs: Callable[[list[Cell], list[Cell]], bool]
) -> list[list[Cell]]:
    rows = lines[:1]
    for cells in lines[1:]:
        rows.append(_stacked(rows.pop(), cells) if belongs(rows[-1], cells) else cells)
    return rows


def _stacked(row: list[Cell], cells: list[Cell]) -> list[Cell]:
    for above, cell in zip(row, cells, strict=True):
        above += cell
    return row


def _step(row: list[Cell], cells: list[Cell]) -> float:
    """From the row's last line to the first of the cells, in ems."""
    first = min((cell[0] for cell in cells if cell), key=attrgetter("y"))
    return (first.y - max((cell[-1].y for cell in row if cell), default=0)) / first.size


def _has_figure(cells: list[Cell]) -> bool:
    return any(cell and NUMBER.fullmatch(cell[-1].text) for cell in cells[1:])


def _wraps(row: list[Cell], cells: list[Cell], pitch: float) -> bool:
    """Whether the line continues the cells above it. `pitch` is the usual step between rows."""
    if (_has_figure(row) and _has_figure(cells)) or _step(row, cells) > 1.5:
        return False
    filled = [cell[0] for cell in cells if cell]
    if not cells[0]:
        return not all(NUMBER.fullmatch(line.text) for line in filled)
    if _step(row[:1], cells) < 0.85 * pitch:
        return True
    is_partial = len(filled) == 1 or not any(row[1:])
    return is_partial and filled[0].text[0].islower() and not filled[0].words[0].font.is_mono


def table_block(rows: list[list[Cell]], lines: list[Line], page: int, *, is_ruled: bool) -> Block:
    return Block("table", page, lines, rows=[TableRow(c, page) for c in rows], is_ruled=is_ruled)


def is_prose(rows: list[Line]) -> bool:
    """Columns of text that happen to share their baselines."""
    firsts = [row.pieces[0] for row in rows if len(row.pieces) > 1]
    long = sum(len(piece.words) >= _WORDS_OF_PROSE for row in rows for piece in row.pieces)
    pieces = sum(len(row.pieces) for row in rows)
    running_on = sum(piece.text[0].islower() for piece in firsts)
    return len(firsts) > 1 and long > 0.7 * pieces and running_on >= 0.4 * len(firsts)
