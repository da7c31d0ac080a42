"""The mirrors that an MCP server offers, as one collection."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from urllib.parse import unquote, urljoin

from sitefold._formats.markdown import rewrite_links
from sitefold._mirror.mirror import Mirror
from sitefold._mirror.search import index_of, search
from sitefold._model.errors import UsageError
from sitefold._model.mirror_files import INDEX_FILE
from sitefold._model.page import Page
from sitefold._model.routes import page_url
from sitefold._model.urls import with_scheme
from sitefold._search.index import Hit, find_page, source_urls

_ENDING = re.compile(r"(?:/index)?(?:\.html)?(?:\.md)?/?$")
_HOW_TO_GO_ON = "Give a page's URL to read, and the address of an llms.txt to outline."


class Library:
    """Each mirror has a name, its folder's, with which the paths of its index files start."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.mirrors: dict[str, Path] = {}
        for folder in folders:
            Mirror.open(folder)
            stem = folder.expanduser().absolute().name or "mirror"
            names = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
            self.mirrors[next(name for name in names if name not in self.mirrors)] = folder

    def search(self, query: str, limit: int) -> list[Hit]:
        hits = [hit for folder in self.mirrors.values() for hit in search(folder, query, limit)]
        return sorted(hits, key=lambda hit: -hit.score)[:limit]

    def page(self, address: str) -> Page:
        """The page with that source URL, or with that path or URL in a mirror."""
        address = address.strip()
        for folder in self.mirrors.values():
            if page := find_page(index_of(folder), *_spellings(address)):
                return page
        for name, folder in self.mirrors.items():
            path = address.removeprefix(self._base_url(name))
            if page := find_page(index_of(folder), *_spellings(path)):
                return page
        raise UsageError(f"No mirror has {address}. Find a page with search, or get it with fetch.")

    def title(self, name: str) -> str:
        index = Mirror.open(self.mirrors[name]).file(INDEX_FILE)
        text = index.read_text(encoding="utf-8-sig") if index else ""
        return text.partition("\n")[0].lstrip("# ").strip() or name

    def contents(self, address: str) -> str:
        """The llms.txt at NAME/path, linking to source URLs and to further such addresses."""
        name, _, path = unquote(address).partition("/")
        file = Mirror.open(self.mirrors[name]).file(path) if name in self.mirrors else None
        if file and file.name == INDEX_FILE:
            return self._cited(file.read_text(encoding="utf-8-sig"), name, path)
        raise UsageError(f"There is no index {address}. Call outline without a url to list them.")

    def _cited(self, index: str, name: str, path: str) -> str:
        sources = source_urls(index_of(self.mirrors[name]))
        base_url = self._base_url(name)

        def cited(destination: str, _: bool) -> str:
            local = urljoin(path, destination).removeprefix(base_url)
            if local.endswith(INDEX_FILE) and "://" not in local:
                return f"{name}/{local}"
            return sources.get(unquote(local), destination)

        return rewrite_links(_without_preamble(index), cited)

    def _base_url(self, name: str) -> str:
        """Where the mirror is served, if it says."""
        return Mirror.open(self.mirrors[name]).manifest().cache


def _spellings(address: str) -> Iterator[str]:
    """The address as given, and then as agents guess it: with a query, as a twin, as a folder."""
    yield address
    for place in (page_url(with_scheme(address)) or address, unquote(address).lstrip("/")):
        yield place
        stem = _ENDING.sub("", place.partition("?")[0])
        yield from (stem + ending for ending in ("", "/", ".html", "/index.html"))


def _without_preamble(index: str) -> str:
    """The preamble speaks of files that a client of this server cannot read."""
    head, heading, sections = index.partition("\n## ")
    kept = [part.strip() for part in head.split("\n\n") if part.startswith(("#", ">"))]
    return "\n\n".join([*kept, _HOW_TO_GO_ON]) + f"\n{heading}{sections}"
