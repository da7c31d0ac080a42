"""Labels of the form NAME[@VERSION]: parsing them, choosing one, finding them in a query."""

import re
from collections.abc import Collection, Iterable
from itertools import pairwise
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
    """Refuses what could not be a folder's name on every system."""
    match = _LABEL.fullmatch(text.strip().lower())
    if not match or is_device_name(match[0]):
        raise UsageError(
            f"{shorten(text, 80)!r} cannot name a manual. Use letters, digits and . _ + -, "
            "with any version after an @, as in django@5.2."
        )
    return Label(match[1], match[2] or "")


def newness(version: str) -> tuple[int, list[int], bool, list[int], str]:
    """3.9 < 3.10rc1 < 3.10 < a word such as "stable" < no version, which is always current."""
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
    for start, end in _name_spans(plain):
        name, version = split_label("".join(plain[start:end]))
        if taken.isdisjoint(range(start, end)) and (found := by_core.get(_core(name))):
            # The version may also be the next word, as in "django 5.2".
            exact = _in_series(found, version or "".join(plain[end : end + 1]).removeprefix("v"))
            named += exact or found
            taken.update(range(start, end + bool(exact and not version)))
    rest = " ".join(word for place, word in enumerate(words) if place not in taken)
    return named, rest or query


def _name_spans(words: list[str]) -> list[tuple[int, int]]:
    """Pairs of words first, as in "tailwind css", and then single words."""
    pairs = (n for n, (a, b) in enumerate(pairwise(words)) if a.isalpha() and b[:1].isalpha())
    return [(n, n + 2) for n in pairs] + [(n, n + 1) for n in range(len(words))]


def _in_series(labels: list[Label], series: str) -> list[Label]:
    return [label for label in labels if series and is_within(label.version, series)]


def _core(name: str) -> str:
    return _NAME_ENDING.sub("", _NOT_IN_NAME.sub("", name.casefold()))
