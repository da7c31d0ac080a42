"""Parts of a page for a reader with a token budget: a section, or the next part of one."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from sitefold._model.document import every_anchor
from sitefold._model.errors import UsageError
from sitefold._model.page import Page
from sitefold._model.places import Extent
from sitefold._search.names import Name, asked_names, heading_names
from sitefold._search.sections import citable, read_sections, unnumbered
from sitefold._search.splitting import split_markdown
from sitefold._search.terms import readable

PATH_MARK = " > "

_CURSOR = re.compile(r"(?P<part>\d{1,9})-(?P<limit>[1-9]\d{1,8})-(?P<check>[0-9a-f]{8})")

_Found = tuple[Extent, str | None]


class Excerpt(NamedTuple):
    extents: list[Extent]
    anchor: str | None


class Stretch(NamedTuple):
    text: str
    number: int
    total: int
    next_cursor: str | None


def find_section(page: Page, name: str) -> Excerpt | None:
    """Find a part of a page with places by its anchor, heading or defined name."""
    if extent := every_anchor(page.headings, page.definitions, page.places).get(name):
        return Excerpt([extent], citable(name))
    for found in _candidates(page, name):
        if found:
            extents, anchors = zip(*found, strict=True)
            enclosing = [s.anchor for s in read_sections(page) if s.start <= extents[0].start]
            return Excerpt(_merged(extents), citable(anchors[0]) or [None, *enclosing][-1])
    return None


def stretch(text: str, tokens: int, cursor: str) -> Stretch:
    """The first part of the text, or the one that an earlier call's cursor points to."""
    check = f"{crc32(text.encode()):08x}"
    number = 0
    if cursor:
        match = _CURSOR.fullmatch(cursor.strip())
        if not match or match["check"] != check:
            raise UsageError(
                "The cursor is not for this text, or the page has changed. Give the same arguments"
                " as before, or leave the cursor out to start again."
            )
        number, tokens = int(match["part"]), int(match["limit"])
    parts = [part.text for part in split_markdown(text, tokens)] or [""]
    number = min(number, len(parts) - 1)
    following = f"{number + 1}-{tokens}-{check}" if number + 1 < len(parts) else None
    return Stretch(parts[number], number + 1, len(parts), following)


def _candidates(page: Page, name: str) -> Iterator[list[_Found]]:
    """The matches of each way to read the name, most exact first. Overloads come together."""
    definitions = list(zip(page.places.definitions, page.definitions, strict=False))
    headings = list(zip(page.places.headings, page.headings, strict=False))

    def defined(test: Callable[[str], bool]) -> list[_Found]:
        return [(extent, term.anchor) for extent, term in definitions if test(term.name)]

    def headed(test: Callable[[str], bool]) -> list[_Found]:
        return [(extent, heading.anchor) for extent, heading in headings if test(heading.text)]

    yield defined(lambda term: term == name)
    yield headed(lambda text: text.strip() == name.strip())[:1]
    yield headed(lambda text: _plain(text) == _plain(name))[:1]
    yield list(islice(_at_path(page, name), 1))
    # A page shows `put(job)` where it defines `jobs.Queue.put`.
    ending = f".{name.strip('`').partition('(')[0].strip()}"
    yield defined(lambda term: f".{term}".endswith(ending))
    # Some manuals define by headings, such as "fs.mkdir(path)" or "AllowOverride Directive".
    asked = next(asked_names(name)).spelling
    yield headed(lambda text: Name(asked, 1) in heading_names(text, 1, ""))
    yield headed(lambda text: asked in dict(heading_names(text, 1, "")))


def _at_path(page: Page, name: str) -> Iterator[_Found]:
    """The headings at the end of a path as search prints it: "Guide > Install > Linux"."""
    asked = [_plain(readable(part)) for part in name.split(PATH_MARK)]
    sections = (section for section in read_sections(page) if section.path)
    for section, extent, heading in zip(
        sections, page.places.headings, page.headings, strict=False
    ):
        path = PATH_MARK.join(section.path).split(PATH_MARK)
        if list(map(_plain, path[-len(asked) :])) == asked:
            yield extent, heading.anchor


def _merged(extents: tuple[Extent, ...]) -> list[Extent]:
    merged: list[Extent] = []
    for extent in sorted(extents):
        if merged and extent.start <= merged[-1].end:
            merged[-1] = Extent(merged[-1].start, max(merged[-1].end, extent.end))
        else:
            merged.append(extent)
    return merged


def _plain(heading: str) -> str:
    return unnumbered(" ".join(heading.replace("`", "").lstrip("# ").split())).casefold()
