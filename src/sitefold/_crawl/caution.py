"""A crawl only reads: which links it must not follow, and which it doubts while logged in."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sitefold._model.ledger import Ledger
from sitefold._model.links import LinkSign
from sitefold._model.reasons import Reason
from sitefold._model.urls import origin_of, target_of
from sitefold._software import actions

_AREA = re.compile(
    r"(?:[\w-]+[-_.])?admin(?:istrat(?:or|ion))?(?:[-_.]?(?:cp|panel|area))?|adm|(?:u|a|user|mod)cp"
    r"|back(?:end|office)|dashboard|(?:my[-_]?)?accounts?|konto|compte|cuenta|my|me|profile"
    r"|settings|preferences|manage(?:r|ment)?|moderat\w+|billing|cart|basket|checkout|sessions?"
    r"|notifications|inbox|o?auth2?|control[-_]?panel|special:.*",
    re.IGNORECASE,
)
_NAMING_PARAMETER = re.compile(
    r"\w*id|id_\w+|[pft]|n|title|name|slug|path|page[d]?|pg|start|offset|topic|thread|forum|board"
    r"|post|article|doc|cat(?:egory)?|section|chapter|lang(?:uage)?|locale|hl|v|version|option"
    r"|space",
    re.IGNORECASE,
)
_READING_VALUE = re.compile(
    r"(?:\w+/)?(?:view|show|read|display|browse|article|category|page|topic|thread|product|cms"
    r"|information)|node/\d+"
)
_READING_SCRIPT = re.compile(
    r"(?:view|show|read|display)\w*|\w+(?:view|display)|(?:\w+-)?index|default|doku|(?:pm)?wiki"
    r"|(?:page|article|doc|document|post|topic|thread|forum|note|item|product|issue|ticket|story"
    r"|entry)s?|news|content|kb",
    re.IGNORECASE,
)
_NEWS = re.compile(r"/(?:new-|(?:19|20)\d\d/(?:\d\d/){1,2})[^/]+/?$")
_LAST_NUMBER = re.compile(r"\d+(?=/?$)")
_BY_SIGN = {
    LinkSign.METHOD: "a script sends it as a form",
    LinkSign.CONFIRMED: "it asks for confirmation, or carries a token",
    LinkSign.SIGN_OUT: "it logs out",
    LinkSign.CONTROL: "it is a button that gives a command",
    LinkSign.COMMAND: "its label is a command",
}


class Held(NamedTuple):
    """Why a URL is not requested."""

    reason: Reason
    detail: str = ""
    is_final: bool = True
    """False if another link to it, or a sitemap, may yet show it to be a page."""


class Caution:
    def __init__(self, include: Sequence[str], *, has_credentials: bool) -> None:
        self._included = {word for text in include for word in re.findall(r"\w+", text.lower())}
        self._has_credentials = has_credentials
        self._start_folders: set[str] = set()
        self._page_queries: set[tuple[str, frozenset[str]]] = set()
        self._numbered_pages: set[tuple[str, frozenset[str]]] = set()
        """The shapes in which pages differ by a number alone, as /issues/12 does."""
        self._slug_folders: set[tuple[str, ...]] = set()
        """Where pages are named by an id and then their title, as in /topic/12/welcome."""
        self._first_after: Ledger[str] = Ledger()
        """For a path that ends with an id, the first name that a link put after it."""

    def add_start(self, url: str) -> None:
        """Who starts in an area means to read it."""
        self._start_folders.update(map(str.lower, actions.names_in(_path(url))))

    def learn(self, url: str) -> None:
        """This is a page's address, so its query and its path have the shape of one."""
        if not self._has_credentials:
            return
        if "?" in url:
            self._page_queries.add(_query_shape(url))
        if _LAST_NUMBER.search(url):
            self._numbered_pages.add(_query_shape(_LAST_NUMBER.sub("0", url)))
        names = actions.names_in(_path(url))
        if len(names) > 1 and actions.is_id(names[-2]):
            self._slug_folders.add(tuple(names[:-2]))

    def of_listed(self, url: str, *, on_manual: bool) -> Held | None:
        """For a URL that a sitemap or a file names as a page."""
        why = actions.action_in(url) or (actions.leads_out(url) and not on_manual and "it logs out")
        return Held(Reason.ACTION, why) if why else None

    def of_link(self, url: str, sign: LinkSign | None, *, on_manual: bool) -> Held | None:
        is_bare = "?" not in url
        is_page = (is_bare and on_manual) or (actions.is_static(url) and not self._is_private(url))
        if sign is None and is_page:
            return self.of_listed(url, on_manual=True)
        if held := self.of_listed(url, on_manual=on_manual and is_bare):
            return held
        is_reading = is_page or (is_bare and actions.is_document(url))
        if sign is LinkSign.SIGN_OUT and actions.is_static(url) and actions.is_for_reading(url):
            return None
        if sign in (LinkSign.SIGN_OUT, LinkSign.CONFIRMED):
            return Held(Reason.ACTION, _BY_SIGN[sign])
        if sign and (
            sign is LinkSign.METHOD
            or (sign is LinkSign.CONTROL and not actions.is_static(url))
            or (sign is LinkSign.COMMAND and not (is_reading or actions.names_a_wiki_page(url)))
        ):
            return Held(Reason.ACTION, _BY_SIGN[sign], is_final=False)
        return None if is_page else self._doubt(url, sign)

    def of_redirect(self, asked: str, url: str) -> Reason | None:
        if actions.action_in(url) or (actions.leads_out(url) and not actions.leads_out(asked)):
            return Reason.ACTION
        is_checked = self._is_private(url) if actions.is_static(url) else self._has_credentials
        if is_checked and _query_may_act(url) and not _query_may_act(asked):
            return Reason.DOUBTFUL
        doubt = is_checked and self._doubtful_word(url)
        return Reason.DOUBTFUL if doubt and doubt != self._doubtful_word(asked) else None

    def _doubt(self, url: str, sign: LinkSign | None) -> Held | None:
        if not self._has_credentials:
            return None
        last = "".join(actions.names_in(_path(url))[-1:])
        if word := self._doubtful_word(url, sign):
            why = f"its path says {word}"
        elif "?" in url and not self._has_a_pages_query(url):
            word = " ".join(_query_shape(url)[1])
            why = "no known page has such a query"
        elif sign is LinkSign.VERB and not ("-" in last or self._is_titled(url)):
            word, why = last, "its label may be a command"
        else:
            return None
        # A pattern that merely covers the link, as "^/" does, says nothing about it.
        if self._included.intersection(re.findall(r"\w+", f"{word} {last}".lower())):
            return None
        return Held(Reason.DOUBTFUL, why, is_final=False)

    def _is_titled(self, url: str) -> bool:
        """Whether a label such as "Add dark mode" is the title of the page at this address."""
        is_like_a_page = _query_shape(_LAST_NUMBER.sub("0", url)) in self._numbered_pages
        return is_like_a_page or actions.is_for_reading(url) or actions.names_a_wiki_page(url)

    def _is_private(self, url: str) -> bool:
        """For an address that ends like a file, which a program's may do too."""
        folder = url.rpartition("/")[0] + "/"
        return self._has_credentials and bool(self._area(folder) or _is_way_out(url))

    def _area(self, url: str) -> str:
        names = actions.names_in(_path(url))
        for place, name in enumerate(names):
            if not _AREA.fullmatch(name) or name.lower() in self._start_folders:
                continue
            above = "/".join((origin_of(url), *names[:place], ""))
            # A wiki has a page named Billing, and an admin area of its own.
            is_topic = name == names[-1] and "admin" not in name
            is_read = actions.in_manual(above) or (
                is_topic and actions.in_reading_folder(_path(url))
            )
            if not ((is_read and ":" not in name) or self._is_included(name)):
                return name
        return ""

    def _doubtful_word(self, url: str, sign: LinkSign | None = None) -> str:
        path = _path(url)
        names = actions.names_in(path)
        if area := self._area(url):
            return area
        if not names:
            return ""
        opening, _, rest = actions.spaced(names[-1]).partition(" ")
        is_slug = self._is_slug(names)
        if _is_way_out(url) or (sign is LinkSign.COMMAND and actions.signs_out(names[-1])):
            word = names[-1]
        elif actions.is_for_reading(url):
            may_act = sign is LinkSign.COMMAND or not actions.in_manual(url)
            is_tool = may_act and not actions.may_name_pages_for_commands(path)
            word = names[-1] if is_tool and actions.may_be_command(names[-1]) else ""
        elif actions.may_be_command(opening) and " " not in rest and not _NEWS.search(path):
            word = names[-1]
        elif len(names) > 1 and actions.is_command(names[-2]):
            word = names[-2]
        else:
            word = "" if is_slug else actions.id_follower(path)
        return "" if self._is_included(word) else word

    def _is_slug(self, names: list[str]) -> bool:
        """A thing has one title, and the link that bears it comes before the commands on it."""
        if actions.is_id(names[-1]):
            names = [*names, ""]
        elif len(names) < 2 or not actions.is_id(names[-2]):
            return False
        first = self._first_after.setdefault("/".join(names[:-1]), names[-1])
        return first == names[-1] and tuple(names[:-2]) in self._slug_folders

    def _is_included(self, word: str) -> bool:
        return self._included.issuperset(re.findall(r"\w+", word.lower()))

    def _has_a_pages_query(self, url: str) -> bool:
        if actions.names_a_wiki_page(url):
            return True
        pairs = actions.pairs_in(url.partition("?")[2])
        names = actions.names_in(_path(url))
        if _query_may_act(url):
            return False
        if _query_shape(url) in self._page_queries:
            return True
        is_paged = all(name in ("page", "paged") and value.isdigit() for name, value in pairs)
        is_script = not names or _READING_SCRIPT.fullmatch(names[-1]) or actions.is_for_reading(url)
        return is_paged or (
            bool(is_script)
            and all(
                (_NAMING_PARAMETER.fullmatch(name) and value) or _READING_VALUE.fullmatch(value)
                for name, value in pairs
            )
        )


