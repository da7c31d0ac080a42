"""The name and the contents that a repository declares as data. None of its code is run."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from sitefold._formats.contents_list import MAX_MENU_DEPTH, read_contents_list
from sitefold._formats.data import as_dict, as_list, as_text, load_data
from sitefold._model.navigation import MenuItem
from sitefold._model.text import one_line
from sitefold._model.work import Notify
from sitefold._sources.catalogue import Catalogue

_NAMED_IN = {
    "conf.py": r"""^project\s*=\s*u?["'](.+?)["']""",
    "book.toml": r"""^title\s*=\s*["'](.+)["']""",
    **dict.fromkeys(
        ("docusaurus.config.js", "docusaurus.config.ts"), r"""^ {0,4}title:\s*["'](.+?)["']"""
    ),
}
_MOST_ITEMS = 100_000


class Declaration(NamedTuple):
    folder: str
    """Where the files that it is about are."""
    items: tuple[MenuItem, ...] = ()
    name: str = ""
    description: str = ""


class Declarations:
    def __init__(self, catalogue: Catalogue, notify: Notify) -> None:
        self._catalogue = catalogue
        self._notify = notify
        self._items = 0

    def among(self, files: Sequence[str]) -> Iterator[Declaration]:
        """From the top of the folder down."""
        for file in sorted(files, key=lambda file: file.count("/")):
            folder, name = posixpath.split(file)
            if name in ("mkdocs.yml", "mkdocs.yaml"):
                yield self._mkdocs(folder, as_dict(self.data(file)))
            elif name in ("docs.json", "mint.json"):
                fields = as_dict(self.data(file))
                if items := self._menu(fields.get("navigation"), folder):
                    yield Declaration(folder, items, as_text(fields.get("name")))
            elif name.lower() in ("summary.md", "_sidebar.md"):
                yield Declaration(folder, self._summary(file, folder))
            elif name in _NAMED_IN:
                found = re.search(_NAMED_IN[name], self._catalogue.read(file) or "", re.MULTILINE)
                yield Declaration(folder, name=found[1] if found else "")
        yield from self._toctrees()

    def data(self, file: str) -> Any:
        try:
            return load_data(self._catalogue.read(file) or "")
        except ValueError as error:
            self._notify(f"{file} is not valid ({error}), so it does not order the pages.")
            return None

    def _mkdocs(self, folder: str, fields: dict[str, Any]) -> Declaration:
        docs = posixpath.normpath(posixpath.join(folder, as_text(fields.get("docs_dir")) or "docs"))
        if folder == "..":
            docs = ""
        items = self._menu(fields.get("nav"), docs)
        name, description = (as_text(fields.get(key)) for key in ("site_name", "site_description"))
        return Declaration(docs, items, name, description)

    def _menu(self, value: object, folder: str, depth: int = 0) -> tuple[MenuItem, ...]:
        """MkDocs has {label: pages}, and Mintlify {"group": label, "pages": pages}."""
        self._items += 1
        if depth > 2 * MAX_MENU_DEPTH or self._items > _MOST_ITEMS:
            return ()
        if isinstance(value, str):
            name = self._catalogue.find(value, folder)
            return (self._item(name),) if name else ()
        if isinstance(value, list):
            return tuple(item for one in value for item in self._menu(one, folder, depth + 1))
        fields = as_dict(value)
        inner = [one for one in fields.values() if as_list(one) or as_dict(one)]
        label = next((fields[key] for key in ("group", "tab", "anchor") if key in fields), "")
        if len(fields) == 1 and not fields.keys() & {"tabs", "groups", "pages", "anchors"}:
            ((label, target),) = fields.items()
            if isinstance(target, str):
                pages = self._menu(target, folder, depth)
                return tuple(MenuItem(one_line(as_text(label)), page.url) for page in pages)
        items = self._menu(inner, folder, depth)
        return (MenuItem(one_line(as_text(label)), None, items),) if items and label else items

    def _summary(self, file: str, folder: str) -> tuple[MenuItem, ...]:
        catalogue = self._catalogue

        def locate(href: str) -> str | None:
            target = unquote(re.split("[#?]", href.removeprefix("#/"))[0])
            name = target and (catalogue.find(target, folder) or catalogue.find(target))
            return catalogue.url_of(name) if name else None

        return read_contents_list(catalogue.read(file) or "", locate)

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

    def _item(self, name: str, title: str = "", children: tuple[MenuItem, ...] = ()) -> MenuItem:
        catalogue = self._catalogue
        return MenuItem(title or catalogue.entries[name].title, catalogue.url_of(name), children)
