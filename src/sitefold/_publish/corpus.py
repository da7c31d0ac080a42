"""The records of corpus.jsonl. One holds all that it takes to publish its page again."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from sitefold._formats.jsonl import json_line
from sitefold._model.document import Definition, Heading
from sitefold._model.errors import UsageError
from sitefold._model.page import Enrichment, Faq, Page, PageEntry, PagePaths, PublishedProvenance
from sitefold._publish.site import SiteInfo


class _Record(msgspec.Struct, frozen=True, kw_only=True):
    url: str
    cache_html: str
    cache_markdown: str
    title: str
    breadcrumbs: tuple[str, ...]
    description: str
    word_count: int
    summary: str
    faqs: tuple[Faq, ...]
    text: str
    last_updated: str
    language: str
    direction: str
    paths: PagePaths
    headings: tuple[Heading, ...]
    definitions: tuple[Definition, ...]
    provenance: PublishedProvenance


def corpus_line(page: Page, site: SiteInfo) -> bytes:
    record = _Record(
        url=page.url,
        cache_html=site.href(page.paths.view),
        cache_markdown=site.href(page.paths.twin),
        title=page.title,
        breadcrumbs=page.breadcrumbs,
        description=page.description,
        word_count=page.word_count,
        summary=page.enrichment.summary,
        faqs=page.enrichment.faqs,
        text=page.markdown,
        last_updated=page.last_updated,
        language=page.language,
        direction=page.direction,
        paths=page.paths,
        headings=page.headings,
        definitions=page.definitions,
        provenance=page.provenance,
    )
    return json_line(record)


def read_corpus_line(line: bytes) -> Page:
    """The inverse of `corpus_line`. Raises msgspec.DecodeError for a line that is no record."""
    record = msgspec.json.decode(line, type=_Record)
    return Page(
        url=record.url,
        paths=record.paths,
        title=record.title,
        description=record.description,
        markdown=record.text,
        breadcrumbs=record.breadcrumbs,
        headings=record.headings,
        definitions=record.definitions,
        language=record.language,
        direction=record.direction,
        word_count=record.word_count,
        last_updated=record.last_updated,
        provenance=record.provenance,
        enrichment=Enrichment(record.summary, record.faqs),
    )


def read_entries(corpus: Path) -> Iterator[PageEntry]:
    """The pages of a published corpus.jsonl."""
    with corpus.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                page = read_corpus_line(line)
            except msgspec.DecodeError as error:
                raise UsageError(
                    f"line {number} of {corpus} is damaged ({error}): build the mirror again"
                ) from error
            yield PageEntry(page.url, page.paths, page.title, page.description, page.last_updated)
