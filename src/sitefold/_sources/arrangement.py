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
from sitefold._formats.data import as_dict, as_list, as_text, sort_key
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
        """The generators' main folders of pages, and the folders above them."""

    def of(self, names: Iterable[str]) -> list[MenuItem]:
        return self._by_folders("", list(names), is_top=True)

    def of_folder(self, folder: str) -> list[MenuItem]:
        start = folder and f"{folder}/"
        names = [name for name in self._catalogue.entries if name.startswith(start)]
        return self._by_folders(start, names, is_top=False)

    def rank(self, name: str) -> tuple[float, str]:
        entry = self._catalogue.entries[name]
        return math.inf if entry.position is None else entry.position, sort_key(
            entry.title.casefold()
        )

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
            name = sort_key((label if order == "title" else one.step).casefold())
            return position, not is_opening, is_late, name

        return sorted(ranked, key=rank)

    def _folder(self, above: str, step: str, names: list[str], *, is_top: bool) -> _Ranked:
        folder, is_main = f"{above}{step}/", above + step in self._mains
        if is_top and (is_main or self._is_wrapper(above, step)):
            return _Ranked(_FIRST - is_main, step, self._by_folders(folder, names, is_top=True))
        label, position, url = self._heading(folder, names)
        items = self._by_folders(folder, names, is_top=False)
        children = tuple(item for item in items if not url or item.url != url)
        section = MenuItem(label or humanised(step), url, children)
        return _Ranked(position, step, [section] if url or children else [], is_folder=True)

    def _is_wrapper(self, above: str, step: str) -> bool:
        """A folder such as "docs" is no section. Within the docs, "guides" is one."""
        is_within = above[:-1] in self._roots or any(map(DOCS_FOLDER.fullmatch, above.split("/")))
        return bool(_WRAPPER.fullmatch(step) or (DOCS_FOLDER.fullmatch(step) and not is_within))

    def _heading(self, folder: str, names: list[str]) -> tuple[str, float | None, str | None]:
        """A section's label, position and URL: from its category file, or else its index page."""
        category, index = self._category(folder), self._catalogue.find(folder)
        label = one_line(text(category, "label", "title"))
        position = number_in(category.get("position"))
        if not (index and index in names):
            return label, self._first_position(names) if position is None else position, None
        entry = self._catalogue.entries[index]
        url = None if entry.redirect else self._catalogue.url_of(index)
        return label or entry.title, entry.position if position is None else position, url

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
    """The position of each file and subfolder that a category file, such as .pages, lists."""
    listed = next((category[key] for key in ("pages", "nav", "arrange") if key in category), None)
    steps = (next(iter(as_dict(one).values()), one) for one in as_list(listed) or category)
    return {posixpath.normpath(stem_of(as_text(step))): place for place, step in enumerate(steps)}
