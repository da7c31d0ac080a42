"""A table of contents written in Markdown, as SUMMARY.md and _sidebar.md are."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sitefold._formats.commonmark import find_spans
from sitefold._model.navigation import MenuItem
from sitefold._model.text import one_line

MAX_MENU_DEPTH = 16

_HOLDERS = ("Heading", "Item", "Paragraph")


@dataclass
class _Entry:
    depth: int
    """Of the list item. A heading holds all that follows it."""
    label: str = ""
    url: str | None = None
    children: list["_Entry"] = field(default_factory=list)


def read_contents_list(markdown: str, locate: Callable[[str], str | None]) -> tuple[MenuItem, ...]:
    """`locate` gives the page that a link leads to."""
    root = entry = _Entry(-2)
    above = [root]
    link_end = 0
    for span in find_spans(markdown, *_HOLDERS, "Link", "Text", "Code", "Rule"):
        if span.kind == "Rule":
            del above[1:]
        elif span.kind in _HOLDERS or (span.kind == "Link" and entry.url):
            if span.kind == "Paragraph" and span.depth:
                continue
            is_title = span.kind == "Heading" and span.detail["level"] == "H1" and not root.children
            depth = {"Heading": -1, "Item": span.depth, "Paragraph": 1}.get(span.kind, entry.depth)
            entry, link_end = _Entry(depth), 0
            while above[-1].depth >= depth or len(above) > MAX_MENU_DEPTH:
                above.pop()
            above[-1].children.append(entry)
            above += [] if is_title else [entry]
        if span.kind == "Link" and not entry.url:
            entry.label, entry.url, link_end = "", locate(span.detail["dest_url"]), span.end
        elif span.kind in ("Text", "Code") and (not link_end or span.start < link_end):
            entry.label += span.detail
    return _items(root.children)


def _items(entries: list[_Entry]) -> tuple[MenuItem, ...]:
    items = (MenuItem(one_line(one.label), one.url, _items(one.children)) for one in entries)
    return tuple(item for item in items if item.url or item.children)
