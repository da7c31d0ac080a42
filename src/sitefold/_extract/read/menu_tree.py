"""Builds a menu's tree from the links, labels and lists that were read in order."""

import re

import msgspec
from turbohtml import Element

from sitefold._model.navigation import MenuItem

# Ranks 1 to 6 are the headings.
PLAIN_RANK = 7
CONTROL_RANK = 8
# The menu's own name, such as "Contents", or a sentence such as a motto.
_NO_SECTION_NAME = re.compile(
    r"(?:(?:table of )?contents|(?:\w+ ){0,3}(?:navigation|menu|side ?bar)|(?:toggle|main menu) .*"
    r"|loading|search|\w|(?:\w+ )?categories|browse(?: \w+)?|show results for"
    r"|(?:in|on) this \w+|目次|目录|.* \w{4,}[.!])\W*",
    re.IGNORECASE,
)
# A list such as "Recent posts" or "Sort by" does not say where its pages belong.
_SELECTION = re.compile(
    r"(?:recent(?:ly)?|latest |popular|featured|trending|related|see also|(?:previous|next) topic"
    r"|(?:quick|common|useful) links|(?:refine|filter|narrow|sort) by|trace$|page \d)\b",
    re.IGNORECASE,
)


class Entry(msgspec.Struct):
    label: str
    url: str | None = None
    children: list["Entry"] = msgspec.field(default_factory=list)


class Part(msgspec.Struct, frozen=True):
    """What one child of an element adds to the menu."""

    entries: list[Entry]
    is_list: bool = False
    rank: int = 0
    """Set for a label. It heads what follows, up to the next label of the same or a lower rank."""
    source: Element | None = None


def as_one_item(parts: list[Part], in_menu: bool) -> list[Entry]:
    """One item: the first link or label heads it, and badges and buttons beside it do not count."""
    heads: list[Entry] = []
    for part in parts:
        first = part.entries[0]
        if not heads:
            heads += part.entries
        elif part.is_list or first.children:
            # Some themes repeat the item's label above its list.
            is_repeat = len(part.entries) == 1 and first.label == heads[-1].label and not first.url
            heads[-1].children += first.children if is_repeat else part.entries
        elif first.url and not heads[-1].url and not heads[-1].children:
            heads[-1] = first
        elif first.url and in_menu:
            heads += part.entries
    return heads


def as_siblings(parts: list[Part]) -> list[Entry]:
    """Siblings as a tree: a label heads what follows it, and a link heads the list after it."""
    top: list[Entry] = []
    open_labels: list[tuple[int, Entry]] = []
    before: Part | None = None
    for part in parts:
        if before and _is_under(part, before):
            before.entries[0].children += part.entries
        else:
            if before and before.rank == CONTROL_RANK and not part.is_list:
                open_labels.pop()
            while part.rank and open_labels and open_labels[-1][0] >= part.rank:
                open_labels.pop()
            (open_labels[-1][1].children if open_labels else top).extend(part.entries)
            if part.rank:
                open_labels.append((part.rank, part.entries[0]))
            elif part.is_list and before and before.rank >= PLAIN_RANK:
                open_labels.pop()
        before = part
    return top


def _is_under(part: Part, head: Part) -> bool:
    if not part.is_list or head.is_list or head.rank or len(head.entries) != 1:
        return False
    return not head.entries[0].children and not _are_peers(head.source, part.source)


def _are_peers(one: Element | None, other: Element | None) -> bool:
    """Two boxes with the same tag and class stand side by side, even if the second is a list."""
    if one is None or other is None or one.tag == "li":
        return False
    return (one.tag, one.attr("class")) == (other.tag, other.attr("class"))


def menu_items(entries: list[Entry]) -> tuple[MenuItem, ...]:
    items: list[MenuItem] = []
    for entry in entries:
        if entry.url is None and _SELECTION.match(entry.label):
            continue
        children = menu_items(entry.children) if entry.children else ()
        if entry.url is None and (not children or _NO_SECTION_NAME.fullmatch(entry.label)):
            items += children
        else:
            # A group without a page of its own links to its first page.
            is_group = children and entry.url == children[0].first_url()
            items.append(MenuItem(entry.label, None if is_group else entry.url, children))
    return tuple(items)
