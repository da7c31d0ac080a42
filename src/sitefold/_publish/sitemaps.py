"""sitemap.xml, split under an index where it would pass the protocol's limits."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from sitefold._model.page import PageEntry
from sitefold._model.urls import FOLDER_URL
from sitefold._publish.site import SiteInfo

SITEMAP_NAME = re.compile(r"sitemap(?:-\d+)?\.xml")
MAX_URLS = 50_000
MAX_BYTES = 50_000_000


def sitemap_files(entries: Iterable[PageEntry], site: SiteInfo) -> Iterator[tuple[str, str]]:
    """A sitemap's URLs must be absolute, so with no base URL it lists the source's pages."""
    batches = list(_batches(sorted(entries, key=lambda entry: entry.paths.view), site))
    if len(batches) == 1:
        yield "sitemap.xml", _document("urlset", (_url(entry, site) for entry in batches[0]))
        return
    children = []
    for number, batch in enumerate(batches, 1):
        path = f"sitemap-{number}.xml"
        yield path, _document("urlset", (_url(entry, site) for entry in batch))
        newest = max(entry.last_updated for entry in batch)
        children.append(_item("sitemap", site.href(path), newest))
    yield "sitemap.xml", _document("sitemapindex", children)


def _batches(entries: Iterable[PageEntry], site: SiteInfo) -> Iterator[list[PageEntry]]:
    batch: list[PageEntry] = []
    size = 0
    for entry in entries:
        length = len(_url(entry, site))
        if len(batch) == MAX_URLS or size + length > MAX_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(entry)
        size += length
    yield batch


def _url(entry: PageEntry, site: SiteInfo) -> str:
    location = site.href(entry.paths.view) if site.base_url else entry.url
    return "" if location.startswith(FOLDER_URL) else _item("url", location, entry.last_updated)


def _item(tag: str, location: str, modified: str) -> str:
    return f"<{tag}><loc>{escape(location)}</loc><lastmod>{escape(modified)}</lastmod></{tag}>\n"


def _document(root: str, items: Iterable[str]) -> str:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{"".join(items)}</{root}>\n'
    )
