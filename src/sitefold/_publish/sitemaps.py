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
    urls: list[str] = []
    children: list[str] = []
    size, newest = 0, ""

    def child() -> tuple[str, str]:
        path = f"sitemap-{len(children) + 1}.xml"
        children.append(_item("sitemap", site.href(path), newest))
        return path, _document("urlset", urls)

    for entry in entries:
        location = site.href(entry.paths.view) if site.base_url else entry.url
        if location.startswith(FOLDER_URL):
            continue
        url = _item("url", location, entry.last_updated)
        if len(urls) == MAX_URLS or size + len(url) > MAX_BYTES:
            yield child()
            urls, size, newest = [], 0, ""
        urls.append(url)
        size, newest = size + len(url), max(newest, entry.last_updated)
    if children:
        yield child()
    yield "sitemap.xml", _document(*(("sitemapindex", children) if children else ("urlset", urls)))


def _item(tag: str, location: str, modified: str) -> str:
    return f"<{tag}><loc>{escape(location)}</loc><lastmod>{escape(modified)}</lastmod></{tag}>\n"


def _document(root: str, items: Iterable[str]) -> str:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{"".join(items)}</{root}>\n'
    )
