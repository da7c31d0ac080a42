"""Tables: those that rules frame, and those that only aligned gaps show."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median

from sitefold._extract.kinds.pdf.lines import is_code, rows_of
from sitefold._extract.kinds.pdf.model import (
    BULLETS,
    Block,
    Cell,
    Line,
    Page,
    Rule,
    TableRow,
    Word,
    text_of,
)
from sitefold._extract.kinds.table_heads import NUMBER

MARKER = re.compile(
    rf"[{''.join(BULLETS)}*–—☐☒☑✓✗-]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{1,4}})[.)]|\[\w+\]"
)
CONTENTS_ENTRY = re.compile(r"(?:\. \. |\.{4} ?)(?:\d{1,4}|[ivxl]+)$")
_NEAR = 3
_NARROWEST = 40
_MOST_RULES = 400
_MOST_COLUMNS = 100
_HIGHEST_HEAD = 5
_ROWS_OF_A_DEFINITION = 1.8
_MOST_LABELS = 6
_ROW_GAP = 3.3
_WORDS_OF_PROSE = 5

Span = tuple[float, float]


def take_ruled_tables(page: Page) -> dict[Line, Block]:
    """Each table leaves one line in its place."""
    across, down = _joined(page.horizontals), _joined(page.verticals)
    tables: dict[Line, Block] = {}
    if len(across) > _MOST_RULES or len(down) > _MOST_RULES:
        return tables
    for frame in _frames(across):
        loose = [line for line in (*page.lines, *page.asides) if line not in tables]
        for run in _runs(frame, loose, down):
            lines = [line for band in run for line in band.lines]
            if table := _ruled_table(run, across, page.number):
                taken = set(lines)
                first = next((line for line in page.lines if line in taken), None)
                if first is None:
                    continue
                tables[first] = table
                page.lines = [line for line in page.lines if line not in taken or line is first]
                page.asides = [line for line in page.asides if line not in taken]
    return tables


def _joined(rules: list[Rule]) -> list[Rule]:
    """A rule may be drawn cell by cell, or twice."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if not levels or rule.at - levels[-1][0].at > _NEAR:
            levels.append([])
        levels[-1].append(rule)
    joined: list[Rule] = []
    for level in levels:
        at = level[0].at
        for _, start, end in sorted(level, key=attrgetter("start")):
            if joined and joined[-1].at == at and start <= joined[-1].end + _NEAR:
                start, end = joined[-1].start, max(end, joined.pop().end)
            joined.append(Rule(at, start, end))
    return joined


def _frames(across: list[Rule]) -> list[list[Rule]]:
    """Rules of the same length below each other, the longest first."""
    frames: list[list[Rule]] = []
    for rule in (rule for rule in across if rule.end - rule.start > _NARROWEST):
        for frame in frames:
            if abs(frame[0].start - rule.start) + abs(frame[0].end - rule.end) < 2 * _NEAR:
                frame.append(rule)
                break
        else:
            frames.append([rule])
    return sorted((f for f in frames if len(f) > 1), key=lambda f: f[0].start - f[0].end)


class _Band:
    """What lies between two rules of a frame."""

    def __init__(self, top: Rule, bottom: Rule, lines: list[Line], down: list[Rule]) -> None:
        self.top, self.bottom = top, bottom
        self.lines = [line for line in lines if top.start - _NEAR < line.left < top.end]
        crossing = [
            rule
            for rule in down
            if top.start - _NEAR < rule.at < top.end + _NEAR
            and rule.start < bottom.at - _NEAR
            and rule.end > top.at + _NEAR
        ]
        self.walls = [rule for rule in crossing if top.start + _NEAR < rule.at < top.end - _NEAR]
        self.is_boxed = any(
            rule.start < top.at + _NEAR and rule.end > bottom.at - _NEAR for rule in crossing
        )
        self.rows = rows_of(self.lines)

    def has_columns(self) -> bool:
        """Whether some of its text stands beside other text, and it is no page of prose."""
        columns = _columns(self.rows)
        if len(columns) < 2:
            return False
        spans = (_overlapped(columns, row.pieces[0]) for row in self.rows)
        wide = sum(first == 0 and last > 1 for first, last in spans)
        return wide <= len(self.rows) / 5 and not _is_prose(self.rows)


def _runs(frame: list[Rule], lines: list[Line], down: list[Rule]) -> Iterator[list[_Band]]:
    """Tables of the same width are one frame, with their captions and the prose between them."""
    by_height = sorted(lines, key=attrgetter("y"))
    cuts = [bisect_right(by_height, rule.at + 1, key=attrgetter("y")) for rule in frame]
    run: list[_Band] = []
    for (top, bottom), (first, last) in zip(pairwise(frame), pairwise(cuts), strict=True):
        band = _Band(top, bottom, by_height[first:last], down)
        is_row = band.is_boxed or (not _is_caption(band.rows) and band.has_columns())
        if is_row or (run and _goes_on(run[0], band)):
            run.append(band)
        elif run:
            yield run
            run = []
    if run:
        yield run


