"""Splits the links of an llms.txt among files that each fit in an agent's context."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from posixpath import commonpath, dirname
from typing import NamedTuple

from sitefold._formats.llms_txt import link_line, notes_tail
from sitefold._formats.markdown import escape_inline
from sitefold._model.errors import UsageError
from sitefold._model.files import is_device_name
from sitefold._model.text import shorten
from sitefold._publish.llms.blocks import MAX_NOTES, MAX_TITLE, Block, Row, notes_for

MAX_CHARACTERS = 50_000
# When a site needs section indexes, a section this small still stays in the root.
MAX_INLINE_PAGES = 8
# Descriptions are shortened in these steps, so that one level of indexes can list a huge site.
NOTES_LENGTHS = (MAX_NOTES, 200, 120, 60, 0)
INDEX_NOTES_LENGTHS = (MAX_NOTES, 500, 250, 120, 60, 0)

# No index's link in the root is shorter than this, so a plan with more indexes cannot fit.
_MAX_INDEXES = MAX_CHARACTERS // 40
_MAX_LEVELS = 5
_SPLIT_NOTE = "A link to an llms.txt leads to a section's index, which lists its pages."
# For measuring links: they are as long from here as from any index in a folder of its own.
_OWN_FOLDER = "\0/llms.txt"


class _Index(NamedTuple):
    title: str
    path: str
    blocks: list[Block]
    notes_length: int
    pages: int


class _Plan(NamedTuple):
    root: list[Block]
    indexes: list[_Index]


@dataclass(frozen=True, kw_only=True)
class LlmsLayout:
    title: str
    introduction: str
    """Markdown between the title and the first section."""
    root: str
    href: Callable[[str, str], str]
    """The link to a row's target from the file at a path."""
    is_free: Callable[[str], bool]
    description: Callable[[str], str]
    """A page's description, by its URL."""
    spare_folder: str = ""
    """Where the folders of section indexes are made."""
    signature: str = ""
    """A line for the introduction of every file."""
    last_blocks: Sequence[Block] = ()
    """What the root ends with, however the rest is split."""

    def files(self, sections: Sequence[list[Block]]) -> Iterator[tuple[str, str]]:
        """Path and text of each file, the root last."""
        blocks = list(chain.from_iterable(sections))
        if whole := self._root_text(blocks, self.introduction):
            yield self.root, whole
            return
        introduction = f"{self.introduction}\n\n{_SPLIT_NOTE}"
        for plan in self._plans(sections, blocks):
            for length in INDEX_NOTES_LENGTHS:
                if root := self._root_text(_with_index_notes(plan, length), introduction):
                    yield from (
                        (index.path, _text(self._index_lines(index))) for index in plan.indexes
                    )
                    yield self.root, root
                    return
        raise UsageError("The base URL is too long for an llms.txt to hold. Give a shorter one.")

    def _plans(self, sections: Sequence[list[Block]], blocks: list[Block]) -> Iterator[_Plan]:
        """Ways to split the index, each with a smaller root than the last."""
        folders = _folder_sizes(row.target for block in blocks for row in block.rows)
        if len(sections) < _MAX_INDEXES:
            yield self._by_section(sections, _Names(folders, self.is_free, self.spare_folder))
        for length in NOTES_LENGTHS:
            names = _Names(folders, self.is_free, self.spare_folder)
            yield _listing(self._indexes(blocks, length, names, "part"), [])
        # Past what one level can list, descriptions come back and the indexes get indexes.
        names = _Names(folders, self.is_free, self.spare_folder)
        plan = _listing(self._indexes(blocks, MAX_NOTES, names, "part"), [])
        for _ in range(_MAX_LEVELS):
            level = self._indexes(plan.root, NOTES_LENGTHS[1], names, "parts", plan.indexes)
            plan = _listing(level, plan.indexes)
            yield plan

    def _by_section(self, sections: Sequence[list[Block]], names: "_Names") -> _Plan:
        plan = _Plan([], [])
        for blocks in sections:
            title, rows = blocks[0].section, [row for block in blocks for row in block.rows]
            if len(rows) > MAX_INLINE_PAGES:
                folder = commonpath(list({dirname(row.target) for row in rows}))
                index = _Index(title, f"{folder}/llms.txt", blocks, MAX_NOTES, len(rows))
                # An llms.txt covers its whole folder, so the section must have all pages there.
                if names.claim(folder, len(rows)) and _if_fits(self._index_lines(index)):
                    indexes = [index]
                else:
                    indexes = self._indexes(blocks, MAX_NOTES, names, title)
                plan.indexes.extend(indexes)
                rows = list(map(_index_row, indexes))
            plan.root.append(Block(title, "", rows))
        return plan

    def _indexes(
        self,
        blocks: list[Block],
        notes_length: int,
        names: "_Names",
        stem: str,
        below: Sequence[_Index] = (),
    ) -> list[_Index]:
        pages = {index.path: index.pages for index in below}
        parts = list(self._packed(blocks, notes_length))
        spans = [" to ".join(dict.fromkeys((part[0].section, part[-1].section))) for part in parts]
        totals, seen = Counter(spans), Counter[str]()
        indexes = []
        for number, (part, span) in enumerate(zip(parts, spans, strict=True), 1):
            seen[span] += 1
            title = f"{span} ({seen[span]} of {totals[span]})" if totals[span] > 1 else span
            path = names.new(stem, number if len(parts) > 1 else None)
            size = sum(pages.get(row.target, 1) for block in part for row in block.rows)
            indexes.append(_Index(title, path, part, notes_length, size))
        return indexes

    def _packed(self, blocks: list[Block], notes_length: int) -> Iterator[list[Block]]:
        """The blocks in parts that fit a file. A small block is not cut in two."""
        longest = "*" * (2 * MAX_TITLE + 30)
        capacity = MAX_CHARACTERS - _size(self._index_head(longest, 10**9, _OWN_FOLDER))
        part: list[Block] = []
        room = capacity
        for block in blocks:
            heading = _size([escape_inline(f"{block.section}: {block.part}"), " " * 30])
            sizes = [self._line_size(row, notes_length) for row in block.rows]
            if room < heading + sum(sizes) <= capacity // 4:
                yield part
                part, room = [], capacity
            rows: list[Row] = []
            for row, size in zip(block.rows, sizes, strict=True):
                if part and size + (0 if rows else heading) > room:
                    yield part
                    part, room, rows = [], capacity, []
                if not rows:
                    part.append(block._replace(rows=rows))
                    room -= heading
                rows.append(row)
                room -= size
        yield part

    def _line_size(self, row: Row, notes_length: int) -> int:
        """At least the size of the row's line, without writing it again for each length."""
        if not row.size:
            row.size = _size([self._line(row, _OWN_FOLDER, MAX_NOTES)])
            row.notes_size = len(self._notes(row))
        return row.size - max(0, row.notes_size - notes_length)

    def _notes(self, row: Row) -> str:
        page = row.notes
        return page if isinstance(page, str) else notes_for(page, self.description(page.url or ""))

    def _root_text(self, blocks: list[Block], introduction: str) -> str | None:
        head = [f"# {escape_inline(self.title)}\n\n{introduction}", *self._signed()]
        listed = chain(blocks, self.last_blocks)
        return _if_fits(chain(head, self._sections(listed, self.root, MAX_NOTES, qualify=True)))

    def _index_lines(self, index: _Index) -> Iterator[str]:
        yield from self._index_head(index.title, index.pages, index.path)
        is_mixed = len({block.section for block in index.blocks}) > 1
        yield from self._sections(index.blocks, index.path, index.notes_length, qualify=is_mixed)

    def _index_head(self, title: str, pages: int, path: str) -> list[str]:
        site, section = escape_inline(self.title), escape_inline(title)
        return [
            f"# {site}: {section}\n",
            f"> An index of {page_count(pages)}, in reading order.\n",
            f"The index of the whole site is `{self.href(self.root, path)}`.",
            *self._signed(),
        ]

    def _signed(self) -> list[str]:
        return ["", self.signature] if self.signature else []

    def _sections(
        self, blocks: Iterable[Block], path: str, notes_length: int, *, qualify: bool
    ) -> Iterator[str]:
        # Parsers keep sections by their headings, so no two may have the same one.
        used: set[str] = set()
        repeats: Counter[str] = Counter()
        for section, part, rows in blocks:
            name = f"{section}: {part}" if qualify and part else part or section
            heading = name = name or "Pages"
            while heading in used:
                repeats[name] += 1
                heading = f"{name} ({repeats[name] + 1})"
            used.add(heading)
            yield f"\n## {escape_inline(heading)}\n"
            yield from (self._line(row, path, notes_length) for row in rows)

    def _line(self, row: Row, path: str, notes_length: int) -> str:
        link = link_line(row.title, self.href(row.target, path))
        return link + notes_tail(shorten(self._notes(row), notes_length))


