"""What the state database keeps. A new field needs a default, so that old rows still open."""

from typing import NamedTuple

import msgspec

from sitefold._model.document import Crumb, Document
from sitefold._model.fingerprint import Fingerprint
from sitefold._model.links import LinkNotes
from sitefold._model.page import Enrichment, PublishedProvenance
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Validator
from sitefold._model.template import NO_TEMPLATE, Template
from sitefold._model.text import content_hash

_HEADING_CHARACTERS = 200
_READERS_OF_PAPERS = ("sitefold.pdf", "sitefold.csv", "sitefold.epub", "anydoc")


class Visit(NamedTuple):
    """The last answer to a request for one URL."""

    run: int
    final_url: str
    reason: Reason | None = None
    detail: str = ""


class Copy(msgspec.Struct, frozen=True, kw_only=True):
    """The last good fetch of a page, without its text."""

    url: str
    provenance: PublishedProvenance
    text_hash: str = ""
    """A hash of the Markdown and the metadata that the page publishes."""
    content_key: str
    """Equal for pages that are duplicates."""
    fingerprint: Fingerprint | None = None
    extractor_key: str = ""
    validators: tuple[Validator, ...] = ()
    """Empty for a page restored from a mirror: its responses and its links are not known."""
    title: str = ""
    heading: str = ""
    site_name: str = ""
    language: str = ""
    meta_description: str = ""
    own_description: str = ""
    breadcrumbs: tuple[Crumb, ...] = ()
    declared_date: str = ""
    author: str = ""
    published: str = ""
    categories: tuple[str, ...] = ()
    canonical: str | None = None
    markdown_alternate: str | None = None
    refresh: str | None = None
    noindex: bool = False
    is_html: bool = True
    text_is_from_html: bool = False
    links: tuple[str, ...] = ()
    link_notes: LinkNotes = msgspec.field(default_factory=LinkNotes)
    nofollow: bool = False
    has_switches: bool = True
    """Whether its navigation is worth reading for other versions and languages."""
    feeds: tuple[str, ...] = ()
    sketch: bytes = b""
    template: Template = NO_TEMPLATE
    """What the page was last extracted with. `heading` and the keys are from the first time."""
    word_count: int = 0
    markdown_size: int = 0
    source_tokens: int = 0
    markdown_tokens: int = 0

    @property
    def is_paper(self) -> bool:
        """Whether it is a PDF, an office file or the like."""
        return self.provenance.extractor.startswith(_READERS_OF_PAPERS)


def heading_of(markdown: str) -> str:
    return markdown[:_HEADING_CHARACTERS].partition("\n")[0]


def text_hash_of(document: Document, provenance: PublishedProvenance) -> str:
    published = (
        provenance.markdown_hash,
        document.title,
        [crumb.title for crumb in document.breadcrumbs],
        document.headings,
        document.definitions,
        document.language,
        document.direction,
    )
    return content_hash(msgspec.msgpack.encode(published))


class PageRecord(msgspec.Struct, frozen=True, kw_only=True):
    """What a published page keeps until its text or description changes."""

    text_hash: str
    description: str
    last_updated: str
    provenance: PublishedProvenance
    set_aside: bool = False
    enrichment: Enrichment = msgspec.field(default_factory=Enrichment)
