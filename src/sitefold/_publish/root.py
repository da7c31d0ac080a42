"""The files at a mirror's root that belong to no page."""

from collections.abc import Iterator, Mapping

from sitefold._formats.markdown import link_destination
from sitefold._model.mirror_files import (
    CHANGES_FILE,
    CHUNKS_FILE,
    CORPUS_FILE,
    EDITABLE_FILES,
    FULL_TEXT_FILE,
    INDEX_FILE,
    MANIFEST,
    MARKDOWN_SITEMAP,
    NOT_FOUND_MARKDOWN,
    NOT_FOUND_PAGE,
    STYLE_PATH,
)
from sitefold._model.outline import Outline
from sitefold._model.page import PageEntry
from sitefold._publish.contents import contents_files, markdown_sitemap
from sitefold._publish.deploy.server_rules import server_config
from sitefold._publish.filter_data import FilterFiles
from sitefold._publish.site import CONTENTS_FOLDER, LOGO_PATH, SiteInfo
from sitefold._publish.sitemaps import SITEMAP_NAME, sitemap_files
from sitefold._publish.templating import render_frame, static_file

_NAMES = frozenset(
    {
        *(MANIFEST, CORPUS_FILE, CHUNKS_FILE, CHANGES_FILE, FULL_TEXT_FILE, MARKDOWN_SITEMAP),
        *(*EDITABLE_FILES, "_headers", CONTENTS_FOLDER, LOGO_PATH),
    }
)

Text = str | Iterator[str]
"""A file's text; in pieces if it grows with the site."""


def root_files(
    outline: Outline, entries: Mapping[str, PageEntry], site: SiteInfo, data: FilterFiles
) -> Iterator[tuple[str, Text]]:
    """Path and text of each. `entries` is keyed by source URL, and `data` has had every page."""
    yield STYLE_PATH, static_file(STYLE_PATH)
    if site.logo:
        yield LOGO_PATH, site.logo
    yield from contents_files(outline, entries, site, data)
    yield MARKDOWN_SITEMAP, markdown_sitemap(outline, entries, site)
    yield from sitemap_files(map(entries.__getitem__, outline.urls()), site)
    # A crawler that is kept out never sees a page's noindex, so nothing is disallowed.
    sitemap = ["", f"Sitemap: {site.href('sitemap.xml')}"] if site.base_url else []
    yield "robots.txt", "\n".join(["User-agent: *", *site.usage_lines, "Allow: /", *sitemap, ""])
    yield NOT_FOUND_PAGE, render_frame("404.html", "find-root.js", site=site, root=site.root_path)
    yield NOT_FOUND_MARKDOWN, not_found_markdown(site.base_url or "/")
    # Without it, GitHub Pages turns twins into HTML and drops the names that start with "_".
    yield ".nojekyll", ""
    if site.deploy.emit_htaccess:
        yield ".htaccess", server_config("apache-rules.conf", entries.values(), site)


def is_reserved(path: str) -> bool:
    """Whether a build may need this name for itself. The contents page takes one that is free."""
    return path in _NAMES or SITEMAP_NAME.fullmatch(path) is not None


def not_found_markdown(base_url: str) -> str:
    index = link_destination(base_url + INDEX_FILE)
    return f"# Not found\n\nThe pages of this mirror are listed in [llms.txt]({index}).\n"
