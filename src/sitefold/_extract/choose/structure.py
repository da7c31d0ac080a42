"""Keeps tables, lists and quotes whole, and keeps the headings and authors of kept text."""

from collections.abc import Iterator
from itertools import accumulate, compress

from sitefold._extract.choose.layout import HEADINGS, Layout, Span

_ITEMS = {"table, tr": "td, th", "ul, ol, dl": "li, dt, dd", "blockquote": "p"}
_LAYOUT = "table, form, h1, h2"
_AUTHORS = "[class*=username], [itemprop=author], .author, .comment-author"
_LONGEST_AUTHOR = 40
_HEADERS = "header, hgroup, [class*=header]"
_LONGEST_HEADER = 5
_ANY_HEADING = ",".join(sorted(HEADINGS))


def keep_structure(layout: Layout, kept: list[bool]) -> None:
    """Add to `kept` the blocks without which the kept ones would be broken or unexplained."""
    _fill_holes(layout, kept)
    _keep_authors(layout, kept)
    keep_headings(layout, kept)


def _fill_holes(layout: Layout, kept: list[bool]) -> None:
    """Keep all of a table, list or quote if most of it is kept, and else leave no gap in it."""
    count = [0, *accumulate(kept)]
    fills = []
    for start, end in _wholes(layout, count):
        sizes, flags = layout.sizes[start:end], kept[start:end]
        if 2 * sum(compress(sizes, flags)) >= sum(sizes):
            fills.append((start, end))
        else:
            fills.append((start + flags.index(True), end - flags[::-1].index(True)))
    if fills:
        kept[:] = map(max, kept, layout.covered(fills))


def _wholes(layout: Layout, count: list[int]) -> Iterator[Span]:
    """The quotes, and the tables and lists of plain items, that are kept only in part."""
    for selector, item_selector in _ITEMS.items():
        for number in layout.matches(selector):
            start, end = layout.starts[number], layout.ends[number]
            if not 0 < count[end] - count[start] < end - start:
                continue
            element = layout.elements[number]
            # Longer items are columns of a page, or cards and posts with clutter of their own.
            is_plain = end - start <= 2 * len(element.select(item_selector))
            is_plain = is_plain and not (item_selector == "td, th" and element.select_one(_LAYOUT))
            if is_plain or element.matches("blockquote, table:has(> thead)"):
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


def keep_headings(layout: Layout, kept: list[bool]) -> None:
    """Keep a heading if any of its section is kept."""
    section_ends = dict.fromkeys(HEADINGS, len(kept))
    count = [0, *accumulate(kept)]
    for heading in reversed(layout.matches(_ANY_HEADING)):
        tag, block = layout.tags[heading], layout.starts[heading]
        if not kept[block]:
            kept[block] = count[min(section_ends[tag], _scope_end(layout, heading))] > count[block]
        section_ends.update({lower: block for lower in HEADINGS if lower >= tag})


def _scope_end(layout: Layout, heading: int) -> int:
    """A heading's section ends, at the latest, with the nearest element that has text after it."""
    element = heading
    while element and layout.ends[element] == layout.ends[heading]:
        if layout.starts[element] < layout.starts[heading] - 1:
            break
        element = layout.parents[element]
    # The heading in a post's <header> covers the whole post.
    is_short = layout.ends[element] - layout.starts[element] <= _LONGEST_HEADER
    if is_short and layout.parents[element] and layout.elements[element].matches(_HEADERS):
        element = layout.parents[element]
    return layout.ends[element]
