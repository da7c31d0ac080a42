"""Mends RTF: hidden and deleted text, raised text and symbols."""

import re
from typing import NamedTuple

from sitefold._extract.kinds.office import marks
from sitefold._extract.kinds.symbol_fonts import symbol_table

_TOKEN = re.compile(
    r"(?P<text>(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\u-?\d{1,6} ?|\\[\\{}_~-])++)"
    r"|\\(?P<word>[a-zA-Z]{1,32}|\*)(?P<number>-?\d{1,10})? ?|[{}]"
)
_FONT = re.compile(r"\{\\f(\d{1,10})\\[^{}; ]*+ ?(?:\{[^{}]*\})?([\w ]{1,40})[;{]")
_CHARACTER = re.compile(r"\\u(-?\d+) ?(?:\\'..|[^\\])?|\\'(..)|\\.|([^\r\n])")
_BINARY = re.compile(r"(?<!\\)(?:\\\\)*+(\\bin(\d{1,10}) ?)")
_COLOURS = re.compile(r"\\colortbl([^{}]*)")
_WHITE = r"\red255\green255\blue255"
# Shading, a highlight or a floating shape, on which white text would be seen.
_PAINT = re.compile(
    r"\\(?:(?:c[hl]|tr)?(?:c[bf]pat|shdng)|cb|highlight|shading)[1-9]|\\(?:shp|do)\b"
)
_NOT_TEXT = {"*", "fonttbl", "stylesheet", "colortbl", "info", "pict", "listtext", "pntext"}
_TEXT_AGAIN = {"shptxt", "footnote"}
_SCRIPTS = {"super": "sup", "sub": "sub", "nosupersub": None}


class _State(NamedTuple):
    is_text: bool = True
    hiding: frozenset[str] = frozenset()
    script: str | None = None
    font: str = ""


def mend_rtf(body: bytes) -> tuple[bytes, bool]:
    """The mended file, and whether it had hidden text."""
    source = body.decode("latin-1")
    fonts = {number: symbol_table(name) for number, name in _FONT.findall(source)}
    colours = "" if _PAINT.search(source) else "".join(_COLOURS.findall(source)[:1])
    whites = {str(n) for n, colour in enumerate(colours.split(";")) if _WHITE in colour}
    states, had_hidden = [_State()], False

    def mended(token: re.Match[str]) -> str:
        nonlocal had_hidden
        state = states[-1]
        if token[0] == "{":
            states.append(state)
        elif token[0] == "}":
            del states[max(len(states) - 1, 1) :]
        elif token["word"]:
            states[-1] = _after(state, token["word"], token["number"], whites)
        elif state.is_text and token[0].strip():
            had_hidden |= bool(state.hiding)
            return "{}" if state.hiding else _text(token[0], state, fonts.get(state.font))
        return token[0]

    return _TOKEN.sub(mended, _without_binary(source)).encode("latin-1"), had_hidden


def _without_binary(source: str) -> str:
    """A picture's raw bytes may look like braces or control words."""
    pieces, at = [], 0
    while found := _BINARY.search(source, at):
        pieces.append(source[at : found.start(1)])
        at = found.end() + int(found[2])
    return "".join([*pieces, source[at:]])


def _after(state: _State, word: str, number: str | None, whites: set[str]) -> _State:
    if word in _NOT_TEXT or word in _TEXT_AGAIN:
        return state._replace(is_text=word in _TEXT_AGAIN)
    if word in _SCRIPTS:
        return state._replace(script=_SCRIPTS[word])
    if word in ("v", "deleted", "cf"):
        hides = number in whites if word == "cf" else number != "0"
        return state._replace(hiding=state.hiding | {word} if hides else state.hiding - {word})
    if word == "f":
        return state._replace(font=number or "")
    return _State(state.is_text) if word == "plain" else state


def _text(text: str, state: _State, symbols: dict[int, str] | None) -> str:
    def translated(found: re.Match[str]) -> str:
        wide, byte, letter = found.groups()
        code = int(wide) & 0xFFFF if wide else int(byte, 16) if byte else ord(letter or "\0")
        return _escaped(symbols[code]) if symbols and code in symbols else found[0]

    text = _CHARACTER.sub(translated, text) if symbols else text
    if not state.script:
        return text
    opening, closing = marks.SCRIPTS[state.script].split("{}")
    return _escaped(opening) + text + _escaped(closing)


def _escaped(sign: str) -> str:
    return f"{{\\uc0\\u{ord(sign) - 0x10000 * (ord(sign) > 0x7FFF)} }}"
