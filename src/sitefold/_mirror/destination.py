"""Where a build publishes: a plain folder, or the next of its releases."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sitefold._mirror.manifest import Manifest, Secrecy
from sitefold._mirror.mirror import Mirror, live_mirror
from sitefold._mirror.releases import RELEASES_FOLDER, Releases, require_links
from sitefold._model.errors import BuildError, UsageError
from sitefold._model.mirror_files import MANIFEST
from sitefold._model.settings import Settings
from sitefold._store.database import database_path


class Destination:
    def __init__(self, settings: Settings) -> None:
        root, state = Path(settings.output.dir), Path(settings.output.state_dir)
        in_place = settings.output.in_place
        if not (settings.output.releases or in_place) and live_mirror(root) != root:
            raise UsageError(f"{root} holds releases. Add --releases, or choose another --output.")
        self._root = root
        self._releases = Releases(root) if settings.output.releases else None
        self._keep = settings.output.keep_releases
        self._in_place = in_place
        self.live = self._releases.current if self._releases else Mirror(root)
        if in_place:
            from sitefold._mirror.web_root import WebRoot

            self.live = WebRoot(root.resolve())
        self.database = database_path(state, root)
        for private in filter(None, (settings.output.state_dir, settings.enrich.cache_dir)):
            self._require_unpublished(private)
        self._require_writable()

    def _require_unpublished(self, private: str) -> None:
        served = (self._root / RELEASES_FOLDER, self.live.root) if self._releases else (self._root,)
        if any(Path(private).resolve().is_relative_to(folder.resolve()) for folder in served):
            raise UsageError(
                f"The output {self._root} would contain {private}, whose stored responses must "
                "never be published. Choose another --output, or a --state-dir outside it."
            )

    def _require_writable(self) -> None:
        nearest = next(filter(os.path.lexists, (self._root, *self._root.absolute().parents)))
        if not nearest.is_dir():
            raise UsageError(f"{nearest} is not a folder. Choose another --output.")
        if not os.access(nearest, os.W_OK):
            raise BuildError(
                f"{nearest} is read-only. Fix its permissions, or choose another --output."
            )
        if self._releases and not self.live.root.is_symlink():
            require_links(nearest)

    def manifest(self) -> Manifest:
        """The live manifest, after finishing or undoing any killed build."""
        if self._root.exists():
            with self._write_errors(), _locked(self._root):
                self.live.recover()
        manifest = self.live.manifest()
        if not manifest.format_version and self.live.stamp(MANIFEST):
            raise UsageError(
                f"{self.live.root} holds a mirror that another tool wrote. Choose an empty folder "
                "with --output; --diff-against can compare the two."
            )
        return manifest

    @contextmanager
    def changing(self, old: Manifest) -> Iterator[Mirror]:
        """The mirror to stage files in and then to `commit`."""
        with self._write_errors(), _locked(self._root):
            if self.live.manifest() != old:
                raise BuildError(f"Another build changed {self._root} meanwhile. Build again.")
            try:
                mirror = self._releases.draft() if self._releases else self.live
                with mirror.staging():
                    yield mirror
            finally:
                if self._releases:
                    self._releases.discard()

    def commit(self, mirror: Mirror, old: Manifest, new: Manifest) -> None:
        if self._in_place:
            new.require_public("--in-place would put them on your site")
        if mirror.commit(old, new) and self._releases:
            mirror.recover()
            self._releases.promote(self._keep)

    def remove_releases_above(self, secrecy: Secrecy) -> None:
        if self._releases:
            with self._write_errors(), _locked(self._root):
                self._releases.discard()
                for release in self._releases.earlier():
                    if release.manifest().secrecy > secrecy:
                        self._releases.remove(release)

    @contextmanager
    def _write_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BuildError(
                f"Cannot write to {self._root}: {error.strerror}. The last mirror is still usable. "
                "Free some disk space or fix the folder's permissions, then build again."
            ) from error


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The state's lock is not enough: another build may have another state folder."""
    folder.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems cannot lock a folder.
        with suppress(OSError):
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise BuildError(f"Another build is writing to {folder}. Wait for it.") from error
        yield
    finally:
        os.close(descriptor)
