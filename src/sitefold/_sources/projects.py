"""Finds the generator projects in or above a folder, and reads their configs."""

import glob
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sitefold._formats import configs
from sitefold._formats.configs import SCRIPTS, is_true, lookup, mappings, text, texts
from sitefold._formats.data import as_dict, as_list
from sitefold._formats.javascript import joined, relative_imports
from sitefold._model.errors import BuildError
from sitefold._model.kinds import kind_named
from sitefold._model.work import Notify
from sitefold._software.generators import GENERATORS, UNKNOWN, Generator
from sitefold._sources.selection import DOCS_FOLDER, is_beside_the_docs, list_files
from sitefold._sources.tree import Tree, folders_of

_CONFIG_BYTES = 1 << 22
_MOST_IMPORTS = 50
_TEMPLATES = (".html", ".liquid", ".md", ".markdown")
_JUPYTEXT = re.compile(r"^# (?:%%|  jupytext:)", re.MULTILINE)
_HUGO_PARTS = ("params", "languages", "module", "permalinks")


@dataclass(eq=False)
class Project:
    """A path is relative to the project's root, and a name to the folder that is being built."""

    generator: Generator
    tree: Tree
    root: str
    """As a name, such as "", "website" or "../.."."""
    notify: Notify
    config_file: str = ""
    config: Any = None

    @cached_property
    def _absolute(self) -> tuple[str, str]:
        folder = "/" + self.tree.root.as_posix().lstrip("/")
        return folder, posixpath.normpath(f"{folder}/{self.root}")

    def name_of(self, *steps: str) -> str:
        folder, root = self._absolute
        name = posixpath.relpath("/".join((root, *steps)), folder)
        return "" if name == "." else name

    def path_of(self, name: str, start: str = "") -> str:
        folder, root = self._absolute
        return posixpath.relpath(f"{folder}/{name}", f"{root}/{start}")

    def load(self, path: str) -> Any:
        name = self.name_of(path)
        source = self._source(name) or ""
        imported = [*self._imported(name, source)] if name.endswith(SCRIPTS) else []
        keys = self.generator.exclude_keys
        try:
            config = configs.load_config(name, source, *imported)
        except ValueError as error:
            if any(key.rpartition(".")[2] in source for key in keys):
                remedy = "Fix it, since it may say which pages are not to be published."
                raise BuildError(f"{name} is not valid ({error}). {remedy}") from None
            self.notify(f"{name} is not valid ({error}), so it is not used.")
            return None
        is_code = path == self.config_file and name.endswith((*SCRIPTS, ".py"))
        if is_code and keys and configs.is_computed(config, f"**.{keys[0]}", source, *imported):
            self.notify(
                f"{name} computes what it excludes ({keys[0]}), and is not run, so pages that it "
                "excludes may be published. Check the pages, and leave any out with --exclude."
            )
        return config

    def _source(self, name: str) -> str | None:
        return self.tree.setting(name, self.root) or self.tree.text(name)

    def _imported(self, name: str, script: str) -> Iterator[str]:
        """A sidebar is often a module of its own. Its default export takes the import's name."""
        for path in relative_imports(script)[:_MOST_IMPORTS]:
            stem = re.sub(r"\.[cm]?js$", "", posixpath.join(posixpath.dirname(name), path))
            files = (stem + suffix for suffix in (*SCRIPTS, "/index.ts", "/index.js", ""))
            source = next(filter(None, map(self._source, files)), "")
            source = f"export default {source}" if path.endswith(".json") else source
            named = re.search(rf"(\w+)(?:\s+from\s*|\s*=\s*require\().{re.escape(path)}", script)
            default = f"const {named[1] if named else '_'} = "
            yield re.sub(r"export default |module\.exports\s*=", default, source)

    @cached_property
    def versions(self) -> list[str]:
        """The released versions, the one that the site serves by default first."""
        listed = self.load(self.generator.versions) if self.generator.versions else None
        versions = texts({"all": listed}, "all")
        return versions and [*dict.fromkeys([*texts(self.config, "**.lastVersion"), *versions])]

    @cached_property
    def current(self) -> list[str]:
        """The folder of the unversioned pages, and any that Hugo mounts there."""
        own = self.generator.language_folder_key.format(self.language or "en")
        stated = texts(self.config, own, *self.generator.pages_keys)
        mounts = mappings(lookup(self.config, "module.mounts"))
        stated += [text(one, "source") for one in mounts if text(one, "target")[:7] == "content"]
        folders = stated or [next(iter(self.generator.pages))]
        return [re.sub(r"^\.$", "", posixpath.normpath(folder)) for folder in folders]

    @cached_property
    def translations(self) -> list[str]:
        """The folders that hold the other languages."""
        others = (code for code in self.languages if code != (self.language or "en"))
        stated = texts(self.config, *map(self.generator.language_folder_key.format, others))
        folders = map(posixpath.normpath, filter(None, (*stated, self.generator.translations)))
        return [folder for folder in folders if not _holds(folder, self.main)]

    def version_folder(self, version: str) -> str:
        is_current = version == "current"
        return self.current[0] if is_current else self.generator.version_folder.format(version)

    @cached_property
    def pages(self) -> dict[str, str]:
        """The folders of pages, the main one first, each with the path that it is served at."""
        (_, served_at), *others = self.generator.pages.items()
        mains = [*map(self.version_folder, self.versions), *self.current]
        # A folder that the user names is the main one, whichever version it is.
        mains.sort(key=lambda folder: not _holds(folder, self.path_of("")))
        others += ((folder, folder) for folder in self.sections if folder not in dict(others))
        return dict.fromkeys(mains, served_at) | {k: v for k, v in others if k not in mains}

    @cached_property
    def sections(self) -> dict[str, Any]:
        """The settings of each folder of pages that has its own."""
        return {
            posixpath.normpath(folder): settings
            for key, default in self.generator.sections.items()
            for settings in mappings(lookup(self.config, key))
            if (folder := text(settings, "path") or default or "docs" * ("sidebarPath" in settings))
        }

    def sidebars(self) -> Iterator[Any]:
        """From the config, and from files such as sidebars.js."""
        yield from ({"items": one} for one in lookup(self.config, *self.generator.menu_keys))
        version = next((v for v in self.versions if self.version_folder(v) == self.main), "current")
        patterns, root = self.generator.menu_files, self.tree.root / self.root
        if version != "current":
            patterns = (self.generator.version_menu.format(glob.escape(version)),)
        for file in sorted({file for pattern in patterns for file in root.glob(pattern)}):
            yield self.load(file.relative_to(root).as_posix())

    @cached_property
    def summary(self) -> str:
        """The name of a book's SUMMARY.md. Empty for other generators."""
        key = self.generator.summary_key
        return key and self.name_of(self.main, text(self.config, key) or "SUMMARY.md")

    def mentions(self, pattern: str) -> bool:
        """Whether any of the project's layouts or pages matches."""
        return re.search(pattern, self._template_tags) is not None

    @cached_property
    def _template_tags(self) -> str:
        root = self.root and f"{self.root}/"
        files = (name for name in list_files(self.tree, root) if name.endswith(_TEMPLATES))
        sources = (self.tree.setting(name, self.root) or "" for name in files)
        return "\n".join({tag for one in sources for tag in re.findall(r"\{[{%][^{}]*", one)})

    @property
    def main(self) -> str:
        return next(iter(self.pages))

    def place_of(self, name: str) -> tuple[str, str] | None:
        """The folder of pages that a file is in, and its path from there."""
        paths = ((folder, self.path_of(name, folder)) for folder in self.pages)
        return next((place for place in paths if not _is_outside(place[1])), None)

    def overlaps_the_folder(self) -> bool:
        return self.place_of("") is not None or not _is_outside(self.name_of(self.main))

    def holds(self, name: str) -> bool:
        return not _is_outside(self.path_of(name)) or self.place_of(name) is not None

    def source_kind(self, name: str) -> str | None:
        """The kind of a source whose suffix does not tell, such as Sphinx's .txt."""
        suffix, config = posixpath.splitext(name)[1], self.config
        if not self.place_of(name):
            return None
        if kind_named(name) == "html" and self.generator.templates:
            return "markdown" if self.tree.page_text(name).startswith(("---", "+++")) else None
        if suffix == ".py" and "mkdocs-jupyter" in self.plugins:
            is_listed = self.path_of(name, self.main) in texts(config, "nav", "nav.**.*")
            return "notebook" if is_listed or _JUPYTEXT.search(self.tree.page_text(name)) else None
        return "rst" if suffix in self._rst_suffixes else None

    @cached_property
    def _rst_suffixes(self) -> list[str]:
        stated = as_dict(self.config.get("source_suffix"))
        named = [suffix for suffix, kind in stated.items() if kind == "restructuredtext"]
        return named or texts(self.config, "source_suffix")

    @cached_property
    def plugins(self) -> tuple[str, ...]:
        listed = joined(lookup(self.config, "plugins"))
        return tuple(_names(listed)) if self.generator.takes_plugins else ()

    @cached_property
    def languages(self) -> list[str]:
        """The codes that the config declares, in lower case."""
        return [*map(str.lower, _names(lookup(self.config, *self.generator.languages_keys)))]

    @cached_property
    def language(self) -> str:
        listed = mappings(lookup(self.config, "**.languages"))
        marked = [text(one, "locale") for one in listed if is_true(text(one, "default"))]
        return next(iter(marked), text(self.config, *self.generator.language_keys)).lower()


