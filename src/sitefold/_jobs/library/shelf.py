"""The library on disk: a folder for each manual, with its record, its mirror and its state."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout
from platformdirs import user_data_path

from sitefold._config.environment import HOME_VARIABLE
from sitefold._jobs.library.names import Label, choose, newness, parse_label
from sitefold._model.errors import StateError, UsageError
from sitefold._model.files import write_whole
from sitefold._search.database import index_path, prune_indexes

_RECORD = "manual.json"


class ManualRecord(msgspec.Struct, frozen=True, kw_only=True):
    """What it takes to build a manual again, and what the last build gave. It holds no secret."""

    sources: tuple[str, ...] = ()
    settings: dict[str, dict[str, Any]] = {}
    """Those that are not the defaults, by section."""
    by_agent: bool = False
    needs_login: bool = False
    pages: int = 0
    size: int = 0
    """In bytes, with its state and its index."""
    updated: str = ""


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
        for path in self._manuals.glob(f"*/{_RECORD}"):
            with suppress(UsageError, FileNotFoundError):
                if str(label := parse_label(path.parent.name)) == path.parent.name:
                    found.append((label, _read(path)))
        found.sort(key=lambda pair: (not pair[1].by_agent, newness(pair[0].version)), reverse=True)
        return dict(sorted(found, key=lambda pair: pair[0].name))

    def find(self, text: str) -> Label:
        return choose(text, self.manuals())

    def mirror(self, label: Label) -> Path:
        return self._folder(label) / "mirror"

    def state(self, label: Label) -> Path:
        return self._folder(label) / "state"

    def size(self, label: Label) -> int:
        files = (
            Path(root, name) for root, _, names in os.walk(self._folder(label)) for name in names
        )
        return sum(file.stat().st_size for file in (*files, index_path(self.mirror(label))))

    def write(self, label: Label, record: ManualRecord) -> None:
        content = msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"
        write_whole(self._folder(label) / _RECORD, content)

    @contextmanager
    def locked(self, label: Label) -> Iterator[None]:
        # A manual may have been read with a login.
        for private in (self._manuals, self.home / "locks"):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(self.home / "locks" / f"{label}.lock", blocking=False).acquire()
        except Timeout:
            raise StateError(f"{label} is being built or removed. Try again later.") from None
        with lock:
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

    def _folder(self, label: Label) -> Path:
        return self._manuals / str(label)


def _read(path: Path) -> ManualRecord:
    """A damaged record has no sources. Its manual can still be searched, replaced and removed."""
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=ManualRecord)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ManualRecord()
