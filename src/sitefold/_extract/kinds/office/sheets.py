"""Rows of cells as HTML, whether they come from CSV or from a workbook."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from itertools import accumulate, chain, groupby, islice, zip_longest

from sitefold._extract.kinds.converted import MARKDOWN
from sitefold._extract.kinds.office import marks
from sitefold._extract.kinds.table_heads import NUMBER, ROWS_TO_SEE, count_titles, is_head
from sitefold._extract.limits import MAX_TABLE_CELLS, copy_allowance, enforce

Row = list[str]
"""Each text may have `marks`."""

_UNESCAPED_PIPE = re.compile(r"(?<!\\)((?:\\\\)*+)\|")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_SEPARATORS = "\t;,|"
_NEEDS_NO_ESCAPE = re.compile(r"(?:[^\W_]|[ .,:;/%+()?'\"@=-])*")
# An HTML tree takes 2 KB for a cell, so larger tables are written straight as Markdown.
_MOST_CELLS_IN_A_TREE = 20_000
# About how many times smaller a file is for being zipped.
_PACKING = 10


def csv_rows(text: str) -> Iterator[Row]:
    text = text.lstrip("\ufeff\r\n")
    stated = _SEPARATOR_LINE.match(text)
    text = text[stated.end() :] if stated else text
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    separator = stated[1] if stated else max(_SEPARATORS, key=lambda one: _fit(text, one))
    # Tab-separated files seldom quote, and one quotation mark left open would swallow many rows.
    loose = [cell for cell in _quoted_cells(text, separator) if not cell[1]]
    if separator != "\t" and (spilt := next((c for c in loose if "\n" in c[0]), None)):
        line = text.count("\n", 0, spilt.start()) + 1
        raise ValueError(f"a quotation mark on line {line} is left open")
    return _split(text, separator, is_quoted=not loose or separator != "\t")


def _split(text: str, separator: str, *, is_quoted: bool = True) -> Iterator[Row]:
    rows = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
    )
    return (row for row in rows if any(map(str.strip, row)))


def _quoted_cells(text: str, separator: str) -> Iterator[re.Match[str]]:
    """The cells that open with a quotation mark. Group 1 is the closing one, if there is one."""
    end = rf"[{re.escape(separator)}\r\n]"
    quoted = re.compile(rf'(?:\A|(?<={end})) *+"(?:[^"]++|"")*+(" *+(?={end}|\Z))?')
    return quoted.finditer(text if '"' in text else "")


def _fit(text: str, separator: str) -> tuple[bool, int, bool]:
    """Scores a separator by how many of the first rows it cuts into the same number of cells."""
    rows = list(islice(_split(text[: 1 << 16], separator), ROWS_TO_SEE))
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return width > 1, widths[width], width > 2 or separator != "|"


class Sheets:
    """Writes a file's sheets, and counts their cells and characters against the limits."""

    def __init__(self, file_size: int) -> None:
        self._allowance = copy_allowance(_PACKING * file_size)
        self._cells = self._characters = 0

    def html(self, name: str, rows: Iterable[Row]) -> str:
        """An empty row ends a table, if a new header follows it."""
        tables = "".join(map(self._table, _tables(map(self._counted, rows))))
        if not (name and tables):
            return tables
        return f'<h2 id="sheet={escape(name)}">{escape(name)}</h2>{tables}'

    def _counted(self, row: Row) -> Row:
        row = [text.strip() for text in row]
        while row and not row[-1]:
            row.pop()
        self._characters += sum(map(len, row))
        self._cells += len(row)
        enforce(self._cells, MAX_TABLE_CELLS, "cells")
        # A workbook holds each text once, however many cells show it.
        enforce(self._characters, self._allowance, "characters once unpacked")
        return row

    def _table(self, rows: list[Row]) -> str:
        width = max(map(len, rows))
        self._cells += sum(width - len(row) for row in rows)
        enforce(self._cells, MAX_TABLE_CELLS, "cells")
        titles = count_titles(rows[:ROWS_TO_SEE])
        above = "".join(f"<p>{_html(' '.join(filter(None, row)))}</p>" for row in rows[:titles])
        del rows[:titles]
        if _has_groups(rows[:ROWS_TO_SEE]):
            rows[:2] = [_with_groups(*rows[:2])]
        elif not is_head(rows[0], rows[1:ROWS_TO_SEE] or [[]]):
            rows.insert(0, [])  # A Markdown table needs a header, even an empty one.
        if width == 1 and len(rows) < 3:
            return above + "".join(f"<p>{_html(row[0])}</p>" for row in rows if row)
        for row in rows:
            row += [""] * (width - len(row))
        is_small = self._cells <= _MOST_CELLS_IN_A_TREE
        return above + (_html_table(rows) if is_small else _markdown_table(rows))


def _tables(rows: Iterable[Row]) -> Iterator[list[Row]]:
    table: list[Row] = []
    for is_filled, run in groupby(rows, bool):
        part = list(run) if is_filled else []
        if table and part and _starts_anew(part[:ROWS_TO_SEE], table):
            yield table
            table = []
        table += part
    yield from [table] if table else ()


def _starts_anew(rows: list[Row], above: list[Row]) -> bool:
    """The rows have a header of their own: only words, over a column of numbers."""
    head, *below = rows[count_titles(rows) :]
    figures = {n for row in below for n, text in enumerate(row) if NUMBER.fullmatch(text)}
    is_named = bool(figures) and all(n < len(head) and head[n] for n in figures)
    return any(len(row) > 1 for row in above[:ROWS_TO_SEE]) and is_named and is_head(head, below)


def _has_groups(rows: list[Row]) -> bool:
    """Whether the header has two rows, as with "2023" over "Sales" and "Costs"."""
    if len(rows) < 3 or not any(NUMBER.fullmatch(text) for text in rows[2]):
        return False
    groups, names, *below = rows
    has_gaps = not all(groups[1:]) or len(groups) < len(names)
    return has_gaps and all(names[1:]) and is_head(groups, below) and is_head(names, below)


def _with_groups(groups: Row, names: Row) -> Row:
    padded = groups + [""] * (len(names) - len(groups))
    spread: Iterator[str] = accumulate(padded, lambda left, own: own or left)
    pairs = zip_longest(spread, names, fillvalue="")
    return [" ".join(dict.fromkeys(filter(None, pair))) for pair in pairs]


def _html(text: str) -> str:
    return marks.as_html(text).replace("\n", "<br>")


def _html_table(rows: list[Row]) -> str:
    head, *body = ([_html(text) for text in row] for row in rows)
    lines = "".join(f"<tr><td>{'<td>'.join(row)}" for row in body)
    return f"<table><thead><tr><th>{'<th>'.join(head)}</thead>{lines}</table>"


def _markdown_table(rows: list[Row]) -> str:
    lines = (
        " | ".join(row if _NEEDS_NO_ESCAPE.fullmatch("".join(row)) else map(_markdown, row))
        for row in chain(rows[:1], [["---"] * len(rows[0])], islice(rows, 1, None))
    )
    markdown = "| " + " |\n| ".join(lines) + " |"
    return f"<div {MARKDOWN}>{escape(markdown, quote=False)}</div>"


def _markdown(text: str) -> str:
    lines = filter(None, map(marks.as_markdown, text.splitlines()))
    return _UNESCAPED_PIPE.sub(r"\1\\|", "<br>".join(lines))
