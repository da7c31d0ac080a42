"""A page's words and fonts from PDFium, with one call for each word, as letters would be slow."""

import ctypes
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from pypdfium2 import raw  # type: ignore[import-untyped]

from sitefold._extract.kinds.pdf.model import BROKEN, Font, Word, split
from sitefold._extract.kinds.pdf.right_to_left import RIGHT_TO_LEFT
from sitefold._extract.kinds.symbol_fonts import symbol_table

WATERMARK_SIZE = 30

_WORD = re.compile(rf"{RIGHT_TO_LEFT.pattern}|[^\s{BROKEN}{RIGHT_TO_LEFT.pattern[1:]}+{BROKEN}?|\S")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
# TeX's bitmap fonts have ff, fi, fl, ffi and ffl as control codes. Inside a word they are no math.
_TEX_LIGATURES = dict(zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬂﬃﬄ" * 2, strict=True))
_TEX_LIGATURE = re.compile(r"[\x0b-\x0f\x1b-\x1f](?!\n)(?:(?<=[A-Za-z][a-z].)|(?=[a-z]{2}))")
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi)|-Medi(?!um)|-Bd|^(?:CM|SF|EC)(?:SS)?BX|^CMB\d|^SFSX|^Lin\w+[BZ]I?$"
)
_ITALIC = re.compile(r"(?i:ital|obli)|^(?:CM|SF|EC)(?:BX)?(?:TI|SL)\d|-It$|^Lin\w+I$")
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "˚": "\u030a", "ˇ": "\u030c", "¸": "\u0327"}
# TeX draws an accent, and then the letter under it.
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-z])")
_MONO = re.compile(r"Mono(?!type)|NimbusMon|(?i:courier|consol|menlo|typewriter|tt\d{1,4}$|xtt)")
_TO_REPAIR = re.compile(f"[\\ud800-\\ufb06{''.join(_ACCENTS)}]")
_PRIVATE_BULLETS = "\uf0b7\uf0a7\uf06c\uf06e\uf0d8\uf076"
_SAMPLES = 30
_FEWEST_LETTERS = 8
_LONGEST_SPACED_RUN = 4
_TURNED = 0.1
_DEFAULT_SIZE = 10.0

Box = tuple[float, float, float, float]


def quick(function: Any, result: Any, *pointers: Any) -> Any:
    """The PDFium function with plain addresses for its pointers, which halves a call's time."""
    return ctypes.cast(function, ctypes.CFUNCTYPE(result, ctypes.c_void_p, *pointers))


_ADDRESS = ctypes.c_void_p
_object_at = quick(raw.FPDFText_GetTextObject, _ADDRESS, ctypes.c_int)
_origin_at = quick(raw.FPDFText_GetCharOrigin, ctypes.c_int, ctypes.c_int, _ADDRESS, _ADDRESS)
_box_at = quick(raw.FPDFText_GetLooseCharBox, ctypes.c_int, ctypes.c_int, _ADDRESS)
_matrix_at = quick(raw.FPDFText_GetMatrix, ctypes.c_int, ctypes.c_int, _ADDRESS)
_size_at = quick(raw.FPDFText_GetFontSize, ctypes.c_double, ctypes.c_int)
font_of = quick(raw.FPDFTextObj_GetFont, _ADDRESS)
_name_of = quick(raw.FPDFFont_GetBaseFontName, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t)


class Frame:
    """Turns the page's coordinates so that most of its text runs from left to right."""

    def __init__(self, box: Box, angle: float) -> None:
        quarter = round(angle / (math.pi / 2)) * math.pi / 2
        self.cos, self.sin = round(math.cos(quarter)), round(math.sin(quarter))
        self.left = self.top = 0.0
        self.left, self.top, right, bottom = self.box(box)
        self.width, self.height = right - self.left, bottom - self.top

    def point(self, x: float, y: float) -> tuple[float, float]:
        return self.cos * x + self.sin * y - self.left, self.sin * x - self.cos * y - self.top

    def box(self, box: Box) -> Box:
        """Left, top, right and bottom."""
        (x1, y1), (x2, y2) = self.point(*box[:2]), self.point(*box[2:])
        return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)


class Fonts:
    """A file's fonts by name."""

    def __init__(self) -> None:
        self._fonts: dict[str, Font] = {}
        self._samples: dict[Font, dict[str, float]] = defaultdict(dict)

    def named(self, name: str) -> Font:
        if name not in self._fonts:
            bare = name.rpartition("+")[2]
            bold, italic, mono = (bool(sign.search(bare)) for sign in (_BOLD, _ITALIC, _MONO))
            self._fonts[name] = Font(bold, italic, mono, symbol_table(bare, is_decoded=True))
        return self._fonts[name]

    def measure(self, words: list[Word]) -> None:
        for word in words:
            samples = self._samples[word.font]
            if len(samples) < _SAMPLES and word.text.isascii() and word.text.isalpha():
                samples[word.text] = (word.right - word.left) / len(word.text) / word.size

    def mark_mono(self) -> None:
        """Few files flag their fixed-pitch fonts, but all their letters are equally wide."""
        for font, samples in self._samples.items():
            widths = sorted(samples.values())
            if len(widths) > 3 and len(set("".join(samples).lower())) >= _FEWEST_LETTERS:
                spare = len(widths) // 10
                font.is_mono |= widths[spare] > 0.98 * widths[-1 - spare]


class _Style(NamedTuple):
    font: Font
    size: float
    is_turned: bool
    is_watermark: bool


