"""The requests of one tab, each of which is handed to the caller or refused."""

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
    """Of a POST."""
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
        is_asset = request.resource_type in _ASSETS
        is_data = request.resource_type in _DATA
        is_post = is_data and request.method == "POST"
        is_get = (is_navigation or is_asset or is_data) and request.method == "GET"
        if not (is_get or is_post):
            return None
        if is_navigation and self.has_clicked:
            self.destinations.append(request.url)
            return None
        self._requests += 1
        if self._requests > _MOST_REQUESTS:
            return None
        headers = {k.title(): v for k, v in request.headers.items() if k not in _FROM_THE_BROWSER}
        body = (request.post_data_buffer or b"") if is_post else None
        wanted = Wanted(request.url, headers, body, is_navigation, is_asset, self.has_clicked)
        reply = await self._load(wanted)
        # Chromium would follow a redirect without asking, so it is never shown one.
        if reply is None or 300 <= reply.status < 400:
            return None
        has_moved = reply.redirects and reply.url != request.url
        return _forwarding_module(reply) if has_moved and _is_module(request, reply) else reply


def _is_module(request: playwright.Request, reply: Snapshot) -> bool:
    """Modules are always asked for with an Origin, and other scripts only at times."""
    may_be = request.resource_type == "script" and "origin" in request.headers
    return may_be and _MODULE_SYNTAX.search(reply.body) is not None


def _forwarding_module(reply: Snapshot) -> Snapshot:
    """Stands for a redirect, so that the module's imports resolve from where it really is."""
    url = json.dumps(reply.url)
    source = f"import * as all from {url}; export * from {url}; export default all.default;"
    return replace(reply, body=source.encode(), content_type="text/javascript")


def _is_in_main_frame(request: playwright.Request) -> bool:
    try:
        return request.frame.parent_frame is None
    except playwright.Error:
        # A pop-up's first request comes before its frame.
        return False
