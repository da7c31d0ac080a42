"""A folder's source files as one manual: its name, its first page and its contents."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sitefold._formats.contents_list import MAX_MENU_DEPTH
from sitefold._formats.data import as_dict, as_list, as_text
from sitefold._model.navigation import MenuItem
from sitefold._model.surroundings import Contents, Surroundings
from sitefold._model.text import one_line
from sitefold._model.work import Notify
from sitefold._outline.folders import humanised
from sitefold._sources.catalogue import Catalogue, is_index, number_in, stem_of
from sitefold._sources.declared import Declarations
from sitefold._sources.selection import DOCS_FOLDER

_CATEGORY_FILES = (
    "_category_.json",
    "_category_.yml",
    "_category_.yaml",
    "_meta.json",
    "meta.json",
)
_GENERIC_TITLE = re.compile(
    r"(?i)readme|index|home|welcome|overview|intro(?:duction)?|docs|documentation|getting started"
)


class Manual:
    """`files` are those that may declare something. `name` is the folder's own."""

    def __init__(
        self, catalogue: Catalogue, files: Sequence[str], name: str, notify: Notify
    ) -> None:
        self._catalogue = catalogue
        self._files = set(files)
        self._declarations = Declarations(catalogue, notify)
        declared = list(self._declarations.among(files))
        items: list[MenuItem] = []
        listed: set[str] = set()
        covered: list[str] = []
        for declaration in declared:
            urls = Contents(declaration.items).urls
            if len(set(urls) - listed) > 1:
                items += declaration.items
                listed.update(urls)
                covered.append(f"{declaration.folder}/".lstrip("./"))
        # What a declaration leaves out joins its neighbours when the outline is made.
        others = [name for name in catalogue.entries if not name.startswith(tuple(covered))]
        items += self._by_folders("", others, is_top=True)

        by_url = {catalogue.url_of(name): name for name in catalogue.entries}
        first = by_url[items[0].first_url()] if items else next(iter(catalogue.entries), None)
        self.home = next(
            filter(None, (catalogue.find("./", top) for top in ("", *covered[:1]))), first
        )
        title = catalogue.entries[self.home].title if self.home else ""
        if self.home and (url := catalogue.url_of(self.home)) not in listed:
            items = [MenuItem(title, url), *(item for item in items if item.url != url)]
        is_named = self.home and is_index(self.home) and not _GENERIC_TITLE.fullmatch(title)
        stated = next((one_line(one.name) for one in declared if one.name), "")
        self._contents = Contents(items, stated or (title if is_named else name))
        self._description = next((one.description for one in declared if one.description), "")

    def around(self, name: str, text: str) -> Surroundings:
        catalogue = self._catalogue
        included = catalogue.included(name, text)
        return replace(
            self._contents.around(catalogue.url_of(name)),
            description=one_line(self._description) if name == self.home else "",
            references=catalogue.references(name, "\n".join((text, *included.values()))),
            included=included,
        )

    def _by_folders(self, folder: str, names: list[str], *, is_top: bool) -> list[MenuItem]:
        """`folder` ends with a slash, unless it is the root."""
        catalogue, below = self._catalogue, defaultdict(list)
        ranked: list[tuple[float | None, str, list[MenuItem]]] = []
        for name in names:
            step, slash, _ = name.removeprefix(folder).partition("/")
            if slash and folder.count("/") < MAX_MENU_DEPTH:
                below[step].append(name)
            else:
                entry = catalogue.entries[name]
                position = -math.inf if is_index(name) else entry.position
                ranked.append(
                    (position, stem_of(step), [MenuItem(entry.title, catalogue.url_of(name))])
                )
        for step, inside in below.items():
            is_wrapper = is_top and bool(
                DOCS_FOLDER.fullmatch(step) or step in ("src", "source", "website")
            )
            items = self._by_folders(f"{folder}{step}/", inside, is_top=is_wrapper)
            if is_wrapper:
                ranked.append((-1e9, step, items))
            else:
                position, section = self._section(f"{folder}{step}/", inside, items)
                ranked.append((position, step, [section]))
        category = self._category(folder)
        order = [*map(as_text, as_list(category.get("pages")) or category)]

        def rank(entry: tuple[float | None, str, list[MenuItem]]) -> tuple[float, str]:
            position, step, _ = entry
            position = order.index(step) if position is None and step in order else position
            natural = re.sub(r"\d+", lambda digits: digits[0].zfill(12), step.casefold())
            return math.inf if position is None else position, natural

        return [item for _, _, items in sorted(ranked, key=rank) for item in items]

    def _section(
        self, folder: str, names: list[str], items: list[MenuItem]
    ) -> tuple[float | None, MenuItem]:
        category, index = self._category(folder), self._catalogue.find(folder)
        label = one_line(as_text(category.get("label") or category.get("title")))
        position = number_in(category.get("position"))
        if index is None or index not in names or not index.startswith(folder):
            name = humanised(posixpath.basename(folder[:-1]))
            return position, MenuItem(label or name, None, tuple(items))
        entry, url = self._catalogue.entries[index], self._catalogue.url_of(index)
        children = tuple(item for item in items if item.url != url)
        return entry.position if position is None else position, MenuItem(
            label or entry.title, url, children
        )

    def _category(self, folder: str) -> dict[str, object]:
        file = next(
            (folder + name for name in _CATEGORY_FILES if folder + name in self._files), None
        )
        return as_dict(self._declarations.data(file)) if file else {}
