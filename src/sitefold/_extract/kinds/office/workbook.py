"""Streams the sheets of an .xlsx. anydoc, which needs 2 KB for a cell, only formats the numbers."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from itertools import filterfalse
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr, unescape

import anydoc

from sitefold._extract.kinds.office import marks
from sitefold._extract.kinds.office.package import Package, pack, tag, value
from sitefold._extract.kinds.office.sheets import Row
from sitefold._extract.kinds.office.slides import is_hidden_shape
from sitefold._extract.kinds.office.white_text import WHITE, theme_colours
from sitefold._extract.kinds.symbol_fonts import symbol_table
from sitefold._extract.limits import MAX_TABLE_CELLS, enforce

_PLACE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})")
_CONTROL = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ANCHOR = re.compile(r"<x:Anchor>\s*(\d{1,5}),\s*\d+,\s*(\d{1,7})")
_TAG = re.compile(r"<[^<>]*>")
_UNSIGNED = re.compile(r"[^-(1-9]*[1-9][^-(]*")
_TRUE = ("1", "true")
_WHITE_MARK = "\ufddc"
# Each of these can colour a cell whose own style does not.
_PAINTING = ("conditionalFormatting", "tablePart", "picture")
_BATCH = 20_000
_MOST_COLUMNS = 16_384
# A sheet may hide all the columns that it does not use, so they count for little.
_COLUMNS_FOR_A_CELL = 16
_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATED = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_RELATIONSHIPS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    f'<Relationship Id="s" Type="{_RELATED}/worksheet" Target="sheet.xml"/>'
    f'<Relationship Id="t" Type="{_RELATED}/styles" Target="styles.xml"/></Relationships>'
)

_Grid = dict[int, dict[int, str]]
"""Texts by row and column."""
_Font = dict[str, str]
_Unformatted = list[tuple[dict[int, str], int, str, str]]
"""Each cell's row, column, style and XML."""


