"""Runs a page's scripts in Chromium, with every request that they make sent through the gate."""

import json
import re
from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

from sitefold._model.errors import PageError, UsageError, require_extra
from sitefold._model.reasons import FAILURES, Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url, origin_of
from sitefold._net.shared_loads import SharedLoads
from sitefold._retrieve.policy.access import is_valid_header
from sitefold._retrieve.policy.gate import Gate, RequestOptions
from sitefold._retrieve.statuses import login_required, status_error
from sitefold._retrieve.unusable import needs_javascript
from sitefold._software.actions import request_acts
from sitefold._software.logins import leads_to_login
from sitefold._software.viewers import DIALOG_SIGNS

if TYPE_CHECKING:
    from sitefold._net.traffic import Wanted

_ASSETS_KEPT = 64
_ASSET_SECONDS = 600
# A JSON pointer, as in #/definitions/Pet, is no route.
_ROUTE_LINK = re.compile(
    rb"""href=["'](#!?/(?!(?:components|definitions|paths|properties)/)[a-zA-Z][!#-&(-;=?-~]*)["']"""
)


def route_links(page: Snapshot) -> list[str]:
    """The links of an unrendered page that only its scripts can follow."""
    body = page.body
    may_have_routes = b"<script" in body and (b"#/" in body or b"#!/" in body)
    routes = dict.fromkeys(_ROUTE_LINK.findall(body) if may_have_routes else ())
    if not routes or any(sign in body for sign in DIALOG_SIGNS):
        return []
    places = set(re.findall(rb"""(?:id|name)=["'](!?/[^"']*)""", body))
    return [route.decode() for route in routes if route[1:] not in places]


class Renderer:
    def __init__(self, gate: Gate, settings: CrawlSettings) -> None:
        if settings.render == "always":
            require_extra("browser", "playwright", "--render always")
        self._gate = gate
        self._settings = settings
        self._assets: SharedLoads[Hashable, Snapshot] = SharedLoads(_ASSETS_KEPT)

    def is_wanted(self, *, is_shell: bool) -> bool:
        return self._settings.render == "always" or (is_shell and self._settings.render == "auto")

    async def render(self, page: Snapshot, how: RequestOptions) -> tuple[Snapshot, list[PageError]]:
        """The rendered HTML, and the errors of requests that were refused but not fatal."""
        # Scripts act for the page's origin, so they get no other origin's headers or access.
        how = replace(how, access=how.access.only(page.url), known=None, paced=False)
        failures: list[PageError] = []
        refusals: list[PageError] = []

        async def load(wanted: "Wanted") -> Snapshot | None:
            nonlocal how
            try:
                reply = await self._load(wanted, page.url, how)
            except PageError as error:
                is_fatal = wanted.is_navigation or _spoils_the_page(error, page.url)
                (failures if is_fatal else refusals).append(error)
                return None
            if reply and wanted.is_navigation:
                # If the tab moves to another origin, its scripts lose the first one's too.
                how = replace(how, access=how.access.only(reply.url))
            return reply

        # An application may look for the user's key in its own address.
        as_sent = replace(page, url=how.access.full_urls.get(page.url, page.url))
        try:
            dom = await self._gate.browser().render(
                as_sent, how.fragment, load, self._settings.render_wait_seconds
            )
        except UsageError as error:
            if self._settings.render == "always":
                raise
            raise needs_javascript(page.url, str(error)) from error
        if failures:
            raise failures[0]
        return replace(dom, url=how.access.cited(dom.url)), refusals

    async def _load(self, wanted: "Wanted", page_url: str, how: RequestOptions) -> Snapshot | None:
        url = normalise_url(wanted.url)
        if url is None:
            return None
        if wanted.is_navigation:
            return await self._navigate(url, page_url, how)
        # A request that follows a click is checked as strictly as one with a login.
        is_delicate = how.access.has_credentials or wanted.follows_click
        if request_acts(url, wanted.body, has_credentials=is_delicate):
            raise PageError(f"A script asked for {url}, which may act.", Reason.ACTION, url)
        how = replace(
            how,
            admit=lambda hop: Reason.ACTION if request_acts(hop, None) else None,
            headers={k: v for k, v in wanted.headers.items() if is_valid_header(k, v)},
            body=wanted.body,
            documents_only=False,
            retry=origin_of(url) == origin_of(page_url) and wanted.body is None,
        )

        async def download(_: object = None) -> tuple[Snapshot, float]:
            reply = (await self._gate.follow(url, how)).reply
            if (error := status_error(reply)) and error.reason in FAILURES:
                raise error
            return reply, _ASSET_SECONDS

        if not wanted.is_asset:
            return (await download())[0]
        key = (origin_of(page_url), how.access.key(url))
        return await self._assets.get(key, download)

    async def _navigate(self, url: str, page_url: str, how: RequestOptions) -> Snapshot:
        if leads_to_login(page_url, url):
            raise login_required(page_url, url)
        if reason := Reason.ACTION if request_acts(url, None) else how.admit(url):
            raise PageError(f"A script sends {page_url} to {url}: {reason}.", reason, url)
        reply = (await self._gate.get(url, how)).reply
        return reply if reply.url == url else _forwarding(url, reply.url)


def _forwarding(url: str, target: str) -> Snapshot:
    """Replaces a redirect, so that its target is rendered and cited under its own URL."""
    script = f"<script>location.replace({json.dumps(target)})</script>"
    return Snapshot(url=url, body=script.encode())


def _spoils_the_page(error: PageError, page_url: str) -> bool:
    """If the site's own scripts or data fail to load, the page renders an error screen."""
    return error.reason in FAILURES and error.url.startswith(f"{origin_of(page_url)}/")
