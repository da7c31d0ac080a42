"""Reads a mirror's folder, and changes it atomically.

Changed files are first written to a staging folder inside it. Putting the new manifest there
commits them: what follows is only renames, which the next build finishes after a kill.
"""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from sitefold._mirror.corpus import read_corpus
from sitefold._mirror.manifest import Manifest, read_manifest
from sitefold._model.errors import BuildError, UsageError
from sitefold._model.files import StrPath
from sitefold._model.ledger import Ledger, Packed
from sitefold._model.mirror_files import CORPUS_FILE, EDITABLE_FILES, MANIFEST
from sitefold._model.page import Page, PageEntry
from sitefold._publish.paths import path_key

STAGING = ".sitefold-staging"
CURRENT_LINK = "current"
"""In releases mode, the link in the output folder that leads to the newest release."""


def live_mirror(folder: Path) -> Path:
    """The output folder's current release if it has one, or else the folder itself."""
    return folder / CURRENT_LINK if (folder / CURRENT_LINK).is_symlink() else folder


def file_hash(path: str | Path) -> str | None:
    """None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return None


@dataclass(frozen=True)
class Mirror:
    root: Path

    @classmethod
    def open(cls, folder: StrPath) -> "Mirror":
        """The mirror in a folder that a user names. It keeps to the release that is current now."""
        root = live_mirror(Path(folder).expanduser()).resolve()
        if not any((root / name).is_file() for name in (MANIFEST, CORPUS_FILE)):
            raise UsageError(
                f"{folder} is not a mirror, as it has no {MANIFEST} and no {CORPUS_FILE}:"
                f" make one with sitefold build URL --output {folder}"
            )
        return cls(root)

    def pages(self) -> Iterator[Page]:
        return read_corpus(self.root / CORPUS_FILE)

    def entries(self) -> Iterator[PageEntry]:
        for page in self.pages():
            yield PageEntry(page.url, page.paths, page.title, page.description, page.last_updated)

    def file(self, name: str) -> Path | None:
        """The file for an untrusted name. None if it, or a link's target, is hidden or outside."""
        if "\0" in name or "\\" in name or _is_hidden(name.split("/")):
            return None
        file = Path(os.path.realpath(self.root / name))
        if not file.is_relative_to(self.root) or _is_hidden(file.relative_to(self.root).parts):
            return None
        return file if os.path.isfile(file) else None

    def stamp(self, name: str) -> str:
        """Changes when the file does."""
        with suppress(FileNotFoundError):
            status = os.stat(self.path(name))
            return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return ""

    def path(self, name: str) -> str:
        # File names are UTF-8 whatever the locale, because links to them are.
        return f"{self.root}/{os.fsdecode(name.encode())}"

    def manifest(self) -> Manifest:
        """What a build wrote here; no files if there was none."""
        path = self.root / MANIFEST
        return read_manifest(path) if path.exists() else Manifest(files={})

    def pages_digest(self, manifest: Manifest) -> str:
        """Changes when `pages` does. Empty if there are none."""
        return manifest.files.get(CORPUS_FILE, "")

    def is_the_owners(self, name: str, manifest: Manifest) -> bool:
        """Whether the site's owner has written or edited the file, so that it must not change."""
        if name not in EDITABLE_FILES or not os.path.lexists(path := Path(self.path(name))):
            return False
        if path.is_symlink() or not path.is_file():
            return True
        # A checkout on Windows changes the line endings, and is no edit.
        content = path.read_bytes().replace(b"\r\n", b"\n")
        return hashlib.sha256(content).hexdigest() != manifest.files.get(name)

    def owners_files(self, old: Manifest, names: Collection[str]) -> Packed[str]:
        """Which of these staged files would replace one of the owner's."""
        staged = self._waiting(name for name in sorted(EDITABLE_FILES) if name in names)
        return Packed(name for name in staged if self.is_the_owners(name, old))

    @property
    def spare_folder(self) -> str:
        """Where new folders may be made without hiding a page."""
        return ""

    def room_for(self, folder: str) -> str:
        """The folder itself if files may go there, or else its substitute."""
        return folder

    def is_free(self, name: str) -> bool:
        """Whether an index may have this name."""
        return True

    def signature(self, manifest: Manifest) -> str:
        """Changes when any of the mirror's files is edited, replaced or deleted."""
        digest = hashlib.sha256()
        for name in chain(
            (name for name, _ in manifest.sorted_files()), [MANIFEST], EDITABLE_FILES
        ):
            with suppress(FileNotFoundError, NotADirectoryError):
                status = os.stat(self.path(name))
                digest.update(f"{name} {status.st_size} {status.st_mtime_ns}\n".encode())
        return digest.hexdigest()

    def recover(self) -> None:
        """Finish or undo what a killed build left."""
        if (self.root / STAGING / MANIFEST).exists():
            new = read_manifest(self.root / STAGING / MANIFEST)
            self._apply(self.manifest(), new, self._waiting(new.files))
        shutil.rmtree(self.root / STAGING, ignore_errors=True)

    @contextmanager
    def staging(self) -> Iterator[None]:
        (self.root / STAGING).mkdir(parents=True)
        try:
            yield
        finally:
            if not (self.root / STAGING / MANIFEST).exists():
                shutil.rmtree(self.root / STAGING, ignore_errors=True)

    def _holds(self, name: str, content: bytes) -> bool:
        if not os.path.isfile(path := self.path(name)):
            return False
        with open(path, "rb") as file:
            return file.read(len(content) + 1) == content

    def stage(self, name: str, content: bytes) -> str:
        """Write the file to staging, unless the mirror has it already. Returns its hash."""
        if not self._holds(name, content):
            with open(self.staged(name), "wb") as file:
                file.write(content)
        return hashlib.sha256(content).hexdigest()

    def stream(self, name: str) -> BinaryIO:
        """A file too large for memory. Close it, then call `seal`."""
        return open(self.staged(name), "wb")

    def seal(self, name: str) -> str:
        """Unstage a streamed file if the mirror has it already. Returns its hash."""
        digest = file_hash(self.staged(name))
        assert digest is not None
        if digest == file_hash(self.path(name)):
            os.unlink(self.staged(name))
        return digest

    def staged(self, name: str) -> str:
        return f"{self.root}/{STAGING}/{hashlib.sha256(name.encode()).hexdigest()[:32]}"

    def commit(self, old: Manifest, new: Manifest) -> bool:
        """Put the staged files in place. False if the mirror was already as `new` describes."""
        changed = self._waiting(new.files)
        if not changed and new == old:
            return False
        respelled = set(self._respelled(old, new).values())
        for name in changed:
            is_in_the_way = (
                os.path.isdir if name in old.files or name in respelled else os.path.lexists
            )
            if is_in_the_way(self.path(name)):
                raise BuildError(
                    f"{self.path(name)} is in the way, and sitefold did not write it. "
                    "Move it, or choose another folder with --output."
                )
        self._prepare_folders(changed)
        with self.stream(MANIFEST) as manifest:
            manifest.writelines(new.lines())
        os.replace(self.staged(MANIFEST), self.root / STAGING / MANIFEST)
        self._apply(old, new, changed)
        return True

    def remove(self, names: Iterable[str]) -> None:
        """Delete these files, and the folders that this leaves empty."""
        names = Packed(name for name in names if self._is_inside(name.rpartition("/")[0]))
        for name in names:
            with suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
                os.unlink(self.path(name))
        for folder in reversed(_folders(names)):
            with suppress(OSError):
                os.rmdir(self.path(folder))

    def _apply(self, old: Manifest, new: Manifest, changed: Iterable[str]) -> None:
        self._replace_files(old, new, changed)
        os.replace(self.root / STAGING / MANIFEST, self.root / MANIFEST)

    def _replace_files(self, old: Manifest, new: Manifest, changed: Iterable[str]) -> None:
        for name in changed:
            # The owner may have edited it since it was staged, by a build that was then killed.
            if not self.is_the_owners(name, old):
                os.replace(self.staged(name), self.path(name))
        respelled = self._respelled(old, new)
        for before, after in respelled.items():
            self._respell(before, after)
        gone = (name for name in old.files if name not in new.files and name not in respelled)
        self.remove(name for name in gone if not self.is_the_owners(name, old))

    def _respelled(self, old: Manifest, new: Manifest) -> dict[str, str]:
        """Old and new names that this file system takes for one file, as FAQ.md and faq.md."""
        leaving = Ledger((path_key(name), name) for name in old.files if name not in new.files)
        found = {}
        for after in new.files if leaving else ():
            with suppress(KeyError, OSError):
                name = leaving[path_key(after)]
                if after not in old.files and os.path.samefile(self.path(name), self.path(after)):
                    found[name] = after
        return found

    def _respell(self, before: str, after: str) -> None:
        """Rename each part, since the mirror may be copied to a case-sensitive server."""
        folder = ""
        for was, wanted in zip(before.split("/"), after.split("/"), strict=True):
            if was != wanted:
                with suppress(OSError):
                    os.rename(self.path(folder + was), self.path(folder + wanted))
            folder += f"{wanted}/"

    def _waiting(self, names: Iterable[str]) -> Packed[str]:
        """Which of these files are staged."""
        return Packed(name for name in names if os.access(self.staged(name), os.F_OK))

    def _prepare_folders(self, names: Iterable[str]) -> None:
        for folder in _folders(names):
            path = self.path(folder)
            # Parents come first, so a folder that is yet to be made is inside.
            if os.path.lexists(path) and not self._is_inside(folder):
                raise BuildError(f"{path} is a link that leaves the output folder. Remove it.")
            if not os.path.isdir(path):
                os.mkdir(path)
            if not os.access(path, os.W_OK):
                raise PermissionError(0, "the folder is read-only", path)

    def _is_inside(self, folder: str) -> bool:
        return Path(self.path(folder)).resolve().is_relative_to(self.root.resolve())


def _is_hidden(segments: Iterable[str]) -> bool:
    return any(not segment or segment.startswith(".") for segment in segments)


def _folders(names: Iterable[str]) -> Packed[str]:
    """Every folder on the way to these files, parents first."""
    found: Ledger[None] = Ledger()
    for name in names:
        while (name := name.rpartition("/")[0]) and name not in found:
            found[name] = None
    return Packed(folder for folder, _ in found.by_key())
