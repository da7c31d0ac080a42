"""Tables that are made of divs or spans."""

import re
from itertools import groupby

from turbohtml import Element, Text

from sitefold._extract.tree import HEADINGS, Region, attribute, child_elements, make, parent_of

_DECLARED = (
    ("[role=table], [role=grid], [role=treegrid]", "[role=row]", "[role$=cell], [role$=header]"),
    (".ltx_tabular", ".ltx_tr", ".ltx_td"),  # LaTeXML
    (".divTable", ".divTableRow", ".divTableCell, .divTableHead"),
    ("div.table", ".table-row, .tr", ".table-cell, .td, .th"),
)
"""The selectors of a table, its rows and its cells."""
_ROWS = (
    "div[class*=grid-cols-], div.grid, div.row, div.flex, div.d-flex, div[class*=-row],"
    "div[class*=_row], div[class*=Row], div[style*=table-row], div[style*=grid-template-columns]"
)
_PART = ":is(div, p, span)"
_NOT_IN_DATA = f"{HEADINGS}, ul, ol, dl, pre, table, blockquote, figure, img, {_PART} + {_PART}"
_HEAD_CLASSES = "[class*=head i], [class*=bold]"
_MARKER = re.compile(r"(?:.|\d+[.)])?")
_FEWEST_ROWS = 3
_USUAL_CELL = 80
_LONGEST_CELL = 300


def make_declared_tables(region: Region) -> None:
    for tables, rows, cells in _DECLARED:
        for grid in reversed(region.select(tables)):
            if grid.tag != "table" and grid.select_one("table") is None:
                _make_declared(grid, [(row, row.select(cells)) for row in grid.select(rows)])
    for grid in region.select("div.summary-table"):
        _make_javadoc_table(grid)


def _make_declared(grid: Element, rows: list[tuple[Element, list[Element]]]) -> None:
    if not any(cells for _, cells in rows):
        return
    grid.append(table := make("table"))
    for row, cells in rows:
        is_head = row.closest(".ltx_thead, .divTableHeading") is not None
        for cell in cells:
            is_named = cell.matches("[role$=header], .ltx_th, .divTableHead, .th")
            cell.tag = "th" if is_head or is_named else "td"
        _fill(table, row, cells)
    # What is left, such as a caption, stays above it.
    grid.tag = "div"
    if paragraph := grid.closest("p"):
        paragraph.tag = "div"


def _fill(table: Element, row: Element, cells: list[Element]) -> None:
    table.append(row)
    row.tag = "tr"
    row.clear()
    row.extend(cells)


def _make_javadoc_table(grid: Element) -> None:
    """Since version 16, Javadoc lays out its summaries as a flat run of cells."""
    cells = child_elements(grid)
    width = sum(cell.has_class("table-header") for cell in cells)
    if not width:
        return
    grid.tag = "table"
    for index, cell in enumerate(cells):
        if index % width == 0:
            grid.append(row := make("tr"))
        cell.tag = "th" if index < width else "td"
        row.append(cell)


def make_implied_tables(region: Region) -> None:
    """Make a table of consecutive flex or grid rows that have the same number of short cells."""
    rows = set(found := region.select(_ROWS))
    if len(rows) < _FEWEST_ROWS:
        return
    for holder in dict.fromkeys(filter(None, map(parent_of, found))):
        if len(holder) < _FEWEST_ROWS or holder.closest("td, th, a") or _has_loose_text(holder):
            continue
        for width, run in groupby(child_elements(holder), lambda row: row in rows and _width(row)):
            if width > 1 and len(alike := list(run)) >= _FEWEST_ROWS and _is_data(alike, width):
                _make_table(alike)


def _width(row: Element) -> int:
    cells = child_elements(row)
    is_plain = len(cells) > 1 and all(
        cell.tag in ("div", "span", "p")
        and cell.select_one(_NOT_IN_DATA) is None
        and len(cell.text.strip()) < _LONGEST_CELL
        for cell in cells
    )
    return len(cells) if is_plain and not _has_loose_text(row) else 0


def _is_data(rows: list[Element], width: int) -> bool:
    """An icon or a number beside each line makes a list, and links alone make a menu."""
    columns = zip(*map(child_elements, rows), strict=True)
    filled = sum(
        sum(not _MARKER.fullmatch(cell.text.strip()) for cell in column) > 1 for column in columns
    )
    is_terse = sum(len(row.text.strip()) for row in rows) < _USUAL_CELL * width * len(rows)
    return (
        is_terse
        and filled > 1
        and sum(len(row.select("a[href]")) for row in rows) < width * len(rows)
    )


def _has_loose_text(element: Element) -> bool:
    return any(isinstance(node, Text) and node.data.strip() for node in element)


def _make_table(rows: list[Element]) -> None:
    first, second = rows[0], rows[1]
    looks_apart = attribute(first, "class") != attribute(second, "class")
    has_head = (looks_apart and first.matches(_HEAD_CLASSES)) or (
        first.select_one(_HEAD_CLASSES) is not None and second.select_one(_HEAD_CLASSES) is None
    )
    first.insert_before(table := make("table"))
    for row in rows:
        cells = child_elements(row)
        for cell in cells:
            cell.tag = "th" if has_head and row == first else "td"
        _fill(table, row, cells)
