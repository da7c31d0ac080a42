"""A page as a mirror publishes it. Every field is public."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import msgspec

from sitefold._model.document import Definition, Document, Heading
from sitefold._model.places import Places


@dataclass(frozen=True, slots=True, kw_only=True)
class PublishedProvenance:
    final_url: str = ""
    selected_by: str = ""
    robots_verdict: str = ""
    content_signals: dict[str, str] = field(default_factory=dict)
    fetched_at: str = ""
    extractor: str = ""
    extractor_version: str = ""
    quality_score: float = 0.0
    warnings: tuple[str, ...] = ()
    source_hash: str = ""
    markdown_hash: str = ""


@dataclass(frozen=True, slots=True)
class Faq:
    q: str
    a: str


@dataclass(frozen=True, slots=True)
class Enrichment:
    """A model's words: untrusted plain text, each on one line."""

    summary: str = ""
    faqs: tuple[Faq, ...] = ()
    key: str = ""
    """A hash of the model's name and the whole request."""


class PagePaths(NamedTuple):
    """A page's two files, relative to the mirror's root and not percent-encoded."""

    view: str
    twin: str


_UNKNOWN_PROVENANCE = PublishedProvenance()
_NO_PLACES = Places()


class Page(msgspec.Struct, frozen=True, kw_only=True):
    """A line of corpus.jsonl, which is enough to publish the page again.

    The defaults are for lines that an earlier release, or facsim, wrote.
    """

    url: str
    cache_html: str = ""
    cache_markdown: str = ""
    title: str
    breadcrumbs: tuple[str, ...] = ()
    description: str = ""
    word_count: int = 0
    summary: str = ""
    faqs: tuple[Faq, ...] = ()
    summary_key: str = ""
    markdown: str = msgspec.field(name="text")
    last_updated: str = ""
    author: str = ""
    published: str = ""
    categories: tuple[str, ...] = ()
    language: str = ""
    direction: str = ""
    set_aside: bool = False
    """It may be only a listing or a tool, so it is listed last and ranked lower."""
    paths: PagePaths = PagePaths("", "")
    headings: tuple[Heading, ...] = ()
    definitions: tuple[Definition, ...] = ()
    places: Places = _NO_PLACES
    provenance: PublishedProvenance = _UNKNOWN_PROVENANCE

    @classmethod
    def of(cls, document: Document, url: str) -> Self:
        """A page outside a mirror, with the fields that chunking needs."""
        return cls(
            url=url,
            title=document.title,
            markdown=document.markdown,
            headings=document.headings,
            definitions=document.definitions,
            places=document.places,
        )

    @property
    def enrichment(self) -> Enrichment:
        return Enrichment(self.summary, self.faqs, self.summary_key)


class PageEntry(NamedTuple):
    """What an index needs of a page."""

    url: str
    paths: PagePaths
    title: str
    description: str
    last_updated: str
    markdown_size: int = 0


Locate = Callable[[str], PagePaths | None]
"""The files of the page that a normalised source URL leads to, if the mirror has it."""
