"""The files at a mirror's root that belong to no page."""

from collections.abc import Iterator, Mapping

from sitefold._formats.markdown import escape_inline
from sitefold._model.mirror_files import (
    CHANGES_FILE,
    CHUNKS_FILE,
    CORPUS_FILE,
    FULL_TEXT_FILE,
    INDEX_FILE,
    MANIFEST,
    MARKDOWN_SITEMAP,
)
from sitefold._model.outline import Outline
from sitefold._model.page import PageEntry
from sitefold._publish.contents import contents_page, markdown_sitemap
from sitefold._publish.deploy.server_rules import server_config
from sitefold._publish.site import LOGO_PATH, STYLE_PATH, SiteInfo
from sitefold._publish.sitemaps import SITEMAP_NAME, sitemap_files
from sitefold._publish.templating import static_file

_NAMES = frozenset(
    {
        *(MANIFEST, CORPUS_FILE, CHUNKS_FILE, CHANGES_FILE, FULL_TEXT_FILE, MARKDOWN_SITEMAP),
        *("robots.txt", ".htaccess", "_headers", STYLE_PATH, LOGO_PATH),
    }
)


def root_files(
    outline: Outline, entries: Mapping[str, PageEntry], site: SiteInfo
) -> Iterator[tuple[str, str]]:
    """Path and text of each. `entries` is keyed by source URL."""
    yield STYLE_PATH, static_file(STYLE_PATH)
    if site.logo:
        yield LOGO_PATH, site.logo
    yield site.contents_path, contents_page(outline, entries, site)
    yield MARKDOWN_SITEMAP, markdown_sitemap(outline, entries, site)
    yield from sitemap_files(entries.values(), site)
    yield "robots.txt", robots_txt(site)
    if site.deploy.emit_htaccess:
        yield ".htaccess", server_config("apache-rules.conf", entries.values(), site)


def is_reserved(path: str) -> bool:
    """Whether a build may need this name for itself. The contents page takes one that is free."""
    return path in _NAMES or SITEMAP_NAME.fullmatch(path) is not None


def robots_txt(site: SiteInfo) -> str:
    # A crawler that is kept out never sees a page's noindex, so nothing is disallowed.
    lines = ["User-agent: *", *site.usage_lines, "Allow: /"]
    if site.base_url:
        lines += "", f"Sitemap: {site.href('sitemap.xml')}"
    return "\n".join(lines) + "\n"


def full_text_head(outline: Outline, site: SiteInfo) -> str:
    """The start of llms-full.txt."""
    summary = f"> {escape_inline(outline.summary)}\n\n" if outline.summary else ""
    source = f"<{site.source_url}>" if site.source_url else "a folder"
    return (
        f"# {escape_inline(site.name)}\n\n{summary}"
        f"The pages of {source} in reading order, without its lists of links. "
        f"The index is [llms.txt]({site.href(INDEX_FILE)}).\n"
    )
