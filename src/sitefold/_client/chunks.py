"""A build's chunks for one page or file, without the build."""

import json
import os
import warnings
from typing import Any

from sitefold._mirror.chunks import document_chunk_lines
from sitefold._model.document import Document, ExtractOptions
from sitefold._model.errors import UsageError
from sitefold._model.files import StrPath
from sitefold._model.retrieval import Retrieval
from sitefold._model.settings import FEWEST_CHUNK_TOKENS, Settings
from sitefold._model.urls import folder_url_of, typed_url
from sitefold._retrieve.derive import derive
from sitefold._retrieve.unusable import require_content
from sitefold._sources.arguments import read_local

_DEFAULTS = Settings()


def chunks(
    source: Retrieval | Document | StrPath,
    url: str | None = None,
    *,
    chunk_tokens: int = _DEFAULTS.output.chunk_tokens,
) -> list[dict[str, Any]]:
    """The records of chunks.jsonl for a file, or for what `fetch` or `extract` returned.

    They cite `url`, or else the page's own URL or the file's name.
    """
    if chunk_tokens < FEWEST_CHUNK_TOKENS:
        raise UsageError(f"chunk_tokens is {chunk_tokens}. Give at least {FEWEST_CHUNK_TOKENS}.")
    url = typed_url(url) if url else None
    if isinstance(source, Retrieval):
        document, url = source.document, url or source.url
    else:
        document = source if isinstance(source, Document) else _read(os.fspath(source), url)
    lines = document_chunk_lines(document, url or document.url or "", chunk_tokens)
    return [json.loads(line) for line in lines.splitlines()]


def _read(path: str, url: str | None) -> Document:
    if path.startswith(("http://", "https://")):
        raise UsageError("chunks reads a file. For a URL, pass it what sitefold.fetch returns.")
    file = read_local(path, url or folder_url_of(path), _DEFAULTS.crawl.max_body_bytes)
    document = derive((file,), ExtractOptions())
    require_content(document, path)
    for warning in document.warnings:
        warnings.warn(f"{path}: {warning}", stacklevel=3)
    return document
