"""Releases mode: each changed build is a folder of its own, and `current` links to the newest."""

import errno
import filecmp
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from sitefold._mirror.mirror import CURRENT_LINK, STAGING, Mirror
from sitefold._model.errors import UsageError
from sitefold._model.mirror_files import MANIFEST

RELEASES_FOLDER = "releases"
_RELEASE = re.compile(r"\d{8}T\d{6}\.\d{6}Z")


class Releases:
    def __init__(self, root: Path) -> None:
        self.current = Mirror(root / CURRENT_LINK)
        self._folder = root / RELEASES_FOLDER
        self._next = Mirror(self._folder / ".next")
        if self.current.root.exists() and not self.current.root.is_symlink():
            raise UsageError(
                f"{self.current.root} must be a link for releases mode. Move it out of the way."
            )

    def draft(self) -> Mirror:
        """A copy of the current release to build on, with its owner's files such as _headers."""
        self.discard()
        self._next.root.mkdir(parents=True)
        for name in _files_in(self.current.root):
            target = self._next.root / name
            target.parent.mkdir(parents=True, exist_ok=True)
            _link_or_copy(self.current.root / name, target)
        return self._next

    def discard(self) -> None:
        shutil.rmtree(self._next.root, ignore_errors=True)

    def promote(self, keep: int) -> None:
        name = datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")
        self._next.root.rename(self._folder / name)
        link = self.current.root.with_name(".current-next")
        link.unlink(missing_ok=True)
        link.symlink_to(Path(self._folder.name, name), target_is_directory=True)
        if sys.platform == "win32":
            # Windows cannot rename over a link to a folder.
            self.current.root.unlink(missing_ok=True)
        link.replace(self.current.root)
        for release in self.earlier()[keep - 1 :]:
            self.remove(release)

    def earlier(self) -> list[Mirror]:
        """Every release but the current one, newest first."""
        current = self.current.root.resolve()
        return [
            Mirror(other)
            for other in sorted(self._folder.iterdir(), reverse=True)
            if _RELEASE.fullmatch(other.name) and other.resolve() != current
        ]

    def remove(self, release: Mirror) -> None:
        old = release.manifest()
        ours = (name for name in old.files if not release.is_the_owners(name, old))
        release.remove(chain(ours, [MANIFEST]))
        release.remove(
            [name for name in _files_in(release.root) if self._is_in_current(release, name)]
        )
        with suppress(OSError):
            release.root.rmdir()

    def _is_in_current(self, release: Mirror, name: str) -> bool:
        """Whether the current release has the same file, so that deleting it loses nothing."""
        theirs, ours = release.root / name, self.current.root / name
        with suppress(OSError):
            if theirs.is_symlink():
                return theirs.readlink() == ours.readlink()
            return filecmp.cmp(theirs, ours)
        return False


def _files_in(root: Path, folder: str = "") -> Iterator[str]:
    """A link is a file here, whatever it leads to."""
    with suppress(FileNotFoundError), os.scandir(root / folder) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield folder + entry.name
            elif entry.name != STAGING:
                yield from _files_in(root, f"{folder}{entry.name}/")


def require_links(folder: Path) -> None:
    """Find out before a crawl, and not after it, whether a release could be made current."""
    probe = folder / f".sitefold-link-{os.urandom(6).hex()}"
    try:
        probe.symlink_to(RELEASES_FOLDER, target_is_directory=True)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise UsageError(
                f"--releases needs a symbolic link, which cannot be made in {folder} "
                f"({error.strerror}). On Windows, turn on Developer Mode; or build without it."
            ) from error
    else:
        probe.unlink()


def _link_or_copy(source: Path, target: Path) -> None:
    """A hard link keeps the file's times."""
    if not source.is_symlink():
        with suppress(OSError):
            target.hardlink_to(source)
            return
    shutil.copy2(source, target, follow_symlinks=False)
