"""The navigation on one page: menus, previous and next links, and switchers."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import msgspec

LANGUAGES = {
    "العربية": "ar", "български": "bg", "català": "ca", "čeština": "cs", "dansk": "da",
    "deutsch": "de", "ελληνικά": "el", "english": "en", "español": "es", "فارسی": "fa",
    "suomi": "fi", "français": "fr", "עברית": "he", "हिन्दी": "hi", "magyar": "hu",
    "bahasa indonesia": "id", "italiano": "it", "日本語": "ja", "한국어": "ko", "nederlands": "nl",
    "norsk": "no", "polski": "pl", "português": "pt", "română": "ro", "русский": "ru",
    "svenska": "sv", "ไทย": "th", "türkçe": "tr", "українська": "uk", "tiếng việt": "vi",
    "中文": "zh", "简体中文": "zh", "繁體中文": "zh", "正體中文": "zh",
}  # fmt: skip
"""Maps a language's name in a switcher to its code."""


class MenuItem(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A link, or a label with items under it."""

    label: str
    url: str | None
    children: tuple["MenuItem", ...] = ()

    def first_url(self) -> str:
        return self.url or self.children[0].first_url()


class MenuKind(StrEnum):
    SIDEBAR = "sidebar"
    BAR = "bar"
    """A menu in the page's header."""
    CONTENTS = "contents"
    """The lists of a page that holds little else."""
    LIST = "list"
    """The lists of any other page."""


class Menu(NamedTuple):
    """Menus repeat on every page, so they are kept as msgpack, and only new ones are decoded."""

    kind: MenuKind
    packed: bytes

    @classmethod
    def of(cls, kind: MenuKind, items: Sequence[MenuItem]) -> "Menu":
        return cls(kind, msgspec.msgpack.encode(items))

    def items(self) -> tuple[MenuItem, ...]:
        return msgspec.msgpack.decode(self.packed, type=tuple[MenuItem, ...])


class Switch(NamedTuple):
    """A link in a language or version switcher."""

    label: str
    url: str
    language: str = ""
    """A language tag in lower case. Empty for a version."""


@dataclass(frozen=True, slots=True)
class Navigation:
    previous: str | None = None
    next: str | None = None
    up: str | None = None
    menus: tuple[Menu, ...] = ()
    switches: tuple[Switch, ...] = ()
    tagline: str = ""
    title: str = ""
    """The text of <title>. The part that most pages share is the site's name."""
