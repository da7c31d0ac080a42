"""One page in Chromium: wait for it to load, open its menus and tabs, and read its DOM."""

import asyncio
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from time import monotonic
from typing import Any

from playwright import async_api as playwright

from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.routes import page_url, route_as_path
from sitefold._model.settings import CrawlSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.text import one_line
from sitefold._net.traffic import Load, Traffic
from sitefold._software import actions

_POLL_SECONDS = 0.1
_QUIET_SECONDS = 0.5
_QUIET_SECONDS_WHILE_UNFINISHED = 3
_BLANK_CHARACTERS = 40
_MAX_SETTLE_SECONDS = 8
_MOST_CLICKS = 200
# A click that moves an application to another page costs a fresh start without that click.
_MOST_STARTS = 5
_ARIA_BUSY = 2
_LABELS_SHOWN = 3


@cache
def _script(expression: str) -> str:
    folder = files(__package__) / "in_page"
    sources = ((folder / name).read_text(encoding="utf-8") for name in ("seen.js", "unfold.js"))
    return f"() => {{{''.join(sources)} return {expression};}}"


class Tab:
    def __init__(self, page: Snapshot, load: Load, settings: CrawlSettings) -> None:
        self._page = page
        self._load = load
        self._settings = settings
        self._traffic = Traffic(page, load)
        self._leaving: dict[str, str] = {}
        """Maps the label of each control that navigated away to the URL that it led to."""

    async def run(self, context: playwright.BrowserContext, fragment: str, wait: float) -> Snapshot:
        await context.route("**/*", lambda route: self._traffic.answer(route))
        starts = 0
        while True:
            starts += 1
            self._traffic = Traffic(self._page, self._load)
            seconds = self._settings.timeout_seconds
            try:
                async with await context.new_page() as self._tab, asyncio.timeout(seconds + wait):
                    await self._tab.goto(self._page.url + fragment, wait_until="commit", timeout=0)
                    await asyncio.sleep(wait)
                    clicks = _MOST_CLICKS if starts < _MOST_STARTS else 0
                    if snapshot := await self._read(clicks, monotonic() + seconds * 0.7):
                        return snapshot
            except TimeoutError:
                url = self._page.url
                message = f"{url} was still rendering after {seconds:g} s. --timeout allows more."
                raise ExtractionError(message, Reason.TIMEOUT, url) from None
            finally:
                self._traffic.close()

    async def _read(self, clicks: int, deadline: float) -> Snapshot | None:
        """None if a click took the tab to another page."""
        is_busy = await self._wait_until_quiet()
        url = page_url(self._tab.url) or self._page.url
        reader = await self._tab.evaluate_handle(
            _script("{steps: unfold(document.body ?? document.documentElement), result}")
        )
        if not await self._unfold(reader, clicks, deadline):
            return None
        addresses = [*self._leaving.values(), *self._traffic.destinations]
        seen = await reader.evaluate("(reader, addresses) => reader.result(addresses)", addresses)
        body = seen["html"].encode(errors="replace")
        if len(body) > self._settings.max_body_bytes:
            message = f"{self._page.url} renders to more than max_body_bytes."
            raise ExtractionError(message, Reason.TOO_LARGE, self._page.url)
        return Snapshot(
            url=url,
            body=body,
            content_type="text/html; charset=utf-8",
            fetched_at=self._page.fetched_at,
            is_rendered=True,
            unread=tuple(self._unread(seen, is_busy=is_busy)),
        )

    async def _unfold(self, reader: playwright.JSHandle, clicks: int, deadline: float) -> bool:
        here, label, may_click = _place(self._tab.url), "", False
        while True:
            step, url = await reader.evaluate(
                "async (reader, answer) => [await reader.steps.next(answer), location.href]",
                may_click,
            )
            if self._traffic.has_clicked and _place(url) != here:
                self._leaving[label] = url
                return False
            if step["done"]:
                return True
            if "label" in step["value"]:
                asked = step["value"]["label"]
                may_click = clicks > 0 and monotonic() < deadline and self._is_harmless(asked)
                if may_click:
                    label, clicks, self._traffic.has_clicked = asked, clicks - 1, True
            elif monotonic() < deadline and (self._traffic.pending or await self._is_aria_busy()):
                await self._wait_until_quiet(deadline - monotonic())

    def _is_harmless(self, label: str) -> bool:
        acts = actions.is_command_label(label) or actions.is_sign_out_label(label)
        return not (acts or actions.is_command(label.partition(" ")[0]) or label in self._leaving)

    async def _wait_until_quiet(self, most_seconds: float = _MAX_SETTLE_SECONDS) -> bool:
        """Wait until requests and text stop changing. True if it gave up on a busy page."""
        traffic, length = self._traffic, 0
        seconds = min(most_seconds, _MAX_SETTLE_SECONDS, self._settings.timeout_seconds * 0.6)
        deadline = monotonic() + seconds
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            before, (length, busyness) = length, await self._state()
            is_busy, is_blank = busyness == _ARIA_BUSY, length < _BLANK_CHARACTERS
            if length != before or traffic.pending or is_busy:
                traffic.last_activity = monotonic()
            quiet = _QUIET_SECONDS_WHILE_UNFINISHED if is_blank or busyness else _QUIET_SECONDS
            if monotonic() - traffic.last_activity >= quiet:
                return False
            if monotonic() >= deadline and not ((is_blank or is_busy) and traffic.pending):
                return is_busy

    async def _is_aria_busy(self) -> bool:
        return (await self._state())[1] == _ARIA_BUSY

    async def _state(self) -> tuple[int, int]:
        """The length of the page's text, and how busy it is."""
        try:
            length, busyness = await self._tab.evaluate(
                _script("[document.body?.innerText?.length | 0, busyness()]")
            )
        except playwright.Error:
            if self._tab.is_closed():
                raise
            # A script is taking the tab to another page.
            return 0, 0
        return length, busyness

    def _unread(self, seen: dict[str, Any], *, is_busy: bool) -> Iterator[str]:
        if is_busy:
            yield "a part of it was still loading"
        for name, words in (
            ("unopened", "menus or tabs were not opened"),
            ("addressless", "links have no address and could not be followed"),
        ):
            if labels := [one_line(label) for label in seen[name] if label not in self._leaving]:
                yield f"some {words}, such as {', '.join(map(repr, labels[:_LABELS_SHOWN]))}"


def _place(url: str) -> str:
    """The URL without query and anchor, which a click on a tab may change on the same page."""
    return route_as_path(page_url(url) or url).partition("?")[0]
