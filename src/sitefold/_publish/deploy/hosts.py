"""The limits of static hosts, and the extras that a scheduled build must install."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sitefold._model.page import Page
from sitefold._model.retrieval import SelectedBy
from sitefold._model.settings import Settings

_EXTRA_OF_EXTRACTOR = {"sitefold.pdf": "pdf", "anydoc": "documents"}
_MOST_NAMED = 5


class StaticHost(NamedTuple):
    name: str
    file_bytes: int | None = None
    files: int | None = None
    total_bytes: int | None = None
    code_folder: str = ""
    """A top-level folder that it does not upload."""


HOSTS = {
    "headers": StaticHost(
        "Cloudflare Pages", file_bytes=25 << 20, files=20_000, code_folder="functions/"
    ),
    "github": StaticHost("GitHub Pages", total_bytes=1 << 30),
}
"""By `sitefold deploy` target. The limits are those of the free plans."""


def passed_limits(host: StaticHost, sizes: Iterable[tuple[str, int]]) -> Iterator[str]:
    """A warning for each limit that the mirror exceeds, given each file's name and size."""
    count = total = skipped = 0
    large = []
    for name, size in sizes:
        count, total = count + 1, total + size
        skipped += bool(host.code_folder) and name.startswith(host.code_folder)
        if host.file_bytes and size > host.file_bytes:
            large.append(f"{name} ({size / 2**20:,.1f} MiB)")
    if large and host.file_bytes:
        more = f" and {len(large) - _MOST_NAMED} more" if large[_MOST_NAMED:] else ""
        yield (
            f"{host.name} takes no file over {host.file_bytes >> 20} MiB: leave "
            f"{', '.join(large[:_MOST_NAMED])}{more} out of the upload, or choose another host."
        )
    if skipped:
        yield (
            f"{host.name} does not upload a top-level {host.code_folder} folder, and the mirror "
            f"has {skipped:,} files there. Upload it as a subfolder, named in --base-url, or "
            "choose another host."
        )
    remedy = "Mirror less of the site with --include, or choose another host."
    if host.files and count > host.files:
        yield f"{host.name} takes {host.files:,} files for free; the mirror has {count:,}. {remedy}"
    if host.total_bytes and total > host.total_bytes:
        most = host.total_bytes >> 30
        yield f"{host.name} takes {most} GiB; the mirror has {total / 2**30:,.1f}. {remedy}"


def needed_extras(settings: Settings, pages: Iterable[Page]) -> list[str]:
    """The extras that the settings need, or that were used to read the mirror's pages."""
    extras = {"llm"} if settings.enrich.enabled else set()
    if settings.crawl.render == "always" or settings.crawl.browser_path:
        extras.add("browser")
    for page in pages:
        if page.provenance.selected_by == SelectedBy.RENDERED:
            extras.add("browser")
        if extra := _EXTRA_OF_EXTRACTOR.get(page.provenance.extractor):
            extras.add(extra)
        if page.provenance.extractor in ("markdown", "rst") and _has_docstrings(page):
            extras.add("code")
    return sorted(extras)


def _has_docstrings(page: Page) -> bool:
    """A filled autodoc entry has a dotted name for its heading and its anchor."""
    return any("." in text and text == anchor for _, text, anchor in page.headings)
