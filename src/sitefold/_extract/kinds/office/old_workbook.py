"""Mends an .xls: raised text and symbols within a cell. Names follow [MS-XLS]."""

from collections.abc import Iterator
from itertools import pairwise

from sitefold._extract.kinds.office.compound import SCRIPTS, CompoundFile, Span, number, numbers
from sitefold._extract.kinds.symbol_fonts import symbol_table

_END, _PASSWORD, _FONT, _CONTINUE, _STRINGS = 0x0A, 0x2F, 0x31, 0x3C, 0xFC
_IS_WIDE, _HAS_READINGS, _HAS_RUNS = 1, 4, 8
_UNUSED_FONT = 4


def mend_old_workbook(body: bytes) -> CompoundFile:
    file = CompoundFile(body, "Workbook")
    data, at, kind, last = file.stream, 0, 0, 0
    fonts: list[tuple[str | None, dict[int, str]]] = []
    blocks = []
    while at < len(data) and kind not in (_END, _PASSWORD):
        kind, start, at = number(data, at), at + 4, at + 4 + number(data, at + 2)
        last = last if kind == _CONTINUE else kind
        if last == _STRINGS:
            blocks.append((start, min(at, len(data))))
        elif kind == _FONT:
            name = file.text(Span(start + 16, at, 1 + number(data, start + 15, 1) % 2))
            font = SCRIPTS.get(number(data, start + 8)), symbol_table(name)
            fonts += [font] * (1 + (len(fonts) == _UNUSED_FONT))
    strings = list(_Strings(data, blocks)) if blocks else []
    file.reserve(span for spans, _ in strings for span in spans)
    for spans, runs in (string for string in strings if string[1]):
        chars = [Span(at, at + width, width) for a, b, width in spans for at in range(a, b, width)]
        for (first, index), (end, _) in pairwise([*sorted(runs), (len(chars), 0)]):
            for char in chars[first:end] if index < len(fonts) else ():
                file.mark(char, *fonts[index])
    return file


class _Strings:
    """The shared strings, which run on from one record to the next even inside a word."""

    def __init__(self, data: bytearray, blocks: list[tuple[int, int]]) -> None:
        self._data, self._blocks = data, blocks[::-1]
        self._at = self._end = 0

    def __iter__(self) -> Iterator[tuple[list[Span], list[tuple[int, int]]]]:
        """Where each is stored, and the first character and the font of each of its runs."""
        self._take(8)
        while self._blocks or self._at < self._end:
            length, flags = number(self._take(2), 0), self._take(1)[0]
            run_count = number(self._take(2 if flags & _HAS_RUNS else 0), 0)
            readings_size = number(self._take(4 if flags & _HAS_READINGS else 0), 0, 4)
            spans = []
            while length > 0:
                flags = self._take(1)[0] if self._at == self._end else flags
                width, start = 2 if flags & _IS_WIDE else 1, self._at
                self._at = min(start + width * length, self._end)
                length -= (self._at - start) // width
                spans.append(Span(start, self._at, width))
            runs = numbers("H", self._take(4 * run_count))
            self._take(readings_size)
            yield spans, list(zip(runs[::2], runs[1::2], strict=True))

    def _take(self, size: int) -> bytearray:
        taken = bytearray()
        while len(taken) < size:
            if self._at == self._end:
                self._at, self._end = self._blocks.pop()
            start, self._at = self._at, min(self._at + size - len(taken), self._end)
            taken += self._data[start : self._at]
        return taken
