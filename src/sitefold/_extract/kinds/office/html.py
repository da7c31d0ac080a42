"""anydoc's model of a document as HTML."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

import anydoc

from sitefold._extract.kinds.office import marks
from sitefold._extract.kinds.office.sheets import Row
from sitefold._extract.kinds.table_heads import ROWS_TO_SEE, count_titles, is_head

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
_ROMAN |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
_MATH = '<math {}><annotation encoding="application/x-tex">{}</annotation></math>'


def document_html(document: anydoc.Document) -> str:
    notes = document.notes
    writer = _Writer({note.id: number for number, note in enumerate(notes, 1)})
    body = writer.blocks(document.blocks)
    texts = enumerate((writer.blocks(note.blocks) for note in notes), 1)
    return body + "".join(f'<div id="fn:{number}">{text}</div>' for number, text in texts)


class _Writer:
    def __init__(self, notes: dict[str, int]) -> None:
        self._notes = notes

    def blocks(self, blocks: Sequence[anydoc.Block] | None) -> str:
        html = []
        for is_code, run in groupby(blocks or (), _is_code):
            if is_code:
                lines = (marks.plain(_text(block.content)) for block in run)
                html.append(f"<pre>\n{escape(chr(10).join(lines))}</pre>")
            else:
                html += map(self._block, run)
        return "".join(html)

    def _block(self, block: anydoc.Block) -> str:
        match block.kind:
            case "paragraph":
                return f"<p>{self._inline(block.content)}</p>"
            case "heading":
                return self._heading(block)
            case "list" if items := block.list:
                return self._list(items)
            case "table" if table := block.table:
                return self._table(table)
            case "block_quote":
                return f"<blockquote>{self.blocks(block.blocks)}</blockquote>"
            case "code_block":
                code = escape(marks.plain(block.text or ""))
                return f'<pre class="language-{escape(block.lang or "")}">\n{code}</pre>'
            case "math":
                return _MATH.format('display="block"', escape(block.text or ""))
        return "<hr>"

    def _heading(self, block: anydoc.Block) -> str:
        slide = marks.SLIDE_NUMBER.search(_text(block.content))
        anchor = f"slide={slide[1]}" if slide else marks.plain(block.anchor or "")
        is_deck_title = anchor == "slide=1" and marks.plain(_text(block.content)) != "Slide 1"
        level = 1 if is_deck_title else min(block.level or 2, 6)
        return f'<h{level} id="{escape(anchor)}">{self._inline(block.content)}</h{level}>'

    def _list(self, listing: anydoc.List) -> str:
        """Markdown numbers only in digits. A label such as (a) stays as text, to be cited by."""
        items = listing.items
        if listing.marker == "decimal" and not any(item.marker_label for item in items):
            inner = "".join(f"<li>{self._item(item, '')}</li>" for item in items)
            return f'<ol start="{listing.start}">{inner}</ol>'
        labelled = (
            self._item(item, item.marker_label or _label(listing.marker, number))
            for number, item in enumerate(items, listing.start)
        )
        return f"<ul><li>{'</li><li>'.join(labelled)}</li></ul>"

    def _item(self, item: anydoc.ListItem, label: str) -> str:
        """Its first paragraph is bare, so that the list is written without blank lines."""
        blocks = item.blocks
        is_text = bool(blocks) and blocks[0].kind == "paragraph"
        is_text = is_text and not (_is_code(blocks[0]) and "\n" in _text(blocks[0].content))
        opening = self._inline(blocks[0].content) if is_text else ""
        return f"{marks.as_html(label)} {opening}{self.blocks(blocks[is_text:])}".lstrip()

    def _table(self, table: anydoc.Table) -> str:
        grid = table.grid
        texts = [list(map(_cell_text, row)) for row in grid[:ROWS_TO_SEE]]
        if table.kind == "layout" or not texts:
            return "".join(self.blocks(cell.blocks) for row in grid for cell in _cells(row))
        titles = _title_rows(grid, texts)
        head, *below = texts[titles:]
        heads = max(table.header_rows - titles, len(head) > 2 - titles and is_head(head, below))
        html = [self.blocks(cell.blocks) for row in grid[:titles] for cell in _cells(row)]
        html.append("<table>")
        for number, row in enumerate(grid[titles:]):
            tag = "th" if number < heads else "td"
            html.append(f"<tr>{''.join(self._cell(cell, tag) for cell in _cells(row))}</tr>")
        return "".join(html) + "</table>"

    def _cell(self, cell: anydoc.Cell, tag: str) -> str:
        spans = {"rowspan": cell.row_span, "colspan": cell.col_span}
        attributes = "".join(f' {name}="{span}"' for name, span in spans.items() if span > 1)
        blocks = cell.blocks
        is_line = len(blocks) == 1 and blocks[0].kind == "paragraph"
        inner = self._inline(blocks[0].content) if is_line else self.blocks(blocks)
        return f"<{tag}{attributes}>{inner}</{tag}>"

    def _inline(self, parts: Sequence[anydoc.Inline] | None) -> str:
        """Texts of one style are joined first, since a pair of marks may lie in several."""
        html: list[str] = []
        for tags, run in groupby(parts or (), _tags):
            if tags is None:
                html += map(self._part, run)
                continue
            text = marks.as_html("".join(part.text or "" for part in run))
            html += [*(f"<{tag}>" for tag in tags), text, *(f"</{tag}>" for tag in tags[::-1])]
        return "".join(html)

    def _part(self, part: anydoc.Inline) -> str:
        match part.kind:
            case "link" if target := part.target:
                href = "#" * (target.kind == "anchor") + target.value
                return f'<a href="{escape(href)}">{self._inline(part.content)}</a>'
            case "image" if (source := part.source) and source.url:
                return f'<img src="{escape(source.url)}" alt="{escape(part.alt or "")}">'
            case "anchor":
                return f'<a id="{escape(part.anchor or "")}"></a>'
            case "note_ref" if number := self._notes.get(part.note_id or ""):
                return f'<a role="doc-noteref" href="#fn:{number}">{number}</a>'
            case "math":
                return _MATH.format("", escape(part.text or ""))
            case "checkbox":
                return "☒ " if part.checked else "☐ "
        return "<br>" if part.kind == "line_break" else escape(part.alt or "")


def _tags(part: anydoc.Inline) -> list[str] | None:
    """The tags for a text's style, outermost first. None for a link, an image and so on."""
    if (style := part.style) is None:
        return None
    tags = {"s": style.strike, "i": style.italic, "b": style.bold, "code": style.code}
    return [tag for tag, is_on in tags.items() if is_on]


