"""A page's menus and lists of links, read as trees whatever tags they are made of."""

import re
from collections.abc import Callable, Collection, Iterable
from copy import copy
from functools import lru_cache
from typing import NamedTuple

import msgspec
from turbohtml import Doctype, Element, Node, Text

from sitefold._model.navigation import Menu, MenuItem, MenuKind
from sitefold._model.text import one_line
from sitefold._software.known import KNOWN

MAX_DEPTH = 48
MAX_LABEL = 100
# A page is a table of contents when this share of its text is in listed links.
CONTENTS_SHARE = 0.4

_LISTS = frozenset({"ul", "ol", "dl", "dd", "menu"})
_CAPTIONS = "summary, caption, legend, .caption, li > :is(a, b, p, span, strong):first-child"
# Such a label opens the list that comes next, and never heads the links beside it.
_CONTROLS = "a, button, label, small, li:not([class], :has(*)), .active, .current, .disabled"
_WORDLESS = frozenset({"script", "style", "svg", "form", "select", "input", "template", "noscript"})
_HEADING_RANKS = {f"h{level}": level for level in range(1, 7)}
_PLAIN_RANK = 7
_CONTROL_RANK = 8
_LONG_LINK = 40
_CACHED_TAGS = frozenset({"ul", "ol", "li"})
_CACHED_CHARACTERS = 2_000_000
_NO_ITEM = re.compile(r"brand|[Ll]ogo|icon-home|cart|basket")
_BAR = re.compile(r"banner|nav-?bar|top-?nav|(?:site|page)-header|masthead")
_SIDEBAR = re.compile(r"navigation|side-?(?:bar|nav)|(?<![a-z])(?:nav|menu)(?![a-z])")
_NO_STRUCTURE = re.compile(
    r"breadcrumb|pagination|recent|(?<![a-z])(?:footer|contentinfo|pager|related|nav(?:head|foot)er)\b"
)
# Names of the menu itself, and sentences such as a motto above it.
_SAYS_NOTHING = re.compile(
    r"(?:(?:table of )?contents|(?:\w+ ){0,3}(?:navigation|menu|side ?bar)|(?:toggle|main menu) .*"
    r"|loading|search|\w|(?:\w+ )?categories|browse(?: \w+)?|show results for"
    r"|(?:in|on) this \w+|目次|目录|.* \w{4,}[.!])\W*",
    re.IGNORECASE,
)
# A selection of the moment, or of the reader's, which says nothing of where its pages belong.
_PASSING = re.compile(
    r"(?:recent(?:ly)?|latest |popular|featured|trending|related|see also|(?:previous|next) topic"
    r"|(?:quick|common|useful) links|(?:refine|filter|narrow|sort) by|trace$|page \d)\b",
    re.IGNORECASE,
)
_UNSEEN = (
    "[hidden], [style*='display:none'], [style*='display: none'], .sr-only, .visually-hidden,"
    " script, style, svg, a.anchor, a.headerlink, [class*=badge i], .pill, .count, a .tag,"
    " [class*=material-icons], [class*=material-symbols], :is(i, span)[aria-hidden=true],"
) + ",".join(software.no_labels for software in KNOWN if software.no_labels)
_PAGER = re.compile(r"(?:pages?)?\W*\d{0,3}", re.IGNORECASE)
# A count, or a badge that no class marks as one.
_BADGE = re.compile(r" \(\d{1,3}\)$|(?<=[a-z]) ?(?:NEW|BETA)$|(?<=[a-z]{3})(?:New|Beta)$")
_LETTER = re.compile(r"[^\W\d_]")
_CARD_TITLE = "h1, h2, h3, h4, h5, [class*=title]"
_CONTENT = "main, [role=main], article"


class _Entry(msgspec.Struct):
    label: str
    url: str | None = None
    children: list["_Entry"] = msgspec.field(default_factory=list)


class _Part(msgspec.Struct, frozen=True):
    """What one child of an element adds."""

    entries: list[_Entry]
    is_list: bool = False
    rank: int = 0
    """Of a label that heads what follows it: the lower, the more it takes in."""
    source: Element | None = None


