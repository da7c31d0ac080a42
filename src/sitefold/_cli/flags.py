"""Flags that several commands share. Most stand for the setting of the same name."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from sitefold._config.loading import load_settings
from sitefold._model.errors import UsageError
from sitefold._model.settings import (
    ExtractorName,
    Favor,
    LlmsStrategy,
    Purpose,
    RenderMode,
    RobotsMode,
)

Repeatable = Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)]
Config = Annotated[Path | None, Parameter(help="The config file. Default: sitefold.yaml.")]
AllowMassRemoval = Annotated[
    bool, Parameter(help="Accept what looks like an outage, or the removal of most pages.")
]
HIDDEN = Parameter(show=False)
"""For a spelling that only docs/switching.md names."""

# The panels of --help, which follow a command's own flags.
_PAGES = Parameter(group=Group("Which pages", sort_key=1))
_CONTENT = Parameter(group=Group("What is kept of a page", sort_key=2))
_REQUESTS = Parameter(group=Group("Requests", sort_key=3))
_MODELS = Parameter(group=Group("Models", sort_key=4))


@Parameter(name="*")
@dataclass(kw_only=True)
class ContentFlags:
    extractor: Annotated[ExtractorName | None, Parameter(show_choices=False), _CONTENT] = None
    """default; landmarks, for the main element; full, for the whole page; or text."""
    favor: Annotated[Favor | None, _CONTENT] = None
    """Lean towards less clutter (precision) or more content (recall)."""
    select: Annotated[Repeatable, _CONTENT] = None
    """A CSS selector of the content. Repeatable; the first that matches is kept."""
    strip: Annotated[Repeatable, _CONTENT] = None
    """A CSS selector of parts to drop. Repeatable."""
    purpose: Annotated[Purpose | None, _CONTENT] = None
    """What the content is for. A page that refuses this use is left out."""


@dataclass(kw_only=True)
class RetrievalFlags(ContentFlags):
    timeout: Annotated[float | None, _REQUESTS] = None
    """Give up on a request after this many seconds."""
    header: Annotated[Repeatable, _REQUESTS] = None
    """"Name: value", sent to the named URL's origin only and never stored. Repeatable."""
    user_agent: Annotated[str | None, _REQUESTS] = None
    """The User-Agent header."""
    proxy: Annotated[str | None, _REQUESTS] = None
    """An HTTP proxy's URL."""
    robots: Annotated[RobotsMode | None, _REQUESTS] = None
    """Obey robots.txt, only record its verdict, or ignore it along with noindex and nofollow."""
    llms: Annotated[LlmsStrategy | None, _CONTENT] = None
    """Whether to use the site's own Markdown: never, where it has some, or nothing else."""
    render: Annotated[RenderMode | None, _CONTENT] = None
    """When to run a page's JavaScript. auto does so for pages that are empty without it."""
    llm_provider: Annotated[str | None, _MODELS] = None
    """anthropic, openai (also any compatible server), gemini or ollama."""
    llm_name: Annotated[str | None, _MODELS] = None
    """The model's name."""


@Parameter(name="*")
@dataclass(kw_only=True)
class CrawlFlags(RetrievalFlags):
    source_url: str | None = None
    """The URL to cite a folder's pages under. Default: their paths."""
    limit: Annotated[int | None, _PAGES] = None
    """Publish at most this many pages, nearest the start first."""
    max_depth: Annotated[int | None, _PAGES] = None
    """Follow at most this many links from a start URL."""
    include: Annotated[Repeatable, _PAGES] = None
    """Crawl the URLs that match this regular expression, not the start folder. Repeatable."""
    exclude: Annotated[Repeatable, _PAGES] = None
    """Never request URLs that match this regular expression. Repeatable."""
    follow_only: Annotated[Repeatable, _PAGES] = None
    """Follow the links of pages that match this, but do not publish them. Repeatable."""
    keep: Annotated[Repeatable, _PAGES] = None
    """Request and publish URLs that match this, even listings and drafts. Repeatable."""
    ignore_parameter: Annotated[Repeatable, _PAGES] = None
    """A query parameter to take out of every link. Repeatable."""
    blacklist_file: Annotated[str | None, _PAGES] = None
    """A file of URLs, one a line, that are never requested."""
    all_variants: Annotated[bool | None, _PAGES] = None
    """Also crawl the site's other versions and languages."""
    delay: Annotated[float | None, _REQUESTS] = None
    """Seconds between requests to a host. A site's own Crawl-delay still applies."""
    concurrency: Annotated[int | None, _REQUESTS] = None
    """The most requests to one host at a time."""
    enrich: Annotated[bool | None, Parameter(negative="--no-enrich"), _MODELS] = None
    """Ask a model to summarise each page."""
    summary_prompt: Annotated[str | None, _MODELS] = None
    """Your own instruction for the summary."""
    dry_run: Annotated[bool | None, _MODELS] = None
    """Estimate model calls and tokens, and call no model."""
    budget_tokens: Annotated[int | None, _MODELS] = None
    """Stop calling the model at this many tokens."""
    state_dir: str | None = None
    """Where responses are kept between builds. Default: .sitefold."""


@Parameter(name="*")
@dataclass(kw_only=True)
class OutputFlags:
    output: Annotated[str | None, Parameter(alias="-o")] = None
    """The mirror's folder (default: dist) or, in place, the site's web root."""
    base_url: str | None = None
    """Where the output will be served. Links in its indexes are then absolute."""
    in_place: bool | None = None
    """Write twins and llms.txt into the site's own folder, and no mirror."""
    add_links: bool | None = None
    """In place, link each page's head to its twin and to llms.txt."""
    releases: bool | None = None
    """Give each build a folder of its own, and link OUTPUT/current to the newest."""
    public: bool | None = None
    """Confirm that pages fetched with a login may be published."""


@Parameter(name="*")
@dataclass(kw_only=True, frozen=True)
class ChunkFlags:
    chunks: bool = False
    """Give a build's chunks, as JSON lines, instead of whole pages."""
    chunk_tokens: int | None = None
    """The most tokens in a chunk."""

    def budget(self, config: Path | None) -> int | None:
        """The most tokens in a chunk, or None if no chunks are wanted."""
        if self.chunks:
            return load_settings(config, chunk_tokens=self.chunk_tokens).output.chunk_tokens
        if self.chunk_tokens is not None:
            raise UsageError("--chunk-tokens is for chunks. Add --chunks.")
        return None
