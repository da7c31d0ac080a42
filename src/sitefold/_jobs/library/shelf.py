"""The library on disk: a folder for each manual, with its record, its mirror and its state."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from platformdirs import user_data_path

from sitefold._config.environment import HOME_VARIABLE
from sitefold._jobs.library.names import Label, choose, newness, parse_label
from sitefold._jobs.library.pins import Pins
from sitefold._jobs.library.record import ManualRecord
from sitefold._mirror.mirror import Mirror, file_hash
from sitefold._mirror.search import index_of
from sitefold._model.errors import StateError, UsageError
from sitefold._model.files import write_whole
from sitefold._model.mirror_files import MANIFEST
from sitefold._model.text import timestamp
from sitefold._packages.project import Dependency, dependencies, environment_of, projects_above
from sitefold._search.database import index_path, prune_indexes

_RECORD = "manual.json"
_PENDING = "pending.json"


class _Pending(msgspec.Struct):
    """The record of a running build. It applies as soon as the mirror's manifest changes."""

    record: ManualRecord
    old_manifest: str | None
    """Its hash."""


class Shelf:
    def __init__(self) -> None:
        # Not from .env: the folder in which an agent happens to start must not choose its manuals.
        named = os.environ.get(HOME_VARIABLE, "").strip()
        home = Path(named).expanduser() if named else user_data_path("sitefold", appauthor=False)
        self.home = home.absolute()
        self._manuals = self.home / "manuals"

    def manuals(self) -> dict[Label, ManualRecord]:
        """By name, and then newest first. An agent's version never outranks a person's."""
        found = []
        for folder in self._manuals.glob("*/"):
            with suppress(UsageError):
                label = Label.of_file(folder.name)
                if label.file_name == folder.name and (record := self.record(label)):
                    found.append((label, record))
        found.sort(key=lambda pair: (not pair[1].by_agent, newness(pair[0].version)), reverse=True)
        return dict(sorted(found, key=lambda pair: pair[0].name))

    def record(self, label: Label) -> ManualRecord | None:
        if (self._folder(label) / _PENDING).exists():
            # Taking the lock cleans up after a killed build. It fails while a build runs.
            with suppress(StateError, OSError), self.locked(label):
                pass
        return self._pending_in_force(label) or _read(self._folder(label) / _RECORD)

    def find(self, text: str) -> Label:
        return choose(text, self.pins().first(self.manuals()))

    def pins(self) -> Pins:
        """The dependencies of every project around the current folder, not only the nearest.

        The nearest project's version of a package counts. A damaged project pins nothing.
        """
        found: list[Dependency] = []
        with suppress(UsageError, OSError):
            for project in projects_above(Path.cwd()):
                nearer = {dependency.name for dependency in found if dependency.package}
                environment = self.environment(project) or environment_of(project)
                found += (d for d in dependencies(project, environment) if d.name not in nearer)
        installed = {dependency.name for dependency in found if dependency.package}
        found = [d for d in found if d.package or d.name not in installed]
        return Pins(found, self.manuals() if found else {})

    def environment(self, project: Path) -> Path | None:
        """The virtual environment that was last synced. An MCP server seldom has it active."""
        with suppress(FileNotFoundError):
            path = Path(os.fsdecode(self._project_file(project).read_bytes()))
            return path if path.is_dir() else None
        return None

    def remember_environment(self, project: Path, environment: Path | None) -> None:
        if environment:
            write_whole(self._project_file(project), os.fsencode(environment))

    def mirror(self, label: Label) -> Path:
        return self._folder(label) / "mirror"

    def state(self, label: Label) -> Path:
        return self._folder(label) / "state"

    def guides(self, label: Label) -> Path:
        """The mirror of a package's guides, whose pages go into its manual."""
        return self._folder(label) / "guides"

    def write(self, label: Label, record: ManualRecord) -> None:
        content = msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"
        write_whole(self._folder(label) / _RECORD, content)

    @contextmanager
    def replacing(self, label: Label, record: ManualRecord) -> Iterator[None]:
        """Wrap a build in this, under the lock. Record and pages then agree even after a kill."""
        pending = _Pending(record, file_hash(self.mirror(label) / MANIFEST))
        write_whole(self._folder(label) / _PENDING, msgspec.json.encode(pending))
        try:
            yield
            index_of(self.mirror(label)).consult(lambda _: None)
            self._write_built(label, record)
            (self._folder(label) / _PENDING).unlink()
        finally:
            self._settle(label)

    @contextmanager
    def locked(self, label: Label) -> Iterator[None]:
        # A manual may have been read with a login.
        for private in (self._manuals, self.home / "locks"):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            path = self.home / "locks" / f"{label.file_name}.lock"
            lock = FileLock(path, blocking=False).acquire()
        except Timeout:
            raise StateError(f"{label} is being built or removed. Try again later.") from None
        with lock:
            self._settle(label)
            yield

    def remove(self, text: str) -> Label:
        """An `add` that was interrupted leaves a folder with no record, which goes too."""
        label = parse_label(text)
        if not self._folder(label).is_dir():
            label = self.find(text)
        with self.locked(label):
            self.discard(label)
        return label

    def discard(self, label: Label) -> None:
        (self._folder(label) / _RECORD).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.rmtree(self._folder(label))
        prune_indexes()

    def _settle(self, label: Label) -> None:
        if (self._folder(label) / _PENDING).exists():
            Mirror(self.mirror(label)).recover()
            if record := self._pending_in_force(label):
                self._write_built(label, record)
            (self._folder(label) / _PENDING).unlink()

    def _pending_in_force(self, label: Label) -> ManualRecord | None:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            content = (self._folder(label) / _PENDING).read_bytes()
            pending = msgspec.json.decode(content, type=_Pending)
            if pending.old_manifest != file_hash(self.mirror(label) / MANIFEST):
                return pending.record
        return None

    def _write_built(self, label: Label, record: ManualRecord) -> None:
        files = [*self._folder(label).rglob("*"), index_path(self.mirror(label))]
        size = sum(file.stat().st_size for file in files if file.is_file())
        pages = Mirror(self.mirror(label)).manifest().pages
        built = msgspec.structs.replace(record, pages=pages, size=size, updated=timestamp())
        self.write(label, built)

    def _folder(self, label: Label) -> Path:
        return self._manuals / label.file_name

    def _project_file(self, project: Path) -> Path:
        return self.home / "environments" / hashlib.sha256(os.fsencode(project)).hexdigest()[:24]


def _read(path: Path) -> ManualRecord | None:
    """A damaged record has no sources. Its manual can still be searched, replaced and removed."""
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=ManualRecord)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ManualRecord()
