"""Every file of the next mirror, set aside until it is committed."""

import os
from collections.abc import Iterable, Mapping
from contextlib import aclosing

from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._jobs.build.batches import Exhausting, staged_pages
from sitefold._jobs.build.kept_pages import kept_page
from sitefold._jobs.build.page_files import Batch, Writing
from sitefold._mirror.feed import FeedWriter, read_feed
from sitefold._mirror.manifest import Manifest
from sitefold._model.ledger import Ledger
from sitefold._model.mirror_files import CHANGES_FILE, CHUNKS_FILE, CORPUS_FILE, FULL_TEXT_FILE
from sitefold._model.outline import Outline
from sitefold._model.page import PageEntry
from sitefold._model.work import Runner
from sitefold._publish.filter_data import FilterFiles
from sitefold._publish.llms.files import llms_txt_files
from sitefold._publish.reading_order import with_neighbours
from sitefold._publish.root import OPTIONAL_FILES, Text, full_text_head, root_files


class PagesLeftOutError(Exception):
    """Pages turned out to be unpublishable, and the files staged so far link to them."""


class Staging:
    def __init__(self, context: Context, found: Findings, writing: Writing, old: Manifest) -> None:
        self._context = context
        self._found = found
        self._writing = writing
        self._mirror = writing.mirror
        self._old = old
        self._files: Ledger[str] = Ledger()
        self._filter = FilterFiles(is_large=writing.site.is_large)
        self.failed = 0

    async def stage(
        self,
        runner: Runner,
        outline: Outline,
        entries: Mapping[str, PageEntry],
        sizes: Mapping[str, int],
    ) -> Ledger[str]:
        """The hash of every file, by name. The large files stream in reading order."""
        mirror, files, site = self._mirror, self._files, self._writing.site
        pages = ((*page, sizes[page[0].url]) for page in with_neighbours(outline, entries))
        last_feed = mirror.root / CHANGES_FILE if CHANGES_FILE in self._old.files else None
        with (
            mirror.stream(CORPUS_FILE) as corpus,
            mirror.stream(CHUNKS_FILE) as chunks,
            mirror.stream(FULL_TEXT_FILE) as full_text,
            mirror.stream(CHANGES_FILE) as changes,
            read_feed(last_feed) as history,
        ):
            feed, done = FeedWriter(history, changes), 0
            full_text.write(full_text_head(outline, site).encode())
            async with aclosing(staged_pages(runner, self._writing, pages)) as results:
                async for result in results:
                    if batch := result if isinstance(result, Batch) else self._fail(result):
                        files.update(batch.hashes)
                        corpus.write(batch.corpus)
                        chunks.write(batch.chunks)
                        full_text.write(batch.full_text)
                        feed.add(batch.digests)
                        self._add(self._filter.add(batch.records))
                        done += len(batch.digests)
                        self._context.progress("Writing", done, len(entries))
            if done < len(entries):
                raise PagesLeftOutError
            feed.finish()
        self._add(root_files(outline, entries, site, self._filter))
        self._add(llms_txt_files(outline, entries, site))
        for name in (CORPUS_FILE, CHUNKS_FILE, FULL_TEXT_FILE, CHANGES_FILE):
            files[name] = mirror.seal(name)
        return Ledger(files.by_key())

    def _fail(self, page: Exhausting) -> Batch | None:
        self.failed += 1
        url, cause = page.entry.url, str(page.error).replace("extraction", "publishing", 1)
        self._found.failed[url] = page.error.reason, cause
        if (kept := kept_page(self._writing, page.entry, page.around)) is None:
            self._found.skip(url, page.error.reason, cause)
        return kept

    def _add(self, files: Iterable[tuple[str, Text]]) -> None:
        mirror = self._mirror
        for name, text in files:
            if not isinstance(text, str):
                with mirror.stream(name) as file:
                    file.writelines(piece.encode() for piece in text)
                self._files[name] = mirror.seal(name)
            elif self._is_the_owners(name, content := text.encode()):
                self._context.notify(
                    f"{name} in the output folder is yours, so it was left as it is."
                )
            else:
                self._files[name] = mirror.stage(name, content)

    def _is_the_owners(self, name: str, content: bytes) -> bool:
        return (
            name in OPTIONAL_FILES
            and name not in self._old.files
            and os.path.lexists(self._mirror.path(name))
            and not self._mirror.holds(name, content)
        )
