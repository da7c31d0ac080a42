"""The files that a git working tree tracks and ignores."""

import os
import subprocess
from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path

from sitefold._sources.git import git_command, git_environment

_SUBMODULE = "160000"


class Worktree:
    """Paths are relative to `top`."""

    def __init__(self, top: Path) -> None:
        self.top = top

    @classmethod
    def around(cls, folder: Path) -> "Worktree | None":
        tops = (top for top in (folder, *folder.parents) if os.path.lexists(top / ".git"))
        return next(map(cls, tops), None)

    @cached_property
    def tracked(self) -> frozenset[str]:
        return frozenset(self._ask("ls-files", "--recurse-submodules") or ())

    def submodules(self) -> list[str]:
        entries = self._ask("ls-files", "--stage") or ()
        return [entry.partition("\t")[2] for entry in entries if entry.startswith(_SUBMODULE)]

    def ignored(self, paths: Collection[str]) -> set[str]:
        # With the index, git compares every path with every tracked file.
        found = self._ask("check-ignore", "--no-index", "--stdin", given=paths)
        matched = self._matching_gitignore(paths) if found is None else set(found)
        return matched and matched - self.tracked

    def _matching_gitignore(self, paths: Collection[str]) -> set[str]:
        """For containers in which git is not installed, or distrusts the folder's owner."""
        from pathspec import GitIgnoreSpec

        @cache
        def rules(folder: Path) -> GitIgnoreSpec:
            file = self.top / folder / ".gitignore"
            return GitIgnoreSpec.from_lines(
                file.read_text("utf-8-sig", "replace").splitlines() if file.is_file() else ()
            )

        def is_ignored(path: str) -> bool:
            results = (
                rules(folder).check_file("/".join(path.split("/")[len(folder.parts) :])).include
                for folder in Path(path).parents
            )
            return next((result for result in results if result is not None), False)

        return set(filter(is_ignored, paths))

    def _ask(self, *arguments: str, given: Collection[str] = ()) -> list[str] | None:
        """None if git cannot answer."""
        try:
            done = subprocess.run(
                git_command(*arguments, "-z"),
                cwd=self.top,
                env=git_environment(),
                # "./" keeps a name that starts with a colon from being read as a pathspec's magic.
                input=b"".join(b"./" + os.fsencode(path) + b"\0" for path in given),
                capture_output=True,
            )
        except OSError:
            return None
        answers = [os.fsdecode(one).removeprefix("./") for one in done.stdout.split(b"\0") if one]
        return answers if done.returncode in (0, 1) else None
