"""The names that headings and definitions are found by, and the names in a query."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from sitefold._search.sections import unnumbered

_ARGUMENTS = re.compile(r"(?<=\w)\s?\(.*")
_QUALIFIER = re.compile(r"(?<=\w)(?:\.|::|#)(?=[^\W\d])")
_SUBTITLE = re.compile(r"\s[—–|-]+\s|:\s")
_IDENTIFIER = re.compile(r"--?\w.*|.*(?:[_(]|\w\.\w|[a-z][A-Z]).*")
_PLURAL = re.compile(r"(?<=[a-z]{3})s$")
_UNQUALIFIED = 0.8
_PART_OF_QUERY = 0.3
_LONGEST = 200
_MOST_WORDS = 20
_SHORT_HEADING_WORDS = 3
_WORD_OF_HEADING = 0.7


class Name(NamedTuple):
    spelling: str
    strength: float

    @property
    def key(self) -> str:
        """Without letter case or a plural ending, so that "tablespace" finds "Tablespaces"."""
        return _PLURAL.sub("", self.spelling.casefold())


def defined_names(name: str, strength: float) -> Iterator[Name]:
    """`os.path.join(a)` is found by os.path.join and, more weakly, by path.join and join."""
    name = _bare(name)
    yield Name(name, strength)
    if " " not in name:
        for qualifier in _QUALIFIER.finditer(name):
            yield Name(name[qualifier.end() :], strength * _UNQUALIFIED)


def heading_names(heading: str, strength: float, markdown: str) -> Iterator[Name]:
    """The heading without its number, and either half of one like "json — JSON encoder"."""
    heading = unnumbered(heading)
    halves = _SUBTITLE.split(heading, maxsplit=1)
    for text in dict.fromkeys([heading, *halves]):
        yield from defined_names(text, strength)
    # "AllowOverride Directive" and "The `for` statement" each define one word.
    words = heading.split()
    code = [w for w in words if _IDENTIFIER.fullmatch(w) or f"`{w}`" in markdown.partition("\n")[0]]
    if len(code) == 1 and 1 < len(words) <= _SHORT_HEADING_WORDS:
        yield from defined_names(code[0], _WORD_OF_HEADING)


def asked_names(query: str) -> Iterator[Name]:
    """The whole query and, more weakly, its last component and each identifier in it."""
    whole = _bare(query)
    yield Name(whole, 1.0)
    if " " not in whole and (last := _QUALIFIER.split(whole)[-1]) != whole:
        yield Name(last, _PART_OF_QUERY)
    for word in query.split()[:_MOST_WORDS]:
        if word != query and _IDENTIFIER.fullmatch(word):
            yield Name(_bare(word.strip("?!,.;:\"'")), _PART_OF_QUERY)


def _bare(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text[:_LONGEST]).replace("`", "").split())
    return _ARGUMENTS.sub("", text)
