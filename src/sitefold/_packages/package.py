"""An installed package: its version, its files and what its metadata says."""

import csv
import hashlib
import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import Distribution, distributions
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from sitefold._model.errors import require_extra
from sitefold._packages.files import files_under, own_files
from sitefold._packages.node_modules import (
    entry_points,
    installed_folder,
    read_manifest,
    types_package,
)
from sitefold._packages.symbols import Api

REQUIREMENT_NAME = re.compile(
    r"\s*([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*(?:[\[(<>=!~;@,]|\s[#\\-]|$)"
)

# How the import hooks of setuptools and hatchling say where an editable module is.
_MAPPED = re.compile(r"(?:MAPPING\b.*?\{|map_module\()'([\w.]+)'[:,] '([^']+?)(?:.__init__\.py)?'")
_INSTALLED_IN = {"site-packages", "node_modules"}


class Links(NamedTuple):
    by_label: dict[str, str]
    """The addresses in a package's metadata."""
    subdirectory: str = ""
    """Where the package is in its repository."""


@dataclass(frozen=True)
class Package(ABC):
    name: str
    version: str
    root: Path
    """The folder that `files` are relative to."""
    alias_of: str = field(default="", kw_only=True)
    """Its own name, if it is installed under another."""

    registry = ""

    @cached_property
    def files(self) -> list[str]:
        return list(files_under(self.root))

    @property
    def is_installed(self) -> bool:
        """False for a folder of sources, also one that is linked into a project."""
        return not _INSTALLED_IN.isdisjoint(self.root.parts)

    @abstractmethod
    def api(self) -> Api: ...

    @abstractmethod
    def links(self) -> Links: ...

    def readme(self) -> tuple[str, str] | None:
        """The name and text of a README that only its metadata holds."""
        return None

    def fingerprint(self) -> str:
        """A hash of its files' names and sizes and, for an editable install, their times."""
        digest, is_linked = hashlib.sha256(), not self.is_installed
        for name in self.files:
            status = (self.root / name).stat()
            edited = status.st_mtime_ns if is_linked else 0
            digest.update(os.fsencode(f"{name} {status.st_size} {edited}\n"))
        return digest.hexdigest()[:32]


@dataclass(frozen=True)
class NpmPackage(Package):
    types: "NpmPackage | None" = None
    """Its @types package."""

    registry = "npm"

    @classmethod
    def installed(cls, name: str, project: Path) -> "NpmPackage | None":
        if (folder := installed_folder(name, project)) is None:
            return None
        types = None if name.startswith("@types/") else cls.installed(types_package(name), project)
        manifest = {}
        # The damage is reported when the package is read.
        with suppress(ValueError):
            manifest = read_manifest(folder)
        own, version = str(manifest.get("name", name)), str(manifest.get("version", ""))
        return cls(name, version, folder, types, alias_of=own if own != name else "")

    def api(self) -> Api:
        require_extra("code", "tree_sitter_typescript", "Reading a package's API")
        from sitefold._packages.typescript import read_typescript

        return read_typescript(self.name, [p.root for p in (self, self.types) if p])

    def links(self) -> Links:
        manifest = read_manifest(self.root)
        repository = manifest.get("repository")
        repository = repository if isinstance(repository, dict) else {"url": repository}
        urls = {"repository": repository.get("url"), "homepage": manifest.get("homepage")}
        by_label = {label: url for label, url in urls.items() if isinstance(url, str)}
        return Links(by_label, str(repository.get("directory", "")))

    def fingerprint(self) -> str:
        return super().fingerprint() + (self.types.fingerprint() if self.types else "")


