"""What only the position of each letter tells of a PDF: right-to-left text, and a link's words."""

import re
from collections.abc import Sequence
from contextlib import closing

import pypdfium2  # type: ignore[import-untyped]
from liteparse.types import AnnotationRect, LayoutBlock, LayoutCell, ParsedPage

from sitefold._extract.kinds.reading_order import (
    RIGHT_TO_LEFT,
    Glyph,
    is_right_to_left,
    read_in_order,
)
from sitefold._formats.markdown import link_destination

_MARKED = re.compile(r"\[[^\[\]]*\]\((?:https?|mailto):\S*\)|`[^`]*`")
_WEB = ("http://", "https://", "mailto:")
_MARGIN = 1.0

_Holder = LayoutBlock | LayoutCell


def mend(body: bytes, pages: Sequence[ParsedPage]) -> None:
    """liteparse jumbles right-to-left words, and makes a link of the whole line that has one."""
    wanted = [page for page in pages if _links(page) or RIGHT_TO_LEFT.search(page.text)]
    if not wanted:
        return
    with closing(pypdfium2.PdfDocument(body)) as file:
        for page in wanted:
            with closing(file[page.page_num - 1]) as drawn:
                _Page(page, drawn).mend()


def _links(page: ParsedPage) -> list[tuple[str, AnnotationRect]]:
    notes = page.annotations or ()
    return [(n.uri, n.rect) for n in notes if n.rect and n.uri and n.uri.lower().startswith(_WEB)]


class _Page:
    def __init__(self, page: ParsedPage, drawn: pypdfium2.PdfPage) -> None:
        self._page = page
        self._text = drawn.get_textpage()
        self._left, _, _, self._top = drawn.get_bbox()
        is_upright = not drawn.get_rotation()
        self._glyphs = self._read_glyphs() if is_upright and RIGHT_TO_LEFT.search(page.text) else []

    def mend(self) -> None:
        blocks = self._page.blocks = self._page.blocks or []
        holders: list[_Holder] = []
        for block in blocks:
            rows = [block.header or [], *(block.rows or ())]
            cells = [cell for row in rows for cell in row]
            holders += cells or [block] * bool(block.text)
            if self._glyphs and is_right_to_left("".join(cell.text for cell in cells)):
                for row in rows:
                    row.reverse()
        if self._glyphs:
            self._reorder(holders)
        for url, place in _links(self._page):
            x, y = place.x + place.width / 2, place.y + place.height / 2
            holder = next((one for one in holders if one.bbox and _holds(one.bbox, x, y)), None)
            if holder and holder.bbox:
                holder.text = self._linked(holder.text or "", holder.bbox, url, place)
            elif words := self._words_in(place):
                blocks.append(LayoutBlock(kind="paragraph", text=_link(_escaped(words), url)))

    def _reorder(self, holders: list[_Holder]) -> None:
        """liteparse may have moved a word to the next cell, so every cell is read again."""
        taken: set[Glyph] = set()
        for holder in holders:
            is_wanted = isinstance(holder, LayoutCell) or RIGHT_TO_LEFT.search(holder.text or "")
            if holder.bbox and is_wanted:
                glyphs = [glyph for glyph in self._glyphs_in(holder.bbox) if glyph not in taken]
                taken.update(glyphs)
                marker = (getattr(holder, "marker", None) or "").strip()
                text = read_in_order(glyphs).removeprefix(marker).strip()
                holder.text = _escaped(text)

    def _linked(self, text: str, box: AnnotationRect, url: str, place: AnnotationRect) -> str:
        words = self._words_in(place).split()
        pattern = r"[\s*]+".join(r"\\?".join(map(re.escape, word)) for word in words)
        found = list(re.finditer(pattern, text)) if words else []
        # The same words may also stand before the link, above it or to its left.
        above = AnnotationRect(box.x, box.y, box.width, max(place.y - box.y - _MARGIN, 0))
        beside = AnnotationRect(box.x, place.y, max(place.x - box.x - _MARGIN, 0), place.height)
        earlier = sum(self._words_in(area).count(" ".join(words)) for area in (above, beside))
        if not found:
            return f"{text} ({_link('link', url)})"
        start, end = found[min(earlier, len(found) - 1)].span()
        for span in _MARKED.finditer(text):
            if span.start() < end and start < span.end():
                if span[0].startswith("["):
                    return f"{text} ({_link('link', url)})"
                start, end = min(start, span.start()), max(end, span.end())
        return text[:start] + _link(text[start:end], url) + text[end:]

    def _words_in(self, box: AnnotationRect) -> str:
        if self._glyphs:
            return read_in_order(self._glyphs_in(box))
        left, top, inset = self._left + box.x, self._top - box.y, min(box.height / 4, 3)
        edges = (left + _MARGIN, top - box.height + inset, left + box.width - _MARGIN, top - inset)
        return (
            " ".join(self._text.get_text_bounded(*edges).split())
            if box.width and box.height
            else ""
        )

    def _glyphs_in(self, box: AnnotationRect) -> list[Glyph]:
        return [one for one in self._glyphs if _holds(box, (one.left + one.right) / 2, one.middle)]

    def _read_glyphs(self) -> list[Glyph]:
        glyphs = []
        for index in range(self._text.count_chars()):
            text = chr(min(pypdfium2.raw.FPDFText_GetUnicode(self._text, index), 0x10FFFF))
            left, bottom, right, top = self._text.get_charbox(index, loose=True)
            # PDFium adds spaces of no width where it guesses at them.
            if text.isprintable() and (right > left or text != " "):
                middle = self._top - (top + bottom) / 2
                glyphs.append(
                    Glyph(text, left - self._left, right - self._left, middle, top - bottom)
                )
        return glyphs


def _holds(box: AnnotationRect, x: float, y: float) -> bool:
    return box.x - _MARGIN <= x <= box.x + box.width + _MARGIN and box.y <= y <= box.y + box.height


def _link(text: str, url: str) -> str:
    text = text.replace("[", "(").replace("]", ")")
    return f"[{text}]({link_destination(url).replace('(', '%28').replace(')', '%29')})"


def _escaped(text: str) -> str:
    """As liteparse leaves its own text."""
    return re.sub(r"[\\*_]", r"\\\g<0>", text)
