"""Tables without rules, found by gaps that line up."""

from collections.abc import Iterator
from itertools import pairwise

from sitefold._extract.kinds.pdf.cells import (
    MOST_COLUMNS,
    Span,
    cells_of,
    find_columns,
    is_prose,
    overlapped,
    pieces_of,
    table_block,
    table_rows,
)
from sitefold._extract.kinds.pdf.lines import is_code
from sitefold._extract.kinds.pdf.model import MARKER, Block, Line
from sitefold._extract.kinds.table_heads import NUMBER

_MOST_LABELS = 6
_ROWS_OF_A_DEFINITION = 1.8
_ROW_GAP = 3.3


def aligned_tables(rows: list[Line], page: int) -> Iterator[Line | Block]:
    """The rows, with a table in place of each run whose gaps line up."""
    index = 0
    while index < len(rows):
        run = _aligned_run(rows, index) if _is_split(rows[index]) else rows[index : index + 1]
        index += len(run)
        columns = find_columns(run) if len(run) > 1 else []
        if not _is_aligned(run, columns):
            yield from run
            continue
        edges = [(right + left) / 2 for (_, right), (left, _) in pairwise(columns)]
        lines = [cells_of(row, edges, [], columns) for row in run]
        if is_prose(run):
            yield from (cell[0] for column in zip(*lines, strict=True) for cell in column if cell)
        else:
            yield table_block(table_rows(lines, is_one_row=False), run, page, is_ruled=False)


def _is_split(row: Line) -> bool:
    if len(row.pieces) == 1 or is_code(row):
        return False
    return len(row.pieces) > 2 or not MARKER.fullmatch(row.pieces[0].text)


def _aligned_run(rows: list[Line], start: int) -> list[Line]:
    """Rows that have gaps, with any wrapped cells, labels and notes between them."""
    left, second = rows[start].left, rows[start].pieces[1].left
    end = start + 1
    for index in range(start + 1, len(rows)):
        above, row = rows[index - 1], rows[index]
        step = (row.y - above.y) / max(row.size, above.size)
        is_indented = row.left > (left + second) / 2 or row.left > second - row.size
        is_heading = row.size > 1.15 * above.size
        if step > _ROW_GAP or is_heading or index > end + _MOST_LABELS:
            break
        if _is_split(row) or (len(row.pieces) > 1 and abs(row.pieces[1].left - second) < 1):
            left, second, end = row.left, row.pieces[1].left, index + 1
        elif is_indented and step < 1.5 and end == index:
            end += 1
        elif not is_indented and row.right > second:
            break
    return rows[start:end]


def _is_aligned(run: list[Line], columns: list[Span]) -> bool:
    if not 1 < len(columns) < MOST_COLUMNS:
        return False
    split = [pieces for pieces in map(pieces_of, run) if len(pieces) > 1]
    neat = sum(
        all(last - first == 1 for first, last in (overlapped(columns, p) for p in pieces))
        for pieces in split
    )
    if len(columns) == 2 and len(run) > _ROWS_OF_A_DEFINITION * len(split):
        return False
    has_figures = all(NUMBER.fullmatch(pieces[-1].text) for pieces in split)
    return neat >= max(2 if len(columns) > 2 or has_figures else 3, 0.6 * len(split))
