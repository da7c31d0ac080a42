"""A page cut into blocks: the runs of text that a browser would set on lines of their own."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import truediv

from turbohtml import Element, Text

Span = tuple[int, int]
"""The blocks from a start up to an end."""

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BOXES = HEADINGS | {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details"),
    *("dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form"),
    *("header", "hgroup", "legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section"),
    *("summary", "table", "td", "th", "tr", "ul"),
}


@dataclass(slots=True)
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
    markup: list[int] = field(default_factory=list)
    """How many elements of any kind open before each block."""

    def matches(self, selector: str) -> list[int]:
        """The elements below the root that match and hold text."""
        return list(filter(None, map(self.numbers.get, self.elements[0].select(selector))))

    def spans(self, selector: str) -> list[Span]:
        return [(self.starts[number], self.ends[number]) for number in self.matches(selector)]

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


def read_layout(root: Element) -> Layout:
    """Cut the tree into blocks in one pass. This loop runs for every node: keep it lean."""
    layout = Layout([root], [root.tag], [0], [0], [0], {root: 0})
    numbers, ends = layout.numbers, layout.ends
    contexts = [(0, False)]
    link_lengths: list[int] = []
    open_box, opened, blocks = -1, 0, 0
    for node in root.descendants:
        if type(node) is not Text:
            opened += 1
            continue
        data = node.data
        if not data or data.isspace():
            continue
        known = len(contexts)
        parent = numbers.get(node.parent)
        if parent is None:
            parent = _list_ancestors(node, layout, contexts)
        box, linked = contexts[parent]
        if box != open_box:
            open_box, pieces = box, []
            blocks += 1
            layout.pieces.append(pieces)
            layout.boxes.append(box)
            layout.markup.append(opened)
            link_lengths.append(0)
        layout.starts += [blocks - 1] * (len(contexts) - known)
        ends[parent] = blocks
        pieces.append(node)
        if linked:
            link_lengths[-1] += len(data.strip()) + 1
    _close(layout, link_lengths)
    return layout


def _list_ancestors(text: Text, layout: Layout, contexts: list[tuple[int, bool]]) -> int:
    """Add the ancestors that are new, each with its box and whether it is in a link."""
    new = []
    element = text.parent
    while element not in layout.numbers:
        assert type(element) is Element
        new.append(element)
        element = element.parent
    parent = layout.numbers[element]
    box, linked = contexts[parent]
    tags = layout.tags
    for element in reversed(new):
        tag, number = element.tag, len(tags)
        if tag == "a":
            linked = True
        elif tag in _BOXES and tags[box] != "pre":
            box = number
        layout.numbers[element] = number
        layout.elements.append(element)
        layout.parents.append(parent)
        layout.ends.append(0)
        tags.append(tag)
        contexts.append((box, linked))
        parent = number
    return parent


def _close(layout: Layout, link_lengths: list[int]) -> None:
    ends, parents = layout.ends, layout.parents
    for number in range(len(ends) - 1, 0, -1):
        if ends[number] > ends[parents[number]]:
            ends[parents[number]] = ends[number]
    layout.texts = [
        pieces[0].data.strip() if len(pieces) == 1 else " ".join([p.data.strip() for p in pieces])
        for pieces in layout.pieces
    ]
    layout.sizes = [len(text) + 1 for text in layout.texts]
    layout.link_shares = list(map(truediv, link_lengths, layout.sizes))