def _is_caption(rows: list[Line]) -> bool:
    return any(re.match(r"(?:Tab\w+|Fig\w+)\.? [\dIVX.-]+(?:[:.]| [A-Z–])", r.text) for r in rows)


def _goes_on(head: _Band, band: _Band) -> bool:
    """A row whose cells touch, or that has one cell, is no higher than its text needs."""
    height = band.bottom.at - band.top.at
    needed = sum(1.25 * row.size for row in band.rows) + _NEAR * 3
    starts = [piece.left for row in head.rows for piece in row.pieces[1:]]
    words = [word for line in band.lines for word in line.words]
    is_aligned = any(abs(word.left - start) < 0.3 for word in words for start in starts)
    return height <= needed and (is_aligned or len(band.rows) < 2) and not _is_caption(band.rows)


def _ruled_table(run: list[_Band], across: list[Rule], page: int) -> Block | None:
    rows = [row for band in run for row in band.rows]
    walls = sorted({wall for band in run if band.is_boxed for wall in band.walls})
    if not rows or not (walls or _is_open_table(run)):
        return None
    edges = sorted({wall.at for wall in walls})
    columns = [] if walls and len(run) > 3 else _columns(rows)
    for (_, right), (left, _) in pairwise(columns):
        if not any(right - _NEAR < edge < left + _NEAR for edge in edges):
            edges = sorted([*edges, (right + left) / 2])
    if not 0 < len(edges) < _MOST_COLUMNS:
        return None
    top, bottom = run[0].top, run[-1].bottom
    rules = [r for r in across if top.at <= r.at <= bottom.at and top.start - _NEAR < r.start]
    rules = [rule for rule in rules if rule.end < top.end + _NEAR and _parts_rows(rule, edges)]
    bands = [
        [_cells(row, edges, walls, columns) for row in band]
        for _, band in groupby(
            rows, lambda row: bisect_left(rules, row.y - 1, key=attrgetter("at"))
        )
    ]
    has_rule_each = len(bands) > 3 or len(bands) * 2 >= len(rows) or (bool(walls) and len(run) != 2)
    table = [
        cells
        for number, band in enumerate(bands)
        for cells in _table_rows(
            band, is_one=has_rule_each or (not number and len(band) < _HIGHEST_HEAD)
        )
    ]
    if not any(sum(map(bool, cells)) > 1 for cells in table):
        return None
    if walls:
        _repeat_merged(table, rules, [top.start, *edges, top.end])
    return _table(table, rows, page, is_ruled=True)


def _is_open_table(run: list[_Band]) -> bool:
    """With no walls it takes a head and a body, since a page's own rules enclose anything."""
    split = [band for band in run if band.has_columns() and not all(map(is_code, band.rows))]
    return len(split) > 1 and len(split[0].rows) <= _HIGHEST_HEAD


def _parts_rows(rule: Rule, edges: list[float]) -> bool:
    """An underline lies within one column."""
    return any(rule.start - _NEAR < edge < rule.end + _NEAR for edge in edges)


def _repeat_merged(table: list[list[Cell]], rules: list[Rule], edges: list[float]) -> None:
    """A cell that the rules between its rows pass by belongs to each of those rows."""
    heights = [min(line.y for cell in row for line in cell) for row in table]
    cuts = [bisect_left(rules, y - 1, key=attrgetter("at")) for y in heights]
    between = [rules[first:last] for first, last in pairwise(cuts)]
    for column, (left, right) in enumerate(pairwise(edges)):
        merged: list[list[list[Cell]]] = [table[:1]]
        for row, above in zip(table[1:], between, strict=True):
            if not above or any(rule.start < (left + right) / 2 < rule.end for rule in above):
                merged.append([])
            merged[-1].append(row)
        for rows in merged:
            whole = [line for row in rows for line in row[column]]
            for row in rows if len(rows) > 1 and len(whole) < 4 else ():
                row[column] = whole


def _columns(rows: Sequence[Line]) -> list[Span]:
    """The fullest rows set the columns. A piece that spans two of them changes nothing."""
    split = sorted((_pieces(row) for row in rows), key=len, reverse=True)
    columns: list[Span] = []
    for pieces in split:
        for piece in pieces if len(columns) <= _MOST_COLUMNS else ():
            first, last = _overlapped(columns, piece)
            if last == first:
                columns.insert(first, (piece.left, piece.right))
            elif last - first == 1 and len(pieces) > 1:
                left, right = columns[first]
                columns[first] = min(left, piece.left), max(right, piece.right)
    votes = Counter[int]()
    for pieces in split:
        places = [_overlapped(columns, piece) for piece in pieces]
        votes.update(last for (_, last), (first, _) in pairwise(places) if last <= first)
        if len(pieces) > 1:
            votes.subtract(n for first, last in places for n in range(first + 1, last))
    for gap in sorted((gap for gap, count in votes.items() if count < 0), reverse=True):
        columns[gap - 1 : gap + 1] = [(columns[gap - 1][0], columns[gap][1])]
    return columns


