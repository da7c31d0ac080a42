"""What must not vanish from kept content, however little the classifier thinks of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress

from sitefold._extract.choose.tally import Tally
from sitefold._extract.tree import by_id, parent_of

_REACH = 2
"""How many dropped blocks, such as a label or an advert, may stand between a part and content."""
_SUBSTANTIAL = 150
_CONCEIVABLE = 0.15
_LONGEST_NAME = 60
_MOST_BLOCKS_OF_AN_ITEM = 5
_FEWEST_POSTS = 3
_NOTE_MARK = re.compile(r"\W*\d{1,3}\W*")
_SHORTEST_NOTE = 20
_OWN_MEDIA = "[itemprop~=associatedMedia], [itemprop~=articleBody]"


def wrongly_dropped(tally: Tally) -> Iterator[int]:
    """The elements to keep after all."""
    for find in (_code, _tables, _figures, _prose, _posts, _names, _references):
        yield from find(tally)


def _touches(tally: Tally, element: int) -> tuple[bool, bool]:
    """Whether content stands just before the element, and just after it."""
    start, end = tally.layout.starts[element], tally.layout.ends[element]
    return any(tally.flags[max(start - _REACH, 0) : start]), any(tally.flags[end : end + _REACH])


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
        if tally.is_whole(table) or tally.link_share(table) > 0.6:
            continue
        before, after = _touches(tally, table)
        if (before or tally.kept(table)) and (after or _closes_content(tally, table)):
            element, blocks = layout.elements[table], layout.ends[table] - layout.starts[table]
            # A table that lays out the page has tables, or many blocks, in its cells.
            rows, cells = len(element.select("tr")), len(element.select("td, th"))
            if 1 < rows < cells and blocks <= 2 * cells and element.select_one("table") is None:
                yield table


def _closes_content(tally: Tally, part: int) -> bool:
    holder = tally.nearest_kept(tally.layout.parents[part])
    return bool(holder) and 2 * (tally.kept(holder) - tally.kept(part)) > max(
        tally.size(holder) - tally.size(part), 0
    )


def _figures(tally: Tally) -> Iterator[int]:
    """A picture amid the text or closing it, or one that the markup gives to the article."""
    layout = tally.layout
    for figure in {*layout.matches("figure"), *_captioned(tally)}:
        if tally.is_whole(figure) or tally.link_share(figure) > 0.6:
            continue
        element, (before, after) = layout.elements[figure], _touches(tally, figure)
        follows_text = before and layout.starts[figure] > tally.first_paragraph
        belongs = follows_text and (after or _closes_content(tally, figure))
        belongs = belongs or bool(element.closest(_OWN_MEDIA) and tally.nearest_kept(figure))
        is_small = layout.ends[figure] - layout.starts[figure] <= _MOST_BLOCKS_OF_AN_ITEM
        if belongs and is_small and element.select_one("img") and not element.closest("a, aside"):
            yield figure


def _captioned(tally: Tally) -> Iterator[int]:
    """Figures from before `<figure>`: the boxes around dropped blocks that are called captions."""
    layout = tally.layout
    first, last = tally.extent
    for block in range(first, min(last + _REACH, len(tally.flags))):
        if not tally.flags[block] and "caption" in (layout.classes[layout.boxes[block]] or ""):
            yield layout.parents[layout.boxes[block]]


def _prose(tally: Tally) -> Iterator[int]:
    layout = tally.layout
    for block in range(*tally.extent):
        if layout.sizes[block] > _SUBSTANTIAL and not tally.flags[block]:
            box = layout.boxes[block]
            is_text = layout.ends[box] - layout.starts[box] == 1 and tally.link_share(box) < 0.3
            is_amid = is_text and tally.chance(box) > _CONCEIVABLE and all(_touches(tally, box))
            if is_amid and not layout.elements[box].closest("aside, figure, button"):
                yield box


def _posts(tally: Tally) -> Iterator[int]:
    """Where most content stands in boxes of one make, such as answers, no such box is clutter."""
    layout = tally.layout
    tags, parents, classes = layout.tags, layout.parents, layout.classes

    def holder(box: int) -> int:
        return parents[box] if tags[box] in ("p", "pre") else box

    sizes: Counter[int] = Counter()
    for box, size in compress(zip(layout.boxes, layout.sizes, strict=True), tally.flags):
        sizes[holder(box)] += size
    makes: Counter[tuple[str | None, str | None]] = Counter()
    for box, size in sizes.items():
        makes[classes[box], classes[parents[box]]] += size
    (own, above), size = makes.most_common(1)[0]
    if not own or 2 * size < sizes.total() or classes.count(own) < _FEWEST_POSTS:
        return
    posts = [at for at, name in enumerate(classes) if name == own and classes[parents[at]] == above]
    held = list(filter(tally.kept, posts))
    thread = layout.holder_of(layout.starts[held[0]], layout.ends[held[-1]])
    for post in posts:
        in_thread = thread and layout.starts[thread] <= layout.starts[post] < layout.ends[thread]
        is_post = in_thread or tally.chance(post) > _CONCEIVABLE
        if is_post and not tally.kept(post) and tally.link_share(post) < 0.5:
            boxes = layout.boxes[layout.starts[post] : layout.ends[post]]
            yield from (box for box in boxes if holder(box) == post)


def _names(tally: Tally) -> Iterator[int]:
    """In a run of items, such as parameters, a kept description keeps the name above it."""
    layout, flags = tally.layout, tally.flags
    runs = defaultdict(list)
    for block in range(len(flags) - 1):
        opens_gap = not flags[block] and any(flags[block + 1 : block + _MOST_BLOCKS_OF_AN_ITEM])
        if opens_gap and layout.sizes[block] < _LONGEST_NAME and not layout.link_shares[block]:
            item = tally.nearest_kept(layout.boxes[block])
            if (
                layout.starts[item] == block
                and layout.ends[item] - block <= _MOST_BLOCKS_OF_AN_ITEM
            ):
                runs[layout.tags[item], layout.classes[item]].append(item)
    for items in runs.values():
        if len(items) > 1 or layout.elements[items[0]].select_one("label, dt, code"):
            yield from (item for item in items if 2 * tally.kept(item) > tally.size(item))


def _references(tally: Tally) -> Iterator[int]:
    """What the numbers in kept text lead to."""
    layout = tally.layout
    marks = [
        layout.elements[link]
        for link in layout.matches("a")
        if tally.flags[block := layout.starts[link]]
        and layout.link_shares[block] < 0.5
        and (layout.elements[link].attr("href") or "").startswith("#")
        and _NOTE_MARK.fullmatch(layout.elements[link].text)
    ]
    targets = by_id(layout.elements[0]) if marks else {}
    for mark in marks:
        target = targets.get((mark.attr("href") or "")[1:])
        while target is not None and target not in layout.numbers:
            target = parent_of(target)
        note = layout.numbers.get(target, 0)
        while note and tally.size(note) < _SHORTEST_NOTE:
            note = layout.parents[note]
        if note and layout.ends[note] - layout.starts[note] <= _MOST_BLOCKS_OF_AN_ITEM:
            yield note
