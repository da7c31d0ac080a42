"""The titles of a manual's source files, and which file a link or a label refers to."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, NamedTuple
from urllib.parse import unquote

from sitefold._formats import cells
from sitefold._formats.commonmark import find_spans
from sitefold._formats.configs import lookup, text as setting
from sitefold._formats.data import as_text
from sitefold._formats.includes import named_files
from sitefold._formats.sphinx import Directive, label_anchor, labels, mentioned, toctrees
from sitefold._model.surroundings import Reference
from sitefold._model.text import one_line
from sitefold._sources.projects import Project, Projects
from sitefold._sources.routes import SUFFIXES, index_rank, is_index, route_key, routes_of, stem_of
from sitefold._sources.tree import Tree, folders_of

_POSITIONS = (
    *("sidebar_position", "nav_order", "weight", "order", "position"),
    *("sidebar.order", "menu.*.weight"),
)
_RST_TITLE = re.compile(r"^[ ]*(\S.*)\n([^\w\s])\2{2,}[ ]*$", re.MULTILINE)
_MARKUP = re.compile(r"`|\\?\{:? ?#[^{}]*\}|<[^<>]*>|\]\([^()]*\)|!?\[|^#+|\n[=\s]+$|\*\*")
_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)+(?<!\.png)(?<!\.svg)(?<!\.jpg)(?<!\.html)")
_OPENING_CHARACTERS = 20_000


class Entry(NamedTuple):
    title: str
    position: float | None
    toctrees: tuple[Directive, ...]
    route: str
    """Where its generator serves it, if that is known."""
    parent: str
    """The title of the page that its front matter puts it under."""
    redirect: str
    """Jekyll's `redirect_to`."""


class _Label(NamedTuple):
    name: str
    reference: Reference


