"""Builds the manuals of the library."""

import asyncio
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from sitefold._client.client import Client
from sitefold._config.loading import layer_settings, override
from sitefold._jobs.library.names import Label
from sitefold._jobs.library.packaged import PackageManual
from sitefold._jobs.library.record import ManualRecord
from sitefold._jobs.library.remembered import record_of, settings_of
from sitefold._jobs.library.shelf import Shelf
from sitefold._mirror.mirror import Mirror
from sitefold._mirror.search import index_of
from sitefold._model.errors import BuildError, MissingExtraError, SitefoldError, UsageError
from sitefold._model.reasons import Reason
from sitefold._model.report import Outcome, Report, UrlOutcome
from sitefold._model.settings import MirrorSettings, Settings
from sitefold._model.work import Notify, Progress, no_progress
from sitefold._packages.package import package_in
from sitefold._sources.arguments import is_on_disk, read_sources
from sitefold._store.answers import open_answers


@dataclass(frozen=True)
class Librarian:
    shelf: Shelf
    notify: Notify
    progress: Progress = no_progress

    async def add(
        self, label: Label, sources: Sequence[str], settings: Settings, *, by_agent: bool = False
    ) -> Report:
        """A manual of that name and version is replaced, once the new one is built."""
        new = record_of(sources, settings, by_agent=by_agent)
        with self.shelf.locked(label):
            old = self.replaceable(label, by_agent=by_agent)
            # Start clean, or a failed page would keep its copy from another source or login.
            clean = bool(old and (old.sources, old.needs_login) != (new.sources, new.needs_login))
            clean |= by_agent and not old
            differs = clean or not old or old.settings != new.settings
            try:
                return await self._build(
                    label, new, sources, settings, clean=clean, allow_mass_removal=differs
                )
            except SitefoldError:
                if old is None:
                    self.shelf.discard(label)
                raise

    async def update(
        self, label: Label, headers: Sequence[str] | None, *, allow_mass_removal: bool = False
    ) -> Report:
        """`headers` is None unless the manual was named: one site's login is not for the others."""
        with self.shelf.locked(label):
            record = self.shelf.manuals().get(label)
            if not (record and record.sources):
                raise UsageError("Its record is missing or damaged. Add it again.")
            settings = layer_settings(settings_of(record), notify=self.notify, header=headers)
            if headers is None or not (headers or record.needs_login):
                settings = replace(settings, crawl=replace(settings.crawl, headers=()))
            if record.needs_login and not settings.crawl.headers:
                raise UsageError(
                    "It was added with a login, which is not stored. Add it again, or run: "
                    f'sitefold update {label} --header "Name: value"'
                )
            record = structs.replace(record, needs_login=bool(settings.crawl.headers))
            return await self._build(
                label, record, record.sources, settings, allow_mass_removal=allow_mass_removal
            )

    def replaceable(self, label: Label, *, by_agent: bool) -> ManualRecord | None:
        """The record that an `add` would replace."""
        old = self.shelf.manuals().get(label)
        if old and by_agent and not old.by_agent:
            raise UsageError(
                f"A person added {label}, so it cannot be replaced. Search it, or choose another "
                "name or version."
            )
        return old

    async def build(
        self,
        label: Label,
        folder: Path,
        sources: Sequence[str],
        settings: Settings,
        **options: bool,
    ) -> Report:
        """Builds into one of the manual's folders. `options` are those of `Client.build`."""
        state = str(self.shelf.state(label))
        settings = replace(
            settings,
            output=replace(settings.output, dir=str(folder), state_dir=state, releases=False),
            cache=MirrorSettings(site_name=settings.cache.site_name),
            enrich=replace(settings.enrich, cache_dir=""),
        )
        async with Client(settings, notify=self.notify) as client:
            report = await client.build(
                sources, None, scheduler=None, progress=self.progress, **options
            )
        if settings.enrich.enabled and report.complete and not settings.enrich.dry_run:
            with open_answers(settings) as answers:
                answers.prune({page.summary_key for page in Mirror(folder).pages()})
        return report

    async def _build(
        self,
        label: Label,
        record: ManualRecord,
        sources: Sequence[str],
        settings: Settings,
        **options: bool,
    ) -> Report:
        # An address that an agent chose stays untrusted, whoever builds it again.
        options["allow_private"] = not record.by_agent or settings.policy.allow_private
        mirror, manual = self.shelf.mirror(label), self._package_manual(sources[0])
        with self.shelf.replacing(label, record):
            if manual:
                report = await self._build_package(label, manual, record, settings, **options)
            else:
                report = await self.build(label, mirror, sources, settings, **options)
                shutil.rmtree(self.shelf.guides(label), ignore_errors=True)
            self.progress("Indexing", 0, report.pages)
            await asyncio.to_thread(index_of(mirror).consult, lambda _: None)
        return report

    def _package_manual(self, source: str) -> PackageManual | None:
        """None for a folder with no API to read, which gets an ordinary build."""
        package = package_in(Path(source)) if is_on_disk(source) else None
        try:
            manual = PackageManual(package) if package else None
        except MissingExtraError as error:
            self.notify(str(error))
            return None
        return manual if manual and manual.has_api else None

    async def _build_package(
        self,
        label: Label,
        manual: PackageManual,
        record: ManualRecord,
        settings: Settings,
        **options: bool,
    ) -> Report:
        """Docs go through a build if they may hold drafts, or if flags choose among them."""
        mirror, guides = self.shelf.mirror(label), self.shelf.guides(label)
        report = Report(output="", pages=0, urls=())
        if manual.package.is_installed and not record.settings:
            manual.read_shipped_docs()
        elif _has_documents(record.sources, override(settings, output=str(guides))):
            report = await self.build(label, guides, record.sources, settings, **options)
        manual.write(mirror, Mirror(guides).pages() if report.pages else ())
        own = [UrlOutcome(url, Outcome.NEW, Reason.PUBLISHED) for url in manual.own_urls]
        own += (
            UrlOutcome(name, Outcome.FAILED, Reason.EXTRACTION_FAILED, "it cannot be parsed")
            for name in manual.unread
        )
        pages = report.pages + len(manual.own_urls)
        return replace(report, output=str(mirror), pages=pages, urls=(*report.urls, *own))


def _has_documents(sources: Sequence[str], settings: Settings) -> bool:
    folder = read_sources(sources, settings, lambda _: None).folder
    try:
        return bool(folder and folder.pages())
    except BuildError:
        return False
