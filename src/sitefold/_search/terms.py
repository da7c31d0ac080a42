"""How text becomes the terms of the index.

Words lose their case and accents, and English its endings. Scripts written without spaces become
overlapping pairs of characters, and spellings whose punctuation matters (`--max-depth`, `C++`,
`__init__`, `->>`) each get a term of their own.
"""

import re
import unicodedata
from itertools import pairwise
from zlib import crc32

from Stemmer import Stemmer  # type: ignore[import-not-found]

from sitefold._model.scripts import BURMESE_AND_KHMER, CJK_LETTERS, THAI_AND_LAO

OPERATOR = re.compile(r"[!-/:-@\[-^{-~]{1,4}")
UNSPACED = re.compile(f"[{THAI_AND_LAO}{BURMESE_AND_KHMER}{CJK_LETTERS}]+")

_SYMBOL = re.compile(
    r"(?<![\w-])(?:--?[a-z][\w-]*+|[a-z]++(?:\+\+|#(?!\w))|(?=[a-z0-9]*+_)\w++)"
    rf"|(?<=`){OPERATOR.pattern}(?=`)",
    re.ASCII | re.IGNORECASE,
)
_UNSEEN = re.compile(r"\\(?=[\W_])|</?(?:br|sup|sub)>")
# The vowel signs of Hebrew, Arabic, Indic and South-East Asian scripts are parts of words.
_WORD = re.compile(
    r"[\w\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0eff\u1000-\u109f\u1780-\u17d3]+"
)
_ACCENTS = re.compile("[\u0300-\u036f]+")
_ASCII_WORDS = "".join(c.lower() if c.isalnum() else " " for c in map(chr, range(128)))
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def readable(markdown: str) -> str:
    """The Markdown without escapes and the tags inside table cells, which no reader sees."""
    return _UNSEEN.sub(lambda found: "" if found[0] == "\\" else " ", markdown)


def words(text: str) -> list[str]:
    """In order, not yet stemmed."""
    if text.isascii():
        return text.translate(_ASCII_WORDS).split()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold().replace("_", " ")
    return _WORD.findall(UNSPACED.sub(_spaced_pairs, unicodedata.normalize("NFC", plain)))


def name_words(name: str) -> list[str]:
    """A name's words, and the parts of those in camel case."""
    parts = _HUMP.sub(" ", name)
    return words(name if parts == name else f"{name} {parts}")


def symbols(text: str) -> list[str]:
    # The "$" stops the stemmer from changing it; -v and -V are different options.
    return [f"{found if found[0] == '-' else found.lower()}$" for found in _SYMBOL.findall(text)]


def lone_characters(text: str) -> list[str]:
    """One character can be a word where there are no spaces."""
    return [] if text.isascii() else list(dict.fromkeys("".join(UNSPACED.findall(text))))


def stems(plain: list[str]) -> list[str]:
    stemmed: list[str] = Stemmer("english", 0).stemWords(plain)
    return stemmed


def fingerprint(stem: str) -> int:
    """A 16-bit hash, never 0, for finding adjacent words in a passage."""
    return crc32(stem.encode()) % 0xFFFF + 1


def _spaced_pairs(run: re.Match[str]) -> str:
    return f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} "
