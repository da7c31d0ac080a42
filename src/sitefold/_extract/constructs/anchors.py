"""Moves the ids of inline elements to their block or line break, which survives rewriting."""

import re
from collections import defaultdict
from urllib.parse import unquote

from turbohtml import Element, Node

from sitefold._extract.tree import (
    ANY_BLOCK,
    Region,
    attribute,
    first_content,
    matches,
    next_content,
    parent_of,
    previous_content,
    strings,
    tag_of,
)
from sitefold._model.places import LONGEST_ANCHOR

AT = "data-anchors"
"""The fragments that lead to an element, a line each."""
AFTER = "data-anchors-after"
"""The fragments that lead to the line after an element."""

_TARGETS = "[id], a[name]"
_LINE_ENDS = f"{ANY_BLOCK}, br"
# A hash, a counter of many digits, or React's ":r1:".
_GENERATED = re.compile(
    r"\d{7}|\d[a-zA-Z]{1,4}\d+[a-zA-Z]|[a-f]\d+[a-f]+\d|:[rR]\w*:|-[0-9a-f]{8}(?:-show|-hide)?$"
)

_Holder = tuple[Element, str]


def keep_inner_anchors(element: Element) -> None:
    """Call it before the element is reduced to its text. Ids that count lines are left out."""
    inner = [name for target in element.select(_TARGETS) for name in _names(target)]
    if names := [name for name in inner if element.tag != "pre" or not name[-1].isdigit()]:
        _add((element, AT), names)


def pin_anchors(region: Region) -> None:
    root = region.root
    lines = _Lines(root)
    linked: set[str] | None = None
    pinned: dict[_Holder, list[str]] = defaultdict(list)
    for target in reversed(root.select(_TARGETS)):
        names = _names(target)
        if target.tag != "a" and names and _GENERATED.search(names[0]):
            # A generated id may differ at each visit, so the page would always seem changed.
            linked = _linked_fragments(root) if linked is None else linked
            if names[0] not in linked:
                continue
        pinned[lines.holder_of(target)] += reversed(names)
    for holder, names in pinned.items():
        _add(holder, names[::-1])


def _names(target: Element) -> list[str]:
    name = target.attr("name") if target.tag == "a" else None
    return [n for n in (target.attr("id"), name) if n and len(n) <= LONGEST_ANCHOR]


def _add(holder: _Holder, names: list[str]) -> None:
    element, side = holder
    element.attrs[side] = "\n".join([*attribute(element, side).splitlines(), *names])


def _linked_fragments(root: Element) -> set[str]:
    return {unquote(href.partition("#")[2]) for href in strings(root, ".//a/@href") if "#" in href}


class _Lines:
    """Finds the line that an element is on. Call it for elements in reverse page order."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._is_one_line: dict[Element, bool] = {}
        self._ahead: dict[Node | None, Element] = {}
        self._behind: dict[Node, _Holder] = {}

    def holder_of(self, target: Element) -> _Holder:
        block = target.closest(ANY_BLOCK) or self._root
        if block not in self._is_one_line:
            self._is_one_line[block] = block == target or block.select_one(_LINE_ENDS) is None
        if block == target or self._is_one_line[block]:
            return block, AT
        if ahead := self._block_ahead(target):
            return ahead, AT
        return self._start_of_line(target, block)

    def _block_ahead(self, target: Element) -> Element | None:
        after = first_content(target) if target.text.strip() else next_content(target)
        if matches(after, ANY_BLOCK):
            self._ahead[target] = after
        elif after in self._ahead:
            self._ahead[target] = self._ahead[after]
        return self._ahead.get(target)

    def _start_of_line(self, target: Element, block: Element) -> _Holder:
        node: Node = target
        passed = []
        while (holder := self._behind.get(node)) is None:
            passed.append(node)
            before = node.previous_sibling
            if matches(before, _LINE_ENDS):
                holder = _surviving(before, block)
                break
            if (node := before or parent_of(node) or block) == block:
                holder = block, AT
                break
        self._behind.update(dict.fromkeys(passed, holder))
        return holder


def _surviving(line_end: Element, block: Element) -> _Holder:
    """A <br> with no text before it is removed later, so use the block or <br> before it."""
    while tag_of(line_end) == "br":
        before = previous_content(line_end)
        if before is None:
            return block, AT
        if not matches(before, _LINE_ENDS):
            break
        line_end = before
    return line_end, AFTER
