"""What a worker does in a conversion: read its inputs, and make a line of JSON of each."""

import gzip
from pathlib import Path

import msgspec

from sitefold._formats.jsonl import json_line
from sitefold._formats.signals import header_signals
from sitefold._jobs.convert.model import Converted, Rules
from sitefold._mirror.chunks import document_chunk_lines
from sitefold._model.document import Document
from sitefold._model.errors import ExtractionError, PageError, PolicyError, UsageError
from sitefold._model.kinds import kind_named
from sitefold._model.page import PublishedProvenance
from sitefold._model.reasons import Reason
from sitefold._model.report import MAY_BE_INCOMPLETE
from sitefold._model.retrieval import SelectedBy
from sitefold._model.snapshot import Snapshot
from sitefold._model.text import content_hash
from sitefold._model.urls import FOLDER_URL, file_url, without_folder_url
from sitefold._model.version import EXTRACTOR_VERSION
from sitefold._retrieve.derive import derive
from sitefold._retrieve.statuses import status_error
from sitefold._retrieve.unusable import emptiness, trouble
from sitefold._sources.files import read_file
from sitefold._sources.inputs import Item, Skip, unreadable

_PARTIAL_WARNING = "truncated"


class _Record(msgspec.Struct, frozen=True, kw_only=True):
    url: str | None
    file: str
    offset: int | None
    canonical: str | None
    title: str
    description: str
    author: str
    published: str
    modified: str
    language: str
    word_count: int
    text: str
    provenance: PublishedProvenance


def convert_batch(batch: list[Item | Skip], rules: Rules) -> list[Converted | Skip]:
    return [entry if isinstance(entry, Skip) else _convert(entry, rules) for entry in batch]


def _convert(item: Item, rules: Rules) -> Converted | Skip:
    try:
        response, is_partial = _read(item, rules)
        _check_response(response, rules, is_archived=item.offset is not None)
        document = derive([response], rules.options)
        _check_document(document, rules)
        doubts = (w for w in document.warnings if w.partition(":")[0] in MAY_BE_INCOMPLETE)
        doubt = next((f"{item.name}: {warning}" for warning in doubts), "")
        if rules.chunk_tokens:
            lines = document_chunk_lines(document, response.url, rules.chunk_tokens)
            return Converted(lines, doubt)
        return Converted(json_line(_record(item, response, document, is_partial)), doubt)
    except PageError as error:
        return Skip.of(item, error.reason, without_folder_url(str(error)))
    except OSError as error:
        return Skip.of(item, Reason.EXTRACTION_FAILED, unreadable(error))
    except (UsageError, MemoryError):
        raise
    except Exception as error:  # noqa: BLE001 - one bad input must not end a run of millions
        return Skip.of(item, Reason.EXTRACTION_FAILED, f"{type(error).__name__}: {error}")


def _read(item: Item, rules: Rules) -> tuple[Snapshot, bool]:
    if item.offset is not None:
        from sitefold._sources.warc import read_response

        return read_response(item, rules.max_bytes)
    path = Path(item.path)
    name = path.name.lower().removesuffix(".gz")
    # A document is named after its file, and a chunk cites it, as in a build of the folder.
    is_named = rules.chunk_tokens or kind_named(name) != "html"
    own_url = file_url(FOLDER_URL, item.name.removesuffix(".gz")) if is_named else ""
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        return read_file(file, name, item.url or own_url or "", rules.max_bytes), False


def _check_response(response: Snapshot, rules: Rules, *, is_archived: bool) -> None:
    if 300 <= response.status < 400:
        raise PageError(f"it answered {response.status}", Reason.REDIRECTED)
    if error := status_error(response):
        raise PageError(f"it answered {response.status}", error.reason)
    # In a crawl's archive, plain text is mostly robots.txt files.
    if response.kind is None or (is_archived and response.kind == "text"):
        raise PageError(f"its type is {response.content_type!r}", Reason.UNSUPPORTED_TYPE)
    if len(response.body) > rules.max_bytes:
        message = f"it has more than {rules.max_bytes:,} bytes: raise max_body_bytes"
        raise ExtractionError(message, Reason.TOO_LARGE)
    if rules.purpose and header_signals(response.headers).get(rules.purpose) == "no":
        raise PolicyError(f"the site says {rules.purpose}=no", Reason.PURPOSE_REFUSED)


def _check_document(document: Document, rules: Rules) -> None:
    if error := trouble(document, "") or emptiness(document, ""):
        raise PageError("; ".join(document.warnings), error.reason)
    if document.refresh:
        raise PageError(f"it forwards to {document.refresh}", Reason.REDIRECTED)
    if document.noindex:
        raise PolicyError("it is marked noindex", Reason.NOINDEX)
    if document.word_count < rules.min_words:
        raise PageError(f"it has fewer than {rules.min_words} words", Reason.TOO_SHORT)


def _record(item: Item, response: Snapshot, document: Document, is_partial: bool) -> _Record:
    return _Record(
        url=item.url or None,
        file=item.name,
        offset=item.offset,
        canonical=document.canonical,
        title=document.title,
        description=document.description,
        author=document.author,
        published=document.published,
        modified=document.modified,
        language=document.language,
        word_count=document.word_count,
        text=document.markdown,
        provenance=PublishedProvenance(
            final_url=item.url,
            selected_by=SelectedBy.DIRECT.value,
            robots_verdict="not_checked",
            content_signals=header_signals(response.headers),
            fetched_at=response.fetched_at,
            extractor=document.extractor,
            extractor_version=EXTRACTOR_VERSION,
            quality_score=round(document.quality, 3),
            warnings=(*document.warning_codes, *[_PARTIAL_WARNING] * is_partial),
            source_hash=content_hash(response.body),
            markdown_hash=content_hash(document.markdown),
        ),
    )
