"""A table of contents written in Markdown, as SUMMARY.md and _sidebar.md are."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf

from sitefold._formats.commonmark import Span, find_spans
from sitefold._model.navigation import MenuItem
from sitefold._model.text import one_line

MAX_MENU_DEPTH = 16


@dataclass
class _Entry:
    depth: int
    label: str = ""
    url: str | None = None
    children: list["_Entry"] = field(default_factory=list)


def read_contents_list(markdown: str, locate: Callable[[str], str | None]) -> tuple[MenuItem, ...]:
    """`locate` gives the page that a link leads to."""
    root = entry = _Entry(-2)
    above = [root]
    link_end = inf
    for span in find_spans(
        markdown, "Heading", "Item", "Paragraph", "Link", "Text", "Code", "Rule"
    ):
        if (depth := _new_depth(span, entry)) is not None:
            entry, link_end = _Entry(depth), inf
            _attach(entry, span, above)
        if span.kind == "Rule":
            del above[1:]
        elif span.kind == "Link":
            entry.label, entry.url, link_end = "", locate(span.detail["dest_url"]), span.end
        elif span.kind in ("Text", "Code") and span.start < link_end:
            entry.label += span.detail
    return _items(root.children)


def _new_depth(span: Span, current: _Entry) -> int | None:
    """The depth of the entry that this starts, if any. A second link on a line is a sibling."""
    return {
        "Heading": -1,
        "Item": span.depth,
        "Paragraph": None if span.depth else 1,
        "Link": current.depth if current.url else None,
    }.get(span.kind)


def _attach(entry: _Entry, span: Span, above: list[_Entry]) -> None:
    """A first H1 is the title of the list, and the parent of nothing."""
    is_title = span.kind == "Heading" and span.detail["level"] == "H1" and not above[0].children
    while above[-1].depth >= entry.depth or len(above) > MAX_MENU_DEPTH:
        above.pop()
    above[-1].children.append(entry)
    if not is_title:
        above.append(entry)


def _items(entries: list[_Entry]) -> tuple[MenuItem, ...]:
    items = (MenuItem(one_line(one.label), one.url, _items(one.children)) for one in entries)
    return tuple(item for item in items if item.url or item.children)
