"""A package's API as pages: one for each name that a module exports, with its members.

Each definition is written once, under its most public name. A table maps its other names to it.
"""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import quote

from sitefold._extract.kinds.markdown_places import anchored, headings_and_places
from sitefold._extract.read.invisible import clean_line, without_invisible
from sitefold._formats.markdown import code_span
from sitefold._model.document import Definition, Heading
from sitefold._model.page import Page
from sitefold._model.places import Places, sections
from sitefold._packages.symbols import Api, Module, Symbol, section
from sitefold._search.sections import cite
from sitefold._software.generators import UNKNOWN

API_FOLDER = "api/"


class _Place(NamedTuple):
    url: str
    name: str


class Reference:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._places: dict[Symbol, _Place] = {}
        self._entries: dict[str, list[Symbol]] = {}
        """What each page holds, its subject first."""
        self._homes: dict[str, Module] = {}
        for module in api.modules:
            for name, symbol in module.symbols.items():
                if symbol not in self._places:
                    url = self._url(module, name)
                    self._homes.setdefault(url, module)
                    self._place(symbol, _Place(url, name))
        self._place_members()

    def _place_members(self) -> None:
        """A member goes with the class that defines it, or else with the nearest subclass."""
        subjects = list(self._places.items())
        for owner, (url, name) in subjects:
            for key, member in owner.members.items():
                self._place(member, _Place(url, f"{name}.{key}"))
        subjects.sort(key=lambda s: (self._homes[s[1].url].is_internal, len(s[0].lineage)))
        for owner, (url, name) in subjects:
            for key, (member, *overridden) in owner.all_members.items():
                self._place(member, _Place(url, f"{name}.{key}"))
                # A private base has no page, so the undocumented override shows its docstring.
                if overridden and overridden[0] not in self._places:
                    member.doc = overridden[0].doc

    @property
    def size(self) -> int:
        return len(self._places)

    def pages(self) -> Iterator[Page]:
        for module in self._api.modules:
            if module.doc and self._url(module, module.name) not in self._entries:
                yield self._module_page(module)
        for url, symbols in self._entries.items():
            yield self._page(url, symbols)

    def names(self) -> dict[str, list[str]]:
        """Maps each public name to the URLs of its definitions, the most public names first."""
        addresses = {symbol: cite(*place) for symbol, place in self._places.items()}
        found: dict[str, list[str]] = {}

        def note(name: str, symbol: Symbol) -> None:
            if addresses[symbol] not in found.setdefault(name, []):
                found[name].append(addresses[symbol])

        exported = [pair for module in self._api.modules for pair in module.symbols.items()]
        for name, symbol in exported:
            note(name, symbol)
        for name, symbol in dict.fromkeys(exported):
            for key, members in symbol.all_members.items():
                for member in members[: 1 if members[0].doc else None]:
                    note(f"{name}.{key}", member)
        for module in filter(lambda module: module.doc, self._api.modules):
            found.setdefault(module.name, [self._url(module, module.name)])
        return found

    def _url(self, module: Module, name: str) -> str:
        path = name if self._api.language == "python" else f"{module.name}/{name}"
        return API_FOLDER + quote(path, safe="/@$")

    def _place(self, symbol: Symbol, place: _Place) -> None:
        if symbol not in self._places:
            self._places[symbol] = place
            self._entries.setdefault(place.url, []).append(symbol)

    def _module_page(self, module: Module) -> Page:
        markdown = f"# {code_span(module.name)}\n\n{module.doc}\n"
        headings, places = headings_and_places(markdown)
        return Page(
            url=self._url(module, module.name),
            title=module.name,
            breadcrumbs=(module.name,),
            markdown=markdown,
            headings=anchored(headings, {}, UNKNOWN.anchors, first=1),
            places=places,
            set_aside=module.is_internal,
        )

    def _page(self, url: str, symbols: list[Symbol]) -> Page:
        module, subject = self._homes[url], symbols[0]
        names = [clean_line(self._places[symbol].name) for symbol in symbols]
        levels = [1] + [2] * (len(symbols) - 1)
        texts = list(map(partial(self._section, module), names, symbols, levels))
        *starts, length = accumulate(map(len, texts), initial=0)
        extents = sections(levels, starts, length)
        is_documented = any(symbol.doc for symbol in symbols)
        return Page(
            url=url,
            title=names[0],
            breadcrumbs=(module.name,),
            description=clean_line(subject.doc.partition("\n\n")[0]).replace("`", ""),
            markdown="".join(texts),
            headings=tuple(map(Heading, levels, names, names)),
            definitions=tuple(map(Definition, names, names, range(len(names)))),
            places=Places(extents, extents),
            set_aside=module.is_internal or subject.is_deprecated or not is_documented,
        )

    def _section(self, module: Module, name: str, symbol: Symbol, level: int) -> str:
        text = section(name, symbol, level, self._api.language, *self._notes(module, symbol, level))
        return without_invisible(text, is_code=True)

    def _notes(self, module: Module, symbol: Symbol, level: int) -> Iterator[str]:
        """The module to import it from, and the pages that have its inherited members."""
        if self._api.language != "python" and (level == 1 or module.is_internal):
            yield f"From {code_span(module.name)}."
        if level > 1:
            return
        owners = (self._places[found[0]].name for found in symbol.all_members.values())
        others = dict.fromkeys(name.rpartition(".")[0] for name in owners if "." in name)
        others.pop(self._places[symbol].name, None)
        if others and symbol.bases:
            yield f"More of its members are under {', '.join(map(code_span, others))}."
