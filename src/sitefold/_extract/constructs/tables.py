"""Tables: a layout table becomes plain blocks, and a data table becomes a pipe table."""

import re
from collections.abc import Mapping

from turbohtml import Element, Text

from sitefold._extract.constructs.escapes import mid_line
from sitefold._extract.limits import MAX_TABLE_CELLS, enforce
from sitefold._extract.tree import (
    BLOCKS,
    HEADINGS,
    VERBATIM,
    Region,
    attribute,
    child_elements,
    label,
    make,
    outermost,
    parent_of,
    shows_something,
    text_of,
)

_STRAY_PARTS = "tr:not(table > *, table > * > *), td:not(table tr > *), th:not(table tr > *)"
_PARTS = ("thead", "tbody", "tfoot")
_NOT_IN_A_COLUMN = f":is({BLOCKS}):not(p:only-child)"
_IN_A_LAYOUT = "table, pre, h1, h2, h3, blockquote, form"
_IN_A_LAYOUT_ROW = f"{_IN_A_LAYOUT}, p, ul, ol, div, br, img"
_LINE_END = re.compile(r"[ ]*\n\s*")
_MOST_ROWS_IN_A_CELL = 2
_MAX_COLSPAN = 1000
_LONGEST_DATA_CELL = 1500
_LONGEST_REPEATED = 200
_REPEATED_IN_A_ROW = 600


def normalise_tables(region: Region) -> None:
    for table in region.root.select("table"):
        if table.tag != "table":
            continue
        rows = _rows(table)
        if _is_column_of_entries(table, rows):
            _make_blocks(table, rows)
            _make_list(table, rows)
        elif _is_layout(table, rows):
            _embolden_lone_header(rows)
            _make_blocks(table, rows)
        else:
            _prepare(table)
    for stray in region.select(_STRAY_PARTS):
        stray.tag = "div"


def _rows(table: Element) -> list[Element]:
    """The table's own rows, with the head first and the foot last."""
    groups: dict[str, list[Element]] = {part: [] for part in _PARTS}
    for child in child_elements(table):
        if child.tag == "tr":
            groups["tbody"].append(child)
        elif child.tag in groups:
            groups[child.tag] += (row for row in child_elements(child) if row.tag == "tr")
    return [row for group in groups.values() for row in group]


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row if isinstance(cell, Element) and cell.tag in ("td", "th")]


def _is_column_of_entries(table: Element, rows: list[Element]) -> bool:
    """One column under a head, with several paragraphs in a cell: a list of reference entries."""
    is_headed = len(rows) > 2 and rows[0].matches("thead > tr")
    is_column = is_headed and all(len(_cells(row)) == 1 for row in rows)
    return is_column and table.select_one("td > p + p") is not None


def _make_list(table: Element, rows: list[Element]) -> None:
    names = [text_of(name) for name in rows[0].select("p") or [rows[0]]]
    rows[0].replace_with(label(" / ".join(names)))
    table.append(entries := make("ul"))
    for row in rows[1:]:
        row.tag = "li"
        entries.append(row)


def _is_layout(table: Element, rows: list[Element]) -> bool:
    if attribute(table, "role") in ("presentation", "none") or not shows_something(table):
        return True
    is_column = not any(len(_cells(row)) > 1 for row in rows)
    if _has_head(rows):
        return is_column and (len(rows) < 2 or table.select_one(_NOT_IN_A_COLUMN) is not None)
    if is_column or table.select_one(_IN_A_LAYOUT_ROW if len(rows) == 1 else _IN_A_LAYOUT):
        return True
    return any(len(cell.text) > _LONGEST_DATA_CELL for row in rows[:20] for cell in _cells(row))


def _has_head(rows: list[Element]) -> bool:
    has_th = any(cell.tag == "th" for row in rows[:2] for cell in _cells(row))
    return has_th or (len(rows) > 1 and rows[0].matches("thead > tr"))


def _embolden_lone_header(rows: list[Element]) -> None:
    cells = _cells(rows[0]) if len(rows) > 1 else []
    if len(cells) == 1 and cells[0].tag == "th" and cells[0].select_one(BLOCKS) is None:
        cells[0].wrap_children(make("strong"))


def _make_blocks(table: Element, rows: list[Element]) -> None:
    for row in rows:
        for cell in _cells(row):
            cell.tag = "div"
        row.tag = "div"
    for child in child_elements(table):
        if child.tag == "colgroup":
            child.clear()
        child.tag = "div"
    table.tag = "div"


