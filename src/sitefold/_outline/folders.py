"""The shape that URL paths give to the pages that nothing else places."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from functools import cached_property
from posixpath import commonpath
from urllib.parse import unquote

from sitefold._model.routes import route_as_path
from sitefold._outline.evidence import PageLists
from sitefold._outline.forest import MAX_DEPTH, ROOT, Forest, GroupLabel, Key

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
_INITIALS = frozenset({"api", "cli", "sdk", "faq", "http", "sql", "ui", "rfc"})


class Folders:
    """A folder is an address without scheme and last slash, such as "example.com/docs"."""

    def __init__(
        self, pages: Collection[str], home: str, listings: Mapping[str, PageLists]
    ) -> None:
        self._home = own_folder(home)
        self._members: dict[str, list[str]] = defaultdict(list)
        self._sizes: Counter[str] = Counter()
        for url in pages:
            folder = _above(own_folder(url))
            self._members[folder].append(url)
            while folder:
                self._sizes[folder] += 1
                folder = _above(folder)
        self._leads: dict[str, str] = {}
        for url in pages:
            is_named = "?" not in url or _WIKI_NAME.fullmatch(url.partition("?")[2])
            if is_named and (folder := own_folder(url)) in self._sizes:
                self._leads.setdefault(folder, url)
        for folder, members in self._members.items():
            is_open = folder not in self._leads and not self._is_top(folder)
            if is_open and (lead := _lists_most(members, listings)):
                self._leads[folder] = lead

    @cached_property
    def led(self) -> dict[str, str]:
        """The folder that a page is the front page of, by that page."""
        return {url: folder for folder, url in self._leads.items()}

    def lead_of(self, url: str) -> str | None:
        """The front page of the folder that a page lies in."""
        return self._leads.get(_above(own_folder(url)))

    def reach(self, url: str) -> str:
        """The folder whose pages a list on this page may claim."""
        return self.led.get(url) or _above(own_folder(url))

    def place_all(self, forest: Forest, pages: Iterable[str], posts: Container[str]) -> None:
        nodes = self._usual_parents(forest)
        for url in pages:
            if forest.parent(url) is None:
                top = self._place(forest, url, _above(self.led.get(url) or own_folder(url)), nodes)
                forest.place(top, _POSTS if top in posts else ROOT)

    def shared_parent(self, urls: Iterable[str]) -> Key:
        """The node of the deepest folder that holds all of `urls`."""
        folder = commonpath([self.reach(url) for url in urls])
        while not self._is_top(folder) and folder not in self._leads:
            if not _DATE_PART.fullmatch(_name(folder)):
                return self._label(folder)
            folder = _above(folder)
        return ROOT if self._is_top(folder) else self._leads[folder]

    def _usual_parents(self, forest: Forest) -> dict[str, Key]:
        """Where a folder without a front page has most of its pages already: the rest join them."""
        nodes: dict[str, Key] = {}
        for folder, members in self._members.items():
            if folder not in self._leads and not self._is_top(folder):
                parents = Counter(filter(None, map(forest.parent, members)))
                for parent, count in parents.most_common(1):
                    if parent != ROOT and 2 * count >= len(members):
                        nodes[folder] = parent
        return nodes

    def _place(self, forest: Forest, key: Key, folder: str, usual: dict[str, Key]) -> Key:
        """Put `key` in `folder`, and that in its own, until one has a place. Returns the last."""
        below = 1
        while not self._is_top(folder):
            parent = self._leads.get(folder) or usual.get(folder)
            is_group = self._sizes[folder] > below and not _DATE_PART.fullmatch(_name(folder))
            if parent is None and is_group:
                parent = self._label(folder)
            if parent is not None and forest.place(key, parent):
                if forest.parent(parent) is not None:
                    return parent
                key, below = parent, self._sizes[folder]
            folder = _above(folder)
        return key

    def _label(self, folder: str) -> GroupLabel:
        """Named after api in api/v1, if that is all that api holds."""
        while self._sizes[outer := _above(folder)] == self._sizes[folder] and not (
            self._is_top(outer) or outer in self._leads or _DATE_PART.fullmatch(_name(outer))
        ):
            folder = outer
        return GroupLabel(humanised(_name(folder)), folder)

    def _is_top(self, folder: str) -> bool:
        return not folder or f"{self._home}/".startswith(f"{folder}/")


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


def humanised(slug: str) -> str:
    words = re.sub(r"^\d+[-_.](?=[^\W\d])", "", unquote(slug)).replace("_", " ").replace("-", " ")
    title = " ".join(word.upper() if word in _INITIALS else word for word in words.split())
    return title[:1].upper() + title[1:] if title and "." not in title else slug


def _lists_most(members: list[str], listings: Mapping[str, PageLists]) -> str | None:
    """The first page that lists most of its folder, as a Javadoc package's summary does."""
    mates = set(members)
    needed = max(1, LEAD_SHARE * (len(members) - 1))
    listers = (url for url in members if url in listings)
    return next(
        (url for url in listers if len(mates.intersection(listings[url].pages)) >= needed), None
    )


def _above(folder: str) -> str:
    return folder.rpartition("/")[0]


def _name(folder: str) -> str:
    return folder.rpartition("/")[2]
