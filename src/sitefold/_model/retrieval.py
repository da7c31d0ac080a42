"""One URL's document, with the evidence of where it came from and under which policy."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from sitefold._model.document import Document
from sitefold._model.page import PublishedProvenance
from sitefold._model.policy import Policy
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._model.text import content_hash


class SelectedBy(StrEnum):
    """How the response that holds the text was found."""

    DIRECT = "direct"
    CANONICAL = "canonical"
    RENDERED = "rendered"
    CONTENT_NEGOTIATION = "content_negotiation"
    REL_ALTERNATE = "rel_alternate"
    LLMS_TXT = "llms_txt"
    MARKDOWN_TWIN = "markdown_twin"


@dataclass(frozen=True, slots=True, kw_only=True)
class SelectedSource:
    final_url: str
    selected_by: SelectedBy
    requested_url: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Manifests:
    robots_url: str | None = None
    llms_url: str | None = None
    sitemap_urls: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Provenance:
    source_hash: str
    """Of the body's bytes, after any Content-Encoding is undone."""
    markdown_hash: str
    extractor_version: str
    manifests: Manifests


@dataclass(frozen=True, slots=True)
class Unchanged:
    """Every stored response of a page is still current."""

    final_url: str
    policy: Policy
    validators: tuple[Validator, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Retrieval:
    url: str
    """The page to cite: its same-site canonical URL, or else where it was found."""
    document: Document
    selected_source: SelectedSource
    policy: Policy
    provenance: Provenance
    snapshots: tuple[Snapshot, ...]
    """The page's response, then the Markdown or rendered HTML that replaced its text, if any."""
    validators: tuple[Validator, ...] = ()

    @property
    def final_url(self) -> str:
        """Where the page was found, after redirects."""
        return self.snapshots[0].url

    def published(self) -> PublishedProvenance:
        return PublishedProvenance(
            final_url=self.selected_source.final_url,
            selected_by=self.selected_source.selected_by.value,
            robots_verdict=self.policy.robots.verdict.value,
            content_signals=self.policy.content_signals,
            fetched_at=self.snapshots[-1].fetched_at,
            extractor=self.document.extractor,
            extractor_version=self.provenance.extractor_version,
            quality_score=round(self.document.quality, 3),
            warnings=self.document.warning_codes,
            source_hash=self.provenance.source_hash,
            markdown_hash=self.provenance.markdown_hash,
        )

    def to_dict(self) -> dict[str, Any]:
        """The audit record, in JSON's types."""
        page, source = self.snapshots[0], self.snapshots[-1]
        record = {
            "request": {
                "input": self.selected_source.requested_url,
                "mode": "url",
                "timestamp": page.fetched_at,
            },
            "selected_source": {**asdict(self.selected_source), "cited_url": self.url},
            "policy": asdict(self.policy),
            "fetch": {
                "status": source.status,
                "content_type": source.content_type,
                "final_url": source.url,
                "fetched_at": source.fetched_at,
                "redirects": tuple(dict.fromkeys(page.redirects + source.redirects)),
                "etag": source.headers.get("etag"),
                "last_modified": source.headers.get("last-modified"),
            },
            **_document_record(self.document, self.provenance.extractor_version, source),
            "provenance": {
                "source_hash": self.provenance.source_hash,
                "markdown_hash": self.provenance.markdown_hash,
                "manifests": asdict(self.provenance.manifests),
            },
        }
        plain: dict[str, Any] = json.loads(json.dumps(record))
        return plain

    def to_document(self) -> dict[str, Any]:
        """The shape that LangChain's and LlamaIndex's documents are made from."""
        return {
            "content": self.document.markdown,
            "page_content": self.document.markdown,
            "text": self.document.text,
            "metadata": {
                "source": self.url,
                "requested_url": self.selected_source.requested_url,
                "selected_by": self.selected_source.selected_by.value,
                "title": self.document.title,
                "content_type": self.snapshots[-1].content_type,
                "source_hash": self.provenance.source_hash,
                "markdown_hash": self.provenance.markdown_hash,
                "quality_score": round(self.document.quality, 3),
                "robots_verdict": self.policy.robots.verdict.value,
                "robots_recommendation": self.policy.robots.recommendation.value,
                **({"warnings": list(self.document.warnings)} if self.document.warnings else {}),
            },
        }

    def to_markdown_with_citation(self) -> str:
        return cited(self.document.markdown, self.url)


def cited(markdown: str, url: str) -> str:
    # A normalised URL holds no space or angle bracket, so an autolink needs no escaping.
    return f"{markdown.rstrip()}\n\n---\n\nSource: <{url}>\n"


def local_record(document: Document, extractor_version: str, source: Snapshot) -> dict[str, Any]:
    """The audit record of a file, which has no request and no policy."""
    return {
        **_document_record(document, extractor_version, source),
        "provenance": {
            "source_hash": content_hash(source.body),
            "markdown_hash": content_hash(document.markdown),
        },
    }


def _document_record(
    document: Document, extractor_version: str, source: Snapshot
) -> dict[str, Any]:
    return {
        "extraction": {
            "extractor": document.extractor,
            "extractor_version": extractor_version,
            "quality_score": round(document.quality, 3),
            "warnings": document.warnings,
        },
        "document": {
            "markdown": document.markdown,
            "text": document.text,
            "title": document.title,
            "links": document.links,
            "html": source.text() if source.kind == "html" else None,
            "description": document.description,
            "author": document.author,
            "published": document.published,
            "modified": document.modified,
            "language": document.language,
        },
    }
