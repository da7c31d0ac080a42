"""A build from start to end: crawl, choose the pages, publish."""

from collections.abc import Callable, Collection

from sitefold._crawl.context import Context
from sitefold._crawl.crawler import Crawler
from sitefold._crawl.findings import Findings
from sitefold._crawl.runs import resumable_run
from sitefold._jobs.build.publisher import Publisher
from sitefold._jobs.build.restore import restore
from sitefold._jobs.whole_site import choose_pages
from sitefold._mirror.destination import Destination
from sitefold._model.report import Report
from sitefold._model.work import Runner
from sitefold._sources.arguments import Sources
from sitefold._store.records import Copy


async def build_site(
    context: Context,
    runner: Runner,
    sources: Sources,
    destination: Destination,
    *,
    clean: bool,
    allow_mass_removal: bool,
) -> Report:
    """`runner` must run on this machine: its workers write the mirror's files."""
    store = context.store
    manifest = destination.manifest()
    restore(store, destination.live, manifest, clean=clean)
    context.access.robots.update({} if clean else manifest.robots | context.access.robots)
    with resumable_run(context, sources.starts) as run:
        found = await survey(context, sources, run)
        if not allow_mass_removal:
            _refuse_mass_removal(store.published(), found)
        return await Publisher(context, runner, destination, found).publish(manifest)


async def survey(
    context: Context,
    sources: Sources,
    run: int,
    on_page: Callable[[Copy], None] = lambda page: None,
) -> Findings:
    """Crawl, and decide which pages count."""
    files = sources.folder.pages() if sources.folder else ()
    found = await Crawler(context, run, files, on_page).crawl(sources.starts)
    await choose_pages(context, found)
    return found


def _refuse_mass_removal(published: Collection[str], found: Findings) -> None:
    lost = [url for url in published if url not in found.pages]
    if 2 * len(lost) > len(published):
        reason, _ = found.skipped.get(lost[0], ("no longer linked", ""))
        raise found.failure(
            f"This build would remove {len(lost):,} of the {len(published):,} published pages, "
            f"such as {lost[0]} ({reason}), so nothing was changed. "
            "If that is intended, build again with --allow-mass-removal."
        )
