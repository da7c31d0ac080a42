"""Firecrawl's request bodies. Each option is supported, ignored as harmless, or refused."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from sitefold._model.urls import MAX_URL_LENGTH

MAX_JOB_PAGES = 10_000
MAX_LINKS = 100_000
FORMATS = ("markdown", "html", "rawHtml", "links")

_MOST_PATTERNS = 100
_EXAMPLE = "https://docs.example.com/"
# These concern Firecrawl's cache and billing, or ask for what sitefold does in any case.
_HARMLESS = frozenset(
    {
        *("origin", "integration", "auditMetadata", "maxAge", "storeInCache", "fastMode"),
        *("blockAds", "removeBase64Images", "deduplicateSimilarURLs", "useIndex"),
    }
)
_OFF: tuple[object, ...] = (False, "", [], {})
# Unsupported options, each with the values that turn it off and so are accepted.
_LACKED: dict[str, tuple[object, ...]] = {
    **dict.fromkeys(
        (
            *("actions", "headers", "mobile", "location", "profile", "prompt", "webhook"),
            *("lockdown", "redactPII", "checkPromptInjection", "threatProtection", "useMock"),
            *("zeroDataRetention", "changeTrackingOptions", "jsonOptions", "domainTools"),
            *("allowExternalLinks", "allowSubdomains", "includeSubdomains", "ignoreRobotsTxt"),
            *("robotsUserAgent", "skipTlsVerification", "appendToId", "minAge"),
        ),
        _OFF,
    ),
    "proxy": (*_OFF, "basic", "auto"),
    "parsePDF": (True,),
    "parsers": (["pdf"], [{"type": "pdf"}], [{"type": "pdf", "mode": "auto"}]),
}
# Switches of the first version, and the option that each is now.
_FIRST_VERSION: dict[str, dict[str, object]] = {
    "allowBackwardLinks": {"crawlEntireDomain": True},
    "ignoreSitemap": {"sitemap": "skip"},
    "sitemapOnly": {"sitemap": "only"},
}


def _format_name(given: object) -> object:
    name = given.get("type") if isinstance(given, dict) else given
    if name not in FORMATS:
        raise ValueError(f"sitefold lacks the format {name!r:.40}. It has {', '.join(FORMATS)}")
    return name


Url = Annotated[
    str, Field(max_length=MAX_URL_LENGTH, description="A web address.", examples=[_EXAMPLE])
]
Texts = Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=_MOST_PATTERNS)]
Milliseconds = Annotated[
    int | None, Field(gt=0, le=3_600_000, description="Milliseconds to wait for the result.")
]
MaxConcurrency = Annotated[
    int | None, Field(ge=1, description="Pages at a time, if fewer than the server would take.")
]
SitemapUse = Annotated[
    Literal["include", "skip", "only"], Field(description="include, skip or only.")
]
OneForEachPath = Annotated[bool, Field(description="Take only the first URL of each path.")]


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", alias_generator=to_camel)

    @model_validator(mode="before")
    @classmethod
    def _drop_inactive_options(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        given = {name: value for name, value in body.items() if value is not None}
        for name in sorted(_LACKED.keys() & given.keys()):
            if given.pop(name) not in _LACKED[name]:
                raise ValueError(f"sitefold lacks the option {name}: leave it out")
        for name, meaning in _FIRST_VERSION.items():
            if isinstance(given.get(name), bool) and given.pop(name):
                given = meaning | given
        return {name: value for name, value in given.items() if name not in _HARMLESS}


class ScrapeOptions(_Body):
    formats: list[Annotated[str, BeforeValidator(_format_name)]] = Field(
        default=["markdown"], description=f"Any of {', '.join(FORMATS)}."
    )
    only_main_content: bool = Field(default=True, description="False keeps the whole page.")
    include_tags: Texts = Field(default=[], description="CSS selectors of all that is to be kept.")
    exclude_tags: Texts = Field(default=[], description="CSS selectors of parts to drop.")
    wait_for: int = Field(
        default=0, ge=0, le=60_000, description="Render the page, and wait this many milliseconds."
    )
    timeout: Milliseconds = None

    @property
    def seconds(self) -> float | None:
        return self.timeout and self.timeout / 1000

    def flags(self) -> dict[str, Any]:
        """The settings that carry these options out."""
        return {
            "extractor": None if self.only_main_content else "full",
            "content_selectors": [", ".join(filter(str.strip, self.include_tags))],
            "strip_selectors": self.exclude_tags,
            # A site's own Markdown would come in place of the HTML that these are taken from.
            "llms": "disabled" if {"rawHtml", "links"} & {*self.formats} else None,
            "render": "always" if self.wait_for else None,
            "render_wait_seconds": self.wait_for / 1000 or None,
        }


class PageRequest(ScrapeOptions):
    url: Url


class BatchJobRequest(ScrapeOptions):
    urls: list[Url] = Field(
        min_length=1, max_length=MAX_JOB_PAGES, description="Web addresses.", examples=[[_EXAMPLE]]
    )
    ignore_invalid_urls: bool = Field(
        default=True, alias="ignoreInvalidURLs", description="False refuses a batch that has any."
    )
    max_concurrency: MaxConcurrency = None


class CrawlRequest(_Body):
    url: Url
    limit: int = Field(default=MAX_JOB_PAGES, ge=1, le=MAX_JOB_PAGES, description="The most pages.")
    max_discovery_depth: int | None = Field(
        default=None, ge=0, description="The most links to follow from the start."
    )
    max_depth: int | None = Field(
        default=None, ge=0, description="The most path segments below the start's."
    )
    include_paths: Texts = Field(default=[], description="Regular expressions; one must match.")
    exclude_paths: Texts = Field(default=[], description="Regular expressions; none may match.")
    regex_on_full_url: bool = Field(
        default=False, alias="regexOnFullURL", description="Match the whole URL, not its path."
    )
    crawl_entire_domain: bool = Field(default=False, description="Leave the start's path too.")
    sitemap: SitemapUse = "include"
    ignore_query_parameters: OneForEachPath = False
    delay: float | None = Field(default=None, ge=0, le=600, description="Seconds between pages.")
    max_concurrency: MaxConcurrency = None
    scrape_options: ScrapeOptions = Field(
        default_factory=ScrapeOptions, description="How each page is read."
    )


class MapRequest(_Body):
    url: Url
    limit: int = Field(default=5000, ge=1, le=MAX_LINKS, description="The most links.")
    search: str = Field(
        default="", max_length=1000, description="Keep links with these words, the best first."
    )
    sitemap: SitemapUse = "include"
    ignore_query_parameters: OneForEachPath = False
    timeout: Milliseconds = None
