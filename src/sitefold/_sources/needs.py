"""What a page needs from the rest of its project: files, variables, docstrings and link targets."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from sitefold._formats.cells import cell_defaults
from sitefold._formats.configs import lookup, mappings, text as setting, texts
from sitefold._formats.data import as_dict
from sitefold._formats.docstrings import wanted_docstrings
from sitefold._formats.includes import NamedFile, named_files
from sitefold._formats.javascript import exported
from sitefold._formats.source_links import hrefs
from sitefold._model.surroundings import Surroundings
from sitefold._software.generators import UNKNOWN
from sitefold._sources.catalogue import Catalogue
from sitefold._sources.projects import Project
from sitefold._sources.routes import SUFFIXES
from sitefold._sources.tree import folders_of

Describe = Callable[[str, bool | Sequence[str], int], str | None]
"""Takes an object's dotted name, its members to show and its heading's level. Gives Markdown."""

_ROOTED = re.compile(r"^(?:@site|[@~]|<rootDir>)?/")
_SHORTCODE = re.compile(r"\{\{[<%]\s*(\w[\w/-]*)")
_TEMPLATES = (*SUFFIXES, ".html", ".liquid", ".txt", ".inc")
_SPHINX_SETTINGS = ("rst_prolog", "rst_epilog", "version", "release", "extlinks", "default_role")
_MOST_INCLUDES = 2000
_MOST_VALUES = 200_000


class Needs:
    def __init__(self, catalogue: Catalogue, describe: Describe) -> None:
        self._catalogue = catalogue
        self._tree = catalogue.tree
        self._describe = describe
        self._aliases = cache(self._aliases_in)
        self._site_data = cache(_site_data)

    def added_to(self, around: Surroundings, name: str, text: str) -> Surroundings:
        project = self._catalogue.projects.of(name)
        project = project if project and project.place_of(name) else None
        text += "\n".join(["", *texts(project and project.config, "rst_prolog", "rst_epilog")])
        included = self._included(project, name, text)
        whole = "\n".join((text, *included.values()))
        return replace(
            around,
            generator=(project.generator if project else UNKNOWN).name,
            plugins=project.plugins if project else (),
            references=self._catalogue.references(name, whole),
            links=self._catalogue.links(name, dict.fromkeys(hrefs(whole))),
            included=included | (self._shortcodes(project, whole) if project else {}),
            variables=self._variables(project, whole) | _execute(project, name) if project else {},
            docstrings=self._docstrings(whole),
        )

    def _included(self, project: Project | None, page: str, text: str) -> dict[str, str]:
        found: dict[str, str] = {}
        files: dict[str, str] = {}
        left = [(page, "", text)]
        while left and len(found) < _MOST_INCLUDES:
            name, key, text = left.pop(0)
            for named in dict.fromkeys(named_files(text)):
                if not (located := self._locate(project, named, name, page)):
                    continue
                (file, content), path = located, named.path
                if files.setdefault(path, file) != file and key:
                    # Two includes may give different files one name.
                    path = f"/{file}"
                    found[key] = found[key].replace(named.path, path)
                if path not in found:
                    found[path] = content
                    left += [(file, path, content)] * file.endswith(_TEMPLATES)
        return found

    def _locate(
        self, project: Project | None, named: NamedFile, name: str, page: str
    ) -> tuple[str, str] | None:
        """The name and the text of a file that `name` includes, as a part of `page`."""
        has_suffix = "." in posixpath.basename(named.path)
        for place in self._places(project, named, name, page):
            for file in (place, f"{place}.md")[: 1 if has_suffix else 2]:
                file = posixpath.normpath(file)
                if file != name and (content := self._tree.text(file)) is not None:
                    return file, content
        return None

    def _places(
        self, project: Project | None, named: NamedFile, name: str, page: str
    ) -> Iterator[str]:
        """Where an included file may be, likeliest first: near the page, or under some root."""
        upwards = [*folders_of(page), "", *self._tree.above]
        if not named.path.startswith((".", "/")):
            for prefix, target in (alias for one in upwards for alias in self._aliases(one)):
                if named.path.startswith(prefix):
                    yield posixpath.join(target, named.path.removeprefix(prefix))
        path = _ROOTED.sub("", named.path)
        roots = _include_roots(project) if project else [f"./{one}/_includes" for one in upwards]
        is_rooted = path != named.path or (named.is_from_root and project is not None)
        near = [] if is_rooted else [posixpath.dirname(name), posixpath.dirname(page)]
        yield from (posixpath.join(folder, path) for folder in (*near, *roots, *upwards))

    def _aliases_in(self, folder: str) -> list[tuple[str, str]]:
        """tsconfig's `paths`: each prefix of an import, with the folder that it stands for."""
        files = (posixpath.join(folder, name) for name in ("tsconfig.json", "jsconfig.json"))
        source = next(filter(None, (self._tree.setting(file, folder) for file in files)), "")
        # It may have comments and trailing commas, as JavaScript does.
        options = as_dict(as_dict(exported(f"export default {source}")).get("compilerOptions"))
        base = posixpath.join(folder, setting(options, "baseUrl"))
        return [
            (prefix.rstrip("*"), posixpath.join(base, target.rstrip("*")))
            for prefix, targets in as_dict(options.get("paths")).items()
            for target in texts({"all": targets}, "all")
        ]

    def _shortcodes(self, project: Project, text: str) -> dict[str, str]:
        """The project's own templates for them, each under its name in braces."""
        found = {}
        for name in sorted({*_SHORTCODE.findall(text)}) if project.generator.shortcodes else ():
            files = (project.name_of(place.format(name)) for place in project.generator.shortcodes)
            if templates := [one for one in map(self._tree.text, files) if one is not None]:
                found[f"{{{name}}}"] = templates[0]
        return found

    def _variables(self, project: Project, text: str) -> dict[str, Any]:
        """Only those that the page mentions, so that a change to another does not rebuild it."""
        words = set(re.findall(r"[\w-]+", " ".join(re.findall(r"\{[{%]([^{}]*)", text))))
        if project.generator.has_roles:
            words.update(_SPHINX_SETTINGS, re.findall(r"(?:ifconfig::|\{ifconfig\}) +(\w+)", text))
        found: dict[str, Any] = {}
        for name, key in project.generator.variables.items() if words else ():
            fields = next(mappings(lookup(project.config, key)), {}) if key else project.config
            mentioned = {word: fields[word] for word in sorted(words) if word in fields}
            found |= {name: mentioned} if name else mentioned
        if "site" in found and project.generator.templates == "liquid":
            names = sorted({*re.findall(r"site\.data\.([\w-]+)", text)})
            found["site"]["data"] = {name: self._site_data(project, name) for name in names}
            found["collections"] = [*as_dict(project.config.get("collections"))]
        return found if _is_small(found) else {}

    def _docstrings(self, text: str) -> dict[str, str]:
        found, meanings = {}, dict[str, str]()
        for written, names, members, level in wanted_docstrings(text):
            described = ((name, self._describe(name, members, level)) for name in names)
            name, markdown = next((pair for pair in described if pair[1]), ("", None))
            # "get" may mean another method under each class. A gap is better than the wrong one.
            if meanings.setdefault(written, name) != name:
                meanings[written], markdown = "", None
            found[written] = markdown
        return {written: markdown for written, markdown in found.items() if markdown}


