"""HTTP with the address guard, a deadline for the whole request and a cap on decoded bytes."""

import asyncio
import os
import zlib

import aiohttp
from yarl import URL

from sitefold._model.errors import FetchError, PageError
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.snapshot import Snapshot, may_be_document
from sitefold._model.text import timestamp
from sitefold._model.urls import origin_of
from sitefold._net.addresses import PrivateAddress, public_socket, refusal, require_public_host
from sitefold._net.request import (
    KEPT_HEADERS,
    REDIRECTS,
    Request,
    TransientError,
    timed_out,
    too_large,
)

_ERROR_PAGE_BYTES = 64 << 10
_LONGEST_HEADER = 64 << 10
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class HttpTransport:
    def __init__(self, settings: CrawlSettings) -> None:
        self._settings = settings
        self._proxy = settings.proxy or None
        # Two pools, so that a connection made on trust never serves a guarded request.
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    async def send(self, request: Request) -> Snapshot:
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                return await self._exchange(request)
        except TimeoutError:
            raise timed_out(request, self._settings.timeout_seconds) from None
        except (aiohttp.ClientError, UnicodeError) as error:
            # Not chained: aiohttp's errors hold the request's headers and the proxy's password.
            raise _explained(error, request.url) from None

    async def _exchange(self, request: Request) -> Snapshot:
        if self._proxy and not request.may_be_private:
            await require_public_host(request.url)
        session = self._session(guarded=not (request.may_be_private or self._proxy))
        async with session.request(
            request.method,
            URL(request.url, encoded=True),
            headers=request.headers,
            data=request.body,
            allow_redirects=False,
            proxy=self._proxy,
        ) as response:
            content_type = _text(response.headers.get("Content-Type", ""))
            return Snapshot(
                url=request.url,
                body=await _body(response, request, content_type),
                content_type=content_type,
                status=response.status,
                headers=_kept_headers(response),
                fetched_at=timestamp(),
            )

    def _session(self, *, guarded: bool) -> aiohttp.ClientSession:
        if guarded not in self._sessions:
            self._sessions[guarded] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0,
                    resolver=aiohttp.ThreadedResolver(),
                    socket_factory=public_socket if guarded else None,
                ),
                headers={"User-Agent": self._settings.user_agent, "Accept-Encoding": "gzip"},
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                # aiohttp's own decompression lets a gzip stream that was cut short pass as whole.
                auto_decompress=False,
                max_field_size=_LONGEST_HEADER,
            )
        return self._sessions[guarded]


def _kept_headers(response: aiohttp.ClientResponse) -> dict[str, str]:
    kept: dict[str, str] = {}
    for name, value in response.headers.items():
        if (key := name.lower()) in KEPT_HEADERS:
            # Repeats stay on lines of their own: an X-Robots-Tag's agent holds for its line alone.
            kept[key] = f"{kept[key]}\n{_text(value)}" if key in kept else _text(value)
    return kept


def _text(value: str) -> str:
    """A header's value without the surrogates that stand for bytes which are not UTF-8."""
    return (
        value
        if value.isascii()
        else value.encode(errors="surrogateescape").decode("utf-8", "replace")
    )


async def _body(response: aiohttp.ClientResponse, request: Request, content_type: str) -> bytes:
    if response.status in REDIRECTS or response.status == 304:
        return b""
    if response.status >= 400:
        return await _read(response, request.url, _ERROR_PAGE_BYTES)
    if request.documents_only and not may_be_document(content_type):
        return b""
    if not request.truncate and (response.content_length or 0) > request.max_bytes:
        if request.documents_only and not content_type.lower().startswith(
            ("text/", "application/pdf")
        ):
            # An unlabelled download, such as an installer, is no page that failed.
            return b""
        raise too_large(request)
    body = await _read(response, request.url, request.max_bytes)
    if len(body) > request.max_bytes and not request.truncate:
        raise too_large(request)
    return body


async def _read(response: aiohttp.ClientResponse, url: str, limit: int) -> bytes:
    """The decoded body, or a start of it that is longer than `limit`."""
    coding = response.headers.get("Content-Encoding", "").strip().lower()
    if coding in ("br", "zstd", "compress") and response.status < 400:
        message = f"{url} came compressed with {coding}, though only gzip was asked for."
        raise FetchError(message, Reason.EXTRACTION_FAILED, url)
    inflater = (
        zlib.decompressobj(_GZIP_OR_ZLIB) if coding in ("gzip", "x-gzip", "deflate") else None
    )
    chunks, size = [], 0
    try:
        while size <= limit and (chunk := await response.content.readany()):
            chunks.append(inflater.decompress(chunk, limit + 1 - size) if inflater else chunk)
            size += len(chunks[-1])
            if inflater and inflater.eof and inflater.unused_data:
                break
        is_whole = not (inflater and chunks) or inflater.eof
    except zlib.error:
        is_whole = False
    if not is_whole and size <= limit and response.status < 400:
        raise TransientError(f"{url} sent a damaged {coding} body.", Reason.NETWORK_ERROR, url)
    return b"".join(chunks)


def _explained(error: Exception, url: str) -> PageError:
    site, kind = origin_of(url), FetchError
    match error:
        case aiohttp.ClientHttpProxyError():
            message = f"The proxy answered {error.status} for {site}. Check --proxy."
        case aiohttp.ClientProxyConnectionError():
            message = f"Cannot connect to the proxy at {error.host}:{error.port}. Check --proxy."
        case aiohttp.ClientConnectorCertificateError():
            message = (
                f"The certificate of {site} is not trusted: {error.certificate_error}. "
                "SSL_CERT_FILE can name a private authority."
            )
        case aiohttp.ClientSSLError():
            message = f"{site} does not speak TLS. Check whether the address starts with http://."
        case aiohttp.ClientConnectorDNSError():
            message = f"Cannot find the host {error.host}. Check the address and the network."
        case aiohttp.ClientConnectorError() if isinstance(error.os_error, PrivateAddress):
            return refusal(url)
        case aiohttp.ClientConnectorError():
            cause = os.strerror(error.errno) if error.errno else "no address answered"
            message, kind = f"Cannot connect to {site}: {cause}.", TransientError
        case aiohttp.ClientConnectionError() | aiohttp.ClientPayloadError():
            message, kind = f"The connection dropped before {url} was whole.", TransientError
        case aiohttp.ClientResponseError():
            message = f"{site} did not answer in HTTP. Check the scheme and the port."
        case _:
            message = f"{site} is not a host that can be requested."
    return kind(message, Reason.NETWORK_ERROR, url)
