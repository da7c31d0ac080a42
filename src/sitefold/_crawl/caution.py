"""Reasons not to open a link while logged in, when a wrong request could change the site."""

import re
from collections.abc import Sequence
from itertools import starmap

from sitefold._model.ledger import Ledger
from sitefold._model.links import LinkSign
from sitefold._model.urls import origin_of
from sitefold._software import actions
from sitefold._software.actions import path_of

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
_VARIANT_FOLDER = re.compile(r"/(?:[a-z]{2}(?:[-_]\w+)?|v?\*)/")


class Caution:
    """Each `of_` method returns a reason to skip a URL, or "". Known pages make it less strict."""

    def __init__(self, include: Sequence[str]) -> None:
        self._included = {word for text in include for word in re.findall(r"\w+", text.lower())}
        self._start_folders: set[str] = set()
        self._page_queries: set[tuple[str, frozenset[str]]] = set()
        self._numbered_pages: set[tuple[str, frozenset[str]]] = set()
        """URL shapes of known pages that end in a number, as /issues/12 does."""
        self._slug_folders: set[tuple[str, ...]] = set()
        """Where pages are named by an id and then their title, as in /topic/12/welcome."""
        self._first_after: Ledger[str] = Ledger()
        """For a path that ends with an id, the first name that a link put after it."""

    def add_start(self, url: str) -> None:
        """Allow the admin and account folders that a start URL names."""
        self._start_folders.update(map(str.lower, actions.names_in(url)))

    def learn(self, url: str) -> None:
        """Record a known page's URL, so that URLs of the same shape are trusted."""
        if "?" in url:
            self._page_queries.add(_query_shape(url))
        if _LAST_NUMBER.search(url):
            self._numbered_pages.add(_query_shape(_LAST_NUMBER.sub("0", url)))
        names = actions.names_in(url)
        if len(names) > 1 and actions.is_id(names[-2]):
            self._slug_folders.add(tuple(names[:-2]))

    def of_path(self, url: str, sign: LinkSign | None) -> str:
        last = _last_name(url)
        word = self._area(url) or _tool_prefix(url)
        if not word and actions.is_static(url) and not _logs_out(url):
            return ""
        if word := word or self._acting_word(url, sign):
            return self._unless_included(f"its path says {word}", word, last)
        is_command = sign is LinkSign.VERB and not ("-" in last or self._is_titled(url))
        return self._unless_included("its label may be a command", last) if is_command else ""

    def of_tool(self, satellite: str) -> str:
        """For a toolbar link that puts a word before its page's name, as /purge/Kiln does."""
        is_prefixed = "?" not in satellite and re.search(r"\w/\*/?$", satellite)
        if not is_prefixed or _VARIANT_FOLDER.match(satellite):
            return ""
        return self._unless_included("it may be a tool for the page", satellite)

    def of_acting_query(self, url: str) -> str:
        return self._unless_named("its query may be a command", url) if _query_may_act(url) else ""

    def of_query(self, url: str) -> str:
        is_known = "?" not in url or self._has_a_pages_query(url)
        return "" if is_known else self._unless_named("no known page has such a query", url)

    def _unless_named(self, why: str, url: str) -> str:
        return self._unless_included(why, *_query_shape(url)[1], _last_name(url))

    def _unless_included(self, why: str, *names: str) -> str:
        """--include overrides a doubt only by spelling out one of these words. "^/" does not."""
        words = re.findall(r"\w+", " ".join(names).lower())
        return why if self._included.isdisjoint(words) else ""

    def _is_titled(self, url: str) -> bool:
        """Whether a label such as "Add dark mode" is the title of the page at this address."""
        is_like_a_page = _query_shape(_LAST_NUMBER.sub("0", url)) in self._numbered_pages
        return is_like_a_page or actions.is_for_reading(url) or actions.names_a_wiki_page(url)

    def _area(self, url: str) -> str:
        """The segment that names an admin or account area, if any."""
        names = actions.names_in(url)
        for place, name in enumerate(names[: -1 if actions.is_static(url) else None]):
            is_area = _AREA.fullmatch(name) and name.lower() not in self._start_folders
            if is_area and not (_is_topic(url, names, place) or self._is_included(name)):
                return name
        return ""

    def _acting_word(self, url: str, sign: LinkSign | None) -> str:
        """The last segment, if it may be a command."""
        last = _last_name(url)
        is_slug = bool(last) and self._is_slug(actions.names_in(url))
        is_labelled = sign is LinkSign.COMMAND
        if _logs_out(url) or (is_labelled and actions.signs_out(last)):
            return last
        if actions.is_for_reading(url):
            return last if _is_tool_of_a_wiki(url, is_labelled) else ""
        if _opens_with_verb(last) and not _NEWS.search(path_of(url)):
            return last
        return "" if is_slug else actions.word_after_id(url)

    def _is_slug(self, names: list[str]) -> bool:
        """Whether /topic/12/WORD is the topic's title: the first word that is seen after its id."""
        if actions.is_id(names[-1]):
            names = [*names, ""]
        elif len(names) < 2 or not actions.is_id(names[-2]):
            return False
        first = self._first_after.setdefault("/".join(names[:-1]), names[-1])
        return first == names[-1] and tuple(names[:-2]) in self._slug_folders

    def _is_included(self, word: str) -> bool:
        return self._included.issuperset(re.findall(r"\w+", word.lower()))

    def _has_a_pages_query(self, url: str) -> bool:
        is_known = _query_shape(url) in self._page_queries
        return is_known or actions.names_a_wiki_page(url) or _query_only_reads(url)


