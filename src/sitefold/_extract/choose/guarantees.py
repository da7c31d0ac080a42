"""Code, tables, posts and what the text cites stay, whatever the classifier thinks of them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress

from sitefold._extract.choose.layout import Layout
from sitefold._extract.choose.tally import Tally
from sitefold._extract.tree import attribute, by_id, parent_of

_REACH = 2
"""How many dropped blocks, such as a label or an advert, may stand between a part and content."""
_LEAST_CHANCE = 0.15
_MOST_BLOCKS_OF_A_NOTE = 5
_FEWEST_POSTS = 3
_NOTE_MARK = re.compile(r"\W*\d{1,3}\W*")
_SHORTEST_NOTE = 20
_OWN_MEDIA = "[itemprop~=associatedMedia]"


def guaranteed(tally: Tally) -> Iterator[int]:
    """The elements to keep whatever their scores."""
    for find in (_code, _tables, _callouts, _figures, _posts, _references):
        yield from find(tally)


def _code(tally: Tally) -> Iterator[int]:
    """Code within content or just after it is content, and so is the next sample after it."""
    layout = tally.layout
    first, last = tally.extent
    for sample in layout.matches("pre"):
        if first <= (block := layout.starts[sample]) <= last + _REACH:
            last = max(last, block)
            yield sample


def _tables(tally: Tally) -> Iterator[int]:
    layout = tally.layout
    for table in layout.matches("table"):
        if tally.kept(table) == layout.size_of(table) or layout.link_share_of(table) > 0.6:
            continue
        start, end = layout.span_of(table)
        before = any(tally.flags[max(start - _REACH, 0) : start])
        after = any(tally.flags[end : end + _REACH])
        if (before or tally.kept(table)) and (after or _closes_content(tally, table)):
            element, blocks = layout.elements[table], end - start
            # A table that lays out the page has tables, or many blocks, in its cells.
            rows, cells = len(element.select("tr")), len(element.select("td, th"))
            if 1 < rows < cells and blocks <= 2 * cells and element.select_one("table") is None:
                yield table


def _closes_content(tally: Tally, part: int) -> bool:
    holder = tally.nearest_kept(tally.layout.parents[part])
    rest = tally.layout.size_of(holder) - tally.layout.size_of(part)
    return bool(holder) and 2 * (tally.kept(holder) - tally.kept(part)) > rest


def _callouts(tally: Tally) -> Iterator[int]:
    """A warning may well stand above the text, or after its last paragraph."""
    first, last = tally.extent
    for callout in tally.layout.matches("blockquote[data-alert]"):
        start, end = tally.layout.span_of(callout)
        if first - _REACH <= end and start <= last + _REACH:
            yield callout


def _figures(tally: Tally) -> Iterator[int]:
    """Figures that microdata assigns to the article, such as its lead image."""
    figures = (at for at in tally.layout.matches("figure") if tally.nearest_kept(at))
    return (at for at in figures if tally.layout.elements[at].closest(_OWN_MEDIA))


def _posts(tally: Tally) -> Iterator[int]:
    """If most content is in boxes with the same class, such as answers, keep all those boxes."""
    layout = tally.layout
    parents, classes = layout.parents, layout.classes
    own, above = _classes_of_most_text(tally)
    if not own or classes.count(own) < _FEWEST_POSTS:
        return
    posts = [at for at, name in enumerate(classes) if name == own and classes[parents[at]] == above]
    held = list(filter(tally.kept, posts))
    thread = layout.holder_of(layout.starts[held[0]], layout.ends[held[-1]])
    for post in posts:
        in_thread = thread and layout.starts[thread] <= layout.starts[post] < layout.ends[thread]
        is_post = in_thread or tally.chance(post) > _LEAST_CHANCE
        if is_post and not tally.kept(post) and layout.link_share_of(post) < 0.5:
            boxes = layout.boxes[layout.starts[post] : layout.ends[post]]
            yield from (box for box in boxes if _container(layout, box) == post)


def _container(layout: Layout, box: int) -> int:
    return layout.parents[box] if layout.tags[box] in ("p", "pre") else box


def _classes_of_most_text(tally: Tally) -> tuple[str | None, str | None]:
    """The class, and the parent's class, of the boxes that hold half of the kept text, if any."""
    layout = tally.layout
    sizes: Counter[tuple[str | None, str | None]] = Counter()
    for box, size in compress(zip(layout.boxes, layout.sizes, strict=True), tally.flags):
        container = _container(layout, box)
        sizes[layout.classes[container], layout.classes[layout.parents[container]]] += size
    classes, size = sizes.most_common(1)[0]
    return classes if 2 * size >= sizes.total() else (None, None)


def _references(tally: Tally) -> Iterator[int]:
    """The targets of citation links, such as [1], in kept text."""
    layout = tally.layout
    marks = [
        layout.elements[link]
        for link in layout.matches("a")
        if tally.flags[block := layout.starts[link]]
        and layout.link_shares[block] < 0.5
        and attribute(layout.elements[link], "href").startswith("#")
        and _NOTE_MARK.fullmatch(layout.elements[link].text)
    ]
    targets = by_id(layout.elements[0]) if marks else {}
    for mark in marks:
        target = targets.get(attribute(mark, "href")[1:])
        while target is not None and target not in layout.numbers:
            target = parent_of(target)
        note = layout.numbers.get(target, 0)
        while note and layout.size_of(note) < _SHORTEST_NOTE:
            note = layout.parents[note]
        if note and layout.ends[note] - layout.starts[note] <= _MOST_BLOCKS_OF_A_NOTE:
            yield note
