"""Tests and cleans the names of groups, pages and the site."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

from sitefold._model.navigation import MenuItem, MenuKind

_NOT_A_WORD = re.compile(r"[\W_]+")
_VERSION = re.compile(r"(?<![\w.])v?\d+(?:\.[\dx]+)+(?:-\w+)?\W*$")
_NUMBERING = re.compile(r"^(?:(?:[A-Z]|[IVX]+|\d+)\.)+(?:\s+|[1-9]\d?\s+(?=[A-Z]))")
_HOST = re.compile(r"(?:https?://|www\.)\S+|[\w.-]+\.(?:com|org)")
# These say where a page stands in its group, or what to do with it, and not what it is about.
_GENERIC = re.compile(
    r"(?:home(?: ?page)?|index|welcome|overview|intro(?:duction)?|readme|summary|main(?: \w+)?"
    r"|(?:table of )?contents|(?:read|learn) more|back(?: to .*)?"
    r"|<no title>|untitled(?: \w+)?|)\W*",
    re.IGNORECASE,
)
_FIRST_STEP = re.compile(r"get(?:ting)? started|quick ?start|install(?:ation)?", re.IGNORECASE)
_SEPARATOR = re.compile(r"\s+(?:[-–—·•»|/]|::)\s+|:\s+|\s*｜\s*")
_INITIALS = frozenset({"api", "cli", "sdk", "faq", "http", "sql", "ui", "rfc"})
_TAGLINE_WORDS = 3
_LONGEST_HEADING_WORDS = 6


def name_key(name: str) -> str:
    return _NOT_A_WORD.sub("", name.casefold()) or name


def is_generic(name: str) -> bool:
    return _GENERIC.fullmatch(name) is not None


def may_name_folder(name: str) -> bool:
    """A link to a whole manual is often labelled "Get started", which is no name for it."""
    return not (is_generic(name) or _FIRST_STEP.fullmatch(name))


def unnumbered(name: str) -> str:
    return _NUMBERING.sub("", name)


def humanised(slug: str) -> str:
    words = re.sub(r"^\d+[-_.](?=[^\W\d])", "", unquote(slug)).replace("_", " ").replace("-", " ")
    title = " ".join(word.upper() if word in _INITIALS else word for word in words.split())
    return title[:1].upper() + title[1:] if title and "." not in title else slug


def says_folder(name: str, folder: str) -> bool:
    """Whether a name and a folder's agree, as "Documentation" and docs do."""
    own, said = name_key(humanised(folder.rpartition("/")[2])), name_key(name)
    return said.startswith(own.removesuffix("s") or own) or own.startswith(said.removesuffix("s"))


def real_items(
    items: Sequence[MenuItem], kind: MenuKind, site_name: str, is_foreign: Callable[[str], bool]
) -> list[MenuItem]:
    """A menu without links to other sites, and with headings such as "v2.1" dissolved."""

    def is_stray(item: MenuItem, versions: int) -> bool:
        if item.url:
            return is_foreign(item.url)
        is_prose = kind is MenuKind.LIST and len(item.label.split()) > _LONGEST_HEADING_WORDS
        # Versions name groups only side by side, as in release notes.
        is_version = versions == 1 and _VERSION.search(item.label)
        return bool(is_prose or is_version or _HOST.fullmatch(item.label))

    def kept(siblings: Sequence[MenuItem]) -> list[MenuItem]:
        versions = sum(_VERSION.search(item.label) is not None for item in siblings)
        result = []
        for item in siblings:
            if not item.children:
                result += [] if is_foreign(item.url or "") else [item]
            elif is_stray(item, versions):
                result += kept(item.children)
            elif children := kept(item.children):
                result.append(MenuItem(item.label, item.url, tuple(children)))
            elif item.url:
                result.append(MenuItem(item.label, item.url))
        return result

    top = kept(items)
    while len(top) == 1 and _is_menus_title(top[0], kind, site_name):
        top = list(top[0].children)
    return top


def _is_menus_title(head: MenuItem, kind: MenuKind, site_name: str) -> bool:
    """Whether a menu's only top item is its title or logo, and not the name of a group."""
    is_logo = kind is MenuKind.BAR or f"{site_name} ".startswith(f"{head.label} ")
    has_groups = any(child.children and not child.url for child in head.children)
    is_title = not head.url and (has_groups or kind is not MenuKind.SIDEBAR)
    return bool(head.children) and (is_logo or is_title)


def title_parts(title: str) -> list[str]:
    return _SEPARATOR.split(title)


def shared_name(names: Iterable[Iterable[str]], share: float) -> str:
    """The commonest of the names that each page offers, if that share of the pages has it."""
    offers = [dict.fromkeys(filter(None, own)) for own in names]
    counts = Counter(name for own in offers for name in own)
    return next((name for name, count in counts.most_common(1) if count >= share * len(offers)), "")


def without_tagline(name: str) -> tuple[str, str]:
    """Splits "Kiln • Firing made simple" into the name and the tagline."""
    first, *rest = _SEPARATOR.split(name, maxsplit=1)
    words = len(rest[0].split()) if rest else 0
    return (first, rest[0]) if words >= max(_TAGLINE_WORDS, len(first.split()) + 1) else (name, "")
