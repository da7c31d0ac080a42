"""Intercepts one tab's requests, and passes each to the caller or refuses it."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import NamedTuple

from playwright import async_api as playwright

from sitefold._model.snapshot import Snapshot

_ASSETS = ("script", "stylesheet")
_DATA = ("xhr", "fetch")
_FROM_THE_BROWSER = ("user-agent", "host", "connection", "content-length", "accept-encoding")
_MOST_REQUESTS = 500
_MODULE_SYNTAX = re.compile(
    rb"(?:^|[;}]|\*/)[ \t]*(?:import|export)(?:\s*[{*\"']|\s+[\w$])|\bimport\.meta\b", re.MULTILINE
)


class Wanted(NamedTuple):
    url: str
    headers: dict[str, str]
    body: bytes | None
    """None for a GET."""
    is_navigation: bool
    is_asset: bool
    follows_click: bool


Load = Callable[[Wanted], Awaitable[Snapshot | None]]


class Traffic:
    def __init__(self, page: Snapshot, load: Load) -> None:
        self._page = page
        self._load = load
        self._is_open = False
        self._requests = 0
        self.pending: set[asyncio.Task[Snapshot | None]] = set()
        self.last_activity = monotonic()
        self.has_clicked = False
        self.destinations: list[str] = []
        """Where clicks would have taken the tab."""

    def close(self) -> None:
        self._requests = _MOST_REQUESTS
        for loading in self.pending:
            loading.cancel()

    async def answer(self, route: playwright.Route) -> None:
        loading = asyncio.create_task(self._reply_to(route.request))
        self.pending.add(loading)
        await asyncio.wait([loading])
        reply = None if loading.cancelled() or loading.exception() else loading.result()
        # The tab may have closed, or moved on, while the reply was on its way.
        with suppress(playwright.Error):
            if reply is None:
                await route.abort("aborted")
            else:
                await route.fulfill(
                    status=reply.status, content_type=reply.content_type, body=reply.body
                )
        self.pending.remove(loading)
        self.last_activity = monotonic()
        if not loading.cancelled():
            loading.result()

    async def _reply_to(self, request: playwright.Request) -> Snapshot | None:
        is_navigation = request.is_navigation_request() and _is_in_main_frame(request)
        if is_navigation and not self._is_open:
            self._is_open = True
            return self._page
        if not _is_needed(request, is_navigation):
            return None
        if is_navigation and self.has_clicked:
            self.destinations.append(request.url)
            return None
        self._requests += 1
        if self._requests > _MOST_REQUESTS:
            return None
        headers = {k.title(): v for k, v in request.headers.items() if k not in _FROM_THE_BROWSER}
        body = (request.post_data_buffer or b"") if request.method == "POST" else None
        is_asset = request.resource_type in _ASSETS
        wanted = Wanted(request.url, headers, body, is_navigation, is_asset, self.has_clicked)
        reply = await self._load(wanted)
        return reply and _for_chromium(request, reply)


def _is_needed(request: playwright.Request, is_navigation: bool) -> bool:
    """Pages, scripts, styles and data are loaded. Images and fonts are not."""
    if request.resource_type in _DATA:
        return request.method in ("GET", "POST")
    return request.method == "GET" and (is_navigation or request.resource_type in _ASSETS)


def _for_chromium(request: playwright.Request, reply: Snapshot) -> Snapshot | None:
    """Chromium would follow a redirect without interception, so it is never shown one."""
    if 300 <= reply.status < 400:
        return None
    has_moved = reply.redirects and reply.url != request.url
    return _forwarding_module(reply) if has_moved and _is_module(request, reply) else reply


def _is_module(request: playwright.Request, reply: Snapshot) -> bool:
    """A module's request always has an Origin header, but so may another script's."""
    may_be = request.resource_type == "script" and "origin" in request.headers
    return may_be and _MODULE_SYNTAX.search(reply.body) is not None


def _forwarding_module(reply: Snapshot) -> Snapshot:
    """Replaces a redirect, so that the module's relative imports resolve from its real URL."""
    url = json.dumps(reply.url)
    source = f"import * as all from {url}; export * from {url}; export default all.default;"
    return replace(reply, body=source.encode(), content_type="text/javascript")


def _is_in_main_frame(request: playwright.Request) -> bool:
    try:
        return request.frame.parent_frame is None
    except playwright.Error:
        # A pop-up's first request comes before its frame.
        return False
