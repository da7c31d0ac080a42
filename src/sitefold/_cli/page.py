"""What `fetch` and `inspect` share: their flags, and getting the one page that they are about."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._client.client import Client
from sitefold._model.config import load_settings
from sitefold._model.document import Document
from sitefold._model.retrieval import Retrieval, local_record
from sitefold._model.settings import (
    ExtractorName,
    Favor,
    LlmsStrategy,
    Purpose,
    RenderMode,
    RobotsMode,
    Settings,
)
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import typed_url
from sitefold._model.version import EXTRACTOR_VERSION
from sitefold._retrieve.local import is_local, read_local


@Parameter(name="*")
@dataclass(kw_only=True)
class PageFlags:
    allow_private: bool | None = None
    """Let this URL, and only its origin, be on a private or loopback address."""
    robots: RobotsMode | None = None
    """Obey robots.txt, only record its verdict, or do not read it."""
    purpose: Purpose | None = None
    """What the content is for. A site that refuses this use is not fetched."""
    llms: LlmsStrategy | None = None
    """Whether to use the site's own Markdown: never, where it has some, or nothing else."""
    ai: bool = False
    """Let a model pick what to read from the site's llms.txt."""
    llm_provider: str | None = None
    """For --ai: anthropic, openai (also any compatible server), gemini or ollama."""
    llm_name: str | None = None
    """For --ai: the model's name."""
    render: RenderMode | None = None
    """When to run the page's JavaScript in Chromium."""
    extractor: ExtractorName | None = None
    """How content is selected."""
    favor: Favor | None = None
    """Lean towards less clutter or more content."""
    content_selectors: Annotated[list[str], Parameter(name="--select")] = field(
        default_factory=list
    )
    """A CSS selector of the content. Repeatable; the first that matches is kept."""
    strip_selectors: Annotated[list[str], Parameter(name="--strip")] = field(default_factory=list)
    """A CSS selector of parts to drop. Repeatable."""
    header: list[str] = field(default_factory=list)
    """"Name: value", sent to this URL's origin only. Repeatable."""
    user_agent: str | None = None
    """The User-Agent header."""
    proxy: str | None = None
    """An HTTP proxy's URL."""
    timeout: float | None = None
    """Seconds for one whole request."""
    source_url: Annotated[str | None, Parameter(alias="--url")] = None
    """Where a file or standard input is served. Its relative links resolve against this."""
    config: Path | None = None
    """The config file. Default: sitefold.yaml, if there is one."""

    def settings(self) -> Settings:
        flags = {k: v for k, v in vars(self).items() if k not in ("ai", "source_url", "config")}
        settings = load_settings(self.config, notify=notice, **flags)
        if self.header:
            # Headers typed beside a URL are for that URL, whichever site the config is about.
            return replace(settings, source=replace(settings.source, base_url=""))
        return settings


@dataclass(frozen=True, slots=True)
class Loaded:
    document: Document
    snapshot: Snapshot
    retrieval: Retrieval | None = None
    """None for a file."""

    @property
    def url(self) -> str | None:
        return self.retrieval.url if self.retrieval else self.document.url

    @property
    def html(self) -> bytes | None:
        return self.snapshot.body if self.snapshot.kind == "html" else None

    def record(self) -> dict[str, Any]:
        if self.retrieval:
            return self.retrieval.to_dict()
        return local_record(self.document, EXTRACTOR_VERSION, self.snapshot)


async def load_page(source: str, flags: PageFlags) -> Loaded:
    if is_local(source):
        return load_file(source, flags)
    async with Client(flags.settings(), notify=notice) as client:
        retrieval = await client.fetch(source, ai=flags.ai)
    return Loaded(retrieval.document, retrieval.snapshots[0], retrieval)


def load_file(source: str, flags: PageFlags, *, explain: bool = False) -> Loaded:
    from sitefold._retrieve.derive import derive
    from sitefold._retrieve.trouble import require_content

    settings = flags.settings()
    url = typed_url(flags.source_url) if flags.source_url else None
    snapshot = read_local(source, url, settings.crawl.max_body_bytes)
    document = derive((snapshot,), replace(settings.extract.options(), explain=explain))
    if not explain:
        require_content(document, snapshot.url)
    return Loaded(document, snapshot)
