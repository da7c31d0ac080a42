"""From the chosen pages to the mirror on disk."""

import hashlib
from dataclasses import replace
from itertools import chain

from msgspec import msgpack

from sitefold._crawl.context import Context
from sitefold._crawl.copies import updated_record
from sitefold._crawl.findings import Findings
from sitefold._jobs.build.page_files import Writing
from sitefold._jobs.build.staging import PagesLeftOutError, Staging
from sitefold._jobs.whole_site import outline_of
from sitefold._mirror.destination import Destination
from sitefold._mirror.manifest import FORMAT_VERSION, Manifest
from sitefold._model.ledger import Ledger
from sitefold._model.links import Login
from sitefold._model.mirror_files import CORPUS_FILE
from sitefold._model.page import Enrichment, PageEntry, PagePaths
from sitefold._model.report import ModelUsage, Report, packed_outcomes
from sitefold._model.urls import citation_of
from sitefold._model.version import VERSION
from sitefold._model.work import Runner
from sitefold._publish.logo import load_logo
from sitefold._publish.paths import assign_paths, contents_path
from sitefold._publish.root import is_reserved
from sitefold._publish.site import site_info


class Publisher:
    def __init__(
        self, context: Context, runner: Runner, destination: Destination, found: Findings
    ) -> None:
        self._context = context
        self._store = context.store
        self._runner = runner
        self._destination = destination
        self._found = found
        self._login = found.login if context.has_credentials else Login.UNKNOWN
        self._sizes: Ledger[int] = Ledger()
        self._is_whole = True

    async def publish(self, old: Manifest) -> Report:
        store, live = self._store, self._destination.live
        before = store.published()
        tokens_before, tokens_after = self._update_records()
        usage = await self._enrich() if self._context.settings.enrich.enabled else None
        inputs = await self._inputs_digest()
        new = old
        if store.meta("edition", tuple[str, str]) != (inputs, live.signature(old)):
            paths, new = await self._write_publishable(old)
            # With no record of its inputs, a page that failed is tried again by the next build.
            inputs = inputs if self._is_whole else ""
            with store.transaction():
                store.put_published((url, page.twin) for url, page in paths.items())
                store.forget_previous()
                store.put_meta("corpus", new.files[CORPUS_FILE])
                store.put_meta("edition", (inputs, live.signature(new)))
                store.put_meta("options", self._context.settings.extract.options())

        def has_changed(url: str) -> bool:
            return new is not old and old.files.get(before[url]) != new.files.get(before[url])

        return Report(
            output=str(live.root),
            pages=len(self._found.pages),
            urls=packed_outcomes(self._found.outcomes(before, has_changed)),
            tokens_before=tokens_before,
            tokens_after=tokens_after,
            model=usage,
        )

    def _update_records(self) -> tuple[int, int]:
        """Returns the tokens of all the pages' sources, and of their Markdown."""
        store, before, after = self._store, 0, 0
        with store.transaction():
            for url, description in self._found.descriptions.items():
                copy, old = store.copy(url), store.find_record(url)
                record = updated_record(old, copy, description)
                if not self._context.settings.enrich.enabled:
                    record = replace(record, enrichment=Enrichment())
                if record != old:
                    store.put_record(url, record)
                self._sizes[url] = copy.markdown_size
                before, after = before + copy.source_tokens, after + copy.markdown_tokens
        return before, after

    async def _enrich(self) -> ModelUsage:
        from sitefold._jobs.summaries import summarise

        context, store = self._context, self._store

        def keep(url: str, enrichment: Enrichment) -> None:
            if (record := store.record(url)).enrichment != enrichment:
                with store.transaction():
                    store.put_record(url, replace(record, enrichment=enrichment))

        return await summarise(
            context,
            context.settings.enrich,
            self._found.pages,
            keep,
            lambda url: store.record(url).enrichment,
        )

    async def _inputs_digest(self) -> str:
        """A hash of all that the mirror's files are made from."""
        settings, store, found = self._context.settings, self._store, self._found
        context = self._context
        retriever, start = context.retriever, found.starts[0]
        site = (
            VERSION,
            (retriever.extractor_key, context.has_credentials, self._login),
            (settings.cache, settings.outline, settings.deploy, settings.output),
            load_logo(settings.cache.logo, lambda notice: None) if settings.cache.logo else "",
            await retriever.permissions.usage_lines(start, context.access),
            context.access.robots_of(found.starts),
            (await retriever.site_index(start, context.access)).file,
            (found.starts, found.variants),
        )
        digest = hashlib.sha256(msgpack.encode(site))
        for entry in found.forwards.items():
            digest.update(msgpack.encode(entry))
        for url in found.pages:
            responses = [validator.digest for validator in store.copy(url).validators]
            digest.update(msgpack.encode((url, responses, store.record(url))))
        return digest.hexdigest()

    def _place_pages(self) -> Ledger[PagePaths]:
        found, store = self._found, self._store
        paths = assign_paths(
            found.pages,
            home=found.starts[0],
            index_twin=self._context.settings.output.index_twin,
            is_reserved=is_reserved,
        )
        with store.transaction():
            urls = chain(found.pages, (url for url in found.forwards if url not in found.pages))
            store.put_places((url, paths[page]) for url in urls if (page := found.resolve(url)))
        return paths

    async def _write_publishable(self, old: Manifest) -> tuple[Ledger[PagePaths], Manifest]:
        while self._found.pages:
            paths = self._place_pages()
            try:
                return paths, await self._write(old, paths)
            except PagesLeftOutError:
                self._is_whole = False
        raise self._found.failure("No page could be published.")

    async def _write(self, old: Manifest, paths: Ledger[PagePaths]) -> Manifest:
        context, store, start = self._context, self._store, self._found.starts[0]
        entries: Ledger[PageEntry] = Ledger()
        newest = ""
        for url in self._found.pages:
            record = store.record(url)
            description = record.enrichment.summary or record.description
            title = store.copy(url).title
            entries[url] = PageEntry(url, paths[url], title, description, record.last_updated)
            newest = max(newest, record.provenance.fetched_at)
        outline = await outline_of(context, self._found)
        site = site_info(
            context.settings,
            title=outline.title,
            source_url=start,
            usage_lines=await context.retriever.permissions.usage_lines(start, context.access),
            contents_path=contents_path(paths),
            language=store.document(next(outline.urls())).language,
            pages=len(entries),
            notify=context.notify,
        )
        with self._destination.changing(old) as mirror:
            chunk_tokens = context.settings.output.chunk_tokens
            writing = Writing(self._destination.database, mirror, site, chunk_tokens)
            staging = Staging(context, self._found, writing, old)
            new = Manifest(
                format_version=FORMAT_VERSION,
                generated=newest,
                source=citation_of(start),
                cache=site.base_url,
                pages=len(entries),
                robots=context.access.robots_of(self._found.starts),
                credentials=context.has_credentials,
                public=context.has_credentials and context.settings.output.public,
                login=self._login,
                files=await staging.stage(self._runner, outline, entries, self._sizes),
            )
            self._is_whole &= not staging.failed
            self._destination.commit(mirror, old, new)
        return new
