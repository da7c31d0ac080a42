"""A page's Markdown cut at its headings."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from sitefold._model.document import Heading
from sitefold._model.routes import with_anchor

LONGEST_LABEL = 500
"""Where a title or heading is cut when it labels passages, since each of them repeats it."""

# Fences are matched only to be stepped over: a "#" line inside one is code.
_HEADING_OR_FENCE = re.compile(
    r"\n(?:(?P<marks>#{1,6})(?:[ \t]+(?P<text>.*))?$"
    r"|(?P<fence>`{3,}+(?!.*`)|~{3,}+).*(?:\n(?! {0,3}(?P=fence)[`~]*[ \t]*$).*)*+(?:\n.*)?)",
    re.MULTILINE,
)
_NUMBERING = re.compile(
    r"^(?:[^\W\d]+\s(?:\d+|[IVX]+|[A-Z])\.|(?:[A-Z]\.)?(?:\d+\.)+\d*|第\s?\d+\s?[章节節])\s+"
)
_INLINE_SYNTAX = re.compile(r"\]\([^()\s]*\)|[\[`*]|\\(?=\W|_)")


class Section(NamedTuple):
    """A heading and the text up to the next heading of any level."""

    start: int
    body_start: int
    end: int
    level: int
    path: tuple[str, ...]
    """The headings from the page's title down to this one."""
    anchor: str | None
    """Its own anchor or, failing that, the nearest enclosing heading's."""
    heading: int | None
    """Index into the page's `headings`."""


class _HeadingLine(NamedTuple):
    start: int
    end: int
    level: int
    source: str


def read_sections(markdown: str, headings: Sequence[Heading]) -> list[Section]:
    """Sections that together cover all of `markdown`. `headings` lends plain text and anchors."""
    lines = _heading_lines(markdown)
    starts = [line.start for line in lines] + [len(markdown)]
    sections = [Section(0, 0, starts[0], 0, (), None, None)] if starts[0] else []
    enclosing: list[Section] = []
    for line, end, index in zip(lines, starts[1:], _pair(lines, headings), strict=True):
        while enclosing and enclosing[-1].level >= line.level:
            enclosing.pop()
        path, anchor = (enclosing[-1].path, enclosing[-1].anchor) if enclosing else ((), None)
        if index is None:
            path += (_plain(line.source[:LONGEST_LABEL]),)
        else:
            path += (headings[index].text[:LONGEST_LABEL],)
            anchor = headings[index].anchor or anchor
        sections.append(Section(line.start, line.end, end, line.level, path, anchor, index))
        enclosing.append(sections[-1])
    return sections


def with_text(markdown: str, sections: list[Section]) -> Iterator[tuple[Section, str]]:
    """Sections and their text. A heading with nothing under it opens the next section's text."""
    start = 0
    for section in sections:
        if section is sections[-1] or markdown[section.body_start : section.end].strip():
            yield section, markdown[start : section.end]
            start = section.end


def unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", heading)


def cite(url: str, anchor: str | None) -> str:
    return with_anchor(url, quote(anchor, safe="!$&'()*+,;=:@/?")) if anchor else url


def _heading_lines(markdown: str) -> list[_HeadingLine]:
    # The added newline lets the pattern start with a literal, which is searched for fastest.
    return [
        _HeadingLine(match.start(), match.end() - 1, len(match["marks"]), match["text"] or "")
        for match in _HEADING_OR_FENCE.finditer("\n" + markdown)
        if match["marks"]
    ]


def _pair(lines: list[_HeadingLine], headings: Sequence[Heading]) -> Iterator[int | None]:
    """Each line's index in `headings`: by position if the two agree, else by text."""
    if [line.level for line in lines] == [heading.level for heading in headings]:
        yield from range(len(lines))
        return
    unused: dict[str, list[int]] = {}
    for index in reversed(range(len(headings))):
        unused.setdefault(headings[index].text, []).append(index)
    for line in lines:
        indexes = unused.get(_plain(line.source))
        yield indexes.pop() if indexes else None


def _plain(source: str) -> str:
    return _INLINE_SYNTAX.sub("", source).strip()
