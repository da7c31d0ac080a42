"""Serves a folder of pages, or of their sources, as a web server at its source URL would."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote_to_bytes

from sitefold._model.errors import BuildError, PolicyError
from sitefold._model.kinds import KINDS
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import FOLDER_URL, file_url
from sitefold._model.work import Notify
from sitefold._packages.autodoc import Autodoc
from sitefold._sources.git import Checkout
from sitefold._sources.inventory import INDEX_FILES, Inventory
from sitefold._sources.manual import Manual
from sitefold._sources.needs import Needs
from sitefold._sources.selection import DOCS_FOLDER, SOURCE_KINDS, is_office_or_pdf
from sitefold._sources.tree import Tree, text_of


class Folder:
    """If `root` is a file, other files are read only where links lead to them."""

    def __init__(
        self,
        root: Path,
        url: str,
        *,
        ignored: Sequence[Path],
        settings: CrawlSettings,
        notify: Notify,
        checkout: Checkout | None = None,
    ) -> None:
        self.url = url.partition("?")[0].removesuffix("index.html").removesuffix("/") + "/"
        self._only = root.name if root.is_file() else None
        self._root = (root.parent if self._only else root).resolve()
        self._tree = Tree(self._root, ignored, settings.max_body_bytes)
        self._settings = settings
        self._notify = notify
        self._checkout = checkout

    def pages(self) -> list[str]:
        """The URL of every document, linked to or not."""
        if not self._inventory.names:
            raise BuildError(
                f"{self._checkout.name if self._checkout else self._root} holds no HTML, Markdown, "
                "reStructuredText, notebook, OpenAPI, PDF or office file"
                f"{' to publish' * bool(self._inventory.left_out)}. "
                "Name the folder that has the docs."
            )
        return sorted(filter(None, map(self._url_of, self._inventory.names)))

    def left_out(self) -> Iterator[tuple[str, Reason, str]]:
        """The URL of each other file that might have been a page, and why it is none."""
        for name, why in sorted(self._inventory.left_out.items()):
            yield self._url_of(name), why.reason, why.detail

    def fetch(self, url: str) -> Snapshot:
        address = url.partition("?")[0]
        if not address.startswith(self.url):
            return _missing(url)
        relative = os.fsdecode(unquote_to_bytes(address.removeprefix(self.url)))
        name = self._file_at(relative)
        why = self._inventory.refusal(name) if name else self._inventory.left_out.get(relative)
        if why and why.reason is Reason.REDIRECTED:
            return self._redirect_to(url, self._inventory.catalogue.guess(why.detail.strip("/")))
        if why:
            raise PolicyError(why.detail, why.reason, url)
        if name is None:
            return self._redirect_from(url, relative)
        if self.url == FOLDER_URL and name != relative:
            return self._redirect_to(url, name)
        return self._page(url, name) if url == address else _redirect(url, address)

    def _redirect_to(self, url: str, name: str | None) -> Snapshot:
        return _redirect(url, self._url_of(name)) if name else _missing(url)

    def _redirect_from(self, url: str, relative: str) -> Snapshot:
        if relative[-1:] not in "/" and self._file_at(f"{relative}/"):
            return _redirect(url, url.partition("?")[0] + "/")
        if relative:
            return self._redirect_to(url, self._inventory.catalogue.guess(relative))
        documents = filter(is_office_or_pdf, self._inventory.names)
        return self._redirect_to(url, self._only or self._manual.home or next(documents, None))

    def _file_at(self, relative: str) -> str | None:
        if relative.endswith("/") or not relative:
            names = [relative + index for index in INDEX_FILES if relative or not self._only]
        else:
            names = [relative, f"{relative}.html"]
        return next(filter(self._inventory.is_page, names), None)

    def _page(self, url: str, name: str) -> Snapshot:
        page = self._tree.read(name, url)
        if self._checkout:
            path = (self._root / name).relative_to(self._checkout.root).as_posix()
            page = replace(page, stored_at=f"{self._checkout.revision}#{path}")
        if (kind := self._inventory.kind_of(name)) in SOURCE_KINDS and kind and page.kind != kind:
            page = replace(page, content_type=f"{KINDS[kind].media_types[0]}; charset=utf-8")
        if page.kind not in SOURCE_KINDS:
            return page
        around = self._needs.added_to(self._manual.around(name), name, text_of(page))
        return replace(page, surroundings=around)

    @cached_property
    def _inventory(self) -> Inventory:
        return Inventory(self._tree, self._only, self._settings, self._url_of, self._notify)

    @cached_property
    def _manual(self) -> Manual:
        folder = self._root.parent if DOCS_FOLDER.fullmatch(self._root.name) else self._root
        name = self._checkout.name if self._checkout else folder.name
        inventory = self._inventory
        return Manual(inventory.catalogue, inventory.files, "" if inventory.is_built_site else name)

    @cached_property
    def _needs(self) -> Needs:
        autodoc = Autodoc(self._root, self._tree.above, self._notify)
        return Needs(self._inventory.catalogue, autodoc.describe)

    def _url_of(self, name: str) -> str:
        is_folder_page = self.url != FOLDER_URL and name.rpartition("/")[2] == "index.html"
        return file_url(self.url, name.removesuffix("index.html") if is_folder_page else name) or ""


def _missing(url: str) -> Snapshot:
    return Snapshot(url=url, body=b"", status=404)


def _redirect(url: str, location: str) -> Snapshot:
    return Snapshot(url=url, body=b"", status=301, headers={"location": location})
