"""An index of the crawled pages, which finds those that a page may duplicate or list."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sitefold._model.fingerprint import SAMPLE, Fingerprint, hashes, label_key
from sitefold._model.ledger import Ledger
from sitefold._model.urls import target_of
from sitefold._publish.variants import variant_names
from sitefold._software.actions import in_manual
from sitefold._software.url_kinds import UrlKind, kind_of, pattern_of, satellite_pattern
from sitefold._store.records import Copy

MOST_SHOWN = 200
_MOST_ALIKE = 8
_LEAST_FAMILY = 3
_WORDS_OF_AN_ENTRY = 120
_MOST_IN_A_MENU = 5
_LATER_PAGE = re.compile(r"\w+/\d{1,3}/")
_CATEGORY = re.compile(r"categor|kategorie|rubri", re.IGNORECASE)


class Entry(NamedTuple):
    url: str
    title: int
    """Its `label_key`."""
    fingerprint: Fingerprint
    kind: UrlKind = UrlKind.PAGE
    is_html: bool = True
    is_named: bool = False
    """The user named it, so it is left out only as a duplicate."""
    is_section: bool = False
    """It is part of the site's structure, so it stays even if it only lists other pages."""
    is_manual: bool = False
    canonical: str = ""
    source: str = ""
    """The page whose link led to it."""
    family: str = ""
    """The pattern of its URL, such as /tag/*, if it may be one of many generated pages."""
    names_source: bool = False
    """Its URL has its source's name in it, as /history/Kiln has that of /wiki/Kiln."""
    linked: tuple[str, ...] = ()
    """The links in its content, if its URL suggests a listing."""
    variant: str = ""
    """Its version and language. Empty without --all-variants."""

    @property
    def key(self) -> str:
        return self.variant + self.fingerprint.key


def entry_of(page: Copy, source: Entry | None, starts: Collection[Copy]) -> Entry:
    notes = page.link_notes
    kind = max(kind_of(page.url), UrlKind.LISTING if notes.is_listing else UrlKind.PAGE)
    links = [page.links[place] for place in notes.in_content]
    satellite = satellite_pattern(page.url, source.url, source.title) if source else ""
    return Entry(
        url=page.url,
        title=label_key(page.heading),
        # A state of an earlier release has none.
        fingerprint=page.fingerprint or Fingerprint(page.content_key, words=page.word_count),
        kind=kind,
        is_html=page.is_html,
        is_section=_is_section(page, kind, links, starts),
        is_manual=notes.is_manual,
        canonical=page.canonical if page.canonical and page.canonical != page.url else "",
        source=source.url if source else "",
        family=satellite or (pattern_of(page.url) if kind else ""),
        names_source=bool(satellite),
        linked=tuple(links[:MOST_SHOWN]) if kind else (),
    )


def variant_of(url: str) -> str:
    return "/".join(variant_names(f"{target_of(url).lower()}/"))


def _is_section(page: Copy, kind: UrlKind, links: list[str], starts: Collection[Copy]) -> bool:
    """A page of a manual or of the main menu, or the index of a folder."""
    folder = page.url.removesuffix("index.html").removesuffix("/") + "/"
    if kind is not UrlKind.PAGE:
        is_contents = _CATEGORY.search(page.url) is not None or _is_index(folder, links)
        return is_contents and kind is not UrlKind.PAGING and in_manual(folder[:-1])
    if page.link_notes.is_manual or in_manual(page.url) or _is_index(folder, links):
        return True
    return any(_is_in_menu(page.url, start) for start in starts)


def _is_index(folder: str, links: list[str]) -> bool:
    """Whether the links lead to a page in the folder, other than one such as page/2/."""
    below = (url for url in links if url.startswith(folder) and url != folder)
    below = (url for url in below if not _LATER_PAGE.fullmatch(url, len(folder)))
    return any(kind_of(url) is UrlKind.PAGE for url in below)