class _Reading(NamedTuple):
    """A part of a menu as an earlier page had it. It holds while its links resolve the same."""

    entries: list[_Entry]
    is_list: bool
    links: list[tuple[str, str | None]]


class _Readings(dict[tuple[object, ...], _Reading]):
    """Readings by their HTML and all else that they depend on, up to a total size."""

    size = 0

    def add(self, key: tuple[object, ...], reading: _Reading, size: int) -> None:
        self.size += size
        if self.size > _CACHED_CHARACTERS:
            self.clear()
            self.size = 0
        else:
            self[key] = reading


_readings = _Readings()


class MenuReader:
    """Visits only the elements above links, so a long page of prose costs next to nothing."""

    def __init__(
        self,
        body: Element,
        selector: str,
        skipped: Collection[Element],
        resolve: Callable[[str], str | None],
    ) -> None:
        """Reads the links that match `selector`, except the `skipped` ones."""
        self._body = body
        self._resolve = resolve
        self._menus: dict[Menu, None] = {}
        self._listed: dict[str, int] = {}
        self._holders = _with_ancestors(a for a in body.select(selector) if a not in skipped)
        self._main = body.select_one("main, [role=main]")
        heading = (self._main or body).select_one("h1")
        self._title = _label_text(heading.text) if heading else ""
        # The path down to the content. What stands beside it is the frame of the page.
        self._spine = _with_ancestors(filter(None, [self._main or heading]))
        self._is_past_title = False
        self._frame_ink = 0
        self._uncached = self._spine | _with_ancestors(skipped)
        self._cache_scope = selector, _doctype(body)
        self._resolved: list[tuple[str, str | None]] = []

    def read(self) -> tuple[Menu, ...]:
        if items := _frozen(self._container(self._body, in_menu=False, depth=0).entries):
            kind = MenuKind.CONTENTS if self._is_contents_page() else MenuKind.LIST
            self._menus[Menu.of(kind, items)] = None
        return tuple(self._menus)

    def _is_contents_page(self) -> bool:
        if len(self._listed) < 2:
            return False
        ink = _ink((self._main or self._body).text) - self._frame_ink
        return sum(self._listed.values()) >= CONTENTS_SHARE * ink

    def _element(self, element: Element, in_menu: bool, depth: int) -> _Part | None:
        if element in self._spine and (element.tag == "h1" or element not in self._holders):
            self._is_past_title = True
            return None
        if element not in self._holders:
            return self._label(element, in_menu)
        if element.tag == "a":
            return self._link(element, in_menu)
        if depth > MAX_DEPTH or element.tag == "pre":
            return None
        if in_menu or (self._main and element in self._spine):
            is_trail = in_menu and "breadcrumb" in (element.attr("class") or "").split()
            if is_trail:
                return None
            is_cached = in_menu and element.tag in _CACHED_TAGS
            return (
                self._cached(element, depth)
                if is_cached
                else self._container(element, in_menu, depth)
            )
        kind, is_aside = _named_as(element)
        kind = kind or (MenuKind.SIDEBAR if self._is_frame(element) else None)
        if not kind and element.matches(_UNSEEN):
            return None
        # A wrapper such as <div class="has-sidebar"> is named after what it holds.
        if not (kind or is_aside) or _holds_content(element):
            return self._container(element, in_menu, depth)
        if not self._main:
            self._frame_ink += _ink(element.text)
        if kind and not is_aside:
            self._add_menu(kind, element, depth)
        return None

    def _is_frame(self, element: Element) -> bool:
        """Beside the marked content or, on a page that marks none, ahead of the title."""
        is_beside = element.parent in self._spine and element.parent != self._main
        return (
            is_beside and element not in self._spine and bool(self._main or not self._is_past_title)
        )

    def _add_menu(self, kind: MenuKind, element: Element, depth: int) -> None:
        items = _frozen(self._container(element, in_menu=True, depth=depth).entries)
        # The numbered pages of one post are no menu of the site.
        if not all(_PAGER.fullmatch(i.label) for item in items for i in (item, *item.children)):
            self._menus[Menu.of(kind, items)] = None

    def _cached(self, element: Element, depth: int) -> _Part:
        """Read a list or an item of a menu, unless an earlier page had the same."""
        if element in self._uncached:
            return self._container(element, True, depth)
        key = (html := element.html), depth, self._cache_scope
        known = _readings.get(key)
        if known is None or any(self._resolve(href) != url for href, url in known.links):
            start = len(self._resolved)
            part = self._container(element, True, depth)
            known = _Reading(part.entries, part.is_list, self._resolved[start:])
            if element not in self._uncached:
                _readings.add(key, known, len(html))
        else:
            self._resolved += known.links
        # The caller adds children to these.
        entries = [_Entry(one.label, one.url, [*one.children]) for one in known.entries]
        return _Part(entries, known.is_list, source=element)

    def _url(self, href: str) -> str | None:
        self._resolved.append((href, url := self._resolve(href)))
        return url

    def _container(self, element: Element, in_menu: bool, depth: int) -> _Part:
        parts: list[_Part] = []
        in_prose = False
        for child in element:
            if isinstance(child, Element):
                if in_prose and child.tag not in _LISTS:
                    continue
                part = self._element(child, in_menu, depth + 1)
                if part and part.entries:
                    parts.append(part)
            elif isinstance(child, Text) and _LETTER.search(child.data):
                if not parts and (in_menu or element.tag == "li"):
                    parts.append(_Part([_Entry(_label_text(child.data))], rank=_CONTROL_RANK))
                in_prose = not in_menu and element.tag not in ("body", "main", "section")
        # A last label, such as a badge or a toggle, heads nothing.
        while len(parts) > 1 and parts[-1].rank:
            parts.pop()
        if len(parts) == 1:
            entries = parts[0].entries
            return _Part(entries, parts[0].is_list or element.tag in _LISTS, source=element)
        entries = _list_item(parts, in_menu) if element.tag == "li" else _nested(parts)
        is_list = element.tag in _LISTS or (in_menu and len(entries) > 1 and element.tag != "li")
        return _Part(entries, is_list, source=element)

    def _link(self, link: Element, in_menu: bool) -> _Part | None:
        # A card is one link around a heading and a teaser.
        text = _seen_text(link)
        heading = link.select_one(_CARD_TITLE) if len(text) > _LONG_LINK else None
        label = _label_text(heading.text if heading else text)
        href = link.attr("href") or ""
        if href == "#" or href.startswith("javascript:"):
            # Sphinx links the current page so; elsewhere it opens a drop-down.
            if not link.has_class("current"):
                return self._label(link, in_menu)
            href = ""
        if not label or not (url := self._url(href)):
            return None
        if not in_menu:
            self._listed[url] = _ink(text)
        elif _NO_ITEM.search(link.attr("class") or ""):
            return None
        return _Part([_Entry(label, url)], source=link)

    def _label(self, element: Element, in_menu: bool) -> _Part | None:
        tag = element.tag
        rank = _HEADING_RANKS.get(tag, _CONTROL_RANK if element.matches(_CONTROLS) else _PLAIN_RANK)
        if in_menu:
            # An item that links to a part of a page is no heading, but a heading's own anchor is.
            is_item = rank >= _PLAIN_RANK and element.select_one("a[href]")
            if tag in _WORDLESS or is_item or element.select_one("input"):
                return None
        elif tag == "h1" or not (rank < _PLAIN_RANK or element.matches(_CAPTIONS)):
            return None
        label = "" if element.matches(_UNSEEN) else _label_text(_seen_text(element))
        if not _LETTER.search(label) and not any(map(str.isdigit, label)):
            return None
        if in_menu and (element.attr("aria-current") or self._names_this_page(element, label)):
            return _Part([_Entry(label, self._url(""))])
        return _Part([_Entry(label)], rank=rank)

    def _names_this_page(self, element: Element, label: str) -> bool:
        """An item without a link may be the current page, so no other page can reuse its list."""
        if element.tag != "li":
            return False
        self._uncached.update(element.ancestors)
        return label == self._title


