"""Firecrawl's response bodies."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

Status = Literal["scraping", "completed", "failed", "cancelled"]
OpenGraph = Annotated[str | None, Field(description="From the page's Open Graph tags.")]


class _Body(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True
    )

    def to_json(self) -> bytes:
        return self.model_dump_json(exclude_none=True).encode()


class _Success(_Body):
    success: bool = Field(default=True, description="False only in an error's body.")


class Failure(_Body):
    success: bool = Field(description="False.")
    code: str = Field(description="A stable code, for a program.")
    error: str = Field(description="The cause and the remedy, for a person.")


class Metadata(_Body):
    title: str = Field(description="The page's title.")
    description: str = Field(description="The page's description, or empty.")
    language: str | None = Field(description="The language that the page declares.")
    author: str | None = Field(description="Who wrote it.")
    published_time: str | None = Field(description="When it was published.")
    modified_time: str | None = Field(description="When it was last changed.")
    source_url: str = Field(alias="sourceURL", description="The URL as it was asked for.")
    url: str = Field(description="The URL to cite, after any redirects.")
    status_code: int = Field(description="The status with which the site answered.")
    error: str | None = Field(description="The status in words, if it is a failure.")
    content_type: str = Field(description="The type with which the site answered.")
    og_title: OpenGraph = None
    og_description: OpenGraph = None
    og_url: OpenGraph = None
    og_image: OpenGraph = None
    og_site_name: OpenGraph = None
    og_locale: OpenGraph = None
    og_audio: OpenGraph = None
    og_video: OpenGraph = None


class PageData(_Body):
    markdown: str | None = Field(description="The content as Markdown.")
    html: str | None = Field(description="The same content as plain, safe HTML.")
    raw_html: str | None = Field(description="The page as it was sent, or rendered.")
    links: list[str] | None = Field(description="Every link of the whole page.")
    warning: str | None = Field(description="Such as that hidden text was dropped.")
    metadata: Metadata = Field(description="What is known of the page.")


class PageResult(_Success):
    data: PageData = Field(description="The page, in the formats that were asked for.")


class Link(_Body):
    url: str = Field(description="The page's address.")
    title: str | None = Field(default=None, description="Present if the page was read.")
    description: str | None = Field(default=None, description="Present if the page was read.")


class MapResult(_Success):
    links: list[Link] = Field(description="The site's pages, nearest the start first.")
    warning: str | None = Field(description="Present if the site may have more pages.")


class AddressList(_Success):
    links: list[str] = Field(description="The site's pages, nearest the start first.")
    warning: str | None = Field(description="Present if the site may have more pages.")


class JobStarted(_Success):
    id: str = Field(description="The job's id.")
    url: str = Field(description="Where to ask for its status and pages.")
    invalid_urls: list[str] | None = Field(
        default=None, alias="invalidURLs", description="In a batch: what is no web address."
    )


class JobStatus(_Success):
    status: Status = Field(description="scraping, completed, failed or cancelled.")
    completed: int = Field(description="The pages so far.")
    total: int = Field(description="The pages expected; once it has ended, the pages that it has.")
    credits_used: int = Field(default=0, description="Always 0.")
    expires_at: str = Field(description="When the job and its pages are deleted.")
    next: str | None = Field(description="Where the pages after these are, if there are any.")
    error: str | None = Field(description="Why the job failed.")
    warning: str | None = Field(description="Present if some URLs gave no page.")
    data: list[PageData] = Field(default=[], description="Pages, in the order that they came.")


class UrlError(_Body):
    id: str = Field(description="The error's number within the job.")
    url: str = Field(description="The URL that gave no page.")
    code: str = Field(description="A stable code, for a program.")
    error: str = Field(description="The cause and the remedy, for a person.")


class JobErrors(_Body):
    errors: list[UrlError] = Field(description="The URLs that gave no page.")
    robots_blocked: list[str] = Field(description="The URLs that robots.txt forbids.")


class JobCancelled(_Success):
    status: Status = Field(description="cancelled.")
