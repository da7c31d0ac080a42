"""Edits the text of a binary .doc, .ppt or .xls in place, where nothing may change its length.

A character that needs markup, such as the 5 of 10⁵, is overwritten with a stand-in: a character
that the file does not use. `restore` puts the markup in its place once anydoc has read the file.
"""

import io
import re
import struct
from collections.abc import Iterable
from typing import NamedTuple

from olefile import OleFileIO

from sitefold._extract.kinds.office import marks
from sitefold._extract.kinds.symbol_fonts import symbol_table

SCRIPTS = {1: "sup", 2: "sub"}

# The rarest first. Text of one byte a character has only these to spare.
_NARROW_STAND_INS = "ÞÐþðÝýÿ¤¦¸¨¯ÌÒÙÎÛËÏÕÃÂÊÔÆØÅÈÀÍÓÚÁÑÇìòùîûëïõãâêôæøå"
_WIDE_STAND_INS = "".join(map(chr, range(0xA000, 0xA48C)))
_LEFT_AS_IS = re.compile(r"[\x00-\x20\ud800-\udfff]")
_WINDOWS_1252 = {code: bytes([code]).decode("cp1252", "replace") for code in range(0x80, 0xA0)}
_SEAM = re.compile(r"</(su[bp])>( *)<\1>")


class Span(NamedTuple):
    """Text in a stream, with one byte or two for a character."""

    start: int
    end: int
    width: int


class CompoundFile:
    def __init__(self, body: bytes, stream_name: str) -> None:
        self._file = io.BytesIO(body)
        self._ole = OleFileIO(self._file)
        self.is_encrypted = bool(self._ole.exists("EncryptedPackage"))
        self._name = stream_name
        self.stream = bytearray(self.read(stream_name))
        self.had_hidden = False
        self.left_out: list[str] = []
        """Paragraphs that anydoc does not read."""
        self._used: set[str] = set()
        self._stand_ins: dict[tuple[str, int], str] = {}

    def read(self, name: str) -> bytes:
        return self._ole.openstream(name).read() if self._ole.exists(name) else b""

    def text(self, span: Span) -> str:
        """One character for each code unit, so that indexes match the file's."""
        data = self.stream[span.start : span.end]
        return data.decode("latin-1") if span.width == 1 else "".join(map(chr, numbers("H", data)))

    def decoded(self, span: Span) -> str:
        return self.text(span).translate(_WINDOWS_1252)

    def write(self, span: Span, text: str) -> None:
        data = text.encode("latin-1" if span.width == 1 else "utf-16-le", "surrogatepass")
        self.stream[span.start : span.start + len(data)] = data

    def reserve(self, spans: Iterable[Span]) -> None:
        """Note the characters in use, which cannot be stand-ins."""
        self._used.update(*map(self.text, spans))

    def mark(self, span: Span, script: str | None, symbols: dict[int, str]) -> None:
        if script or symbols:
            stand_ins = (self._stand_in(c, span.width, script, symbols) for c in self.text(span))
            self.write(span, "".join(stand_ins))

    def _stand_in(self, char: str, width: int, script: str | None, symbols: dict[int, str]) -> str:
        if _LEFT_AS_IS.match(char):
            return char
        key = marks.scripted(char.translate(symbols).translate(_WINDOWS_1252), script), width
        if key not in self._stand_ins:
            spare = _NARROW_STAND_INS if width == 1 else _WIDE_STAND_INS
            self._stand_ins[key] = next((c for c in spare if c not in self._used), "")
            self._used.add(self._stand_ins[key])
        return self._stand_ins[key] or char

    @property
    def lacked_stand_ins(self) -> bool:
        return "" in self._stand_ins.values()

    def packed(self) -> bytes:
        if self.stream != self.read(self._name):
            self._ole.write_stream(self._name, bytes(self.stream))
        return self._file.getvalue()

    @property
    def marked(self) -> dict[int, str]:
        """For `str.translate`: from each stand-in to its text with `marks`."""
        return {ord(char): text for (text, _), char in self._stand_ins.items() if char}

    def restore(self, html: str) -> str:
        table = {code: marks.as_html(text) for code, text in self.marked.items()}
        html += "".join(f"<p>{marks.as_html(text)}</p>" for text in self.left_out)
        return _SEAM.sub(r"\2", html.translate(table))


def numbers(code: str, data: bytes | bytearray) -> tuple[int, ...]:
    """As many little-endian numbers of that `struct` type as the data holds."""
    return struct.unpack_from(f"<{len(data) // struct.calcsize(code)}{code}", data)


def number(data: bytes | bytearray, at: int, size: int = 2) -> int:
    return int.from_bytes(data[at : at + size], "little")


def font_symbols(name: bytes | bytearray) -> dict[int, str]:
    return symbol_table(name.decode("utf-16-le", "replace").partition("\0")[0])
