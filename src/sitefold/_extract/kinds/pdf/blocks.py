"""Groups rows into paragraphs, list items and code, also across columns and pages."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise, takewhile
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
    WRAP_MARKS,
    Block,
    Line,
    Page,
    split,
    text_of,
)

_SENTENCE_END = re.compile(r"[.:;!?。][)\"”’]?$")
_CHAPTER_LABEL = re.compile(r"(?i)(?:chapter|appendix|part|kapitel|chapitre|capítulo) \w+")
_FULL_LINE = 45
_MOST_NOTES = 30


class Layout:
    """The font size and the line spacing of a file's body text."""

    def __init__(self, pages: Sequence[Page]) -> None:
        sizes, steps = Counter[float](), Counter[float]()
        # Each text counts once, or a deck's footer would outweigh its slides.
        for line in {line.text: line for page in pages for line in page.lines}.values():
            sizes[line.size] += len(line.text) // (10 if line.words[0].font.is_mono else 1)
        self.size = max(sizes, key=sizes.__getitem__, default=10)
        for above, line in chain.from_iterable(pairwise(page.lines) for page in pages):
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
    blocks: list[Block] = []
    for row, edge in _with_right_edges(rows, layout):
        if blocks and _continues(blocks[-1], row, edge, layout):
            blocks[-1].lines.append(row)
        elif marker := _marker(row):
            blocks.append(Block("item", page, [row], marker=marker))
        else:
            blocks.append(Block("code" if is_code(row) else "paragraph", page, [row]))
    for block in blocks:
        if block.marker not in BULLETS and looks_like_heading(block.lines, layout.size):
            block.kind = "code" if block.kind == "code" else "heading"
    return blocks


def _with_right_edges(rows: list[Line], layout: Layout) -> Iterator[tuple[Line, float]]:
    """Each row with the right edge of the closely spaced rows around it."""
    for run in split(rows, lambda above, row: not layout.is_next(above, row)):
        edge = max(row.right for row in run)
        yield from ((row, edge) for row in run)


def _marker(row: Line) -> str:
    first = row.words[0]
    has_text = len(row.words) > 1 and row.words[1].follows_space
    is_sign = not first.font.is_mono or first.text in BULLETS
    return first.text if has_text and is_sign and MARKER.fullmatch(first.text) else ""


class _Break(NamedTuple):
    """Measures of the line break between a block's last row and the next row."""

    is_apart: bool
    """By spacing or font size, or because a contents entry ends or a footnote starts."""
    is_hyphenated: bool
    is_full: bool
    """The next word would not have fitted on the row."""
    runs_on: bool
    """The row is long and ends no sentence, and the next starts in lower case."""
    is_indented: bool
    changes_weight: bool
    opens_item: bool
    opens_code: bool


# The first rule that applies says whether the paragraph continues.
_RULES: tuple[tuple[Callable[[_Break], bool], bool], ...] = (
    (lambda it: it.is_apart, False),
    (lambda it: it.is_hyphenated, True),
    (lambda it: it.opens_item or it.opens_code, False),
    (lambda it: it.changes_weight and not (it.is_full and it.runs_on), False),
    (lambda it: it.runs_on, True),
    (lambda it: it.is_indented, False),
    (lambda it: it.is_full, True),
)


def _continues(block: Block, row: Line, edge: float, layout: Layout) -> bool:
    if block.kind == "code":
        is_near = row.y - block.lines[-1].y < 4 * layout.leading * row.size
        return is_near and (is_code(row) or row.text.startswith(WRAP_MARKS))
    measures = _measure(block, row, edge, layout)
    return next((continues for applies, continues in _RULES if applies(measures)), False)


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
        is_apart=_is_apart(above, row, layout),
        is_hyphenated=above.text.endswith(BROKEN),
        is_full=is_full or row.size > 1.1 * layout.size,
        runs_on=is_long and is_open and row.text[0].islower(),
        is_indented=indent > 0.8 and not may_hang,
        changes_weight=above.is_bold != row.is_bold,
        opens_item=marker in BULLETS or (bool(marker) and not is_wrapped_marker),
        opens_code=is_code(row) and not is_wrapped_code,
    )


def _is_apart(above: Line, row: Line, layout: Layout) -> bool:
    is_resized = abs(above.size - row.size) > 0.13 * above.size
    is_footnote = row.words[0].tag == "sup" and len(row.words) > 1
    return is_resized or is_footnote or ends_in_number(above) or not layout.is_next(above, row)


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
    """Its first block may continue the last one that is no footnote or aside."""
    earlier = (b for b in reversed(blocks[-_MOST_NOTES:]) if not _is_note(b, layout))
    last = next(earlier, None)
    if last and column and column[0].page <= last.last_page + 1:
        first = column[0]
        if (is_rest := _JOINS.get((last.kind, first.kind))) and is_rest(last, first):
            _join(last, first)
            column = column[1:]
    blocks += column


def _is_note(block: Block, layout: Layout) -> bool:
    is_small = block.kind in ("paragraph", "item") and block.lines[-1].size < 0.93 * layout.size
    return is_small or block.kind == "aside"


def _join(last: Block, rest: Block) -> None:
    if last.rows:
        pairs = zip(last.rows[:3], rest.rows, strict=False)
        repeated = list(takewhile(lambda pair: pair[0].texts == pair[1].texts, pairs))
        last.rows += rest.rows[len(repeated) :]
        return
    if rest.page > last.last_page:
        last.page_starts[len(last.lines)] = rest.page
    last.lines += rest.lines


def _is_same_sentence(last: Block, rest: Block) -> bool:
    above, row = last.lines[-1], rest.lines[0]
    is_open = len(above.text) >= _FULL_LINE / 2 and not _SENTENCE_END.search(above.text)
    return is_open and row.text[0].islower() and abs(above.size - row.size) < 1


def _is_same_table(last: Block, rest: Block) -> bool:
    """It has the same columns, and the same header or none."""
    head, first = last.rows[0], rest.rows[0]
    if head.texts == first.texts:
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
