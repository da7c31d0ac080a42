"""The tables of contents that a repository declares: sidebars, SUMMARY.md and toctrees."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote

from sitefold._formats.configs import lookup, text
from sitefold._formats.contents_list import MAX_MENU_DEPTH, read_contents_list
from sitefold._formats.data import as_dict, as_list, as_text
from sitefold._model.navigation import MenuItem
from sitefold._model.text import one_line
from sitefold._sources.arrangement import Arrangement
from sitefold._sources.catalogue import Catalogue
from sitefold._sources.projects import Project
from sitefold._sources.selection import CONTENTS_FILE

# Generators spell one shape in many ways: an item has a label, a link, and items below it.
_LABELS = ("label", "text", "title", "name", "group", "tab", "anchor", "caption", "section", "part")
_LINKS = ("link", "link.id", "slug", "file", "root", "href", "url", "path", "page", "id")
_FOLDERS = ("dirName", "autogenerate.directory", "auto")
_BELOW = frozenset(
    {
        *("items", "pages", "groups", "tabs", "anchors", "children", "contents", "docs"),
        *("chapters", "parts", "sections", "entries", "subtrees", "languages", "versions"),
    }
)
_MOST_ITEMS = 100_000


class Declaration(NamedTuple):
    folder: str
    """The folder whose pages it lists."""
    items: tuple[MenuItem, ...]


class Declarations:
    def __init__(self, catalogue: Catalogue, arrangement: Arrangement) -> None:
        self._catalogue = catalogue
        self._arrangement = arrangement
        self._items = 0

    def among(self, files: Sequence[str]) -> Iterator[Declaration]:
        for project in self._catalogue.projects.all:
            items = self._menu(project, [*map(_menus, project.sidebars())], "", 0)
            yield Declaration(project.name_of(project.main), tuple(items))
        books = {one.summary: one.name_of(one.main) for one in self._catalogue.projects.all}
        lists = {*filter(CONTENTS_FILE.search, files), *(books.keys() & files)}
        for file in sorted(lists - self._catalogue.entries.keys(), key=lambda f: (f.count("/"), f)):
            folder = books.get(file, posixpath.dirname(file))
            locate = partial(self._listed_page, file, folder)
            listed = read_contents_list(self._catalogue.tree.page_text(file), locate)
            yield Declaration(folder, listed)
        yield from self._toctrees()
        yield Declaration("", self._by_parents())

    def _menu(self, project: Project, value: object, base: str, depth: int) -> list[MenuItem]:
        """`base` is the folder, among the pages, that links start from."""
        self._items += 1
        if depth > 3 * MAX_MENU_DEPTH or self._items > _MOST_ITEMS:
            return []
        if isinstance(value, str):
            return self._linked(project, value, base)
        base = text(as_dict(value), "base") or base
        below = partial(self._menu, project, base=base, depth=depth + 1)
        if isinstance(value, list):
            return [item for one in value for item in below(one)]
        fields = as_dict(value)
        if _is_one_item(fields):
            return self._described(project, fields, base, below)
        return [
            item
            for key, inner in fields.items()
            for item in _labelled("" if _is_no_label(key) else as_text(key), below(inner), inner)
        ]

    def _described(
        self,
        project: Project,
        fields: dict[Any, Any],
        base: str,
        below: Callable[[object], list[MenuItem]],
    ) -> list[MenuItem]:
        label = one_line(text(fields, *_LABELS))
        children = below([v for k, v in fields.items() if k in _BELOW or lookup(as_list(v), "*")])
        if folder := text(fields, *_FOLDERS):
            children += self._linked(project, f"{folder}/*", base)
        pages = self._linked(project, text(fields, *_LINKS), base)
        if not pages or pages[0].url in (child.url for child in children):
            return _labelled(label, children, children)
        return [MenuItem(label or pages[0].label, pages[0].url, tuple(children))]

    def _linked(self, project: Project, link: str, base: str) -> list[MenuItem]:
        """A page, or for a pattern, the pages of its folder."""
        catalogue, link = self._catalogue, link.partition("#")[0]
        if not link or "://" in link:
            return []
        for language in ("", project.language or "en"):
            name = project.name_of(project.main, language, base, link.partition("*")[0])
            if "*" in link and (items := self._arrangement.of_folder(name)):
                return items
            if "*" not in link and (page := catalogue.find(name + "/" * link.endswith("/"))):
                return [self._item(page)]
        page = None if "*" in link else catalogue.guess(f"{base}/{link}".lstrip("/"))
        return [self._item(page)] if page else []

    def _listed_page(self, file: str, book: str, href: str) -> str | None:
        catalogue = self._catalogue
        target = unquote(re.split("[#?]", href.removeprefix("#/"))[0])
        found = (catalogue.find(target, folder) for folder in (posixpath.dirname(file), book, ""))
        name = target and next(filter(None, found), None)
        return catalogue.url_of(name) if name else None

    def _toctrees(self) -> Iterator[Declaration]:
        """A root is a file with a toctree that no other lists."""
        catalogue, seen = self._catalogue, set[str]()
        holders = [name for name, entry in catalogue.entries.items() if entry.toctrees]
        listed = {
            page
            for name in holders
            for tree in catalogue.entries[name].toctrees
            for _, target in tree.entries()
            for page in catalogue.documents(target, name)
        }
        for name in sorted(holders, key=lambda name: (name.count("/"), "index" not in name)):
            if name not in listed:
                items = (self._item(name), *self._below(name, seen, 0))
                yield Declaration(posixpath.dirname(name), items)

    def _below(self, name: str, seen: set[str], depth: int) -> Iterator[MenuItem]:
        seen.add(name)
        for tree in self._catalogue.entries[name].toctrees if depth < MAX_MENU_DEPTH else ():
            items = tuple(
                self._item(page, title, tuple(self._below(page, seen, depth + 1)))
                for title, target in tree.entries()
                for page in self._catalogue.documents(target, name)
                if page not in seen
            )
            caption = one_line(tree.options.get("caption", ""))
            yield from [MenuItem(caption, None, items)] if caption and items else items

    def _by_parents(self) -> tuple[MenuItem, ...]:
        """In Jekyll's Just the Docs, each page names its parent's title."""
        entries, children = self._catalogue.entries, defaultdict(list)
        titles = {entry.title for entry in entries.values()}
        if not any(entry.parent in titles for entry in entries.values()):
            return ()
        for name in sorted(entries, key=self._arrangement.rank):
            children[entries[name].parent if entries[name].parent in titles else ""].append(name)

        def below(title: str, depth: int) -> tuple[MenuItem, ...]:
            names = children.pop(title, []) if depth < MAX_MENU_DEPTH else []
            return tuple(self._item(n, "", below(entries[n].title, depth + 1)) for n in names)

        return below("", 0)

    def _item(self, name: str, title: str = "", children: tuple[MenuItem, ...] = ()) -> MenuItem:
        catalogue = self._catalogue
        return MenuItem(title or catalogue.entries[name].title, catalogue.url_of(name), children)


def _menus(data: object) -> object:
    """The keys at the top of a file of sidebars are their ids."""
    return data if _is_one_item(as_dict(data)) else [*as_dict(data).values()] or data


def _is_one_item(fields: dict[Any, Any]) -> bool:
    """True of {"text": "A", "link": "/a"}, and false of {"Guides": ["a", "b"]}."""
    has_link = any(key.partition(".")[0] in fields for key in (*_LINKS, *_FOLDERS))
    has_label = any(isinstance(fields.get(key), str) for key in _LABELS)
    return (has_link and bool(text(fields, *_LINKS, *_FOLDERS))) or (has_label and len(fields) > 1)


def _is_no_label(key: object) -> bool:
    return key in _BELOW or as_text(key).startswith("/")


def _labelled(label: str, items: list[MenuItem], source: object) -> list[MenuItem]:
    if not (label and items):
        return items
    if isinstance(source, str) and len(items) == 1:
        return [MenuItem(one_line(label), items[0].url, items[0].children)]
    return [MenuItem(one_line(label), None, tuple(items))]
