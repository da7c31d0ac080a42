"""Whether a word is visible. If that is in doubt, the page is rendered and its pixels decide."""

import ctypes
import math
from functools import cached_property
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]

from sitefold._extract.kinds.pdf.drawing import Cover, Drawing, band_of, fill_shade
from sitefold._extract.kinds.pdf.words import font_of, quick

_PALE = 240
_FLAT = 8
_CONTRAST = 128
_INK = 64
_MOST_PIXELS = 2000
_MOST_COVERS_IN_A_BAND = 200
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_mode_of = quick(raw.FPDFTextObj_GetTextRenderMode, ctypes.c_int)
_is_embedded = quick(raw.FPDFFont_GetIsEmbedded, ctypes.c_int)
_count_marks = quick(raw.FPDFPageObj_CountMarks, ctypes.c_int)
_mark_at = quick(raw.FPDFPageObj_GetMark, raw.FPDF_PAGEOBJECTMARK, ctypes.c_ulong)


class Visibility:
    def __init__(self, page: Any, text_page: Any, drawing: Drawing) -> None:
        self._page, self._text_page, self._drawing = page, text_page, drawing
        self._shades: dict[int, float | None] = {}
        self._in_layer: dict[int, bool] = {}
        self._inked: dict[Cover, list[bool]] = {}
        """For each word under a cover, whether the cover shows something like ink there."""
        self._hiding: set[Cover] = set()

    def find_hiding_covers(self) -> bool:
        """Call it after a first pass over the words. If it is true, they need a second.

        A scan may have its OCR layer below it. Its words then lie under ink, and stay.
        """
        self._hiding = {cover for cover, ink in self._inked.items() if sum(ink) < len(ink) / 2}
        return bool(self._hiding)

    def is_hidden(self, drawn: int, start: int, end: int, x: float, y: float) -> bool:
        """For the letters from `start` to `end` of a text object, whose middle is at x and y."""
        if drawn not in self._shades:
            self._shades[drawn] = None if _mode_of(drawn) in _UNPAINTED else fill_shade(drawn)
            self._in_layer[drawn] = not self._drawing.is_picture and _is_in_layer(drawn)
        if (shade := self._shades[drawn]) is None:
            # The OCR layer of a scan need not lie exactly on its ink.
            return not self._drawing.is_picture and _spread(self._pixels(start, end)) <= _FLAT
        if self._in_layer[drawn] and self._leaves_no_trace(drawn, start, end):
            return True
        covers = self._covers_at(x, y) if self._drawing.covers else []
        is_below = covers and self._order.get(drawn, math.inf) < covers[-1].texts_below
        if is_below and self._leaves_no_trace(drawn, start, end):
            top = covers[-1]
            self._inked.setdefault(top, []).append(_spread(self._pixels(start, end)) >= _INK)
            if top in self._hiding:
                return True
        if shade < _PALE and not any(cover.is_dark for cover in covers):
            return False
        # A font that is not installed leaves no trace either, but its colour would stand out.
        pixels = self._pixels(start, end)
        return _spread(pixels) <= _FLAT and abs(min(pixels) - shade) < _CONTRAST

    def _covers_at(self, x: float, y: float) -> list[Cover]:
        near = self._drawing.covers.get(band_of(y), [])[-_MOST_COVERS_IN_A_BAND:]
        return [c for c in near if c.box[0] < x < c.box[2] and c.box[1] < y < c.box[3]]

    def _leaves_no_trace(self, drawn: int, start: int, end: int) -> bool:
        """The page looks the same without the word."""
        first = chr(min(raw.FPDFText_GetUnicode(self._text_page, start), 0x10FFFF))
        # PDFium has only Latin fonts of its own, and may misplace a lone rotated hyphen.
        has_glyphs = first.isascii() or _is_embedded(font_of(drawn)) == 1
        if not (has_glyphs and (end - start > 1 or first.isalnum()) and drawn in self._order):
            return False
        return self._pixels(start, end) == self._pixels(start, end, self._without_text)

    @cached_property
    def _order(self) -> dict[int | None, int]:
        texts = enumerate(self._drawing.texts)
        return {ctypes.cast(text, ctypes.c_void_p).value: number for number, text in texts}

    @cached_property
    def _bitmap(self) -> Any:
        return self._render()

    @cached_property
    def _without_text(self) -> Any:
        for text in self._drawing.texts:
            raw.FPDFPageObj_SetIsActive(text, False)
        bitmap = self._render()
        for text in self._drawing.texts:
            raw.FPDFPageObj_SetIsActive(text, True)
        return bitmap

    def _render(self) -> Any:
        scale = min(_MOST_PIXELS / max(*self._page.get_size(), 1), 1)
        return self._page.render(scale=scale, grayscale=True)

    def _pixels(self, start: int, end: int, bitmap: Any = None) -> bytes:
        """The shades in and around the letters."""
        bitmap, place = bitmap or self._bitmap, self._bitmap.get_posconv(self._page).to_bitmap
        boxes = map(self._text_page.get_charbox, (start, end - 1))
        xs, ys = zip(*(place(*box[n : n + 2]) for box in boxes for n in (0, 2)), strict=True)
        left, right = max(min(xs) - 1, 0), min(max(max(xs) + 1, 0), bitmap.width)
        rows = range(max(min(ys) - 1, 0), min(max(ys) + 1, bitmap.height))
        pixels = memoryview(bitmap.buffer).cast("B")
        return b"".join(pixels[y * bitmap.stride + left : y * bitmap.stride + right] for y in rows)


def _is_in_layer(drawn: int) -> bool:
    """Optional content, which may be switched off, is marked OC."""
    for index in range(_count_marks(drawn)):
        name, size = (ctypes.c_ushort * 4)(), ctypes.c_ulong()
        raw.FPDFPageObjMark_GetName(_mark_at(drawn, index), name, ctypes.sizeof(name), size)
        if name[:3] == [*b"OC", 0]:
            return True
    return False


def _spread(pixels: bytes) -> int:
    return max(pixels) - min(pixels) if pixels else 255
