"""Which URLs belong to another version or language of the site.

A name alone proves nothing: /it/, /go/ and /v2/ are ordinary folders on many sites. A folder is
a variant only once a switcher offers it as one, and its name is what the switcher says it is.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from sitefold._model.navigation import LANGUAGES, Navigation, Switch
from sitefold._model.outline import Variant
from sitefold._model.urls import site_of, target_of

MAX_VARIANTS = 200

_VERSION_FOLDER = re.compile(
    r"(?<=/)(?:(?:v|version-|latest-v)?\d+(?:[._](?:\d+|x))*(?:-[\w.]+)?"
    r"|next|latest|stable|current|dev(?:el)?|main|master|nightly|canary|unstable)(?=/|$)"
)
LANGUAGE_CODES = frozenset(LANGUAGES.values())
_CURRENT = ("stable", "latest", "current")
_INDEX_FILE = re.compile(r"(?<=/)index\.html?$")


class _Rule(NamedTuple):
    """The URLs of one variant: those that start with `prefix` and match `mark`."""

    prefix: str
    mark: str = ""

    def covers(self, address: str) -> bool:
        if self.mark:
            return address.startswith(self.prefix) and re.search(self.mark, address) is not None
        return address.startswith(self.prefix) or f"{address}/" == self.prefix


class Variants:
    def __init__(self, start_urls: Iterable[str]) -> None:
        self._starts = [_address(url) for url in start_urls]
        self._language: str | None = None
        self._found: dict[_Rule, Variant] = {}

    @property
    def found(self) -> tuple[Variant, ...]:
        return tuple(self._found.values())

    def excludes(self, url: str) -> bool:
        if not self._found:
            return False
        address = _address(url)
        return any(rule.covers(address) for rule in self._found)

    def learn(self, url: str, navigation: Navigation, language: str, links: Sequence[str]) -> None:
        """Read a page's switchers. Start pages come first: their language is the one to keep."""
        here = _address(url)
        switches = navigation.switches
        if not switches and here not in self._starts:
            return
        itself = [s.language for s in switches if s.language and _address(s.url) == here]
        if self._language is None:
            self._language = next(iter(itself), language.lower().replace("_", "-") or "en")
        if here in self._starts:
            switches += tuple(_counterparts(here, links, self._language))
        new = self._new_variants(here, switches, self._language)
        if new and (itself or not _is_only_a_chooser(here, links, new)):
            self._found |= new

    def _new_variants(
        self, here: str, switches: Sequence[Switch], language: str
    ) -> dict[_Rule, Variant]:
        offers = chain(
            _other_languages(here, switches, language), self._other_versions(here, switches)
        )
        new: dict[_Rule, Variant] = {}
        for rule, switch in offers if len(self._found) < MAX_VARIANTS else ():
            if rule not in self._found and not any(map(rule.covers, (*self._starts, here))):
                new.setdefault(rule, Variant(switch.label, switch.url))
        return new

    def _other_versions(
        self, here: str, switches: Sequence[Switch]
    ) -> Iterator[tuple[_Rule, Switch]]:
        """Versions are left out only where it is clear which one stays."""
        families, unversioned = _version_folders(here, switches)
        for parent, versions in families.items():
            is_chosen = parent in unversioned or self._starts_in_a_version(parent)
            current = None if is_chosen else next(filter(versions.__contains__, _CURRENT), None)
            if is_chosen or current:
                others = (name for name in versions if name != current)
                yield from ((_Rule(f"{parent}{name}/"), versions[name]) for name in others)

    def _starts_in_a_version(self, parent: str) -> bool:
        below = (start for start in self._starts if start.startswith(parent))
        return any(_VERSION_FOLDER.match(start, len(parent)) for start in below)


def _version_folders(
    here: str, switches: Sequence[Switch]
) -> tuple[dict[str, dict[str, Switch]], set[str]]:
    """The versions under each folder, and the folders that also serve pages without a version."""
    choices = {_address(switch.url): switch for switch in switches if not switch.language}
    families: dict[str, dict[str, Switch]] = {}
    unversioned: set[str] = set()
    for address, switch in choices.items():
        if folder := _VERSION_FOLDER.search(address):
            parent, rest = address[: folder.start()], address[folder.end() + 1 :]
            families.setdefault(parent, {})[folder[0]] = switch
            if parent + rest in choices or (rest and parent + rest == here):
                unversioned.add(parent)
    return families, unversioned


def _counterparts(here: str, links: Sequence[str], language: str) -> Iterator[Switch]:
    """Links from /v2/a to /v1/a or from /en/a to /fr/a, which are switches however they look."""
    ours = here.split("/")
    for link in links:
        theirs = _address(link).split("/")
        changes = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
        if len(ours) != len(theirs) or len(changes) != 1:
            continue
        own, other = changes[0]
        if is_version(own) and is_version(other):
            yield Switch(other, link)
        elif _primary(own.lower()) == _primary(language) and _primary(other) in LANGUAGE_CODES:
            yield Switch(other, link, other.lower())


def is_version(name: str) -> bool:
    """A bare number is as likely a year or an id."""
    return not name.isdigit() and _VERSION_FOLDER.fullmatch(f"/{name}", 1) is not None


def _other_languages(
    here: str, switches: Sequence[Switch], own: str
) -> Iterator[tuple[_Rule, Switch]]:
    # The same link may come twice: a name such as "Français" is better than a bare tag.
    for switch in sorted(switches, key=lambda switch: switch.label == switch.language):
        if not switch.language or switch.language == own:
            continue
        rule = _language_rule(here, _address(switch.url), switch.language)
        # Beside pages in "en", /en-us/ may be where the site keeps them.
        is_own = _primary(switch.language) == _primary(own) and own not in here.lower().split("/")
        if rule and not is_own:
            yield rule, switch


def _language_rule(here: str, there: str, language: str) -> _Rule | None:
    """Where the address of a translation names its language: folder, file name, query or host."""
    code = rf"(?i:{re.escape(_primary(language))}(?:[-_][a-z]{{2,4}}){{0,2}})"
    site, _, _ = there.partition("/")
    if site != here.partition("/")[0]:
        return _Rule(f"{site}/") if re.match(rf"{code}\.", site) else None
    for folder in re.finditer(rf"(?<=/){code}(?=/|$)", there):
        parent, rest = there[: folder.start()], there[folder.end() + 1 :]
        # The link leads to this very page in that language, or else to its front page.
        if here.startswith(parent) and here.endswith(rest):
            return _Rule(f"{parent}{folder[0]}/")
    if mark := re.search(rf"\.{code}\.html?$|\.html?\.{code}$", there):
        return _Rule(f"{site}/", re.escape(mark[0]) + "$")
    if mark := re.search(rf"[?&]((?:hl|lang|language|locale)={code})(?:&|$)", there):
        return _Rule(f"{site}/", rf"[?&]{re.escape(mark[1])}(?:&|$)")
    return None


def _is_only_a_chooser(here: str, links: Sequence[str], rules: Iterable[_Rule]) -> bool:
    """Whether all the page's links lead to variants, as on a "Choose your language" page."""
    site = here[: here.index("/") + 1]
    others = (there for there in map(_address, links) if there != here and there.startswith(site))
    return all(any(rule.covers(there) for rule in rules) for there in others)


def _primary(language: str) -> str:
    return language.partition("-")[0]


def _address(url: str) -> str:
    return site_of(url) + _INDEX_FILE.sub("", target_of(url))
