"""HTTP with the address guard, a deadline for the whole request and a cap on decoded bytes."""

import asyncio
import os
import socket
import ssl
import sys
from functools import cached_property
from urllib.parse import quote

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

from sitefold._config.environment import environment
from sitefold._config.network import Proxy, proxy_for, tls_context
from sitefold._model.errors import FetchError, PageError, UsageError
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.text import timestamp
from sitefold._model.urls import is_loopback, origin_of
from sitefold._model.work import Notify
from sitefold._net.addresses import PrivateAddress, public_socket, refusal, require_public_host
from sitefold._net.bodies import read_body
from sitefold._net.request import KEPT_HEADERS, Request, TransientError, timed_out

# aiohttp's defaults, 128 lines of 8 KB, refuse sites with many cookies or a long security policy.
_MOST_HEADERS = 512
_LONGEST_HEADER = 64 << 10
_ASCII = bytes(range(128))


class HttpTransport:
    def __init__(self, settings: CrawlSettings, notify: Notify) -> None:
        self._settings = settings
        self._notify = notify
        self._variables = environment()
        self._has_proxied_loopback = False
        # Two pools, so that a guarded request never reuses a connection to a private address.
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    async def send(self, request: Request) -> Snapshot:
        proxy = self._proxy(request.url)
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                return await self._exchange(request, proxy)
        except TimeoutError:
            raise timed_out(request, self._settings.timeout_seconds) from None
        except (aiohttp.ClientError, HttpProcessingError, ValueError) as error:
            # Not chained: aiohttp's errors hold the request's headers and the proxy's password.
            raise _explained(error, request.url, proxy) from None

    def _proxy(self, url: str) -> Proxy | None:
        if self._settings.proxy:
            return Proxy(self._settings.proxy, "--proxy")
        proxy = proxy_for(url, self._variables)
        if proxy and not proxy.url.lower().startswith(("http://", "https://")):
            raise UsageError(
                f"{proxy.source} must name an HTTP proxy. Name one there or with --proxy, "
                "or list the site's host in NO_PROXY."
            )
        if proxy and is_loopback(url) and not self._has_proxied_loopback:
            self._has_proxied_loopback = True
            self._notify(
                f"{origin_of(url)} is asked for through the proxy of {proxy.source}. "
                "If it is on this machine, list its host in NO_PROXY."
            )
        return proxy

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return tls_context(self._variables, self._notify)

    async def _exchange(self, request: Request, proxy: Proxy | None) -> Snapshot:
        if proxy and not request.may_be_private:
            await require_public_host(request.url)
        session = self._session(guarded=not (request.may_be_private or proxy))
        needs_tls = request.url.startswith("https:") or (proxy and proxy.url.startswith("https:"))
        async with session.request(
            request.method,
            URL(request.full_url or request.url, encoded=True),
            headers=request.cookies.added_to(request.headers, request.url),
            data=request.body,
            allow_redirects=False,
            proxy=proxy.url if proxy else None,
            ssl=self._tls if needs_tls else True,
        ) as response:
            request.cookies.receive(request.url, response.headers.getall("Set-Cookie", ()))
            content_type = _text(response.headers.get("Content-Type", ""))
            return Snapshot(
                url=request.url,
                body=await read_body(response, request, content_type),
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
                # aiohttp would accept a truncated gzip stream.
                auto_decompress=False,
                max_headers=_MOST_HEADERS,
                max_field_size=_LONGEST_HEADER,
            )
        return self._sessions[guarded]


def _kept_headers(response: aiohttp.ClientResponse) -> dict[str, str]:
    kept: dict[str, str] = {}
    for name, value in response.headers.items():
        if (key := name.lower()) in KEPT_HEADERS:
            text = _address(value) if key == "location" else _text(value)
            # Repeats stay on lines of their own: an X-Robots-Tag's agent applies to one line.
            kept[key] = f"{kept[key]}\n{text}" if key in kept else text
    return kept


def _text(value: str) -> str:
    """Replace the surrogates that aiohttp makes of bytes that are not UTF-8."""
    return value.encode(errors="surrogateescape").decode("utf-8", "replace")


def _address(value: str) -> str:
    """Percent-encode a Location's raw bytes, as a browser does."""
    return quote(value, safe=_ASCII, errors="surrogateescape")


def _cause(error: OSError) -> str:
    # asyncio's text omits the cause, so use strerror, which does not know Windows's numbers.
    if sys.platform == "win32":
        return (error.strerror or "no address answered").rstrip(".")
    return os.strerror(error.errno) if error.errno else "no address answered"


def _explained(error: Exception, url: str, proxy: Proxy | None) -> PageError:
    site, kind = origin_of(url), FetchError
    source = proxy.source if proxy else "--proxy"
    match error:
        case aiohttp.ClientHttpProxyError():
            message = f"The proxy answered {error.status} for {site}. Check {source}."
            kind = TransientError if error.status >= 500 else FetchError
        case aiohttp.ClientProxyConnectionError():
            message = f"Cannot connect to the proxy at {error.host}:{error.port}. Check {source}."
        case aiohttp.ClientConnectorCertificateError():
            message = (
                f"The certificate of {site} is not trusted: {error.certificate_error}. "
                "Add its authority to the system's, or name its file in SSL_CERT_FILE."
            )
        case aiohttp.ClientSSLError():
            cause = getattr(error.os_error, "reason", None) or "no reason given"
            message = (
                f"No TLS connection to {site} could be agreed ({cause}). "
                "If the site has no TLS, start its address with http://."
            )
        case aiohttp.ClientConnectorDNSError():
            message = f"Cannot find the host {error.host}. Check the address and the network."
            kind = TransientError if error.errno == socket.EAI_AGAIN else FetchError
        case aiohttp.ClientConnectorError() if isinstance(error.os_error, PrivateAddress):
            return refusal(url)
        case aiohttp.ClientConnectorError():
            cause = _cause(error.os_error)
            message, kind = f"Cannot connect to {site}: {cause}.", TransientError
        case aiohttp.ClientConnectionError() | aiohttp.ClientPayloadError() | HttpProcessingError():
            message, kind = f"The connection dropped before {url} was whole.", TransientError
        case aiohttp.ClientResponseError():
            message = (
                f"{site} did not answer in valid HTTP, or sent too much in its headers. "
                "Check the scheme and the port."
            )
        case _:
            message = (
                f"{site} cannot be requested. Check the host's name, and any login in {source}."
            )
    return kind(message, Reason.NETWORK_ERROR, url)