class Projects:
    def __init__(self, tree: Tree, files: Sequence[str], notify: Notify) -> None:
        """`files` are those that may be configs, or lie beside one."""
        self._tree, self._notify = tree, notify
        self._by_folder: dict[str, Project | None] = {}
        self.unknown = Project(UNKNOWN, tree, "", notify, config={})
        """Stands in where no config is found."""
        folders = {"", *(folder for name in files for folder in folders_of(name))}
        ordered = sorted(folders, key=lambda folder: (folder.count("/"), folder))
        self.all = [*filter(None, map(self._at, ordered))] if files else []
        if files and not any(project.root == "" for project in self.all):
            above = filter(None, map(self._at, tree.above))
            self.all[:0] = [one for one in above if one.overlaps_the_folder()][:1]

    def of(self, name: str) -> Project | None:
        """The innermost project that has the file among its pages, or else under its root."""
        if (folder := posixpath.dirname(name)) not in self._by_folder:
            holders = [project for project in reversed(self.all) if project.holds(folder)]
            with_pages = [project for project in holders if project.place_of(folder)]
            self._by_folder[folder] = next(iter(with_pages or holders), None)
        return self._by_folder[folder]

    def _at(self, root: str) -> Project | None:
        present = {entry.name for entry in (self._tree.root / root).glob("*")}
        found = (
            self._read(generator, root, file)
            for generator in GENERATORS
            for file in generator.configs
            if file.partition("/")[0] in present
        )
        return next(filter(None, found), None)

    def _read(self, generator: Generator, root: str, file: str) -> Project | None:
        source = self._tree.setting(posixpath.join(root, file), root)
        if source is None or not re.search(generator.sign, f"{file}\n{source}"):
            return None
        project = Project(generator, self._tree, root, self._notify, file)
        project.config = _whole_config(project)
        project.generator = generator.with_plugins(project.plugins)
        has_pages = any(self._tree.is_folder(project.name_of(one)) for one in project.pages)
        return project if has_pages else None


