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
)

_NUMBER = re.compile(r"[0-9]{1,8}")
_NESTING = "ul, ol, menu, blockquote"
# The serialiser gives up on Markdown below this depth. A list takes two steps and a quotation one.
_MAX_INDENT = 16


def mark_tasks(region: Region) -> None:
    for box in region.select("li > input[type=checkbox], li > p > input[type=checkbox]"):
        if previous_content(box) is None and box.attr("disabled") is not None:
            box.replace_with(make(VERBATIM, "[x]" if box.checked else "[ ]"), make("span", " "))


def normalise_lists(region: Region) -> None:
    root = region.root
    for heading in region.select(f"ul :is({HEADINGS})"):
        # Bullets around whole sections are a layout, as in Javadoc and in grids of cards.
        while (layout := heading.closest("ul")) and layout != root:
            _undo(layout)
    for inner in region.select(":is(ul, ol) > :is(ul, ol)"):
        item = previous_content(inner)
        if isinstance(item, Element) and item.tag == "li":
            item.append(inner)
    for item in reversed(root.select("li")):
        if not item.text.strip() and item.select_one("img") is None:
            item.extract()
    _settle_numbers(region)
    _cap_nesting(root)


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