def _is_in_menu(url: str, start: Copy) -> bool:
    """Whether the start page links to it outside its content, but not in a pager or tag cloud."""
    if url not in start.links or start.links.index(url) in start.link_notes.in_content:
        return False
    if _LATER_PAGE.fullmatch(url, len(start.url)):
        return False
    above = url.removesuffix("/").rpartition("/")[0] + "/"
    beside = sum(link.startswith(above) for link in start.links)
    return start.url.startswith(above) or beside <= _MOST_IN_A_MENU


class Catalogue:
    """Looks pages up by title, content and family. Call `add` for each of `entries`."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = entries
        self.words = 0
        self._groups: Ledger[tuple[str, ...]] = Ledger()

    @classmethod
    def of(cls, entries: Mapping[str, Entry]) -> "Catalogue":
        catalogue = cls(entries)
        for page in entries.values():
            catalogue.add(page)
        return catalogue

    def add(self, page: Entry) -> None:
        self.words += page.fingerprint.words
        for key in filter(None, (str(page.title), page.key, page.family)):
            group = self._groups.get(key, ())
            if len(group) < _MOST_ALIKE and not (key == page.family and self._has_peer(page)):
                self._groups[key] = (*group, page.url)
        if page.canonical:
            self._groups[f"canonical {page.canonical}"] = ()

    def is_canonical(self, page: Entry) -> bool:
        """Whether another page names it as its canonical URL."""
        return f"canonical {page.url}" in self._groups

    def copies(self, page: Entry) -> list[Entry]:
        return self.others(page, self._groups.get(page.key, ()))

    def siblings(self, page: Entry) -> list[Entry]:
        return self.others(page, self._groups.get(page.family, ()))

    def is_satellite(self, page: Entry) -> bool:
        """Whether several pages each have one like it, as each page of a wiki has a history."""
        if not page.names_source or page.is_manual:
            return False
        return len({page.source, *(other.source for other in self.siblings(page))}) >= _LEAST_FAMILY

    def twins(self, page: Entry) -> list[Entry]:
        """Possible near copies: similar pages with its title or its path, or that link to it."""
        urls = (*self._groups.get(str(page.title), ()), page.url.partition("?")[0], page.source)
        return [other for other in self.others(page, urls) if _resembles(page, other)]

    def parents(self, page: Entry) -> list[Entry]:
        """The pages that a satellite is about. A diff has two: the history, and the article."""
        sources = self.others(page, [page.source] if self.is_satellite(page) else [])
        return sources + self.others(page, [one.source for one in sources if one.names_source])

    def shown(self, page: Entry) -> list[Entry]:
        """The pages whose titles it lists. Empty if it is too long to be only a list of them."""
        if page.is_section:
            return []
        titled = (self._groups.get(str(key), ()) for key in hashes(page.fingerprint.labels))
        others = self.others(page, [*(url for urls in titled for url in urls), *page.linked])
        shown = [other for other in others if not _is_namesake(page, other)][:MOST_SHOWN]
        # Only an archive or a later page is likely to hold whole posts.
        whole = sum(other.fingerprint.words for other in shown) if page.kind else 0
        is_short = page.fingerprint.words <= whole + _WORDS_OF_AN_ENTRY * len(shown)
        return shown if is_short else []

    def _has_peer(self, page: Entry) -> bool:
        """Whether its family has a page from the same source, such as another revision."""
        return page.names_source and any(one.source == page.source for one in self.siblings(page))

    def others(self, page: Entry, urls: Collection[str]) -> list[Entry]:
        others = (self.entries.get(url) for url in dict.fromkeys(urls) if url and url != page.url)
        return [other for other in others if other and other.variant == page.variant]


def _is_namesake(page: Entry, other: Entry) -> bool:
    """Whether they merely share a title. The tag "Kilns" does list a post called "Kilns"."""
    return other.title == page.title and (other.url not in page.linked or bool(other.kind))


def _resembles(page: Entry, other: Entry) -> bool:
    ours, theirs = hashes(page.fingerprint.sample), hashes(other.fingerprint.sample)
    return 4 * len(set(ours).intersection(theirs)) >= min(len(ours), SAMPLE) > 0
