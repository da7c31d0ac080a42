"""A tree's Markdown, with the places of its headings, definitions and anchors."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from turbohtml import Element, Node

from sitefold._extract.constructs.anchors import AFTER, AT
from sitefold._extract.tree import ANY_BLOCK, attribute, next_content, parent_of, tag_of
from sitefold._extract.write.inventory import Inventory
from sitefold._extract.write.pins import Pins, first_leaf, last_leaf
from sitefold._extract.write.serialise import settle, write
from sitefold._model.places import LONGEST_ANCHOR, Anchor, Extent, Places, sections


class _Pinned(NamedTuple):
    first: int
    last: int


_NOWHERE = _Pinned(-1, -1)


def placed_markdown(root: Element, inventory: Inventory) -> tuple[str, Places]:
    settle(root)
    finder = _Finder(root)
    headings = [finder.start(element) for element, _ in inventory.headings]
    definitions = [finder.whole(element) for element, _ in inventory.definitions]
    taken = {heading.anchor for _, heading in inventory.headings}
    taken.update(definition.anchor for _, definition in inventory.definitions)
    anchors = finder.anchors(taken)
    markdown = write(root, finder.pins)

    levels = [heading.level for _, heading in inventory.headings]
    starts = [extent.start for extent in _extents(headings, finder.pins)]
    of_headings = sections(levels, starts, len(markdown))
    section_ends = dict(of_headings)
    found = [
        Anchor(name, extent.start, max(extent.end, section_ends.get(extent.start, 0)))
        for name, pinned in anchors.items()
        if (extent := finder.pins.extent(*pinned))
    ]
    found.sort(key=lambda anchor: anchor.start)
    return markdown, Places(of_headings, tuple(_extents(definitions, finder.pins)), tuple(found))


def _extents(parts: list[_Pinned], pins: Pins) -> Iterator[Extent]:
    """A part that produced no Markdown gets an empty extent after the previous one."""
    extent = Extent(0, 0)
    for part in parts:
        yield (extent := pins.extent(*part) or Extent(extent.end, extent.end))


class _Finder:
    def __init__(self, root: Element) -> None:
        self.pins = Pins()
        self._root = root
        self._whole: dict[Element, _Pinned] = {}
        self._entry_ends: dict[Element, Element] = {}
        self._next_leaves: dict[Node, Node | None] = {}

    def anchors(self, taken: set[str | None]) -> dict[str, _Pinned]:
        anchors: dict[str, _Pinned] = {}
        for element in self._root.select(f"[{AT}], [{AFTER}]"):
            for side, find in ((AT, self.whole), (AFTER, self.after)):
                for name in attribute(element, side).splitlines():
                    if name not in taken and name not in anchors and len(name) <= LONGEST_ANCHOR:
                        anchors[name] = find(element)
        return anchors

    def start(self, element: Element) -> _Pinned:
        if (first := first_leaf(element.descendants)) is None:
            return self.after(element)
        return self._between(first, first)

    def whole(self, element: Element) -> _Pinned:
        """The element, and with a term its description. An empty one stands for what follows."""
        if element not in self._whole:
            if (first := first_leaf(chain([element], element.descendants))) is None:
                return self.after(element)
            end = self._end_of_entry(element) if element.tag == "dt" else element
            self._whole[element] = self._between(first, last_leaf(end) or last_leaf(element))
        return self._whole[element]

    def after(self, element: Element) -> _Pinned:
        if (leaf := self._next_leaf(element)) is None:
            return _NOWHERE
        holder = leaf if isinstance(leaf, Element) else parent_of(leaf) or self._root
        block = holder.closest(ANY_BLOCK) or self._root
        opens_block = first_leaf(chain([block], block.descendants)) == leaf
        return self.whole(block) if opens_block else self._between(leaf, leaf)

    def _between(self, first: Node, last: Node | None) -> _Pinned:
        return _Pinned(self.pins.at(first, is_end=False), self.pins.at(last or first, is_end=True))

    def _end_of_entry(self, term: Element) -> Element:
        """The last description of this term and of the terms that share it."""
        terms, end = [term], term
        while end not in self._entry_ends and isinstance(after := next_content(end), Element):
            if after.tag != "dd" and (after.tag, end.tag) != ("dt", "dt"):
                break
            terms.append(end := after)
        end = self._entry_ends.get(end, end)
        self._entry_ends.update((part, end) for part in terms if tag_of(part) == "dt")
        return end

    def _next_leaf(self, element: Element) -> Node | None:
        passed: list[Node] = [element]
        leaf = self._next_leaves.get(element)
        for node in () if element in self._next_leaves else element.following:
            if leaf := first_leaf([node]):
                break
            passed.append(node)
        # Cache the answer for the empty nodes passed, or a run of empty anchors is quadratic.
        self._next_leaves.update((node, leaf) for node in passed if not node.text.strip())
        return leaf
