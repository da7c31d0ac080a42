"""The manuals that an MCP server offers, as one collection."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from sitefold._formats.markdown_links import rewrite_links
from sitefold._jobs.library.names import Label, choose, listed, named_in
from sitefold._jobs.library.shelf import Shelf
from sitefold._mirror.mirror import Mirror
from sitefold._mirror.search import index_of, search
from sitefold._model.errors import SitefoldError, UsageError
from sitefold._model.mirror_files import INDEX_FILE
from sitefold._model.page import Page
from sitefold._model.routes import page_url
from sitefold._model.urls import with_scheme
from sitefold._search.index import LONGEST_QUERY, Hit, find_page, source_urls

EMPTY = "The library is empty. Call add with a manual's URL, or use fetch."

_ENDING = re.compile(r"(?:/index)?(?:\.html)?(?:\.md)?/?$")
_HOW_TO_GO_ON = "Give a page's URL to read, and the address of an llms.txt to outline."
# What is left of a hit's score in a manual that the query does not name, and in an older version.
_UNNAMED, _OLDER = 0.3, 0.5


class Found(NamedTuple):
    hits: list[tuple[Label, Hit]]
    troubles: list[str]
    """Why some manuals could not be searched."""


class Manuals:
    """The user's library as it is at each call, or else the mirrors in the given folders."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.shelf = None if folders else Shelf()
        self._given: dict[Label, Path] = {}
        for folder in folders:
            Mirror.open(folder)
            stem = folder.expanduser().absolute().name.replace("@", "-") or "mirror"
            labels = (Label(f"{stem}-{n}" if n > 1 else stem) for n in count(1))
            self._given[next(label for label in labels if label not in self._given)] = folder

    def mirrors(self, library: str = "") -> dict[Label, Path]:
        """All of them, with each name's newest version first, or the one that is named."""
        shelf = self.shelf
        mirrors = (
            {label: shelf.mirror(label) for label in shelf.manuals()} if shelf else self._given
        )
        if library.strip():
            label = choose(library, mirrors)
            return {label: mirrors[label]}
        return mirrors

    def search(self, query: str, limit: int, library: str = "") -> Found:
        mirrors = self.mirrors(library)
        if not mirrors:
            raise UsageError(EMPTY)
        named, rest = named_in(query[:LONGEST_QUERY], mirrors)
        best: dict[tuple[object, ...], tuple[Label, Hit]] = {}
        names, troubles = set(), []
        for label in dict.fromkeys([*named, *mirrors]):
            weight = _UNNAMED if named and label not in named else 1.0
            weight *= _OLDER if label.name in names else 1
            names.add(label.name)
            # The manual's name may also be part of what is sought, as in "git commit".
            wordings = {rest, *[query] * (len(rest.split()) < 2)} if label in named else {query}
            try:
                hits = [hit for words in wordings for hit in search(mirrors[label], words, limit)]
            except SitefoldError as error:
                if len(mirrors) == 1:
                    raise
                troubles.append(f"{label} was not searched: {error}")
                continue
            for hit in sorted(hits, key=lambda hit: (-hit.score, hit.url)):
                # The same words in another version are not another answer.
                place = label.name, hit.heading_path, hit.text
                best.setdefault(place, (label, replace(hit, score=hit.score * weight)))
        ranked = sorted(best.values(), key=lambda pair: -pair[1].score)
        first = [pair for pair in ranked if pair[0] in named][:1]
        return Found(list(dict.fromkeys([*first, *ranked]))[:limit], troubles)

    def page(self, address: str, library: str = "") -> tuple[Label, Page]:
        """The page with that source URL, or with that path or URL in a mirror."""
        address, mirrors = address.strip(), self.mirrors(library)
        found: dict[str, tuple[Label, Page]] = {}
        for label, folder in mirrors.items():
            if page := _page_in(folder, address):
                if page.url == address and "://" in address:
                    return label, page
                found.setdefault(label.name, (label, page))
        if len(found) > 1:
            choices = listed(label for label, _ in found.values())
            raise UsageError(f"Several manuals have {address}. Give one as library: {choices}.")
        if not found:
            lacks = f"{listed(mirrors)} does not have" if len(mirrors) == 1 else "No manual has"
            raise UsageError(f"{lacks} {address}. Find a page with search, or get it with fetch.")
        return next(iter(found.values()))

    def contents(self, address: str) -> tuple[Label, str]:
        """The llms.txt at LABEL/path, linking to source URLs and to further such addresses."""
        name, _, path = unquote(address).partition("/")
        ((label, folder),) = self.mirrors(name or address).items()
        mirror = Mirror.open(folder)
        file = mirror.file(path)
        if not file or file.name != INDEX_FILE:
            raise UsageError(f"There is no index {address}. Call outline without a url for one.")
        sources, base_url = source_urls(index_of(folder)), mirror.manifest().cache

        def cited(destination: str, _: bool) -> str:
            local = urljoin(path, destination).removeprefix(base_url)
            if local.endswith(INDEX_FILE) and "://" not in local:
                return f"{label}/{local}"
            return sources.get(unquote(local), destination)

        return label, rewrite_links(_without_preamble(file.read_text(encoding="utf-8-sig")), cited)


def title_of(folder: Path) -> str:
    """Empty if the mirror has no index."""
    index = Mirror.open(folder).file(INDEX_FILE) if folder.is_dir() else None
    if not index:
        return ""
    with index.open(encoding="utf-8-sig") as lines:
        return lines.readline().lstrip("# ").strip()[:80]


def _page_in(folder: Path, address: str) -> Page | None:
    """None for a mirror that is gone, too: the others must still answer."""
    if not folder.is_dir():
        return None
    if page := find_page(index := index_of(folder), *_spellings(address)):
        return page
    # The address may be one at which the mirror is served. Its corpus knows only those of twins.
    base_url = Mirror.open(folder).manifest().cache if "://" in address else ""
    return find_page(index, *_spellings(address.removeprefix(base_url))) if base_url else None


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
