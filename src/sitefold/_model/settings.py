"""The typed model of settings. `_config/keys.py` gives each field the name that users see."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

from sitefold._model.document import ExtractOptions
from sitefold._model.version import VERSION

FEWEST_CHUNK_TOKENS = 32

Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(ge=0)]
Deadline = Annotated[float, Meta(gt=0)]
RobotsMode = Literal["respect", "report_only", "ignore"]
LlmsStrategy = Literal["disabled", "prefer", "force"]
Purpose = Literal["ai-input", "ai-train", "search"]
RenderMode = Literal["auto", "always", "never"]
ExtractorName = Literal["default", "landmarks", "full", "text", "bs4"]
Favor = Literal["balance", "precision", "recall"]


@dataclass(frozen=True, kw_only=True)
class SourceSettings:
    base_url: str = ""
    """The site to mirror if the command names none; for a folder or file, where it is served."""
    seeds: tuple[str, ...] = ()
    """More start URLs, or paths on the site."""
    use_sitemap: bool = True
    """Read sitemaps and feeds."""
    sitemap_path: str = "/sitemap.xml"
    """A sitemap to read beside those in robots.txt: a path or a URL."""


@dataclass(frozen=True, kw_only=True)
class MirrorSettings:
    base_url: str = ""
    """Where the output will be served. Makes its links absolute."""
    brand: str = ""
    """The name at the top of each view. Default: the site's name."""
    logo: str = ""
    """An SVG file to show instead of that name."""
    site_name: str = ""
    """The title of llms.txt. Default: the site's name."""
    audiences: tuple[str, ...] = ()
    """Models or agents that llms.txt names as its readers."""


@dataclass(frozen=True, kw_only=True)
class CrawlSettings:
    max_pages: Positive | None = None
    """Publish at most this many pages, nearest the start first."""
    max_depth: Count | None = None
    """Follow at most this many links from a start URL."""
    include_patterns: tuple[str, ...] = ()
    """Crawl the URLs that match these regular expressions, instead of the start folder."""
    exclude_patterns: tuple[str, ...] = ()
    """Never request URLs that match."""
    follow_only_patterns: tuple[str, ...] = ()
    """Follow the links of pages that match, but do not publish them."""
    keep_patterns: tuple[str, ...] = ()
    """Publish pages that match, even listings and drafts, unless they are exact copies."""
    ignored_parameters: tuple[str, ...] = ()
    """Query parameters to take out of every link."""
    blacklist_file: str = ""
    """A file of URLs, one a line, that are never requested."""
    all_variants: bool = False
    """Also crawl the site's other versions and languages."""
    request_delay_seconds: Seconds | None = None
    """Seconds between requests to a host. Default: 0.1, and 0 on loopback."""
    concurrency: Positive = 4
    """Requests in flight to one host."""
    timeout_seconds: Deadline = 30
    """Seconds for one whole request or rendering."""
    max_retries: Count = 3
    """Retries after a 408, 429, 5xx or broken connection."""
    retry_backoff_seconds: Seconds = 0.5
    """The first wait, which then doubles."""
    max_redirects: Count = 10
    """Redirects followed for one URL."""
    max_body_bytes: Positive = 32 << 20
    """The largest response, after decompression."""
    user_agent: str = f"sitefold/{VERSION}"
    """Its first word is the name looked up in robots.txt."""
    headers: tuple[str, ...] = field(default=(), repr=False)
    """"Name: value" lines, for the start URL's origin only."""
    proxy: str = field(default="", repr=False)
    """An HTTP proxy's URL."""
    render: RenderMode = "auto"
    """When to run a page's JavaScript: auto, always or never."""
    render_wait_seconds: Seconds = 0
    """The least time that a page's scripts run."""
    browser_path: str = ""
    """The browser to render with."""


