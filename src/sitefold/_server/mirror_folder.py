"""A mirror on disk, as a server sees it: which file a URL path means."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from urllib.parse import unquote

from sitefold._mirror.manifest import read_manifest
from sitefold._model.errors import UsageError
from sitefold._model.mirror_files import CORPUS_FILE, MANIFEST, MARKDOWN_SITEMAP, live_mirror
from sitefold._model.page import PageEntry
from sitefold._model.urls import target_of
from sitefold._publish.corpus import read_entries
from sitefold._publish.site import mirror_base_url


@dataclass(frozen=True)
class ServedBuild:
    """One state of a mirror. Paths are relative to `root` and not percent-encoded."""

    root: Path
    base_url: str
    pages: dict[str, PageEntry]
    """By the path of the view, and by that of the twin."""

    def file(self, path: str) -> Path | None:
        """The file at `path`, unless it or a link's target is hidden or outside the mirror."""
        if "\0" in path or "\\" in path or _is_hidden(path.split("/")):
            return None
        file = Path(os.path.realpath(self.root / path))
        if not file.is_relative_to(self.root) or _is_hidden(file.relative_to(self.root).parts):
            return None
        return file if os.path.isfile(file) else None  # noqa: PTH113 (no error for a long name)

    def resolve(self, path: str, markdown: bool) -> str | None:
        """The path of the file that answers a request for `path`."""
        if self.file(path) and not path.endswith(".html"):
            return path
        as_twin = path.endswith(".md")
        stem = path.removesuffix(".md")
        views = [stem + "index.html"] if stem.endswith("/") or not stem else [stem + ".html"]
        if stem.endswith(".html"):
            views.insert(0, stem)
        elif as_twin:
            views.append(stem + "/index.html")
        view = next(filter(self.file, views), None)
        if view is None or not (markdown or as_twin):
            return view
        if page := self.pages.get(view):
            return page.paths.twin
        if view == "index.html":  # no page has that name, so it is the contents page
            return MARKDOWN_SITEMAP
        return None if as_twin else view

    def local_path(self, url_path: str) -> str:
        """A request's path from the mirror's root, with or without the base URL's folder."""
        folder = unquote(target_of(self.base_url)) if self.base_url else "/"
        return url_path.removeprefix(folder if url_path.startswith(folder) else "/")


class MirrorFolder:
    """Follows a mirror through rebuilds, and through swaps of its `current` link."""

    def __init__(self, folder: Path) -> None:
        mirror = live_mirror(folder)
        if not (mirror / MANIFEST).is_file():
            raise UsageError(
                f"{folder} has no {MANIFEST}: name the folder that sitefold build wrote"
            )
        self._folder = mirror.absolute()
        self._latest: tuple[object, ServedBuild] | None = None
        self._reading = Lock()

    def build(self) -> ServedBuild:
        root = self._folder.resolve()
        manifest = (root / MANIFEST).stat()  # A build writes it last.
        stamp = root, manifest.st_ino, manifest.st_mtime_ns
        with self._reading:
            if self._latest is None or self._latest[0] != stamp:
                self._latest = stamp, _read_build(root)
            return self._latest[1]


def _read_build(root: Path) -> ServedBuild:
    base_url = mirror_base_url(read_manifest(root / MANIFEST).cache)
    pages = {path: page for page in read_entries(root / CORPUS_FILE) for path in page.paths}
    return ServedBuild(root, base_url, pages)


def _is_hidden(segments: Iterable[str]) -> bool:
    return any(not segment or segment.startswith(".") for segment in segments)
