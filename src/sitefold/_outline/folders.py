"""Groups pages by their URL paths, where no menu or breadcrumb places them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from functools import lru_cache
from itertools import chain
from posixpath import commonpath
from urllib.parse import unquote

from sitefold._model.routes import route_as_path
from sitefold._outline.evidence import PageLists
from sitefold._outline.forest import MAX_DEPTH, ROOT, Forest, GroupLabel, Key
from sitefold._outline.names import humanised

# A folder without an index page is led by a page that lists this share of the others.
LEAD_SHARE = 0.75

_POSTS = GroupLabel("Posts", "dated")
_PAGE_ENDING = re.compile(
    r"(?:/(?:index|default|readme)(?:\.\w+)+|\.html?|\.mdx?|\.rst|\.php|/)$", re.I
)
# Wikis keep a page's path in the query, and write its folders as namespaces: ?id=network:modem.
_WIKI_NAME = re.compile(r"(?:id|title|page|pagename|name)=(\D[^&]*)")
_NAMESPACE_END = re.compile(r"(?<=\w):(?=[^\W_])")
_DATE_PART = re.compile(r"\d{1,2}|(?:19|20)\d\d(?:-\d\d){0,2}")


class Folders:
    """A folder is an address without scheme and last slash, such as "example.com/docs"."""

    def __init__(
        self, pages: Collection[str], home: str, listings: Mapping[str, PageLists]
    ) -> None:
        self._pages = pages
        self._home = own_folder(home)
        self._members: dict[str, list[str]] = defaultdict(list)
        for url in pages:
            self._members[_above(own_folder(url))].append(url)
        self._sizes = _sizes(self._members)
        self.leads = self._front_pages(listings)
        """Maps a folder to its front page, which is said to lead it."""
        self.led = {url: folder for folder, url in self.leads.items()}
        self.nodes: dict[str, Key] = {}
        """The group that stands for a folder, where that is not simply its front page."""

    def _front_pages(self, listings: Mapping[str, PageLists]) -> dict[str, str]:
        """A folder's index page, or else a page that lists most of the folder."""
        leads: dict[str, str] = {}
        for url in self._pages:
            is_named = "?" not in url or _WIKI_NAME.fullmatch(url.partition("?")[2])
            if is_named and (folder := own_folder(url)) in self._sizes:
                leads.setdefault(folder, url)
        for folder, members in self._members.items():
            is_open = folder not in leads and not self.is_top(folder)
            if is_open and (lead := _lists_most(members, listings)):
                leads[folder] = lead
        return leads

    def __contains__(self, url: str) -> bool:
        return url in self._pages

    def lead_of(self, url: str) -> str | None:
        """The front page of the folder that a page lies in."""
        return self.leads.get(_above(own_folder(url)))

    def reach(self, url: str) -> str:
        """The folder that a page leads, or else lies in."""
        return self.led.get(url) or _above(own_folder(url))

    def depth(self, url: str) -> int:
        return self.reach(url).count("/")

    def undated(self, url: str) -> str:
        return self._dateless(_above(own_folder(url)))

    def shared(self, urls: Iterable[str]) -> str:
        """The deepest folder that holds all of `urls`."""
        return self._dateless(commonpath(list({self.reach(url) for url in urls})))

    def fill_one(self, urls: Collection[str]) -> bool:
        """Whether these are most of the pages of one folder below the start page's."""
        folder = self.shared(urls)
        return not self.is_top(folder) and 2 * len(urls) > len(self._members.get(folder, ()))

    def is_top(self, folder: str) -> bool:
        return not folder or f"{self._home}/".startswith(f"{folder}/")

    def label(self, folder: str) -> GroupLabel:
        """The folder's group. If api holds only api/v1, that is named "API"."""
        while self._sizes[outer := _above(folder)] == self._sizes[folder] and not (
            self.is_top(outer) or outer in self.leads or _DATE_PART.fullmatch(_name(outer))
        ):
            folder = outer
        return GroupLabel(humanised(_name(folder)), folder)

    def place_rest(self, forest: Forest, posts: Container[str]) -> None:
        """Place each page and label that has no parent yet by its folder."""
        self._follow_majorities(forest)
        floating, sizes = self._unplaced(forest)
        labels = ((label, self.shared(urls), len(urls)) for label, urls in floating.items())
        for key, folder, size in chain(labels, ((url, self.reach(url), 1) for url in self._pages)):
            if forest.parent(key) is None:
                top = self._place(forest, key, size, folder, sizes)
                forest.place(top, _POSTS if top in posts else ROOT)

    def _unplaced(self, forest: Forest) -> tuple[dict[Key, list[str]], Counter[str]]:
        """The pages under each label that has no parent, and each folder's unrooted pages."""
        floating: dict[Key, list[str]] = defaultdict(list)
        free: dict[str, list[str]] = defaultdict(list)
        for folder, members in self._members.items():
            for url in members:
                top = forest.top(url)
                if isinstance(top, GroupLabel) and top != ROOT:
                    floating[top].append(url)
                if top in floating or top in self.led or top == url:
                    free[folder].append(url)
        return floating, _sizes(free)

    def fronts(self, forest: Forest) -> set[str]:
        """The front pages that stand directly in their folder's group, which they open."""
        return {url for url, at in self.led.items() if forest.parent(url) == self.nodes.get(at)}

    def _follow_majorities(self, forest: Forest) -> None:
        """Where a group has most of a folder's pages, and is mostly those, the rest join it."""
        sizes = Counter(map(forest.parent, self._pages))
        for folder, members in self._members.items():
            parents = Counter(filter(None, map(forest.parent, members)))
            for parent, count in parents.most_common(1):
                is_same = 2 * count >= max(len(members), sizes[parent], 3)
                if is_same and parent != ROOT and not self.is_top(folder):
                    self.nodes.setdefault(folder, parent)

    def _place(self, forest: Forest, key: Key, size: int, folder: str, free: Counter[str]) -> Key:
        """Put `key` in its folder's group, and so on upwards. Returns the highest node reached."""
        while not self.is_top(folder):
            parent = self.nodes.get(folder) or self.leads.get(folder)
            if parent is None and free[folder] > size and not _DATE_PART.fullmatch(_name(folder)):
                parent = self.label(folder)
            if parent is not None and (parent == key or forest.place(key, parent)):
                if forest.parent(parent) is not None:
                    return parent
                key, size = parent, free[folder]
            folder = _above(folder)
        return key

    def _dateless(self, folder: str) -> str:
        while _DATE_PART.fullmatch(_name(folder)) and not self.is_top(folder):
            folder = _above(folder)
        return folder