@dataclass(frozen=True, kw_only=True)
class PolicySettings:
    robots: RobotsMode = "respect"
    """respect, report_only or ignore."""
    purpose: Purpose = "ai-input"
    """What the content is for: ai-input, ai-train or search."""
    llms: LlmsStrategy = "prefer"
    """Use a site's own Markdown: disabled, prefer or force."""
    allow_private: bool = False
    """Allow a private or loopback address for the origin that you name."""


@dataclass(frozen=True, kw_only=True)
class ExtractSettings:
    extractor: ExtractorName = "default"
    """default, landmarks, full or text."""
    favor: Favor = "balance"
    """balance, precision (less clutter) or recall (more content)."""
    content_selectors: tuple[str, ...] = ()
    """CSS selectors of the content. The first that matches is kept."""
    strip_selectors: tuple[str, ...] = ()
    """CSS selectors of parts to drop."""
    min_content_words: Count = 0
    """A build leaves out pages with fewer words."""

    def options(self) -> ExtractOptions:
        return ExtractOptions(
            extractor="text" if self.extractor == "bs4" else self.extractor,
            favor=self.favor,
            content_selectors=self.content_selectors,
            strip_selectors=self.strip_selectors,
        )


@dataclass(frozen=True, kw_only=True)
class SectionRule:
    title: str
    match: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class OutlineSettings:
    sections: tuple[SectionRule, ...] = ()
    """The first sections of llms.txt."""
    summary: str = ""
    """The summary under the title of llms.txt."""


@dataclass(frozen=True, kw_only=True)
class EnrichSettings:
    enabled: bool = False
    """Ask a model for a TL;DR and an FAQ of each page."""
    provider: str = "anthropic"
    """anthropic, openai, gemini or ollama."""
    model: str = ""
    """The model's name."""
    summary: bool = True
    """Write the TL;DR."""
    faq: bool = True
    """Write the FAQ."""
    faq_count: Positive = 4
    """Questions in an FAQ."""
    summary_prompt: str = ""
    """Replaces the instruction for the summary."""
    max_input_chars: Positive = 12000
    """The most of a page that a model sees."""
    concurrency: Positive = 4
    """Model calls in flight."""
    budget_tokens: Positive | None = None
    """Make no call that would take one run past this many tokens."""
    dry_run: bool = False
    """Estimate calls and tokens, and call no model."""
    cache_dir: str = ""
    """Where answers are kept. Default: the state folder."""


@dataclass(frozen=True, kw_only=True)
class DeploySettings:
    emit_htaccess: bool = True
    """Write an .htaccess into the mirror."""
    cache_html_seconds: Count = 3600
    """How long clients may cache pages and indexes."""
    cache_asset_seconds: Count = 86400
    """How long clients may cache the style sheet and the logo."""


@dataclass(frozen=True, kw_only=True)
class OutputSettings:
    dir: str = "dist"
    """The mirror's folder."""
    state_dir: str = ".sitefold"
    """Where responses are kept between builds. Never inside the mirror."""
    index_twin: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][\w.-]*\.md$")] = "index.md"
    """The name of a folder page's twin."""
    chunk_tokens: Annotated[int, Meta(ge=FEWEST_CHUNK_TOKENS)] = 512
    """The most tokens in a chunk, as estimated."""
    releases: bool = False
    """Give each build its own folder, and link `current` to the newest."""
    keep_releases: Positive = 5
    """Releases to keep."""
    public: bool = False
    """Allow publishing pages that were fetched with a login."""
    in_place: bool = False
    """Write twins and llms files into the site's own folder, and no mirror."""
    add_links: bool = False
    """In place, link each page's head to its twin and to llms.txt."""
    corpus: bool = False
    """In place, also write corpus.jsonl and chunks.jsonl."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    source: SourceSettings = SourceSettings()
    cache: MirrorSettings = MirrorSettings()
    crawl: CrawlSettings = CrawlSettings()
    policy: PolicySettings = PolicySettings()
    extract: ExtractSettings = ExtractSettings()
    outline: OutlineSettings = OutlineSettings()
    enrich: EnrichSettings = EnrichSettings()
    deploy: DeploySettings = DeploySettings()
    output: OutputSettings = OutputSettings()
