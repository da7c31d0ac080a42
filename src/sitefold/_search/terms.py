"""How text and queries become the terms of the full-text index.

FTS5 splits words, folds case and stems English. What it cannot do is done here: scripts written
without spaces become overlapping pairs of characters, and spellings whose punctuation matters
(`--max-depth`, `C++`, `__init__`, `->>`) each get a term of their own.
"""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"

_MAX_QUERY_TERMS = 16
_MAX_QUERY_PHRASES = 6
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f]+)"
)
_OPERATOR = re.compile(r"[!-/:-@\[-^{-~]{1,4}")
_QUALIFIER = re.compile(r"\.(?!\d)|::|#")
_SYMBOL = re.compile(
    r"(?<![\w-])(?:--?[a-z][\w-]*+|[a-z]++(?:\+\+|#(?!\w))|(?=[a-z0-9]*+_)\w++)"
    rf"|(?<=`){_OPERATOR.pattern}(?=`)",
    re.ASCII | re.IGNORECASE,
)
_LINK = re.compile(
    r"\[((?:[^\[\]]|\[\])*+)\]\(((?:[^\s()]++|\([^\s()]*+\))*+)\)|</?(?:br|sup|sub)>"
)
_ESCAPE = re.compile(r"\\(?=[\W_])")
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_FILLER = """a about an and any are as at be by can could did do does for from how i if in into is
    it its me my of on or should that the their there this to was way we were what when where which
    who why will with would you your"""
_FILLER_WORDS = frozenset(f"{_FILLER} {_FILLER.title()}".split())
"""In capitals they are keywords, as in ORDER BY."""


class Query(NamedTuple):
    """Each member is FTS5 syntax: quoted, so that nothing typed can be an operator."""

    terms: tuple[str, ...]
    phrases: tuple[str, ...]
    """Neighbouring terms, which count for more where they stand together."""


def readable(markdown: str) -> str:
    """The Markdown without link destinations and escapes, which no reader sees."""
    return _ESCAPE.sub("", _LINK.sub(lambda link: link[1] or " ", markdown))


def links(markdown: str) -> list[tuple[str, str]]:
    """The text and destination of each link."""
    return [link for link in _LINK.findall(markdown) if link[1]]


def words(text: str) -> str:
    if text.isascii():
        return text
    # A run's last character is kept alone, so that every character starts a term.
    return _UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]))} {run[0][-1]} ", _folded(text))


def name_words(name: str) -> str:
    """A name's words, and the parts of those in camel case."""
    parts = _HUMP.sub(" ", name)
    return words(name if parts == name else f"{name} {parts}")


def symbols(text: str) -> str:
    return " ".join(map(_symbol_term, _SYMBOL.findall(text)))


def parse_query(query: str) -> Query:
    text = _folded(query)
    units = [unit for piece in _UNSPACED.sub(r" \1 ", text).split() for unit in _units(piece)]
    telling = [unit for unit in units if unit not in _FILLER_WORDS] or units
    operators = [
        f"`{word}`" for word in text.replace("`", " ").split() if _OPERATOR.fullmatch(word)
    ]
    terms = [
        *map(_quoted, symbols(" ".join([text, *operators])).split()),
        *map(_quoted, telling),
        *filter(None, map(_all_parts, telling)),
    ]
    phrases = [f"{_quoted(a)} + {_quoted(b)}" for a, b in pairwise(units) if {a, b} <= {*telling}]
    return Query(
        tuple(dict.fromkeys(terms))[:_MAX_QUERY_TERMS],
        tuple(dict.fromkeys(phrases))[:_MAX_QUERY_PHRASES],
    )


def _units(piece: str) -> list[str]:
    if _UNSPACED.fullmatch(piece):
        return _pairs(piece) or [piece]
    word = piece.strip("?!,.;:")
    parts = _WORD.findall(word)
    # Without its punctuation, C++ or __init__ is another word.
    return [word] if len(parts) > 1 or (parts and not _SYMBOL.search(word)) else []


def _all_parts(word: str) -> str | None:
    """`Client.fetch` may stand as `fetch` under the heading Client."""
    parts = [part for part in _QUALIFIER.split(word) if _WORD.search(part)]
    return " AND ".join(map(_quoted, parts[:4])) if len(parts) > 1 else None


def _quoted(unit: str) -> str:
    prefix = "*" if len(unit) == 1 and _UNSPACED.match(unit) else ""
    return '"{}"{}'.format(unit.replace('"', " "), prefix)


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _symbol_term(symbol: str) -> str:
    # The closing digit keeps the stemmer off; -v and -V are different options.
    return f"{(symbol if symbol[0] == '-' else symbol.lower()).encode().hex()}0"
