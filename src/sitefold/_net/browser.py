"""A shared Chromium. It has no network access: the caller answers each of its requests."""

import asyncio

from playwright import async_api as playwright

from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.work import Notify
from sitefold._net.chromium import first_line, launch, start_driver
from sitefold._net.tab import Tab
from sitefold._net.traffic import Load

_TABS = 4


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
        """The page's HTML once its scripts are idle. Raises UsageError without a browser."""
        async with self._tabs:
            chromium = await self._running()
            try:
                context = await chromium.new_context(
                    user_agent=self._settings.user_agent,
                    service_workers="block",
                    accept_downloads=False,
                )
                async with context:
                    return await Tab(page, load, self._settings).run(context, fragment, wait)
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
