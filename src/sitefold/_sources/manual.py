"""A folder's source files as one manual: its name, its first page and its contents."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sitefold._formats.configs import text
from sitefold._model.navigation import MenuItem
from sitefold._model.surroundings import Contents, Surroundings
from sitefold._model.text import one_line
from sitefold._sources.arrangement import Arrangement
from sitefold._sources.catalogue import Catalogue
from sitefold._sources.declared import Declarations
from sitefold._sources.routes import is_index
from sitefold._sources.selection import DOCS_FOLDER

_GENERIC_TITLE = re.compile(
    r"(?i)_?(?:readme|index|home|welcome|overview|intro(?:duction)?|docs|documentation"
    r"|getting started)"
)


class Manual:
    """`name` is the folder's, for a manual that neither its config nor its home page names."""

    def __init__(self, catalogue: Catalogue, files: Sequence[str], name: str) -> None:
        self._catalogue = catalogue
        self._by_url = {catalogue.url_of(name): name for name in catalogue.entries}
        self._unlisted = set(catalogue.entries)
        items = self._items(files)
        self.home = self._home(items)
        title = catalogue.entries[self.home].title if self.home else ""
        if self.home and self.home in self._unlisted:
            url = catalogue.url_of(self.home)
            items = [MenuItem(title, url), *_without(url, items)]
        projects = catalogue.projects.all
        names = (text(one.config, *one.generator.name_keys) for one in projects)
        stated = one_line(next(filter(None, names), ""))
        is_named = self.home and is_index(self.home) and not _GENERIC_TITLE.fullmatch(title)
        self._contents = Contents(items, stated or (title if is_named else name))
        descriptions = (text(one.config, *one.generator.description_keys) for one in projects)
        self._description = one_line(next(filter(None, descriptions), ""))

    def around(self, name: str) -> Surroundings:
        around = self._contents.around(self._catalogue.url_of(name))
        return replace(around, description=self._description if name == self.home else "")

    def _items(self, files: Sequence[str]) -> list[MenuItem]:
        arrangement = Arrangement(self._catalogue)
        items: list[MenuItem] = []
        others = dict.fromkeys(self._catalogue.entries)
        for folder, declared in Declarations(self._catalogue, arrangement).among(files):
            listed = self._unlisted.intersection(map(self._by_url.get, Contents(declared).urls))
            if len(listed) > 1:
                items += declared
                self._unlisted -= listed
                start = "" if folder.startswith("..") else folder and f"{folder}/"
                inside = {name for name in others if name.startswith(start)}
                # If it lists most of its folder, the outline puts the rest beside their neighbours.
                covered = inside | listed if 2 * len(listed) > len(inside) else listed
                others = {name: None for name in others if name not in covered}
        return items + arrangement.of(others)

    def _home(self, items: list[MenuItem]) -> str | None:
        catalogue = self._catalogue
        homes = (
            catalogue.find("./"),
            *(
                catalogue.find(f"{project.name_of(project.main, language)}/")
                for project in catalogue.projects.all
                for language in ("", project.language or "en")
            ),
            catalogue.guess(""),
            *(name for name in catalogue.entries if _is_index_of_docs(name)),
            self._by_url[items[0].first_url()] if items else None,
            *catalogue.entries,
        )
        return next((one for one in homes if one and not catalogue.entries[one].redirect), None)


def _is_index_of_docs(name: str) -> bool:
    return is_index(name) and all(map(DOCS_FOLDER.fullmatch, name.split("/")[:-1]))


def _without(url: str, items: list[MenuItem]) -> list[MenuItem]:
    return [item for item in items if item.url != url or item.children]
