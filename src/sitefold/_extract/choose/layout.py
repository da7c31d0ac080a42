"""A page cut into blocks: the runs of text that a browser would set on lines of their own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import accumulate, repeat
from operator import mul, truediv
from typing import Any, cast

from turbohtml import Element, NodeFilter, NodeIterator, Text

from sitefold._extract.tree import HEADING_TAGS, selector_arms

Span = tuple[int, int]
"""The blocks from a start up to an end."""

HEADINGS = frozenset(HEADING_TAGS)
_BOXES = HEADINGS | {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details"),
    *("dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form"),
    *("header", "hgroup", "legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section"),
    *("summary", "table", "td", "th", "tr", "ul"),
}
_TAG_OR_ROLE = re.compile(r"\w+|\[role(=\w+)?\]")


@dataclass
class Layout:
    """Parallel lists in document order, which NumPy can take whole.

    Only elements that hold text are listed; element 0 is the root, and its own parent.
    """

    elements: list[Element] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    """An element holds the blocks from its start up to its end."""
    numbers: dict[object, int] = field(default_factory=dict)
    """The place of each element in these lists."""

    texts: list[str] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    pieces: list[list[Text]] = field(default_factory=list)
    boxes: list[int] = field(default_factory=list)
    """The block-level element that each block stands directly in."""
    link_shares: list[float] = field(default_factory=list)

    @cached_property
    def classes(self) -> list[str | None]:
        return list(map(Element.attr, self.elements, repeat("class")))

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        """The elements that match each selector of a tag or a role."""
        index = defaultdict(list)
        for number, tag in enumerate(self.tags[1:], 1):
            index[tag].append(number)
        for number in self._select("[role]"):
            index["[role]"].append(number)
            index[f"[role={self.elements[number].attr('role')}]"].append(number)
        return index

    def _select(self, selector: str) -> Iterator[int]:
        return filter(None, map(self.numbers.get, self.elements[0].select(selector)))

    def matches(self, selector: str) -> list[int]:
        """The elements below the root that match and hold text, in order."""
        indexed, rest = _split_arms(selector)
        found = {number for arm in indexed for number in self._index.get(arm, ())}
        return sorted(found.union(self._select(rest)) if rest else found)

    def spans(self, selector: str) -> list[Span]:
        return list(map(self.span_of, self.matches(selector)))

    def span_of(self, number: int) -> Span:
        return self.starts[number], self.ends[number]

    def size_of(self, number: int) -> int:
        return self._running_sizes[self.ends[number]] - self._running_sizes[self.starts[number]]

    @cached_property
    def _running_sizes(self) -> list[int]:
        return [0, *accumulate(self.sizes)]

    def link_share_of(self, number: int) -> float:
        start, end = self.span_of(number)
        return (self._running_links[end] - self._running_links[start]) / self.size_of(number)

    @cached_property
    def _running_links(self) -> list[float]:
        return [0, *accumulate(map(mul, self.sizes, self.link_shares))]

    def is_heading(self, block: int) -> bool:
        return self.tags[self.boxes[block]] in HEADINGS

    def is_label(self, block: int) -> bool:
        """Whether it introduces the next block, as "Returns:" does."""
        return self.texts[block].endswith((":", "："))

    def holder_of(self, start: int, end: int) -> int:
        """The innermost box that holds these blocks."""
        element = self.boxes[start]
        while self.ends[element] < end:
            element = self.parents[element]
        return element

    def is_whole_blocks(self, number: int) -> bool:
        """Whether an element is more than a word or link within a line of other text."""
        start = self.starts[number]
        if self.tags[number] in _BOXES or self.ends[number] - start > 1:
            return True
        return 2 * len(self.elements[number].text.strip()) > self.sizes[start]

    def covered(self, spans: Iterable[Span]) -> list[bool]:
        """Which blocks lie in any of the spans."""
        flags, reached = [False] * len(self.texts), 0
        for start, end in sorted(spans):
            if end > reached:
                start, reached = max(start, reached), end
                flags[start:end] = [True] * (end - start)
        return flags


@cache
def _split_arms(selector: str) -> tuple[list[str], str]:
    """Separate the selectors that the index answers from those that need a walk of the tree."""
    arms = selector_arms(selector)
    indexed = list(filter(_TAG_OR_ROLE.fullmatch, arms))
    return indexed, ",".join(arm for arm in arms if arm not in indexed)


def read_layout(root: Element) -> Layout:
    """Cut the tree into blocks in one pass. This loop runs for every text: keep it lean."""
    layout = Layout(tags=[root.tag], parents=[0], starts=[0], numbers={root: 0})
    numbers, tags, parents, starts = layout.numbers, layout.tags, layout.parents, layout.starts
    # For each element, the number of its box; within a link, that number's complement.
    contexts = [0]
    link_lengths: list[int] = []
    last_blocks: dict[int, int] = {}
    open_box = block = -1
    pieces: list[Text] = []
    node: Any
    for node in NodeIterator(root, NodeFilter.SHOW_TEXT):
        if not (data := node.data.strip()):
            continue
        known = len(tags)
        if (number := numbers.get(element := node.parent)) is None:
            new = [element]
            while (number := numbers.get(element := element.parent)) is None:
                new.append(element)
            context = contexts[number]
            while new:
                parents.append(number)
                numbers[element := new.pop()] = number = len(tags)
                tags.append(tag := element.tag)
                if tag in _BOXES:
                    if tags[context if context >= 0 else ~context] != "pre":
                        context = number if context >= 0 else ~number
                elif tag == "a" and context >= 0:
                    context = ~context
                contexts.append(context)
        context = contexts[number]
        if (box := context if context >= 0 else ~context) != open_box:
            open_box, pieces, block = box, [node], block + 1
            layout.pieces.append(pieces)
            layout.texts.append(data)
            layout.boxes.append(box)
            link_lengths.append(0)
        else:
            pieces.append(node)
        starts += [block] * (len(tags) - known)
        last_blocks[number] = block + 1
        if context < 0:
            link_lengths[block] += len(data) + 1
    layout.elements = cast("list[Element]", list(numbers))
    layout.ends = list(map(last_blocks.get, range(len(tags)), repeat(0)))
    _close(layout, link_lengths)
    return layout


def _close(layout: Layout, link_lengths: list[int]) -> None:
    ends, parents = layout.ends, layout.parents
    for number in range(len(ends) - 1, 0, -1):
        if ends[number] > ends[parents[number]]:
            ends[parents[number]] = ends[number]
    for block, pieces in enumerate(layout.pieces):
        if len(pieces) > 1:
            layout.texts[block] = " ".join([piece.data.strip() for piece in pieces])
    layout.sizes = [len(text) + 1 for text in layout.texts]
    layout.link_shares = list(map(truediv, link_lengths, layout.sizes))
