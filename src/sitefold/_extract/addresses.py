"""Resolves the links of one page to absolute URLs."""

import re
import sys
from functools import lru_cache
from urllib.parse import quote

from sitefold._extract.limits import copy_allowance, enforce
from sitefold._extract.read.invisible import without_invisible
from sitefold._model.routes import split_route, with_anchor
from sitefold._model.urls import FOLDER_URL, citation_of, normalise_url, origin_of

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
_BLANKS = re.compile(r"[\x00-\x20]")
_PLAIN_FRAGMENT = re.compile(r"[\w.:/=%-]*", re.ASCII)
_PLAIN_PATH = re.compile(r"((?:\.\./)*+)((?:[\w~-][\w.~-]*+/?)++)", re.ASCII)
_UNSAFE_SCHEMES = frozenset({"javascript", "vbscript", "data", "blob", "file", "about"})

# The pages of a site share most of their links.
_normalise = lru_cache(maxsize=8192)(normalise_url)


def _stays_on_page(href: str) -> bool:
    return href[:1] in ("", "#") and not href.startswith(("#/", "#!"))


class Addresses:
    def __init__(self, url: str | None, base_href: str = "") -> None:
        self.page = normalise_url(url) if url else None
        self.base = (normalise_url(base_href, self.page) if base_href else None) or self.page
        self._folder = self.base and self.base.partition("?")[0].rpartition("/")[0] + "/"
        self._origin = self.base and origin_of(self.base)
        self.is_in_folder = bool(self.page and self.page.startswith(FOLDER_URL))
        self.has_routes = False
        self._route = split_route(url)[1] if url and "#" in url else ""
        self.cited = self.page and self.page + self._route
        self._resolved: dict[str, str | None] = {}
        self._written, self._allowance = 0, sys.maxsize

    def limit_to(self, page_size: int) -> None:
        """Limit the total size of links: a long <base> or an unclosed <a> is copied into each."""
        self._allowance = copy_allowance(page_size)

    def _count(self, address: str | None) -> None:
        self._written += len(address or "")
        if self._written > self._allowance:
            enforce(self._written, self._allowance, "characters of addresses in its links")

    def resolve(self, href: str) -> str | None:
        """The normalised URL of the web page that `href` leads to, without its fragment."""
        if (path := href.partition("#")[0]) not in self._resolved:
            self._resolved[path] = self._absolute(path)
            self._count(self._resolved[path])
        return self._resolved[path]

    def page_at(self, href: str) -> str | None:
        """Like `resolve`, but keeps a route such as "#/guide" on a site that uses routes."""
        url = self.resolve(href)
        if not (url and self.has_routes):
            return url
        return url + (self._route if _stays_on_page(href.strip()) else split_route(href)[1])

    def _absolute(self, href: str) -> str | None:
        if self._origin and href[:1] == "/" and href[1:2].isalnum():
            href = self._origin + href
        elif self._folder and (plain := _PLAIN_PATH.fullmatch(href)):
            # Joined here, the links of pages in different folders share the cache.
            levels = len(plain[1]) // len("../")
            if levels <= self._folder.count("/") - len("///"):
                href = f"{self._folder.rsplit('/', levels + 1)[0]}/{plain[2]}"
        if href.startswith(("https://", "http://")):
            return _normalise(href)
        depends_on_page = href.strip()[:1] in ("", "?")
        return _normalise(href, self.base if depends_on_page else self._folder)

    def destination(self, href: str) -> str | None:
        """The link's destination in Markdown; None if it is unsafe or invalid."""
        href = href.strip()
        url = self.resolve(href)
        self._count(url if url and len(url) > len(href) else href)
        if url:
            return self._with_fragment(url, href)
        scheme = _SCHEME.match(_BLANKS.sub("", href))
        if scheme and scheme[1].lower() in (*_UNSAFE_SCHEMES, "http", "https"):
            return None
        return _BLANKS.sub("%20", without_invisible(href)) or None

    def _with_fragment(self, url: str, href: str) -> str:
        fragment = href.partition("#")[2]
        if fragment and not _PLAIN_FRAGMENT.fullmatch(fragment):
            fragment = quote(fragment, safe="%/:?@!$&'()*+,;=~", errors="ignore")
        if self.has_routes and self._route and _stays_on_page(href):
            return with_anchor(url + self._route, fragment) if fragment else url + self._route
        url = citation_of(url) if self.is_in_folder else url
        return f"{url}#{fragment}" if fragment else url
