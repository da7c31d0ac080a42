"""Guesses from a URL's spelling whether it names a page, a listing or a tool.

A guess may defer a request, or reorder and set aside a page. It never removes one.
"""

import re
from enum import IntEnum
from functools import lru_cache
from urllib.parse import unquote, unquote_plus

from sitefold._model.fingerprint import label_key
from sitefold._model.urls import origin_of, target_of
from sitefold._software import actions
from sitefold._software.indexes import GENERATED_PATH
from sitefold._software.logins import LOG_IN


class UrlKind(IntEnum):
    """From the most like a page to the least."""

    PAGE = 0
    PAGING = 1
    """A later page of a list, a thread or an article."""
    LISTING = 2
    """An archive, a category, a sorted or filtered list, or a generated index."""
    TOOL = 3
    """A search, a cart, a history, an old revision or a print view."""
    LOGIN = 4
    ACTION = 5
    """Opening it could change the site."""


_PAGE = "page|pages?_?(?:no|num|number|index)|paged|pg|seite|pagina|strona|cpage"
_OFFSET = r"(?:limit)?start|startwith|st|offset|skip|debut_\w+"
_ARCHIVE = (
    r"(?:\w+[-_])?tags?|tagged|labels?|taxonomy|term|authors?|archives?|archiv|schlagwort|users?|u"
    r"|etiquetas?|etiquette|auteur|autor|autore|members?|memberlist|profiles?|(?:\w+-)?categor\w+"
    r"|kategorien?|rubri\w+"
)
_TOOL = (
    "search(?:results)?|suche|recherche|buscar|cart|basket|checkout|wishlist|compare|preferences"
    r"|prefs|print(?:able|view|thread)?|raw|source|export\w*|feeds?|rss|atom|random|reply|newreply"
    "|attachments?|[a-z]{0,4}(?:timeline|history|diff)|activity|calendar|amp|posting|viewprofile"
    "|revisions?|blame|annotate|(?:recent_?)?changes|recent|backlinks?"
)
_LOGIN = rf"(?:wp-|user)?(?:{LOG_IN}|sign[_-]?up)|register|(?:lost|reset|forgot)?[_-]?password"
_FILTER = (
    r"(?:\w+[_-])?(?:sort|order|filter|facet|tag|author)\w*(?:\W.*)?|dir|direction|desc|asc|limit"
    r"|per_?page|page_?size|m|year|month|day|archives?|idx|group|cat(?:egory)?|(?:m[ia][nx]_?)?price"
)
_VIEW = (
    rf"{_TOOL}|oldid|difftype|rev\d?|old_?version|s|q|query|keywords?|highlight|hilit|format"
    r"|replyto\w*|quote|share|attachment\w+|layout|tmpl|skin|useskin|redirect|returnto"
)
_COMMAND = re.compile("action|act|a|do|op|cmd|task|template|view|tab|page|mode", re.I)
COMMIT = re.compile(r"[/=][0-9a-f]{40}(?:[0-9a-f]{24})?(?:[/?&;]|$)")
_END = r"(?:/index)?(?:\.\w+|/)?$"


def _table(*rows: tuple[UrlKind, str]) -> tuple[tuple[UrlKind, re.Pattern[str]], ...]:
    return tuple((kind, re.compile(pattern, re.I)) for kind, pattern in rows)


_IN_PATH = _table(
    (UrlKind.LOGIN, rf"/(?:{_LOGIN}){_END}"),
    (UrlKind.TOOL, rf"/_?(?:{_TOOL})(?:/\d+|/(?=.*\d)[0-9a-f]{{6,}})?{_END}"),
    (UrlKind.TOOL, r"/(?:special|file|image):|/all\.html$"),
    # Wikis put a sign before a tool's name, to keep it apart from pages: /+history/Kiln.
    (UrlKind.TOOL, rf"/[+_](?:{_TOOL}|meta|highlight)/"),
    (UrlKind.LISTING, rf"/\+?(?:{_ARCHIVE})(?:[/:][^/]+)?{_END}|/categor\w+/|/user(?:_talk)?:"),
    (UrlKind.LISTING, rf"/(?:19|20)\d\d(?:/\d\d?){{0,2}}{_END}"),
)
_PAGING_PATH = re.compile(
    rf"/(?:comment-)?(?:{_PAGE})[/:_-]?\d+{_END}|/index[_-]?\d+\.html?$", re.I
)
_IN_PARAMETER = _table(
    (UrlKind.PAGING, rf"(?:(?:\w+[_-])?(?:{_PAGE})|{_OFFSET})=\d+$"),
    (UrlKind.LOGIN, rf"(?:{_COMMAND.pattern})=(?:{_LOGIN})$"),
    (UrlKind.TOOL, rf"(?:{_VIEW})(?:=[^/]*)?$|(?:{_COMMAND.pattern})=(?:{_TOOL})$|\w+=special:"),
    (UrlKind.LISTING, rf"(?:{_FILTER})=|\w+=category:"),
)
# A segment of a path, or a parameter's value.
_PART = re.compile(r"(?<=[/=?])[^/?&;=]++(?!=)")
_NAMESPACE = re.compile(r"[^:/]+?(?::|%3A)")
_EXTENSION = re.compile(r"\.[a-z]\w{1,4}$", re.I)
_KNOWN_NAME = re.compile(f"{_ARCHIVE}|{_TOOL}|{_LOGIN}|{_PAGE}", re.I)


