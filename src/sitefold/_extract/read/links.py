"""A page's links, with the signs that one could change the site, as delete or log out would."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import unquote

from turbohtml import Element

from sitefold._extract.addresses import Addresses
from sitefold._extract.read.head import Head
from sitefold._extract.tree import attribute, matches, strings
from sitefold._model.links import ACTING, LinkNotes, LinkSign, Login
from sitefold._model.urls import target_of
from sitefold._software import actions
from sitefold._software.known import KNOWN
from sitefold._software.logins import LOG_IN, LOG_IN_LABEL
from sitefold._software.record import Software

_LINKS = "a[href], area[href], frame[src]"
_CHANGING_METHODS = frozenset({"post", "put", "patch", "delete"})
_VERB_ATTRIBUTES = re.compile(r"(?:data-)?(?:hx|ic)-(?:post|put|patch|delete)|data-post-url")
_GUARD_ATTRIBUTES = re.compile(r".*(?:confirm|(?<!an)nonce|csrf).*")
_CONTROL_NAME = re.compile(
    r"(?i)(?:^|[\s_-])(?:btn|button|icon|actions?|toolbar|tools|controls?|contextual|dropdown"
    r"|user|usermenu|account|profile|personal|session|adminbar|danger)(?:$|[\s_-])"
)
_SIGN_IN = re.compile(rf"(?i)\W*(?:{LOG_IN_LABEL})(?:\s*(?:/|or)\s.{{1,12}})?\W*")
_SIGN_IN_ADDRESS = re.compile(rf"(?i)[/=:-](?:user)?{LOG_IN}(?:\.php|/)?(?:[?&]|$)")
_ICON = re.compile(r"\W*[^\w\s«»‹›<>←→]\W*|[xX]")
_OBJECT = re.compile(r"[\d?]|(?:/[^/]+){3}")
_NAMESPACE = re.compile(r"[^/=:]+:(?![/\d])")
_BARE = frozenset({"href", "class", "title", "id", "target", "accesskey", "aria-current"})
_REMEMBERED = 4096
_LONGEST_LABEL = 40
_CONTROL_DEPTH = 4
_SIGNS = (None, *LinkSign)
_WITH_TOOLS = tuple(software for software in KNOWN if software.tools)
_ANY_SIGN = ",".join(software.signs for software in _WITH_TOOLS if software.signs)
_UNKNOWN = Software("")


class PageLinks(NamedTuple):
    urls: tuple[str, ...] = ()
    notes: LinkNotes = LinkNotes()

    def placed(self, content: Element, *, is_marked: bool) -> LinkNotes:
        """The notes, once the page's content is chosen."""
        is_manual = is_marked and not self.notes.software
        if is_manual or not self.urls:
            return self.notes._replace(is_manual=is_manual)
        targets = {href.partition("#")[0] for href in strings(content, ".//a/@href")}
        places = tuple(place for place, url in enumerate(self.urls) if url in targets)
        return self.notes._replace(in_content=places)


def read_links(root: Element, head: Head) -> PageLinks:
    signs: dict[str, LinkSign | None] = {}
    login = Login.UNKNOWN
    for link, path, url in _distinct_links(root, head.addresses):
        if not path or (_is_plain_file(path) and _is_bare(link)):
            signs[url] = signs.get(url) and _combined(signs[url], None)
            continue
        by_words, shown = _read_words(url, _label(link))
        sign = _sign(link, by_words)
        if shown and login is not Login.ACTIVE:
            login = shown
        if url != head.addresses.page or sign is None:
            signs[url] = _combined(signs[url], sign) if url in signs else sign
    for url in head.links("next"):
        signs.setdefault(url, None)
    return PageLinks(tuple(signs), _notes(root, head, signs, login))


def _distinct_links(root: Element, addresses: Addresses) -> Iterator[tuple[Element, str, str]]:
    """Each link, with its href less the fragment, and its URL."""
    seen: set[str] = set()
    for link in root.select(_LINKS):
        href = link.attr("href") or link.attr("src") or ""
        path, _, fragment = href.partition("#")
        if addresses.has_routes and fragment.startswith(("/", "!")):
            path, fragment = href, ""
        # An index links to places on the same few pages thousands of times.
        if (fragment or not path) and path in seen:
            continue
        seen.add(path)
        if url := addresses.page_at(path):
            yield link, path, url


def _notes(root: Element, head: Head, signs: dict[str, LinkSign | None], login: Login) -> LinkNotes:
    software = _software(root, head)
    return LinkNotes(
        tuple((url, sign) for url, sign in signs.items() if sign),
        login=Login.ACTIVE if any(map(_signs_out, root.select("form"))) else login,
        software=software.name,
        is_listing=bool(software.listings and root.select_one(software.listings)),
        is_tool=bool(software.tool_pages and root.select_one(software.tool_pages)),
        tool_prefix=_tool_prefix(root, software),
    )


def _tool_prefix(root: Element, software: Software) -> str:
    link = root.select_one(software.tool_link) if software.tool_link else None
    address = "" if link is None else link.attr("href") or link.attr("value") or ""
    prefix = _NAMESPACE.search(unquote(address))
    return prefix[0] if prefix else ""


def _signs_out(form: Element) -> bool:
    buttons = form.select("button, input[type=submit]")
    labels = (_label(button) or attribute(button, "value") for button in buttons)
    return any(map(actions.signs_out, actions.names_in(attribute(form, "action"))[-1:])) or any(
        map(actions.is_sign_out_label, labels)
    )


