"""One request, as every transport takes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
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
    """What to send in place of `url`, if that has had a key taken out."""
    max_bytes: int
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: Cookies = field(default_factory=Cookies, repr=False)
    """The transport sends those that fit, and adds those of the response."""
    may_be_private: bool = False
    body: bytes | None = field(default=None, repr=False)
    documents_only: bool = False
    """Leave the body unread if its media type is no document's."""
    truncate: bool = False
    """Keep the start of a body past `max_bytes`, where otherwise it is an error."""
    paced: bool = True
    """Keep our own delay. The site's is kept regardless."""
    retry: bool = True

    @property
    def method(self) -> str:
        return "GET" if self.body is None else "POST"


class Transport(Protocol):
    async def send(self, request: Request) -> Snapshot:
        """One response of any status, with no redirect followed."""

    async def close(self) -> None: ...


class TransientError(FetchError):
    """A dropped connection or a cut body, which another try may mend."""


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
