"""Chooses titles for groups, and for pages whose own title is missing or not unique."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain

from sitefold._model.outline import OutlineNode
from sitefold._outline.claims import Claims
from sitefold._outline.evidence import Evidence
from sitefold._outline.folders import Folders, own_folder
from sitefold._outline.forest import GroupLabel, Key, Namer
from sitefold._outline.names import (
    humanised,
    is_generic,
    may_name_folder,
    says_folder,
    title_parts,
    unnumbered,
    without_tagline,
)

_NO_TITLE = ("", "<no title>", "untitled", "untitled document")


class Titles:
    def __init__(self, evidence: Evidence, claims: Claims, folders: Folders) -> None:
        self._pages = evidence.pages
        self._folders = folders
        self._has_areas = len(claims.sidebars) > 1
        self._tabs = claims.tabs
        self._menus = (*claims.bars, *claims.sidebars)
        self._heads: dict[str, str] = {}
        for head, _ in (branch for menu in self._menus for branch in menu.branches):
            if head and not head.is_label:
                self._heads.setdefault(head.url, unnumbered(head.title))
        self._labels = self._menu_labels(folders.led.__contains__)

    def _menu_labels(self, is_wanted: Callable[[str], bool]) -> dict[str, tuple[str, ...]]:
        """What the menus call each wanted page. Most pages need none, which saves memory."""
        labels: dict[str, tuple[str, ...]] = {}
        for entry in (one for menu in self._menus for b in menu.branches for one in b.children):
            if not entry.is_label and is_wanted(entry.url):
                label, known = unnumbered(entry.title), labels.get(entry.url, ())
                labels[entry.url] = known if label in known else (*known, label)
        return labels

    def of_area(self, listed: Sequence[str], shown_on: Sequence[str], folder: str) -> str:
        """Name a sidebar's pages after a link that matches their folder, or the tab to them."""
        front = self._folders.leads.get(folder, "")
        tabs = {url: self._tabs[url] for url in (*shown_on, *listed) if url in self._tabs}
        names = (*tabs.values(), *self._labels.get(front, ()))
        is_top = self._folders.is_top(folder)
        agreed = (name for name in names if not is_top and says_folder(name, folder))
        # A tab that leads into the middle of the sidebar names only that page.
        is_entrance = len(tabs) == 1 and tabs.keys() <= {front, *listed[:1]}
        tab = names[0] if is_entrance and (self._has_areas or not is_top) else ""
        return next(agreed, tab if may_name_folder(tab) else "")

    def namer(self, home: str, site_name: str, has_children: Callable[[str], bool]) -> Namer:
        counts = Counter(page.title for page in self._pages.values())
        unclear = {title for title, n in counts.items() if n > 1 or title.lower() in _NO_TITLE}
        self._labels = self._menu_labels(
            lambda url: has_children(url) or self._pages[url].title in unclear
        )

        def node(key: Key, children: tuple[OutlineNode, ...]) -> OutlineNode:
            if isinstance(key, GroupLabel):
                return OutlineNode(key.title, None, children)
            title = self._pages[key].title
            line = title if title not in unclear else self._other_title(key, site_name)
            if key == home and without_tagline(title)[0] == site_name:
                line = site_name
            if children:
                return OutlineNode(self._of_group(key, line), key, children, line)
            return OutlineNode(line, key, (), "" if line == title else line)

        return node

    def _of_group(self, front: str, title: str) -> str:
        """A menu's word for a group, "Guide", says more than its page's title, "Introduction"."""
        if self._heads.get(front, "").lower() not in _NO_TITLE:
            return self._heads[front]
        folder = self._folders.led.get(front)
        names = (*self._labels.get(front, ()), title)
        if folder is None:
            return next((name for name in names if not is_generic(name)), title)
        agreed = (name for name in names if says_folder(name, folder))
        return next(
            chain(agreed, filter(may_name_folder, names)), self._folders.label(folder).title
        )

    def _other_title(self, url: str, site_name: str) -> str:
        """For a page that has no title, or the same one as other pages."""
        page = self._pages[url]
        in_window = [part for part in title_parts(page.window_title) if site_name not in part]
        others = (*self._labels.get(url, ()), *in_window[:1])
        is_nameless = page.title.lower() in _NO_TITLE
        own = humanised(own_folder(url).rpartition("/")[2]) if is_nameless else page.title
        # A menu's "Create" is only short for the title "Gen Create".
        telling = (name for name in others if not is_generic(name) and name not in page.title)
        return next(telling, own)