def _whole_config(project: Project) -> dict[str, Any]:
    """MkDocs' config may inherit from another, and Hugo's may be a folder of files."""
    config = as_dict(project.load(project.config_file))
    if parent := text(config, "INHERIT"):
        config = as_dict(project.load(parent)) | config
    for part in _HUGO_PARTS if project.generator.name == "Hugo" else ():
        files = (f"config/_default/{part}.{suffix}" for suffix in ("toml", "yaml", "yml"))
        config.setdefault(part, next(filter(None, map(project.load, files)), None))
    if project.generator.name == "Quarto":
        config["_variables"] = project.load("_variables.yml")
    return config


def docs_folder(repository: Path) -> Path | None:
    """The folder to build for a repository's docs: its generator's root, or its folder of pages."""
    tree = Tree(repository.resolve(), (), _CONFIG_BYTES)
    files = [name for name in list_files(tree) if not is_beside_the_docs(set(), name)]
    projects = [one for one in Projects(tree, files, lambda _: None).all if ".." not in one.root]

    def rank(project: Project) -> tuple[bool, bool, int]:
        steps = project.name_of(project.main).split("/")
        is_docs = any(map(DOCS_FOLDER.fullmatch, steps))
        return not is_docs, "en" not in steps, -sum(project.holds(name) for name in files)

    if best := min(projects, key=rank, default=None):
        return tree.root / (best.root if best.generator.owns_root else best.name_of(best.main))
    return next((tree.root / one for one in ("docs", "doc") if (tree.root / one).is_dir()), None)


def _names(values: Iterable[object]) -> list[str]:
    """Each value is a name, a list of names, or a mapping from names to their settings."""
    names = (name for one in values for name in as_dict(one) or as_list(one) or [one])
    return [name for name in names if isinstance(name, str)]


def _is_outside(path: str) -> bool:
    return path == ".." or path.startswith("../")


def _holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")
