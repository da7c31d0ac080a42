"""A page's rows to paragraphs, list items and code, which may go on from the page before."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from sitefold._extract.kinds.pdf.aligned_tables import aligned_tables
from sitefold._extract.kinds.pdf.headings import Entry, Flow, looks_like_heading, mark_outlined
from sitefold._extract.kinds.pdf.lines import (
    columns_of,
    ends_in_number,
    has_leaders,
    is_code,
    rows_of,
)
from sitefold._extract.kinds.pdf.model import (
    BROKEN,
    BULLETS,
    MARKER,
    Block,
    Line,
    Page,
    TableRow,
    text_of,
)

_SENTENCE_END = re.compile(r"[.:;!?。][)\"”’]?$")
_CHAPTER_LABEL = re.compile(r"(?i)(?:chapter|appendix|part|kapitel|chapitre|capítulo) \w+")
_FULL_LINE = 45
_MOST_NOTES = 30


class Layout:
    """How a file sets its running text."""

    def __init__(self, pages: Sequence[Page]) -> None:
        sizes, steps = Counter[float](), Counter[float]()
        # Each text counts once, or a deck's footer would outweigh its slides.
        for line in {line.text: line for page in pages for line in page.lines}.values():
            sizes[line.size] += len(line.text) // (10 if line.words[0].font.is_mono else 1)
        self.size = max(sizes, key=sizes.__getitem__, default=10)
        for page in pages:
            for above, line in pairwise(page.lines):
                if len(above.text) > _FULL_LINE and line.size == above.size == self.size:
                    steps[round((line.y - above.y) / self.size, 1)] += 1
        usual = [step for step, _ in steps.most_common(3) if 0.9 < step < 2.6]
        self.leading = usual[0] if usual and steps[usual[0]] > 2 else 1.3

    def is_next(self, above: Line, row: Line) -> bool:
        """Whether no more than the usual space lies between the two."""
        return 0 < row.y - above.y < max(self.leading + 0.2, 1.35) * max(above.size, row.size)


def page_blocks(
    page: Page, tables: dict[Line, Block], entries: Sequence[Entry], layout: Layout
) -> Iterator[list[Block]]:
    """The blocks of each column."""
    flows = [_flow(column, tables) for column in columns_of(page.lines)]
    mark_outlined(flows, entries, page.number, layout.size)
    for flow in flows:
        blocks: list[Block] = []
        for part in _with_aligned_tables(flow, page.number):
            blocks += [part] if isinstance(part, Block) else _blocks(part, page.number, layout)
        yield _with_chapter_labels(blocks)


def _flow(column: list[Line], tables: dict[Line, Block]) -> Flow:
    rows = rows_of(line for line in column if line not in tables)
    ordered = sorted([*rows, *(line for line in column if line in tables)], key=lambda row: row.y)
    return [tables.get(row, row) for row in ordered]


def _with_aligned_tables(flow: Flow, page: int) -> Iterator[Block | list[Line]]:
    """A table of contents stays a list of lines."""
    for part in _grouped(flow):
        if isinstance(part, Block) or sum(map(has_leaders, part)) > 1:
            yield part
        else:
            yield from _grouped(aligned_tables(part, page))


def _grouped(parts: Iterable[Line | Block]) -> Iterator[Block | list[Line]]:
    for is_row, run in groupby(parts, lambda part: isinstance(part, Line)):
        if is_row:
            yield [row for row in run if isinstance(row, Line)]
        else:
            yield from (block for block in run if isinstance(block, Block))


def _blocks(rows: list[Line], page: int, layout: Layout) -> list[Block]:
    edges = _right_edges(rows, layout)
    blocks: list[Block] = []
    for row, edge in zip(rows, edges, strict=True):
        last = blocks[-1] if blocks else None
        if last and _goes_on(last, row, edge, layout):
            last.lines.append(row)
        elif marker := _marker(row):
            blocks.append(Block("item", page, [row], marker=marker))
        else:
            blocks.append(Block("code" if is_code(row) else "paragraph", page, [row]))
    for block in blocks:
        if block.marker not in BULLETS and looks_like_heading(block.lines, layout.size):
            block.kind = "code" if block.kind == "code" else "heading"
    return blocks


def _right_edges(rows: list[Line], layout: Layout) -> list[float]:
    """For each row, how far the rows reach that are set close to it."""
    runs = [rows[:1]]
    for above, row in pairwise(rows):
        if not layout.is_next(above, row):
            runs.append([])
        runs[-1].append(row)
    reaches = [max(row.right for row in run) for run in runs]
    return [reach for reach, run in zip(reaches, runs, strict=True) for _ in run]


def _marker(row: Line) -> str:
    first = row.words[0]
    has_text = len(row.words) > 1 and row.words[1].follows_space
    is_sign = not first.font.is_mono or first.text in BULLETS
    return first.text if has_text and is_sign and MARKER.fullmatch(first.text) else ""


class _Break(NamedTuple):
    """What can be seen of the break between a block's last row and the next row."""

    is_apart: bool
    """By space, by size, or as an entry of the contents or a footnote."""
    is_hyphenated: bool
    is_full: bool
    """The next word would not have fitted on the row."""
    runs_on: bool
    """The row is long and ends no sentence, and the next starts in lower case."""
    is_indented: bool
    changes_weight: bool
    opens_item: bool
    opens_code: bool


