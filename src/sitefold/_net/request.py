"""One request, as every transport takes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Protocol

from sitefold._model.errors import FetchError
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot
from sitefold._net.cookies import Cookies

KEPT_HEADERS = frozenset(
    {
        "cf-mitigated",
        "content-language",
        "content-signal",
        "content-usage",
        "date",
        "etag",
        "last-modified",
        "link",
        "location",
        "refresh",
        "retry-after",
        "vary",
        "x-amzn-waf-action",
        "x-robots-tag",
    }
)
REDIRECTS = frozenset({301, 302, 303, 307, 308})


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    url: str
    full_url: str = field(default="", repr=False)
    """The URL to send, if a secret was removed from `url`."""
    max_bytes: int
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: Cookies = field(default_factory=Cookies, repr=False)
    """The transport sends those that match, and adds those of the response."""
    may_be_private: bool = False
    body: bytes | None = field(default=None, repr=False)
    documents_only: bool = False
    """Leave the body unread if its media type is no document's."""
    truncate: bool = False
    """Cut a body off after `max_bytes` instead of raising an error."""
    paced: bool = True
    """Apply --delay. The site's Crawl-delay always applies."""
    retry: bool = True

    @property
    def method(self) -> str:
        return "GET" if self.body is None else "POST"


class Transport(Protocol):
    async def send(self, request: Request) -> Snapshot:
        """One response of any status, with no redirect followed."""

    async def close(self) -> None: ...


class TransientError(FetchError):
    """A dropped connection or a truncated body, which is worth a retry."""


def http_date(value: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def too_large(request: Request) -> FetchError:
    return FetchError(
        f"{request.url} is larger than {request.max_bytes:,} bytes. "
        "max_body_bytes sets the limit for pages.",
        Reason.TOO_LARGE,
        request.url,
    )


def timed_out(request: Request, seconds: float) -> FetchError:
    return FetchError(
        f"{request.url} took longer than {seconds:g} s. --timeout allows more.",
        Reason.TIMEOUT,
        request.url,
    )