# Callers ask about one page several times in a row.
@lru_cache(maxsize=1024)
def own_folder(url: str) -> str:
    """The folder that a page would be the front page of: a/b for a/b/, a/b.html or a/b/index.md."""
    path, _, query = route_as_path(url).partition("//")[2].partition("?")
    address = _PAGE_ENDING.sub("", path)
    if named := _WIKI_NAME.fullmatch(query):
        address += "/" + unquote(named[1])
    if ":" in (name := _name(address)) and "/" in address:
        address = f"{_above(address)}/{_NAMESPACE_END.sub('/', name).removesuffix('/start')}"
    *folders, last = address.split("/", MAX_DEPTH)
    return "/".join([*folders, last.replace("/", "%2F")])


def _lists_most(members: list[str], listings: Mapping[str, PageLists]) -> str | None:
    """The first page that lists most of its folder, as a Javadoc package's summary does."""
    mates = set(members)
    needed = max(1, LEAD_SHARE * (len(members) - 1))
    listers = (url for url in members if url in listings)
    return next(
        (url for url in listers if len(mates.intersection(listings[url].pages)) >= needed), None
    )


def _sizes(members: Mapping[str, list[str]]) -> Counter[str]:
    """The number of pages in each folder, at any depth."""
    sizes: Counter[str] = Counter()
    for folder, urls in members.items():
        while folder:
            sizes[folder] += len(urls)
            folder = _above(folder)
    return sizes


def _above(folder: str) -> str:
    return folder.rpartition("/")[0]


def _name(folder: str) -> str:
    return folder.rpartition("/")[2]
