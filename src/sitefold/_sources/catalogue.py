"""The source files of a manual: what each is called, and how they refer to one another."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from sitefold._formats.commonmark import find_spans
from sitefold._formats.data import as_dict, as_text
from sitefold._formats.front_matter import split_front_matter
from sitefold._formats.includes import included_names, part_of, split_part
from sitefold._formats.sphinx import Directive, label_anchor, labels, mentioned, toctrees
from sitefold._model.kinds import kind_named
from sitefold._model.surroundings import Reference
from sitefold._model.text import one_line

SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".ipynb")
INDEXES = ("index", "_index", "readme")

_POSITIONS = ("sidebar_position", "nav_order", "weight", "order", "position")
_RST_TITLE = re.compile(r"^[ ]*(\S.*)\n([^\w\s])\2{2,}[ ]*$", re.MULTILINE)
_MARKUP = re.compile(r"`|\{#[^{}]*\}|<[^<>]*>|\]\([^()]*\)|!?\[|^#+|\n[=\s]+$|\*\*")
_NUMBERED = re.compile(r"(?<![^/])\d+[-_.](?=[^\d/])")
_PARTIAL = re.compile(r"(?:^|/)(?:_?(?:snippets|partials|includes)/|_(?!index)[^/]*$)")
_FROM_CODE = re.compile(r"^(?:\.\. |```\{)auto(?:module|class|function|summary)|^::: \w+\.\w", re.M)
_OPENING_CHARACTERS = 20_000
_MOST_INCLUDES = 2000


class Entry(NamedTuple):
    title: str
    position: float | None
    toctrees: tuple[Directive, ...]


class _Label(NamedTuple):
    name: str
    reference: Reference


class Catalogue:
    """Files go by their paths in the folder. `read` gives a file's text if it may be read."""

    def __init__(
        self, names: Sequence[str], read: Callable[[str], str | None], url_of: Callable[[str], str]
    ) -> None:
        self.read = read
        self.url_of = url_of
        self.entries: dict[str, Entry] = {}
        self.drawing_on_code: list[str] = []
        """The pages that a generator fills from docstrings."""
        self._labels: dict[str, _Label] = {}
        self._spellings: dict[str, str] = {}
        self._published: dict[str, str] = {}
        self._included: set[str] = set()
        self._endings: dict[str, str | None] = {}
        for name in names:
            self._enter(name, read(name) or "")
        for name in names:
            if _PARTIAL.search(name) and posixpath.basename(name) in self._included:
                del self.entries[name]
        names = sorted(self.entries, key=_index_rank)
        for name in names:
            self._spellings.setdefault(stem_of(name), name)
        for name in names:
            folder = posixpath.dirname(name)
            if is_index(name):
                self._spellings.setdefault(folder and f"{folder}/", name)
                self._spellings.setdefault(folder, name)
                self._spellings.setdefault(posixpath.join(folder, "index"), name)
        for spelling, name in self._spellings.items():
            steps = _NUMBERED.sub("", spelling).rstrip("/").lower().split("/")
            self._published.setdefault("/".join(steps), name)
            for ending in ("/".join(steps[start:]) for start in range(len(steps))):
                self._endings[ending] = name if self._endings.get(ending, name) == name else None

    def _enter(self, name: str, text: str) -> None:
        fields, body = split_front_matter(text)
        sidebar = as_dict(fields.get("sidebar"))
        stated = (*(fields.get(key) for key in _POSITIONS), sidebar.get("order"))
        position = next((n for value in stated if (n := number_in(value)) is not None), None)
        title = as_text(fields.get("title")) or _heading(name, body[:_OPENING_CHARACTERS])
        title = one_line(title) or posixpath.basename(stem_of(name))
        self.entries[name] = Entry(title, position, tuple(toctrees(body)))
        for label, heading in labels(body) if ".. _" in body or ")=" in body else ():
            url = f"{self.url_of(name)}#{label_anchor(label)}"
            self._labels.setdefault(label, _Label(name, Reference(heading or title, url)))
        self._included.update(
            posixpath.basename(split_part(one)[0]) for one in included_names(body)
        )
        self.drawing_on_code += [name] * bool(_FROM_CODE.search(body))

    def find(self, target: str, folder: str = "") -> str | None:
        """The file that a manual's own tools mean: "a", "a.html" and "a/" may all be a.md."""
        path = posixpath.normpath(posixpath.join(folder, target.lstrip("/")))
        if path in self.entries:
            return path
        stem = "" if path == "." else stem_of(path)
        index = self._spellings.get(f"{stem}/") if target.endswith("/") else None
        return index or self._spellings.get(stem)

    def guess(self, path: str) -> str | None:
        """For a link written for the published site, whose root is not the folder's."""
        steps = _NUMBERED.sub("", stem_of(path.rstrip("/"))).lower().split("/")
        endings = ["/".join(steps[start:]) for start in range(min(len(steps), 3))]
        # One last step alone is too little to tell which page is meant.
        telling = [ending for ending in endings if "/" in ending or len(steps) <= 2]
        guesses = (*map(self._published.get, endings), *map(self._endings.get, telling))
        label = self._labels.get(path.rpartition("/")[2].lower())
        return self.find(path) or next(filter(None, guesses), label and label.name)

    def documents(self, target: str, name: str) -> list[str]:
        """What an entry of a toctree, or a pattern, in the file `name` stands for."""
        folders = list(_upwards(name)) if target.startswith("/") else [posixpath.dirname(name)]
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
        return found

    def included(self, name: str, text: str) -> dict[str, str]:
        """Tools count from the file's folder or from some root above it, so each is tried."""
        found: dict[str, str] = {}
        left = [(name, text)]
        while left and len(found) < _MOST_INCLUDES:
            name, text = left.pop()
            for wanted in included_names(text):
                path, part = split_part(wanted)
                path = re.sub(r"^(?:@(?:site)?)?/", "", path)
                for folder in () if wanted in found else _upwards(name):
                    file = posixpath.normpath(posixpath.join(folder, path))
                    if (content := self.read(file)) is not None:
                        found[wanted] = part_of(content, part)
                        left += [(file, found[wanted])] * file.endswith(SUFFIXES)
                        break
        return found


def stem_of(name: str) -> str:
    stem, suffix = posixpath.splitext(name)
    return stem if suffix.lower() in (*SUFFIXES, ".html") else name


def is_index(name: str) -> bool:
    return _index_rank(name) < len(INDEXES)


def _index_rank(name: str) -> int:
    stem = posixpath.basename(stem_of(name)).lower()
    return INDEXES.index(stem) if stem in INDEXES else len(INDEXES)


def number_in(value: object) -> float | None:
    with suppress(ValueError):
        return float(as_text(value))
    return None


def _upwards(name: str) -> Iterator[str]:
    while name := posixpath.dirname(name):
        yield name
    yield from ("", "..")


def _heading(name: str, text: str) -> str:
    kind = kind_named(name)
    if kind == "rst":
        found = _RST_TITLE.search(text)
    elif kind == "notebook":
        found = re.search(r'"# ([^"\\]+)', text)
    else:
        spans = (span for span in find_spans(text, "Heading") if span.detail["level"] == "H1")
        return next((_MARKUP.sub("", text[span.start : span.end]) for span in spans), "")
    return found[1].replace("`", "") if found else ""