class _Names:
    """Paths for section indexes."""

    def __init__(
        self, folder_sizes: Counter[str], is_free: Callable[[str], bool], spare_folder: str
    ) -> None:
        self._spare_folder = spare_folder
        self._sizes = folder_sizes
        self._is_free = is_free
        self._taken = {folder.lower() for folder in folder_sizes}

    def claim(self, folder: str, pages: int) -> bool:
        """Whether a section with that many pages has the folder to itself."""
        return self._sizes[folder] == pages and self._is_free(f"{folder}/llms.txt")

    def new(self, title: str, number: int | None) -> str:
        """A path in a folder that holds no page."""
        stem = "-".join(re.findall(r"[a-z0-9]+", title.lower())[:6])[:50] or "section"
        stem += f"-{number}" if number else "-index" if is_device_name(stem) else ""
        stem = self._spare_folder + stem
        folders = chain([stem], (f"{stem}-{repeat}" for repeat in count(2)))
        folder = next(
            name
            for name in folders
            if name.lower() not in self._taken and self._is_free(f"{name}/llms.txt")
        )
        self._taken.add(folder.lower())
        return f"{folder}/llms.txt"


def _folder_sizes(targets: Iterable[str]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for target in targets:
        while "://" not in target and (target := target.rpartition("/")[0]):
            sizes[target] += 1
    return sizes


def _listing(indexes: list[_Index], below: list[_Index]) -> _Plan:
    return _Plan([Block("Contents", "", list(map(_index_row, indexes)))], [*below, *indexes])


def _index_row(index: _Index, length: int = MAX_NOTES) -> Row:
    """Its notes name the sections in the index, or else the groups and the other pages."""
    names: dict[str, None] = {}
    is_mixed = index.blocks[0].section != index.blocks[-1].section
    for section, part, rows in index.blocks:
        if is_mixed or part:
            names[section if is_mixed else part] = None
        else:
            names.update((row.title, None) for row in rows if row.title != section)
    notes = f"Index of {page_count(index.pages)}: {'; '.join(names)}".removesuffix(": ")
    # An agent needs to know where the index ends as much as where it starts.
    ending = f"; {next(reversed(names), '')}"
    if len(notes) > length > 2 * len(ending):
        notes = shorten(notes, length - len(ending)) + ending
    return Row(index.title, index.path, shorten(notes, length))


def _with_index_notes(plan: _Plan, length: int) -> list[Block]:
    links = {index.path: _index_row(index, length) for index in plan.indexes}
    return [
        block._replace(rows=[links.get(row.target, row) for row in block.rows])
        for block in plan.root
    ]


def page_count(number: int) -> str:
    return "1 page" if number == 1 else f"{number:,} pages"


def _size(lines: Iterable[str]) -> int:
    """In UTF-16 units, as JavaScript counts characters; never fewer than Python counts."""
    return sum(len(line.encode("utf-16-le", "surrogatepass")) // 2 + 1 for line in lines)


def _if_fits(lines: Iterable[str]) -> str | None:
    """Their text, or None as soon as it is too long for one file."""
    kept, size = [], 0
    for line in lines:
        if (size := size + _size([line])) >= MAX_CHARACTERS:
            return None
        kept.append(line)
    return _text(kept)


def _text(lines: Iterable[str]) -> str:
    return "\n".join(lines) + "\n"
