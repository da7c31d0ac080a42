"""Reorders Hebrew and Arabic lines from visual order to reading order."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_RIGHT_TO_LEFT = r"\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_RIGHT_TO_LEFT}]")

_OTHER_LETTER = rf"[^\W\d_{_RIGHT_TO_LEFT}]"
_NUMBER = r"\d+(?:[.,:/-]\d+)*%?"
_AGAINST_RIGHT_TO_LEFT = re.compile(
    rf"(?:{_NUMBER})?{_OTHER_LETTER}(?:[^{_RIGHT_TO_LEFT}]*(?:{_OTHER_LETTER}|\d))?|{_NUMBER}"
)
_AGAINST_LEFT_TO_RIGHT = re.compile(
    rf"[{_RIGHT_TO_LEFT}](?:(?:(?!{_OTHER_LETTER}).)*[{_RIGHT_TO_LEFT}])?"
)
_BRACKET = re.compile(r"(?P<opens>(?<!\S)[()\[\]](?=\w))|(?<=\S)[()\[\]](?!\w)")
_SHAPED = re.compile(r"[\ufb1d-\ufdff\ufe70-\ufefc]+")
# A space is about a quarter of a line's height, and the gaps inside a word at most a sixth.
_GAP_OF_A_SPACE = 0.2


class Glyph(NamedTuple):
    text: str
    left: float
    right: float


def is_right_to_left(text: str) -> bool:
    return len(RIGHT_TO_LEFT.findall(text)) > len(re.findall(_OTHER_LETTER, text))


def read_in_order(line: Sequence[Glyph], size: float) -> str:
    text = _line_in_order(_from_the_left(line, size))
    text = _SHAPED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return " ".join(text.split())


def _from_the_left(line: Sequence[Glyph], size: float) -> list[str]:
    """Each letter with its vowel marks, and a space for each gap."""
    letters = sorted((one for one in line if not unicodedata.combining(one.text)), key=_centre)
    texts = [letter.text for letter in letters]
    for mark in (one for one in line if letters and unicodedata.combining(one.text)):
        distances = [abs(_centre(letter) - _centre(mark)) for letter in letters]
        texts[distances.index(min(distances))] += mark.text
    spaced = texts[:1]
    for before, letter, text in zip(letters, letters[1:], texts[1:], strict=False):
        spaced += [" "] * (letter.left - before.right > _GAP_OF_A_SPACE * size) + [text]
    return spaced


def _centre(glyph: Glyph) -> float:
    return glyph.left + glyph.right


def _line_in_order(letters: list[str]) -> str:
    seen = "".join(letter[0] for letter in letters)
    is_reversed = is_right_to_left(seen)
    for run in (_AGAINST_RIGHT_TO_LEFT if is_reversed else _AGAINST_LEFT_TO_RIGHT).finditer(seen):
        letters[run.start() : run.end()] = letters[run.start() : run.end()][::-1]
    text = "".join(letters[::-1] if is_reversed else letters)
    # Some files hold a bracket mirrored and some do not, so its neighbours decide.
    return _BRACKET.sub(_meant_bracket, text) if is_reversed else text


def _meant_bracket(found: re.Match[str]) -> str:
    return ("()" if found[0] in "()" else "[]")[not found["opens"]]
