"""Lists a package's files. A symlink among them could lead to any of the user's own."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

_SKIPPED_FOLDERS = ("node_modules", "__pycache__", ".git", ".venv")


def files_under(root: Path, folder: str = "") -> Iterator[str]:
    """Without symlinks."""
    try:
        entries = sorted(os.scandir(root / folder), key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return
    for entry in entries:
        name = f"{folder}/{entry.name}" if folder else entry.name
        if entry.is_file(follow_symlinks=False):
            yield name
        elif entry.is_dir(follow_symlinks=False) and entry.name not in _SKIPPED_FOLDERS:
            yield from files_under(root, name)


def own_files(root: Path, names: Iterable[str]) -> Iterator[str]:
    """The names that are files in `root`, or links to the same file of an installed package.

    Nix, and uv with --link-mode=symlink, install every file as such a link.
    """
    resolved = cache(Path.resolve)
    is_site = cache(lambda folder: any(folder.glob("*.dist-info")))
    for name in names:
        if (file := root / name).is_file():
            target = file.resolve() if file.is_symlink() else resolved(file.parent) / file.name
            if target.is_relative_to(resolved(root)) or (
                target.as_posix().endswith(f"/{name}") and is_site(target.parents[name.count("/")])
            ):
                yield name
