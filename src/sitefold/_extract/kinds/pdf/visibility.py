"""Whether a reader sees a word. Where that is in doubt, the page is drawn and its pixels decide."""

import ctypes
from functools import cached_property
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]

from sitefold._extract.kinds.pdf.drawing import Drawing, band_of, fill_shade
from sitefold._extract.kinds.pdf.words import quick

_PALE = 240
_FLAT = 8
_CONTRAST = 128
_MOST_PIXELS = 2000
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_mode_of = quick(raw.FPDFTextObj_GetTextRenderMode, ctypes.c_int)


class Sight:
    def __init__(self, page: Any, text_page: Any, drawing: Drawing) -> None:
        self._page, self._text_page, self._drawing = page, text_page, drawing
        self._shades: dict[int, float | None] = {}

    def misses(self, drawn: int, start: int, end: int, y: float) -> bool:
        """Whether these letters of a text object leave no trace on the page."""
        if drawn not in self._shades:
            self._shades[drawn] = None if _mode_of(drawn) in _UNPAINTED else fill_shade(drawn)
        if (shade := self._shades[drawn]) is None:
            # The OCR layer of a scan need not lie exactly on its ink.
            return not self._drawing.is_picture and self._flat_shade(start, end) is not None
        if shade < _PALE and band_of(y) not in self._drawing.dark_bands:
            return False
        # A font that is not installed leaves no trace either, but its colour would stand out.
        ground = self._flat_shade(start, end)
        return ground is not None and abs(ground - shade) < _CONTRAST

    @cached_property
    def _bitmap(self) -> Any:
        scale = min(_MOST_PIXELS / max(*self._page.get_size(), 1), 1)
        return self._page.render(scale=scale, grayscale=True)

    def _flat_shade(self, start: int, end: int) -> int | None:
        """The shade of the pixels in and around the letters, if they all have the same."""
        bitmap, place = self._bitmap, self._bitmap.get_posconv(self._page).to_bitmap
        boxes = map(self._text_page.get_charbox, (start, end - 1))
        xs, ys = zip(*(place(*box[n : n + 2]) for box in boxes for n in (0, 2)), strict=True)
        left, right = max(min(xs) - 1, 0), min(max(max(xs) + 1, 0), bitmap.width)
        pixels, shades = memoryview(bitmap.buffer).cast("B"), set[int]()
        for y in range(max(min(ys) - 1, 0), min(max(ys) + 1, bitmap.height)):
            shades.update(pixels[y * bitmap.stride + left : y * bitmap.stride + right])
            if shades and max(shades) - min(shades) > _FLAT:
                return None
        return min(shades, default=None)
