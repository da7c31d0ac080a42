"""What a page says about its site: neighbours, menus, and other languages and versions."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from turbohtml import Element, Node

from sitefold._extract.read.invisible import clean_line
from sitefold._extract.read.menus import MenuReader
from sitefold._extract.tree import attribute, parent_of
from sitefold._model.navigation import LANGUAGES, Menu, MenuItem, MenuKind, Navigation, Switch
from sitefold._model.text import one_line

Resolve = Callable[[str], str | None]

_PAGE_LINKS = "a[href]:not([href*='#'], [href*='action=edit']), a[href='#']"
_ROUTE_LINKS = "a[href*='#/'], a[href*='#!']"
_MARKED_LINKS = (
    "link[rel], a:is([rel], [accesskey], [hreflang], [class*=prev], [class*=next],"
    " :is(.prev, .previous, .next) > *)"
)
_DIRECTION = re.compile(r"(?<![a-z])(?:(?P<previous>prev(?:ious)?)|(?P<next>next))(?![a-z])")
_RELATIONS = {"prev": "previous", "previous": "previous", "next": "next", "up": "up"}
_ACCESS_KEYS = {"p": "previous", "n": "next", "u": "up"}
# A wiki has many access keys, and its "p" means "print".
_MOST_ACCESS_KEYS = 8
_LONGEST_TITLE = 300
_VERSION = re.compile(
    r"(?:(?:version|v)\.? ?)?\d+(?:\.(?:\d+|x))*(?:[-+][\w.]+)?(?: \(?[\w ]{1,12}\)?)?\W*"
    r"|(?:next|latest|stable|current|dev(?:el)?|main|master|nightly|canary|unstable)"
    r"(?: \(.*\))?\W*",
    re.IGNORECASE,
)
_VERSIONS_LABEL = re.compile(r"\W*(?:other |all )?versions?\W*", re.IGNORECASE)
_VERSION_PICKER = re.compile(
    r"versions?[-_ ]*(?:switch|select|pick|drop|menu)|(?:^|\s|rst-)versions(?:\s|$)", re.IGNORECASE
)
# Without the first letter, whose case varies.
_LANGUAGE_NAME = re.compile(b"|".join(name[1:].encode() for name in LANGUAGES))


def read_navigation(
    root: Node,
    resolve: Resolve,
    tagline: str = "",
    *,
    has_routes: bool = False,
    switches_only: bool = False,
) -> Navigation:
    """`resolve` turns an href into a normalised URL. The tree is left as it is."""
    body = root.select_one("body")
    if body is None:
        return Navigation()
    marked = [link for link in root.select(_MARKED_LINKS) if link.attr("href")]
    steps = _steps(marked)
    selector = f"{_PAGE_LINKS}, {_ROUTE_LINKS}" if has_routes else _PAGE_LINKS
    menus = MenuReader(body, selector, steps, resolve).read(with_lists=not switches_only)
    found = (
        *_declared_languages(marked, resolve),
        *_picked_languages(body, resolve),
        *_picked_versions(body, resolve),
        *(switch for menu in menus for switch in _menu_switches(menu, resolve)),
    )
    switches = tuple(dict.fromkeys(found))
    if switches_only:
        return Navigation(switches=switches)
    neighbours = _neighbours(steps, resolve)
    title = root.select_one("head > title")
    return Navigation(
        previous=neighbours.get("previous"),
        next=neighbours.get("next"),
        up=neighbours.get("up"),
        menus=menus,
        tagline=tagline,
        title=clean_line(title.text[:_LONGEST_TITLE]) if title else "",
        switches=switches,
    )


def _steps(marked: Sequence[Element]) -> dict[Element, str]:
    """Maps each link to a neighbouring page to "previous", "next" or "up"."""
    keys = {link.attr("accesskey") for link in marked}
    by_key = _ACCESS_KEYS if len(keys) <= _MOST_ACCESS_KEYS else {}
    return {link: direction for link in marked if (direction := _direction(link, by_key))}


def _neighbours(steps: dict[Element, str], resolve: Resolve) -> dict[str, str | None]:
    neighbours: dict[str, str | None] = {}
    for link, direction in steps.items():
        href = attribute(link, "href")
        if not href.startswith("#") and not neighbours.get(direction):
            neighbours[direction] = resolve(href)
    return neighbours


def _direction(link: Element, by_key: dict[str, str]) -> str | None:
    for relation in attribute(link, "rel").lower().split():
        if relation in _RELATIONS:
            return _RELATIONS[relation]
    if direction := by_key.get(attribute(link, "accesskey").lower()):
        return direction
    outer = attribute(parent_of(link) or link, "class")
    # A wrapper of both links is often named "prev-next", so only an exact class counts there.
    found = _DIRECTION.search(attribute(link, "class")) or _DIRECTION.fullmatch(outer)
    return found.lastgroup if found else None


def _declared_languages(marked: Sequence[Element], resolve: Resolve) -> Iterator[Switch]:
    for link in marked:
        tag = (link.attr("hreflang") or "x-default").strip().lower().replace("_", "-")
        if tag != "x-default" and (url := resolve(attribute(link, "href"))):
            yield Switch(one_line(link.attr("title") or link.text)[:60] or tag, url, tag)


def _picked_languages(body: Element, resolve: Resolve) -> Iterator[Switch]:
    for choice in body.select("option[value*='/']"):
        label = one_line(choice.text)
        language = LANGUAGES.get(label.partition(" (")[0].lower())
        if language and (url := resolve(attribute(choice, "value"))):
            yield Switch(label, url, language)


def _picked_versions(body: Element, resolve: Resolve) -> Iterator[Switch]:
    for picker in body.select("[class*=ersion], [id*=ersion], [aria-label*=ersion]"):
        names = " ".join(attribute(picker, name) for name in ("class", "id", "aria-label"))
        if _VERSION_PICKER.search(names) and not picker.closest("main, article, [role=main]"):
            for choice in picker.select("a[href], option[value*='/']"):
                label = one_line(choice.text)
                href = choice.attr("href") or attribute(choice, "value")
                if _VERSION.fullmatch(label) and (url := resolve(href)):
                    yield Switch(label, url)


def _menu_switches(menu: Menu, resolve: Resolve) -> Iterator[Switch]:
    is_bar = menu.kind is MenuKind.BAR
    if not is_bar and not (menu.kind is MenuKind.SIDEBAR and _names_a_language(menu)):
        return
    items = list(menu.items())
    for item in items:
        items += item.children
        language = LANGUAGES.get(item.label.partition(" (")[0].lower())
        if language and item.url:
            yield Switch(item.label, item.url, language)
        # In a sidebar, versions under a label are release notes or APIs that stand side by side.
        elif is_bar and item.children:
            yield from _version_drop_down(item, resolve)


@lru_cache(maxsize=16)
def _names_a_language(menu: Menu) -> bool:
    return _LANGUAGE_NAME.search(menu.packed) is not None


def _version_drop_down(head: MenuItem, resolve: Resolve) -> Iterator[Switch]:
    names_current = _VERSION.fullmatch(head.label) is not None
    if names_current or _VERSIONS_LABEL.fullmatch(head.label):
        choices = [item for item in head.children if _VERSION.fullmatch(item.label)]
        yield from (Switch(item.label, item.url) for item in choices if item.url)
        is_listed = any(item.label == head.label for item in choices)
        if choices and names_current and not is_listed and (here := head.url or resolve("")):
            yield Switch(head.label, here)