# The first rule that applies says whether the paragraph goes on.
_RULES: tuple[tuple[Callable[[_Break], bool], bool], ...] = (
    (lambda it: it.is_apart, False),
    (lambda it: it.is_hyphenated, True),
    (lambda it: it.opens_item or it.opens_code, False),
    (lambda it: it.changes_weight and not (it.is_full and it.runs_on), False),
    (lambda it: it.runs_on, True),
    (lambda it: it.is_indented, False),
    (lambda it: it.is_full, True),
)


def _goes_on(block: Block, row: Line, edge: float, layout: Layout) -> bool:
    if block.kind == "code":
        return _goes_on_with_code(block, row, layout)
    seen = _measure(block, row, edge, layout)
    return next((goes_on for applies, goes_on in _RULES if applies(seen)), False)


def _measure(block: Block, row: Line, edge: float, layout: Layout) -> _Break:
    above, first, marker = block.lines[-1], row.words[0], _marker(row)
    is_long, is_open = len(above.text) > _FULL_LINE / 2, not _SENTENCE_END.search(above.text)
    is_full = is_long and above.right + first.right - first.left + 2 * row.size > edge
    indent = (row.left - above.left) / row.size
    is_first = len(block.lines) == 1
    may_hang = is_first and any([block.marker, is_open, len(above.pieces) > 1])
    # A wrapped line may happen to start with a dash, a number or a word of code.
    may_wrap = is_full and abs(indent) < 0.5
    is_wrapped_marker = may_wrap and is_open and not (is_first and block.marker)
    is_wrapped_code = is_full and len(above.text) > _FULL_LINE and (indent < 0.4 or block.marker)
    return _Break(
        is_apart=any(
            [
                not layout.is_next(above, row),
                abs(above.size - row.size) > 0.13 * above.size,
                ends_in_number(above),
                first.tag == "sup" and len(row.words) > 1,
            ]
        ),
        is_hyphenated=above.text.endswith(BROKEN),
        is_full=is_full or row.size > 1.1 * layout.size,
        runs_on=is_long and is_open and row.text[0].islower(),
        is_indented=indent > 0.8 and not may_hang,
        changes_weight=above.is_bold != row.is_bold,
        opens_item=marker in BULLETS or (bool(marker) and not is_wrapped_marker),
        opens_code=is_code(row) and not is_wrapped_code,
    )


def _goes_on_with_code(block: Block, row: Line, layout: Layout) -> bool:
    above = block.lines[-1]
    is_wrapped = row.text.startswith(("↪", "˓→", ",→"))
    return (is_code(row) or is_wrapped) and row.y - above.y < 4 * layout.leading * row.size


def _with_chapter_labels(blocks: list[Block]) -> list[Block]:
    """A label such as "Chapter 3" above a title belongs to it."""
    for count in (1, 2):
        lines = [line for block in blocks[:count] for line in block.lines]
        is_titled = len(blocks) > count and blocks[count].kind == "heading"
        if is_titled and _CHAPTER_LABEL.fullmatch(text_of(lines)) and not blocks[0].level:
            blocks[count].lines[:0] = lines
            return blocks[count:]
    return blocks


def append_column(blocks: list[Block], column: list[Block], layout: Layout) -> None:
    """Its first block may be the rest of the last one, before that page's notes and asides."""
    earlier = (b for b in reversed(blocks[-_MOST_NOTES:]) if not _is_note(b, layout))
    last = next(earlier, None)
    if last and column and column[0].page - last.page <= 1 + _pages_in(last):
        first = column[0]
        if (is_rest := _JOINS.get((last.kind, first.kind))) and is_rest(last, first):
            _join(last, first)
            column = column[1:]
    blocks += column


def _pages_in(block: Block) -> int:
    later = block.rows[-1].page if block.rows else max(block.page_starts.values(), default=0)
    return max(later - block.page, 0)


def _is_note(block: Block, layout: Layout) -> bool:
    is_small = block.kind in ("paragraph", "item") and block.lines[-1].size < 0.93 * layout.size
    return is_small or block.kind == "aside"


def _join(last: Block, rest: Block) -> None:
    if last.rows:
        repeated = 0
        for head, row in zip(last.rows[:3], rest.rows, strict=False):
            if _texts(head) != _texts(row):
                break
            repeated += 1
        last.rows += rest.rows[repeated:]
        return
    if rest.page > last.page + _pages_in(last):
        last.page_starts[len(last.lines)] = rest.page
    last.lines += rest.lines


def _texts(row: TableRow) -> list[str]:
    return [text_of(cell) for cell in row.cells]


def _is_same_sentence(last: Block, rest: Block) -> bool:
    above, row = last.lines[-1], rest.lines[0]
    is_open = len(above.text) >= _FULL_LINE / 2 and not _SENTENCE_END.search(above.text)
    return is_open and row.text[0].islower() and abs(above.size - row.size) < 1


def _is_same_table(last: Block, rest: Block) -> bool:
    """It has the same columns, and the same head or none."""
    head, first = last.rows[0], rest.rows[0]
    if _texts(head) == _texts(first):
        return True
    if len(head.cells) != len(first.cells) or all(c[0].is_bold for c in first.cells if c):
        return False
    pairs = [(a[0], b[0]) for a, b in zip(last.rows[-1].cells, first.cells, strict=True) if a and b]
    return rest.page > last.page and all(a.left < b.right and b.left < a.right for a, b in pairs)


_JOINS = {
    ("paragraph", "paragraph"): _is_same_sentence,
    ("item", "paragraph"): _is_same_sentence,
    ("code", "code"): lambda last, rest: last.lines[-1].size == rest.lines[0].size,
    ("table", "table"): _is_same_table,
}
