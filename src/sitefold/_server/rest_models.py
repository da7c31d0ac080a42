"""The bodies of the REST server's requests and responses, and what each status means."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from sitefold._model.reasons import Reason
from sitefold._model.urls import MAX_URL_LENGTH

MAX_BATCH = 100
MAX_REQUEST_BYTES = 1 << 20

_STATUSES = {
    Reason.ROBOTS_DISALLOWED: 403,
    Reason.PURPOSE_REFUSED: 403,
    Reason.PRIVATE_ADDRESS: 403,
    Reason.TOO_LARGE: 413,
    Reason.URL_TOO_LONG: 422,
    Reason.UNSUPPORTED_TYPE: 422,
    Reason.MISSING_EXTRA: 422,
    Reason.TIMEOUT: 504,
}
MEANINGS = {
    400: "The request's body cannot be read.",
    401: "The server has a token, and the request does not.",
    403: "robots.txt, a usage preference or the address guard forbids it, or the request is"
    " cross-origin.",
    413: f"The page is too large, the batch has over {MAX_BATCH} URLs, or the body passes 1 MiB.",
    421: "The Host header names a host that the server does not answer to.",
    422: "A field is wrong, or the URL is not of a kind that becomes Markdown.",
    502: "The site failed or gave no page; the reason says how.",
    503: "The queue is full. Retry-After says when to come back.",
    504: "The site did not answer in time.",
    507: "The page could not be saved.",
}


def status_of(reason: Reason) -> int:
    return _STATUSES.get(reason, 502)


class _Options(BaseModel):
    model_config = ConfigDict(strict=True)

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
    title: str | None = None
    markdown: str | None = None
    saved: bool = False
    saved_path: str | None = None
    success: bool
    error: str | None = Field(default=None, description="In a batch: why this URL failed.")
    reason: str | None = Field(default=None, description="In a batch: a stable code for the error.")
    status: int = Field(
        default=200, description="In a batch: the status that this URL alone would get."
    )
    warnings: list[str] = Field(default=[], description="Such as that hidden text was dropped.")
    provenance: dict[str, Any] | None = Field(default=None, description="Present on request.")


class SaveResult(BaseModel):
    success: bool
    file_path: str | None
    title: str | None
    url: str
    provenance: dict[str, Any] | None = Field(default=None, description="Present on request.")


class BatchResult(BaseModel):
    total: int
    success: int = Field(description="How many URLs gave a page.")
    results: list[ScrapeResult] = Field(description="One for each URL, in the same order.")


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy, for a person.")
    reason: str = Field(description="A stable code, for a program.")


class About(BaseModel):
    name: str
    version: str
    docs: str
    redoc: str


class Health(BaseModel):
    status: str
    version: str
