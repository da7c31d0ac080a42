"""What a site's pages say about its shape, gathered in one pass and without the repeats."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from sitefold._model.document import Crumb
from sitefold._model.navigation import Menu, MenuItem, MenuKind, Navigation

# A page that lists this many others in groups is a table of contents, however much it says of each.
CATALOGUE_PAGES = 25
MAX_TABS = 4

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


class PageLists(NamedTuple):
    """The lists in one page's content."""

    pages: tuple[str, ...]
    branches: tuple[Branch, ...]
    """Kept only for a table of contents and for the start page."""
    is_contents: bool


class PageNotes(msgspec.Struct, frozen=True, gc=False):
    title: str
    previous: str | None
    next: str | None
    up: str | None
    breadcrumbs: tuple[Crumb, ...]
    categories: tuple[str, ...]
    posted: str
    """Its date, if it is signed or filed as a post is."""


class Evidence:
    """Every URL here that is not a label's or a breadcrumb's is a published page's."""

    def __init__(self, resolve: Resolve) -> None:
        self._resolve = resolve
        self.pages: dict[str, PageNotes] = {}
        self.listings: dict[str, PageLists] = {}
        self.home_sidebars: list[Branch] = []
        self.home_bars: list[Branch] = []
        # Each branch of a sidebar, with the fingerprint of that sidebar's top level.
        self._sidebars: dict[Branch, bytes] = {}
        self._pages_with_top: Counter[bytes] = Counter()
        # How many pages a group's item stands for, where it does not say the page's title.
        self._own_items: Counter[tuple[str, str]] = Counter()
        self._strings: dict[str, str] = {}
        self._tops: dict[bytes, bytes] = {}
        self._trails: dict[tuple[Crumb, ...], tuple[Crumb, ...]] = {}

    def resolve(self, url: str) -> str | None:
        page = self._resolve(url)
        return page and self._shared(page)

    def close(self) -> None:
        """Free what only served to gather."""
        for gathered in (self._strings, self._tops, self._trails):
            gathered.clear()

    def _shared(self, text: str) -> str:
        """Menus name each page many times, so all mentions share one string."""
        return self._strings.setdefault(text, text)

    def add(self, page: PageFacts, *, is_home: bool) -> None:
        if is_home:
            self.home_sidebars, self.home_bars = [], []
        navigation = page.navigation
        previous, following, up = (
            url and self.resolve(url)
            for url in (navigation.previous, navigation.next, navigation.up)
        )
        trail = self._trails.setdefault(page.breadcrumbs, page.breadcrumbs)
        categories = tuple(map(self._shared, page.categories))
        posted = self._shared(page.published) if page.author or categories else ""
        self.pages[self._shared(page.url)] = PageNotes(
            self._shared(page.title), previous, following, up, trail, categories, posted
        )
        for menu in navigation.menus:
            if menu.kind in (MenuKind.CONTENTS, MenuKind.LIST):
                self._add_listing(page.url, menu, is_home)
            elif is_home:
                switches = {switch.label for switch in navigation.switches}
                # The logo only seems to head the menu that follows it.
                tops = (
                    i.children if i.label == page.site_name and not i.url else (i,)
                    for i in menu.items()
                )
                items = [item for top in tops for item in top if item.label not in switches]
                kept = self.home_bars if menu.kind is MenuKind.BAR else self.home_sidebars
                kept += self._unpack(items)[0]
            if menu.kind is MenuKind.SIDEBAR:
                self._add_sidebar(page.url, menu)

    def sidebars(self) -> list[Branch]:
        """The branches of sidebars that several pages show: the site's own, not one page's."""
        shared = (branch for branch, top in self._sidebars.items() if self._pages_with_top[top] > 1)
        return self.without_tabs(shared)

    def without_tabs(self, branches: Iterable[Branch]) -> list[Branch]:
        """Tabs such as "Page" and "Discussion" keep their words and lead elsewhere on each page."""
        tabs = {head for (head, _), pages in self._own_items.items() if pages > 1}
        if not tabs:
            return list(branches)
        return [
            Branch(head, tuple(c for c in children if not (c.is_label and c.title in tabs)))
            for head, children in branches
            if not (head and head.is_label and head.title in tabs)
        ]

    def chains(self) -> Iterator[list[str]]:
        """The runs of pages that previous and next links make, each page in one at most."""
        following = {page.previous: url for url, page in self.pages.items() if page.previous}
        following |= {url: page.next for url, page in self.pages.items() if page.next}
        followers = set(following.values())
        # Runs from their first pages, and then the rings, which have none.
        linked = filter(following.__contains__, self.pages)
        for url in sorted(linked, key=followers.__contains__):
            chain = [url]
            while chain[-1] in following:
                chain.append(following.pop(chain[-1]))
            if len(chain) > 1:
                yield chain

    def _add_sidebar(self, url: str, menu: Menu) -> None:
        digest = _digest(menu.packed)
        if (top := self._tops.get(digest)) is None:
            items = menu.items()
            top = _digest("\n".join(item.label for item in items).encode())
            branches, pages = self._unpack(items)
            # A sidebar that does not lead to the page itself is about something else.
            if url in pages:
                self._tops[digest] = top
                for branch in branches:
                    self._sidebars.setdefault(branch, top)
                    self._note_own_item(url, branch)
        self._pages_with_top[top] += 1

    def _note_own_item(self, url: str, branch: Branch) -> None:
        head, children = branch
        if head and head.is_label and len(children) <= MAX_TABS:
            title = self.pages[url].title.casefold()
            for child in children:
                if child.url == url and not child.is_label and child.title.casefold() not in title:
                    self._own_items[head.title, child.title] += 1

    def _add_listing(self, url: str, menu: Menu, is_home: bool) -> None:
        branches, pages = self._unpack(menu.items())
        if others := tuple(page for page in pages if page != url):
            is_catalogue = len(others) >= CATALOGUE_PAGES and len(branches) > 2
            is_contents = menu.kind is MenuKind.CONTENTS or is_catalogue
            self.listings[url] = PageLists(
                others, tuple(branches) if is_contents or is_home else (), is_contents
            )

    def _unpack(self, items: Sequence[MenuItem]) -> tuple[list[Branch], dict[str, None]]:
        """A menu's branches from the top down, and its pages in order."""
        branches: list[Branch] = []
        pages: dict[str, None] = {}
        self._visit(None, items, branches, pages)
        return [branch for branch in branches if branch.children], pages

    def _visit(
        self,
        parent: MenuEntry | None,
        siblings: Sequence[MenuItem],
        branches: list[Branch],
        pages: dict[str, None],
    ) -> None:
        place = len(branches)
        branches.append(Branch(parent, ()))
        children = []
        for item in siblings:
            if page := item.url and self.resolve(item.url):
                pages[page] = None
                children.append(MenuEntry(self._shared(item.label), page))
            elif item.children:
                first = item.first_url()
                children.append(MenuEntry(item.label, self.resolve(first) or first, True))
            if item.children:
                self._visit(children[-1], item.children, branches, pages)
        branches[place] = Branch(parent, tuple(children))


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=12).digest()