class TextLayer:
    def __init__(self, text_page: Any, page_box: Box, fonts: Fonts) -> None:
        self._page = ctypes.cast(text_page.raw, _ADDRESS).value
        self.text = _characters(text_page)
        self.had_hidden = False
        self._fonts = fonts
        self._font_at: dict[int, Font] = {}
        self._numbers = (ctypes.c_float * 6)()
        self._buffer = ctypes.addressof(self._numbers)
        self.frame = Frame(page_box, self._main_angle())

    def _main_angle(self) -> float:
        angles = Counter[float]()
        for index in range(0, len(self.text), len(self.text) // 40 + 1):
            if not self.text[index].isspace() and _matrix_at(self._page, index, self._buffer):
                angles[round(math.atan2(self._numbers[1], self._numbers[0]), 1)] += 1
        square = (angle for angle, _ in angles.most_common() if abs(math.sin(2 * angle)) < 0.2)
        return next(square, 0)

    def words(self, is_unseen: Callable[..., bool]) -> tuple[list[Word], list[Word]]:
        """The upright words and the rotated ones, without watermarks and hidden text."""
        found: tuple[list[Word], list[Word]] = [], []
        page, text, frame, box = self._page, self.text, self.frame, self._numbers
        origin = (ctypes.c_double * 2)()
        x_at, y_at = ctypes.addressof(origin), ctypes.addressof(origin) + 8
        far_side = {(1, 0): 2, (0, 1): 1, (-1, 0): 0, (0, -1): 3}[frame.cos, frame.sin]
        styles: dict[int, _Style] = {}
        last_y = math.inf
        for start, end, drawn in self._runs():
            if drawn not in styles:
                styles[drawn] = self._style(drawn, start)
            font, size, is_turned, is_watermark = styles[drawn]
            _origin_at(page, start, x_at, y_at)
            _box_at(page, end - 1, self._buffer)
            left, y = frame.point(origin[0], origin[1])
            right = box[far_side] * (frame.cos + frame.sin) - frame.left
            # A long line of code may run over the right edge, and would be wrong without its end.
            is_beside = right <= 0 or (left > frame.width and abs(y - last_y) > size / 2)
            if (
                is_beside
                or not 0 < y < frame.height + size
                or is_unseen(drawn, start, end, (left + right) / 2, y - size / 3)
            ):
                self.had_hidden = True
            elif not is_watermark:
                last_y = y
                spelt = text[start:end]
                spelt = spelt if spelt.isascii() and not font.symbols else _repaired(spelt, font)
                word = Word(spelt, left, right, y, size, font, text[start - 1] == " ")
                found[is_turned].append(word)
        self._fonts.measure(found[0])
        return found

    def _runs(self) -> Iterator[tuple[int, int, int]]:
        """The start, end and text object of each word, or of each of its parts."""
        page = self._page
        for word in _WORD.finditer(self.text):
            start, end = word.span()
            drawn = _object_at(page, start)
            if drawn and (end - start == 1 or drawn == _object_at(page, end - 1)):
                yield start, end, drawn
                continue
            for drawn, run in groupby(range(start, end), lambda index: _object_at(page, index)):
                if drawn:
                    yield from ((cut[0], cut[-1] + 1, drawn) for cut in self._cut(list(run)))

    def _cut(self, indexes: list[int]) -> list[list[int]]:
        """Ghostscript draws "hex digits" as "he", "xd" with wide letter spacing, and "igits"."""
        return split(indexes, self._is_gap) if len(indexes) <= _LONGEST_SPACED_RUN else [indexes]

    def _is_gap(self, before: int, after: int) -> bool:
        _box_at(self._page, before, self._buffer)
        _, top, right, bottom = self._numbers[:4]
        _box_at(self._page, after, self._buffer)
        return bool(self._numbers[0] - right > 0.15 * abs(top - bottom))

    def _style(self, drawn: int, index: int) -> _Style:
        if (handle := font_of(drawn)) not in self._font_at:
            _name_of(handle, name := ctypes.create_string_buffer(256), 256)
            self._font_at[handle] = self._fonts.named(name.value.decode("latin-1"))
        _matrix_at(self._page, index, self._buffer)
        a, b, c, d = self._numbers[:4]
        scale = math.hypot(a, b) or 1
        size = abs(_size_at(self._page, index) * (a * d - b * c)) / scale
        along = (a * self.frame.cos + b * self.frame.sin) / scale
        # A Type 3 font may state any size, and draw its letters at another.
        size = round(size, 1) if 2 < size < 1000 else _DEFAULT_SIZE
        is_slanted = math.sin(_TURNED) < abs(along) < math.cos(_TURNED)
        is_watermark = is_slanted and size >= WATERMARK_SIZE
        return _Style(self._font_at[handle], size, along < math.cos(_TURNED), is_watermark)


def _characters(text_page: Any) -> str:
    """The page's text, with exactly one character for each of PDFium's indexes."""
    count = max(text_page.count_chars(), 0)
    units = (ctypes.c_ushort * (count + 1))()
    written = raw.FPDFText_GetText(text_page, 0, count, units) - 1
    text = bytes(units)[:-2].decode("utf-16-le", "surrogatepass")
    if not written == len(text) == count:
        codes = (raw.FPDFText_GetUnicode(text_page, index) for index in range(count))
        text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
    text = _TEX_LIGATURE.sub(lambda code: _TEX_LIGATURES[code[0]], text)
    return text.replace("\ufffe", BROKEN).replace("\xad", "-").replace("\0", "\ufffd")


def _repaired(text: str, font: Font) -> str:
    if not (font.symbols or _TO_REPAIR.search(text)):
        return text
    if len(text) == 1 and text in _PRIVATE_BULLETS:
        return font.symbols.get(ord(text), "•")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _ACCENTED.sub(_composed, text).translate(font.symbols)


def _composed(found: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", found[2] + _ACCENTS[found[1]])
    return letter if len(letter) == 1 else found[0]
