"""A response as it was fetched. Everything else is a pure function of these."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from sitefold._model.kinds import BY_MEDIA_TYPE, UNLABELLED, kind_named, names_a_download
from sitefold._model.surroundings import Surroundings

# Each starts with a literal, which makes the search of a large file quick.
_OPENAPI_SIGNS = (
    re.compile(rb"""openapi["']?\s*:\s*["']?3\.\d"""),
    re.compile(rb"""swagger["']?\s*:\s*["']?2\.0(?![.\d])"""),
)
_LLMS_TXT = re.compile(r"/llms(?:-\w+)?\.txt$", re.IGNORECASE)
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:(?:<\?xml[^>]*>|<!--.*?-->)\s*+)*+"
    rb"<(?:!doctype html|html|head|body|meta|title)[\s>]",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    url: str
    """The final URL, after redirects. Empty for a local file that has none."""
    body: bytes = field(repr=False)
    content_type: str = "text/html"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    """Only the response headers that sitefold reads, by lower-case name. Never a cookie."""
    redirects: tuple[str, ...] = ()
    """The URLs that redirected, starting with the one asked for."""
    fetched_at: str = ""
    surroundings: Surroundings | None = field(default=None, repr=False)
    stored_at: str = ""
    """For a file of a git repository: the repository, the commit and the path."""
    is_rendered: bool = False
    """The body is the DOM after scripts ran, so its links to routes lead to pages."""
    unread: tuple[str, ...] = ()
    """The parts of the page that rendering could not open."""
    is_private: bool = False
    """It was read with a login."""

    @property
    def kind(self) -> str | None:
        """Which of `KINDS` the body is; None if it is no document."""
        media_type = media_type_of(self.content_type)
        kind = BY_MEDIA_TYPE.get(media_type)
        is_unlabelled = media_type in UNLABELLED
        if (kind == "markdown" or is_unlabelled) and (sniffed := self._sniffed_kind()):
            return sniffed
        if kind in ("text", "openapi") or is_unlabelled:
            return self._kind_by_name(kind, media_type)
        return kind

    def _sniffed_kind(self) -> str | None:
        if self.starts_as_html():
            return "html"
        return "pdf" if self.body.startswith(b"%PDF-") else None

    def _kind_by_name(self, labelled: str | None, media_type: str) -> str | None:
        """Servers send guide.rst as text/plain, and a notebook as application/json."""
        path = self.url.partition("?")[0]
        named = "markdown" if has_markdown_name(path) else kind_named(path)
        if named not in (None, "html", "pdf", "openapi", "text") and self.body:
            return named
        if "openapi" in (labelled, named):
            # Any other JSON or YAML is data, not a document.
            return "openapi" if self.is_openapi() else None
        return "html" if not media_type and self.body[:64].lstrip()[:1] == b"<" else labelled

    def is_openapi(self) -> bool:
        body = (
            self.text().encode() if self.body.startswith((b"\xff\xfe", b"\xfe\xff")) else self.body
        )
        return any(sign.search(body) for sign in _OPENAPI_SIGNS)

    def starts_as_html(self) -> bool:
        return _HTML_START.match(self.body, 0, 1024) is not None

    def text(self) -> str:
        return decoded(self.body, self.content_type)


class Validator(NamedTuple):
    """What a conditional request needs to check that a stored response is current."""

    url: str
    etag: str | None
    last_modified: str | None
    digest: str
    """A hash of all in the response that a Document depends on; empty if there was none."""
    directives: str = ""
    """Robots and usage headers, which a site can change without changing its ETags."""
    offers: tuple[tuple[str, str], ...] = ()
    """Where the site offered this page's Markdown at the time: URLs, each with its SelectedBy."""
    read_on: str = ""
    """The last day on which the body was downloaded, and not answered by a 304."""
    has_cookies: bool = False
    """The site had set cookies by the time of this response."""


def decoded(body: bytes, content_type: str) -> str:
    """The text as a browser reads it, unless it was saved as UTF-8 under its old charset."""
    from w3lib.encoding import html_to_unicode

    encoding, text = html_to_unicode(content_type, body)
    if encoding in ("utf-8", "utf8") or body.isascii():
        return text
    from charset_normalizer import from_bytes

    return str(from_bytes(body, cp_isolation=["utf_8"], threshold=1).best() or text)


def media_type_of(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def may_be_document(content_type: str, url: str) -> bool:
    """Whether a body of this type is worth downloading."""
    media_type = media_type_of(content_type)
    return media_type in BY_MEDIA_TYPE or (media_type in UNLABELLED and not names_a_download(url))


def has_markdown_name(url: str) -> bool:
    path = url.partition("?")[0]
    return kind_named(path) == "markdown" or _LLMS_TXT.search(path) is not None
