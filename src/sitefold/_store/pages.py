"""Converts between a page's rows in the state and its line in the mirror's corpus."""

from dataclasses import replace

from msgspec import structs

from sitefold._model.document import Crumb, Document
from sitefold._model.fingerprint import fingerprint_of
from sitefold._model.page import Page, PagePaths
from sitefold._model.tokens import sampled_tokens
from sitefold._model.urls import citation_of
from sitefold._store.records import Copy, PageRecord, heading_of, text_hash_of


def page_of(url: str, paths: PagePaths, document: Document, record: PageRecord) -> Page:
    return Page(
        url=citation_of(url),
        title=document.title,
        breadcrumbs=tuple(crumb.title for crumb in document.breadcrumbs),
        description=record.description,
        word_count=document.word_count,
        summary=record.enrichment.summary,
        faqs=record.enrichment.faqs,
        summary_key=record.enrichment.key,
        markdown=document.markdown,
        last_updated=record.last_updated,
        author=document.author,
        published=document.published,
        categories=document.categories,
        language=document.language,
        direction=document.direction,
        set_aside=record.set_aside,
        paths=paths,
        headings=document.headings,
        definitions=document.definitions,
        places=document.places,
        provenance=replace(record.provenance, final_url=citation_of(record.provenance.final_url)),
    )


def rows_of(page: Page) -> tuple[Copy, Document, PageRecord]:
    """The reverse of `page_of`. A mirror does not hold a page's links or responses."""
    document = Document(
        markdown=page.markdown,
        title=page.title,
        author=page.author,
        published=page.published,
        categories=page.categories,
        language=page.language,
        direction=page.direction,
        breadcrumbs=tuple(Crumb(title, None) for title in page.breadcrumbs),
        headings=page.headings,
        definitions=page.definitions,
        places=page.places,
        word_count=page.word_count,
    )
    fingerprint = fingerprint_of(page.markdown, page.url, page.word_count)
    copy = Copy(
        url=page.url,
        provenance=page.provenance,
        text_hash=text_hash_of(document, page.provenance),
        content_key=fingerprint.key,
        fingerprint=fingerprint,
        title=page.title,
        heading=heading_of(page.markdown),
        language=page.language,
        own_description=page.description,
        breadcrumbs=document.breadcrumbs,
        declared_date=page.last_updated,
        author=page.author,
        published=page.published,
        categories=page.categories,
        word_count=page.word_count,
        markdown_size=len(page.markdown),
        markdown_tokens=sampled_tokens(page.markdown),
    )
    record = PageRecord(
        text_hash=copy.text_hash,
        description=page.description,
        last_updated=page.last_updated,
        provenance=page.provenance,
        set_aside=page.set_aside,
        enrichment=page.enrichment,
    )
    return copy, document, record


def updated_record(old: PageRecord | None, copy: Copy, description: str) -> PageRecord:
    """A page whose text is unchanged keeps its date, and goes on citing the same response."""
    if old is not None and (old.text_hash, old.description) == (copy.text_hash, description):
        now = copy.provenance
        provenance = replace(
            old.provenance, robots_verdict=now.robots_verdict, content_signals=now.content_signals
        )
        # A template that is learnt or lost changes the extractor, even if the text stays.
        if (provenance.extractor, provenance.warnings) != (now.extractor, now.warnings):
            provenance = replace(provenance, extractor=now.extractor, warnings=now.warnings)
            provenance = replace(provenance, quality_score=now.quality_score)
        return structs.replace(old, provenance=provenance)
    fetched_at = copy.provenance.fetched_at
    is_plausible = (old.last_updated if old else "") < copy.declared_date <= fetched_at
    return PageRecord(
        text_hash=copy.text_hash,
        description=description,
        last_updated=copy.declared_date if is_plausible else fetched_at,
        provenance=copy.provenance,
    )