class Workbook:
    def __init__(self, package: Package) -> None:
        self.had_hidden = False
        self._package = package
        self._main = package.main("xl/workbook.xml")
        self._root = package.tree(self._main)
        shared = package.related(self._main, "sharedStrings")
        self._strings = [_rich_text(one) for name in shared for one in self._elements(name, "si")]
        styles = package.first_related(self._main, "styles")
        self._styles = {"xl/styles.xml": package.read(styles)} if styles in package.names else {}
        formats = package.tree(styles).findall("{*}cellXfs/{*}xf") or [Element("")]
        self._general = {str(n) for n, one in enumerate(formats) if one.get("numFmtId", "0") == "0"}
        fonts = {str(n): _font(f) for n, f in enumerate(package.tree(styles).findall("{*}fonts/*"))}
        self._fonts = {str(n): fonts.get(f.get("fontId", "")) for n, f in enumerate(formats)}
        for style in _white_styles(package.tree(styles), theme_colours(package, self._main)):
            self._fonts[style] = {**(self._fonts[style] or {}), "color": WHITE}
        self._cells = 0

    def sheets(self) -> Iterator[tuple[str, Iterator[Row]]]:
        related = self._package.relationships(self._main)
        for sheet in self._root.findall("{*}sheets/{*}sheet"):
            if sheet.get("state", "visible") != "visible":
                self.had_hidden = True
            else:
                yield sheet.get("name", ""), self._rows(related[value(sheet, "id")].target)

    def _elements(self, name: str, *tags: str) -> Iterator[Element]:
        """Each is emptied once the caller has it."""
        with self._package.open(name) as part:
            loose = 0
            for _, element in ElementTree.iterparse(part):
                enforce(loose := loose + 1, MAX_TABLE_CELLS, "tags outside its rows")
                if tag(element) in tags:
                    yield element
                    loose -= sum(1 for _ in element.iter()) - 1
                    element.clear()

    def _rows(self, name: str) -> Iterator[Row]:
        grid: _Grid = {}
        unformatted: _Unformatted = []
        hidden_rows, hidden_columns = set[int](), set[int]()
        links, number = self._package.relationships(name), 0
        is_painted = bool(self._package.related(name, "pivotTable"))
        for part in self._elements(name, "row", "col", "mergeCell", "hyperlink", *_PAINTING):
            is_hidden = part.get("hidden") in _TRUE
            is_painted |= tag(part) in _PAINTING
            if tag(part) == "row":
                number = int(part.get("r") or number + 1)
                hidden_rows.update([number] * is_hidden)
                self._read_row(part, grid.setdefault(number, {}), unformatted)
            elif tag(part) == "col" and is_hidden:
                first, last = (min(abs(int(part.get(n, 1))), _MOST_COLUMNS) for n in ("min", "max"))
                self._count(max(last - first, 0) // _COLUMNS_FOR_A_CELL)
                hidden_columns.update(range(first - 1, last))
            elif tag(part) in ("mergeCell", "hyperlink"):
                self._format(unformatted)
                link = links.get(value(part, "id"))
                self._apply(part, grid, link.target if link else "")
        self._format(unformatted)
        if any(font and "color" in font for font in self._fonts.values()):
            self._settle_white(grid, is_painted=is_painted)
        self._add_drawings(name, grid)
        return self._visible(grid, hidden_rows, hidden_columns)

    def _settle_white(self, grid: _Grid, *, is_painted: bool) -> None:
        for texts in grid.values():
            for column in [column for column, text in texts.items() if _WHITE_MARK in text]:
                text = texts.pop(column).replace(_WHITE_MARK, "")
                if is_painted:
                    texts[column] = text
                elif text.strip():
                    self.had_hidden = True

    def _add_drawings(self, name: str, grid: _Grid) -> None:
        for drawing in self._package.related(name, "vmlDrawing"):
            _add_checkboxes(self._package.read(drawing).decode(errors="replace"), grid)
        for drawing in self._package.related(name, "drawing"):
            boxes = filterfalse(is_hidden_shape, self._package.tree(drawing).findall(".//{*}sp"))
            lines = ("".join(p.itertext()) for box in boxes for p in box.findall(".//{*}p"))
            grid.update((n, {0: line}) for n, line in enumerate(lines, max(grid, default=0) + 2))

    def _read_row(self, row: Element, texts: dict[int, str], unformatted: _Unformatted) -> None:
        column = -1
        for cell in row:
            place = cell.get("r")
            column = _column(place.rstrip("0123456789")) if place else column + 1
            kind, style = cell.get("t", "n"), cell.get("s", "0")
            stored = next((part for part in cell if not part.tag.endswith("}f")), None)
            if stored is None or not (stored.text or len(stored)):
                # A program that cannot calculate saves a formula with no value.
                if kind == "n" and (formula := cell.findtext("{*}f")):
                    texts[column] = f"={formula}"
                continue
            text = self._stored_text(stored, kind)
            if not self._is_shown_as_stored(text, kind, style):
                xml = f"s={quoteattr(style)} t={quoteattr(kind)}><v>{escape(text)}</v>"
                unformatted.append((texts, column, style, xml))
            texts[column] = _styled(text, self._fonts.get(style))
        self._count(len(texts))
        if len(unformatted) >= _BATCH:
            self._format(unformatted)

    def _stored_text(self, stored: Element, kind: str) -> str:
        if kind == "s":
            return self._strings[int(stored.text or "")]
        return _rich_text(stored) if kind == "inlineStr" else stored.text or ""

    def _is_shown_as_stored(self, text: str, kind: str, style: str) -> bool:
        is_short_integer = kind == "n" and text.isdecimal() and len(text) < 11
        return kind in ("s", "inlineStr", "str") or (is_short_integer and style in self._general)

    def _count(self, cells: int) -> None:
        self._cells += cells
        enforce(self._cells, MAX_TABLE_CELLS, "cells")

    def _format(self, cells: _Unformatted) -> None:
        """Format the numbers: anydoc gets them as a small workbook with this one's styles."""
        if not cells:
            return
        distinct = list(dict.fromkeys(xml for *_, xml in cells))
        rows = "".join(
            f'<row r="{n}"><c r="A{n}"><v>1</v></c><c r="B{n}" {xml}</c></row>'
            for n, xml in enumerate(distinct, 1)
        )
        is_1904 = any(p.get("date1904") in _TRUE for p in self._root.findall("{*}workbookPr"))
        parts = {
            "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATED}">'
            f'<workbookPr date1904="{is_1904:d}"/>'
            '<sheets><sheet name="s" sheetId="1" r:id="s"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": _RELATIONSHIPS,
            "xl/sheet.xml": f"<worksheet {_MAIN}><sheetData>{rows}</sheetData></worksheet>",
        }
        files = {name: xml.encode() for name, xml in parts.items()} | self._styles
        table = anydoc.to_document(pack(files), "xlsx").blocks[-1].table
        shown = dict(zip(distinct, map(_second_text, table.grid if table else ()), strict=True))
        for texts, column, style, xml in cells:
            # One of Excel's own formats shows a negative number by its colour alone.
            sign = "-" * ("><v>-" in xml and bool(_UNSIGNED.fullmatch(shown[xml])))
            texts[column] = _styled(sign + shown[xml], self._fonts.get(style))
        cells.clear()

    def _apply(self, part: Element, grid: _Grid, address: str) -> None:
        """A merged cell's text is repeated down its rows. A link goes on each row of its range."""
        corners = [(_column(x), int(y)) for x, y in _PLACE.findall(part.get("ref", ""))]
        if not corners:
            return
        (left, top), (_, bottom) = corners[0], corners[-1]
        text = grid.get(top, {}).get(left, "")
        rows = range(top, min(bottom, next(reversed(grid), 0)) + 1)
        self._count(len(rows) - 1)
        for texts in (grid[number] for number in rows if grid.get(number)):
            if tag(part) == "mergeCell" and text:
                texts[left] = text
            elif address and texts.get(left):
                texts[left] = marks.LINK.format(address, texts[left])

    def _visible(self, grid: _Grid, rows: set[int], columns: set[int]) -> Iterator[Row]:
        """An empty row stands for each gap. Columns that are empty throughout are left out."""
        filled = {column for texts in grid.values() for column in texts}
        self.had_hidden |= any(map(grid.get, rows)) or not filled.isdisjoint(columns)
        index = {column: n for n, column in enumerate(sorted(filled - columns))}
        for number in sorted(grid.keys() - rows):
            texts = {index[c]: text for c, text in grid[number].items() if c in index}
            yield from [[]] if number - 1 not in grid else ()
            yield [texts.get(n, "") for n in range(max(texts, default=-1) + 1)]
            grid[number] = {}


def _add_checkboxes(vml: str, grid: _Grid) -> None:
    """VML as Excel saves it need not be well-formed XML."""
    for shape in vml.split("</v:shape>"):
        if 'ObjectType="Checkbox"' in shape and (place := _ANCHOR.search(shape)):
            texts, column = grid.setdefault(int(place[2]) + 1, {}), int(place[1])
            label = unescape(_TAG.sub("", shape.partition("<x:ClientData")[0])).split()
            box = "☒" if "<x:Checked>1" in shape else "☐"
            texts[column] = " ".join([texts.get(column, ""), box, *label])


@cache
def _column(letters: str) -> int:
    return reduce(lambda number, letter: number * 26 + ord(letter) - 64, letters[:3], 0) - 1


def _styled(text: str, font: _Font | None) -> str:
    if not font:
        return text
    text = text.translate(symbol_table(font.get("name") or font.get("rFont", "")))
    text = marks.scripted(text, marks.ALIGNMENTS.get(font.get("vertAlign", "")))
    text = marks.scripted(text, "s") if font.get("strike") in _TRUE else text
    return _WHITE_MARK + text if "color" in font else text


def _white_styles(styles: Element, theme: dict[str, str]) -> Iterator[str]:
    """The cell styles that have a white font and no fill."""
    whites = [{"rgb": f"FF{WHITE}"}, {"rgb": f"00{WHITE}"}]
    whites += [{"indexed": "9"}] * (styles.find(".//{*}indexedColors") is None)
    whites += [{"theme": "0"}] * (theme.get("lt1") == WHITE)
    colours = (font.find("{*}color") for font in styles.findall("{*}fonts/*"))
    fonts = {str(n) for n, one in enumerate(colours) if one is not None and one.attrib in whites}
    for number, style in enumerate(styles.findall("{*}cellXfs/{*}xf")):
        if style.get("fontId") in fonts and style.get("fillId", "0") == "0":
            yield str(number)


def _font(properties: Iterable[Element]) -> _Font:
    """Only what changes the meaning of its text."""
    said = ((tag(one), one.get("val", "1")) for one in properties)
    return {key: text for key, text in said if key in ("vertAlign", "strike") or symbol_table(text)}


def _rich_text(item: Element) -> str:
    """Without the phonetic readings of Japanese text."""
    text = ""
    for part in item:
        if tag(part) == "t":
            text += part.text or ""
        elif tag(part) == "r":
            text += _styled(part.findtext("{*}t", ""), _font(part.findall("{*}rPr/*")))
    return _CONTROL.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _second_text(row: list[anydoc.CellSlot]) -> str:
    blocks = [block for slot in row[1:] if slot.cell for block in slot.cell.blocks]
    return "".join(part.text or "" for block in blocks for part in block.content or ())
