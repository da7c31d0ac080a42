"""What Apache and nginx are told about a mirror."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sitefold._model.mirror_files import MARKDOWN_SITEMAP
from sitefold._model.page import PageEntry
from sitefold._model.urls import FOLDER_URL, cited_url, origin_of
from sitefold._publish.deploy import negotiation
from sitefold._publish.site import SiteInfo
from sitefold._publish.templating import render

MAX_EXCEPTIONS = 200
MEDIA_TYPES = {
    "html": "text/html",
    "md": "text/markdown",
    "txt": "text/plain",
    "css": "text/css",
    "xml": "application/xml",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "svg": "image/svg+xml",
}

# Needs no escaping in a URL or a server's configuration.
_PLAIN_PATH = "[A-Za-z0-9_./@+=~-]*"
_PLAIN_ORIGIN = re.compile(r"https?://[a-z0-9_.:\[\]-]+")


@dataclass(frozen=True, slots=True)
class CanonicalRule:
    """How a twin's path spells its source URL, for a server that cannot read the twin."""

    origin: str
    page_ending: str
    """What takes the place of ".md"."""
    folder_ending: str
    """What takes the place of a folder twin's name."""
    exceptions: tuple[str, ...]
    """Twins that the rule would get wrong. They are sent without the header."""


def canonical_rule(entries: Iterable[PageEntry], index_twin: str) -> CanonicalRule | None:
    """The rule that fits most twins, unless the source's URLs are too irregular for one."""
    plain = [entry for entry in entries if re.fullmatch(_PLAIN_PATH, entry.paths.twin)]
    origin = _commonest([origin_of(cited_url(entry.url)) for entry in plain])
    if not _PLAIN_ORIGIN.fullmatch(origin) or f"{origin}/" == FOLDER_URL:
        return None
    pages: dict[str, str | None] = {}
    folders: dict[str, str | None] = {}
    for entry in plain:
        twin = entry.paths.twin
        is_folder = twin.rpartition("/")[2] == index_twin
        stem = twin.removesuffix(index_twin if is_folder else ".md")
        fit = re.fullmatch(_PLAIN_PATH, entry.url.removeprefix(f"{origin}/{stem}"))
        (folders if is_folder else pages)[twin] = fit[0] if fit else None
    page_ending, folder_ending = (_commonest(list(kind.values())) for kind in (pages, folders))
    exceptions = [twin for twin, ending in pages.items() if ending != page_ending]
    exceptions += [twin for twin, ending in folders.items() if ending != folder_ending]
    if len(exceptions) > MAX_EXCEPTIONS:
        return None
    return CanonicalRule(
        origin, page_ending, folder_ending, (*sorted(exceptions), MARKDOWN_SITEMAP)
    )


def server_config(
    template: str, entries: Iterable[PageEntry], site: SiteInfo, **values: object
) -> str:
    return render(
        template,
        site=site,
        negotiation=negotiation,
        media_types=MEDIA_TYPES,
        canonical=canonical_rule(entries, site.index_twin),
        plain_path=_PLAIN_PATH,
        literal=re.escape,
        **values,
    )


def _commonest(values: Sequence[str | None]) -> str:
    counts = Counter(value for value in values if value is not None)
    return max(sorted(counts), key=counts.__getitem__, default="")