def _label(marker: str, number: int) -> str:
    if marker == "bullet":
        return ""
    label = str(number)
    if marker.endswith("alpha") and 0 < number < 1000:
        label = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif marker.endswith("roman") and 0 < number < 4000:
        label = ""
        for worth, letters in _ROMAN.items():
            count, number = divmod(number, worth)
            label += letters * count
    return f"{label.upper() if marker.startswith('upper') else label}."


def _is_code(block: anydoc.Block) -> bool:
    return block.kind == "paragraph" and marks.CODE in _text(block.content)


def _text(parts: Sequence[anydoc.Inline] | None) -> str:
    """The plain text, with its `marks` and one for each link."""
    texts = []
    for part in parts or ():
        if (target := part.target) and target.kind == "external":
            texts.append(marks.LINK.format(target.value, _text(part.content)))
        else:
            texts.append("\n" if part.kind == "line_break" else part.text or _text(part.content))
    return "".join(texts)


def _title_rows(grid: list[list[anydoc.CellSlot]], texts: list[list[str]]) -> int:
    """A row cannot move above its table if one of its cells spans the rows below."""
    count = count_titles(texts)
    return 0 if any(cell.row_span > 1 for row in grid[:count] for cell in _cells(row)) else count


def _cells(row: list[anydoc.CellSlot]) -> list[anydoc.Cell]:
    return [cell for slot in row if (cell := slot.cell)]


def _cell_text(slot: anydoc.CellSlot) -> str:
    return "\n".join(_text(block.content) for block in slot.cell.blocks) if slot.cell else ""


def sheets_of(
    document: anydoc.Document, stand_ins: dict[int, str]
) -> Iterator[tuple[str, Iterator[Row]]]:
    name = ""
    for block in document.blocks:
        if table := block.table:
            yield name, ([text.translate(stand_ins) for text in row] for row in _rows(table.grid))
        name = _text(block.content)


def _rows(grid: list[list[anydoc.CellSlot]]) -> Iterator[Row]:
    """A merged cell's text is repeated down its rows."""
    for row in grid:
        yield [
            _cell_text(grid[slot.origin_row or 0][column] if slot.origin_col == column else slot)
            for column, slot in enumerate(row)
        ]
