"""Lists: tasks, numbering, nesting, and lists that only lay out sections."""

import re

from turbohtml import Element

from sitefold._extract.tree import (
    HEADINGS,
    VERBATIM,
    Region,
    attribute,
    child_elements,
    make,
    parent_of,
    previous_content,
    stands_alone,
)

_NUMBER = re.compile(r"[0-9]{1,8}")
_CHECKBOXES = ":is(li, td, li > p, li > label) > input[type=checkbox]"
_NESTING = "ul, ol, menu, blockquote"
# The serialiser gives up on Markdown below this depth. A list takes two steps and a quotation one.
_MAX_INDENT = 16


def mark_tasks(region: Region) -> None:
    for box in region.select(_CHECKBOXES):
        # A box with an id and no state to show is the switch of a menu.
        if previous_content(box) is None and box.matches("[disabled], [checked], :not([id])"):
            box.replace_with(make(VERBATIM, "[x]" if box.checked else "[ ]"), make("span", " "))


def normalise_lists(region: Region) -> None:
    root = region.root
    for heading in region.select(f"ul :is({HEADINGS})"):
        # Bullets around whole sections are a layout, as in Javadoc and in grids of cards.
        while (layout := heading.closest("ul")) and layout != root:
            _undo(layout)
    for inner in region.select(":is(ul, ol) > :is(ul, ol), li > :is(ul, ol):only-child"):
        _attach_to_item_before(inner)
    for item in reversed(root.select("li")):
        if not item.text.strip() and item.select_one("img") is None:
            item.extract()
    _settle_numbers(region)
    _cap_nesting(root)


def _attach_to_item_before(inner: Element) -> None:
    """Editors put a sublist beside its item, or in an item of its own."""
    holder = parent_of(inner)
    has_own_item = holder is not None and holder.tag == "li"
    if has_own_item and not stands_alone(inner):
        return
    item = previous_content(holder if holder and has_own_item else inner)
    if isinstance(item, Element) and item.tag == "li":
        item.append(inner)


def _undo(container: Element) -> None:
    for item in child_elements(container):
        if item.tag == "li":
            item.tag = "div"
    container.tag = "div"


def _settle_numbers(region: Region) -> None:
    """Markdown counts upwards from a number of at most nine digits."""
    for element in region.select("ol[start], ol[reversed], ol > li[value]"):
        for name in ("start", "value"):
            if not _NUMBER.fullmatch(attribute(element, name)):
                element.attrs.pop(name, None)
        if element.attr("reversed") is not None:
            del element.attrs["reversed"]
            items = [item for item in child_elements(element) if item.tag == "li"]
            first = int(element.attr("start") or len(items))
            element.attrs["start"] = str(first)
            for index, item in enumerate(items):
                item.attrs["value"] = str(max(first - index, 0))


def _cap_nesting(root: Element) -> None:
    indents: dict[Element | None, int] = {}
    for container in root.select(_NESTING):
        outer = (parent_of(container) or root).closest(_NESTING)
        indents[container] = indents.get(outer, 0) + (1 if container.tag == "blockquote" else 2)
        if indents[container] > _MAX_INDENT:
            _undo(container)
