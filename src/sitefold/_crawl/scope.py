"""Which URLs a build may request."""

import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from sitefold._crawl.blacklist import Blacklist
from sitefold._model.kinds import names_a_download
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.urls import MAX_URL_LENGTH, matches_target, origin_of, site_of, target_of
from sitefold._software.known import KNOWN

InScope = Callable[[str, str], bool]
"""Takes a URL of the site and where the start URL led. It replaces the folder scope."""

_NOT_A_PAGE = re.compile(
    r"/(?:(?:llms(?:-\w+)?|robots)\.txt|sitemap[\w-]*\.(?:xml|txt))$|"
    + "|".join(software.source_files for software in KNOWN if software.source_files),
    re.IGNORECASE,
)
_WORD = re.compile(r"(?<!\\)\w\w")


class Scope:
    def __init__(self, settings: CrawlSettings, in_scope: InScope | None = None) -> None:
        self._in_scope = in_scope
        self._include = [re.compile(pattern) for pattern in settings.include_patterns]
        self._exclude = [re.compile(pattern) for pattern in settings.exclude_patterns]
        self._keep = [re.compile(pattern) for pattern in settings.keep_patterns]
        self._follow_only = [re.compile(pattern) for pattern in settings.follow_only_patterns]
        self._ignored = {name.strip().lower() for name in settings.ignored_parameters}
        self._blacklist = Blacklist(settings.blacklist_file)
        self._origins: dict[str, str] = {}
        self._folders: dict[str, tuple[str, ...]] = {}
        self._starts: set[str] = set()

    @property
    def roots(self) -> list[str]:
        """The URL of each folder in scope."""
        return [
            self._origins[site] + folder
            for site, folders in self._folders.items()
            for folder in folders
        ]

    def add_start(self, asked: str, landed: str) -> None:
        """Add a start URL's folder to the scope, allowing for where it redirected to."""
        path = target_of(landed).partition("?")[0]
        named = target_of(asked).partition("?")[0].removesuffix("/") + "/"
        site = site_of(landed)
        keeps_path = f"{path}/".startswith(named)
        # /docs/ that redirects to /docs/en/intro still means all of /docs/. But a root that
        # redirects to other.example/kiln/ does not mean all of that host.
        went_deeper = path.startswith(named) and (site == site_of(asked) or named != "/")
        folder = named if went_deeper else path.rpartition("/")[0] + "/"
        if site not in self._folders:
            self._origins[site] = origin_of(landed)
        if keeps_path:
            self._origins.setdefault(site_of(asked), origin_of(landed))
        self._folders[site] = tuple(dict.fromkeys((*self._folders.get(site, ()), folder)))
        self._starts.add(landed)

    def widen(self, asked: str, landed: str, links: Iterable[str]) -> None:
        """A host may add a slash to /docs/intro. With nothing below it, it is a page of /docs/."""
        below = re.compile(rf"{re.escape(landed)}(?!index\.)[^?#]")
        pages = (url for url in links if below.match(url) and not names_a_download(url))
        if target_of(landed) == f"{target_of(asked)}/" and not any(pages):
            folder = target_of(asked).rpartition("/")[0] + "/"
            self._folders[site_of(landed)] = (*self._folders[site_of(landed)], folder)

    def respell(self, url: str) -> str:
        """The URL with its site's own scheme and host, and without ignored parameters."""
        if self._ignored and "?" in url and "#" not in url:
            path, _, query = url.partition("?")
            pairs = query.split("&")
            kept = [p for p in pairs if unquote(p.partition("=")[0]).lower() not in self._ignored]
            url = f"{path}?{'&'.join(kept)}" if kept else path
        origin = self._origins.get(site_of(url))
        return origin + target_of(url) if origin else url

    def refusal(self, url: str) -> Reason | None:
        folders = self._folders.get(site_of(url))
        if folders is None:
            return Reason.OFF_SITE
        if reason := self.exclusion(url):
            return reason
        if url in self._starts:
            return None
        target = target_of(url)
        if _NOT_A_PAGE.search(target.partition("?")[0]):
            return Reason.UNSUPPORTED_TYPE
        return None if self._is_inside(url, target, folders) else Reason.OUT_OF_SCOPE

    def _is_inside(self, url: str, target: str, folders: tuple[str, ...]) -> bool:
        if self._in_scope:
            return any(self._in_scope(url, start) for start in self._starts)
        if self._include:
            return matches_target(self._include, url)
        return target.startswith(folders) or f"{target}/" in folders

    def keeps(self, url: str) -> bool:
        return bool(self._keep) and matches_target(self._keep, url)

    def spells_out(self, url: str) -> bool:
        """Whether --keep names it by a word. A pattern such as "." names nothing in particular."""
        return any(matches_target([one], url) for one in self._keep if _WORD.search(one.pattern))

    def only_follows(self, url: str) -> bool:
        return bool(self._follow_only) and matches_target(self._follow_only, url)

    def exclusion(self, url: str) -> Reason | None:
        """The part of `refusal` that applies to start URLs too."""
        if len(url) > MAX_URL_LENGTH:
            return Reason.URL_TOO_LONG
        if url in self._blacklist:
            return Reason.BLACKLISTED
        if self._exclude and matches_target(self._exclude, url):
            return Reason.EXCLUDED
        return None
