"""What extraction makes of one page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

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
    """Index into `Document.headings` of the heading that it stands under."""


def every_anchor(
    headings: Sequence[Heading], definitions: Sequence[Definition], places: Places
) -> dict[str, Extent]:
    """What each fragment of a page leads to."""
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
    """What the site files the page under."""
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
    """Where a page that only forwards its reader, with a meta refresh, sends them."""
    noindex: bool = False
    nofollow: bool = False
    outlinks: tuple[str, ...] = ()
    """Every link of the whole page: normalised, once, in order."""
    link_notes: LinkNotes = field(default_factory=LinkNotes)
    feeds: tuple[str, ...] = ()
    navigation: Navigation = field(default_factory=Navigation)
    """Only an outline uses it, so it is filled only when `ExtractOptions.for_build` is set."""

    sketch: bytes = b""
    """The page's packed `Sketch`, from which a build learns its template."""
    as_read: str = ""
    """What `markdown` was before a build applied that template, if it was anything else."""
    fingerprint: Fingerprint | None = None
    """Filled only when `ExtractOptions.for_build` is set."""
    ignored: tuple[str, ...] = ()
    """The text that the page's author keeps out of its Markdown."""
    dropped: tuple[Dropped, ...] = ()
    """All that went if `ExtractOptions.explain` is set; or else what a template took out."""

    @property
    def warning_codes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(warning.partition(":")[0] for warning in self.warnings))

    @property
    def first_markdown(self) -> str:
        """The text before the rest of the site was known, as a page just fetched has it."""
        return self.as_read or self.markdown

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        # Every page crosses from a worker, and pickle calls Python for each heading and extent.
        return _unpacked, (msgpack.encode(self),)


def _unpacked(packed: bytes) -> Document:
    return msgpack.decode(packed, type=Document)


@dataclass(frozen=True, slots=True, kw_only=True)
class ExtractOptions:
    """Everything but the response that a Document depends on."""

    extractor: str = "default"
    """"default", "landmarks" (no learned selection), "full" (no selection) or "text"."""
    favor: str = "balance"
    content_selectors: tuple[str, ...] = ()
    strip_selectors: tuple[str, ...] = ()
    template: Template = NO_TEMPLATE
    agent: str = ""
    """The name, beside our own, under which robots tags address this crawler. In lower case."""
    explain: bool = False
    for_build: bool = False
    """Read `navigation`, `outlinks` and `sketch`; skip `text` and `links`."""
