"""A page as a mirror publishes it. Nothing here is unfit to publish."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sitefold._model.document import Definition, Heading


@dataclass(frozen=True, slots=True, kw_only=True)
class PublishedProvenance:
    final_url: str
    selected_by: str
    robots_verdict: str
    content_signals: dict[str, str]
    fetched_at: str
    extractor: str
    extractor_version: str
    quality_score: float
    warnings: tuple[str, ...]
    source_hash: str
    markdown_hash: str


@dataclass(frozen=True, slots=True)
class Faq:
    q: str
    a: str


@dataclass(frozen=True, slots=True)
class Enrichment:
    """A model's words: untrusted plain text, each on one line."""

    summary: str = ""
    faqs: tuple[Faq, ...] = ()


class PagePaths(NamedTuple):
    """A page's two files, relative to the mirror's root and not percent-encoded."""

    view: str
    twin: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    url: str
    paths: PagePaths
    title: str
    description: str
    markdown: str
    breadcrumbs: tuple[str, ...]
    headings: tuple[Heading, ...]
    definitions: tuple[Definition, ...]
    language: str
    direction: str
    word_count: int
    last_updated: str
    provenance: PublishedProvenance
    enrichment: Enrichment


class PageEntry(NamedTuple):
    """The little that an index needs of a page."""

    url: str
    paths: PagePaths
    title: str
    description: str
    last_updated: str


Locate = Callable[[str], PagePaths | None]
"""The files of the page that a normalised source URL leads to, if the mirror has it."""
