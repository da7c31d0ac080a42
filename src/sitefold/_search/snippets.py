"""A one-line excerpt of a passage, for a list of hits."""

import re

from sitefold._model.text import one_line
from sitefold._search.terms import readable

_LENGTH = 240
_CONTEXT = 60
_HEADING_LINES = re.compile(r"\A(?:#+ .*\n+)+(?=.)")
_BLOCK_MARKS = re.compile(r"^(?: *>(?: |$))*(?:\[![A-Z]+\]$| *```.*|\|[-:| ]+\|$)?", re.MULTILINE)


def snippet(markdown: str, query: str) -> str:
    """One line of the passage: its start, or else where the query's longest word appears."""
    text = one_line(readable(_BLOCK_MARKS.sub("", _HEADING_LINES.sub("", markdown))))
    places = (text.lower().find(word) for word in sorted(query.lower().split(), key=len)[::-1])
    found = next((place for place in places if place >= 0), 0)
    start = 0
    if found > _LENGTH - _CONTEXT:
        start = text.find(" ", found - _CONTEXT, found) + 1 or found - _CONTEXT
    end = start + _LENGTH
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
