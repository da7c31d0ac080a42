"""The order of the pages that no sidebar lists: by their folders, front matter and names."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from sitefold._formats.configs import load_config, text
from sitefold._formats.contents_list import MAX_MENU_DEPTH
from sitefold._formats.data import as_dict, as_list, as_text
from sitefold._model.navigation import MenuItem
from sitefold._model.text import one_line
from sitefold._outline.names import humanised
from sitefold._sources.catalogue import Catalogue, number_in
from sitefold._sources.routes import is_index, stem_of
from sitefold._sources.selection import DOCS_FOLDER
from sitefold._sources.tree import folders_of

_CATEGORY_FILES = (
    *("_category_.json", "_category_.yml", "_category_.yaml"),
    *("_meta.json", "meta.json", "_meta.js", "_meta.ts", ".pages", ".nav.yml"),
)
_OPENING = re.compile(r"(?i)get(?:ting)?[-_ ]?started|quick[-_ ]?start|intro(?:duction)?")
_WRAPPER = re.compile(r"(?i)_?docs?|documentation|src|source|website|en")
_FIRST = -1e9


class _Ranked(NamedTuple):
    position: float | None
    step: str
    items: list[MenuItem]
    is_folder: bool = False


class Arrangement:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._roots = {project.name_of(project.main) for project in catalogue.projects.all}
        self._mains = {folder for main in self._roots for folder in folders_of(f"{main}/")}
        """The generators' main folders of pages, and those above them."""

    def of(self, names: Iterable[str]) -> list[MenuItem]:
        return self._by_folders("", list(names), is_top=True)

    def of_folder(self, folder: str) -> list[MenuItem]:
        start = folder and f"{folder}/"
        names = [name for name in self._catalogue.entries if name.startswith(start)]
        return self._by_folders(start, names, is_top=False)

    def rank(self, name: str) -> tuple[float, str]:
        entry = self._catalogue.entries[name]
        return math.inf if entry.position is None else entry.position, _natural(entry.title)

    def _by_folders(self, folder: str, names: list[str], *, is_top: bool) -> list[MenuItem]:
        """`folder` ends with a slash, unless it is the root."""
        catalogue, below = self._catalogue, defaultdict(list)
        ranked: list[_Ranked] = []
        for name in names:
            entry = catalogue.entries[name]
            step, slash, _ = name.removeprefix(folder).partition("/")
            if slash and folder.count("/") < MAX_MENU_DEPTH:
                below[step].append(name)
            elif not entry.redirect:
                position = -math.inf if is_index(name) else entry.position
                item = MenuItem(entry.title, catalogue.url_of(name))
                ranked.append(_Ranked(position, stem_of(step), [item]))
        ranked += (self._folder(folder, *one, is_top=is_top) for one in below.items())
        return [item for one in self._sorted(folder, names, ranked) for item in one.items]

    def _sorted(self, folder: str, names: list[str], ranked: list[_Ranked]) -> list[_Ranked]:
        project = self._catalogue.projects.of(names[0]) if names else None
        order = project.generator.order if project else "name"
        listed = _listed_steps(self._category(folder))

        def rank(one: _Ranked) -> tuple[float, bool, bool, str]:
            label = one.items[0].label if one.items else ""
            position = listed.get(one.step, math.inf) if one.position is None else one.position
            is_opening = any(map(_OPENING.fullmatch, (one.step, label)))
            is_late = one.is_folder and order == "files first"
            name = _natural(label if order == "title" else one.step)
            return position, not is_opening, is_late, name

        return sorted(ranked, key=rank)

    def _folder(self, above: str, step: str, names: list[str], *, is_top: bool) -> _Ranked:
        """A section, unless the folder only holds the docs, as "docs" does."""
        folder, is_main = f"{above}{step}/", above + step in self._mains
        # Within the docs, a folder named "guides" or "content" is a section like any other.
        is_within = above[:-1] in self._roots or any(map(DOCS_FOLDER.fullmatch, above.split("/")))
        is_wrapper = _WRAPPER.fullmatch(step) or (DOCS_FOLDER.fullmatch(step) and not is_within)
        if is_top and (is_main or is_wrapper):
            return _Ranked(_FIRST - is_main, step, self._by_folders(folder, names, is_top=True))
        items = self._by_folders(folder, names, is_top=False)
        category, index = self._category(folder), self._catalogue.find(folder)
        label = one_line(text(category, "label", "title"))
        position, url = number_in(category.get("position")), None
        if index and index in names:
            entry = self._catalogue.entries[index]
            label = label or entry.title
            position = entry.position if position is None else position
            url = None if entry.redirect else self._catalogue.url_of(index)
        elif position is None:
            position = self._first_position(names)
        children = tuple(item for item in items if not url or item.url != url)
        section = MenuItem(label or humanised(step), url, children)
        return _Ranked(position, step, [section] if url or children else [], is_folder=True)

    def _first_position(self, names: list[str]) -> float | None:
        project = self._catalogue.projects.of(names[0])
        if not (project and project.generator.order == "first page"):
            return None
        return min(self.rank(name)[0] for name in names)

    def _category(self, folder: str) -> dict[str, Any]:
        for file in _CATEGORY_FILES:
            if source := self._catalogue.tree.setting(folder + file):
                with suppress(ValueError):
                    return as_dict(load_config(file, source))
        return {}


def _listed_steps(category: dict[str, Any]) -> dict[str, int]:
    """The place that a folder's own file of settings gives each of its files and folders."""
    listed = next((category[key] for key in ("pages", "nav", "arrange") if key in category), None)
    steps = (next(iter(as_dict(one).values()), one) for one in as_list(listed) or category)
    return {posixpath.normpath(stem_of(as_text(step))): place for place, step in enumerate(steps)}


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold())
