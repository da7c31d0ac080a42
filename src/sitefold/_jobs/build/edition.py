"""Writes the next edition of a mirror."""

from itertools import chain

from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._jobs.build.page_files import Writing
from sitefold._jobs.build.staging import PagesLeftOutError, Staging
from sitefold._jobs.outline import outline_of
from sitefold._mirror.destination import Destination
from sitefold._mirror.manifest import FORMAT_VERSION, Manifest
from sitefold._model.ledger import Ledger
from sitefold._model.links import Login
from sitefold._model.page import PageEntry, PagePaths
from sitefold._model.urls import citation_of
from sitefold._model.work import Runner
from sitefold._publish.paths import assign_paths, contents_path
from sitefold._publish.root import is_reserved
from sitefold._publish.site import site_info


class Edition:
    def __init__(
        self,
        context: Context,
        runner: Runner,
        destination: Destination,
        found: Findings,
        login: Login,
    ) -> None:
        self._context = context
        self._store = context.store
        self._runner = runner
        self._destination = destination
        self._found = found
        self._login = login
        self.is_whole = True
        """No page failed to be published."""

    async def write(self, old: Manifest) -> tuple[Ledger[PagePaths], Manifest]:
        while self._found.pages:
            paths = self._place_pages()
            try:
                return paths, await self._write(old, paths)
            except PagesLeftOutError:
                self.is_whole = False
        raise self._found.failure("No page could be published.")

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

    async def _write(self, old: Manifest, paths: Ledger[PagePaths]) -> Manifest:
        context, store, start = self._context, self._store, self._found.starts[0]
        entries: Ledger[PageEntry] = Ledger()
        sizes: Ledger[int] = Ledger()
        newest = ""
        for url in self._found.pages:
            record = store.record(url)
            description = record.enrichment.summary or record.description
            copy = store.copy(url)
            entries[url] = PageEntry(url, paths[url], copy.title, description, record.last_updated)
            sizes[url] = copy.markdown_size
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
                files=await staging.stage(self._runner, outline, entries, sizes),
            )
            self.is_whole &= not staging.failed
            self._destination.commit(mirror, old, new)
        return new
