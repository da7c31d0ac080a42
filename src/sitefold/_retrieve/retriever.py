"""One URL to a Document under policy. Single fetches and builds both come through here."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Self
from urllib.parse import quote

from sitefold._formats.llms_txt import LlmsTxt
from sitefold._formats.robots import RobotsFile
from sitefold._model.document import Document, ExtractOptions
from sitefold._model.errors import UsageError
from sitefold._model.hooks import AiResolver, Extractor, Fetcher
from sitefold._model.policy import Policy
from sitefold._model.retrieval import Retrieval, Unchanged
from sitefold._model.settings import CrawlSettings, Settings
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._model.urls import origin_of, typed_url
from sitefold._model.version import EXTRACTOR_VERSION
from sitefold._model.work import Notify, Runner
from sitefold._net.polite import PoliteClient
from sitefold._net.request import Transport
from sitefold._retrieve.fetching import PageFetcher
from sitefold._retrieve.hooks import FetcherTransport
from sitefold._retrieve.policy.access import Access, is_valid_header, named_origins, parse_headers
from sitefold._retrieve.policy.gate import Admit, Errand, Gate, admit_all
from sitefold._retrieve.policy.permissions import Permissions
from sitefold._retrieve.reader import Reader
from sitefold._retrieve.rendering import Renderer
from sitefold._retrieve.site_markdown.hints import Hints
from sitefold._retrieve.site_markdown.indexes import SiteIndex, SiteIndexes
from sitefold._retrieve.visiting import Visitor


class Retriever:
    def __init__(
        self,
        settings: Settings,
        runner: Runner,
        *,
        fetcher: Fetcher | None = None,
        extractor: Extractor | None = None,
        ai_resolver: AiResolver | None = None,
        notify: Notify,
    ) -> None:
        if not is_valid_header("User-Agent", settings.crawl.user_agent):
            raise UsageError("The user agent must be one line of text.")
        self._settings = settings
        self._notify = notify
        self._headers = parse_headers(settings.crawl.headers)
        self._access = Access()
        self._client = PoliteClient(_transport(settings.crawl, fetcher), settings.crawl, notify)
        self._permissions = permissions = Permissions(self._client, settings, notify)
        self._gate = gate = Gate(self._client, permissions, settings.crawl)
        self._renderer = Renderer(gate, settings.crawl, notify)
        self._reader = reader = Reader(gate, runner, self._renderer, extractor)
        self._indexes = indexes = SiteIndexes(gate)
        hints = Hints(gate, permissions, reader, indexes, ai_resolver)
        self._pages = PageFetcher(gate, permissions, reader, indexes, hints, settings)
        self._visitor = Visitor(gate, reader, indexes, settings)
        # Nothing can name what a caller's function will do, so its results are never reused.
        custom = secrets.token_hex(8) if extractor else ""
        choices = (settings.extract.options(), settings.policy.llms, settings.crawl.render, custom)
        self.extractor_key = f"{EXTRACTOR_VERSION} {choices}"
        """Names everything but the response that a Document depends on."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self._renderer.close()
        finally:
            await self._client.close()

    def trust(self, url: str) -> None:
        """Let this origin be private, and send it the configured headers and typed credentials."""
        self._access = self._access.granting(url, private=True, headers=self._headers_for(url))

    async def fetch(
        self, url: str, *, allow_private: bool = False, ai: bool = False, explain: bool = False
    ) -> Retrieval:
        """One page. `allow_private` covers this URL's origin, for this call."""
        access = self._access_for(url, allow_private=allow_private)
        errand = Errand(access=access, fragment=_script_route(url))
        options = replace(self._settings.extract.options(), explain=explain)
        return await self._pages.fetch(typed_url(url), errand, options, ai=ai)

    async def policy(self, url: str, *, allow_private: bool = False) -> Policy:
        """What robots.txt says about a URL, without requesting the URL."""
        access = self._access_for(url, allow_private=allow_private)
        return await self._permissions.decide(typed_url(url), access)

    async def visit(
        self, url: str, *, admit: Admit, known: Sequence[Validator] = (), start: bool = False
    ) -> Retrieval | Unchanged:
        """A build's step. Start URLs come first, one at a time: they show what the site offers."""
        errand = Errand(access=self._access, admit=admit)
        return await self._visitor.visit(url, errand, known, start=start)

    async def download(self, url: str, *, max_bytes: int, admit: Admit = admit_all) -> Snapshot:
        """A file of any type, such as a sitemap."""
        errand = Errand(
            access=self._access,
            admit=admit,
            accept="*/*",
            max_bytes=max_bytes,
            documents_only=False,
        )
        return (await self._gate.get(url, errand)).reply

    async def robots(self, url: str) -> RobotsFile:
        return (await self._permissions.rules(url, self._access)).file

    async def usage_lines(self, url: str) -> tuple[str, ...]:
        """The Content-Signal and Content-Usage lines that robots.txt addresses to us."""
        return await self._permissions.usage_lines(url, self._access)

    async def site_index(self, url: str) -> LlmsTxt | None:
        return (await self._index(url)).file

    async def site_index_has_failed(self, url: str) -> bool:
        """Whether `site_index` found no file because a request for one failed."""
        return (await self._index(url)).is_uncertain

    async def rederive(self, snapshots: Sequence[Snapshot], options: ExtractOptions) -> Document:
        return await self._reader.derive(snapshots, options)

    async def _index(self, url: str) -> SiteIndex:
        if self._settings.policy.llms == "disabled":
            return SiteIndex()
        return await self._indexes.covering(url, Errand(access=self._access))

    def _access_for(self, url: str, *, allow_private: bool) -> Access:
        private = allow_private or self._settings.policy.allow_private
        return self._access.granting(url, private=private, headers=self._headers_for(url))

    def _headers_for(self, url: str) -> dict[str, str]:
        """Headers that stand in a config beside a site are that site's, whatever is asked for."""
        site, origin = self._settings.source.base_url, origin_of(typed_url(url))
        if not (self._headers and site) or origin in named_origins(site):
            return self._headers
        self._notify(
            f"The headers are for {origin_of(typed_url(site))}, so {origin} does not get them. "
            "--source-url names their site."
        )
        return {}


def _script_route(url: str) -> str:
    """A fragment that names a page of an application, as opposed to a place on a page."""
    fragment = url.strip().partition("#")[2]
    return f"#{quote(fragment, '/!?&=%:@+,')}" if fragment.startswith(("/", "!")) else ""


def _transport(settings: CrawlSettings, fetcher: Fetcher | None) -> Transport:
    if fetcher:
        return FetcherTransport(fetcher, settings)
    from sitefold._net.http import HttpTransport

    return HttpTransport(settings)
