"""What makes a link doubtful while logged in, when any reasonable doubt keeps it unopened."""

import re
from collections.abc import Sequence

from sitefold._model.ledger import Ledger
from sitefold._model.links import LinkSign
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
_VARIANT_FOLDER = re.compile(r"/(?:[a-z]{2}(?:[-_]\w+)?|v?\*)/")


class Caution:
    """Each `of_` method gives its doubt, or "". It learns from the URLs that are pages'."""

    def __init__(self, include: Sequence[str]) -> None:
        self._included = {word for text in include for word in re.findall(r"\w+", text.lower())}
        self._start_folders: set[str] = set()
        self._page_queries: set[tuple[str, frozenset[str]]] = set()
        self._numbered_pages: set[tuple[str, frozenset[str]]] = set()
        """The shapes in which pages differ by a number alone, as /issues/12 does."""
        self._slug_folders: set[tuple[str, ...]] = set()
        """Where pages are named by an id and then their title, as in /topic/12/welcome."""
        self._first_after: Ledger[str] = Ledger()
        """For a path that ends with an id, the first name that a link put after it."""

    def add_start(self, url: str) -> None:
        """Allow the admin and account folders that a start URL names."""
        self._start_folders.update(map(str.lower, actions.names_in(_path(url))))

    def learn(self, url: str) -> None:
        """This is a page's address, so its query and its path have the shape of one."""
        if "?" in url:
            self._page_queries.add(_query_shape(url))
        if _LAST_NUMBER.search(url):
            self._numbered_pages.add(_query_shape(_LAST_NUMBER.sub("0", url)))
        names = actions.names_in(_path(url))
        if len(names) > 1 and actions.is_id(names[-2]):
            self._slug_folders.add(tuple(names[:-2]))

    def of_path(self, url: str, sign: LinkSign | None) -> str:
        last = _last_name(url)
        if word := self._area(url) or self._tool_prefix(url):
            return self._unless_included(f"its path says {word}", word, last)
        if actions.is_static(url) and not _is_way_out(url):
            return ""
        if word := self._acting_word(url, sign):
            return self._unless_included(f"its path says {word}", word, last)
        is_command = sign is LinkSign.VERB and not ("-" in last or self._is_titled(url))
        return self._unless_included("its label may be a command", last) if is_command else ""

    def of_tool(self, url: str, satellite: str) -> str:
        """For a link around the content that puts a word before the page's own name."""
        is_prefixed = "?" not in satellite and re.search(r"\w/\*/?$", satellite)
        if not is_prefixed or _VARIANT_FOLDER.match(satellite):
            return ""
        return self._unless_included("it may be a tool for the page", satellite)

    def of_acting_query(self, url: str) -> str:
        why = "its query may be a command"
        return self._unless_named(why, url) if "?" in url and _query_may_act(url) else ""

    def of_query(self, url: str) -> str:
        is_known = "?" not in url or self._has_a_pages_query(url)
        return "" if is_known else self._unless_named("no known page has such a query", url)

    def _unless_named(self, why: str, url: str) -> str:
        return self._unless_included(why, *_query_shape(url)[1], _last_name(url))

    def _unless_included(self, why: str, *names: str) -> str:
        """A pattern that merely covers the link, as "^/" does, says nothing about it."""
        words = re.findall(r"\w+", " ".join(names).lower())
        return why if self._included.isdisjoint(words) else ""

    def _is_titled(self, url: str) -> bool:
        """Whether a label such as "Add dark mode" is the title of the page at this address."""
        is_like_a_page = _query_shape(_LAST_NUMBER.sub("0", url)) in self._numbered_pages
        return is_like_a_page or actions.is_for_reading(url) or actions.names_a_wiki_page(url)

    def _area(self, url: str) -> str:
        names = actions.names_in(_path(url))
        for place, name in enumerate(names[: -1 if actions.is_static(url) else None]):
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

    def _tool_prefix(self, url: str) -> str:
        """A command before a page's name, as in /_edit/Kiln, outside any manual."""
        names = actions.names_in(_path(url))
        for place, name in enumerate(names[:-1]):
            above = "/".join((origin_of(url), *names[:place], ""))
            if actions.is_command(name.strip("_+-~@")) and not actions.in_manual(above):
                return name
        return ""

    def _acting_word(self, url: str, sign: LinkSign | None) -> str:
        path, last = _path(url), _last_name(url)
        is_slug = bool(last) and self._is_slug(actions.names_in(path))
        is_command = sign is LinkSign.COMMAND
        if _is_way_out(url) or (is_command and actions.signs_out(last)):
            return last
        if actions.is_for_reading(url):
            may_act = is_command or not actions.in_manual(url)
            is_tool = may_act and not actions.may_name_pages_for_commands(path)
            return last if is_tool and actions.may_be_command(last) else ""
        if _opens_with_verb(last) and not _NEWS.search(path):
            return last
        return "" if is_slug else actions.id_follower(path)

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


def _last_name(url: str) -> str:
    return "".join(actions.names_in(_path(url))[-1:])


def _opens_with_verb(name: str) -> bool:
    """As "clear-cache" does. A longer name is a title."""
    opening, _, rest = actions.spaced(name).partition(" ")
    return actions.may_be_command(opening) and " " not in rest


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
