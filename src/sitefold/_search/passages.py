"""Cuts a page into citable passages, each within one section and without link addresses."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from textwrap import dedent
from typing import NamedTuple

from sitefold._formats.unlinked import LinkText, unlink
from sitefold._model.document import Definition, every_anchor
from sitefold._model.page import Page
from sitefold._model.places import Extent
from sitefold._search.parsed_page import ParsedPage
from sitefold._search.sections import Section, citable, read_sections
from sitefold._search.splitting import FRAMING, split_markdown

_CONTENT = re.compile(f"[^{FRAMING}]")
_SIGNATURE = re.compile(r"^`([^(`\n]++)[(`]", re.MULTILINE)
_START = itemgetter(0)


class Passage(NamedTuple):
    start: int
    end: int
    """Its range in `PageText.text`."""
    anchor: str | None
    """The anchor of the nearest heading or definition at or above its start."""
    text: str


class PageText:
    """A page's Markdown without link addresses, and the offsets of its parts in that text."""

    def __init__(self, parsed: ParsedPage, without: Sequence[Extent]) -> None:
        self._page = page = parsed.page
        unlinked = unlink(parsed.markdown, without)
        self.text, self._links, self._moved = unlinked.text, unlinked.links, unlinked.moved
        self.sections = [
            Section(self._moved(start), self._moved(body), self._moved(end), level, path, anchor)
            for start, body, end, level, path, anchor in read_sections(page)
        ]
        starts = map(self._moved, _definition_starts(page))
        self._definitions = sorted(zip(starts, page.definitions, strict=False), key=_START)
        self._cited = [(at, term.anchor) for at, term in self._definitions if citable(term.anchor)]
        self._other_anchors = [(self._moved(at), name) for name, at, _ in page.places.anchors]

    def sections_with_text(self) -> Iterator[tuple[Section, list[Section]]]:
        """Each section that has text, with the empty sections directly before it."""
        empty: list[Section] = []
        present = [section for section in self.sections if section.end > section.start]
        for section in present:
            if section is present[-1] or self.text[section.body_start : section.end].strip():
                yield section, empty
                empty = []
            else:
                empty.append(section)

    def passages(self, section: Section, start: int, end: int, tokens: int) -> Iterator[Passage]:
        """`text[start:end]`, which ends in the section, in passages of at most `tokens`."""
        parts = split_markdown(self.text[start:end], tokens)
        ends = [*(start + part.end for part in parts[:-1]), end]
        for part, (first, last) in zip(parts, pairwise([start, *ends]), strict=False):
            yield Passage(first, last, self._anchor(section, first), part.text)

    def entries(self, section: Section, start: int, tokens: int) -> Iterator[Passage]:
        """For search: `passages` up to the section's end, also cut before each definition."""
        cuts, previous = [start], section.start
        for at, _ in self._defined(section.body_start, section.end):
            # Terms that share a description stay together, and with a heading right above them.
            between = self.text[previous:at].strip()
            if "\n" in between or (between.endswith("|") and previous > section.start):
                cuts.append(at)
            previous = at
        for first, last in pairwise([*cuts, section.end]):
            for passage in self.passages(section, first, last, tokens):
                yield passage._replace(text=dedent(passage.text))

    def definitions(self, passage: Passage) -> list[Definition]:
        return [definition for _, definition in self._defined(passage.start, passage.end)]

    def links(self, start: int, end: int) -> list[LinkText]:
        first, last = (bisect_left(self._links, at, key=itemgetter(1)) for at in (start, end))
        return self._links[first:last]

    def anchors(self) -> dict[str, int]:
        """Where each fragment of the page leads."""
        page = self._page
        found = every_anchor(page.headings, page.definitions, page.places)
        return {name: self._moved(start) for name, (start, _) in found.items()}

    def _defined(self, start: int, end: int) -> list[tuple[int, Definition]]:
        first, last = (bisect_left(self._definitions, at, key=_START) for at in (start, end))
        return self._definitions[first:last]

    def _anchor(self, section: Section, start: int) -> str | None:
        content = _CONTENT.search(self.text, start)
        here = content.start() if content else start
        if above := bisect_right(self._cited, here, key=_START):
            at = self._cited[above - 1][0]
            if at >= section.body_start:
                return self._cited[bisect_left(self._cited, at, key=_START)][1]
        above = bisect_right(self._other_anchors, here, key=_START)
        return section.anchor or (self._other_anchors[above - 1][1] if above else None)


def _definition_starts(page: Page) -> Iterator[int]:
    """A page stored by 0.1.0 gives only a definition's section, so look for its signature there."""
    headings = {start for start, _ in page.places.headings}
    is_needed = any(start in headings for start, _ in page.places.definitions)
    signatures = _signatures(page.markdown) if is_needed else {}
    for (start, end), term in zip(page.places.definitions, page.definitions, strict=False):
        lines = signatures.get(term.name.rpartition(".")[2], []) if start in headings else []
        following = bisect_left(lines, start)
        yield lines[following] if following < bisect_left(lines, end) else start


def _signatures(markdown: str) -> dict[str, list[int]]:
    """Where the lines that open with code start, by the name that each would define."""
    lines: dict[str, list[int]] = {}
    for found in _SIGNATURE.finditer(markdown):
        words = found[1].rpartition(".")[2]
        for name in {words, words.rpartition(" ")[2]}:
            lines.setdefault(name, []).append(found.start())
    return lines
