"""Gathers the pages' menus, breadcrumbs and lists in one pass, storing each menu only once."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar, cast

import msgspec

from sitefold._model.document import Crumb
from sitefold._model.navigation import Menu, MenuItem, MenuKind, Navigation
from sitefold._model.urls import site_of
from sitefold._outline.names import real_items

# A page that lists this many others is a table of contents, however much it says of each.
CATALOGUE_PAGES = 25
# This many pages are enough to learn what all of them repeat: the header and the site's name.
SAMPLE_PAGES = 500

Value = TypeVar("Value")
Resolve = Callable[[str], str | None]


@dataclass(frozen=True, slots=True)
class PageFacts:
    url: str
    title: str
    description: str = ""
    site_name: str = ""
    breadcrumbs: tuple[Crumb, ...] = ()
    navigation: Navigation = field(default_factory=Navigation)
    meta_description: str = ""
    author: str = ""
    published: str = ""
    categories: tuple[str, ...] = ()
    set_aside: bool = False


class MenuEntry(msgspec.Struct, frozen=True, gc=False):
    """An item of a menu. A label carries the URL of its first link, which identifies it."""

    title: str
    url: str
    is_label: bool = False


class Branch(NamedTuple):
    """One list of siblings. `parent` is None at the top of a menu."""

    parent: MenuEntry | None
    children: tuple[MenuEntry, ...]

    @property
    def pages(self) -> list[str]:
        return [child.url for child in self.children if not child.is_label]


@dataclass(eq=False, slots=True)
class SiteMenu:
    """A sidebar or a header, merged over all the pages that show the same top level."""

    kind: MenuKind
    shown_on: list[str] = field(default_factory=list)
    branches: dict[Branch, None] = field(default_factory=dict)


class PageLists(NamedTuple):
    """The lists in one page's content."""

    pages: tuple[str, ...]
    branches: tuple[Branch, ...]
    """Kept only for a table of contents and for the start page."""
    is_dense: bool
    """Whether the page holds little else."""


class PageNotes(msgspec.Struct, frozen=True, gc=False):
    title: str
    window_title: str
    previous: str | None
    next: str | None
    up: str | None
    breadcrumbs: tuple[Crumb, ...]
    categories: tuple[str, ...]
    posted: str
    """Its date, if it has an author or a category, as a post does."""
    sidebars: tuple[SiteMenu, ...]


