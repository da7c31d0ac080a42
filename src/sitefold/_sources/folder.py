"""A folder of HTML, answering as the web server at its source URL would."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote_to_bytes

from sitefold._model.errors import BuildError
from sitefold._model.kinds import kind_named
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import file_url
from sitefold._sources.files import read_file, walk

_NAME_MAX = 255
_INDEXES = ("index.html", "index.htm")


class Folder:
    def __init__(self, root: Path, url: str, *, ignored: Sequence[Path], max_bytes: int) -> None:
        self.url = url.partition("?")[0].removesuffix("index.html").removesuffix("/") + "/"
        self._root = root.resolve()
        self._ignored = [path.resolve() for path in ignored]
        self._max_bytes = max_bytes

    def pages(self) -> list[str]:
        """The URL of every HTML file, linked to or not."""
        urls = []
        for name, entry in walk(str(self._root), lambda path: self._is_served(Path(path))):
            if isinstance(entry, OSError):
                # To pass over a folder would remove its pages from the mirror.
                raise BuildError(
                    f"Cannot read the folder {entry.filename}: {entry.strerror}. "
                    "Fix its permissions."
                ) from entry
            if kind_named(name) == "html" and not entry.is_dir() and self._is_served(Path(entry)):
                is_index = entry.name == "index.html"
                urls.append(file_url(self.url, name.removesuffix(entry.name) if is_index else name))
        return sorted(filter(None, urls))

    def fetch(self, url: str) -> Snapshot:
        address, _, query = url.partition("?")
        if not address.startswith(self.url):
            return Snapshot(url=url, body=b"", status=404)
        relative = os.fsdecode(unquote_to_bytes(address.removeprefix(self.url)))
        if address.endswith("/"):
            names = [relative + index for index in _INDEXES]
        else:
            names = [relative, f"{relative}.html"]
        for path in (self._root / name for name in names):
            if self._is_served(path) and path.is_file():
                return _redirect(url, address) if query else self._read(url, path)
        path = self._root / relative
        if not address.endswith("/") and self._is_served(path) and path.is_dir():
            return _redirect(url, f"{address}/")
        return Snapshot(url=url, body=b"", status=404)

    def _read(self, url: str, path: Path) -> Snapshot:
        with path.open("rb") as file:
            return read_file(file, path.name, url, self._max_bytes)

    def _is_served(self, path: Path) -> bool:
        if "\0" in str(path) or any(len(os.fsencode(part)) > _NAME_MAX for part in path.parts):
            return False
        real = Path(os.path.realpath(path))
        return (
            real.is_relative_to(self._root)
            and not any(part.startswith(".") for part in real.relative_to(self._root).parts)
            and not any(real.is_relative_to(ignored) for ignored in self._ignored)
        )


def _redirect(url: str, location: str) -> Snapshot:
    return Snapshot(url=url, body=b"", status=301, headers={"location": location})