def _with_ancestors(elements: Iterable[Element]) -> set[Node]:
    found: set[Node] = set()
    for element in elements:
        node: Node | None = element
        while node is not None and node not in found:
            found.add(node)
            node = node.parent
    return found


def _doctype(body: Element) -> object:
    """It decides whether class names are case-sensitive."""
    before = (body.parent or body).previous_siblings
    return next(
        ((n.name, n.public_id, n.system_id) for n in before if isinstance(n, Doctype)), None
    )


def _named_as(element: Element) -> tuple[MenuKind | None, bool]:
    """The kind of menu that it says it is, and whether it says that it is no part of one."""
    attr = element.attr
    tag = element.tag if element.tag in ("nav", "aside", "header", "footer") else ""
    label = attr("aria-label") if tag else ""
    is_banner = tag == "header" and not element.closest(_CONTENT)
    return _read_names(is_banner, tag, label, attr("class"), attr("id"), attr("role"))


@lru_cache(maxsize=1024)
def _read_names(is_banner: bool, tag: str, *others: str | None) -> tuple[MenuKind | None, bool]:
    names = " ".join(filter(None, (tag, *others))).lower()
    is_aside = _NO_STRUCTURE.search(names) is not None
    if "sidebar" in names or tag == "aside":
        return MenuKind.SIDEBAR, is_aside
    if is_banner or _BAR.search(names):
        return MenuKind.BAR, is_aside
    return MenuKind.SIDEBAR if _SIDEBAR.search(names) else None, is_aside


