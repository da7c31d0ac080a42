"""Apache and nginx configuration for a mirror."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sitefold._model.mirror_files import MARKDOWN_SITEMAP
from sitefold._model.page import PageEntry
from sitefold._model.urls import FOLDER_URL, cited_url, origin_of
from sitefold._publish.deploy import negotiation
from sitefold._publish.site import SPARE_FOLDER, SiteInfo
from sitefold._publish.templating import render

MAX_EXCEPTIONS = 200
MEDIA_TYPES = {
    "html": "text/html",
    "md": "text/markdown",
    "markdown": "text/markdown",
    "js": "text/javascript",
    "txt": "text/plain",
    "css": "text/css",
    "xml": "application/xml",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "svg": "image/svg+xml",
}

# Needs no escaping in a URL or a server's configuration.
_PLAIN_PATH = "[A-Za-z0-9_./@+=~-]*"
_UNSPELLED = "?"
_PLAIN_ORIGIN = re.compile(rf"https?://[a-z0-9_.:\[\]-]+(?:/{_PLAIN_PATH})?")


@dataclass(frozen=True, slots=True)
class CanonicalRule:
    """How a web server derives a twin's canonical URL from its path."""

    origin: str
    """With the path, if the source shares one with the mirror."""
    page_ending: str
    """What takes the place of ".md"."""
    folder_ending: str
    """What takes the place of a folder twin's name."""
    exceptions: tuple[str, ...]
    """Twins that the rule would get wrong. They are sent without the header."""


class _Spelling(NamedTuple):
    origin: str
    is_folder: bool
    ending: str


def canonical_rule(
    entries: Iterable[PageEntry], index_twin: str, root_path: str = "/"
) -> CanonicalRule | None:
    """The rule that fits most twins, unless the source's URLs are too irregular for one."""
    counts, twins = _tally(entries, index_twin, root_path)
    ranked = sorted(counts, key=lambda spelling: (-counts[spelling], spelling))
    origin = ranked[0].origin if ranked else ""
    if not _PLAIN_ORIGIN.fullmatch(origin) or f"{origin}/" == FOLDER_URL:
        return None
    page, folder = (_commonest(ranked, origin, is_folder) for is_folder in (False, True))
    others = counts.keys() - {page, folder}
    if sum(map(counts.__getitem__, others)) > MAX_EXCEPTIONS:
        return None
    exceptions = sorted(twin for spelling in others for twin in twins[spelling])
    return CanonicalRule(origin, page.ending, folder.ending, (*exceptions, MARKDOWN_SITEMAP))


def _tally(
    entries: Iterable[PageEntry], index_twin: str, root_path: str
) -> tuple[Counter[_Spelling], dict[_Spelling, list[str]]]:
    """How many twins have each spelling, and the first of them. Empty if no rule could fit."""
    counts: Counter[_Spelling] = Counter()
    twins: dict[_Spelling, list[str]] = defaultdict(list)
    for entry in entries:
        if re.fullmatch(_PLAIN_PATH, entry.paths.twin):
            counts[spelling := _spelling(entry, index_twin, root_path)] += 1
            if counts[spelling] <= MAX_EXCEPTIONS:
                twins[spelling].append(entry.paths.twin)
            if len(counts) > MAX_EXCEPTIONS + 2:
                return Counter(), {}
    return counts, twins


def _commonest(ranked: list[_Spelling], origin: str, is_folder: bool) -> _Spelling:
    usable = (s for s in ranked if s[:2] == (origin, is_folder) and s.ending != _UNSPELLED)
    return next(usable, _Spelling(origin, is_folder, ""))


def _spelling(entry: PageEntry, index_twin: str, root_path: str) -> _Spelling:
    origin, twin = origin_of(cited_url(entry.url)), entry.paths.twin
    if entry.url.startswith(origin + root_path):
        origin += root_path.removesuffix("/")
    is_folder = twin.rpartition("/")[2] == index_twin
    stem = twin.removesuffix(index_twin if is_folder else ".md")
    fit = re.fullmatch(_PLAIN_PATH, entry.url.removeprefix(f"{origin}/{stem}"))
    return _Spelling(origin, is_folder, fit[0] if fit else _UNSPELLED)


def twin_rules(index_twin: str) -> list[tuple[str, str]]:
    """In place: patterns of a request's path, each with a file that may be its twin, best first."""
    suffix = r"(?:\.html?|\.php)?(?:\.md)?"
    index = f"(?:index{suffix})?"
    folder, page = f"(.*/|){index}", f"(.*?[^/]){suffix}"
    return [
        (folder, f"$1{index_twin}"),
        (folder, f"{SPARE_FOLDER}$1{index_twin}"),
        (f"(.+)/{index}", "$1.md"),
        (page, "$1.md"),
        (page, f"{SPARE_FOLDER}$1.md"),
        (page, f"$1/{index_twin}"),
        (page, f"{SPARE_FOLDER}$1/{index_twin}"),
    ]


def server_config(
    template: str, entries: Iterable[PageEntry], site: SiteInfo, **values: object
) -> str:
    return render(
        template,
        site=site,
        negotiation=negotiation,
        media_types=MEDIA_TYPES,
        canonical=canonical_rule(entries, site.index_twin, site.root_path),
        twin_rules=twin_rules(site.index_twin),
        plain_path=_PLAIN_PATH,
        literal=re.escape,
        **values,
    )
