"""Sends requests within each host's rate limit, and retries transient failures."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

from cachetools import LRUCache

from sitefold._model.errors import FetchError
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import site_of
from sitefold._model.work import Notify
from sitefold._net.hosts import LONGEST_PAUSE_SECONDS, Host
from sitefold._net.request import Request, TransientError, Transport, http_date

_LONGEST_BACKOFF_SECONDS = 30
_NOTICEABLE_SECONDS = 3
_HOSTS_REMEMBERED = 512


class PoliteClient:
    def __init__(self, transport: Transport, settings: CrawlSettings, notify: Notify) -> None:
        self._transport = transport
        self._settings = settings
        self._notify = notify
        self._hosts: LRUCache[str, Host] = LRUCache(_HOSTS_REMEMBERED)

    async def close(self) -> None:
        await self._transport.close()

    def host(self, url: str) -> Host:
        name = site_of(url)
        return self._hosts.get(name) or self._hosts.setdefault(name, Host(name, self._settings))

    async def send(self, request: Request) -> Snapshot:
        """The first response that is not a transient failure, or else the last one."""
        host = self.host(request.url)
        backoff = self._settings.retry_backoff_seconds
        for _ in range(self._settings.max_retries if request.retry else 0):
            with suppress(TransientError):
                reply = await self._try(host, request, backoff)
                if not _is_transient(reply):
                    return reply
            await asyncio.sleep(backoff)
            backoff = min(backoff * 2, _LONGEST_BACKOFF_SECONDS)
        return await self._try(host, request, backoff)

    async def _try(self, host: Host, request: Request, backoff: float) -> Snapshot:
        async with host.slots:
            if host.seems_down:
                await self._check_health(host)
            return await self._exchange(host, request, backoff)

    async def _exchange(self, host: Host, request: Request, backoff: float) -> Snapshot:
        await host.take_turn(request)
        try:
            reply = await self._transport.send(request)
        except FetchError as error:
            if error.reason in (Reason.NETWORK_ERROR, Reason.TIMEOUT):
                host.failed(error.reason)
            raise
        if not _is_transient(reply):
            host.answered(request, reply.status)
            return reply
        host.failed(Reason.RATE_LIMITED if reply.status == 429 else Reason.SERVER_ERROR)
        asked = retry_after(reply.headers.get("retry-after", ""))
        if _NOTICEABLE_SECONDS <= asked <= LONGEST_PAUSE_SECONDS:
            self._notify(f"{host.name} answered {reply.status} and asks to wait {asked:.0f} s.")
        host.pause(asked or (backoff if reply.status == 429 else 0))
        return reply

    async def _check_health(self, host: Host) -> None:
        """Tell an outage from a run of broken pages, by requesting one that worked before."""
        async with host.health_check:
            if host.seems_down and host.last_good:
                with suppress(FetchError):
                    await self._exchange(host, host.last_good, 0)
            if host.seems_down:
                host.mark_down()
                self._notify(f"{host.name} has stopped answering; its other URLs are not tried.")


def _is_transient(reply: Snapshot) -> bool:
    is_challenge = "cf-mitigated" in reply.headers
    return (reply.status in (408, 429) or reply.status >= 500) and not is_challenge


def retry_after(value: str) -> float:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    value = value.partition("\n")[0].strip()
    if value.replace(".", "", 1).isdecimal():
        return min(float(value), 1e9)
    moment = http_date(value)
    return max(0, (moment - datetime.now(UTC)).total_seconds()) if moment else 0