def _path(url: str) -> str:
    return target_of(url).partition("?")[0]


def _query_shape(url: str) -> tuple[str, frozenset[str]]:
    """A parameter that does not name the page may choose what is done, so its value counts."""
    pairs = actions.pairs_in(url.partition("?")[2])
    return _path(url), frozenset(
        f"{name}={value}" if actions.may_hold_command(name) else name for name, value in pairs
    )


def _is_way_out(url: str) -> bool:
    """A host's name or a suffix does not make /logout a page, as a manual's folder does."""
    path = _path(url)
    is_filed = actions.in_reading_folder(path) or (actions.is_static(url) and path.count("/") > 1)
    return not is_filed and any(map(actions.signs_out, actions.names_in(path)[-1:]))


def _query_may_act(url: str) -> bool:
    pairs = [] if actions.names_a_wiki_page(url) else actions.pairs_in(url.partition("?")[2])
    return any(_AREA.fullmatch(value) or _may_act(name, value) for name, value in pairs)


def _may_act(name: str, value: str) -> bool:
    """As in ?watch=topic and ?page=delete_note. A longer value is a title."""
    words = actions.spaced(value).split()
    has_verb = len(words) <= 2 and any(map(actions.is_command, words))
    return has_verb or actions.may_be_command(actions.spaced(name))
