"""A response as it was fetched. Everything else is a pure function of these."""

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    url: str
    """The final URL, after redirects."""
    body: bytes = field(repr=False)
    content_type: str = "text/html"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    """Only the response headers that sitefold reads, by lower-case name. Never a cookie."""
    redirects: tuple[str, ...] = ()
    """The URLs that redirected, starting with the one asked for."""
    fetched_at: str = ""


class Validator(NamedTuple):
    """What it takes to ask whether a stored response still stands."""

    url: str
    etag: str | None
    last_modified: str | None
    digest: str
    """A hash of all in the response that a Document depends on."""