class Evidence:
    """Apart from those of labels and breadcrumbs, every URL here is a published page's."""

    def __init__(self, resolve: Resolve) -> None:
        self._resolve = resolve
        self.pages: dict[str, PageNotes] = {}
        self.listings: dict[str, PageLists] = {}
        self.set_aside: list[str] = []
        self.menus: dict[tuple[MenuKind, bytes], SiteMenu] = {}
        self._seen: dict[tuple[MenuKind, bytes], SiteMenu | None] = {}
        self._values: dict[Any, Any] = {}

    def resolve(self, url: str) -> str | None:
        page = self._resolve(url)
        return page and self._shared(page)

    def close(self) -> None:
        """Free the caches that only `add` needs."""
        self._values.clear()
        self._seen.clear()

    def _shared(self, value: Value) -> Value:
        """Intern a URL, title or tuple, since menus repeat each many times."""
        return cast(Value, self._values.setdefault(value, value))

    def add(self, page: PageFacts, *, is_home: bool) -> None:
        url, navigation = self._shared(page.url), page.navigation
        sidebars = tuple(self._add_menus(page, is_home))
        previous, following, up = (
            link and self.resolve(link)
            for link in (navigation.previous, navigation.next, navigation.up)
        )
        if page.set_aside:
            self.set_aside.append(url)
        self.pages[url] = PageNotes(
            title=self._shared(page.title),
            window_title="" if page.title in navigation.title else navigation.title,
            previous=previous,
            next=following,
            up=up,
            breadcrumbs=self._shared(page.breadcrumbs),
            categories=tuple(map(self._shared, page.categories)),
            posted=self._shared(page.published) if page.author or page.categories else "",
            sidebars=self._shared(sidebars),
        )

    def _add_menus(self, page: PageFacts, is_home: bool) -> Iterator[SiteMenu]:
        """Yields the page's sidebars."""
        url, is_sampled = self._shared(page.url), is_home or len(self.pages) < SAMPLE_PAGES
        for menu in page.navigation.menus:
            is_sidebar = menu.kind is MenuKind.SIDEBAR
            if menu.kind in (MenuKind.CONTENTS, MenuKind.LIST):
                self._add_listing(page, menu, is_home)
            elif (is_sidebar or is_sampled) and (shown := self._site_menu(page, menu)):
                if url not in shown.shown_on[-1:]:
                    shown.shown_on.append(url)
                if is_sidebar:
                    yield shown

    def chains(self) -> Iterator[list[str]]:
        """The runs of pages that previous and next links make, each page in one at most."""
        following = {page.previous: url for url, page in self.pages.items() if page.previous}
        following |= {url: page.next for url, page in self.pages.items() if page.next}
        followers = set(following.values())
        # First the chains that have a first page, then the circular ones.
        linked = filter(following.__contains__, self.pages)
        for url in sorted(linked, key=followers.__contains__):
            chain = [url]
            while chain[-1] in following:
                chain.append(following.pop(chain[-1]))
            if len(chain) > 1:
                yield chain

    def _site_menu(self, page: PageFacts, menu: Menu) -> SiteMenu | None:
        """None for a box that leads to fewer than two pages, such as "Edit this page"."""
        key = menu.kind, _digest(menu.packed)
        if key not in self._seen:
            items, branches, pages = self._unpack(page, menu)
            self._seen[key] = None
            if len(pages) > 1:
                top = menu.kind, _digest("\n".join(item.label for item in items).encode())
                self._seen[key] = shown = self.menus.setdefault(top, SiteMenu(menu.kind))
                shown.branches.update(dict.fromkeys(branches))
        return self._seen[key]

    def _add_listing(self, page: PageFacts, menu: Menu, is_home: bool) -> None:
        _, branches, pages = self._unpack(page, menu)
        if others := tuple(url for url in pages if url != page.url):
            is_dense = menu.kind is MenuKind.CONTENTS
            is_kept = is_dense or is_home or len(others) >= CATALOGUE_PAGES
            self.listings[page.url] = PageLists(
                others, tuple(branches if is_kept else ()), is_dense
            )

    def _unpack(
        self, page: PageFacts, menu: Menu
    ) -> tuple[Sequence[MenuItem], list[Branch], dict[str, None]]:
        """A menu's top level, its branches from the top down, and its pages in order."""
        site = site_of(page.url)
        branches: list[Branch] = []
        pages: dict[str, None] = {}

        def visit(parent: MenuEntry | None, siblings: Sequence[MenuItem]) -> None:
            place = len(branches)
            branches.append(Branch(parent, ()))
            children = []
            for item in siblings:
                first = item.first_url()
                url = self.resolve(first)
                if url and item.url:
                    pages[url] = None
                # A link to an unpublished page may be a collapsed group.
                elif not item.children and site_of(first) != site:
                    continue
                is_label = not (url and item.url)
                children.append(MenuEntry(self._shared(item.label), url or first, is_label))
                if item.children:
                    visit(children[-1], item.children)
            branches[place] = Branch(parent, tuple(children))

        def is_foreign(url: str) -> bool:
            return site_of(url) != site and not self.resolve(url)

        switches = {switch.label for switch in page.navigation.switches}
        items = [item for item in menu.items() if item.label not in switches]
        items = real_items(items, menu.kind, page.site_name, is_foreign)
        visit(None, items)
        return items, [branch for branch in branches if branch.children], pages


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=12).digest()
