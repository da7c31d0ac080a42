"""Writes the next edition of a mirror: assigns paths, stages every file and commits."""

import os
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._jobs.build.page_files import Writing
from sitefold._jobs.build.parts import parts_of
from sitefold._jobs.build.staging import PagesLeftOutError, Staging
from sitefold._mirror.destination import Destination
from sitefold._mirror.manifest import FORMAT_VERSION, Manifest
from sitefold._mirror.web_root import WebRoot
from sitefold._model.ledger import Ledger
from sitefold._model.links import Login
from sitefold._model.mirror_files import INDEX_FILE
from sitefold._model.page import PageEntry, PagePaths
from sitefold._model.reasons import Reason
from sitefold._model.urls import FOLDER_URL, citation_of
from sitefold._model.work import Runner, counted
from sitefold._publish.paths import assign_paths, contents_path, root_url
from sitefold._publish.root import is_reserved
from sitefold._publish.site import SiteInfo, mirror_base_url, site_info
from sitefold._publish.variants import Part, whole_outline


@dataclass
class Edition:
    _context: Context
    _runner: Runner
    _destination: Destination
    _found: Findings
    _login: Login
    is_whole: bool = True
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
        found, store, live = self._found, self._context.store, self._destination.live
        index_twin = self._context.settings.output.index_twin
        paths = assign_paths(
            found.pages,
            home=self._root_url,
            index_twin=index_twin,
            is_reserved=(lambda _: False) if isinstance(live, WebRoot) else is_reserved,
        )
        if isinstance(live, WebRoot):
            paths = live.beside_pages(paths, self._root_url, index_twin)
        with store.transaction():
            urls = chain(found.pages, (url for url in found.forwards if url not in found.pages))
            store.put_places((url, paths[page]) for url in urls if (page := found.resolve(url)))
        return paths

    async def _write(self, old: Manifest, paths: Ledger[PagePaths]) -> Manifest:
        context, store, start = self._context, self._context.store, self._found.starts[0]
        entries: Ledger[PageEntry] = Ledger()
        newest = ""
        for url in counted(self._found.pages, "Listing", context.progress):
            record = store.record(url)
            description = record.enrichment.summary or record.description
            copy = store.copy(url)
            entries[url] = PageEntry(
                url, paths[url], copy.title, description, record.last_updated, copy.markdown_size
            )
            newest = max(newest, record.provenance.fetched_at)
        parts = await parts_of(context, self._found, paths)
        outline = whole_outline(parts)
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
                files=await staging.stage(self._runner, parts, entries),
            )
            self.is_whole &= not staging.failed
            self._destination.commit(mirror, old, new)
            if isinstance(mirror, WebRoot) and context.settings.output.add_links:
                self._add_links(mirror, site, parts, paths)
        return new

    def _add_links(
        self, folder: WebRoot, site: SiteInfo, parts: list[Part], paths: Ledger[PagePaths]
    ) -> None:
        found = self._found
        indexes = Ledger(
            (url, folder.room_for(part.folder) + INDEX_FILE)
            for part in parts
            for url in part.outline.urls()
        )
        duplicates = (url for url, (why, _) in found.skipped.items() if why is Reason.DUPLICATE)
        linked: Ledger[None] = Ledger()
        for url in chain(found.pages, duplicates):
            page, file = found.resolve(url), folder.page_file(url, self._root_url)
            # Through a symbolic link, several URLs may lead to one file.
            if page and file and (real := os.path.realpath(folder.path(file))) not in linked:
                linked[real] = None
                twin, index = paths[page].twin, indexes[page]
                folder.add_links(file, site.href(twin, file), site.href(index, file))
        for url in self._context.store.published():
            if url not in found.pages:
                self._remove_links(folder, url, linked)
        if not linked:
            self._context.notify(f"--add-links found no page's HTML file in {folder.root}.")

    def _remove_links(self, folder: WebRoot, url: str, linked: Ledger[None]) -> None:
        """From a page that no longer has a twin."""
        file = folder.page_file(url, self._root_url)
        if file and os.path.realpath(folder.path(file)) not in linked:
            folder.add_links(file, twin="", index="")

    @cached_property
    def _root_url(self) -> str:
        """The source's URL that the output folder stands for."""
        settings = self._context.settings
        if settings.output.in_place and self._context.is_folder:
            typed = settings.source.base_url.removesuffix("index.html")
            return mirror_base_url(typed) or FOLDER_URL
        return root_url(self._found.starts[0], mirror_base_url(settings.cache.base_url))
