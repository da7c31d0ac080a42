"""Flags that several commands share. Each stands for a setting."""

from dataclasses import dataclass, field
from typing import Annotated

from cyclopts import Parameter

from sitefold._model.settings import (
    ExtractorName,
    Favor,
    LlmsStrategy,
    Purpose,
    RenderMode,
    RobotsMode,
)

Repeatable = Annotated[list[str], Parameter(allow_leading_hyphen=True)]


@dataclass(kw_only=True)
class RetrievalFlags:
    timeout: float | None = None
    """Seconds for one whole request."""
    header: Repeatable = field(default_factory=list)
    """"Name: value", sent to the named URL's origin only and never stored. Repeatable."""
    user_agent: str | None = None
    """The User-Agent header."""
    proxy: str | None = None
    """An HTTP proxy's URL."""
    robots: RobotsMode | None = None
    """Obey robots.txt, only record its verdict, or ignore it along with noindex and nofollow."""
    purpose: Purpose | None = None
    """What the content is for. A site that refuses this use is not fetched."""
    llms: LlmsStrategy | None = None
    """Whether to use the site's own Markdown: never, where it has some, or nothing else."""
    render: RenderMode | None = None
    """When to run a page's JavaScript in Chromium."""
    extractor: ExtractorName | None = None
    """How content is selected."""
    favor: Favor | None = None
    """Lean towards less clutter or more content."""
    content_selectors: Annotated[Repeatable, Parameter(name="--select")] = field(
        default_factory=list
    )
    """A CSS selector of the content. Repeatable; the first that matches is kept."""
    strip_selectors: Annotated[Repeatable, Parameter(name="--strip")] = field(default_factory=list)
    """A CSS selector of parts to drop. Repeatable."""
    llm_provider: str | None = None
    """anthropic, openai (also any compatible server), gemini or ollama."""
    llm_name: str | None = None
    """The model's name."""


@Parameter(name="*")
@dataclass(kw_only=True)
class CrawlFlags(RetrievalFlags):
    source_url: str | None = None
    """Where a local source is served."""
    limit: int | None = None
    """Publish at most this many pages, nearest the start first."""
    max_depth: int | None = None
    """Follow at most this many links from a start URL."""
    include: Repeatable = field(default_factory=list)
    """A regular expression for the paths to crawl, in place of the start folder. Repeatable."""
    exclude: Repeatable = field(default_factory=list)
    """Never request URLs whose path and query match this regular expression. Repeatable."""
    follow_only: Repeatable = field(default_factory=list)
    """Follow the links of pages that match this, but do not publish them. Repeatable."""
    keep: Repeatable = field(default_factory=list)
    """Request and publish URLs that match this, even if they look like listings. Repeatable."""
    ignore_parameter: Repeatable = field(default_factory=list)
    """A query parameter to take out of every link. Repeatable."""
    blacklist_file: str | None = None
    """A file of URLs, one a line, that are never requested."""
    all_variants: bool | None = None
    """Also crawl the site's other versions and languages."""
    delay: float | None = None
    """Seconds between requests to a host. 0 lifts our rate limit, never the site's."""
    concurrency: int | None = None
    """Requests in flight to one host."""
    enrich: Annotated[bool | None, Parameter(negative="--no-enrich")] = None
    """Ask a model to summarise each page."""
    summary_prompt: str | None = None
    """Replaces the instruction for the summary."""
    dry_run: bool | None = None
    """Estimate model calls and tokens, and call no model."""
    budget_tokens: int | None = None
    """Stop calling the model at this many tokens."""
    state_dir: str | None = None
    """Where responses are kept between builds. Default: .sitefold."""
