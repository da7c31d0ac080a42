"""Builds the manuals of the library."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from sitefold._client.client import Client, no_progress
from sitefold._config.loading import layer_settings
from sitefold._jobs.library.names import Label
from sitefold._jobs.library.remembered import record_of, settings_of
from sitefold._jobs.library.shelf import ManualRecord, Shelf
from sitefold._mirror.mirror import Mirror
from sitefold._mirror.search import index_of
from sitefold._model.errors import SitefoldError, UsageError
from sitefold._model.report import Report
from sitefold._model.settings import MirrorSettings, Settings
from sitefold._model.text import timestamp
from sitefold._model.work import Notify, Progress
from sitefold._search.database import prune_indexes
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
            # No page of another source, or of a login, may stand in for one that fails.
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

    async def _build(
        self,
        label: Label,
        record: ManualRecord,
        sources: Sequence[str],
        settings: Settings,
        *,
        clean: bool = False,
        allow_mass_removal: bool,
    ) -> Report:
        mirror, state = self.shelf.mirror(label), self.shelf.state(label)
        settings = replace(
            settings,
            output=replace(settings.output, dir=str(mirror), state_dir=str(state), releases=False),
            cache=MirrorSettings(site_name=settings.cache.site_name),
            enrich=replace(settings.enrich, cache_dir=""),
        )
        async with Client(settings, notify=self.notify) as client:
            report = await client.build(
                sources,
                clean=clean,
                allow_mass_removal=allow_mass_removal,
                # An address that an agent chose stays untrusted, whoever builds it again.
                allow_private=not record.by_agent or settings.policy.allow_private,
                progress=self.progress,
            )
        record = structs.replace(record, pages=report.pages, updated=timestamp())
        self.progress("Indexing", 0, report.pages)
        try:
            await asyncio.to_thread(_tidy, Mirror(mirror), settings, report)
            record = structs.replace(record, size=self.shelf.size(label))
        finally:
            self.shelf.write(label, record)
        return report


def _tidy(mirror: Mirror, settings: Settings, report: Report) -> None:
    """Have the index ready for the first search, and drop what nothing uses."""
    index_of(mirror.root).consult(lambda _: None)
    prune_indexes()
    if settings.enrich.enabled and report.complete and not settings.enrich.dry_run:
        with open_answers(settings) as answers:
            answers.prune({page.summary_key for page in mirror.pages()})
