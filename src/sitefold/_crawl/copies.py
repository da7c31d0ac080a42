"""What a build keeps of a fetched page, and how a stored page becomes a published one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any, TypeVar

from msgspec import msgpack, structs

from sitefold._model.document import Crumb, Document, WarningCode, internal
from sitefold._model.fingerprint import fingerprint_of
from sitefold._model.page import Page, PagePaths, PublishedProvenance
from sitefold._model.retrieval import Retrieval
from sitefold._model.snapshot import Snapshot
from sitefold._model.text import content_hash
from sitefold._model.tokens import sampled_tokens
from sitefold._model.urls import citation_of, site_of
from sitefold._outline.describe import describe
from sitefold._store.records import Copy, PageRecord

_HEADING_CHARACTERS = 200

Record = TypeVar("Record", Copy, Document, Page, PageRecord)


def _carried(kind: type[Record], source: object, **others: Any) -> Record:
    """A record with the fields that it shares by name with `source`, unless `others` has them."""
    shared = {name: getattr(source, name) for name in kind.__annotations__ if hasattr(source, name)}
    return kind(**shared | others)


def copy_of(result: Retrieval, extractor_key: str) -> Copy:
    document, page = internal(result.document), result.snapshots[0]
    # A custom extractor's text is made outside the worker's `derive`.
    fingerprint = document.fingerprint or fingerprint_of(
        document.markdown, page.url, document.word_count
    )
    copy = _carried(
        Copy,
        document,
        url=page.url,
        provenance=result.published(),
        text_hash="",
        content_key=fingerprint.key,
        fingerprint=fingerprint,
        extractor_key=extractor_key,
        validators=result.validators,
        heading=_heading(document.markdown),
        meta_description=document.description,
        declared_date=_declared_date(document, page),
        canonical=_same_site_canonical(document, page.url),
        is_html=page.kind == "html",
        text_is_from_html=result.snapshots[-1].kind == "html",
        links=document.outlinks,
        has_switches=bool(document.navigation.switches),
        source_tokens=sampled_tokens(page.body),
    )
    return updated_copy(document, copy)


def updated_copy(document: Document, copy: Copy) -> Copy:
    """The copy with all that follows from the text of this extraction of its page."""
    provenance = replace(
        copy.provenance,
        markdown_hash=content_hash(document.markdown),
        extractor=document.extractor,
        quality_score=round(document.quality, 3),
        warnings=document.warning_codes,
    )
    return structs.replace(
        copy,
        provenance=provenance,
        title=document.title,
        text_hash=_text_hash(document, provenance),
        own_description=describe(document),
        word_count=document.word_count,
        markdown_size=len(document.markdown),
        markdown_tokens=sampled_tokens(document.markdown),
    )


def with_text_of(old: Copy, new: Copy) -> Copy:
    """The new copy's links and validators, beside the old one's text and the response behind it."""
    return structs.replace(
        new,
        provenance=old.provenance,
        text_hash=old.text_hash,
        content_key=old.content_key,
        fingerprint=old.fingerprint,
        own_description=old.own_description,
        declared_date=old.declared_date,
    )


def has_newly_unread_parts(old: Copy, new: Copy) -> bool:
    return WarningCode.UNREAD_PARTS in set(new.provenance.warnings) - set(old.provenance.warnings)


def restored(page: Page) -> tuple[Copy, Document, PageRecord]:
    """All that a mirror tells about one of its pages."""
    document = _carried(
        Document,
        page,
        url=None,
        description="",
        breadcrumbs=tuple(Crumb(title, None) for title in page.breadcrumbs),
    )
    fingerprint = fingerprint_of(page.markdown, page.url, page.word_count)
    copy = _carried(
        Copy,
        page,
        text_hash=_text_hash(document, page.provenance),
        content_key=fingerprint.key,
        fingerprint=fingerprint,
        heading=_heading(page.markdown),
        own_description=page.description,
        declared_date=page.last_updated,
        breadcrumbs=document.breadcrumbs,
        markdown_size=len(page.markdown),
        markdown_tokens=sampled_tokens(page.markdown),
    )
    return copy, document, _carried(PageRecord, page, text_hash=copy.text_hash)


def updated_record(old: PageRecord | None, copy: Copy, description: str) -> PageRecord:
    """A page whose text stands keeps its date and the response that its record cites."""
    if old is not None and (old.text_hash, old.description) == (copy.text_hash, description):
        provenance = replace(
            old.provenance,
            robots_verdict=copy.provenance.robots_verdict,
            content_signals=copy.provenance.content_signals,
        )
        now = copy.provenance
        # A template that is learnt or lost may give the same text by another way.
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


def page_of(url: str, paths: PagePaths, document: Document, record: PageRecord) -> Page:
    return _carried(
        Page,
        document,
        url=citation_of(url),
        paths=paths,
        description=record.description,
        breadcrumbs=tuple(crumb.title for crumb in document.breadcrumbs),
        last_updated=record.last_updated,
        provenance=replace(record.provenance, final_url=citation_of(record.provenance.final_url)),
        set_aside=record.set_aside,
        summary=record.enrichment.summary,
        faqs=record.enrichment.faqs,
        summary_key=record.enrichment.key,
    )


def _heading(markdown: str) -> str:
    return markdown[:_HEADING_CHARACTERS].partition("\n")[0]


def _text_hash(document: Document, provenance: PublishedProvenance) -> str:
    published = (
        provenance.markdown_hash,
        document.title,
        [crumb.title for crumb in document.breadcrumbs],
        document.headings,
        document.definitions,
        document.language,
        document.direction,
    )
    return content_hash(msgpack.encode(published))


def _same_site_canonical(document: Document, url: str) -> str | None:
    canonical = document.canonical
    return canonical if canonical and site_of(canonical) == site_of(url) else None


def _declared_date(document: Document, page: Snapshot) -> str:
    for parse, text in (
        (datetime.fromisoformat, max(document.modified, document.published)),
        (parsedate_to_datetime, page.headers.get("last-modified", "")),
    ):
        if moment := _moment(parse, text):
            return moment
    return ""


# A site that is put out at once gives all its pages one date.
@lru_cache(maxsize=64)
def _moment(parse: Callable[[str], datetime], text: str) -> str:
    with suppress(ValueError, OverflowError):
        moment = parse(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
        return f"{moment.replace(tzinfo=None).isoformat(timespec='seconds')}Z"
    return ""