def _is_topic(url: str, names: list[str], place: int) -> bool:
    """Whether a segment such as "billing" is the subject of a manual's or a wiki's page."""
    name = names[place]
    # A wiki has a page named Billing, but also an admin area of its own.
    is_page = name == names[-1] and "admin" not in name and actions.in_reading_folder(url)
    return ":" not in name and (is_page or _is_in_manual(url, names, place))


def _is_in_manual(url: str, names: list[str], place: int) -> bool:
    return actions.in_manual("/".join((origin_of(url), *names[:place], "")))


def _tool_prefix(url: str) -> str:
    """A command before a page's name, as in /_edit/Kiln, outside any manual."""
    names = actions.names_in(url)
    for place, name in enumerate(names[:-1]):
        if actions.is_command(name.strip("_+-~@")) and not _is_in_manual(url, names, place):
            return name
    return ""


def _is_tool_of_a_wiki(url: str, is_labelled: bool) -> bool:
    """As /wiki/Kiln/lock is. In a manual, the link's label must be a command too."""
    if actions.in_manual(url) and not is_labelled:
        return False
    return actions.may_be_command(_last_name(url)) and not actions.may_document_a_command(url)


def _query_only_reads(url: str) -> bool:
    """As in ?page=2 anywhere, or in viewtopic.php?t=12."""
    pairs = actions.pairs_in(url)
    if all(name in ("page", "paged") and value.isdigit() for name, value in pairs):
        return True
    script = _last_name(url) or "index"
    is_viewer = _READING_SCRIPT.fullmatch(script) or actions.is_for_reading(url)
    return bool(is_viewer) and all(_names_a_page(name, value) for name, value in pairs)


def _names_a_page(name: str, value: str) -> bool:
    return bool((_NAMING_PARAMETER.fullmatch(name) and value) or _READING_VALUE.fullmatch(value))


def _last_name(url: str) -> str:
    return "".join(actions.names_in(url)[-1:])


def _opens_with_verb(name: str) -> bool:
    """As "clear-cache" does. A longer name is a title."""
    opening, _, rest = actions.spaced(name).partition(" ")
    return actions.may_be_command(opening) and " " not in rest


def _query_shape(url: str) -> tuple[str, frozenset[str]]:
    """The path and the parameters' names. For a parameter such as `action`, its value too."""
    pairs = actions.pairs_in(url)
    return path_of(url), frozenset(
        f"{name}={value}" if actions.may_hold_command(name) else name for name, value in pairs
    )


def _logs_out(url: str) -> bool:
    """/logout and /logout.html do, on any host. /docs/logout and /auth/logout.html are pages."""
    is_deep_file = actions.is_static(url) and path_of(url).count("/") > 1
    is_page = is_deep_file or actions.in_reading_folder(url)
    return not is_page and actions.signs_out(_last_name(url))


def _query_may_act(url: str) -> bool:
    return not actions.names_a_wiki_page(url) and any(starmap(_may_act, actions.pairs_in(url)))


def _may_act(name: str, value: str) -> bool:
    """As in ?watch=topic, ?page=admin and ?page=delete_note. A longer value is a title."""
    words = actions.spaced(value).split()
    has_verb = len(words) <= 2 and any(map(actions.is_command, words))
    return has_verb or bool(_AREA.fullmatch(value)) or actions.may_be_command(actions.spaced(name))
