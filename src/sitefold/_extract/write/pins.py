"""Finds the lines that a part of the tree is written on.

A pin is a numbered marker. It is inserted into the tree where it changes no escape or delimiter,
passes through the serialiser, and is then removed from the Markdown, which gives its offset.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from turbohtml import Element, Node, Text

from sitefold._extract.constructs.callouts import ALERT
from sitefold._extract.tree import PIN, VERBATIM, attribute, make
from sitefold._model.places import Extent

Converter = Callable[[Element, str], str]

_PIN = re.compile(f"{PIN}([0-9]+){PIN}")
_CONVERTED = frozenset({"strong", "em", "del", "sup", "sub", VERBATIM, "table"})
_WRITTEN_WHOLE = _CONVERTED | {"code", "pre", "img"}
# Whether these are escaped depends on the next character, so no pin may follow them.
_UNSETTLED = "<!#`"
_BARE_BULLET = re.compile(r"[ >]*(?:(?:-|\d+\.) +)+\n")


class Pins:
    def __init__(self) -> None:
        self._numbers: dict[tuple[Node, bool], int] = {}
        self._fenced: set[int] = set()
        self._before: dict[Element, str] = {}
        self._after: dict[Element, str] = {}
        self._offsets: dict[int, int] = {}
        self._markdown = ""

    def at(self, leaf: Node, *, is_end: bool) -> int:
        """The number of a pin on the leaf's first or last line."""
        has_lines = isinstance(leaf, Element) and (
            leaf.tag in ("table", "pre", ALERT) or (leaf.tag == VERBATIM and "\n" in leaf.text)
        )
        return self._numbers.setdefault((leaf, is_end or not has_lines), len(self._numbers))

    def stick(self, converters: dict[str, Converter]) -> dict[str, Converter]:
        """Put the pins in the tree, and return converters that also write their elements' pins."""
        for (leaf, is_end), number in self._numbers.items():
            pin = f"{PIN}{number}{PIN}"
            if isinstance(leaf, Text):
                _stick_in_text(leaf, pin)
            elif not isinstance(leaf, Element):
                continue
            elif leaf.tag in converters:
                (self._after if is_end else self._before)[leaf] = pin
            elif leaf.tag == "pre":
                leaf.insert(len(leaf) if is_end else 0, Text(pin))
                self._fenced.add(number)
            else:
                leaf.insert_after(Text(pin))
        tags = {element.tag for element in chain(self._before, self._after)}
        return converters | {tag: self._pinning(converters[tag]) for tag in tags}

    def _pinning(self, convert: Converter) -> Converter:
        before, after = self._before.get, self._after.get
        return lambda element, content: (
            f"{before(element, '')}{convert(element, content)}{after(element, '')}"
        )

    def pull(self, pinned: str) -> str:
        """The Markdown without its pins."""
        parts = _PIN.split(pinned) if self._numbers else [pinned]
        offset = 0
        for text, number in zip(parts[::2], parts[1::2], strict=False):
            offset += len(text)
            # A cell that spans rows is written in each.
            self._offsets.setdefault(int(number), offset)
        self._markdown = "".join(parts[::2])
        return self._markdown

    def extent(self, first: int, last: int) -> Extent | None:
        """The whole lines from one pin to another."""
        if first not in self._offsets or last not in self._offsets:
            return None
        text = self._markdown
        start = text.rfind("\n", 0, self._offsets[first]) + 1
        end = text.find("\n", max(self._offsets[last], start)) + 1
        if first in self._fenced:
            start = text.rfind("\n", 0, start - 1) + 1
            if _BARE_BULLET.fullmatch(text, above := text.rfind("\n", 0, start - 1) + 1, start):
                start = above
        if last in self._fenced:
            end = text.find("\n", end) + 1
        return Extent(start, end)


def _stick_in_text(leaf: Text, pin: str) -> None:
    text = leaf.data
    if settled := len(text.rstrip(f"{_UNSETTLED} \t\n\r\f")):
        leaf.data = f"{text[:settled]}{pin}{text[settled:]}"
    else:
        space, mark, rest = text.partition(text.strip()[0])
        leaf.replace_with(escaped := make(VERBATIM, f"\\{mark}{pin}"))
        if space:
            escaped.insert_before(Text(space))
        if rest:
            escaped.insert_after(Text(rest))


def is_leaf(node: Node) -> bool:
    """Whether it shows something, and is written in one piece."""
    if not isinstance(node, Element):
        return isinstance(node, Text) and bool(node.data.strip())
    if node.tag == "a":
        return node.text.strip() == attribute(node, "href").removeprefix("mailto:")
    return node.tag in _WRITTEN_WHOLE and (node.tag in ("img", "table") or bool(node.text.strip()))


def first_leaf(nodes: Iterable[Node]) -> Node | None:
    for node in nodes:
        if is_leaf(node) or (isinstance(node, Element) and node.tag == ALERT):
            return node
    return None


def last_leaf(element: Element) -> Node | None:
    branches: list[Iterator[Node]] = [iter([element])]
    while branches:
        node = next(branches[-1], None)
        if node is None:
            branches.pop()
        elif is_leaf(node):
            return node
        elif isinstance(node, Element) and len(node):
            branches.append(chain([last := node[-1]], last.previous_siblings))
    return None