@lru_cache(maxsize=_REMEMBERED)
def _is_plain_file(path: str) -> bool:
    """A link to an .html file is safe, whatever its words, unless its markup says otherwise."""
    return path.endswith(".html") and not actions.signs_out(path.rpartition("/")[2][:-5])


def _is_bare(link: Element) -> bool:
    return _BARE.issuperset(link.attrs)


def _label(element: Element) -> str:
    text = " ".join(element.text[: 10 * _LONGEST_LABEL].split())
    if not any(map(str.isalpha, text)):
        image = element.select_one("img[alt]")
        name = attribute(element, "aria-label") or attribute(element, "title")
        text = name or (attribute(image, "alt") if image is not None else text)
    return text[:_LONGEST_LABEL]


@lru_cache(maxsize=_REMEMBERED)
def _read_words(url: str, label: str) -> tuple[LinkSign | None, Login]:
    """What a link's URL and label suggest. Cached, since menus repeat on every page."""
    if actions.is_sign_out_label(label, url):
        is_real = actions.token_in(url) or not _may_be_about_logins(url)
        return LinkSign.SIGN_OUT, Login.ACTIVE if is_real else Login.UNKNOWN
    login = Login.OFFERED if _offers_login(url, label) else Login.UNKNOWN
    if sign := _command_sign(url, label):
        return sign, login
    if not actions.mentions_command(url[-40:]):
        return None, login
    if _ICON.fullmatch(label) and any(map(actions.may_be_command, actions.names_in(url)[-2:])):
        return LinkSign.TRIGGER, login
    # A label in an unknown language may say "log out".
    is_logout = actions.is_logout_url(url) and ("?" in url or label.count(" ") < 2)
    sign = LinkSign.DESCRIBED if any(map(str.isalpha, label)) else None
    return sign, Login.ACTIVE if is_logout else login


def _command_sign(url: str, label: str) -> LinkSign | None:
    if actions.is_command_label(label):
        if actions.is_command(label.strip("[]×✕ .")):
            return LinkSign.COMMAND
        # "Join" or "New" in a menu is a page, unless the URL names something to act on.
        return LinkSign.CONTROL if _OBJECT.search(target_of(url)) else LinkSign.VERB
    opening = label.partition(" ")[0].lower()
    is_in_url = actions.may_be_command(opening) and f"/{opening}/" in url
    return LinkSign.VERB if is_in_url or actions.is_command(opening) else None


def _markup_sign(link: Element) -> LinkSign | None:
    """From attributes such as `data-method="delete"` or `onclick="return confirm()"`."""
    names = link.attrs.keys()
    script = " ".join(attribute(link, name) for name in names if "click" in name).lower()
    methods = {attribute(link, name).lower() for name in names if name.endswith("method")}
    has_verb = any(map(_VERB_ATTRIBUTES.fullmatch, names))
    if methods & _CHANGING_METHODS or has_verb or ".submit(" in script:
        return LinkSign.METHOD
    is_guarded = "confirm" in script or any(map(_GUARD_ATTRIBUTES.fullmatch, names))
    return LinkSign.CONFIRMED if is_guarded else None


def _sign(link: Element, by_words: LinkSign | None) -> LinkSign | None:
    """`by_words` is what its words would mean if the link were a button or other control."""
    if by_words is LinkSign.SIGN_OUT and _is_control(link, or_in_header=True):
        return by_words
    if not _is_bare(link) and (by_markup := _markup_sign(link)):
        return by_markup
    is_nofollow = "nofollow" in attribute(link, "rel").lower().split()
    if by_words not in (LinkSign.SIGN_OUT, LinkSign.CONTROL, LinkSign.COMMAND):
        return LinkSign.NOFOLLOW if is_nofollow else by_words
    if is_nofollow:
        return LinkSign.TRIGGER
    if _is_control(link):
        return LinkSign.CONTROL
    return LinkSign.VERB if by_words is LinkSign.CONTROL else LinkSign.COMMAND


def _offers_login(url: str, label: str) -> bool:
    if _SIGN_IN.fullmatch(label) or _SIGN_IN_ADDRESS.search(url):
        return "?" in url or not _may_be_about_logins(url)
    return False


def _may_be_about_logins(url: str) -> bool:
    """Like /docs/auth/login.html. A site's real login is near the root, or has a query."""
    target = target_of(url)
    is_deep_file = actions.is_static(url) and target.count("/") > 1
    is_filed = actions.in_reading_folder(target) and "?" not in url
    return is_deep_file or is_filed or actions.names_a_wiki_page(url)


def _is_control(link: Element, *, or_in_header: bool = False) -> bool:
    if attribute(link, "role") == "button" or (or_in_header and link.closest("header")):
        return True
    for element in islice(chain([link], link.ancestors), _CONTROL_DEPTH):
        if not matches(element, ":not(body, main, article)"):
            break
        if _CONTROL_NAME.search(f"{attribute(element, 'class')} {attribute(element, 'id')}"):
            return True
    return False


def _combined(one: LinkSign | None, other: LinkSign | None) -> LinkSign | None:
    """Of two links to one URL, a plain one wins, unless the other is known to change the site."""
    weaker, stronger = sorted((one, other), key=_SIGNS.index)
    is_plain = weaker in (None, LinkSign.DESCRIBED)
    return weaker if is_plain and stronger not in ACTING else stronger


def _software(root: Element, head: Head) -> Software:
    generator = head.generator
    for software in _WITH_TOOLS:
        if software.generator and re.search(software.generator, generator, re.IGNORECASE):
            return software
    if root.select_one(_ANY_SIGN) is None:
        return _UNKNOWN
    return next(one for one in _WITH_TOOLS if one.signs and root.select_one(one.signs))
