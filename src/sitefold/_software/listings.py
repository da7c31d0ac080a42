"""How web software spells the addresses of listings: pages that only show other pages, or tools.

An address is no more than a hint. Except for a tool, the page's words decide.
"""

import re
from enum import IntEnum
from functools import lru_cache
from urllib.parse import unquote

from sitefold._model.urls import origin_of, target_of
from sitefold._software.actions import (
    in_manual,
    is_for_reading,
    is_id,
    is_static,
    may_be_command,
    names_in,
)


class Hint(IntEnum):
    NONE = 0
    PAGING = 1
    """A later page, of a list or else of a thread or an article."""
    LISTING = 2
    TOOL = 3
    """Never a page, whatever it says: a page's history, what it once said, or a login form."""


_PAGE_WORDS = "page|pages?_?(?:no|num|number|index)|paged|pg|seite|pagina|strona|c?page"
_PAGING_PARAMETER = re.compile(
    rf"(?:\w+[_-])?(?:{_PAGE_WORDS})|(?:limit)?start|st|offset|skip|first|debut_\w+", re.I
)
_PAGING_PATH = re.compile(
    rf"(?:/(?:comment-)?(?:{_PAGE_WORDS})[/:_-]?\d+/?|(?<=/)index[_-]?\d+\.html?)$", re.I
)
_REVISION_PARAMETER = re.compile(r"(?:oldid|diff|difftype|rev\d?|revision|old_?version)=.+", re.I)
_REVISIONS = "[a-z]{0,4}(?:history|diff)|revisions?|blame|annotate|recent_?changes|backlinks?"
_LISTING_PARAMETER = re.compile(
    r"(?:\w+[_-])?(?:sort|order|filter|facet|tag|author|print|search)\w*(?:\W.*)?"
    r"|dir|direction|desc|asc|limit|per_?page|page_?size|q|s|query|keywords?|highlight|hilit|m"
    r"|year|month|day|archives?|feed|format|raw|replyto\w*|quote|share|attachment\w*|idx|group"
    r"|(?:min|max)_?price|price|layout|tmpl|skin|useskin|redirect|returnto|amp",
    re.I,
)
# Some sites call every page up with one of these, the one on their history too.
_CHOOSERS = ("view", "tab", "page", "mode")
_COMMAND_PARAMETER = re.compile(f"action|act|a|do|op|cmd|task|template|{'|'.join(_CHOOSERS)}", re.I)
_ARCHIVES = (
    "tags?|tagged|labels?|taxonomy|authors?|archives?|archiv|schlagwort|etiquetas?|etiquette"
    "|auteur|autor|autore|users?|u|members?|memberlist|profiles?|people"
)
_TOOLS = (
    "search|suche|recherche|buscar|results|cart|basket|checkout|wishlist|compare|preferences|prefs"
    "|log-?in|sign-?in|register|sign-?up|password[\\w-]*|print|printable|printview|printthread|raw"
    "|source|export\\w*|feeds?|rss|atom|random|reply|attachments?|[a-z]{0,4}timeline|activity|calendar|amp"
    "|media|reviews|comments|posting|viewprofile|newreply|changes|recent|info"
)
_FORMS = ("add", "edit", "new", "create")
_ARCHIVE_NAME = re.compile(_ARCHIVES, re.I)
_LISTING_NAME = re.compile(f"{_ARCHIVES}|{_TOOLS}|{_REVISIONS}|categories", re.I)
_TOOL_COMMAND = re.compile(f"{_REVISIONS}|export|log-?in|register", re.I)
_TOOL_NAMESPACE = re.compile(r"(?:special|file|image|user|user[_ ]talk):", re.I)
_DATE_ARCHIVE = re.compile(r"/(?:19|20)\d\d(?:/(?:0?\d|1[0-2])(?:/[0-3]?\d)?)?/?(?:index\.html)?$")
_MONTH = re.compile(r"[/=](?:19|20)\d\d[/-]?(?:0[1-9]|1[0-2])/?(?:index\.html)?$")
_ARCHIVED_POST = re.compile(r"/archives?/(?!(?:19|20)\d\d(?:-?\d\d)?\b)\d+(?:/|\.html)?$")
_CATEGORY = re.compile(r"/(?:categor\w+|kategorien?|rubri\w+)[/:]|[?&]cat(?:egory)?=", re.I)
_NAMESPACE = re.compile(r"[^:/]+?(?::|%3A)")
_NAME_BREAK = re.compile(r"[/?&=]")
_FORM = re.compile(r"/(?:log|sign)[_-]?(?:in|on|up)(?:\.\w+|/)?\?|/prefs(?:/|$)", re.I)
_EXTENSION = re.compile(r"\.[a-z]\w{1,4}$", re.I)


