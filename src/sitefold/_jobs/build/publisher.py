"""Publishes the chosen pages, unless the mirror is already up to date."""

import hashlib

from msgspec import msgpack
from msgspec.structs import replace

from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._jobs.templates import dropped_blocks
from sitefold._mirror.destination import Destination
from sitefold._mirror.manifest import Manifest
from sitefold._model.links import Login
from sitefold._model.page import Enrichment
from sitefold._model.report import ModelUsage, Report, packed_outcomes
from sitefold._model.version import VERSION
from sitefold._model.work import Runner, counted
from sitefold._publish.logo import load_logo
from sitefold._store.pages import updated_record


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
        self._pages_digest = hashlib.sha256()

    async def publish(self, old: Manifest) -> Report:
        store, live = self._store, self._destination.live
        before = store.published()
        tokens_before, tokens_after = self._update_records()
        usage = await self._enrich() if self._context.settings.enrich.enabled else None
        inputs = await self._inputs_digest()
        new = old
        if store.meta("edition", tuple[str, str]) != (inputs, live.signature(old)):
            # Imported late, since a rebuild that finds no change does not need it.
            from sitefold._jobs.build.edition import Edition

            edition = Edition(
                self._context, self._runner, self._destination, self._found, self._login
            )
            paths, new = await edition.write(old)
            # With no record of its inputs, a page that failed is tried again by the next build.
            inputs = inputs if edition.is_whole else ""
            with store.transaction():
                store.put_published((url, page.twin) for url, page in paths.items())
                store.forget_previous()
                store.put_meta("corpus", live.pages_digest(new))
                store.put_meta("edition", (inputs, live.signature(new)))
                if self._context.has_credentials:
                    store.put_meta("login shown", self._login)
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
            dropped=dropped_blocks(store),
        )

    def _update_records(self) -> tuple[int, int]:
        """Returns the tokens of all the pages' sources, and of their Markdown."""
        store, before, after = self._store, 0, 0
        uses: set[str | None] = set()
        with store.transaction():
            descriptions = self._found.descriptions.items()
            for url, description in counted(descriptions, "Dating", self._context.progress):
                copy, old = store.copy(url), store.find_record(url)
                record = updated_record(old, copy, description)
                record = replace(record, set_aside=url in self._found.set_aside)
                unenriched = replace(record, enrichment=Enrichment())
                record = record if self._context.settings.enrich.enabled else unenriched
                if record != old:
                    store.put_record(url, record)
                responses = [validator.digest for validator in copy.validators]
                self._pages_digest.update(msgpack.encode((url, responses, unenriched)))
                before, after = before + copy.source_tokens, after + copy.markdown_tokens
                uses.add(copy.provenance.content_signals.get("use"))
        self._note_limits_on_use(uses)
        return before, after

    def _note_limits_on_use(self, uses: set[str | None]) -> None:
        settings = self._context.settings
        limit = next((use for use in ("immediate", "reference") if use in uses), None)
        if limit and settings.cache.base_url and not settings.output.in_place:
            self._context.notify(
                f"The site says use={limit}, and a public mirror copies its pages in full, which "
                "needs use=full. Publish it only if the site is yours or its owner agrees."
            )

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
            (found.starts, found.variants, self._pages_digest.digest()),
        )
        digest = hashlib.sha256(msgpack.encode(site))
        for entry in found.forwards.items():
            digest.update(msgpack.encode(entry))
        for url in found.pages if settings.enrich.enabled else ():
            digest.update(msgpack.encode(store.record(url).enrichment))
        return digest.hexdigest()
