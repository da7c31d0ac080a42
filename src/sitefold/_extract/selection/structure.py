"""Keep whole what a reader takes as a whole, whatever the verdict on each of its blocks."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from sitefold._extract.selection.layout import HEADINGS, Layout, Span

_ITEMS = {"table, tr": ("td", "th"), "ul, ol, dl": ("li", "dt", "dd")}
_ALWAYS_WHOLE = "blockquote, table:has(> thead)"
_AUTHORS = "[class*=username], [itemprop=author], .author, .creator, .comment-author, .poster"
_LONGEST_AUTHOR = 40


def keep_structure(layout: Layout, kept: list[bool]) -> None:
    """Add to `kept` the blocks without which the kept ones would be broken or unexplained."""
    _keep_code(layout, kept)
    _fill_holes(layout, kept)
    _keep_authors(layout, kept)
    _keep_headings(layout, kept)


def _keep_code(layout: Layout, kept: list[bool]) -> None:
    """Code that follows content is content, and so is the next sample after it."""
    for start, _ in layout.spans("pre"):
        if any(kept[max(start - 2, 0) : start]):
            kept[start] = True


def _fill_holes(layout: Layout, kept: list[bool]) -> None:
    """Keep all of a table, list or quote if most of it is kept, and else leave no gap in it."""
    blocks = [block for block, keep in enumerate(kept) if keep]
    count = [0, *accumulate(kept)]
    size = [0, *accumulate(layout.sizes)]
    kept_size = [0, *accumulate(s * keep for s, keep in zip(layout.sizes, kept, strict=True))]
    fills = []
    for start, end in _wholes(layout, count):
        is_mostly_kept = 2 * (kept_size[end] - kept_size[start]) >= size[end] - size[start]
        first, last = blocks[count[start]], blocks[count[end] - 1]
        fills.append((start, end) if is_mostly_kept else (first, last + 1))
    if fills:
        kept[:] = map(max, kept, layout.covered(fills))


def _wholes(layout: Layout, count: list[int]) -> Iterator[Span]:
    """The quotes, and the tables and lists of plain items, that are kept only in part."""

    def partly_kept(selector: str) -> list[Span]:
        return [(a, b) for a, b in layout.spans(selector) if 0 < count[b] - count[a] < b - a]

    yield from partly_kept(_ALWAYS_WHOLE)
    for selector, tags in _ITEMS.items():
        if spans := partly_kept(selector):
            items = [at for at, tag in zip(layout.starts, layout.tags, strict=True) if tag in tags]
            for start, end in spans:
                # Longer items are columns of a page, or cards and posts with clutter of their own.
                if end - start <= 2 * (bisect_left(items, end) - bisect_left(items, start)):
                    yield start, end


def _keep_authors(layout: Layout, kept: list[bool]) -> None:
    """A thread makes no sense unless each kept post says who wrote it."""
    count = [0, *accumulate(kept)]
    authors: dict[int, int] = {}
    for name in layout.matches(_AUTHORS):
        block, post = layout.starts[name], name
        if layout.sizes[block] <= _LONGEST_AUTHOR:
            while post and count[layout.ends[post]] == count[layout.starts[post]]:
                post = layout.parents[post]
            if 2 * (layout.ends[post] - layout.starts[post]) < len(kept):
                authors.setdefault(post, block)
    if len(authors) > 1:
        for block in authors.values():
            kept[block] = True


def _keep_headings(layout: Layout, kept: list[bool]) -> None:
    """Keep a heading if any of its section is kept. From the end, so that headings chain."""
    next_kept = len(kept)
    section_ends = dict.fromkeys(HEADINGS, len(kept))
    for block in reversed(range(len(kept))):
        box = layout.boxes[block]
        if (tag := layout.tags[box]) in HEADINGS:
            if next_kept < min(section_ends[tag], _scope_end(layout, box)):
                kept[block] = True
            section_ends.update({lower: block for lower in HEADINGS if lower >= tag})
        if kept[block]:
            next_kept = block


def _scope_end(layout: Layout, heading: int) -> int:
    """A heading speaks for no more than the nearest element that holds something after it."""
    element = heading
    while element and layout.ends[element] == layout.ends[heading]:
        if layout.starts[element] < layout.starts[heading] - 1:
            break
        element = layout.parents[element]
    return layout.ends[element]
