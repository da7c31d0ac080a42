"""A page's menus and lists of links, read as trees whatever tags they are made of."""

import re
from collections.abc import Callable, Collection, Iterable
from copy import copy
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Doctype, Element, Node, Text

from sitefold._extract.read.menu_tree import (
    CONTROL_RANK,
    PLAIN_RANK,
    Entry,
    Part,
    as_one_item,
    as_siblings,
    menu_items,
)
from sitefold._extract.tree import MAIN
from sitefold._model.navigation import Menu, MenuKind
from sitefold._model.text import one_line
from sitefold._software.known import KNOWN

_MAX_DEPTH = 48
_MAX_LABEL = 100
# A page is a table of contents when this share of its text is in listed links.
_CONTENTS_SHARE = 0.4

_LISTS = frozenset({"ul", "ol", "dl", "dd", "menu"})
_CAPTIONS = "summary, caption, legend, .caption, li > :is(a, b, p, span, strong):first-child"
# A label of these kinds heads the next list only, and not the links after that.
_CONTROLS = "a, button, label, small, li:not([class], :has(*)), .active, .current, .disabled"
_WORDLESS = frozenset({"script", "style", "svg", "form", "select", "input", "template", "noscript"})
_HEADING_RANKS = {f"h{level}": level for level in range(1, 7)}
_LONG_LINK = 40
_CACHED_TAGS = frozenset({"ul", "ol", "li"})
_CACHED_CHARACTERS = 2_000_000
_NO_ITEM = re.compile(r"brand|[Ll]ogo|icon-home|cart|basket")
_BAR = re.compile(r"banner|nav-?bar|top-?nav|(?:site|page)-header|masthead")
_SIDEBAR = re.compile(r"navigation|side-?(?:bar|nav)|(?<![a-z])(?:nav|menu)(?![a-z])")
_NO_STRUCTURE = re.compile(
    r"breadcrumb|pagination|recent|(?<![a-z])(?:footer|contentinfo|pager|related|nav(?:head|foot)er)\b"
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
_CONTENT = f"{MAIN}, article"


class _Reading(NamedTuple):
    """A part of a menu as an earlier page had it. It holds while its links resolve the same."""

    entries: list[Entry]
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
        self._link_holders = _with_ancestors(a for a in body.select(selector) if a not in skipped)
        self._main = body.select_one(MAIN)
        heading = (self._main or body).select_one("h1")
        self._title = _label_text(heading.text) if heading else ""
        # The path down to the content. What stands beside it is the frame of the page.
        self._content_path = _with_ancestors(filter(None, [self._main or heading]))
        self._is_past_title = self._with_lists = False
        self._frame_size = 0
        self._uncached = self._content_path | _with_ancestors(skipped)
        self._cache_scope = selector, _doctype(body)
        self._resolved: list[tuple[str, str | None]] = []

    def read(self, *, with_lists: bool) -> tuple[Menu, ...]:
        """The menus and, if asked, the lists of links in the content."""
        self._with_lists = with_lists
        if items := menu_items(self._container(self._body, in_menu=False, depth=0).entries):
            kind = MenuKind.CONTENTS if self._is_contents_page() else MenuKind.LIST
            self._menus[Menu.of(kind, items)] = None
        return tuple(self._menus)

    def _is_contents_page(self) -> bool:
        if len(self._listed) < 2:
            return False
        size = _unspaced_length((self._main or self._body).text) - self._frame_size
        return sum(self._listed.values()) >= _CONTENTS_SHARE * size

    def _element(self, element: Element, in_menu: bool, depth: int) -> Part | None:
        if element in self._content_path and (
            element.tag == "h1" or element not in self._link_holders
        ):
            self._is_past_title = True
            return None
        is_holder = element in self._link_holders
        if not is_holder or element.tag == "a":
            read = self._link if is_holder else self._label
            return read(element, in_menu) if in_menu or self._with_lists else None
        if depth > _MAX_DEPTH or element.tag == "pre":
            return None
        return self._in_menu(element, depth) if in_menu else self._outside_menus(element, depth)

    def _in_menu(self, element: Element, depth: int) -> Part | None:
        if "breadcrumb" in (element.attr("class") or "").split():
            return None
        if element.tag in _CACHED_TAGS and element not in self._uncached:
            return self._cached(element, depth)
        return self._container(element, True, depth)

    def _outside_menus(self, element: Element, depth: int) -> Part | None:
        if self._main and element in self._content_path:
            return self._container(element, False, depth)
        kind, is_aside = _named_as(element)
        kind = kind or (MenuKind.SIDEBAR if self._is_frame(element) else None)
        if not kind and element.matches(_UNSEEN):
            return None
        # A wrapper such as <div class="has-sidebar"> is named after what it holds.
        if not (kind or is_aside) or _holds_content(element):
            return self._container(element, False, depth)
        if not self._main:
            self._frame_size += _unspaced_length(element.text)
        if kind and not is_aside:
            self._add_menu(kind, element, depth)
        return None

    def _is_frame(self, element: Element) -> bool:
        """Whether it stands beside <main> or, on a page without one, before the H1."""
        is_beside = element.parent in self._content_path and element.parent != self._main
        return (
            is_beside
            and element not in self._content_path
            and bool(self._main or not self._is_past_title)
        )

    def _add_menu(self, kind: MenuKind, element: Element, depth: int) -> None:
        items = menu_items(self._container(element, in_menu=True, depth=depth).entries)
        # The numbered pages of one post are no menu of the site.
        if not all(_PAGER.fullmatch(i.label) for item in items for i in (item, *item.children)):
            self._menus[Menu.of(kind, items)] = None

    def _cached(self, element: Element, depth: int) -> Part:
        """Read a list or an item of a menu, unless an earlier page had the same."""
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
        entries = [Entry(one.label, one.url, [*one.children]) for one in known.entries]
        return Part(entries, known.is_list, source=element)

    def _url(self, href: str) -> str | None:
        self._resolved.append((href, url := self._resolve(href)))
        return url

    def _container(self, element: Element, in_menu: bool, depth: int) -> Part:
        parts = self._parts(element, in_menu, depth)
        # A last label, such as a badge or a toggle, heads nothing.
        while len(parts) > 1 and parts[-1].rank:
            parts.pop()
        is_list = element.tag in _LISTS
        if len(parts) == 1:
            return Part(parts[0].entries, is_list or parts[0].is_list, source=element)
        if element.tag == "li":
            return Part(as_one_item(parts, in_menu), source=element)
        entries = as_siblings(parts)
        return Part(entries, is_list or (in_menu and len(entries) > 1), source=element)

    def _parts(self, element: Element, in_menu: bool, depth: int) -> list[Part]:
        """What its children add. Outside menus, a link amid running text adds nothing."""
        parts: list[Part] = []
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
                    parts.append(Part([Entry(_label_text(child.data))], rank=CONTROL_RANK))
                in_prose = not in_menu and element.tag not in ("body", "main", "section")
        return parts

    def _link(self, link: Element, in_menu: bool) -> Part | None:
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
            self._listed[url] = _unspaced_length(text)
        elif _NO_ITEM.search(link.attr("class") or ""):
            return None
        return Part([Entry(label, url)], source=link)

    def _label(self, element: Element, in_menu: bool) -> Part | None:
        tag = element.tag
        rank = _HEADING_RANKS.get(tag, CONTROL_RANK if element.matches(_CONTROLS) else PLAIN_RANK)
        if in_menu:
            # An item that links to a part of a page is no heading, but a heading's own anchor is.
            is_item = rank >= PLAIN_RANK and element.select_one("a[href]")
            if tag in _WORDLESS or is_item or element.select_one("input"):
                return None
        elif tag == "h1" or not (rank < PLAIN_RANK or element.matches(_CAPTIONS)):
            return None
        label = "" if element.matches(_UNSEEN) else _label_text(_seen_text(element))
        if not _LETTER.search(label) and not any(map(str.isdigit, label)):
            return None
        if in_menu and (element.attr("aria-current") or self._names_this_page(element, label)):
            return Part([Entry(label, self._url(""))])
        return Part([Entry(label)], rank=rank)

    def _names_this_page(self, element: Element, label: str) -> bool:
        """An unlinked item may be the current page, so its list cannot be cached."""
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
    """The kind of menu that its names suggest, and whether they name a footer, pager or such."""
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


def _seen_text(element: Element) -> str:
    """Labels are published as section titles, so they hold only what a reader sees."""
    return (copy(element).remove(_UNSEEN) if element.select_one(_UNSEEN) else element).text


def _label_text(text: str) -> str:
    label = one_line(text.strip()[: 4 * _MAX_LABEL]).strip(" ¶#:\u200b►▼▶▸▾»›→")
    may_have_badge = label.endswith((")", "NEW", "BETA", "New", "Beta"))
    return (_BADGE.sub("", label) if may_have_badge else label)[:_MAX_LABEL]


def _unspaced_length(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")