class Catalogue:
    def __init__(self, tree: Tree, projects: Projects, url_of: Callable[[str], str]) -> None:
        self.tree = tree
        self.projects = projects
        self.url_of = url_of
        self.entries: dict[str, Entry] = {}
        self.included: set[str] = set()
        """The base name of each file that a page includes."""
        self._labels: dict[str, _Label] = {}
        self._routes: dict[str, list[str]] = {}
        self._by_stem: dict[str, str] = {}
        self._by_route: dict[str, str] = {}
        self._by_ending: dict[str, str | None] = {}
        """By the last steps of a path. None where two files end alike."""

    def add(self, name: str, kind: str, fields: dict[str, Any], body: str) -> None:
        numbers = map(number_in, lookup(fields, *_POSITIONS))
        position = next((number for number in numbers if number is not None), None)
        title = as_text(fields.get("title")) or _heading(kind, body[:_OPENING_CHARACTERS])
        title = one_line(title) or posixpath.basename(stem_of(name))
        project = self.projects.of(name) or self.projects.unknown
        routes = self._routes[name] = routes_of(project, name, fields)
        self.entries[name] = Entry(
            title,
            position,
            tuple(toctrees(body)),
            route=next(iter(routes), ""),
            parent=setting(fields, "parent"),
            redirect=setting(fields, "redirect_to"),
        )
        for label, heading in labels(body):
            url = f"{self.url_of(name)}#{label_anchor(label)}"
            self._labels.setdefault(label, _Label(name, Reference(heading or title, url)))
        for label, reference in self._quarto_labels(name, body).items():
            self._labels.setdefault(label, _Label(name, reference))
        self.included.update(posixpath.basename(file.path) for file in named_files(body))

    def _quarto_labels(self, name: str, text: str) -> dict[str, Reference]:
        return {
            label: Reference(title, f"{self.url_of(name)}#{label[1:]}")
            for label, title in cells.labels(text)
        }

    def index(self) -> None:
        """Call this after the last `add`."""
        names = sorted(self.entries, key=index_rank)
        for name in names:
            self._by_stem.setdefault(stem_of(name), name)
        for name in filter(is_index, names):
            folder = posixpath.dirname(name)
            for spelling in (folder and f"{folder}/", folder, posixpath.join(folder, "index")):
                self._by_stem.setdefault(spelling, name)
        self._index_routes(names)

    def _index_routes(self, names: list[str]) -> None:
        routes, self._routes = self._routes, {}
        # A page's own address goes before another's alias.
        for routed in (slice(1), slice(1, None)):
            for name in names:
                for route in routes[name][routed]:
                    self._by_route.setdefault(route_key(route), name)
        for spelling, name in self._by_stem.items():
            steps = route_key(spelling).split("/")
            self._by_route.setdefault("/".join(steps), name)
            for ending in ("/".join(steps[start:]) for start in range(len(steps))):
                self._by_ending[ending] = (
                    name if self._by_ending.get(ending, name) == name else None
                )

    def find(self, target: str, folder: str = "") -> str | None:
        """By its path, as generators spell it: "a", "a.html" and "a/" may all be a.md."""
        path = posixpath.normpath(posixpath.join(folder, target.lstrip("/")))
        if path in self.entries:
            return path
        stem = "" if path == "." else stem_of(path)
        index = self._by_stem.get(f"{stem}/") if target.endswith("/") else None
        return index or self._by_stem.get(stem)

    def guess(self, path: str) -> str | None:
        """By an address on the published site, which may start with a base such as "/v2/docs"."""
        steps = route_key(path).split("/")
        endings = ["/".join(steps[start:]) for start in range(min(len(steps), 3))]
        # One last step alone is too little to tell which page is meant.
        telling = [ending for ending in endings if "/" in ending or len(steps) <= 2]
        guesses = (*map(self._by_route.get, endings), *map(self._by_ending.get, telling))
        label = self._labels.get(path.rpartition("/")[2].lower())
        return self.find(path) or next(filter(None, guesses), label and label.name)

    def links(self, name: str, hrefs: Iterable[str]) -> dict[str, str]:
        """The URL of each link that is not a plain relative path. "" removes the link."""
        found = {}
        for href in hrefs:
            label = self._labels.get(href.lstrip("#").lower())
            if target := self.resolve(href.partition("#")[0], name):
                found[href.partition("#")[0]] = self.url_of(target)
            elif label:
                found[href] = label.reference.url
            elif file := self._static_file(href, name):
                found[href] = self.url_of(file)
            elif self._names_an_object(href, name):
                found[href] = ""
        return found

    def _static_file(self, href: str, name: str) -> str | None:
        """Generators serve the files of one folder at the site's root."""
        if not (href.startswith("/") and (project := self.projects.of(name))):
            return None
        folders = ("static", "public", f"{project.main}/public", project.main)
        files = (project.name_of(folder, unquote(href)) for folder in folders)
        return next((one for one in files if ".." not in one and self.tree.is_file(one)), None)

    def _names_an_object(self, href: str, name: str) -> bool:
        """In MyST, `[text](package.name)` links to a docstring."""
        project, is_dotted = self.projects.of(name), _DOTTED_NAME.fullmatch(href)
        is_sphinx = project is not None and project.generator.has_roles
        beside = posixpath.join(posixpath.dirname(name), href)
        return bool(is_sphinx and is_dotted and not self.tree.is_file(beside))

    def resolve(self, href: str, name: str) -> str | None:
        """The page that a link in the file `name` means to its generator."""
        path = self._within_site(unquote(href.partition("?")[0]), name)
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(name), path))
        if not path or re.match(r"\w+:|//", path):
            return None
        if not path.startswith("/") and self.tree.is_file(beside):
            return None
        target = next(filter(None, self._meanings(path, name)), None)
        if target and (redirect := self.entries[target].redirect):
            return self._by_route.get(route_key(redirect))
        return target

    def _within_site(self, path: str, name: str) -> str:
        """A link to the site's own address, as a path from its root."""
        if not (project := self.projects.of(name)):
            return path
        url = setting(project.config, *project.generator.url_keys)
        site, link = (re.sub(r"^https?://", "//", one) for one in (url.rstrip("/"), path))
        rest = link.removeprefix(site) or "/"
        is_own = site.startswith("//") and rest != link and route_key(rest) in self._by_route
        return rest if is_own and rest.startswith("/") else path

    def _meanings(self, path: str, name: str) -> Iterator[str | None]:
        """The files that a link may mean, likeliest first."""
        project, entry = self.projects.of(name), self.entries.get(name)
        is_rooted, is_file = path.startswith(("/", "@/", "@site/")), path.endswith(SUFFIXES)
        path = re.sub(r"^@(?:site)?/", "/", path)
        route = entry.route if entry and not is_file else ""
        served = posixpath.join("/", posixpath.dirname(route), path)
        by_route = self._by_route.get(route_key(served)) if route else None
        by_file = None if is_rooted else self.find(path, posixpath.dirname(name))
        yield from (by_route, by_file) if route.endswith("/") else (by_file, by_route)
        if project:
            yield from self._meanings_in(project, path, name, is_rooted=is_rooted)

    def _meanings_in(
        self, project: Project, path: str, name: str, *, is_rooted: bool
    ) -> Iterator[str | None]:
        if place := project.place_of(name):
            for folder in (place[0], ""):
                yield self.find(project.name_of(folder, path) + "/" * path.endswith("/"))
        if is_rooted or project.generator.templates in ("hugo", "liquid"):
            yield self.guess(path.lstrip("./"))
        if project.generator.templates and "/" not in path:
            # Jekyll's post_url, and Hugo's ref, may name a file anywhere.
            yield self._by_ending.get(route_key(path))

    def documents(self, target: str, name: str) -> list[str]:
        """The files that a toctree's entry, which may be a pattern, means in the file `name`."""
        folders = [posixpath.dirname(name)]
        if target.startswith("/"):
            project = self.projects.of(name)
            folders = [project.root] if project else [*folders_of(name), ""]
        if "*" not in target:
            return [*filter(None, (self.find(target, folder) for folder in folders))][:1]
        pattern = posixpath.normpath(posixpath.join(folders[0], target.lstrip("/")))
        return [
            other
            for other in self.entries
            if other != name
            and ("**" in pattern or other.count("/") == pattern.count("/"))
            and fnmatchcase(stem_of(other), stem_of(pattern))
        ]

    def references(self, name: str, text: str) -> dict[str, tuple[Reference, ...]]:
        found = {}
        for target in mentioned(text):
            pages = [
                Reference(self.entries[n].title, self.url_of(n))
                for n in self.documents(target, name)
            ]
            if label := self._labels.get(target.lower()):
                pages = pages or [label.reference]
            if pages:
                found[target] = tuple(pages)
        if wanted := sorted({"".join(groups) for groups in cells.CROSS_REFERENCE.findall(text)}):
            # The pages of a website may each have a label of the same name.
            known = {one: self._labels[one].reference for one in wanted if one in self._labels}
            known |= self._quarto_labels(name, text)
            found |= {one: (known[one],) for one in wanted if one in known}
        return found


def number_in(value: object) -> float | None:
    with suppress(ValueError):
        return float(as_text(value))
    return None


def _heading(kind: str, text: str) -> str:
    if kind == "rst":
        found = _RST_TITLE.search(text)
    elif kind == "notebook":
        found = re.search(r'(?m)(?:"|^# )# ([^"\\\n]+)', text)
    else:
        spans = (span for span in find_spans(text, "Heading") if span.detail["level"] == "H1")
        return next((_MARKUP.sub("", text[span.start : span.end]) for span in spans), "")
    return found[1].replace("`", "") if found else ""
