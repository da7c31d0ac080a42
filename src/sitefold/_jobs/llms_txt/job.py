"""`sitefold llms-txt` from start to end: find the pages, describe them, write the index."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from sitefold._crawl.context import Context
from sitefold._crawl.crawler import crawl_site
from sitefold._crawl.findings import Findings
from sitefold._crawl.fixed_list import visit_listed
from sitefold._crawl.runs import resumable_run
from sitefold._jobs.llms_txt.existing import ExistingIndex, read_existing
from sitefold._jobs.llms_txt.project import PARTIAL_NOTE, IndexEntry, IndexFile, Summaries
from sitefold._jobs.llms_txt.request import IndexRequest
from sitefold._jobs.outline import outline_of
from sitefold._jobs.privacy import forget_other_logins
from sitefold._jobs.summaries import summarise
from sitefold._jobs.survey import Baseline, Crawl, survey
from sitefold._model.errors import UsageError
from sitefold._model.links import Login
from sitefold._model.outline import Outline, OutlineNode
from sitefold._model.page import Enrichment
from sitefold._model.reasons import REFUSALS
from sitefold._model.report import ModelUsage, Report, packed_outcomes
from sitefold._model.settings import Settings
from sitefold._model.urls import site_of
from sitefold._model.work import Notify
from sitefold._publish.llms.files import live_llms_txt_files
from sitefold._sources.arguments import Sources, read_sources
from sitefold._store.records import Copy

_EVERY_PAGES = 5
# A save takes longer as the index grows; waiting in proportion keeps the whole run linear.
_WORK_PER_SAVE = 20


class _Checkpoints:
    """Saves work in progress every few pages."""

    def __init__(self, save: Callable[[], None]) -> None:
        self._save = save
        self._unsaved = 0
        self._not_before = 0.0

    def page_done(self) -> None:
        self._unsaved += 1
        if self._unsaved >= _EVERY_PAGES and time.monotonic() >= self._not_before:
            self.save()

    def save(self) -> None:
        if self._unsaved:
            began = time.process_time()
            self._save()
            self._unsaved = 0
            self._not_before = time.monotonic() + _WORK_PER_SAVE * (time.process_time() - began)


def index_sources(request: IndexRequest, settings: Settings, notify: Notify) -> Sources:
    if request.existing:
        # Only an origin that a person named is trusted, never one that a file links to.
        named = request.existing if "://" in request.existing else settings.source.base_url
        return Sources((named,) if named else ())
    if not (request.urls or settings.source.base_url or settings.source.seeds):
        raise UsageError(
            "Name a site, as in: sitefold llms-txt https://docs.example.com/ "
            "(or an index to renew, with --existing-llms-file)."
        )
    return read_sources(request.urls, settings, notify)


class IndexJob:
    def __init__(self, context: Context, request: IndexRequest) -> None:
        self._context = context
        self._request = request
        self._enrich = replace(context.settings.enrich, summary=True, faq=False)
        self._file = IndexFile(request.file)
        self._summaries = Summaries(request.summaries)
        # Before format 3, only the state showed that a run had a login.
        was_logged_in = context.store.meta("login", Login) is not None
        self._took_a_login = self._summaries.took_a_login or was_logged_in
        self._drops_login = self._took_a_login and not context.has_credentials
        self._earlier = {} if self._drops_login else self._summaries.read()
        self._shows_progress = not (self._file.was_complete or self._enrich.dry_run)
        self._existing: ExistingIndex | None = None
        self._found = Findings()
        self._outline = Outline("", "", ())
        self._entries: dict[str, IndexEntry] = {}
        self._fresh: set[str] = set()
        """Pages that got a new description in this run."""

    async def run(self, sources: Sources) -> Report:
        context = self._context
        if self._request.existing:
            self._existing = await read_existing(context, self._request.existing)
        forget_other_logins(context, output_took_a_login=self._took_a_login)
        starts = self._existing.urls if self._existing else sources.starts
        with resumable_run(context, starts) as run:
            await self._find_pages(sources, run)
            self._describe()
            if self._drops_login and not self._enrich.dry_run:
                self._forget_private_summaries()
            self._outline = await self._arrange()
            usage = await self._summarise() if self._enrich.enabled else None
            if not self._enrich.dry_run:
                self._finish()
        return self._report(usage)

    def _forget_private_summaries(self) -> None:
        self._context.notify("The last run had a login. This index has only the public pages.")
        self._summaries.clear()
        with self._context.store.transaction():
            self._context.store.forget_meta("login")

    async def _find_pages(self, sources: Sources, run: int) -> None:
        context, store = self._context, self._context.store
        links = self._existing.parsed.links if self._existing else ()
        titles = {link.url: link.title for link in links}
        if not self._existing:
            titles = {url: entry.title for url, entry in self._earlier.items()}
        # If a page fails, the crawl still visits these, which that page may have linked to.
        with store.transaction():
            store.put_published((url, "") for url in titles)
        crawl: Crawl = partial(visit_listed, context, run, list(titles))
        if not self._existing:
            files = sources.folder.pages() if sources.folder else ()
            on_page = self._progress_saver(sources)
            crawl = partial(crawl_site, context, run, sources.starts, files, on_page=on_page)
        baseline = Baseline(titles, store.meta("login", Login))
        accept = self._request.allow_mass_removal
        self._found = await survey(context, run, crawl, baseline, accept=accept)
        if context.has_credentials:
            if not self._enrich.dry_run:
                self._summaries.mark_login()
            with store.transaction():
                store.put_meta("login", self._found.login)

    def _progress_saver(self, sources: Sources) -> Callable[[Copy], None]:
        seen: dict[str, IndexEntry] = {}

        def save() -> None:
            outline = Outline(site_of(sources.starts[0]), "", (_listing("Pages", seen),))
            _write_outline(self._file, outline, seen, partial=True)

        checkpoints = _Checkpoints(save)

        def on_page(page: Copy) -> None:
            if self._shows_progress:
                seen[page.url] = IndexEntry(page.title, page.own_description)
                checkpoints.page_done()

        return on_page

    def _describe(self) -> None:
        """Give each page the description to show unless a model writes one."""
        found, store = self._found, self._context.store
        links = self._existing.parsed.links if self._existing else ()
        known = {link.url: IndexEntry(link.title, link.notes) for link in links} | self._earlier
        known = {found.landing(url): entry for url, entry in known.items()}
        for url, description in found.descriptions.items():
            if not self._enrich.enabled:
                self._fresh.add(url)
            elif url in known:
                description = known[url].description or description
            self._entries[url] = IndexEntry(store.copy(url).title, description)
        for url in filter(self._is_unreachable, known):
            self._entries[url] = known[url]
            found.failed[url] = found.failed.get(url) or found.skipped[url]

    async def _arrange(self) -> Outline:
        found, entries = self._found, self._entries
        if self._existing:
            outline = self._existing.outline(
                lambda link: url if (url := found.landing(link)) in entries else None
            )
        else:
            outline = await outline_of(self._context, found)
            if kept := {url: entry for url, entry in entries.items() if url not in found.pages}:
                sections = (*outline.sections, _listing("Other pages", kept))
                outline = replace(outline, sections=sections)
        if self._request.sort_by_url:
            return replace(outline, sections=(_listing("Pages", entries),))
        return outline

    def _is_unreachable(self, url: str) -> bool:
        """A failure is not a deletion: such a page keeps its line, though we have no copy."""
        reason, _ = self._found.skipped.get(url, (None, ""))
        return url not in self._found.pages and (url in self._found.failed or reason in REFUSALS)

    async def _summarise(self) -> ModelUsage:
        checkpoints = _Checkpoints(self._save_progress)

        def keep(url: str, enrichment: Enrichment) -> None:
            self._entries[url] = self._entries[url]._replace(description=enrichment.summary)
            self._fresh.add(url)
            if not self._enrich.dry_run:
                self._summaries.put(url, self._entries[url], enrichment)
                checkpoints.page_done()

        try:
            return await summarise(
                self._context, self._enrich, self._found.pages, keep, self._summaries.answer
            )
        finally:
            checkpoints.save()

    def _save_progress(self) -> None:
        self._summaries.save_list()
        if self._shows_progress:
            self._write_index(partial=True)

    def _finish(self) -> None:
        described = self._fresh | self._earlier.keys()
        self._summaries.replace_all(
            {url: entry for url, entry in self._entries.items() if url in described}
        )
        self._write_index(partial=False)
        if self._file.sections:
            self._context.notify(
                f"The site is too large for one file, so {self._file.path} links to "
                f"{len(self._file.sections)} section indexes beside it. Publish them together."
            )

    def _write_index(self, *, partial: bool) -> None:
        if self._existing and self._request.descriptions_only:
            text = self._existing.with_descriptions(self._fresh_description)
            self._file.write([(self._file.path.name, text)])
        else:
            _write_outline(self._file, self._outline, self._entries, partial=partial)

    def _fresh_description(self, link: str) -> str | None:
        url = self._found.landing(link)
        return self._entries[url].description if url in self._fresh else None

    def _report(self, usage: ModelUsage | None) -> Report:
        found = self._found
        before = [url for url in self._earlier if url in found.pages or url not in self._entries]
        changed = {url for url in before if self._entries.get(url) != self._earlier[url]}
        return Report(
            output=str(self._file.path),
            pages=len(self._entries),
            urls=packed_outcomes(found.outcomes(dict.fromkeys(before), changed.__contains__)),
            model=usage,
        )


def _listing(label: str, entries: Mapping[str, IndexEntry]) -> OutlineNode:
    """One flat section, sorted by URL."""
    pages = (OutlineNode(entries[url].title, url) for url in sorted(entries))
    return OutlineNode(label, children=tuple(pages))


def _write_outline(
    file: IndexFile, outline: Outline, entries: Mapping[str, IndexEntry], *, partial: bool
) -> None:
    if partial:
        outline = replace(outline, summary=f"{PARTIAL_NOTE} {outline.summary}")
    descriptions = {url: entry.description for url, entry in entries.items()}
    file.write(
        live_llms_txt_files(outline, descriptions, name=file.path.name, is_free=file.is_free)
    )
