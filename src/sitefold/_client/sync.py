"""Gives each of a project's dependencies a manual, at the version that is installed."""

import asyncio
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from sitefold._jobs.library.names import Label, parse_label
from sitefold._jobs.library.pins import label_of
from sitefold._jobs.library.record import Guides, ManualRecord
from sitefold._jobs.library.shelf import Shelf
from sitefold._mirror.mirror import Mirror
from sitefold._model.errors import MissingExtraError, SitefoldError, UsageError
from sitefold._model.mirror_files import CORPUS_FILE
from sitefold._model.version import VERSION
from sitefold._model.work import Notify, Progress
from sitefold._packages.package import Package
from sitefold._packages.project import (
    MANIFESTS,
    Dependency,
    dependencies,
    environment_of,
    projects_above,
)

_PYTHON = f"Python {sys.version_info.major}.{sys.version_info.minor}"
# A build's messages go on to suggest its flags, which sync does not have.
_FLAG_ADVICE = re.compile(r"(?<=\.)(?= )(?:(?!\. ).)*? --[a-z].*")


class Result(NamedTuple):
    name: str
    summary: str
    has_manual: bool = True
    is_whole: bool = True


@dataclass(frozen=True)
class Sync:
    shelf: Shelf
    notify: Notify
    progress: Progress
    is_offline: bool

    def run(self, folder: Path) -> Iterator[Result]:
        project = next(projects_above(folder.resolve()), None) if folder.is_dir() else None
        if project is None:
            raise UsageError(
                f"{folder} is not in a project. Name a folder with one of: {', '.join(MANIFESTS)}."
            )
        environment = environment_of(project) or self.shelf.environment(project)
        found = dependencies(project, environment)
        if not any(dependency.package for dependency in found):
            raise UsageError(
                f"None of the dependencies of {project} is installed. Install them, and activate "
                "the virtual environment if it is outside the project. For a Python without one, "
                "set VIRTUAL_ENV to its sys.prefix."
                if found
                else f"{project} declares no dependencies. Name the folder of a project that does."
            )
        self.shelf.remember_environment(project, environment)
        manuals = self.shelf.manuals()
        for number, dependency in enumerate(found, 1):
            result = self._result(dependency, manuals)
            yield result._replace(name=f"[{number}/{len(found)}] {result.name}")

    def _result(self, dependency: Dependency, manuals: dict[Label, ManualRecord]) -> Result:
        """Adds the package's label to `manuals`, so that no later package takes it."""
        name, package, is_required = dependency
        if package is None:
            return Result(name, "not installed", has_manual=False, is_whole=not is_required)
        label = label_of(package, manuals)
        manuals.setdefault(label, ManualRecord(registry=package.registry))
        try:
            with self.shelf.locked(parse_label(str(label))):
                return self._bring_up_to_date(label, package)
        except MissingExtraError:
            raise
        # Whatever one package's files do to a parser, the others must still be read.
        except Exception as error:  # noqa: BLE001
            cause = error if isinstance(error, SitefoldError | OSError) else repr(error)
            return Result(str(label), f"failed. {cause}", has_manual=False, is_whole=False)

    def _bring_up_to_date(self, label: Label, package: Package) -> Result:
        old = self.shelf.record(label) or ManualRecord()
        if old.sources and not (old.registry or old.by_agent):
            return Result(str(label), "kept as you added it. Remove it to have it synced.")
        # A newer Python may parse what this one could not.
        fingerprint = f"{VERSION} {_PYTHON} {package.fingerprint()}"
        has_all_pages = bool(Mirror(self.shelf.mirror(label)).stamp(CORPUS_FILE))
        record = structs.replace(
            old if old.registry else ManualRecord(registry=package.registry),
            fingerprint=fingerprint,
        )
        wants_guides = record.guides is None or record.guides.is_worth_a_retry
        if wants_guides and not self.is_offline:
            guides = self._fetch_guides(label, package, record.guides or Guides())
            record = structs.replace(record, guides=guides)
            has_all_pages &= not guides.source
        if record == old and has_all_pages:
            return _result_of(label, old, "unchanged: ")
        return _result_of(label, self._write(label, package, record))

    def _fetch_guides(self, label: Label, package: Package, old: Guides) -> Guides:
        from sitefold._client.guides import fetch_guides
        from sitefold._client.librarian import Librarian

        self.progress(f"Looking for the guides of {label}", 0, 0)
        librarian = Librarian(
            self.shelf,
            lambda text: self.notify(f"{label}: {_FLAG_ADVICE.sub('', text)}"),
            self.progress,
        )
        return asyncio.run(fetch_guides(librarian, label, package, old))

    def _write(self, label: Label, package: Package, record: ManualRecord) -> ManualRecord:
        from sitefold._jobs.library.packaged import PackageManual

        self.progress(f"Reading {label}", 0, 0)
        manual = PackageManual(package)
        manual.read_shipped_docs()
        source = record.guides.source if record.guides else ""
        record = structs.replace(
            record,
            sources=tuple(filter(None, (f"{package.registry}:{package.name}", source))),
            contents=manual.contents,
            unread=tuple(manual.unread),
        )
        guides = Mirror(self.shelf.guides(label))
        with self.shelf.replacing(label, record):
            manual.write(self.shelf.mirror(label), guides.pages() if source else ())
        return record


def _result_of(label: Label, record: ManualRecord, prefix: str = "") -> Result:
    guides, parts, faults = record.guides or Guides(), [record.contents], []
    if guides.source:
        caveat = "" if guides.is_of_the_version else " (possibly of another version)"
        parts.append(f"guides from {guides.source}{caveat}")
    elif record.guides and not guides.shortfall:
        parts.append("no guides found")
    if guides.shortfall:
        faults.append(f"Guides are missing: {_FLAG_ADVICE.sub('', guides.shortfall)}")
    if record.unread:
        first = record.unread[0]
        remedy = f" If it is for a later version than {_PYTHON}, run sitefold with that one."
        faults.append(
            f"Files that could not be read: {len(record.unread):,}, such as {first}."
            + remedy * first.endswith((".py", ".pyi"))
        )
    summary = prefix + ". ".join([", ".join(parts), *faults])
    return Result(str(label), summary, is_whole=not faults)
