"""The files that a build of a folder may read. A name is a path relative to that folder."""

import os
import posixpath
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from sitefold._formats.data import with_unix_lines
from sitefold._model.snapshot import Snapshot
from sitefold._sources.files import read_file
from sitefold._sources.worktree import Worktree

_NAME_MAX = 255
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LFS_POINTER_BYTES = range(120, 400)
_HIDDEN_SOURCES = (".gitbook", ".vitepress")
_LEVELS_ABOVE = 4


class Tree:
    def __init__(self, root: Path, outputs: Sequence[Path], max_bytes: int) -> None:
        self.root = root
        self._outputs = [path.resolve() for path in outputs]
        self._max_bytes = max_bytes
        self._worktree = Worktree.around(root)

    @cached_property
    def above(self) -> list[str]:
        """The folders above this one in which its generator's config may be, nearest first."""
        top = self._worktree.top if self._worktree else self.root.anchor
        levels = len(self.root.relative_to(top).parts)
        levels = levels if self._worktree else min(levels, _LEVELS_ABOVE)
        return ["/".join([".."] * level) for level in range(1, levels + 1)]

    def real_name(self, name: str) -> str | None:
        """The name with symbolic links resolved. None if it is invalid, or in an output folder."""
        path = self.root / name
        if "\0" in name or any(len(os.fsencode(part)) > _NAME_MAX for part in path.parts):
            return None
        # On Windows a link can name a share, and resolving that would log in to its host.
        if path.drive != self.root.drive:
            return None
        real = Path(os.path.realpath(path))
        if real.drive != self.root.drive or any(map(real.is_relative_to, self._outputs)):
            return None
        return Path(os.path.relpath(real, self.root)).as_posix()

    def is_served(self, name: str) -> bool:
        """A link inside the folder may lead to a file that the enclosing repository tracks."""
        if (real := self.real_name(name)) is None or _is_hidden(posixpath.normpath(name)):
            return False
        return self._is_tracked(real) if real.startswith("../") else not _is_hidden(real)

    def is_in_repository(self, name: str) -> bool:
        real = Path(os.path.realpath(self.root / name))
        return self._worktree is not None and real.is_relative_to(self._worktree.top)

    def _is_tracked(self, real: str) -> bool:
        if not (self._worktree and self.is_in_repository(real)):
            return False
        path = Path(os.path.normpath(self.root / real)).relative_to(self._worktree.top)
        return path.as_posix() in self._worktree.tracked

    def read(self, name: str, url: str = "") -> Snapshot:
        with (self.root / name).open("rb") as file:
            return read_file(file, name, url, self._max_bytes)

    def is_file(self, name: str) -> bool:
        # Unlike Path's, this does not raise for a name that no file can have.
        path = self.root / name
        return path.drive == self.root.drive and os.path.isfile(path)  # noqa: PTH113

    def is_folder(self, name: str) -> bool:
        return os.path.isdir(self.root / name)  # noqa: PTH112

    def page_text(self, name: str) -> str:
        """Without the checks of `text`, for a file that is known to be served."""
        return self._text(name) or ""

    def text(self, name: str) -> str | None:
        """None unless a page may include the file: it is in the folder, or git tracks it."""
        if not (real := self.real_name(name)) or not self.is_file(real):
            return None
        is_inside = not _is_hidden(real, _HIDDEN_SOURCES)
        return self._text(real) if is_inside or self._is_tracked(real) else None

    def setting(self, name: str, within: str = "") -> str | None:
        """The text of a config, which may be hidden. `within` may be a folder above this one."""
        if not (self.is_file(name) and (real := self.real_name(name))):
            return None
        top = Path(os.path.normpath(self.root / within))
        is_near = Path(os.path.normpath(self.root / real)).is_relative_to(top)
        return self._text(real) if is_near else None

    def _text(self, name: str) -> str | None:
        try:
            return None if self.is_lfs_pointer(name) else text_of(self.read(name))
        except OSError:
            return None

    def is_lfs_pointer(self, name: str) -> bool:
        try:
            is_small = (self.root / name).stat().st_size in _LFS_POINTER_BYTES
            return is_small and self.read(name).body.startswith(_LFS_POINTER)
        except OSError:
            return False

    def git_ignored(self, names: Collection[str]) -> set[str]:
        """Asks nested repositories, and the enclosing one unless it ignores the whole folder."""
        found: set[str] = set()
        if self._worktree and not self._is_itself_ignored:
            found = self._ignored_by(self._worktree, names)
        folders = {folder for name in names for folder in folders_of(name)}
        for folder in folders:
            if os.path.lexists(self.root / folder / ".git"):
                inside = [name for name in names if name.startswith(f"{folder}/")]
                found |= self._ignored_by(Worktree(self.root / folder), inside)
        return found

    @cached_property
    def _is_itself_ignored(self) -> bool:
        """A generator's output often is, by a rule such as "dist/", "dist/*" or "*.html"."""
        assert self._worktree
        signs = ["."] * (self._worktree.top != self.root)
        signs += ["index.html"] * (self.root / "index.html").is_file()
        return bool(signs and self._ignored_by(self._worktree, signs))

    def _ignored_by(self, worktree: Worktree, names: Collection[str]) -> set[str]:
        paths = {
            Path(os.path.relpath(self.root / real, worktree.top)).as_posix(): name
            for name in names
            if (real := self.real_name(name) if name != "." else name)
        }
        inside = [path for path in paths if not path.startswith("../")]
        return {paths[path] for path in worktree.ignored(inside)}

    def empty_submodules(self) -> list[str]:
        worktree = self._worktree
        folders = [worktree.top / path for path in worktree.submodules()] if worktree else []
        return [
            folder.relative_to(self.root).as_posix()
            for folder in folders
            if folder.is_relative_to(self.root) and not any(folder.glob("*"))
        ]


def text_of(file: Snapshot) -> str:
    return with_unix_lines(file.text())


def folders_of(name: str) -> list[str]:
    """The folders that a file is in, innermost first, without the root."""
    steps = name.split("/")
    return ["/".join(steps[:depth]) for depth in range(len(steps) - 1, 0, -1)]


def _is_hidden(name: str, but: tuple[str, ...] = ()) -> bool:
    """Also true of a name outside the folder, which starts with ".."."""
    return name != "." and any(step[:1] == "." and step not in but for step in name.split("/"))
