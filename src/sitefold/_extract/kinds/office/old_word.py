"""Mends a .doc: hidden text, tracked deletions, raised text, symbols, text boxes and headers.

Names follow [MS-DOC].
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import compress, pairwise
from typing import NamedTuple

from sitefold._extract.kinds.office import marks
from sitefold._extract.kinds.office.compound import (
    SCRIPTS,
    CompoundFile,
    Span,
    font_symbols,
    number,
    numbers,
)
from sitefold._extract.kinds.office.word import COUNTS_PAGES, without_page_numbers

_WORD_97, _ENCRYPTED, _SECOND_TABLE = 0xC0, 0x100, 0x200
# Indexes in the file's directory of tables, FibRgFcLcb97.
_DIRECTORY, _STYLES, _RUN_PAGES, _PARAGRAPH_PAGES, _FONTS, _PIECES = 154, 1, 12, 13, 15, 33
_SECTIONS, _HEADERS, _SETTINGS = 6, 11, 31
# Property codes (sprm), and the short codes that a fast save gives to three of them.
_DELETED, _HIDDEN, _SCRIPT, _STYLE, _FONT, _SYMBOL = 0x0800, 0x083C, 0x2A48, 0x4A30, 0x4A4F, 0x6A09
_SHORT_CODES = {0x41: _DELETED, 0x5C: _HIDDEN, 0x68: _SCRIPT}
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_RISE, _HAS_TITLE_PAGE, _AS_THE_STYLE = 0x4845, 0x300A, 0x80
_DEEPEST_STYLE = 20
_PAGE = 512
# Control characters hold tables and fields together. A deleted paragraph's end goes with it.
_ERASABLE = {
    _HIDDEN: re.compile(r"[^\x00-\x1f]"),
    _DELETED: re.compile(r"[^\x00-\x08\x0c\x0e-\x15]"),
}
_OPTIONAL_HYPHEN = "\x1f"
_NOT_TEXT = re.compile(r"\x13[^\x14\x15]*|[\x14\x15\x1f]")
_PAGE_FIELD = re.compile(rf"\x13[^\x13-\x15]*{COUNTS_PAGES.pattern}[^\x13\x15]*\x15")
_PART_LENGTHS = slice(76, 104)

_Properties = dict[int, int]


class _Style(NamedTuple):
    kind: int
    base: int
    properties: _Properties


def mend_old_word(body: bytes) -> CompoundFile:
    file = CompoundFile(body, "WordDocument")
    if 0 < number(file.stream, 2) < _WORD_97:
        raise ValueError("it is from Word 95 or earlier: save it as .docx")
    if file.stream and not number(file.stream, 10) & _ENCRYPTED:
        _Document(file).mend()
    return file


class _Document:
    def __init__(self, file: CompoundFile) -> None:
        self._file = file
        self._tables = file.read("1Table" if number(file.stream, 10) & _SECOND_TABLE else "0Table")
        self._styles = list(_styles(self._table(_STYLES)))
        self._inherited = cache(self._collect)

    def mend(self) -> None:
        file, fonts = self._file, dict(enumerate(_fonts(self._table(_FONTS))))
        runs = list(self._runs())
        file.reserve(span for span, _ in runs)
        in_field_code = False
        for span, properties in runs:
            text = file.text(span)
            if reason := next((code for code in (_DELETED, _HIDDEN) if properties.get(code)), 0):
                file.had_hidden |= reason == _HIDDEN and not in_field_code and text[0] >= " "
                file.write(span, _ERASABLE[reason].sub(_OPTIONAL_HYPHEN, text))
            elif not in_field_code and "\x13" not in text:
                file.mark(span, _script(text, properties), _symbols(properties, fonts))
            if delimiters := re.findall(r"[\x13-\x15]", text):
                in_field_code = delimiters[-1] == "\x13"
        file.left_out = self._unread_parts([span for span, _ in runs])

    def _unread_parts(self, spans: list[Span]) -> list[str]:
        """The text boxes, headers and footers, which are stored after the body."""
        *before, length = numbers("I", self._file.stream[_PART_LENGTHS])
        text = "".join(map(self._file.decoded, spans)).replace("\0", " ")
        running = "\r".join(self._running_texts(text[before[0] + before[1] :]))
        lines = _paragraphs(_PAGE_FIELD.sub("\0", running).replace("\t", " "))
        return [
            *_paragraphs(text[sum(before) : sum(before) + length]),
            *without_page_numbers(lines),
        ]

    def _running_texts(self, text: str) -> Iterator[str]:
        """The headers and footers that are shown. Each section has six, after six separators."""
        stories = [text[a:b] for a, b in pairwise(numbers("I", self._table(_HEADERS)))]
        has_even, sections = number(self._table(_SETTINGS), 0, 1) & 1, self._table(_SECTIONS)
        count = len(sections) // 16
        for at in range(count):
            start = number(sections, 4 * (count + 1) + 12 * at + 2, 4)
            changes = self._file.stream[start + 2 : start + 2 + number(self._file.stream, start)]
            has_first = _properties(bytes(changes)).get(_HAS_TITLE_PAGE)
            shown = (has_even, True, has_even, True, has_first, has_first)
            yield from compress(stories[6 * (at + 1) : 6 * (at + 2)], shown)

    def _table(self, index: int) -> bytes:
        start, size = (number(self._file.stream, _DIRECTORY + 8 * index + n, 4) for n in (0, 4))
        return self._tables[start : start + size]

    def _runs(self) -> Iterator[tuple[Span, _Properties]]:
        """The text in reading order, cut wherever its properties change."""
        runs, paragraphs = self._formats(_RUN_PAGES, 1), self._formats(_PARAGRAPH_PAGES, 13)
        run_starts, paragraph_starts = sorted(runs), sorted(paragraphs)
        cuts = sorted({*runs, *paragraphs})
        for (start, end, width), changes in _pieces(self._table(_PIECES), len(self._file.stream)):
            inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
            for first, last in pairwise([start, *inner, end]):
                run = runs[run_starts[bisect_right(run_starts, first) - 1]]
                paragraph = paragraphs[paragraph_starts[bisect_right(paragraph_starts, first) - 1]]
                own = _properties(run[1 : 1 + number(run, 0, 1)]) | changes
                found = self._inherited(number(paragraph, 1 if any(paragraph[:1]) else 2))
                found = _applied(found, self._inherited(own.get(_STYLE, -1)))
                yield Span(first, last, width), _applied(found, own)

    def _formats(self, index: int, entry_size: int) -> dict[int, bytes]:
        """Maps where each run or paragraph starts to its stored format. They come in pages."""
        table, found = numbers("I", self._table(index)), {0: b""}
        for page_number in set(table[len(table) // 2 + 1 :]):
            page = bytes(self._file.stream[_PAGE * page_number : _PAGE * (page_number + 1)])
            count = number(page, _PAGE - 1, 1)
            places = page[4 * (count + 1) :: entry_size]
            for start, place in zip(numbers("I", page[: 4 * count]), places, strict=False):
                found[start] = page[2 * place :] if place else b""
        return found

    def _collect(self, style: int) -> _Properties:
        """A style inherits only from those of its own kind, whatever the file says."""
        chain: list[_Style] = []
        while 0 <= style < len(self._styles) and len(chain) < _DEEPEST_STYLE:
            chain.append(self._styles[style])
            style = chain[-1].base
        found: _Properties = {}
        for kind, _, own in reversed(chain):
            found = _applied(found, own) if kind == chain[0].kind else {}
        return found


def _paragraphs(text: str) -> list[str]:
    text = _NOT_TEXT.sub("", text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return re.findall(r"[^\x01-\x08\x0b-\x1f]+", text.replace("\x1e", "-"))


def _script(text: str, properties: _Properties) -> str | None:
    rise = (properties.get(_RISE, 0) ^ 0x8000) - 0x8000
    return marks.shifted(text, rise) or SCRIPTS.get(properties.get(_SCRIPT, 0))


def _symbols(properties: _Properties, fonts: dict[int, dict[int, str]]) -> dict[int, str]:
    """Word stores an inserted symbol as "(", with its font and code as a property."""
    if not (symbol := properties.get(_SYMBOL)):
        return fonts.get(properties.get(_FONT, -1), {})
    sign = chr(symbol >> 16).translate(fonts.get(symbol & 0xFFFF, {}))
    return {ord("("): sign if sign.isprintable() else "\ufffd"}


def _applied(base: _Properties, changes: _Properties) -> _Properties:
    """A switch may be set to "as the style" (0x80) or "unlike the style" (0x81)."""
    found = base | changes
    for code in (_DELETED, _HIDDEN):
        if changes.get(code, 0) & _AS_THE_STYLE:
            found[code] = base.get(code, 0) ^ (changes[code] & 1)
    return found


def _properties(data: bytes) -> _Properties:
    found, at = {}, 0
    while at + 2 < len(data):
        code = number(data, at)
        size = _OPERAND_SIZES[code >> 13] or 1 + data[at + 2]
        found[code] = number(data, at + 2, size)
        at += 2 + size
    return found


def _pieces(clx: bytes, stream_size: int) -> Iterator[tuple[Span, _Properties]]:
    """Where each piece of the text is stored, with the changes that a fast save made to it."""
    changes, at = [], 0
    while number(clx, at, 1) == 1:
        end = at + 3 + number(clx, at + 1)
        changes.append(_properties(clx[at + 3 : end]))
        at = end
    table = clx[at + 5 :]
    count = len(table) // 12
    for index, (first, last) in enumerate(pairwise(numbers("I", table[: 4 * count + 4]))):
        entry = 4 * count + 4 + 8 * index
        place, change = number(table, entry + 2, 4), number(table, entry + 6)
        start, width = ((place & 0x3FFFFFFF) // 2, 1) if place & 0x40000000 else (place, 2)
        short = {_SHORT_CODES.get((change & 0xFF) >> 1, 0): change >> 8}
        if not first <= last <= stream_size >= start + width * (last - first):
            raise ValueError("its text lies outside the file")
        if first < last:
            span = Span(start, start + width * (last - first), width)
            yield span, changes[change >> 1] if change & 1 else short


def _styles(sheet: bytes) -> Iterator[_Style]:
    at, header_size = 2 + number(sheet, 0), number(sheet, 4)
    for _ in range(number(sheet, 2)):
        style = sheet[at + 2 : at + 2 + number(sheet, at)]
        at += 2 + len(style) + len(style) % 2
        part = header_size + 4 + 2 * number(style, header_size)
        base, kind = divmod(number(style, 2), 16)
        if kind == 1:  # A paragraph style has its paragraph properties first.
            part += 2 + (number(style, part) + 1) // 2 * 2
        yield _Style(kind, base, _properties(style[part + 2 : part + 2 + number(style, part)]))


def _fonts(table: bytes) -> Iterator[dict[int, str]]:
    at = 4
    while at < len(table):
        yield font_symbols(table[at + 40 : at + 1 + table[at]])
        at += 1 + table[at]
