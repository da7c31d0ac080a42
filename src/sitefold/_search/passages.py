"""A page as passages that each lie within one section and can be cited."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sitefold._model.document import Definition, Heading
from sitefold._search.definitions import Place, by_section, locate, shares_text
from sitefold._search.sections import Section, read_sections, with_text
from sitefold._search.splitting import split_markdown

_SEARCH_PASSAGE_CHARACTERS = 1600


class Passage(NamedTuple):
    section: Section
    opens_section: bool
    anchor: str | None
    """That of the nearest heading or definition at or above its start."""
    definitions: list[Definition]
    text: str


def chunk_passages(
    markdown: str, headings: Sequence[Heading], definitions: Sequence[Definition], limit: int
) -> Iterator[Passage]:
    """Whole sections, cut only where one passes the limit."""
    defined = by_section(definitions)
    for section, text in with_text(markdown, read_sections(markdown, headings)):
        parts = split_markdown(text, limit)
        yield from _passages(section, parts, locate(parts, defined.get(section.heading, ())))


def search_passages(
    markdown: str, headings: Sequence[Heading], definitions: Sequence[Definition]
) -> Iterator[Passage]:
    """Every heading and definition starts a passage, so that a hit opens with what was sought."""
    defined = by_section(definitions)
    for section, text in with_text(markdown, read_sections(markdown, headings)):
        own = defined.get(section.heading, [])
        cuts = [0, *_definition_starts(text, own), len(text)]
        parts = [
            part
            for start, end in pairwise(cuts)
            for part in split_markdown(text[start:end], _SEARCH_PASSAGE_CHARACTERS)
        ]
        yield from _passages(section, parts, locate(parts, own))


def _definition_starts(text: str, definitions: Sequence[Definition]) -> Iterator[int]:
    previous = 0
    for _, offset, _ in locate([text], definitions):
        if offset and not shares_text(text, previous, offset):
            yield offset
        previous = offset or previous


def _passages(section: Section, parts: list[str], places: list[Place]) -> Iterator[Passage]:
    by_part: list[list[Place]] = [[] for _ in parts]
    for place in places:
        by_part[place.text].append(place)
    anchor = section.anchor
    for number, (text, own) in enumerate(zip(parts, by_part, strict=True)):
        terms = [place for place in own if place.offset is not None and place.definition.anchor]
        if terms and terms[0].offset == 0:
            anchor = terms[0].definition.anchor
        yield Passage(section, number == 0, anchor, [place.definition for place in own], text)
        if terms:
            anchor = terms[-1].definition.anchor
