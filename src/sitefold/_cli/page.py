"""What `fetch` and `inspect` share: their flags, and loading a URL or a file."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._cli.flags import HIDDEN, Config, RetrievalFlags
from sitefold._client.client import Client
from sitefold._config.loading import load_settings
from sitefold._model.document import Document
from sitefold._model.retrieval import Retrieval, local_record
from sitefold._model.settings import Settings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import citation_of, folder_url_of, typed_url
from sitefold._model.version import EXTRACTOR_VERSION
from sitefold._sources.arguments import is_local, read_local


@Parameter(name="*")
@dataclass(kw_only=True)
class PageFlags(RetrievalFlags):
    allow_private: bool | None = None
    """Let this URL, and only its origin, be on a private or loopback address."""
    ai: bool = False
    """Let a model pick what to read from the site's llms.txt."""
    source_url: str | None = None
    """Where a file or standard input is served. Its relative links resolve against this."""
    url: Annotated[str | None, HIDDEN] = None
    config: Config = None

    def __post_init__(self) -> None:
        self.source_url = self.source_url or self.url

    def settings(self) -> Settings:
        flags = {k: v for k, v in vars(self).items() if k not in ("ai", "source_url", "url")}
        settings = load_settings(notify=notice, **flags)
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


async def load_page(source: str, flags: PageFlags, *, is_cited: bool = False) -> Loaded:
    """With `is_cited`, a file that has no URL is cited by its name, as in a folder's build."""
    if is_local(source):
        is_nameless = is_cited and not flags.source_url and source != "-"
        flags = replace(flags, source_url=folder_url_of(source)) if is_nameless else flags
        return load_file(source, flags)
    async with Client(flags.settings(), notify=notice) as client:
        retrieval = await client.fetch(source, ai=flags.ai)
    return Loaded(retrieval.document, retrieval.snapshots[0], retrieval)


def load_file(source: str, flags: PageFlags, *, explain: bool = False) -> Loaded:
    from sitefold._retrieve.derive import derive
    from sitefold._retrieve.unusable import require_content

    settings = flags.settings()
    url = typed_url(flags.source_url) if flags.source_url else None
    snapshot = read_local(source, url, settings.crawl.max_body_bytes)
    document = derive((snapshot,), replace(settings.extract.options(), explain=explain))
    if not explain:
        require_content(document, citation_of(snapshot.url))
    return Loaded(replace(document, url=document.url and citation_of(document.url)), snapshot)