@lru_cache(maxsize=4096)
def kind_of(url: str) -> UrlKind:
    """Takes a normalised URL, or a path. A route, such as #/tags, is not read."""
    url = url if "://" in url else f"http://site/{url.removeprefix('/')}"
    url = url.partition("#")[0]
    if actions.action_in(url):
        return UrlKind.ACTION
    if GENERATED_PATH.search(url):
        return UrlKind.LISTING
    if COMMIT.search(url):
        return UrlKind.TOOL
    path, _, query = target_of(url).partition("?")
    path = unquote(path)
    unpaged = _PAGING_PATH.sub("/", path)
    in_path = (kind for kind, pattern in _IN_PATH if pattern.search(unpaged))
    paging = UrlKind.PAGE if unpaged == path else UrlKind.PAGING
    return max(paging, next(in_path, paging), *map(_kind_of_parameter, _parameters(query)))


def is_narrowed(url: str) -> bool:
    """Whether it asks for a later page of a list, or for the list sorted or filtered."""
    path, _, query = target_of(url).partition("?")
    pairs = (pair for pair in _parameters(query) if not pair.startswith("cat"))
    return bool(_PAGING_PATH.search(path)) or any(map(_kind_of_parameter, pairs))


def is_next_page(url: str, source: str) -> bool:
    """Whether a link only turns to another page of a list, whatever filters it carries.

    A command's link may carry a page number too, but that of `source`, or with an id to act on.
    """
    is_turned, here = False, _parameters(source.partition("?")[2])
    for pair in _parameters(url.partition("?")[2]):
        kind, (name, _, value) = _kind_of_parameter(pair), pair.partition("=")
        if actions.may_hold_command(unquote(name)) or (actions.is_id(value) and not kind):
            return False
        is_turned |= kind is UrlKind.PAGING and value not in ("0", "1") and pair not in here
    return is_turned


def pattern_of(url: str) -> str:
    """The path and query with stars for names and numbers, as in /wiki/*/history."""
    path, _, query = url.removeprefix(origin_of(url)).partition("?")
    names = path.split("/")
    is_deep = bool(query) or any(names[2:])
    path = "/".join(_starred(name, is_fixed=n == 1 and is_deep) for n, name in enumerate(names))
    pairs = _parameters(query)
    if filters := [pair for pair in pairs if _kind_of_parameter(pair) > UrlKind.PAGING]:
        # Filters combine without end, so one of them stands for all of its combinations.
        path = f"/{names[1]}*" if any(names[2:]) else path
        return f"{path}?*{min(map(_starred_pair, filters))}*".replace("**", "*")
    return path + (query and "?" + "&".join(map(_starred_pair, query.split("&"))))


def satellite_pattern(url: str, page: str, title: int) -> str:
    """The pattern of a URL that holds a page's name, as /edit/Kiln does of /wiki/Kiln, or "".

    `title` is the `label_key` of the page's title.
    """
    if "#" in url + page or not (names := _parts_naming(page, title, url)):
        return ""
    if kind_of(url) in (UrlKind.PAGING, UrlKind.LISTING):
        return ""
    theirs, ours = _PART.findall(target_of(page)), _PART.findall(target_of(url))
    # Without a word of its own, such as "edit", it is a sibling or a parent of the page.
    if names.union(theirs).issuperset(ours) and url.count("=") <= page.count("="):
        return ""
    same = names.union(theirs[1:] if theirs[:1] == ours[:1] else theirs)
    starred = _PART.sub(lambda p: "*" if p[0] in same or _has_digit(p[0]) else p[0], target_of(url))
    return re.sub(r"\*(?:/\*)+", "*", starred)


def _parts_naming(page: str, title: int, url: str) -> set[str]:
    """The segments and values of `url` that are the page's name or title."""
    name = _stem(max(_values(page), key=len, default=""))
    # /users/12 has nothing to do with /issues/12.
    name = "" if name.isdigit() and not url.startswith(page) else name
    parts = _PART.findall(target_of(url))
    return {part for part in parts if _stem(part) == name or _title_key(part) == title}


def _values(url: str) -> list[str]:
    """Candidates for the page's name: the values in its query, or else the end of its path."""
    path, _, query = target_of(url).partition("?")
    return _PART.findall(f"?{query}") or _PART.findall(path.removesuffix("index.html"))[-1:]


def _stem(part: str) -> str:
    return _EXTENSION.sub("", part)


@lru_cache(maxsize=256)
def _title_key(part: str) -> int:
    return label_key(unquote_plus(part))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _parameters(query: str) -> list[str]:
    return [pair for pair in re.split("[&;]", query) if pair]


def _kind_of_parameter(pair: str) -> UrlKind:
    pair = unquote(pair).removeprefix("@")
    return next((kind for kind, pattern in _IN_PARAMETER if pattern.match(pair)), UrlKind.PAGE)


def _starred(name: str, *, is_fixed: bool) -> str:
    stem = _stem(name)
    if namespace := _NAMESPACE.match(name):
        return f"{namespace[0]}*"
    is_word = _KNOWN_NAME.fullmatch(stem) or actions.may_be_command(stem)
    if not name or is_word or (is_fixed and not _has_digit(stem)):
        return name
    return "*" + name[len(stem) :]


def _starred_pair(pair: str) -> str:
    name, equals, value = pair.partition("=")
    if not equals:
        return re.sub(r"\d.*", "*", name)
    is_command = _COMMAND.fullmatch(name.removeprefix("@"))
    is_telling = is_command or (_NAMESPACE.match(value) and not re.match(_FILTER, name))
    return f"{name}={_starred(value, is_fixed=True) if is_telling else '*'}"
