"""Parts of a page for a reader with a token budget: a section, and the next stretch."""

import re
from collections.abc import Callable
from typing import NamedTuple
from zlib import crc32

from sitefold._model.document import Definition
from sitefold._model.errors import UsageError
from sitefold._model.page import Page
from sitefold._search.definitions import Place, by_section, locate, shares_text
from sitefold._search.sections import Section, read_sections, unnumbered
from sitefold._search.splitting import split_markdown

_CURSOR = re.compile(r"(?P<part>\d{1,9})-(?P<limit>[1-9]\d{1,8})-(?P<check>[0-9a-f]{8})")


class Excerpt(NamedTuple):
    text: str
    anchor: str | None


class Stretch(NamedTuple):
    text: str
    number: int
    total: int
    next_cursor: str | None


def find_section(page: Page, name: str) -> Excerpt | None:
    """The section with that anchor or heading, and its subsections, or that definition."""
    sections = read_sections(page.markdown, page.headings)
    for section in sections:
        if section.heading is not None and page.headings[section.heading].anchor == name:
            return _with_subsections(page, sections, section)
    if entry := _definition(page, sections, lambda term: name in (term.anchor, term.name)):
        return entry
    for same in (str.strip, _plain):
        for section in sections:
            if section.path and same(section.path[-1]) == same(name):
                return _with_subsections(page, sections, section)
    # A page shows `put(job)` where it defines `jobs.Queue.put`.
    ending = f".{name.strip('`').partition('(')[0]}"
    return _definition(page, sections, lambda term: f".{term.name}".endswith(ending))


def section_end(sections: list[Section], index: int) -> int:
    """Where the section at `index` ends, with all that is under it."""
    level = sections[index].level
    after = (sections[n] for n in range(index + 1, len(sections)))
    return next((other.start for other in after if other.level <= level), sections[-1].end)


def stretch(text: str, limit: int, cursor: str) -> Stretch:
    """The first part of the text, or the one that an earlier call's cursor points to."""
    check = f"{crc32(text.encode()):08x}"
    number = 0
    if cursor:
        match = _CURSOR.fullmatch(cursor.strip())
        if not match or match["check"] != check:
            raise UsageError(
                "The cursor is not for this text, or the page has changed. Give the same url and"
                " section as before, or leave the cursor out to start again."
            )
        number, limit = int(match["part"]), int(match["limit"])
    parts = split_markdown(text, limit) or [""]
    number = min(number, len(parts) - 1)
    following = f"{number + 1}-{limit}-{check}" if number + 1 < len(parts) else None
    return Stretch(parts[number], number + 1, len(parts), following)


def _with_subsections(page: Page, sections: list[Section], section: Section) -> Excerpt:
    end = section_end(sections, sections.index(section))
    return Excerpt(page.markdown[section.start : end], section.anchor)


def _definition(
    page: Page, sections: list[Section], is_wanted: Callable[[Definition], bool]
) -> Excerpt | None:
    defined = by_section(page.definitions)
    for section in sections:
        text = page.markdown[section.start : section.end]
        places = locate([text], defined.get(section.heading, ()))
        for index, (_, _, definition) in enumerate(places):
            if is_wanted(definition):
                return Excerpt(_entry(text, *places[index:]), definition.anchor or section.anchor)
    return None


def _entry(text: str, own: Place, *later: Place) -> str:
    """A definition with its members, up to the next one that has an anchor of its own."""
    if own.offset is None:
        return text
    start = last_term = own.offset
    for _, offset, other in later:
        if offset is None:
            continue
        is_member = not other.anchor or other.name.startswith(f"{own.definition.name}.")
        if not is_member and not shares_text(text, last_term, offset):
            return text[start:offset]
        last_term = offset
    return text[start:]


def _plain(heading: str) -> str:
    return unnumbered(" ".join(heading.replace("`", "").lstrip("# ").split())).casefold()
