"""The one implementation behind the plain functions, the command line and the servers."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

from cachetools import LRUCache

from sitefold._client.arguments import require_effect
from sitefold._config.keys import SPELLINGS
from sitefold._config.loading import load_settings, override
from sitefold._model.document import public
from sitefold._model.errors import UsageError
from sitefold._model.files import StrPath
from sitefold._model.hooks import AiResolver, Extractor, Fetcher
from sitefold._model.mirror_files import MANIFEST
from sitefold._model.policy import Policy
from sitefold._model.report import Report
from sitefold._model.retrieval import Retrieval
from sitefold._model.settings import Settings
from sitefold._model.urls import typed_url
from sitefold._model.work import Notify, Progress, Runner, no_progress
from sitefold._retrieve.policy.access import Access, access_to
from sitefold._workers.threads import ThreadRunner

if TYPE_CHECKING:
    from sitefold._crawl.context import Context
    from sitefold._jobs.crawl import Crawl
    from sitefold._jobs.llms_txt.request import IndexRequest
    from sitefold._retrieve.policy.gate import Gate
    from sitefold._retrieve.single import SingleRetriever
    from sitefold._sources.arguments import Sources


_PRELOAD = ("sitefold._extract.kinds.html", "sitefold._retrieve.derive")
_PRELOAD_FOR_BUILDS = (*_PRELOAD, "sitefold._jobs.build.page_files")
_GIT_LOGIN = "git"
_SETTINGS_REMEMBERED = 16
_VISITS_PER_CONNECTION = 3
_PACE = frozenset({"request_delay_seconds", "concurrency"})
# A Client's calls share one Gate, so a single call cannot change these.
_PER_CLIENT = _PACE | {
    *("timeout_seconds", "max_retries", "retry_backoff_seconds", "max_redirects"),
    *("max_body_bytes", "user_agent", "proxy", "browser_path", "robots", "purpose"),
}


def log_notice(message: str) -> None:
    logging.getLogger("sitefold").warning("%s", message)


class Client:
    """Fetches pages and builds sites. Use it with `async with`.

    Other keyword arguments are settings, named as on the command line: `timeout=10`.
    `fetcher`, `extractor` and `ai_resolver` are plain callables, sync or async; `extractor` may
    also be the name of a built-in one. Notices go to `notify`, or else to the "sitefold" logger.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        config: StrPath | None = None,
        fetcher: Fetcher | None = None,
        extractor: Extractor | str | None = None,
        ai_resolver: AiResolver | None = None,
        notify: Notify = log_notice,
        runner: Runner | None = None,
        **flags: Any,
    ) -> None:
        if isinstance(extractor, str):
            flags["extractor"], extractor = extractor, None
        if settings is None:
            self.settings = load_settings(Path(config) if config else None, notify=notify, **flags)
        else:
            self.settings = override(settings, **flags)
        # Start URLs may be private unless the caller passes allow_private=False, its default.
        self._trusts_starts = self.settings.policy.allow_private or not any(
            SPELLINGS[flag].name == "allow_private" and value is not None
            for flag, value in flags.items()
        )
        self._fetcher = fetcher
        self._extractor = extractor
        self._ai_resolver = ai_resolver
        self._notify = notify
        self._runner = runner
        self._resources = AsyncExitStack()
        self._gate: Gate | None = None
        self._fetches: LRUCache[Settings, SingleRetriever] = LRUCache(_SETTINGS_REMEMBERED)
        self._crawls: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for crawl in self._crawls:
            if not crawl.cancelling():
                crawl.cancel()
        await asyncio.gather(*self._crawls, return_exceptions=True)
        self._gate = None
        self._fetches.clear()
        await self._resources.aclose()

    async def fetch(
        self,
        url: str,
        *,
        allow_private: bool | None = None,
        ai: bool = False,
        explain: bool = False,
        **flags: Any,
    ) -> Retrieval:
        """One page, with its policy and provenance.

        `allow_private` covers this URL's origin, for this call. `ai` lets a model choose from
        llms.txt. `explain` fills the document's `dropped`. `flags` are settings for this call.
        """
        from sitefold._llm.resolver import model_resolver
        from sitefold._retrieve.single import SingleRetriever

        settings = self._for_one_call("fetch", flags, _PER_CLIENT)
        if (retriever := self._fetches.get(settings)) is None:
            gate, runner = self._shared_gate(), self._runner or ThreadRunner()
            retriever = SingleRetriever(gate, settings, runner, self._extractor, self._notify)
            self._fetches[settings] = retriever
        access = self._access(url, allow_private, settings)
        resolver = self._ai_resolver or model_resolver(settings.enrich, self._notify)
        retrieval = await retriever.retrieve(
            url, access, ai=resolver if ai else None, explain=explain
        )
        return replace(retrieval, document=public(retrieval.document))

    def crawl(
        self,
        url: str,
        *,
        allow_private: bool | None = None,
        in_scope: Callable[[str, str], bool] | None = None,
        progress: Progress = no_progress,
        **flags: Any,
    ) -> "Crawl":
        """A site's pages as they come, nearest the start first, for `async for`.

        `flags` are settings for this crawl, such as `limit`; its `delay` and `concurrency` can only
        slow it. `in_scope(url, start)` says which URLs of the site to request, in place of those
        in the start's folder. Turn `allow_private` off for a URL that someone else chose.
        """
        from sitefold._crawl.steering import Steering
        from sitefold._jobs.crawl import Crawl
        from sitefold._sources.arguments import Sources

        settings = self._for_one_call("crawl", flags, _PER_CLIENT - _PACE)
        sources = Sources((url,))

        @asynccontextmanager
        async def opening() -> AsyncIterator["Context"]:
            with TemporaryDirectory(prefix="sitefold-crawl-") as folder:
                database = Path(folder, "crawl.db")
                async with (
                    self._local_workers() as runner,
                    self._crawling(
                        settings,
                        sources,
                        database,
                        runner,
                        progress,
                        private=allow_private,
                        is_streaming=True,
                    ) as context,
                ):
                    yield context

        pace = settings.crawl
        steering = Steering(
            in_scope=in_scope,
            at_once=pace.concurrency * (1 if flags.get("concurrency") else _VISITS_PER_CONNECTION),
            delay=(pace.request_delay_seconds or 0) if flags.get("delay") else 0,
        )
        return Crawl(sources.starts[0], opening, steering, self._crawls)

    async def policy(self, url: str, *, allow_private: bool | None = None) -> Policy:
        """What robots.txt says about a URL, without requesting the URL."""
        access = self._access(url, allow_private, self.settings)
        return await self._shared_gate().permissions.decide(typed_url(url), access)

    async def build(
        self,
        source: StrPath | Sequence[StrPath] = (),
        output: StrPath | None = None,
        *,
        clean: bool = False,
        allow_mass_removal: bool = False,
        allow_private: bool | None = None,
        scheduler: str | None = None,
        progress: Progress = no_progress,
        **flags: Any,
    ) -> Report:
        """Mirror start URLs or a folder. Raises BuildError if nothing was published.

        `flags` are settings for this build. Turn `allow_private` off for start URLs that someone
        else chose.
        """
        settings = self._for_one_call("build", {**flags, "output": output}, _PER_CLIENT)
        async with AsyncExitStack() as stack:
            # A rebuild may find nothing to extract.
            is_rebuild = Path(settings.output.dir, MANIFEST).exists() and not clean
            workers = self._local_workers(_PRELOAD_FOR_BUILDS, is_lazy=is_rebuild)
            local = await stack.enter_async_context(workers)
            from sitefold._jobs.build.in_place import settings_for
            from sitefold._jobs.build.job import build_site
            from sitefold._mirror.destination import Destination
            from sitefold._sources.arguments import read_sources

            named = [source] if isinstance(source, str | PathLike) else source
            settings = settings_for(named, settings)
            sources = await asyncio.to_thread(read_sources, named, settings, self._notify)
            destination = Destination(settings)
            runner: Runner = local
            if scheduler:
                from sitefold._workers.cluster import ClusterRunner

                runner = await stack.enter_async_context(ClusterRunner(scheduler))
            crawling = self._crawling(
                settings,
                sources,
                destination.database,
                runner,
                progress,
                fresh=clean,
                private=allow_private,
            )
            return await build_site(
                await stack.enter_async_context(crawling),
                local,
                sources,
                destination,
                clean=clean,
                allow_mass_removal=allow_mass_removal,
            )

    async def _write_index(self, request: "IndexRequest", progress: Progress) -> Report:
        """The work of `generate_llms_txt`, which is the public way to it."""
        async with self._local_workers() as runner:
            from sitefold._jobs.llms_txt.job import IndexJob, index_sources
            from sitefold._store.database import database_path

            sources = index_sources(request, self.settings, self._notify)
            database = database_path(Path(self.settings.output.state_dir), request.file)
            async with self._crawling(
                self.settings, sources, database, runner, progress
            ) as context:
                return await IndexJob(context, request).run(sources)

    def _local_workers(
        self, preload: Sequence[str] = _PRELOAD, *, is_lazy: bool = False
    ) -> AbstractAsyncContextManager[Runner]:
        """Enter it first: the workers then start up while this process imports the rest."""
        from sitefold._workers.pool import ProcessPool

        if self._runner:
            return nullcontext(self._runner)
        return ProcessPool(preload=preload, is_lazy=is_lazy)

    @asynccontextmanager
    async def _crawling(
        self,
        settings: Settings,
        sources: "Sources",
        database: Path,
        runner: Runner,
        progress: Progress,
        *,
        fresh: bool = False,
        private: bool | None = None,
        is_streaming: bool = False,
    ) -> AsyncIterator["Context"]:
        from sitefold._crawl.context import Context
        from sitefold._retrieve.crawled import CrawlRetriever
        from sitefold._retrieve.policy.gate import Gate
        from sitefold._store.database import writing
        from sitefold._store.store import Store
        from sitefold._store.streaming import StreamingStore

        # Origins that a person named may be private.
        private = self._trusts_starts if private is None else private
        access = access_to(sources.typed, settings, self._notify, private=private)
        async with AsyncExitStack() as stack:
            gate, retrieving = self._shared_gate(), settings
            stack.callback(sources.close)
            if sources.folder:
                retrieving = override(settings, delay=0, render="never")
                gate = Gate(retrieving, sources.folder.fetch, self._notify)
            retriever = CrawlRetriever(gate, retrieving, runner, self._extractor, self._notify)
            retriever.is_streaming = is_streaming
            login = _GIT_LOGIN if sources.took_a_login else ""
            login = login if sources.folder else access.login()
            connection = stack.enter_context(writing(database, fresh=fresh))
            store = (StreamingStore if is_streaming else Store)(connection, login)
            stack.callback(store.commit)
            yield Context(
                settings=settings,
                store=store,
                retriever=retriever,
                access=access,
                notify=self._notify,
                progress=progress,
                has_credentials=bool(login),
                is_folder=sources.folder is not None,
            )

    def _for_one_call(
        self, job: str, flags: Mapping[str, object], fixed: frozenset[str]
    ) -> Settings:
        require_effect(job, flags)
        settings = override(self.settings, **flags)
        for flag in flags:
            if SPELLINGS[flag].name in fixed:
                raise UsageError(f"{flag} applies to all of a Client's calls: give it to Client().")
        return settings

    def _access(self, url: str, allow_private: bool | None, settings: Settings) -> Access:
        private = settings.policy.allow_private if allow_private is None else allow_private
        return access_to([url], settings, self._notify, private=private)

    def _shared_gate(self) -> "Gate":
        from sitefold._retrieve.policy.gate import Gate

        if self._gate is None:
            self._gate = Gate(self.settings, self._fetcher, self._notify)
            self._resources.push_async_exit(self._gate)
        return self._gate
