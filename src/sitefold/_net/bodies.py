"""Reads and decompresses a response's body, up to a size limit."""

import re

import aiohttp

from sitefold._model.errors import FetchError
from sitefold._model.kinds import BY_MEDIA_TYPE
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import may_be_document, media_type_of
from sitefold._net.codings import CODINGS, DAMAGE, Coding
from sitefold._net.request import REDIRECTS, Request, TransientError, too_large

_ERROR_PAGE_BYTES = 64 << 10
_COMPRESSED_CHUNK_BYTES = 64 << 10
# Servers also put a charset or "none" in Content-Encoding, and browsers ignore those.
_COMPRESSION = re.compile(r"\b(?:gzip|deflate|br|zstd|compress)\b")


async def read_body(response: aiohttp.ClientResponse, request: Request, content_type: str) -> bytes:
    if response.status in REDIRECTS or response.status == 304:
        return b""
    if response.status >= 400:
        return await _error_page(response, request.url)
    if request.documents_only and not may_be_document(content_type, request.url):
        return b""
    if not request.truncate and (response.content_length or 0) > request.max_bytes:
        kind = BY_MEDIA_TYPE.get(media_type_of(content_type))
        if request.documents_only and kind in (None, "openapi"):
            # A huge unlabelled download or JSON dump is skipped, not reported as a failed page.
            return b""
        raise too_large(request)
    body = await _decoded(response, request.url, request.max_bytes)
    if len(body) > request.max_bytes and not request.truncate:
        raise too_large(request)
    return body


async def _error_page(response: aiohttp.ClientResponse, url: str) -> bytes:
    """Only the status matters, so a body that cannot be decoded is no error."""
    try:
        return await _decoded(response, url, _ERROR_PAGE_BYTES)
    except FetchError:
        return b""


async def _decoded(response: aiohttp.ClientResponse, url: str, limit: int) -> bytes:
    """Stops reading once it has more than `limit` bytes."""
    stated = ",".join(response.headers.getall("Content-Encoding", ()))
    match _COMPRESSION.findall(stated.lower()):
        case []:
            return await _plain(response.content, limit)
        case [coding] if coding in CODINGS:
            if (body := await _inflated(response.content, CODINGS[coding], limit)) is not None:
                return body
            raise TransientError(f"{url} sent a damaged {coding} body.", Reason.NETWORK_ERROR, url)
        case codings:
            message = f"{url} came compressed with {', then '.join(codings)}, which is not read."
            raise FetchError(message, Reason.EXTRACTION_FAILED, url)


async def _plain(stream: aiohttp.StreamReader, limit: int) -> bytes:
    chunks, size = [], 0
    while size <= limit and (chunk := await stream.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


async def _inflated(stream: aiohttp.StreamReader, coding: Coding, limit: int) -> bytes | None:
    """None if the stream is damaged or cut short."""
    member = coding.decoder()
    chunks, size = [], 0
    while size <= limit and (
        chunk := member.unused_data or await stream.read(_COMPRESSED_CHUNK_BYTES)
    ):
        if member.eof:
            if chunk[0] not in coding.first_bytes:
                break
            member = coding.decoder()
        try:
            chunks.append(member.decompress(chunk, limit + 1 - size))
        except DAMAGE:
            return None
        size += len(chunks[-1])
    return b"".join(chunks) if member.eof or size > limit or not chunks else None
