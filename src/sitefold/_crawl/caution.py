"""A crawl only reads: which links it must not follow, and which it doubts while logged in."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl

from sitefold._model.links import LinkSign
from sitefold._model.reasons import Reason
from sitefold._model.urls import target_of
from sitefold._software import actions

_AREA = re.compile(
    r"(?:[\w-]+[-_.])?admin(?:istrat(?:or|ion))?(?:[-_.]?(?:cp|panel|area))?|adm|(?:u|a|user|mod)cp"
    r"|back(?:end|office)|dashboard|(?:my[-_]?)?accounts?|konto|compte|cuenta|my|me|profile"
    r"|settings|preferences|manage(?:r|ment)?|moderat\w+|billing|cart|basket|checkout|sessions?"
    r"|notifications|inbox|o?auth2?|control[-_]?panel|special:.*",
    re.IGNORECASE,
)
_NAMING_PARAMETER = re.compile(
    r"\w*id|[pft]|n|title|name|slug|path|page[d]?|pg|start|offset|topic|thread|forum|board|post"
    r"|article|doc|cat(?:egory)?|section|chapter|lang(?:uage)?|locale|hl|v|version|option|space",
    re.IGNORECASE,
)
_READING_VALUE = re.compile(r"view|show|read|display|article|category|page|topic|thread|browse")
_READING_SCRIPT = re.compile(
    r"(?:view|show|read|display)\w*|index|default|doku|(?:pm)?wiki|(?:page|article|doc|document"
    r"|post|topic|thread|forum|note|item|product|issue|ticket|story|entry)s?|news|content|kb",
    re.IGNORECASE,
)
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

    def add_start(self, url: str) -> None:
        """Who starts in an area means to read it."""
        self._start_folders.update(map(str.lower, actions.names_in(_path(url))))

    def learn(self, url: str) -> None:
        """This is a page's address, so its query has the shape of one."""
        if self._has_credentials and "?" in url:
            self._page_queries.add(_query_shape(url))

    def of_listed(self, url: str, *, on_manual: bool) -> Held | None:
        """For a URL that a sitemap or a file names as a page."""
        why = actions.action_in(url) or (actions.leads_out(url) and not on_manual and "it logs out")
        return Held(Reason.ACTION, why) if why else None

    def of_link(self, url: str, sign: LinkSign | None, *, on_manual: bool) -> Held | None:
        is_bare = "?" not in url
        is_page = actions.is_static(url) or (is_bare and on_manual)
        if sign is None and is_page:
            return self.of_listed(url, on_manual=True)
        if held := self.of_listed(url, on_manual=on_manual and is_bare):
            return held
        is_reading = is_page or (is_bare and actions.is_for_reading(url))
        if sign is LinkSign.SIGN_OUT and actions.is_static(url) and actions.is_for_reading(url):
            return None
        if sign in (LinkSign.SIGN_OUT, LinkSign.CONFIRMED):
            return Held(Reason.ACTION, _BY_SIGN[sign])
        if sign and (
            sign is LinkSign.METHOD
            or (sign is LinkSign.CONTROL and not actions.is_static(url))
            or (sign is LinkSign.COMMAND and not (is_reading or _is_named_by_query(url)))
        ):
            return Held(Reason.ACTION, _BY_SIGN[sign], is_final=False)
        return None if is_page else self._doubt(url, sign)

    def of_redirect(self, asked: str, url: str) -> Reason | None:
        if actions.action_in(url) or (actions.leads_out(url) and not actions.leads_out(asked)):
            return Reason.ACTION
        doubt = self._has_credentials and not actions.is_static(url) and self._doubtful_word(url)
        return Reason.DOUBTFUL if doubt and doubt != self._doubtful_word(asked) else None

    def _doubt(self, url: str, sign: LinkSign | None) -> Held | None:
        if not self._has_credentials:
            return None
        last = "".join(actions.names_in(_path(url))[-1:])
        if word := self._doubtful_word(url):
            why = f"its path says {word}"
        elif "?" in url and not self._has_a_pages_query(url):
            word = " ".join(_query_shape(url)[1])
            why = "no known page has such a query"
        elif sign is LinkSign.VERB and not (actions.is_for_reading(url) or "-" in last):
            word, why = last, "its label may be a command"
        else:
            return None
        # A pattern that merely covers the link, as "^/" does, says nothing about it.
        if self._included.intersection(re.findall(r"\w+", f"{word} {last}".lower())):
            return None
        return Held(Reason.DOUBTFUL, why, is_final=False)

    def _doubtful_word(self, url: str) -> str:
        path = _path(url)
        names = actions.names_in(path)
        for name in filter(_AREA.fullmatch, names):
            is_read = ":" not in name and actions.is_for_reading(url, before=f"/{name}")
            if not (is_read or name.lower() in self._start_folders or self._is_included(name)):
                return name
        if actions.is_for_reading(url) or not names:
            return ""
        opening, _, rest = actions.spaced(names[-1]).partition(" ")
        is_command = actions.may_be_command(opening) and " " not in rest
        is_first = len(names) > 1 and actions.is_command(names[-2])
        word = (is_command and names[-1]) or (is_first and names[-2]) or actions.id_follower(path)
        return "" if self._is_included(word) else word

    def _is_included(self, word: str) -> bool:
        return self._included.issuperset(re.findall(r"\w+", word.lower()))

    def _has_a_pages_query(self, url: str) -> bool:
        pairs = parse_qsl(url.partition("?")[2], keep_blank_values=True)
        names = actions.names_in(_path(url))
        if any(_AREA.fullmatch(value) for _, value in pairs):
            return False
        if _query_shape(url) in self._page_queries:
            return True
        is_paged = all(name in ("page", "paged") and value.isdigit() for name, value in pairs)
        is_script = not names or _READING_SCRIPT.fullmatch(names[-1]) or actions.is_for_reading(url)
        return is_paged or (
            bool(is_script)
            and all(
                (_NAMING_PARAMETER.fullmatch(name) and value and not _is_verb(value))
                or _READING_VALUE.fullmatch(value)
                for name, value in pairs
            )
        )


def _path(url: str) -> str:
    return target_of(url).partition("?")[0]


def _query_shape(url: str) -> tuple[str, frozenset[str]]:
    """A parameter that does not name the page may choose what is done, so its value counts."""
    pairs = parse_qsl(url.partition("?")[2], keep_blank_values=True)
    return _path(url), frozenset(
        f"{name}={value}" if actions.may_hold_command(name) else name for name, value in pairs
    )


def _is_named_by_query(url: str) -> bool:
    """As a wiki's page on "Delete" is."""
    pairs = parse_qsl(url.partition("?")[2])
    return len(pairs) == 1 and pairs[0][0] in ("title", "id") and _is_verb(pairs[0][1])


def _is_verb(value: str) -> bool:
    return actions.is_command(value) or actions.signs_out(value)
