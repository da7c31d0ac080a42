"""NAME[@VERSION]: how a manual is spelled, which one a bare name means, and which a query names."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sitefold._model.errors import UsageError
from sitefold._model.files import is_device_name
from sitefold._model.text import shorten
from sitefold._packages.package import plain_name

_PART = r"[a-z0-9](?:[a-z0-9._+-]{0,62}[a-z0-9+])?"
_LABEL = re.compile(rf"((?:@{_PART}/)?{_PART})(?:@({_PART}))?")
_VERSIONED = re.compile(r"(@?[^@]*)@?(.*)", re.DOTALL)
_NUMBERED = re.compile(r"v?(\d+(?:\.\d+)*)(.*)")
_PRE_RELEASE = re.compile(r"[._-]?(?:a|b|c|rc|alpha|beta|pre|preview|dev)(?![a-z])")
# What people add to a name or leave off it: postgres(ql), node(.js), python(3), go(lang).
_NAME_ENDING = re.compile(r"(?<=..)(?:ql|js|db|lang|docs?|manual|\d+)$")
_NOT_IN_NAME = re.compile(r"[^\w+#]|_")


class Label(NamedTuple):
    name: str
    version: str = ""

    def __str__(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name

    @property
    def file_name(self) -> str:
        """An npm scope has no "+", so that can stand for the "/" after it."""
        return str(self).replace("/", "+")

    @classmethod
    def of_file(cls, name: str) -> "Label":
        return parse_label(name.replace("+", "/", 1) if name.startswith("@") else name)


def parse_label(text: str) -> Label:
    """It also gives the name of a folder, on any system."""
    match = _LABEL.fullmatch(text.strip().lower())
    if not match or is_device_name(match[0]):
        raise UsageError(
            f"{shorten(text, 80)!r} cannot name a manual. Use letters, digits and . _ + -, "
            "with any version after an @, as in django@5.2."
        )
    return Label(match[1], match[2] or "")


def newness(version: str) -> tuple[int, list[int], bool, list[int], str]:
    """3.9 < 3.10rc1 < 3.10 < a word such as "stable" < no version, which follows its site."""
    if not (match := _NUMBERED.fullmatch(version)):
        return 1 if version else 2, [], True, [], version
    release, rest = (list(map(int, re.findall(r"\d+", part))) for part in match.groups())
    return 0, release, not _PRE_RELEASE.match(match[2]), rest, match[2]


def choose(text: str, labels: Collection[Label]) -> Label:
    """The manual that is meant. Of those with one name, `labels` has the preferred first."""
    name, version = split_label(text)
    named = [label for label in labels if plain_name(label.name) == plain_name(name)]
    exact = [label for label in named if version and label.version == version]
    if found := exact or [label for label in named if is_within(label.version, version)]:
        return found[0]
    choices = (
        f"Choose from: {listed(labels)}." if labels else "The library is empty: add it, or sync."
    )
    raise UsageError(f"There is no manual {shorten(text, 80)!r}. {choices}")


def split_label(text: str) -> Label:
    return Label(*next(_VERSIONED.finditer(text.strip().casefold())).groups())


def is_within(version: str, series: str) -> bool:
    """0.141.1 and 0.141+cpu are within 0.141, not 0.14. An empty series holds every version."""
    return not series or f"{version}.".startswith((f"{series}.", f"{series}+"))


def listed(labels: Iterable[Label]) -> str:
    return ", ".join(map(str, labels))


def named_in(query: str, labels: Collection[Label]) -> tuple[list[Label], str]:
    """The manuals that a query names, in the version that it gives, and the rest of the query."""
    words = query.split()
    plain = [word.casefold().strip("?!,.;:()") for word in words]
    by_core: dict[str, list[Label]] = {}
    for label in labels:
        by_core.setdefault(_core(label.name), []).append(label)
    named: list[Label] = []
    taken: set[int] = set()
    for length in (2, 1):
        for start in range(len(words) - length + 1):
            span = set(range(start, start + length))
            name, version = split_label("".join(plain[start : start + length]))
            is_name = length == 1 or (plain[start].isalpha() and plain[start + 1][:1].isalpha())
            if span & taken or not is_name or not (found := by_core.get(_core(name))):
                continue
            after = "".join(plain[start + length :][:1]).removeprefix("v")
            series = version or after
            exact = [label for label in found if series and is_within(label.version, series)]
            named += exact or found
            taken |= span | ({start + length} if exact and not version else set())
    rest = " ".join(word for place, word in enumerate(words) if place not in taken)
    return named, rest or query


def _core(name: str) -> str:
    return _NAME_ENDING.sub("", _NOT_IN_NAME.sub("", name.casefold()))
