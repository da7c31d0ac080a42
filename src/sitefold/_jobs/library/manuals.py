"""The manuals that an agent can search and read, as one collection."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from sitefold._formats.markdown_links import rewrite_links
from sitefold._jobs.library.names import Label, choose, listed, named_in, split_label
from sitefold._jobs.library.pins import Pins, no_manual
from sitefold._jobs.library.public_names import PublicNames
from sitefold._jobs.library.record import Guides
from sitefold._jobs.library.shelf import Shelf
from sitefold._mirror.mirror import Mirror
from sitefold._mirror.search import index_of, search
from sitefold._model.errors import SitefoldError, UsageError
from sitefold._model.mirror_files import INDEX_FILE
from sitefold._model.page import Page
from sitefold._model.routes import page_url, split_anchor
from sitefold._model.urls import with_scheme
from sitefold._packages.package import plain_name
from sitefold._search.excerpts import PATH_MARK, find_section
from sitefold._search.index import LONGEST_QUERY, Hit, find_page, pages_naming, source_urls
from sitefold._search.terms import readable, stems, words

EMPTY = "The library is empty. Run sitefold sync in a project, or add a manual by its URL."

_ENDING = re.compile(r"(?:/index)?(?:\.html)?(?:\.md)?/?$")
_LABEL_AND_PATH = re.compile(r"((?:@[^/]*/)?[^/]*)/?(.*)", re.DOTALL)
_HOW_TO_GO_ON = "Give a page's URL to read, and the address of an llms.txt to outline."
# Score factors for a manual that the query does not name, and for an older version.
_UNNAMED, _OLDER = 0.3, 0.5
_SPARE_HITS = 10
_MOST_OTHERS_NAMED = 8


class Found(NamedTuple):
    hits: list[tuple[Label, Hit]]
    warnings: list[str]


class Located(NamedTuple):
    label: Label
    places: list[tuple[Page, str]]
    """Pages, each with the name of a section, or "" for the whole page."""
    warnings: list[str]

    @property
    def page(self) -> Page:
        return self.places[0][0]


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

    def pins(self) -> Pins:
        return self.shelf.pins() if self.shelf else Pins((), {})

    def mirrors(self, library: str = "", pins: Pins | None = None) -> dict[Label, Path]:
        """The folder of the manual `library`, or of every manual, preferred versions first."""
        shelf, pins = self.shelf, pins or self.pins()
        mirrors = self._given
        if shelf:
            mirrors = {label: shelf.mirror(label) for label in pins.first(shelf.manuals())}
        if not library.strip():
            return mirrors
        if pins.lacks(name := split_label(library).name):
            raise UsageError(no_manual(name))
        label = choose(library, mirrors)
        return {label: mirrors[label]}

    def knows(self, text: str) -> bool:
        """Whether it is the name of a manual, or of one of the project's dependencies."""
        name, pins = plain_name(split_label(text).name), self.pins()
        return pins.lacks(name) or any(plain_name(n) == name for n, _ in self.mirrors("", pins))

    def search(self, query: str, limit: int, library: str = "") -> Found:
        pins, query = self.pins(), query[:LONGEST_QUERY]
        mirrors = self.mirrors(library, pins)
        if not mirrors:
            raise UsageError(EMPTY)
        named, rest = named_in(query, mirrors)
        best: dict[tuple[object, ...], tuple[Label, Hit]] = {}
        warnings = pins.lacking_in(query)
        weights = _weights(list(mirrors), named, Pins((), {}) if library else pins)
        for label, weight in weights.items():
            wordings = _wordings(query, rest) if label in named else {query}
            try:
                hits = [hit for text in wordings for hit in _distinct(mirrors[label], text, limit)]
            except SitefoldError as error:
                if len(weights) == 1:
                    raise
                warnings.append(f"{label} was not searched: {error}")
                continue
            for hit in sorted(hits, key=lambda hit: (-hit.score, hit.url)):
                # A passage that several versions share is one hit.
                place = label.name, hit.heading_path, hit.text
                best.setdefault(place, (label, replace(hit, score=hit.score * weight)))
        ranked = sorted(best.values(), key=lambda pair: -pair[1].score)
        first = [pair for pair in ranked if pair[0] in named][:1]
        shown = list(dict.fromkeys([*first, *ranked]))[:limit]
        warnings += (text for label, hit in shown for text in self._caveats(label, hit.url, pins))
        return Found(shown, list(dict.fromkeys(warnings)))

    def locate(self, what: str, library: str = "") -> Located:
        """A page by its address or, failing that, a public name or a heading."""
        what, pins = what.strip(), self.pins()
        mirrors = self.mirrors(library, pins)
        own = {label: mirrors[label] for label in pins.own if pins.is_synced and label in mirrors}
        for scope, look_up in product((own, mirrors), (_by_address, _by_name, _by_heading)):
            # One missing folder must not fail the lookup in the others.
            present = (label for label in scope if scope[label].is_dir())
            found = filter(None, (look_up(label, scope[label], what) for label in present))
            if located := _only(found, what):
                caveats = self._caveats(located.label, located.page.url, pins)
                return located._replace(warnings=located.warnings + caveats)
        raise _not_found(what, mirrors)

    def _caveats(self, label: Label, url: str, pins: Pins) -> list[str]:
        record = self.shelf.record(label) if self.shelf else None
        guides = (record and record.guides) or Guides()
        if "://" in url and not guides.is_of_the_version:
            return [f"The pages from {guides.source} may be of another version than {label}."]
        return pins.mismatch(label)

    def contents(self, address: str) -> tuple[Label, str]:
        """The llms.txt at LABEL/path, linking to source URLs and to further such addresses."""
        name, path = next(_LABEL_AND_PATH.finditer(unquote(address))).groups()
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


