"""Mends a .ppt: hidden slides and shapes, raised text and symbols. Names follow [MS-PPT]."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sitefold._extract.kinds.office.compound import CompoundFile, Span, font_symbols, number

_SLIDE, _NOTES, _NOTES_ATOM, _SLIDE_ENTRY, _SHOW_INFO = 1006, 1008, 1009, 1011, 1017
_TEXT_STYLE, _FONT, _SLIDE_LIST, _DIRECTORY, _SHAPE = 4001, 4023, 4080, 6002, 0xF004
_SHAPE_OPTIONS = (0xF00B, 0xF122)
_GROUP_FLAGS, _IS_HIDDEN_SHAPE, _IS_HIDDEN_SLIDE = 0x3BF, 0x20002, 0x4
_TEXT_WIDTHS = {4000: 2, 4008: 1}
# The optional fields of a format in their order: the bits that say it is there, and its size.
_TAB_STOPS, _TYPEFACE, _SYMBOL_FONT, _RISE = 0x100000, 0x10000, 0x800000, 0x80000
_PARAGRAPH_FIELDS = dict.fromkeys((0xF, 0x80, 0x10, 0x40, 0x20, 0x800, 0x1000, 0x2000, 0x4000), 2)
_PARAGRAPH_FIELDS |= dict.fromkeys((0x100, 0x400, 0x8000, _TAB_STOPS, 0x10000, 0xE0000), 2)
_PARAGRAPH_FIELDS |= {0x20: 4, 0x200000: 2}
_RUN_FIELDS = dict.fromkeys((0xFFFF, _TYPEFACE, 0x200000, 0x400000, _SYMBOL_FONT, 0x20000), 2)
_RUN_FIELDS |= {0x40000: 4, _RISE: 2}


class _Record(NamedTuple):
    kind: int
    instance: int
    start: int
    end: int
    children: list["_Record"]

    def walk(self) -> Iterator["_Record"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def span(self) -> Span:
        return Span(self.start, self.end, _TEXT_WIDTHS[self.kind])


def mend_old_slides(body: bytes) -> CompoundFile:
    file = CompoundFile(body, "PowerPoint Document")
    data = file.stream
    records = [record for top in _records(data, 0, len(data)) for record in top.walk()]
    fonts = {r.instance: font_symbols(data[r.start : r.end]) for r in records if r.kind == _FONT}
    file.reserve(record.span for record in records if record.kind in _TEXT_WIDTHS)
    for text in (inner for part in _hidden_parts(data, records) for inner in part.walk()):
        if text.kind in _TEXT_WIDTHS:
            file.had_hidden = True
            file.write(text.span, " " * len(file.text(text.span)))
    for text, style in pairwise(records):
        if text.kind in _TEXT_WIDTHS and style.kind == _TEXT_STYLE:
            for span, fields in _runs(data[style.start : style.end], text.span):
                rise = fields.get(_RISE, 0)
                private = fonts.get(fields.get(_SYMBOL_FONT, -1), {}).items()
                symbols = {code: sign for code, sign in private if code > 0xFF}
                symbols |= fonts.get(fields.get(_TYPEFACE, -1), {})
                file.mark(span, "sub" if rise & 0x8000 else "sup" if rise else None, symbols)
    return file


def _records(data: bytearray, at: int, end: int) -> Iterator[_Record]:
    while at + 8 <= end:
        head, start = number(data, at), at + 8
        kind, at = number(data, at + 2), min(start + number(data, at + 4, 4), end)
        children = list(_records(data, start, at)) if head & 0xF == 0xF else []
        yield _Record(kind, head >> 4, start, at, children)


def _hidden_parts(data: bytearray, records: list[_Record]) -> Iterator[_Record]:
    """A slide's text is in its own record, in the list of slides, and on its notes page."""
    hidden = {r.start - 8: r for r in records if r.kind in (_SLIDE, _SHAPE) and _is_hidden(data, r)}
    yield from hidden.values()
    places = dict(pair for r in records if r.kind == _DIRECTORY for pair in _directory(data, r))
    slide_ids = set()
    for listing in (r for r in records if r.kind == _SLIDE_LIST):
        is_hidden = False
        for record in listing.children:
            if record.kind == _SLIDE_ENTRY:
                is_hidden = places.get(number(data, record.start, 4)) in hidden
                if is_hidden:
                    slide_ids.add(number(data, record.start + 12, 4))
            elif is_hidden:
                yield record
    for notes, atom in pairwise(records):
        is_notes_page = (notes.kind, atom.kind) == (_NOTES, _NOTES_ATOM)
        if is_notes_page and number(data, atom.start, 4) in slide_ids:
            yield notes


def _is_hidden(data: bytearray, record: _Record) -> bool:
    for child in record.children:
        if child.kind == _SHOW_INFO:
            return bool(number(data, child.start + 10) & _IS_HIDDEN_SLIDE)
        options = range(child.start, child.end, 6) if child.kind in _SHAPE_OPTIONS else range(0)
        flags = (
            number(data, at + 2, 4)
            for at in options[: child.instance]
            if number(data, at) == _GROUP_FLAGS
        )
        if next(flags, 0) & _IS_HIDDEN_SHAPE == _IS_HIDDEN_SHAPE:
            return True
    return False


def _directory(data: bytearray, record: _Record) -> Iterator[tuple[int, int]]:
    """The id of each stored object, and where it is. A later save overrides an earlier."""
    words = (number(data, at, 4) for at in range(record.start, record.end, 4))
    for word in words:
        first = word & 0xFFFFF
        yield from zip(range(first, first + (word >> 20)), words, strict=False)


def _runs(style: bytearray, text: Span) -> Iterator[tuple[Span, dict[int, int]]]:
    """The formats of the paragraphs come first, then those of the runs. Each covers the text."""
    at = 0
    for layout, head_size in ((_PARAGRAPH_FIELDS, 10), (_RUN_FIELDS, 8)):
        start = text.start
        while start <= text.end and at < len(style):
            end = start + text.width * number(style, at, 4)
            at += head_size
            mask, fields = number(style, at - 4, 4), {}
            for bits in filter(mask.__and__, layout):
                fields[bits] = number(style, at)
                at += layout[bits] + (4 * fields[bits] if bits == _TAB_STOPS else 0)
            if layout is _RUN_FIELDS:
                yield Span(start, min(end, text.end), text.width), fields
            start = end