@lru_cache(maxsize=1024)
def hint_of(url: str) -> Hint:
    if _FORM.search(url) and ("?" in url or not in_manual(url)):
        return Hint.TOOL
    path, _, query = target_of(url).partition("?")
    unpaged = _PAGING_PATH.sub("/", path)
    hints = [Hint.NONE if unpaged == path else Hint.PAGING]
    names = names_in(unpaged.removesuffix("index.html"))
    if not _ARCHIVED_POST.search(unpaged) and (
        _DATE_ARCHIVE.search(unpaged)
        or any(map(_LISTING_NAME.fullmatch, names[-1:]))
        or any(map(_ARCHIVE_NAME.fullmatch, names[-2:-1]))
        or any(map(_TOOL_NAMESPACE.match, names))
        or (len(names) > 1 and is_id(names[-1]) and _LISTING_NAME.fullmatch(names[-2]))
        or (len(names) > 1 and names[-1] in _FORMS and not is_for_reading(url))
        or names[-3:-1] == ["taxonomy", "term"]
    ):
        hints.append(Hint.LISTING)
    return max(hints + [_hint_in(pair) for pair in query.replace(";", "&").split("&") if pair])


def _hint_in(pair: str) -> Hint:
    name, _, value = unquote(pair).removeprefix("@").partition("=")
    if _PAGING_PARAMETER.fullmatch(name) and value.isdigit():
        return Hint.PAGING
    if _REVISION_PARAMETER.fullmatch(pair):
        return Hint.TOOL
    if _COMMAND_PARAMETER.fullmatch(name) and _LISTING_NAME.fullmatch(value):
        return Hint.TOOL if name not in _CHOOSERS and _TOOL_COMMAND.match(value) else Hint.LISTING
    if name == "q" and "/" in value:
        return hint_of(f"http://site/{value}")
    is_listing = _LISTING_PARAMETER.fullmatch(name) or _TOOL_NAMESPACE.match(value)
    return Hint.LISTING if is_listing else Hint.NONE


def is_category(url: str) -> bool:
    return _CATEGORY.search(target_of(url)) is not None


def is_monthly_archive(url: str) -> bool:
    return _MONTH.search(url) is not None


def is_tab_of(url: str, page: str) -> bool:
    """Whether another script is given the name of the page, as /log?id=Kiln is of /wiki/Kiln."""
    if not page or hint_of(page) or is_static(url) or url.startswith(page.removesuffix("/") + "/"):
        return False
    ours, theirs = (_NAME_BREAK.split(target_of(one).strip("/")) for one in (url, page))
    # A small number names many things.
    is_name = len(theirs) > 1 and (len(theirs[-1]) > 3 or not theirs[-1].isdigit())
    return is_name and ours[0] != theirs[0] and theirs[-1] in ours[1:]


def unpaged(url: str) -> str:
    """The address without all that hints at a listing in its query, and without a page number."""
    path, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not _hint_in(pair))
    return _PAGING_PATH.sub("/", path) + (kept and f"?{kept}")


def shape_of(url: str, *, keep_last: bool = False) -> str:
    """The path and query with a star for all that differs between links of one kind."""
    path, _, query = url.removeprefix(origin_of(url)).partition("?")
    names = path.split("/")
    last = max((place for place, name in enumerate(names) if name), default=0)
    for place, name in enumerate(names):
        is_fixed = (place == 1 and (last > 1 or query)) or (keep_last and place == last)
        names[place] = _starred(name, is_fixed=bool(is_fixed))
    pairs = [pair for pair in query.split("&") if pair]
    if hinted := [pair for pair in pairs if _hint_in(pair) > Hint.PAGING]:
        # Filters combine without end, so one of them stands for all of its combinations.
        return f"{'/'.join(names)}?*{min(map(_starred_pair, hinted))}*".replace("**", "*")
    return "/".join(names) + (query and "?" + "&".join(map(_starred_pair, pairs)))


def _starred(name: str, *, is_fixed: bool) -> str:
    stem = _EXTENSION.sub("", name)
    if namespace := _NAMESPACE.match(name):
        return f"{namespace[0]}*"
    is_known = not name or _LISTING_NAME.fullmatch(stem) or may_be_command(stem)
    if is_known or (is_fixed and not any(map(str.isdigit, stem))):
        return name
    return "*" + name[len(stem) :]


def _starred_pair(pair: str) -> str:
    name, equals, value = pair.partition("=")
    if not equals:
        return re.sub(r"\d.*", "*", name)
    is_telling = _COMMAND_PARAMETER.fullmatch(name.removeprefix("@")) or (
        ":" in unquote(value) and not _LISTING_PARAMETER.fullmatch(name)
    )
    return f"{name}={_starred(value, is_fixed=True) if is_telling else '*'}"