def _weights(labels: list[Label], named: list[Label], pins: Pins) -> dict[Label, float]:
    """The manuals to search. In a project they are its own, and any that the query names."""
    weights: dict[Label, float] = {}
    for label in dict.fromkeys([*named, *labels]):
        is_older = any(other.name == label.name for other in weights)
        if not pins.is_synced or label in pins.own or (label in named and not is_older):
            is_unnamed = named and label not in named
            weights[label] = (_UNNAMED if is_unnamed else 1) * (_OLDER if is_older else 1)
    return weights


def _wordings(query: str, without_name: str) -> set[str]:
    """In a short query, the manual's name may be a search term too, as in "git commit"."""
    return {without_name, query} if len(without_name.split()) < 2 else {without_name}


def _distinct(folder: Path, query: str, limit: int) -> list[Hit]:
    """One hit for each passage: of pages that share it, the best by URL and title."""
    asked, wanted = set(stems(words(query))), limit + _SPARE_HITS * (limit > 0)

    def shared_words(hit: Hit) -> int:
        return len(asked.intersection(stems(words(f"{unquote(hit.url)} {hit.title}"))))

    while True:
        hits = search(folder, query, wanted)
        alike: dict[tuple[object, ...], list[Hit]] = {}
        for hit in hits:
            alike.setdefault((hit.heading_path, hit.text), []).append(hit)
        if len(hits) < wanted or len(alike) >= limit:
            return [
                replace(max(same, key=shared_words), score=same[0].score) for same in alike.values()
            ]
        wanted *= 4


def _only(found: Iterable[Located], what: str) -> Located | None:
    """The one match, in its preferred version. Raises if a name is in several manuals."""
    by_name: dict[str, Located] = {}
    for located in found:
        if "://" in what and located.page.url == split_anchor(what)[0]:
            return located
        by_name.setdefault(located.label.name, located)
    # yaml.load is PyYAML's whole name for it, and only the end of ruamel.yaml.load.
    whole = [located for located in by_name.values() if located.places[0][1] == what]
    if "." in what and len(whole) == 1:
        return whole[0]
    if len(by_name) > 1:
        choices = listed(located.label for located in by_name.values())
        raise UsageError(f"Several manuals have {what}. Give one as library: {choices}.")
    return next(iter(by_name.values()), None)


def _by_address(label: Label, folder: Path, what: str) -> Located | None:
    address, anchor = split_anchor(what)
    page = _page_in(folder, address)
    return Located(label, [(page, unquote(anchor[1:]))], []) if page else None


def _by_name(label: Label, folder: Path, what: str) -> Located | None:
    if "://" in what:
        return None
    table = PublicNames(folder)
    certain = table.find(what)
    if not (names := certain or table.guess(what)):
        return None
    first, *others = names
    guessed = [] if certain else [f"Nothing is called {what}. This is {first}, which ends alike."]
    found = filter(None, (_by_address(label, folder, address) for address in names[first]))
    places = [place for located in found for place in located.places]
    return Located(label, places, guessed + _also(others)) if places else None


def _by_heading(label: Label, folder: Path, what: str) -> Located | None:
    index = index_of(folder)
    urls = pages_naming(index, readable(what.rpartition(PATH_MARK)[2]))
    for number, url in enumerate(urls, 1):
        if (page := find_page(index, url)) and (find_section(page, what) or page.title == what):
            part = what if find_section(page, what) else ""
            return Located(label, [(page, part)], [] if PATH_MARK in what else _also(urls[number:]))
    return None


def _also(others: list[str]) -> list[str]:
    more = len(others) - _MOST_OTHERS_NAMED
    named = ", ".join(others[:_MOST_OTHERS_NAMED]) + f" and {more:,} more" * (more > 0)
    return [f"You may also mean: {named}."] if others else []


def _not_found(what: str, mirrors: dict[Label, Path]) -> UsageError:
    if len(mirrors) != 1:
        return UsageError(f"No manual has {what}. Find a page with search, or get it with fetch.")
    near = ", ".join(PublicNames(*mirrors.values()).near(what))
    remedy = f"The nearest names: {near}." if near else "Find a page with search, or use fetch."
    return UsageError(f"{listed(mirrors)} does not have {what}. {remedy}")


def _page_in(folder: Path, address: str) -> Page | None:
    """The page with that source URL, or with that path or URL in the mirror."""
    if page := find_page(index := index_of(folder), *_spellings(address)):
        return page
    # It may be a URL of the served mirror, so try it without the mirror's base URL.
    base_url = Mirror.open(folder).manifest().cache if "://" in address else ""
    return find_page(index, *_spellings(address.removeprefix(base_url))) if base_url else None


def _spellings(address: str) -> Iterator[str]:
    """The address as given, and then as agents guess it: with a query, as a twin, as a folder."""
    yield address
    for place in (page_url(with_scheme(address)) or address, unquote(address).lstrip("/")):
        yield place
        stem = _ENDING.sub("", place.partition("?")[0])
        yield from (stem + ending for ending in ("", "/", ".html", "/index.html"))
    if address.lower() in ("readme", "readme.md"):
        yield from ("README.md", "readme.md", "Readme.md", "README.rst", "readme.markdown")


def _without_preamble(index: str) -> str:
    """The preamble speaks of files that a client of this server cannot read."""
    head, heading, sections = index.partition("\n## ")
    kept = [part.strip() for part in head.split("\n\n") if part.startswith(("#", ">"))]
    return "\n\n".join([*kept, _HOW_TO_GO_ON]) + f"\n{heading}{sections}"
