"""A folder of pages or of their sources, answering as a web server at its source URL would."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from sitefold._model.errors import BuildError
from sitefold._model.kinds import kind_named
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import FOLDER_URL, file_url
from sitefold._model.work import Notify
from sitefold._sources.catalogue import Catalogue
from sitefold._sources.files import read_file
from sitefold._sources.git import Checkout
from sitefold._sources.manual import Manual
from sitefold._sources.selection import (
    DOCS_FOLDER,
    SOURCE_KINDS,
    is_page_name,
    is_paper,
    list_files,
    without_the_rest,
    without_twins,
)

_NAME_MAX = 255
_INDEXES = ("index.html", "index.htm")
_PARENT_SETTINGS = "../mkdocs.yml"


class _Inventory(NamedTuple):
    names: list[str]
    catalogue: Catalogue
    manual: Manual


class Folder:
    """`root` may be a file: then that is the one page known without a link."""

    def __init__(
        self,
        root: Path,
        url: str,
        *,
        ignored: Sequence[Path],
        max_bytes: int,
        notify: Notify,
        checkout: Checkout | None = None,
    ) -> None:
        self.url = url.partition("?")[0].removesuffix("index.html").removesuffix("/") + "/"
        self._only = root.name if root.is_file() else None
        self._root = (root.parent if self._only else root).resolve()
        self._ignored = [path.resolve() for path in ignored]
        self._max_bytes = max_bytes
        self._notify = notify
        self._checkout = checkout

    def pages(self) -> list[str]:
        """The URL of every document, linked to or not."""
        if not self._inventory.names:
            raise BuildError(
                f"{self._checkout.name if self._checkout else self._root} holds no HTML, Markdown, "
                "reStructuredText, notebook, OpenAPI, PDF or office file. "
                "Name the folder that has the docs."
            )
        return sorted(filter(None, map(self._url_of, self._inventory.names)))

    def fetch(self, url: str) -> Snapshot:
        address = url.partition("?")[0]
        if not address.startswith(self.url):
            return Snapshot(url=url, body=b"", status=404)
        relative = os.fsdecode(unquote_to_bytes(address.removeprefix(self.url)))
        name = self._file_at(relative)
        if name is None:
            if not address.endswith("/") and self._file_at(f"{relative}/"):
                return _redirect(url, f"{address}/")
            papers = filter(is_paper, self._inventory.names)
            home = self._only or self._inventory.manual.home or next(papers, None)
            name = self._inventory.catalogue.guess(relative) if relative else home
            return (
                _redirect(url, self._url_of(name))
                if name
                else Snapshot(url=url, body=b"", status=404)
            )
        if self.url == FOLDER_URL and name != relative:
            return _redirect(url, self._url_of(name))
        return self._page(url, name) if url == address else _redirect(url, address)

    def _file_at(self, relative: str) -> str | None:
        if relative.endswith("/") or not relative:
            names = [relative + index for index in _INDEXES if relative or not self._only]
        else:
            names = [relative, f"{relative}.html"]
        return next((name for name in names if self._is_page(name)), None)

    def _is_page(self, name: str) -> bool:
        """Docsify's index.html only shows the Markdown beside it, which is read anyway."""
        path = self._root / name
        if not (self._is_served(path) and path.is_file()):
            return False
        is_index = path.name in _INDEXES
        return not (is_index and re.search(r"<script[^>]+docsify", self._text(name) or ""))

    def _page(self, url: str, name: str) -> Snapshot:
        page = self._read(name, url)
        if self._checkout:
            path = (self._root / name).relative_to(self._checkout.root).as_posix()
            page = replace(page, stored_at=f"{self._checkout.revision}#{path}")
        if page.kind not in SOURCE_KINDS:
            return page
        return replace(page, surroundings=self._inventory.manual.around(name, _text_of(page)))

    def _read(self, name: str, url: str = "") -> Snapshot:
        with (self._root / name).open("rb") as file:
            return read_file(file, name, url, self._max_bytes)

    def _text(self, name: str) -> str | None:
        """A file that a page includes may lie anywhere in the repository."""
        path, top = self._root / name, self._checkout.root if self._checkout else self._root
        if name == _PARENT_SETTINGS:
            top = self._root.parent
        try:
            return (
                _text_of(self._read(name))
                if self._is_served(path, top) and path.is_file()
                else None
            )
        except OSError:
            return None

    @cached_property
    def _inventory(self) -> _Inventory:
        files = [self._only] if self._only else list_files(self._root, self._is_served)
        is_built_site = self._file_at("") is not None
        if not (self._only or is_built_site):
            wanted = without_the_rest(files, self._root.name)
            if left := sorted(n for n in {*files} - {*wanted} if kind_named(n) in SOURCE_KINDS):
                self._notify(
                    f"Files among tests, built or third-party code are left out unless a page "
                    f"links to them: {len(left):,}, such as {left[0]}. "
                    "Build their folder to have them."
                )
            files = wanted
        names = [
            name
            for name in files
            if self._only or self._is_document(name) or (is_paper(name) and not is_built_site)
        ]
        names = without_twins(names)
        sources = [name for name in names if kind_named(name) in SOURCE_KINDS]
        catalogue = Catalogue(sources, self._text, self._url_of)
        names = [n for n in names if n in catalogue.entries or kind_named(n) not in SOURCE_KINDS]
        if pages := catalogue.drawing_on_code:
            self._notify(
                f"No code is run, so the docstrings are missing from {len(pages):,} of the pages, "
                f"such as {pages[0]}. Build from the published site to have them."
            )
        if self._root.name == "docs":
            files = [*files, _PARENT_SETTINGS]
        folder = self._root.parent if DOCS_FOLDER.fullmatch(self._root.name) else self._root
        name = self._checkout.name if self._checkout else folder.name
        name = "" if is_built_site else name
        return _Inventory(names, catalogue, Manual(catalogue, files, name, self._notify))

    def _is_document(self, name: str) -> bool:
        kind = kind_named(name)
        if kind == "openapi":
            return os.access(self._root / name, os.R_OK) and self._read(name).is_openapi()
        return (
            self._is_page(name) if kind == "html" else kind in SOURCE_KINDS and is_page_name(name)
        )

    def _url_of(self, name: str) -> str:
        is_folder_page = self.url != FOLDER_URL and name.rpartition("/")[2] == "index.html"
        return file_url(self.url, name.removesuffix("index.html") if is_folder_page else name) or ""

    def _is_served(self, path: Path, top: Path | None = None) -> bool:
        if "\0" in str(path) or any(len(os.fsencode(part)) > _NAME_MAX for part in path.parts):
            return False
        # On Windows a link can name a share, and resolving that would log in to its host.
        if path.drive != self._root.drive:
            return False
        real, top = Path(os.path.realpath(path)), top or self._root
        return (
            real.is_relative_to(top)
            and not any(part.startswith(".") for part in real.relative_to(top).parts)
            and not any(real.is_relative_to(ignored) for ignored in self._ignored)
        )


def _text_of(file: Snapshot) -> str:
    return file.text().replace("\r\n", "\n")


def _redirect(url: str, location: str) -> Snapshot:
    return Snapshot(url=url, body=b"", status=301, headers={"location": location})