def _prepare(table: Element) -> None:
    """Leave in each cell only what fits on a line."""
    for caption in child_elements(table):
        if caption.tag == "caption":
            caption.tag = "p"
            table.insert_before(caption)
    for inner in reversed(outermost(table.select("table"))):
        if len(_rows(inner)) > _MOST_ROWS_IN_A_CELL or inner.select_one("th"):
            _move_below(inner, table)
    for block in table.select(f"table, pre, blockquote, hr, {HEADINGS}, {VERBATIM}"):
        if block.tag == "table":
            _flatten_inner_table(block)
        elif block.tag == "pre":
            _make_code_lines(block)
        elif block.tag == VERBATIM:
            block.text = block.text.replace("$$\n", "$").replace("\n$$", "$").replace("\n", " ")
        else:
            if block.tag[1].isdigit():
                block.wrap_children(make("strong"))
            block.tag = "div"
    # As a bare child of a list item, the table would run into the text around it.
    table.wrap(make("div"))


def _move_below(inner: Element, table: Element) -> None:
    """A cell cannot hold a table, so it follows, under the name of the row that it was in."""
    row = (parent_of(inner) or table).closest("tr")
    table.insert_after(inner)
    name = text_of(_cells(row)[0]) if row and _cells(row) else ""
    if 0 < len(name) < _LONGEST_REPEATED:
        inner.insert_before(label(name))


def _flatten_inner_table(table: Element) -> None:
    rows = _rows(table)
    for row in rows:
        for index, cell in enumerate(_cells(row)):
            if index:
                cell.insert_before(Text("; "))
            cell.tag = "span"
    _make_blocks(table, rows)


def _make_code_lines(pre: Element) -> None:
    lines = [line for line in pre.text.splitlines() if line.strip()]
    pre.tag = "div"
    pre.clear()
    pre.extend(make("div", make("code", line)) for line in lines)


def cell_text(markdown: str) -> str:
    """A cell's Markdown on one line."""
    text = mid_line(markdown.strip())
    if "\n" in text:
        text = _LINE_END.sub("<br>", text)
    return text.replace("|", "\\|")


def pipe_table(table: Element, texts: Mapping[Element, str]) -> str:
    rows = _rows(table)
    grid = _grid(rows, texts)
    columns = sorted({column for line in grid for column in line})
    if not columns:
        return ""
    enforce(len(grid) * len(columns), MAX_TABLE_CELLS, "cells in one table")
    head = grid.pop(0) if _is_header(rows[0]) else {}
    lines = [head, dict.fromkeys(columns, "---"), *filter(None, grid)]
    return "\n".join(
        f"| {' | '.join([line.get(column, '') for column in columns])} |" for line in lines
    )


def _grid(rows: list[Element], texts: Mapping[Element, str]) -> list[dict[int, str]]:
    """Each row's texts by column. A short text is repeated down the rows that it spans."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    slots = copied = 0
    most_copied = _REPEATED_IN_A_ROW * len(rows)
    for index, row in enumerate(rows):
        line, column = grid[index], 0
        for cell in _cells(row):
            while column in line:
                column += 1
            text = line[column] = texts.get(cell, "")
            if cell.attr("colspan") is None and cell.attr("rowspan") is None:
                continue
            width = _span(cell, "colspan", _MAX_COLSPAN) or 1
            height = _span(cell, "rowspan", len(rows) - index) or len(rows) - index
            slots += width * height
            enforce(slots, MAX_TABLE_CELLS, "cells in one table")
            copied += min(len(text), _LONGEST_REPEATED) * (height - 1)
            repeated = text if len(text) < _LONGEST_REPEATED and copied < most_copied else ""
            for spanned in grid[index : index + height]:
                spanned.update(dict.fromkeys(range(column, column + width), ""))
                spanned[column] = repeated
            line[column] = text
    return [{column: text for column, text in line.items() if text} for line in grid]


def _span(cell: Element, name: str, most: int) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", attribute(cell, name))
    return min(int(digits[1]), most) if digits else 1


def _is_header(row: Element) -> bool:
    if row.matches("thead > tr"):
        return True
    filled = [cell for cell in _cells(row) if cell.text.strip()]
    return all(cell.tag == "th" or _is_all_bold(cell) for cell in filled)


def _is_all_bold(cell: Element) -> bool:
    bold = cell.select_one("b, strong")
    return bold is not None and bold.text.strip() == cell.text.strip()
