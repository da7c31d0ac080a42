"""A mirror on disk, and which of its files answers a URL path."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from sitefold._mirror.manifest import read_manifest
from sitefold._mirror.mirror import STAGING, Mirror
from sitefold._model.errors import UsageError
from sitefold._model.mirror_files import MANIFEST, MARKDOWN_SITEMAP
from sitefold._model.urls import target_of
from sitefold._publish.site import mirror_base_url
from sitefold._server.page_table import PageTable

_reading = threading.Lock()


@dataclass(frozen=True)
class ServedBuild:
    """One state of a mirror. Paths are relative to its root and not percent-encoded."""

    mirror: Mirror
    stamp: str
    base_url: str
    pages: PageTable

    def resolve(self, path: str, markdown: bool) -> str | None:
        """The path of the file that answers a request for `path`."""
        if self.mirror.file(path) and not path.endswith(".html"):
            return path
        as_twin = path.endswith(".md")
        view = next(filter(self.mirror.file, _possible_views(path)), None)
        if view is None or not (markdown or as_twin):
            return view
        if page := self.pages.at_path(view):
            return page.paths.twin
        if view == "index.html":  # no page has that name, so it is the contents page
            return MARKDOWN_SITEMAP
        return None if as_twin else view

    def is_private(self) -> bool:
        """Checks the disk each time. During a commit, the new manifest is still in staging."""
        return any(
            (stamp := self.mirror.stamp(name)) and _is_private(self.mirror.root / name, stamp)
            for name in (f"{STAGING}/{MANIFEST}", MANIFEST)
        )

    def local_path(self, url_path: str) -> str:
        """A request's path from the mirror's root, with or without the base URL's folder."""
        folder = unquote(target_of(self.base_url)) if self.base_url else "/"
        return url_path.removeprefix(folder if url_path.startswith(folder) else "/")


def served_build(folder: Path) -> ServedBuild:
    """Follows a mirror through rebuilds, and through swaps of its `current` link."""
    mirror = Mirror.open(folder)
    # A build writes the manifest last.
    with _reading:
        return _read_build(mirror, mirror.stamp(MANIFEST))


def _possible_views(path: str) -> list[str]:
    stem = path.removesuffix(".md")
    page = f"{stem}index.html" if stem.endswith("/") or not stem else f"{stem}.html"
    if stem.endswith(".html"):
        return [stem, page]
    return [page] if stem == path else [page, f"{stem}/index.html"]


@lru_cache(maxsize=4)
def _is_private(manifest: Path, stamp: str) -> bool:
    try:
        return read_manifest(manifest, with_files=False).is_private
    except UsageError:
        # A staged manifest may just have been moved into place, where it is read next.
        if manifest.exists():
            raise
        return False


@lru_cache(maxsize=1)
def _read_build(mirror: Mirror, stamp: str) -> ServedBuild:
    cache = read_manifest(mirror.root / MANIFEST, with_files=False).cache if stamp else ""
    return ServedBuild(mirror, stamp, mirror_base_url(cache), PageTable(mirror.entries()))
