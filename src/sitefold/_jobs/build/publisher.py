"""From a settled crawl to the mirror on disk."""

import hashlib
from dataclasses import dataclass, replace

from msgspec import msgpack

from sitefold._crawl.context import Context
from sitefold._crawl.copies import updated_record
from sitefold._crawl.findings import Findings
from sitefold._crawl.outcomes import outcomes
from sitefold._jobs.build.all_files import Edition, stage_mirror
from sitefold._jobs.build.page_files import Press
from sitefold._jobs.whole_site import outline_of
from sitefold._mirror.destination import Destination
from sitefold._mirror.manifest import FORMAT_VERSION, Manifest
from sitefold._model.mirror_files import CORPUS_FILE
from sitefold._model.page import Enrichment, PageEntry, PagePaths
from sitefold._model.report import ModelUsage, Report
from sitefold._model.text import estimate_tokens
from sitefold._model.version import VERSION
from sitefold._model.work import Runner
from sitefold._publish.logo import load_logo
from sitefold._publish.paths import assign_paths, contents_path
from sitefold._publish.root import is_reserved
from sitefold._publish.site import site_info


@dataclass(frozen=True)
class Publisher:
    context: Context
    runner: Runner
    destination: Destination
    found: Findings
    descriptions: dict[str, str]

    async def publish(self, old: Manifest) -> Report:
        store = self.context.store
        before = store.published()
        sizes, source_size = self._update_records()
        usage = await self._enrich() if self.context.settings.enrich.enabled else None
        inputs = await self._inputs_digest()
        new = old
        if store.meta("edition", tuple[str, str]) != (inputs, self.destination.live.signature(old)):
            new, twins = await self._write(old, sizes)
            with store.transaction():
                store.put_published(twins)
                store.put_meta("corpus", new.files[CORPUS_FILE])
                store.put_meta("edition", (inputs, self.destination.live.signature(new)))
                store.put_meta("options", self.context.settings.extract.options())
        changed = {
            url for url, twin in before.items() if old.files.get(twin) != new.files.get(twin)
        }
        return Report(
            output=str(self.destination.live.root),
            pages=len(self.found.pages),
            urls=tuple(outcomes(self.found, before, changed)),
            tokens_before=estimate_tokens(source_size),
            tokens_after=estimate_tokens(sum(sizes.values())),
            model=usage,
        )

    def _update_records(self) -> tuple[dict[str, int], int]:
        """Returns the size of each page's Markdown, and of all their sources together."""
        store, sizes, source_size = self.context.store, {}, 0
        with store.transaction():
            for url, description in self.descriptions.items():
                copy, old = store.copy(url), store.find_record(url)
                record = updated_record(old, copy, description)
                if not self.context.settings.enrich.enabled:
                    record = replace(record, enrichment=Enrichment())
                if record != old:
                    store.put_record(url, record)
                sizes[url] = copy.markdown_size
                source_size += copy.source_size
        return sizes, source_size

    async def _enrich(self) -> ModelUsage:
        from sitefold._jobs.summaries import summarise

        context, store = self.context, self.context.store

        def keep(url: str, enrichment: Enrichment) -> None:
            if (record := store.record(url)).enrichment != enrichment:
                with store.transaction():
                    store.put_record(url, replace(record, enrichment=enrichment))

        return await summarise(context, context.settings.enrich, self.found.pages, keep)

    async def _inputs_digest(self) -> str:
        """A hash of all that the mirror's files are made from."""
        settings, store, found = self.context.settings, self.context.store, self.found
        retriever, start = self.context.retriever, found.starts[0]
        site = (
            VERSION,
            retriever.extractor_key,
            (settings.cache, settings.outline, settings.deploy, settings.output),
            load_logo(settings.cache.logo, lambda notice: None) if settings.cache.logo else "",
            await retriever.usage_lines(start),
            await retriever.site_index(start),
            (found.starts, found.forwards, found.sitemaps, found.variants),
        )
        digest = hashlib.sha256(msgpack.encode(site))
        for url in found.pages:
            responses = [validator.digest for validator in store.copy(url).validators]
            digest.update(msgpack.encode((url, responses, store.record(url))))
        return digest.hexdigest()

    async def _write(self, old: Manifest, sizes: dict[str, int]) -> tuple[Manifest, dict[str, str]]:
        context, start = self.context, self.found.starts[0]
        settings = context.settings
        paths = self._place_pages()
        entries, newest = self._entries(paths)
        outline = await outline_of(context, self.found, self.descriptions)
        site = site_info(
            settings,
            title=outline.title,
            source_url=start,
            usage_lines=await context.retriever.usage_lines(start),
            contents_path=contents_path(paths),
            notify=context.notify,
        )
        with self.destination.changing(old) as mirror:
            press = Press(self.destination.database, mirror, site, settings.output.chunk_tokens)
            edition = Edition(outline, entries, sizes)
            new = Manifest(
                format_version=FORMAT_VERSION,
                generated=newest,
                source=site.source_url,
                cache=site.base_url,
                pages=len(entries),
                files=await stage_mirror(context, self.runner, press, edition, old),
            )
            self.destination.commit(mirror, old, new)
        return new, {url: page.twin for url, page in paths.items()}

    def _place_pages(self) -> dict[str, PagePaths]:
        found, store = self.found, self.context.store
        paths = assign_paths(
            found.pages,
            home=found.starts[0],
            index_twin=self.context.settings.output.index_twin,
            is_reserved=is_reserved,
        )
        with store.transaction():
            urls = dict.fromkeys((*found.pages, *found.forwards))
            store.put_places((url, paths[page]) for url in urls if (page := found.resolve(url)))
        return paths

    def _entries(self, paths: dict[str, PagePaths]) -> tuple[dict[str, PageEntry], str]:
        """Also returns when the newest page was fetched."""
        store, entries, newest = self.context.store, {}, ""
        for url in self.found.pages:
            record = store.record(url)
            description = record.enrichment.summary or record.description
            title = store.copy(url).title
            entries[url] = PageEntry(url, paths[url], title, description, record.last_updated)
            newest = max(newest, record.provenance.fetched_at)
        return entries, newest
