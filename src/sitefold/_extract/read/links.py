"""Where a page's links lead, and the signs that one of them acts or is not to be followed."""

import re
from typing import NamedTuple

from turbohtml import Element

from sitefold._extract.read.head import Head
from sitefold._extract.tree import attribute, strings
from sitefold._model.links import ACTING, LinkNotes, LinkSign, Login
from sitefold._software import actions
from sitefold._software.known import KNOWN
from sitefold._software.record import Software

_LINKS = "a[href], area[href], frame[src]"
_METHODS = ("data-method", "data-turbo-method", "data-ajax-method", "data-http-method")
_VERB_ATTRIBUTES = re.compile(r"(?:data-)?(?:hx|ic)-(?:post|put|patch|delete)|data-post-url")
_GUARD_ATTRIBUTES = re.compile(r".*(?:confirm|nonce|csrf).*")
_CONTROL_NAME = re.compile(
    r"(?i)(?:^|[\s_-])(?:btn|button|icon|actions?|toolbar|tools|controls?|contextual|dropdown"
    r"|user|usermenu|account|profile|personal|session|adminbar|danger)(?:$|[\s_-])"
)
_SIGN_IN = re.compile(
    r"(?i)\W*(?:(?:log|sign)[ -]?(?:in|on)|anmelden|einloggen|inloggen|(?:se )?connect?(?:er|xion)"
    r"|connexion|iniciar sesión|entrar|accedi|zaloguj(?: się)?|войти|вход"
    r"|ログイン|登录|登入|로그인)(?:\s*(?:/|or)\s.{1,12})?\W*"
)
_SIGN_IN_ADDRESS = re.compile(r"(?i)[/=:-](?:user)?(?:log|sign)[_-]?in(?:\.php|/)?(?:[?&]|$)")
_BARE = frozenset({"href", "class", "title"})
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
    for link in root.select(_LINKS):
        href = link.attr("href") or link.attr("src") or ""
        if not (url := head.addresses.resolve(href)):
            continue
        sign = None
        if _is_worth_a_look(link, href, is_new=url not in signs):
            label = _label(link)
            sign = _sign(link, url, label)
            if _ends_login(url, label, sign):
                login = Login.ACTIVE
            elif not login and _offers_login(url, label):
                login = Login.OFFERED
        if url != head.addresses.page or sign is None:
            signs[url] = _combined(signs[url], sign) if url in signs else sign
    for url in head.links("next"):
        signs.setdefault(url, None)
    if any(actions.is_sign_out_label(_label(button)) for button in root.select("form button")):
        login = Login.ACTIVE
    noted = tuple((url, sign) for url, sign in signs.items() if sign)
    software = _software(root, head)
    is_listing = bool(software.listings and root.select_one(software.listings))
    notes = LinkNotes(noted, login=login, software=software.name, is_listing=is_listing)
    return PageLinks(tuple(signs), notes)


def _is_worth_a_look(link: Element, href: str, *, is_new: bool) -> bool:
    """Nearly all links of a manual are bare ones to a static page, or to a place on one."""
    path, _, fragment = href.partition("#")
    if not path or (fragment and not is_new):
        return False
    if not path.endswith(".html"):
        return True
    is_bare = _BARE.issuperset(link.attrs)
    return not is_bare or actions.mentions_command(path.rpartition("/")[2])


def _label(element: Element) -> str:
    text = " ".join(element.text[: 10 * _LONGEST_LABEL].split())
    if not any(map(str.isalpha, text)):
        text = attribute(element, "aria-label") or attribute(element, "title")
    if not text and (image := element.select_one("img[alt]")):
        text = attribute(image, "alt")
    return text[:_LONGEST_LABEL]


def _sign(link: Element, url: str, label: str) -> LinkSign | None:
    if actions.is_sign_out_label(label) and _is_control(link, or_in_header=True):
        return LinkSign.SIGN_OUT
    names, script = link.attrs.keys(), attribute(link, "onclick").lower()
    if (
        any(attribute(link, name).lower() not in ("", "get") for name in _METHODS if name in names)
        or any(map(_VERB_ATTRIBUTES.fullmatch, names))
        or ".submit(" in script
    ):
        return LinkSign.METHOD
    if "confirm" in script or any(map(_GUARD_ATTRIBUTES.fullmatch, names)):
        return LinkSign.CONFIRMED
    is_nofollow = "nofollow" in attribute(link, "rel").lower().split()
    is_command = actions.is_command(label) or actions.is_sign_out_label(label)
    if is_command or actions.is_command_label(label):
        if is_nofollow or _is_control(link):
            return LinkSign.CONTROL
        return LinkSign.COMMAND if is_command else LinkSign.VERB
    if is_nofollow:
        return LinkSign.NOFOLLOW
    if actions.is_command(label.partition(" ")[0]):
        return LinkSign.VERB
    return LinkSign.DESCRIBED if label and actions.mentions_command(url[-40:]) else None


def _ends_login(url: str, label: str, sign: LinkSign | None) -> bool:
    if actions.is_sign_out_label(label):
        return bool(actions.token_in(url)) or not actions.is_document(url)
    return sign is not LinkSign.DESCRIBED and actions.leads_out(url)


def _offers_login(url: str, label: str) -> bool:
    if _SIGN_IN.fullmatch(label) or _SIGN_IN_ADDRESS.search(url):
        return "?" in url or not actions.is_document(url)
    return False


def _is_control(link: Element, *, or_in_header: bool = False) -> bool:
    if attribute(link, "role") == "button" or (or_in_header and link.closest("header")):
        return True
    element: object = link
    for _ in range(_CONTROL_DEPTH):
        if not isinstance(element, Element) or element.tag in ("body", "main", "article"):
            break
        if _CONTROL_NAME.search(f"{attribute(element, 'class')} {attribute(element, 'id')}"):
            return True
        element = element.parent
    return False


def _combined(one: LinkSign | None, other: LinkSign | None) -> LinkSign | None:
    """A plain link shows that an address is a page, unless following another is known to act."""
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
