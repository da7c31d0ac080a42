"""A project's direct dependencies, and the installed package of each."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from sitefold._model.errors import UsageError
from sitefold._model.files import explained_if_unreadable
from sitefold._model.snapshot import decoded
from sitefold._packages.node_modules import read_manifest, types_package
from sitefold._packages.package import (
    REQUIREMENT_NAME,
    NpmPackage,
    Package,
    PythonPackage,
    plain_name,
)

MANIFESTS = ("pyproject.toml", "requirements.txt", "requirements/base.txt", "package.json")

_REQUIREMENTS = ("requirements*.txt", "*-requirements.txt", "requirements/*.txt")
_INCLUDED = re.compile(r"\s*(?:-r\s*|--requirement[\s=]+)(\S+)")
_EGG = re.compile(r"[^#\s]#egg=([\w.-]+)")
_LOCATION = re.compile(r"\s*(?:-e\s*|--editable[\s=]+)?(?:git\+)?((?:ssh://git@)?[^\s@#\[]+)")
_ENTRY = re.compile(r"\n(?=[^\s#])")
_VIA = re.compile(r"# via\b(.*(?:\n +#.*)*)")
_NPM_NAME = re.compile(r"(?:@[\w.~-]+/)?\w[\w.~-]*")


class Dependency(NamedTuple):
    name: str
    package: Package | None
    """None if it is not installed."""
    is_required: bool
    """False if only an extra, a platform or development needs it."""


def projects_above(folder: Path) -> Iterator[Path]:
    """This folder and its parents that have a manifest, up to a repository's root."""
    for above in (folder, *folder.parents):
        if any((above / name).is_file() for name in MANIFESTS):
            yield above
            if (above / ".git").exists():
                return


def environment_of(project: Path) -> Path | None:
    """Its own virtual environment, else the active one, else its workspace's."""
    own = [project / ".venv", *(file.parent for file in sorted(project.glob("*/pyvenv.cfg")))]
    named = filter(None, map(os.environ.get, ("UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV")))
    above = (folder / ".venv" for folder in project.parents)
    conda = filter(None, [os.environ.get("CONDA_PREFIX")])
    found = (*own, *map(project.joinpath, named), *above, *map(Path, conda))
    return next(filter(_sites, found), None)


def dependencies(project: Path, environment: Path | None) -> list[Dependency]:
    """Including those of its workspace's members."""
    found = [*_python_dependencies(project, _sites(environment) if environment else [])]
    for member in _npm_members(project):
        with _explained(member / "package.json"):
            found += _npm_dependencies(member)
    unique: dict[tuple[str, Path | None], Dependency] = {}
    for dependency in sorted(found, key=lambda found: not found.is_required):
        package = dependency.package
        unique.setdefault(
            (plain_name(dependency.name), package.root if package else None), dependency
        )
    return sorted(unique.values(), key=lambda dependency: dependency.name)


def _sites(environment: Path) -> list[Path]:
    patterns = ("lib/py*/site-packages", "Lib/site-packages")
    sites = [site for pattern in patterns for site in sorted(environment.glob(pattern))]
    # pip's older editable installs keep their metadata beside the source.
    links = (link for site in sites for link in sorted(site.glob("*.egg-link")))
    return sites + [
        Path(os.fsdecode(link.read_bytes()).partition("\n")[0].strip()) for link in links
    ]


def _python_dependencies(project: Path, sites: list[Path]) -> Iterator[Dependency]:
    declared = list(_pyproject_requirements(project / "pyproject.toml"))
    for pattern in _REQUIREMENTS:
        for file in sorted(project.glob(pattern)):
            lines = _listed_requirements(file, set())
            declared += ((line, file.name == "requirements.txt") for line in lines)
    for line, is_required in declared:
        found = _EGG.search(line) or REQUIREMENT_NAME.match(line)
        if name := found[1].lower() if found else _installed_from(line, project, sites):
            package = PythonPackage.installed(name, sites)
            yield Dependency(name, package, is_required and ";" not in line)


def _installed_from(line: str, project: Path, sites: list[Path]) -> str:
    """The name of the package that a requirement gives only by its URL or its path."""
    if not (found := _LOCATION.match(line)) or (project / found[1]).resolve() == project:
        return ""
    url = found[1] if "://" in found[1] else (project / found[1]).resolve().as_uri()
    for file in (file for site in sites for file in site.glob("*.dist-info/direct_url.json")):
        if f'"{url}"'.encode() in file.read_bytes():
            return plain_name(file.parent.name.partition("-")[0])
    return ""


