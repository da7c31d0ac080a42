"""A page's parts other than text: rules, pictures, links and the values of a form."""

import ctypes
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw  # type: ignore[import-untyped]

from sitefold._extract.kinds.pdf.model import Rule, Word
from sitefold._extract.kinds.pdf.words import Box, Frame, quick

_WEB = ("http://", "https://", "mailto:")
_THICKEST_RULE = 3
_SHORTEST_RULE = 4
# A page with more is a map or a chart, and its lines are no table's.
_MOST_PATHS = 20_000
_MOST_SEGMENTS = 1000
_MOST_ANNOTATIONS = 2000
_DEEPEST_FORM = 8
_FIELD_SIZE = 10
_DARK = 64
_BAND, _TALLEST_PAGE = 20, 14_400
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_Colour = ctypes.c_uint * 4
_fill_of = quick(raw.FPDFPageObj_GetFillColor, ctypes.c_int, *[ctypes.c_void_p] * 4)


class Cover(NamedTuple):
    """A picture or a filled shape."""

    box: Box
    texts_below: int
    """How many text objects were drawn before it."""
    is_dark: bool


@dataclass(slots=True)
class Drawing:
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    dots: list[tuple[float, float]] = field(default_factory=list)
    pictured: float = 0
    """The share of the page that pictures cover."""
    paths: int = 0
    texts: list[Any] = field(default_factory=list)
    """The text objects, in drawing order."""
    covers: dict[int, list[Cover]] = field(default_factory=dict)
    """By each band of the page that they touch."""

    @property
    def is_picture(self) -> bool:
        return self.pictured > 0.7

    def add_cover(self, box: Box, *, is_dark: bool) -> None:
        cover = Cover(box, len(self.texts), is_dark)
        for band in range(band_of(box[1]), band_of(box[3]) + 1):
            self.covers.setdefault(band, []).append(cover)

    def add(self, left: float, top: float, right: float, bottom: float) -> None:
        width, height = right - left, bottom - top
        if height <= _THICKEST_RULE and width >= _SHORTEST_RULE:
            self.horizontals.append(Rule((top + bottom) / 2, left, right))
        elif width <= _THICKEST_RULE and height >= _SHORTEST_RULE:
            self.verticals.append(Rule((left + right) / 2, top, bottom))


def read_drawing(page: Any, frame: Frame) -> Drawing:
    drawing = Drawing()
    parts = (raw.FPDFPage_GetObject(page, n) for n in range(raw.FPDFPage_CountObjects(page)))
    for kind, part, matrix in islice(_graphics(parts, PdfMatrix(), drawing.texts), _MOST_PATHS):
        left, top, right, bottom = box = frame.box(matrix.on_rect(*bounds_of(part)))
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            drawing.pictured += (right - left) * (bottom - top) / (frame.width * frame.height or 1)
            drawing.add_cover(box, is_dark=False)
            continue
        drawing.paths += 1
        if _is_dot(right - left, bottom - top):
            drawing.dots.append(((left + right) / 2, (top + bottom) / 2))
        elif min(right - left, bottom - top) <= _THICKEST_RULE:
            drawing.add(*box)
        else:
            raw.FPDFPath_GetDrawMode(part, filled := ctypes.c_int(), stroked := ctypes.c_int())
            if filled and (shade := fill_shade(part)) is not None:
                drawing.add_cover(box, is_dark=shade < _DARK)
            for stroke in _strokes(part, _matrix_of(part).multiply(matrix)) if stroked else ():
                drawing.add(*frame.box(stroke))
    return drawing


def bounds_of(part: Any) -> list[float]:
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(part, *edges)
    return [edge.value for edge in edges]


def band_of(y: float) -> int:
    return int(min(max(0, y), _TALLEST_PAGE)) // _BAND


def fill_shade(part: Any) -> float | None:
    """From 0 for black to 255 for white. None for a transparent object."""
    at = ctypes.addressof(colour := _Colour(255, 255, 255, 255))
    _fill_of(part, at, at + 4, at + 8, at + 12)
    return 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] if colour[3] else None


def _is_dot(width: float, height: float) -> bool:
    return 2 < width < 7 and abs(width - height) < 0.3


def _graphics(
    parts: Iterator[Any], matrix: Any, texts: list[Any], depth: int = 0
) -> Iterator[tuple[int, Any, Any]]:
    """Paths and pictures, also those inside forms. Text objects are appended to `texts`."""
    for part in parts:
        kind = raw.FPDFPageObj_GetType(part)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            texts.append(part)
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield kind, part, matrix
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            count = raw.FPDFFormObj_CountObjects(part)
            inner = map(raw.FPDFFormObj_GetObject, [part] * count, range(count))
            yield from _graphics(inner, _matrix_of(part).multiply(matrix), texts, depth + 1)


