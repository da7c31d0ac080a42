"""The terms that a query asks for."""

import unicodedata
from typing import NamedTuple

from sitefold._search.terms import OPERATOR, UNSPACED, stems, symbols, words

_MOST_TERMS = 24
_FILLER = """a about an and any are as at be by can could did do does for from how i if in into is
    it its me my of on or should that the their there this to was way we were what when where which
    who why will with would you your"""
_FILLER_WORDS = frozenset(f"{_FILLER} {_FILLER.title()}".split())
"""Stop words. Not in capitals, where they are keywords, as in ORDER BY."""
_CHATTER = """am been being but cant doesnt dont get getting had has have having im isnt just make
    making need not possible so some someone something than them then these they those trying use
    used using want whats wont best better easiest easy efficient efficiently elegant fastest simple
    simplest proper properly correct correctly good ways work works working another certain specific
    specified given particular based via without vs one help problem issue"""
CHATTER_WORDS = _FILLER_WORDS | frozenset(f"{_CHATTER} {_CHATTER.title()}".split())
"""Stop words for a question, as in "best way to get"."""


class Query(NamedTuple):
    sequence: list[str]
    """The stems of its words, in order and without stop words."""
    terms: list[str]
    """Those stems and any symbols, such as --force, once each."""
    required: list[str]
    """The parts of a query that is one name, such as os.path.join."""
    is_question: bool


def parse_query(text: str, *, is_question: bool) -> Query:
    text = unicodedata.normalize("NFKC", text)
    pieces = UNSPACED.sub(r" \g<0> ", text).replace("’", "'").split()
    kept = _without_stop_words(pieces, is_question=is_question)
    sequence = stems(words(" ".join(word.removesuffix("'s") for word in kept)))[:_MOST_TERMS]
    operators = [f"`{word}`" for word in text.replace("`", " ").split() if OPERATOR.fullmatch(word)]
    spellings = symbols(" ".join([text, *operators]))[:_MOST_TERMS]
    is_one_name = len(pieces) == 1 and not UNSPACED.search(text)
    terms = list(dict.fromkeys([*sequence, *spellings]))
    return Query(sequence, terms, sequence if is_one_name else [], is_question)


def _without_stop_words(pieces: list[str], *, is_question: bool) -> list[str]:
    """A query that is all stop words keeps them."""
    bare = [piece.strip("?!,.;:") for piece in pieces]
    # Without its punctuation, C++ or __init__ is another word.
    plain = [word for word in bare if len(words(word)) > bool(symbols(word))]
    for stop_words in (CHATTER_WORDS, _FILLER_WORDS) if is_question else (_FILLER_WORDS,):
        if kept := [word for word in plain if word.replace("'", "") not in stop_words]:
            return kept
    return plain
