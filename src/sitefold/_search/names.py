"""The names by which a place in the text is looked up, and the names that a query asks for."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from sitefold._search.sections import unnumbered

_ARGUMENTS = re.compile(r"(?<=\w)\s?\(.*")
_QUALIFIER = re.compile(r"(?<=\w)(?:\.|::|#)(?=[^\W\d])")
_SUBTITLE = re.compile(r"\s[—–|-]+\s|:\s")
_IDENTIFIER = re.compile(r"--?\w.*|.*(?:[_(]|\w\.\w|[a-z][A-Z]).*")
_LONGEST = 200


class Name(NamedTuple):
    spelling: str
    strength: float

    @property
    def key(self) -> str:
        return self.spelling.casefold()


def defined_names(name: str) -> Iterator[Name]:
    """`os.path.join(a)` answers to os.path.join and, less surely, to path.join and join."""
    name = _bare(name)
    yield Name(name, 1.0)
    if " " not in name:
        for qualifier in _QUALIFIER.finditer(name):
            yield Name(name[qualifier.end() :], 0.9)


def heading_names(heading: str, *, is_title: bool) -> Iterator[Name]:
    """ "9.1. json — JSON encoder" answers to itself without the number, and to either half."""
    heading = unnumbered(heading)
    halves = _SUBTITLE.split(heading, maxsplit=1)
    for text in dict.fromkeys([heading, *halves]):
        for name in defined_names(text):
            yield Name(name.spelling, name.strength * (1.3 if is_title else 0.7))


def asked_names(query: str) -> Iterator[Name]:
    """The whole query and, less surely, each identifier in it."""
    yield Name(_bare(query), 1.0)
    words = query.split()
    for word in words if len(words) > 1 else ():
        if _IDENTIFIER.fullmatch(word):
            yield Name(_bare(word.strip("?!,.;:\"'")), 0.3)


def _bare(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text[:_LONGEST]).replace("`", "").split())
    return _ARGUMENTS.sub("", text)
