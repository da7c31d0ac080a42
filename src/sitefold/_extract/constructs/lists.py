"""Lists: tasks, numbering, nesting, and lists that only lay out sections."""

import re

from turbohtml import Element, Text

from sitefold._extract.tree import (
    HEADING_TAGS,
    VERBATIM,
    Region,
    attribute,
    child_elements,
    first_content,
    make,
    matches,
    parent_of,
    previous_content,
    shows_something,
    tag_of,
)

_NUMBER = re.compile(r"[0-9]{1,8}")
_CHECKBOXES = (
    "input[type=checkbox]:is(li > *, td > *, li > p > *, li > label > *, li > p > label > *,"
    "p > [disabled], p > [checked])"
)
_TICKED = ".checked, [data-checked=true], [aria-checked=true], [data-list=checked], [data-task=x]"
# Confluence, Lexical, Google Docs, Tiptap and Quill draw the box with a style sheet.
_TASKS = (
    ".inline-task-list > li, .task-list:has(> .checked) > li, li:not([role^=menu])"
    ":is([aria-checked], [data-checked], [data-list$=checked], ul[data-checked] > *)"
)
_LIST_TAGS = ("ul", "ol", "menu")
_LISTS = ", ".join(_LIST_TAGS)
_NESTING = f"{_LISTS}, blockquote"
# The serialiser gives up on Markdown below this depth. A list takes two steps and a quotation one.
_MAX_INDENT = 16


def mark_tasks(region: Region) -> None:
    for box in region.select(_CHECKBOXES):
        # A checkbox with an id that is neither disabled nor checked opens a CSS menu.
        if previous_content(box) is None and box.matches("[disabled], [checked], :not([id])"):
            if item := box.closest("li[data-checked]"):
                item.remove("label:has(> input)")
            else:
                box.replace_with(*_box(box.checked))
    for item in region.select(_TASKS):
        if item.select_one(VERBATIM) is None:
            line = item.select_one("p") if not isinstance(first_content(item), Text) else None
            is_ticked = item.matches(f"{_TICKED}, ul[data-checked=true] > li")
            for part in reversed(_box(is_ticked)):
                (line or item).insert(0, part)
    for box in region.select(".to-do-list > li > .checkbox"):  # Notion
        box.replace_with(make(VERBATIM, "[x]" if box.has_class("checkbox-on") else "[ ]"))


def _box(is_ticked: bool) -> tuple[Element, Element]:
    return make(VERBATIM, "[x]" if is_ticked else "[ ]"), make("span", " ")


def normalise_lists(region: Region) -> None:
    root = region.root
    if root.select_one(f"{_NESTING}, li") is None:
        return
    for holder in root.select(f":is({_LISTS}):has(> :not(li))"):
        if holder.select_one("li"):
            _gather_items(holder)
        else:
            holder.tag = "div"
    for layout in region.select("ul.blockList, ul.blockListLast"):  # Javadoc
        _undo(layout)
    for heading in list(root.iter_elements(HEADING_TAGS)):
        # A list whose items hold headings is only layout, as in Javadoc and in grids of cards.
        while around := heading.closest("ul"):
            _undo(around)
    for item in reversed(root.select("li")):
        _tidy_item(item)
    _renumber(region)
    _cap_nesting(root)


def _gather_items(holder: Element) -> None:
    """Leave only <li> children: unwrap wrappers of items, and move other nodes into an item."""
    item = None
    waiting = list(holder)[::-1]
    while waiting:
        child = waiting.pop()
        if matches(child, "li"):
            item = child
        elif isinstance(child, Element) and _wraps_items_of(holder, child):
            waiting += list(child)[::-1]
            child.unwrap()
        elif item is not None:
            item.append(child)
        else:
            holder.insert_before(child)


def _wraps_items_of(holder: Element, child: Element) -> bool:
    item = child.select_one("li")
    return item is not None and item.closest(_LISTS) == holder


def _tidy_item(item: Element) -> None:
    opening = first_content(item)
    if tag_of(item.parent) not in _LIST_TAGS:
        item.tag = "div"
    elif isinstance(opening, Text):
        return
    elif not shows_something(item):
        item.extract()
    elif tag_of(opening) in _LIST_TAGS and isinstance(before := previous_content(item), Element):
        # A sublist in an item of its own belongs to the item before.
        before.extend(list(item.extract()))


def _undo(container: Element) -> None:
    for item in child_elements(container):
        if item.tag == "li":
            item.tag = "div"
    container.tag = "div"


def _renumber(region: Region) -> None:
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