def _pyproject_requirements(file: Path) -> Iterator[tuple[str, bool]]:
    if not file.is_file():
        return
    with _explained(file):
        data = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        project, poetry = data.get("project", {}), _table(data, "tool", "poetry")
        required = [*project.get("dependencies", ()), *poetry.get("dependencies", ())]
        groups = [
            *project.get("optional-dependencies", {}).values(),
            *data.get("dependency-groups", {}).values(),
            *_table(data, "tool", "pdm", "dev-dependencies").values(),
            _table(data, "tool", "uv").get("dev-dependencies", ()),
            poetry.get("dev-dependencies", ()),
            *(group.get("dependencies", ()) for group in poetry.get("group", {}).values()),
        ]
        # An extra may name the project itself, to take in other extras.
        own = re.escape(plain_name(project.get("name", "python")))
        itself = re.compile(rf"python$|{own}\s*\[")
        for group in (required, *groups):
            lines = (x for x in group if isinstance(x, str) and not itself.match(plain_name(x)))
            yield from ((line, group is required) for line in lines)
        workspace = _table(data, "tool", "uv", "workspace")
        members = [*workspace.get("members", ()), *(f"!{x}" for x in workspace.get("exclude", ()))]
    for member in _members(file.parent, members):
        yield from _pyproject_requirements(member / file.name)


def _listed_requirements(file: Path, seen: set[Path]) -> Iterator[str]:
    """The direct ones. pip-compile marks each indirect one with "# via PACKAGE"."""
    seen.add(file.resolve())
    with _explained(file):
        entries = _ENTRY.split(decoded(file.read_bytes(), "text/plain; charset=utf-8"))
    pinned = {plain_name(found[1]) for found in map(REQUIREMENT_NAME.match, entries) if found}
    for entry in entries:
        via = _VIA.search(entry)
        if via and pinned.issuperset(map(plain_name, via[1].replace("#", " ").split())):
            continue
        for line in entry.splitlines():
            if not (included := _INCLUDED.match(line)):
                yield line
            elif "://" not in line and (file.parent / included[1]).resolve() not in seen:
                yield from _listed_requirements(file.parent / included[1], seen)


def _npm_members(project: Path) -> list[Path]:
    with _explained(project / "package.json"):
        patterns = read_manifest(project).get("workspaces", [])
        patterns = patterns.get("packages", []) if isinstance(patterns, dict) else patterns
    if (file := project / "pnpm-workspace.yaml").is_file():
        import yaml

        with _explained(file, yaml.YAMLError):
            patterns = (yaml.safe_load(file.read_bytes()) or {}).get("packages", [])
    return [project, *_members(project, patterns)]


def _npm_dependencies(folder: Path) -> Iterator[Dependency]:
    manifest = read_manifest(folder)
    groups = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
    names = {name: group for group in reversed(groups) for name in manifest.get(group) or ()}
    with_types = set(map(types_package, names))
    for name, group in names.items():
        if _NPM_NAME.fullmatch(name) and name not in with_types:
            yield Dependency(name.lower(), NpmPackage.installed(name, folder), group == groups[0])


def _members(project: Path, patterns: list[str]) -> list[Path]:
    excluded = set(_folders(project, [x[1:] for x in map(str, patterns) if x.startswith("!")]))
    return [folder for folder in _folders(project, patterns) if folder not in excluded]


def _folders(project: Path, patterns: list[str]) -> Iterator[Path]:
    """A "**" reaches two levels, as any depth would take in every node_modules."""
    for pattern, depth in product(map(str, patterns), ("*", "*/*")):
        if (glob := pattern.replace("**", depth).strip("/")).strip("./"):
            found = sorted(project.glob(glob)) if depth == "*" or "**" in pattern else []
            inner = (f for f in found if "node_modules" not in f.relative_to(project).parts)
            yield from (f for f in inner if project in f.resolve().parents)


def _table(data: dict[str, Any], *keys: str) -> dict[str, Any]:
    return _table(data.get(keys[0], {}), *keys[1:]) if keys else data


@contextmanager
def _explained(file: Path, syntax_error: type[Exception] = ValueError) -> Iterator[None]:
    """A value of the wrong type, such as a list for a table, fails where it is used."""
    try:
        with explained_if_unreadable(str(file)):
            yield
    except (ValueError, TypeError, AttributeError, syntax_error) as error:
        raise UsageError(f"Cannot read the dependencies in {file} ({error}). Mend it.") from error
