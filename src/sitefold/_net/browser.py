"""Chromium with no network of its own: whatever a page asks for is handed to the caller."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from playwright import async_api as playwright

from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url
from sitefold._model.work import Notify
from sitefold._net.chromium import first_line, launch, start_driver

_ASSETS = ("script", "stylesheet")
_DATA = ("xhr", "fetch")
_FROM_THE_BROWSER = ("user-agent", "host", "connection", "content-length", "accept-encoding")
_TABS = 4
_MOST_REQUESTS = 500
_POLL_SECONDS = 0.1
_QUIET_SECONDS = 0.5
_QUIET_SECONDS_WHILE_BLANK = 3
_BLANK_CHARACTERS = 40
_RESTLESS_SECONDS = 8


class Wanted(NamedTuple):
    url: str
    headers: dict[str, str]
    body: bytes | None
    """Of a POST."""
    is_navigation: bool
    is_asset: bool


Load = Callable[[Wanted], Awaitable[Snapshot | None]]


class Browser:
    def __init__(self, settings: CrawlSettings, notify: Notify) -> None:
        self._settings = settings
        self._notify = notify
        self._driver: playwright.Playwright | None = None
        self._chromium: playwright.Browser | None = None
        self._starting = asyncio.Lock()
        self._tabs = asyncio.Semaphore(_TABS)

    async def close(self) -> None:
        if self._driver:
            # Stopping the driver ends the browser too.
            await self._driver.stop()
            self._driver = self._chromium = None

    async def render(self, page: Snapshot, fragment: str, load: Load, wait: float) -> Snapshot:
        """The page's HTML once its scripts have gone quiet. UsageError if there is no browser."""
        async with self._tabs:
            chromium = await self._running()
            try:
                context = await chromium.new_context(
                    user_agent=self._settings.user_agent,
                    service_workers="block",
                    accept_downloads=False,
                )
                async with context:
                    return await _Tab(page, load, self._settings).run(context, fragment, wait)
            except playwright.Error as error:
                message = f"Chromium failed on {page.url}: {first_line(error)}"
                raise ExtractionError(message, Reason.EXTRACTION_FAILED, page.url) from error

    async def _running(self) -> playwright.Browser:
        async with self._starting:
            if not (self._chromium and self._chromium.is_connected()):
                self._driver = self._driver or await start_driver()
                self._chromium = await launch(
                    self._driver.chromium, self._settings.browser_path, self._notify
                )
            return self._chromium


class _Tab:
    def __init__(self, page: Snapshot, load: Load, settings: CrawlSettings) -> None:
        self._page = page
        self._load = load
        self._settings = settings
        self._is_open = False
        self._requests = 0
        self._pending: set[asyncio.Task[Snapshot | None]] = set()
        self._last_activity = monotonic()

    async def run(self, context: playwright.BrowserContext, fragment: str, wait: float) -> Snapshot:
        await context.route("**/*", self._answer)
        tab = await context.new_page()
        url, seconds = self._page.url, self._settings.timeout_seconds
        try:
            async with asyncio.timeout(seconds + wait):
                await tab.goto(url + fragment, wait_until="commit", timeout=0)
                await asyncio.sleep(wait)
                await self._wait_until_quiet(tab)
                body = (await tab.content()).encode(errors="replace")
        except TimeoutError:
            message = f"{url} was still rendering after {seconds:g} s. --timeout allows more."
            raise ExtractionError(message, Reason.TIMEOUT, url) from None
        finally:
            self._requests = _MOST_REQUESTS
            for loading in self._pending:
                loading.cancel()
        if len(body) > self._settings.max_body_bytes:
            message = f"{url} renders to more than crawl.max_body_bytes."
            raise ExtractionError(message, Reason.TOO_LARGE, url)
        return Snapshot(
            url=normalise_url(tab.url) or url,
            body=body,
            content_type="text/html; charset=utf-8",
            fetched_at=self._page.fetched_at,
        )

    async def _wait_until_quiet(self, tab: playwright.Page) -> None:
        """Wait until requests and text stand still. A page that polls or ticks never does."""
        restless = monotonic() + min(_RESTLESS_SECONDS, self._settings.timeout_seconds * 0.6)
        length = 0
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            before, length = length, await _text_length(tab)
            if length != before or self._pending:
                self._last_activity = monotonic()
            is_blank = length < _BLANK_CHARACTERS
            quiet = _QUIET_SECONDS_WHILE_BLANK if is_blank else _QUIET_SECONDS
            if monotonic() - self._last_activity >= quiet:
                return
            if monotonic() >= restless and not (is_blank and self._pending):
                return

    async def _answer(self, route: playwright.Route) -> None:
        loading = asyncio.create_task(self._reply_to(route.request))
        self._pending.add(loading)
        await asyncio.wait([loading])
        self._pending.remove(loading)
        self._last_activity = monotonic()
        reply = None if loading.cancelled() else loading.result()
        # The tab may have closed, or moved on, while the reply was on its way.
        with suppress(playwright.Error):
            if reply is None:
                await route.abort("aborted")
            else:
                await route.fulfill(
                    status=reply.status, content_type=reply.content_type, body=reply.body
                )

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
        self._requests += 1
        if self._requests > _MOST_REQUESTS:
            return None
        headers = {k.title(): v for k, v in request.headers.items() if k not in _FROM_THE_BROWSER}
        body = (request.post_data_buffer or b"") if is_post else None
        reply = await self._load(Wanted(request.url, headers, body, is_navigation, is_asset))
        # Chromium would follow a redirect without asking, so it is never shown one.
        return None if reply is None or 300 <= reply.status < 400 else reply


def _is_in_main_frame(request: playwright.Request) -> bool:
    try:
        return request.frame.parent_frame is None
    except playwright.Error:
        # A pop-up's first request comes before its frame.
        return False


async def _text_length(tab: playwright.Page) -> int:
    try:
        return int(await tab.evaluate("document.body?.innerText?.length | 0"))
    except playwright.Error:
        if tab.is_closed():
            raise
        # A script is taking the tab to another page.
        return 0
