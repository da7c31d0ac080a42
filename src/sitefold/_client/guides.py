"""Fetches a package's guides: from its repository at its version's tag, or else from its site."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from sitefold._client.librarian import Librarian
from sitefold._config.loading import layer_settings
from sitefold._jobs.library.names import Label
from sitefold._jobs.library.record import Guides
from sitefold._jobs.library.remembered import for_strangers
from sitefold._model.errors import SitefoldError
from sitefold._model.reasons import Reason
from sitefold._model.report import Outcome, Report
from sitefold._model.settings import Settings
from sitefold._packages.origins import docs_site_of, repository_of, tag_of
from sitefold._packages.package import Package
from sitefold._sources.projects import docs_folder
from sitefold._sources.public_git import PublicRepository, find_repository

MOST_SITE_PAGES = 2000


async def fetch_guides(librarian: Librarian, label: Label, package: Package, old: Guides) -> Guides:
    """Builds them in the manual's guides folder. On failure the old ones stay, with a reason."""
    settings = for_strangers(layer_settings(Settings(), notify=librarian.notify), None)
    settings = replace(settings, policy=replace(settings.policy, allow_private=False))
    try:
        guides = await _from_repository(librarian, label, package, settings)
        return guides or await _from_site(librarian, label, package, settings)
    except SitefoldError as error:
        return structs.replace(old, shortfall=str(error))


async def _from_repository(
    librarian: Librarian, label: Label, package: Package, settings: Settings
) -> Guides | None:
    origin, name = repository_of(package.links()), package.alias_of or package.name
    url = origin and await find_repository(origin.url, settings.crawl, librarian.notify)
    if not (origin and url):
        return None
    with TemporaryDirectory(prefix="sitefold-") as scratch:
        repository = PublicRepository(url, Path(scratch).resolve(), settings.crawl)
        if not (tag := tag_of(name, package.version, await repository.tags())):
            return None
        if not (docs := _docs_in(await repository.check_out(tag), origin.subdirectory)):
            return None
        report = await _build(librarian, label, str(docs), settings, clean=True)
    return Guides(source=f"git+{url}@{tag}", shortfall=_shortfall(report))


def _docs_in(root: Path, subdirectory: str) -> Path | None:
    """The package's docs folder, or else the repository's. No link may lead out of `root`."""
    own = (root / subdirectory.strip("/")).resolve()
    found = (docs_folder(f) for f in (own, root) if f.is_dir() and f.is_relative_to(root))
    docs = next(filter(None, found), None)
    return docs if docs and docs.resolve().is_relative_to(root) else None


async def _from_site(
    librarian: Librarian, label: Label, package: Package, settings: Settings
) -> Guides:
    if not (url := docs_site_of(package.links())):
        return Guides()
    settings = for_strangers(settings, MOST_SITE_PAGES)
    report = await _build(librarian, label, url, settings, clean=False)
    if Reason.LIMIT in report.skipped:
        librarian.notify(f"Only {MOST_SITE_PAGES:,} pages of {url} were read.")
    return Guides(source=url, is_of_the_version=False, shortfall=_shortfall(report))


async def _build(
    librarian: Librarian, label: Label, source: str, settings: Settings, *, clean: bool
) -> Report:
    folder = librarian.shelf.guides(label)
    return await librarian.build(
        label, folder, [source], settings, clean=clean, allow_private=False
    )


def _shortfall(report: Report) -> str:
    failed = [entry.url for entry in report.urls if entry.outcome is Outcome.FAILED]
    return f"{len(failed):,} of their pages failed, such as {failed[0]}" if failed else ""
