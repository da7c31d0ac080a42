"""Releases mode: each changed build is a folder of its own, and `current` links to the newest."""

import re
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from sitefold._mirror.manifest import Manifest
from sitefold._mirror.mirror import CURRENT_LINK, Mirror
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

    def draft(self, manifest: Manifest) -> Mirror:
        """A copy of the current release to build on. Hard links keep its files' times."""
        self.discard()
        self._next.root.mkdir(parents=True)
        for name in (*manifest.files, MANIFEST):
            target = Path(self._next.path(name))
            target.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                target.hardlink_to(self.current.path(name))
        return self._next

    def discard(self) -> None:
        shutil.rmtree(self._next.root, ignore_errors=True)

    def promote(self, keep: int) -> None:
        name = datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")
        self._next.root.rename(self._folder / name)
        link = self.current.root.with_name(".current-next")
        link.unlink(missing_ok=True)
        link.symlink_to(Path(self._folder.name, name), target_is_directory=True)
        link.replace(self.current.root)
        earlier = [
            Mirror(other)
            for other in sorted(self._folder.iterdir(), reverse=True)
            if other.name != name and _RELEASE.fullmatch(other.name)
        ]
        for release in earlier[keep - 1 :]:
            release.remove([*release.manifest().files, MANIFEST])
            with suppress(OSError):
                release.root.rmdir()
