"""Makes the Copy that a crawl stores of each fetched page."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache

from msgspec import structs

from sitefold._model.document import Document, WarningCode, internal
from sitefold._model.fingerprint import fingerprint_of
from sitefold._model.retrieval import Retrieval
from sitefold._model.snapshot import Snapshot
from sitefold._model.text import content_hash
from sitefold._model.tokens import sampled_tokens
from sitefold._model.urls import site_of
from sitefold._outline.describe import describe
from sitefold._store.records import Copy, heading_of, text_hash_of


def copy_of(result: Retrieval, extractor_key: str) -> Copy:
    """The fields that a crawl needs. `for_publishing` adds the rest."""
    document, page = internal(result.document), result.snapshots[0]
    # Text from a caller's extractor has not been through `derive`, which makes the fingerprint.
    fingerprint = document.fingerprint or fingerprint_of(
        document.markdown, page.url, document.word_count
    )
    canonical = document.canonical
    return Copy(
        url=page.url,
        provenance=result.published(),
        content_key=fingerprint.key,
        fingerprint=fingerprint,
        extractor_key=extractor_key,
        validators=result.validators,
        title=document.title,
        heading=heading_of(document.markdown),
        site_name=document.site_name,
        language=document.language,
        meta_description=document.description,
        breadcrumbs=document.breadcrumbs,
        author=document.author,
        published=document.published,
        categories=document.categories,
        canonical=canonical if canonical and site_of(canonical) == site_of(page.url) else None,
        markdown_alternate=document.markdown_alternate,
        refresh=document.refresh,
        noindex=document.noindex,
        is_html=page.kind == "html",
        text_is_from_html=result.snapshots[-1].kind == "html",
        links=document.outlinks,
        link_notes=document.link_notes,
        nofollow=document.nofollow,
        has_switches=bool(document.navigation.switches),
        feeds=document.feeds,
        sketch=document.sketch,
        word_count=document.word_count,
        markdown_size=len(document.markdown),
    )


def for_publishing(copy: Copy, document: Document, response: Snapshot) -> Copy:
    """Adds the fields that only a mirror or an llms.txt needs."""
    return structs.replace(
        copy,
        text_hash=text_hash_of(document, copy.provenance),
        own_description=describe(document),
        declared_date=_declared_date(document, response),
        source_tokens=sampled_tokens(response.body),
        markdown_tokens=sampled_tokens(document.markdown),
    )


def re_extracted(copy: Copy, old: Document, new: Document) -> Copy:
    """The copy after a template has replaced the page's `old` Document with `new`."""
    provenance = replace(
        copy.provenance,
        markdown_hash=content_hash(new.markdown),
        extractor=new.extractor,
        quality_score=round(new.quality, 3),
        warnings=new.warning_codes,
    )
    text_hash = text_hash_of(new, provenance)
    if text_hash == copy.text_hash and new.lead == old.lead:
        return structs.replace(copy, provenance=provenance, word_count=new.word_count)
    return structs.replace(
        copy,
        provenance=provenance,
        title=new.title,
        text_hash=text_hash,
        own_description=describe(new),
        word_count=new.word_count,
        markdown_size=len(new.markdown),
        markdown_tokens=sampled_tokens(new.markdown),
    )


def with_text_of(old: Copy, new: Copy) -> Copy:
    """The new copy's links and validators, with the old one's text and provenance."""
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


def _declared_date(document: Document, response: Snapshot) -> str:
    in_page = _in_utc(datetime.fromisoformat, max(document.modified, document.published))
    return in_page or _in_utc(parsedate_to_datetime, response.headers.get("last-modified", ""))


# A static site's pages often share one date.
@lru_cache(maxsize=64)
def _in_utc(parse: Callable[[str], datetime], text: str) -> str:
    with suppress(ValueError, OverflowError):
        moment = parse(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
        return f"{moment.replace(tzinfo=None).isoformat(timespec='seconds')}Z"
    return ""