def _holds_content(element: Element) -> bool:
    if element.tag in ("nav", "header", "footer"):
        return False
    return element.matches(_CONTENT) or bool(element.select_one(f"{_CONTENT}, h1:not(:has(a))"))


def _list_item(parts: list[_Part], in_menu: bool) -> list[_Entry]:
    """One item: the first link or label heads it, and badges and buttons beside it do not count."""
    heads: list[_Entry] = []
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


def _nested(parts: list[_Part]) -> list[_Entry]:
    """Siblings as a tree: a label heads what follows it, and a link heads the list after it."""
    top: list[_Entry] = []
    open_labels: list[tuple[int, _Entry]] = []
    before: _Part | None = None
    for part in parts:
        if before and _is_under(part, before):
            before.entries[0].children += part.entries
        else:
            if before and before.rank == _CONTROL_RANK and not part.is_list:
                open_labels.pop()
            while part.rank and open_labels and open_labels[-1][0] >= part.rank:
                open_labels.pop()
            (open_labels[-1][1].children if open_labels else top).extend(part.entries)
            if part.rank:
                open_labels.append((part.rank, part.entries[0]))
            elif part.is_list and before and before.rank >= _PLAIN_RANK:
                open_labels.pop()
        before = part
    return top


def _is_under(part: _Part, head: _Part) -> bool:
    if not part.is_list or head.is_list or head.rank or len(head.entries) != 1:
        return False
    one, other = head.source, part.source
    are_peers = one and other and (one.tag, one.attr("class")) == (other.tag, other.attr("class"))
    return not head.entries[0].children and not (are_peers and one and one.tag != "li")


def _frozen(entries: list[_Entry]) -> tuple[MenuItem, ...]:
    items: list[MenuItem] = []
    for entry in entries:
        if entry.url is None and _PASSING.match(entry.label):
            continue
        children = _frozen(entry.children) if entry.children else ()
        if entry.url is None and (not children or _SAYS_NOTHING.fullmatch(entry.label)):
            items += children
        else:
            # A group without a page of its own links to its first page.
            is_group = children and entry.url == children[0].first_url()
            items.append(MenuItem(entry.label, None if is_group else entry.url, children))
    return tuple(items)


def _seen_text(element: Element) -> str:
    """Labels are published as section titles, so they hold only what a reader sees."""
    if element.select_one(_UNSEEN) is None:
        return element.text
    return copy(element).remove(_UNSEEN).text


def _label_text(text: str) -> str:
    label = one_line(text.strip()[: 4 * MAX_LABEL]).strip(" ¶#:\u200b►▼▶▸▾»›→")
    may_have_badge = label.endswith((")", "NEW", "BETA", "New", "Beta"))
    return (_BADGE.sub("", label) if may_have_badge else label)[:MAX_LABEL]


def _ink(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")
