"""Flags that several commands share. Each stands for a setting."""

from dataclasses import dataclass, field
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

Repeatable = Annotated[list[str], Parameter(allow_leading_hyphen=True, show_default=False)]

# The panels of --help, which follow a command's own flags.
_PAGES = Parameter(group=Group("Which pages", sort_key=1))
_CONTENT = Parameter(group=Group("What is kept of a page", sort_key=2))
_REQUESTS = Parameter(group=Group("Requests", sort_key=3))
_MODELS = Parameter(group=Group("Models", sort_key=4))


@dataclass(kw_only=True)
class RetrievalFlags:
    timeout: Annotated[float | None, _REQUESTS] = None
    """Give up on a request after this many seconds."""
    header: Annotated[Repeatable, _REQUESTS] = field(default_factory=list)
    """"Name: value", sent to the named URL's origin only and never stored. Repeatable."""
    user_agent: Annotated[str | None, _REQUESTS] = None
    """The User-Agent header."""
    proxy: Annotated[str | None, _REQUESTS] = None
    """An HTTP proxy's URL."""
    robots: Annotated[RobotsMode | None, _REQUESTS] = None
    """Obey robots.txt, only record its verdict, or ignore it along with noindex and nofollow."""
    purpose: Annotated[Purpose | None, _REQUESTS] = None
    """What the content is for. A site that refuses this use is not fetched."""
    llms: Annotated[LlmsStrategy | None, _CONTENT] = None
    """Whether to use the site's own Markdown: never, where it has some, or nothing else."""
    render: Annotated[RenderMode | None, _CONTENT] = None
    """When to run a page's JavaScript. auto does so for pages that are empty without it."""
    extractor: Annotated[ExtractorName | None, _CONTENT] = None
    """landmarks keeps the main element, full the whole page, and text (or bs4) is plain text."""
    favor: Annotated[Favor | None, _CONTENT] = None
    """Lean towards less clutter (precision) or more content (recall)."""
    content_selectors: Annotated[Repeatable, Parameter(name="--select"), _CONTENT] = field(
        default_factory=list
    )
    """A CSS selector of the content. Repeatable; the first that matches is kept."""
    strip_selectors: Annotated[Repeatable, Parameter(name="--strip"), _CONTENT] = field(
        default_factory=list
    )
    """A CSS selector of parts to drop. Repeatable."""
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
    include: Annotated[Repeatable, _PAGES] = field(default_factory=list)
    """Crawl the URLs that match this regular expression, not the start folder. Repeatable."""
    exclude: Annotated[Repeatable, _PAGES] = field(default_factory=list)
    """Never request URLs that match this regular expression. Repeatable."""
    follow_only: Annotated[Repeatable, _PAGES] = field(default_factory=list)
    """Follow the links of pages that match this, but do not publish them. Repeatable."""
    keep: Annotated[Repeatable, _PAGES] = field(default_factory=list)
    """Request and publish URLs that match this, even listings and drafts. Repeatable."""
    ignore_parameter: Annotated[Repeatable, _PAGES] = field(default_factory=list)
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


def chunk_budget(config: Path | None, *, chunks: bool, tokens: int | None) -> int | None:
    """The most tokens in a chunk, or None if no chunks are wanted."""
    if tokens is not None and not chunks:
        raise UsageError("--chunk-tokens is for chunks. Add --chunks.")
    return load_settings(config, chunk_tokens=tokens).output.chunk_tokens if chunks else None
