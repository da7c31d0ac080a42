"""Writes every file of the next mirror to the staging folder."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, aclosing, contextmanager
from dataclasses import replace
from io import BytesIO
from itertools import islice
from typing import BinaryIO

from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._jobs.build.batches import staged_pages
from sitefold._jobs.build.kept_pages import kept_page
from sitefold._jobs.build.page_files import Batch, PageJob, Writing
from sitefold._jobs.privacy import secrecy_of_build
from sitefold._mirror.feed import FeedWriter, read_feed
from sitefold._mirror.manifest import Manifest
from sitefold._model.errors import ExtractionError
from sitefold._model.ledger import Ledger
from sitefold._model.mirror_files import CHANGES_FILE, CHUNKS_FILE, CORPUS_FILE
from sitefold._model.page import PageEntry
from sitefold._model.work import Runner
from sitefold._publish.filter_data import FilterFiles
from sitefold._publish.llms.files import LinkedIndex, llms_txt_files
from sitefold._publish.llms.full_text import full_text_head
from sitefold._publish.reading_order import with_neighbours
from sitefold._publish.root import Text, root_files
from sitefold._publish.variants import Part, whole_outline

_MOST_NAMED = 10


class PagesLeftOutError(Exception):
    """Pages turned out to be unpublishable, and the files staged so far link to them."""


class Staging:
    def __init__(self, context: Context, found: Findings, writing: Writing, old: Manifest) -> None:
        self._context = context
        self._found = found
        self._writing = writing
        self._mirror = writing.mirror
        self._old = old
        self._may_use_old = old.secrecy <= secrecy_of_build(context)
        self._files: Ledger[str] = Ledger()
        self._filter = FilterFiles(is_large=writing.site.is_large)
        self.failed = 0

    async def stage(
        self, runner: Runner, parts: list[Part], entries: Mapping[str, PageEntry]
    ) -> Ledger[str]:
        """The hash of every file, by name. The large files stream in reading order."""
        site, outline, done = self._writing.site, whole_outline(parts), 0
        indexes = list(map(self._index_of, parts))
        pages = with_neighbours(outline, entries)
        with ExitStack() as streams:
            corpus, chunks = (
                streams.enter_context(self._stream(name) if site.has_corpus else BytesIO())
                for name in (CORPUS_FILE, CHUNKS_FILE)
            )
            feed = None if site.in_place else streams.enter_context(self._feed())
            for part, index in zip(parts, indexes, strict=True):
                writing = replace(self._writing, site=index.site)
                batches = staged_pages(runner, writing, islice(pages, index.pages), self._fail)
                with self._stream(index.site.full_text) as full_text:
                    variants = [] if part.folder else indexes[1:]
                    full_text.write(full_text_head(part.outline, index.site, variants).encode())
                    async with aclosing(batches):
                        async for batch in batches:
                            full_text.write(batch.full_text)
                            corpus.write(batch.corpus)
                            chunks.write(batch.chunks)
                            self._files.update(batch.hashes)
                            self._add(self._filter.add(batch.records))
                            if feed:
                                feed.add(batch.digests)
                            done += batch.pages
                            self._context.progress("Writing", done, len(entries))
            if done < len(entries):
                raise PagesLeftOutError
        if not site.in_place:
            self._add(root_files(outline, entries, site, self._filter))
        self._add_indexes(parts, indexes, entries)
        self._leave_owners_files()
        return self._files

    def _index_of(self, part: Part) -> LinkedIndex:
        site = self._writing.site
        if part.folder:
            folder = self._mirror.room_for(part.folder)
            site = replace(site, name=f"{site.name}: {part.label}", index_folder=folder)
        return LinkedIndex(part.label, site, sum(1 for _ in part.outline.urls()))

    def _add_indexes(
        self, parts: list[Part], indexes: list[LinkedIndex], entries: Mapping[str, PageEntry]
    ) -> None:
        roots = {index.site.index for index in indexes}

        def is_free(name: str) -> bool:
            return name not in roots and name not in self._files and self._mirror.is_free(name)

        for part, index in zip(parts, indexes, strict=True):
            files = llms_txt_files(
                part.outline,
                entries,
                index.site,
                variants=[] if part.folder else indexes[1:],
                is_free=is_free,
                spare_folder=self._mirror.spare_folder + part.folder,
            )
            self._add(files)

    def _fail(self, writing: Writing, page: PageJob, error: ExtractionError) -> Batch | None:
        """A page that kills its worker stays as the mirror has it, or else is left out."""
        self.failed += 1
        url, cause = page[0].url, str(error).replace("extraction", "publishing", 1)
        self._found.failed[url] = error.reason, cause
        kept = kept_page(writing, *page) if self._may_use_old else None
        if kept is None:
            self._found.skip(url, error.reason, cause)
        return kept

    @contextmanager
    def _feed(self) -> Iterator[FeedWriter]:
        has_history = CHANGES_FILE in self._old.files and self._may_use_old
        last = self._mirror.root / CHANGES_FILE if has_history else None
        with self._stream(CHANGES_FILE) as changes, read_feed(last) as history:
            yield (feed := FeedWriter(history, changes))
            feed.finish()

    @contextmanager
    def _stream(self, name: str) -> Iterator[BinaryIO]:
        with self._mirror.stream(name) as file:
            yield file
        self._files[name] = self._mirror.seal(name)

    def _add(self, files: Iterable[tuple[str, Text]]) -> None:
        for name, text in files:
            if isinstance(text, str):
                self._files[name] = self._mirror.stage(name, text.encode())
            else:
                with self._stream(name) as file:
                    file.writelines(map(str.encode, text))

    def _leave_owners_files(self) -> None:
        if names := self._mirror.owners_files(self._old, self._files):
            for name in names:
                del self._files[name]
            more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
            self._context.notify(
                f"Left as it is, since it is yours: {', '.join(names[:_MOST_NAMED])}{more}. "
                "Delete a file to have sitefold write its own."
            )
