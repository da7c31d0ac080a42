"""The outline of each language and version of a site."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._jobs.outline import outline_of
from sitefold._model.ledger import Ledger, Packed
from sitefold._model.page import PagePaths
from sitefold._publish.variants import Part, VariantPage, variant_folders


async def parts_of(context: Context, found: Findings, paths: Mapping[str, PagePaths]) -> list[Part]:
    """The root comes first. It has no pages of its own if every page is in some variant."""
    groups = _groups(context, found, paths) if context.settings.crawl.all_variants else {}
    if len(groups) < 2:
        return [Part("", await outline_of(context, found))]
    parts = []
    for folder, urls in groups.items():
        pages = Ledger((url, found.pages[url]) for url in urls)
        starts = [url for url in map(found.landing, found.starts) if url in pages]
        home = min(urls, key=lambda url: _distance(paths[url].view))
        own = replace(found, pages=pages, starts=starts or [home])
        parts.append(Part(folder, await outline_of(context, own)))
    if parts[0].folder:
        parts.insert(0, Part("", replace(parts[0].outline, sections=())))
    return parts


def _groups(
    context: Context, found: Findings, paths: Mapping[str, PagePaths]
) -> dict[str, Packed[str]]:
    """The URLs in each variant's folder: the root's, the start page's, and the rest by name."""
    pages = Ledger(
        (url, VariantPage(paths[url].view, context.store.copy(url).language)) for url in found.pages
    )
    start = found.resolve(found.starts[0]) or next(iter(found.pages))
    folders = variant_folders(pages, pages[start].language)
    groups: dict[str, Packed[str]] = defaultdict(Packed)
    for url, folder in folders.items():
        groups[folder].append(url)
    order = sorted(groups, key=lambda folder: (folder != "", folder != folders[start], folder))
    return {folder: groups[folder] for folder in order}


def _distance(view: str) -> tuple[int, bool]:
    return view.count("/"), "index." not in view
