"""The result of extracting one page."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, NamedTuple

from msgspec import msgpack

from sitefold._model.fingerprint import Fingerprint
from sitefold._model.links import LinkNotes
from sitefold._model.navigation import Navigation
from sitefold._model.places import Extent, Places
from sitefold._model.template import NO_TEMPLATE, Template


class Heading(NamedTuple):
    level: int
    text: str
    anchor: str | None
    """A fragment that exists in the source page, without "#"."""


class Definition(NamedTuple):
    """A name that the page defines: an API signature, an option, a glossary term."""

    name: str
    anchor: str | None
    section: int
    """Index into `Document.headings` of the heading above it."""


def every_anchor(
    headings: Sequence[Heading], definitions: Sequence[Definition], places: Places
) -> dict[str, Extent]:
    """Maps each anchor of a page to its extent in the Markdown."""
    named = [
        *zip((heading.anchor for heading in headings), places.headings, strict=False),
        *zip((definition.anchor for definition in definitions), places.definitions, strict=False),
        *((name, Extent(start, end)) for name, start, end in places.anchors),
    ]
    return {name: extent for name, extent in reversed(named) if name}


class Crumb(NamedTuple):
    title: str
    url: str | None


class Dropped(NamedTuple):
    reason: str
    text: str


class WarningCode(StrEnum):
    HIDDEN_TEXT = "hidden_text"
    INVISIBLE_CHARACTERS = "invisible_characters"
    JAVASCRIPT_SHELL = "javascript_shell"
    LOGIN_WALL = "login_wall"
    BOT_CHECK = "bot_check"
    SOFT_404 = "soft_404"
    NO_CONTENT = "no_content"
    UNCERTAIN_CONTENT = "uncertain_content"
    UNREAD_PARTS = "unread_parts"
    PDF_PAGES_WITHOUT_TEXT = "pdf_pages_without_text"
    OCR = "ocr"


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    markdown: str
    """The body: it starts with the page's H1 and has no front matter."""
    title: str
    text: str = ""
    """The same content as plain text."""
    links: tuple[str, ...] = ()
    """Absolute targets of the links in the content."""
    warnings: tuple[str, ...] = ()
    """Each is "code: message". A warning never quotes hidden text."""
    url: str | None = None
    description: str = ""
    author: str = ""
    published: str = ""
    modified: str = ""
    categories: tuple[str, ...] = ()
    """The page's categories on its site."""
    language: str = ""
    direction: str = ""
    site_name: str = ""
    breadcrumbs: tuple[Crumb, ...] = ()
    """The pages above this one, from the top."""
    headings: tuple[Heading, ...] = ()
    """One for each heading of `markdown` that is not inside a list or quote, in order."""
    definitions: tuple[Definition, ...] = ()
    places: Places = field(default_factory=Places)
    """Where in `markdown` the headings, the definitions and the other anchors are."""
    lead: str = ""
    """The opening paragraph of prose, as plain text."""
    word_count: int = 0
    quality: float = 1.0
    """The expected word F1 of the extraction, from 0 to 1."""
    extractor: str = ""
    """How the content was chosen, such as "marked" or "classifier"."""

    canonical: str | None = None
    markdown_alternate: str | None = None
    described_by: str | None = None
    refresh: str | None = None
    """The target of a meta refresh, on a page that only redirects."""
    noindex: bool = False
    nofollow: bool = False
    outlinks: tuple[str, ...] = ()
    """Every link of the whole page: normalised, once, in order."""
    link_notes: LinkNotes = field(default_factory=LinkNotes)
    feeds: tuple[str, ...] = ()
    navigation: Navigation = field(default_factory=Navigation)
    """Read only in a build, like `outlinks` and `link_notes`."""
    dropped: tuple[Dropped, ...] = ()
    """The blocks left out: all of them with `explain`, otherwise those that a template removed."""

    @property
    def warning_codes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(warning.partition(":")[0] for warning in self.warnings))

    def __reduce__(self) -> tuple[object, tuple[type, bytes]]:
        # Every page is pickled by a worker, and msgpack is much faster on headings and extents.
        return _unpacked, (type(self), msgpack.encode(self))


def _unpacked(kind: type[Document], packed: bytes) -> Document:
    return msgpack.decode(packed, type=kind)


@dataclass(frozen=True, slots=True, kw_only=True)
class InternalDocument(Document):
    """A Document with the fields that only sitefold reads. Callers get its `public` part."""

    sketch: bytes = b""
    """The page's packed `Sketch`, from which a build learns its template."""
    as_read: str = ""
    """`markdown` before a build applied that template; empty if the template changed nothing."""
    fingerprint: Fingerprint | None = None
    """Filled only when `ExtractOptions.for_build` is set."""
    ignored: tuple[str, ...] = ()
    """The text of the elements marked `data-markdown-ignore`."""

    @property
    def first_markdown(self) -> str:
        """The Markdown without any template, to compare with that of a page just fetched."""
        return self.as_read or self.markdown


_PUBLIC_FIELDS = tuple(field.name for field in fields(Document))


def internal(document: Document) -> InternalDocument:
    if isinstance(document, InternalDocument):
        return document
    return InternalDocument(**_public_values(document))


def public(document: Document, **changes: Any) -> Document:
    return Document(**_public_values(document) | changes)


def _public_values(document: Document) -> dict[str, Any]:
    return {name: getattr(document, name) for name in _PUBLIC_FIELDS}


@dataclass(frozen=True, slots=True, kw_only=True)
class ExtractOptions:
    """All that a Document depends on, apart from the response."""

    extractor: str = "default"
    """"default", "landmarks" (no learned selection), "full" (no selection) or "text"."""
    favor: str = "balance"
    content_selectors: tuple[str, ...] = ()
    strip_selectors: tuple[str, ...] = ()
    template: Template = NO_TEMPLATE
    agent: str = ""
    """The user agent's name, in lower case. Robots tags for it count like those for "sitefold"."""
    explain: bool = False
    for_build: bool = False
    """Read `navigation`, `outlinks` and `sketch`; skip `text` and `links`."""
    streaming: bool = False
    """With `for_build`: no index is written, so skip `sketch`, and navigation but its switches."""

    @property
    def wants_sketch(self) -> bool:
        return self.for_build and not self.streaming
