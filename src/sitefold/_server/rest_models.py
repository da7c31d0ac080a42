"""The bodies of the REST server's requests and responses, and what each status means."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from sitefold._model.urls import MAX_URL_LENGTH

MAX_BATCH = 100
MAX_REQUEST_BYTES = 1 << 20

MEANINGS = {
    400: "The request's body cannot be read.",
    401: "The server has a token, and the request does not.",
    403: "robots.txt, a usage preference or the address guard forbids it, or the request is"
    " cross-origin.",
    413: f"The page is too large, the batch has over {MAX_BATCH} URLs, or the body passes 1 MiB.",
    421: "The Host header names a host that the server does not answer to.",
    422: "A field is wrong or unknown, or the URL is not of a kind that becomes Markdown.",
    502: "The site failed or gave no page; the reason says how.",
    503: "The queue is full. Retry-After says when to come back.",
    504: "The site did not answer in time.",
    507: "The page could not be saved.",
}


class _Options(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    clean: bool = Field(
        default=True, description="Keep only the main content. False keeps the whole page."
    )
    provenance: bool = Field(
        default=False, description="Add the record of source, policy and hashes."
    )


class ScrapeRequest(_Options):
    url: str = Field(
        max_length=MAX_URL_LENGTH,
        pattern="^[Hh][Tt][Tt][Pp][Ss]?://",
        json_schema_extra={"format": "uri"},
        description="An http or https URL.",
        examples=["https://docs.example.com/"],
    )
    save: bool = Field(default=False, description="Also write the Markdown into the output folder.")
    filename: str | None = Field(
        default=None, max_length=255, description="The saved file's name. Default: from the title."
    )


class BatchRequest(_Options):
    urls: list[Annotated[str, Field(max_length=MAX_URL_LENGTH)]] = Field(
        description=f"At most {MAX_BATCH} URLs.", examples=[["https://docs.example.com/"]]
    )
    save: bool = Field(default=True, description="Also write each page into the output folder.")


class ScrapeResult(BaseModel):
    url: str = Field(description="The URL as it was asked for.")
    source_url: str | None = Field(
        default=None, description="The URL to cite, after any redirects."
    )
    title: str | None = Field(default=None, description="The page's title.")
    markdown: str | None = Field(default=None, description="The page's content.")
    saved: bool = Field(default=False, description="Whether it was written into the output folder.")
    saved_path: str | None = Field(default=None, description="The saved file, on the server.")
    success: bool = Field(description="False only in a batch, for a URL that gave no page.")
    error: str | None = Field(default=None, description="In a batch: why this URL failed.")
    reason: str | None = Field(default=None, description="In a batch: a stable code for the error.")
    status: int = Field(
        default=200, description="In a batch: the status that this URL alone would get."
    )
    warnings: list[str] = Field(default=[], description="Such as that hidden text was dropped.")
    provenance: dict[str, Any] | None = Field(
        default=None, description="On request: the source, the policy and hashes."
    )


class SaveResult(BaseModel):
    success: bool = Field(description="Always true: a failure has another status.")
    file_path: str | None = Field(description="The saved file, on the server.")
    title: str | None = Field(description="The page's title.")
    url: str = Field(description="The URL as it was asked for.")
    provenance: dict[str, Any] | None = Field(
        default=None, description="On request: the source, the policy and hashes."
    )


class BatchResult(BaseModel):
    total: int = Field(description="How many URLs were sent.")
    success: int = Field(description="How many URLs gave a page.")
    results: list[ScrapeResult] = Field(description="One for each URL, in the same order.")


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy, for a person.")
    reason: str = Field(description="A stable code, for a program.")


class About(BaseModel):
    name: str = Field(description="sitefold.")
    version: str = Field(description="The version of sitefold.")
    docs: str = Field(description="The path of the documentation.")
    redoc: str = Field(description="An alias of that path.")


class Health(BaseModel):
    status: str = Field(description="ok.")
    version: str = Field(description="The version of sitefold.")