@dataclass(frozen=True)
class PythonPackage(Package):
    """`root` is a folder of `sys.path`. Without a distribution, `name` is one of its packages."""

    distribution: Distribution | None = None
    sites: tuple[Path, ...] = ()
    """Where the packages that it imports are."""

    registry = "pypi"

    @classmethod
    def installed(cls, name: str, sites: Sequence[Path]) -> "PythonPackage | None":
        for site in sites:
            for found in distributions(name=name, path=[str(site)]):
                # Its metadata may be missing or damaged.
                with suppress(ValueError, LookupError, AttributeError, OSError):
                    root = _source_of(found) or site
                    return cls(name, found.version.strip(), root, found, tuple(sites))
        return None

    @cached_property
    def files(self) -> list[str]:
        if self.distribution is None:
            return list(files_under(self.root, self.name))
        if self.root not in self.sites:
            return self._by_top_level(self.distribution)
        files = self._recorded(self.distribution)
        if not any(file.endswith((".py", ".pyi")) for file in files):
            files += self._files_of_parts(self.distribution)
        return files

    def _recorded(self, distribution: Distribution) -> list[str]:
        """A package that a system's package manager installed has no RECORD."""
        if not (record := distribution.read_text("RECORD")):
            return self._by_top_level(distribution)
        names = (row[0].replace("\\", "/") for row in csv.reader(record.splitlines()) if row)
        foreign = re.compile(r"^/|:|(?:^|/)\.\./|\.dist-info/|\.pyc$")
        return sorted(own_files(self.root, filterfalse(foreign.search, names)))

    def _by_top_level(self, distribution: Distribution) -> list[str]:
        """Only setuptools lists the top level. A project's root holds more than its packages."""
        listed, own = (distribution.read_text("top_level.txt") or "").split(), plain_name(self.name)
        tops = set(listed or (own.replace("-", "_"), own.partition("-")[0]))
        if not listed and self.root not in self.sites:
            pattern = "*/__init__.py" if (self.root / "pyproject.toml").is_file() else "*"
            tops.update(f.relative_to(self.root).parts[0] for f in self.root.glob(pattern))
        modules = (f"{top.removesuffix('.py')}.py" for top in tops)
        in_packages = (file for top in tops for file in files_under(self.root, top))
        return sorted(own_files(self.root, {*in_packages, *modules}))

    def _files_of_parts(self, distribution: Distribution) -> Iterator[str]:
        """A package such as pydantic-ai only requires its parts, such as pydantic-ai-slim."""
        for requirement in distribution.requires or ():
            found = REQUIREMENT_NAME.match(requirement)
            if found and found[1].lower().startswith(self.name):
                for part in distributions(name=found[1], path=[str(self.root)]):
                    yield from self._recorded(part)

    def api(self) -> Api:
        require_extra("code", "griffe", "Reading a package's API")
        from sitefold._packages.python import read_python

        return read_python(list(dict.fromkeys([self.root, *self.sites])), self.files)

    def links(self) -> Links:
        if self.distribution is None:
            return Links({})
        metadata = self.distribution.metadata
        lines = metadata.get_all("Project-URL", [])
        lines += [f"homepage, {url}" for url in metadata.get_all("Home-page", [])]
        pairs = (line.partition(",") for line in lines)
        return Links({label.strip().lower(): url.strip() for label, _, url in pairs})

    def readme(self) -> tuple[str, str] | None:
        metadata = self.distribution.metadata.json if self.distribution else {}
        is_markdown = "markdown" in metadata.get("description_content_type", "")
        text = str(metadata.get("description", ""))
        return (f"README.{'md' if is_markdown else 'rst'}", text) if text.strip() else None


def plain_name(name: str) -> str:
    """PyPI takes typing_extensions and Typing-Extensions for one name."""
    return re.sub(r"[-_.]+", "-", name.casefold())


def package_in(folder: Path) -> Package | None:
    """The package in this folder, if it has an API to read."""
    folder = folder.resolve()
    if any((folder / name).is_file() for name in ("__init__.py", "__init__.pyi")):
        return PythonPackage(folder.name, "", folder.parent)
    try:
        name = read_manifest(folder).get("name")
    except ValueError:
        return None
    if not isinstance(name, str):
        return None
    package = NpmPackage(name, "", folder, NpmPackage.installed(types_package(name), folder))
    return package if package.types or entry_points(folder) else None


def _source_of(distribution: Distribution) -> Path | None:
    """Where the packages of an editable install are."""
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if not origin.get("dir_info", {}).get("editable"):
        return None
    for hook in (file for file in distribution.files or () if file.suffix in (".pth", ".py")):
        text = hook.read_text()
        if mapped := _MAPPED.search(text):
            return Path(mapped[2]).parents[mapped[1].count(".")]
        if folders := [f for f in map(Path, text.splitlines()) if f.is_absolute()]:
            return folders[0]
    from urllib.request import url2pathname

    project = Path(url2pathname(origin["url"].removeprefix("file://")))
    return project / "src" if (project / "src").is_dir() else project