def _execute(project: Project, name: str) -> dict[str, Any]:
    """Quarto's options for code cells: the project's, overridden by each folder's."""
    if project.generator.name != "Quarto":
        return {}
    folders = reversed(folders_of(project.path_of(name)))
    layers = (project.config, *(project.load(f"{folder}/_metadata.yml") for folder in folders))
    return {"execute": {k: v for layer in layers for k, v in cell_defaults(layer).items()}}


def _site_data(project: Project, name: str) -> Any:
    """One of Jekyll's data files, or a folder of them."""
    path = f"{project.main}/_data/{name}".lstrip("/")
    files = sorted((project.tree.root / project.root / path).glob("*"))
    folder = {file.stem: project.load(f"{path}/{file.name}") for file in files}
    loaded = (project.load(path + suffix) for suffix in (".yml", ".yaml", ".json"))
    return next(filter(None, loaded), folder or None)


def _include_roots(project: Project) -> list[str]:
    generator = project.generator
    stated = [*texts(project.config, *generator.include_keys), *generator.include_folders]
    folders = (posixpath.join(start, folder) for folder in stated for start in ("", project.main))
    return [*map(project.name_of, (*folders, "", project.main, "src"))]


def _is_small(value: object) -> bool:
    """YAML's aliases can make a few lines stand for billions of values."""
    queue = [value]
    for one in queue:
        if len(queue) > _MOST_VALUES:
            return False
        queue += one.values() if isinstance(one, dict) else one if isinstance(one, list) else ()
    return True
