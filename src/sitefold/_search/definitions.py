"""Where in a section's Markdown its definitions stand."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sitefold._model.document import Definition

TERM = r"\[?(?:`|\*\*).*[`*)\]] *$"
"""A line that is all signature or bold term, as extraction writes the head of a definition."""

_TERM_LINE = re.compile(rf"\n[> ]*+{TERM}", re.MULTILINE)
_WORD_CHARACTER = re.compile(r"\w")
# These keep the time linear when names are not found.
_LOOKAHEAD = 200
_LONGEST_TERM = 500
_LONGEST_PART = 5000


class Place(NamedTuple):
    text: int
    """Index into the texts that were searched."""
    offset: int | None
    """Where its term's line starts. None for a name defined in running text or a table."""
    definition: Definition


def by_section(definitions: Sequence[Definition]) -> dict[int | None, list[Definition]]:
    sections: dict[int | None, list[Definition]] = {}
    for definition in definitions:
        sections.setdefault(definition.section, []).append(definition)
    return sections


def locate(texts: Sequence[str], definitions: Sequence[Definition]) -> list[Place]:
    """The place of each of a section's definitions in the consecutive parts of that section."""
    if not definitions:
        return []
    lines = [
        (number, match.start(), match[0][:_LONGEST_TERM].replace("\\", ""))
        for number, text in enumerate(texts)
        for match in _TERM_LINE.finditer("\n" + text)
    ]
    places: list[Place] = []
    line = text = 0
    for definition in definitions:
        name = (definition.name.rpartition(".")[2] or definition.name).replace("\\", "")
        # The names on one line share an anchor; the next anchor is on a later line.
        is_alias = places and places[-1].definition.anchor == definition.anchor
        first = line - 1 if is_alias and line else line
        ahead = range(first, min(first + _LOOKAHEAD, len(lines)))
        holding = (n for n in ahead if name in lines[n][2] and _names(lines[n][2], name))
        if (found := next(holding, None)) is not None:
            line, (text, offset, _) = found + 1, lines[found]
            places.append(Place(text, offset, definition))
        else:
            ahead = range(text, min(text + _LOOKAHEAD, len(texts)))
            text = next((n for n in ahead if f"`{name}" in texts[n][:_LONGEST_PART]), text)
            places.append(Place(text, None, definition))
    return places


def shares_text(text: str, start: int, term: int) -> bool:
    """Whether only one line, a term or a heading, lies between `start` and this term."""
    return "\n" not in text[start:term].strip()


def _names(line: str, name: str) -> bool:
    """Whether the line holds the name as a whole word."""
    at = line.find(name)
    while at >= 0 and _WORD_CHARACTER.search(line[at - 1] + line[at + len(name) :][:1]):
        at = line.find(name, at + 1)
    return at >= 0