def _matrix_of(part: Any) -> Any:
    raw.FPDFPageObj_GetMatrix(part, matrix := raw.FS_MATRIX())
    return PdfMatrix.from_raw(matrix)


def _strokes(path: Any, matrix: Any) -> Iterator[Box]:
    """The straight sides of a path."""
    points = []
    for index in range(min(raw.FPDFPath_CountSegments(path), _MOST_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x := ctypes.c_float(), y := ctypes.c_float())
        points.append((raw.FPDFPathSegment_GetType(segment), matrix.on_point(x.value, y.value)))
    for (_, start), (kind, end) in pairwise(points):
        if kind == raw.FPDF_SEGMENT_LINETO:
            yield (*start, *end)


def mark_struck(words: list[Word], rules: list[Rule]) -> None:
    """A rule strikes words out if it runs through them, and starts and ends with them."""
    if not 0 < len(rules) < _MOST_ANNOTATIONS:
        return
    by_height = sorted(words, key=attrgetter("y"))
    for at, start, end in rules:
        first, last = (bisect_left(by_height, at + n, key=attrgetter("y")) for n in (1, 8))
        crossed = [
            word
            for word in by_height[first:last]
            if start - 1 < word.left < end - 1 and 0.15 < (word.y - at) / word.size < 0.45
        ]
        for word in crossed if _fits(crossed, start, end) else ():
            word.tag = "s"


def _fits(words: list[Word], start: float, end: float) -> bool:
    slacks = (words[0].left - start, end - words[-1].right) if words else (-1,)
    return all(-1 < slack < words[0].size / 2 for slack in slacks)


def read_annotations(pdf: Any, page: Any, frame: Frame, words: list[Word]) -> None:
    """Give the words their links, and add what was ticked or typed on the page."""
    by_height: list[Word] = []
    for index in range(min(raw.FPDFPage_GetAnnotCount(page), _MOST_ANNOTATIONS)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if url := _address(pdf, note):
            by_height = by_height or sorted(words, key=attrgetter("y"))
            _link(by_height, _box_of(note, frame), url)
        elif text := " ".join(_filled_in(pdf, note).split()):
            left, top, right, bottom = _box_of(note, frame)
            y = min(bottom - 2, top + 1.3 * _FIELD_SIZE)
            words.append(Word(text, left, min(right, left + 5 * len(text) + 5), y, _FIELD_SIZE))
        raw.FPDFPage_CloseAnnot(note)


def _box_of(note: Any, frame: Frame) -> Box:
    raw.FPDFAnnot_GetRect(note, rect := raw.FS_RECTF())
    return frame.box((rect.left, rect.bottom, rect.right, rect.top))


def _address(pdf: Any, note: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(note))
    size = raw.FPDFAction_GetURIPath(pdf, action, None, 0) if action else 0
    if not size:
        return ""
    raw.FPDFAction_GetURIPath(pdf, action, buffer := ctypes.create_string_buffer(size), size)
    url = buffer.value.decode(errors="replace")
    return url if url.lower().startswith(_WEB) else ""


def _link(by_height: list[Word], box: Box, url: str) -> None:
    left, top, right, bottom = box
    first = bisect_left(by_height, top + 2, key=attrgetter("y"))
    for word in by_height[first : bisect_right(by_height, bottom + 1, key=attrgetter("y"))]:
        shared = min(right, word.right) - max(left, word.left)
        if shared > min(word.right - word.left, right - left) / 2:
            word.link = url


def _filled_in(pdf: Any, note: Any) -> str:
    kind = raw.FPDFAnnot_GetSubtype(note)
    if raw.FPDFAnnot_GetFlags(note) & _UNSEEN:
        return ""
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _wide(raw.FPDFAnnot_GetStringValue, note, b"Contents")
    if kind != raw.FPDF_ANNOT_WIDGET or not (form := pdf.formenv):
        return ""
    kind = raw.FPDFAnnot_GetFormFieldType(form, note)
    if kind in _TICKED:
        return "☒" if raw.FPDFAnnot_IsChecked(form, note) else "☐"
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, note) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    is_shown = kind in _TYPED and not is_secret
    return _wide(raw.FPDFAnnot_GetFormFieldValue, form, note) if is_shown else ""


def _wide(read: Callable[..., int], *of: Any) -> str:
    size = read(*of, None, 0)
    read(*of, buffer := (ctypes.c_ushort * (size // 2))(), size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
