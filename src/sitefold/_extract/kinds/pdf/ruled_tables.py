"""Tables that are drawn with rules. A wall is a vertical rule inside a table."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise
from operator import attrgetter

from sitefold._extract.kinds.pdf.cells import (
    MOST_COLUMNS,
    Span,
    cells_of,
    find_columns,
    is_prose,
    overlapped,
    table_block,
    table_rows,
)
from sitefold._extract.kinds.pdf.lines import is_code, rows_of
from sitefold._extract.kinds.pdf.model import Block, Cell, Line, Page, Rule, split

_NEAR = 3
_NARROWEST = 40
_MOST_RULES = 400
_HIGHEST_HEAD = 5
_CAPTION = re.compile(r"(?:Tab\w+|Fig\w+)\.? [\dIVX.-]+(?:[:.]| [A-Z–])")


def take_ruled_tables(page: Page) -> dict[Line, Block]:
    """Remove each table's lines from the page, but for the first, which marks its place."""
    across, down = _joined(page.horizontals), _joined(page.verticals)
    tables: dict[Line, Block] = {}
    for frame in _frames(across) if max(len(across), len(down)) <= _MOST_RULES else ():
        loose = [line for line in (*page.lines, *page.asides) if line not in tables]
        for run in _runs(frame, loose, down):
            table = _ruled_table(run, across, page.number)
            if table and (first := _take(page, {line for band in run for line in band.lines})):
                tables[first] = table
    return tables


def _take(page: Page, lines: set[Line]) -> Line | None:
    if first := next(filter(lines.__contains__, page.lines), None):
        page.lines = [line for line in page.lines if line not in lines or line is first]
        page.asides = [line for line in page.asides if line not in lines]
    return first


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
    """Groups of rules with the same left and right ends, the widest first."""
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
        columns = find_columns(self.rows)
        if len(columns) < 2:
            return False
        spans = (overlapped(columns, row.pieces[0]) for row in self.rows)
        wide = sum(first == 0 and last > 1 for first, last in spans)
        return wide <= len(self.rows) / 5 and not is_prose(self.rows)


def _runs(frame: list[Rule], lines: list[Line], down: list[Rule]) -> Iterator[list[_Band]]:
    """The bands of each table. Tables of one width share a frame, with prose between them."""
    by_height = sorted(lines, key=attrgetter("y"))
    cuts = [bisect_right(by_height, rule.at + 1, key=attrgetter("y")) for rule in frame]
    run: list[_Band] = []
    for (top, bottom), (first, last) in zip(pairwise(frame), pairwise(cuts), strict=True):
        band = _Band(top, bottom, by_height[first:last], down)
        is_row = band.is_boxed or (not _is_caption(band.rows) and band.has_columns())
        if is_row or (run and _is_tight_row(run[0], band)):
            run.append(band)
        elif run:
            yield run
            run = []
    if run:
        yield run


def _is_caption(rows: list[Line]) -> bool:
    return any(_CAPTION.match(row.text) for row in rows)


def _is_tight_row(head: _Band, band: _Band) -> bool:
    """A band without gaps, as where cells touch, is still a row if its text fills its height."""
    height = band.bottom.at - band.top.at
    needed = sum(1.25 * row.size for row in band.rows) + _NEAR * 3
    starts = [piece.left for row in head.rows for piece in row.pieces[1:]]
    words = [word for line in band.lines for word in line.words]
    is_aligned = any(abs(word.left - start) < 0.3 for word in words for start in starts)
    return height <= needed and (is_aligned or len(band.rows) < 2) and not _is_caption(band.rows)


def _ruled_table(run: list[_Band], across: list[Rule], page: int) -> Block | None:
    rows = [row for band in run for row in band.rows]
    walls = _walls(run)
    if not rows or not (walls or _is_open_table(run)):
        return None
    columns = [] if walls and len(run) > 3 else find_columns(rows)
    edges = _edges(walls, columns)
    if not 0 < len(edges) < MOST_COLUMNS:
        return None
    top, bottom = run[0].top, run[-1].bottom
    rules = [r for r in across if top.at <= r.at <= bottom.at and _parts_rows(r, top, edges)]
    parted = groupby(rows, lambda row: bisect_left(rules, row.y - 1, key=attrgetter("at")))
    bands = [[cells_of(row, edges, walls, columns) for row in band] for _, band in parted]
    table = _rows(bands, is_grid=bool(walls) and len(run) != 2)
    if max(sum(map(bool, cells)) for cells in table) < 2:
        return None
    if walls:
        _repeat_merged(table, rules, [top.start, *edges, top.end])
    return table_block(table, rows, page, is_ruled=True)


def _walls(run: list[_Band]) -> list[Rule]:
    return sorted({wall for band in run if band.is_boxed for wall in band.walls})


def _rows(bands: list[list[list[Cell]]], *, is_grid: bool) -> list[list[Cell]]:
    """Some tables have a rule under each row, and others only under the header."""
    head, *body = bands
    has_rule_each = is_grid or len(bands) > 3 or len(bands) * 2 >= sum(map(len, bands))
    rows = table_rows(head, is_one_row=has_rule_each or len(head) < _HIGHEST_HEAD)
    return rows + [row for band in body for row in table_rows(band, is_one_row=has_rule_each)]


def _edges(walls: list[Rule], columns: list[Span]) -> list[float]:
    """The walls, and the middle of each gap between columns that has none."""
    edges = {wall.at for wall in walls}
    gaps = [(right, left) for (_, right), (left, _) in pairwise(columns)]
    bare = [gap for gap in gaps if not any(gap[0] - _NEAR < x < gap[1] + _NEAR for x in edges)]
    return sorted(edges.union(sum(gap) / 2 for gap in bare))


def _is_open_table(run: list[_Band]) -> bool:
    """Without walls it needs a header and a body, as a page's own rules enclose any text."""
    split = [band for band in run if band.has_columns() and not all(map(is_code, band.rows))]
    return len(split) > 1 and len(split[0].rows) <= _HIGHEST_HEAD


def _parts_rows(rule: Rule, top: Rule, edges: list[float]) -> bool:
    """It lies within the table and crosses a column's edge, which an underline does not."""
    is_inside = top.start - _NEAR < rule.start and rule.end < top.end + _NEAR
    return is_inside and any(rule.start - _NEAR < edge < rule.end + _NEAR for edge in edges)


def _repeat_merged(table: list[list[Cell]], rules: list[Rule], edges: list[float]) -> None:
    """Repeat a cell in each row that it spans: the rules between those rows skip its column."""
    heights = [min(line.y for cell in row for line in cell) for row in table]
    cuts = [bisect_left(rules, y - 1, key=attrgetter("at")) for y in heights]

    def is_parted(x: float, above: int, below: int) -> bool:
        between = rules[cuts[above] : cuts[below]]
        return not between or any(rule.start < x < rule.end for rule in between)

    for column, (left, right) in enumerate(pairwise(edges)):
        for numbers in split(range(len(table)), partial(is_parted, (left + right) / 2)):
            whole = [line for n in numbers for line in table[n][column]]
            for number in numbers if len(whole) < 4 else ():
                table[number][column] = whole