def _overlapped(columns: list[Span], piece: Line) -> tuple[int, int]:
    first = bisect_right(columns, piece.left, key=lambda column: column[1])
    return first, max(first, bisect_left(columns, piece.right, key=lambda column: column[0]))


def _pieces(row: Line) -> list[Line]:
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


def _cells(row: Line, edges: list[float], walls: list[Rule], columns: list[Span]) -> list[Cell]:
    """A piece is cut only at a wall, at the very start of a column, or between two figures."""
    standing = {wall.at for wall in walls if wall.start < row.y - 2 < wall.end}
    found: dict[int, list[Word]] = defaultdict(list)
    for piece in row.pieces if walls else _pieces(row):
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


def _table_rows(lines: list[list[Cell]], *, is_one: bool) -> list[list[Cell]]:
    """The rows of lines that no rule parts. With `is_one`, only figures show several."""
    if is_one and sum(_has_figure(cells) and bool(cells[0]) for cells in lines) < 2:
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
    """Whether a line goes on with the cells of the row above it."""
    if (_has_figure(row) and _has_figure(cells)) or _step(row, cells) > 1.5:
        return False
    filled = [cell[0] for cell in cells if cell]
    if not cells[0]:
        return not all(NUMBER.fullmatch(line.text) for line in filled)
    if _step(row[:1], cells) < 0.85 * pitch:
        return True
    is_partial = len(filled) == 1 or not any(row[1:])
    return is_partial and filled[0].text[0].islower() and not filled[0].words[0].font.is_mono


def _table(rows: list[list[Cell]], lines: list[Line], page: int, *, is_ruled: bool) -> Block:
    return Block("table", page, lines, rows=[TableRow(c, page) for c in rows], is_ruled=is_ruled)


def aligned_tables(rows: list[Line], page: int) -> Iterator[Line | Block]:
    """The rows, with a table in place of each run whose gaps line up."""
    index = 0
    while index < len(rows):
        run = _aligned_run(rows, index) if _is_split(rows[index]) else rows[index : index + 1]
        index += len(run)
        columns = _columns(run) if len(run) > 1 else []
        if not _is_aligned(run, columns):
            yield from run
            continue
        edges = [(right + left) / 2 for (_, right), (left, _) in pairwise(columns)]
        lines = [_cells(row, edges, [], columns) for row in run]
        if _is_prose(run):
            yield from (cell[0] for column in zip(*lines, strict=True) for cell in column if cell)
        else:
            yield _table(_table_rows(lines, is_one=False), run, page, is_ruled=False)


def _is_split(row: Line) -> bool:
    if len(row.pieces) == 1 or is_code(row) or CONTENTS_ENTRY.search(row.text):
        return False
    return len(row.pieces) > 2 or not MARKER.fullmatch(row.pieces[0].text)


def _aligned_run(rows: list[Line], start: int) -> list[Line]:
    """Between split rows it may have wrapped cells, labels and notes, but no prose."""
    left, second = rows[start].left, rows[start].pieces[1].left
    end = start + 1
    for index in range(start + 1, len(rows)):
        above, row = rows[index - 1], rows[index]
        step = (row.y - above.y) / max(row.size, above.size)
        is_indented = row.left > (left + second) / 2 or row.left > second - row.size
        is_apart = step > _ROW_GAP or row.size > 1.15 * above.size or index > end + _MOST_LABELS
        if is_apart or CONTENTS_ENTRY.search(row.text):
            break
        if _is_split(row) or (len(row.pieces) > 1 and abs(row.pieces[1].left - second) < 1):
            left, second, end = row.left, row.pieces[1].left, index + 1
        elif is_indented and step < 1.5 and end == index:
            end += 1
        elif not is_indented and row.right > second:
            break
    return rows[start:end]


def _is_aligned(run: list[Line], columns: list[Span]) -> bool:
    if not 1 < len(columns) < _MOST_COLUMNS:
        return False
    split = [pieces for pieces in map(_pieces, run) if len(pieces) > 1]
    neat = sum(
        all(last - first == 1 for first, last in (_overlapped(columns, p) for p in pieces))
        for pieces in split
    )
    if len(columns) == 2 and len(run) > _ROWS_OF_A_DEFINITION * len(split):
        return False
    has_figures = all(NUMBER.fullmatch(pieces[-1].text) for pieces in split)
    return neat >= max(2 if len(columns) > 2 or has_figures else 3, 0.6 * len(split))


def _is_prose(rows: list[Line]) -> bool:
    """Columns of text that happen to share their baselines."""
    firsts = [row.pieces[0] for row in rows if len(row.pieces) > 1]
    long = sum(len(piece.words) >= _WORDS_OF_PROSE for row in rows for piece in row.pieces)
    pieces = sum(len(row.pieces) for row in rows)
    running_on = sum(text_of([piece])[0].islower() for piece in firsts)
    return len(firsts) > 1 and long > 0.7 * pieces and running_on >= 0.4 * len(firsts)
