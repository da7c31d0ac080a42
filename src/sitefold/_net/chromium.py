"""Finds a Chromium that works, and starts it with no network of its own."""

import os
import shutil
from contextlib import suppress
from functools import partial

from playwright import async_api as playwright

from sitefold._model.errors import UsageError
from sitefold._model.work import Notify

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Playwright's own, then Chrome and Edge where each system installs them.
_CHANNELS = (None, "chrome", "msedge")
# Interception misses sockets, prefetches and WebRTC. With these flags they all go nowhere.
_OFFLINE = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy",
)


async def start_driver() -> playwright.Playwright:
    try:
        return await playwright.async_playwright().start()
    except NotImplementedError:
        raise UsageError(
            "This event loop cannot start a browser, as in Jupyter on Windows. "
            "Call sitefold.fetch or sitefold.build, which have a loop of their own."
        ) from None


async def launch(
    launcher: playwright.BrowserType, named: str, notify: Notify
) -> playwright.Browser:
    """Try each candidate in turn: Ubuntu's chromium-browser may be only a stub for a snap."""
    paths = [named] if named else dict.fromkeys(filter(None, map(shutil.which, _PROGRAMS)))
    starts = [partial(launcher.launch, executable_path=path) for path in paths]
    starts += [] if named else [partial(launcher.launch, channel=name) for name in _CHANNELS]
    causes = []
    for start in starts:
        # Chromium's sandbox refuses to run as root, and many containers forbid it to anyone.
        if not hasattr(os, "geteuid") or os.geteuid() != 0:
            with suppress(playwright.Error):
                return await start(args=_OFFLINE, chromium_sandbox=True)
        try:
            chromium = await start(args=_OFFLINE)
        except playwright.Error as error:
            causes.append(first_line(error))
        else:
            notify("Chromium runs without its sandbox, which this account cannot use.")
            return chromium
    raise UsageError(
        f"Chromium did not start ({causes[0]}). Install it, Chrome or Edge, or run "
        "`playwright install chromium`, or name it in browser_path."
    )


def first_line(error: playwright.Error) -> str:
    return error.message.partition("\n")[0]
