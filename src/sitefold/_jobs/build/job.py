"""A build from start to end: crawl, choose the pages, publish."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from sitefold._crawl.context import Context
from sitefold._crawl.crawler import crawl_site
from sitefold._crawl.findings import Findings
from sitefold._crawl.runs import resumable_run
from sitefold._jobs.build.publisher import Publisher
from sitefold._jobs.build.restore import restore
from sitefold._jobs.privacy import forget_other_logins, secrecy_of_build
from sitefold._jobs.survey import Baseline, survey
from sitefold._mirror.corpus import CorpusError
from sitefold._mirror.destination import Destination
from sitefold._mirror.manifest import Manifest, Secrecy, not_public
from sitefold._mirror.mirror import Mirror
from sitefold._model.errors import UsageError
from sitefold._model.ledger import Ledger
from sitefold._model.links import Login
from sitefold._model.page import Page
from sitefold._model.report import Report
from sitefold._model.work import Runner
from sitefold._sources.arguments import Sources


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
    store, manifest = context.store, destination.manifest()
    _require_privacy(context, manifest, clean=clean)
    forget_other_logins(
        context,
        output_took_a_login=manifest.credentials,
        public_pages=_public_pages(destination.live, manifest),
    )
    # Without the login, the old URLs must not seed the crawl: an unlisted page may need no login.
    drops_login = manifest.credentials and not context.has_credentials
    if not drops_login:
        restore(store, destination.live, manifest, clean=clean)
    context.access.robots.update({} if clean else manifest.robots)
    untitled = Ledger((url, "") for url in store.published())
    baseline = Baseline(untitled, None if clean else _last_login(context, manifest), clean)
    files = sources.folder.pages() if sources.folder else ()
    with resumable_run(context, sources.starts) as run:
        crawl = partial(_crawl, context, run, sources, files)
        # In the site's own folder, a missing page is a deletion and never an outage.
        accept = allow_mass_removal or (context.is_folder and context.settings.output.in_place)
        found = await survey(context, run, crawl, baseline, accept=accept)
        if drops_login:
            restore(store, destination.live, manifest, clean=clean)
        report = await Publisher(context, runner, destination, found).publish(manifest)
    _clear_private_remains(context, destination, manifest)
    return report


async def _crawl(
    context: Context, run: int, sources: Sources, files: Sequence[str], outages: Mapping[str, str]
) -> Findings:
    found = await crawl_site(context, run, sources.starts, files, outages)
    for url, reason, detail in sources.folder.left_out() if sources.folder else ():
        if not any(url in seen for seen in (found.pages, found.failed, found.forwards)):
            found.skip(url, reason, detail)
    return found


def _last_login(context: Context, manifest: Manifest) -> Login | None:
    """The login state that the last build saw, if it sent credentials."""
    if context.settings.output.in_place:
        return context.store.meta("login shown", Login)
    return manifest.login if manifest.credentials else None


def _public_pages(mirror: Mirror, manifest: Manifest) -> Iterator[Page]:
    with suppress(CorpusError):
        yield from mirror.pages() if manifest.pages and not manifest.credentials else ()


def _clear_private_remains(context: Context, destination: Destination, old: Manifest) -> None:
    secrecy = secrecy_of_build(context)
    destination.remove_releases_above(secrecy)
    # A mirror that was deleted may have been private, and its search index outlives it.
    if old.secrecy > secrecy or not old.files:
        from sitefold._search.database import index_path

        for folder in (context.settings.output.dir, destination.live.root):
            with suppress(OSError):
                index_path(folder).unlink()


def _secrecy_in(folder: Path) -> Secrecy:
    # Its manifest.json may be the owner's, of another kind.
    with suppress(UsageError):
        return Mirror(folder).manifest().secrecy
    return Secrecy.PUBLIC


def _require_privacy(context: Context, manifest: Manifest, *, clean: bool) -> None:
    settings = context.settings
    secrecy = secrecy_of_build(context)
    if secrecy is Secrecy.PRIVATE and settings.cache.base_url:
        flag = "--in-place" if settings.output.in_place else "--base-url"
        raise not_public(f"{flag} says that they will be served")
    if settings.output.releases and _secrecy_in(Path(settings.output.dir)) > secrecy:
        raise UsageError(
            f"{settings.output.dir} holds a mirror that was built with credentials, which would "
            "stay beside the releases. Move it, or choose another --output."
        )
    if manifest.credentials and not (context.has_credentials or clean):
        raise UsageError(
            f"The mirror in {settings.output.dir} was built with credentials. Send them again "
            "with --header, or add --clean to replace it with what everyone may read."
        )
