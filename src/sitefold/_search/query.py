"""The terms that a query asks for."""

import unicodedata
from typing import NamedTuple

from sitefold._search.terms import OPERATOR, UNSPACED, stems, symbols, words

_MOST_TERMS = 24
_FILLER = """a about an and any are as at be by can could did do does for from how i if in into is
    it its me my of on or should that the their there this to was way we were what when where which
    who why will with would you your"""
_FILLER_WORDS = frozenset(f"{_FILLER} {_FILLER.title()}".split())
"""In capitals they are keywords, as in ORDER BY."""
_CHATTER = """am been being but cant doesnt dont get getting had has have having im isnt just make
    making need not possible so some someone something than them then these they those trying use
    used using want whats wont best better easiest easy efficient efficiently elegant fastest simple
    simplest proper properly correct correctly good ways work works working another certain specific
    specified given particular based via without vs one help problem issue"""
CHATTER_WORDS = _FILLER_WORDS | frozenset(f"{_CHATTER} {_CHATTER.title()}".split())
"""What people say around the subject of a question."""


class Query(NamedTuple):
    sequence: list[str]
    """The stems of the telling words, in order."""
    terms: list[str]
    """Those and the spellings that count, once each."""
    required: list[str]
    """The parts of a query that is one name, such as os.path.join."""
    is_question: bool


def parse_query(text: str, *, is_question: bool) -> Query:
    text = unicodedata.normalize("NFKC", text)
    pieces = UNSPACED.sub(r" \g<0> ", text).replace("’", "'").split()
    units = [piece.strip("?!,.;:") for piece in pieces]
    # Without its punctuation, C++ or __init__ is another word.
    units = [unit for unit in units if len(words(unit)) > bool(symbols(unit))]
    ignored = (CHATTER_WORDS, _FILLER_WORDS) if is_question else (_FILLER_WORDS,)
    choices = ([unit for unit in units if unit.replace("'", "") not in idle] for idle in ignored)
    telling = next(filter(None, choices), units)
    sequence = stems(words(" ".join(unit.removesuffix("'s") for unit in telling)))[:_MOST_TERMS]
    operators = [f"`{word}`" for word in text.replace("`", " ").split() if OPERATOR.fullmatch(word)]
    spellings = symbols(" ".join([text, *operators]))[:_MOST_TERMS]
    is_one_name = len(pieces) == 1 and not UNSPACED.search(text)
    terms = list(dict.fromkeys([*sequence, *spellings]))
    return Query(sequence, terms, sequence if is_one_name else [], is_question)
