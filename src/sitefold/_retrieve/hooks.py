"""Calls a caller's own functions, sync or async, and applies our limits to a custom fetcher."""

import asyncio
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sitefold._model.errors import FetchError, SitefoldError, UsageError
from sitefold._model.hooks import Fetcher
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.snapshot import Snapshot
from sitefold._model.text import timestamp
from sitefold._model.urls import normalise_url
from sitefold._net.addresses import require_public_host
from sitefold._net.request import KEPT_HEADERS, Request, timed_out, too_large


class Hook:
    """A function that is given only the keyword arguments which it takes."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.name: str = getattr(function, "__name__", type(function).__name__)
        try:
            parameters = list(inspect.signature(function).parameters.values())[1:]
        except ValueError:
            parameters = []
        self._takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
        self._takes = {parameter.name for parameter in parameters}

    async def __call__(self, subject: object, **offered: object) -> object:
        keywords = {k: v for k, v in offered.items() if self._takes_any or k in self._takes}
        if inspect.iscoroutinefunction(self._function):
            return await self._function(subject, **keywords)
        result = await asyncio.to_thread(self._function, subject, **keywords)
        return await result if inspect.isawaitable(result) else result


class FetcherTransport:
    def __init__(self, fetcher: Fetcher, settings: CrawlSettings) -> None:
        self._fetcher = Hook(fetcher)
        # The fetcher is given each URL's own headers, and never those meant for another origin.
        self._settings = replace(settings, headers=())

    async def close(self) -> None:
        """The fetcher's connections are its owner's to close."""

    async def send(self, request: Request) -> Snapshot:
        if request.method != "GET":
            raise FetchError(
                "A custom fetcher cannot send a POST.", Reason.CLIENT_ERROR, request.url
            )
        if not request.may_be_private:
            await require_public_host(request.url)
        sent = request.full_url or request.url
        reply = await self._call(sent, request)
        headers = {name.lower(): value for name, value in reply.headers.items()}
        if normalise_url(reply.url, sent) != normalise_url(sent):
            # It followed a redirect by itself, so the target has yet to pass the policy.
            return Snapshot(url=request.url, body=b"", status=302, headers={"location": reply.url})
        if len(reply.body) > request.max_bytes and not request.truncate:
            raise too_large(request)
        request.cookies.receive(request.url, headers.get("set-cookie", "").splitlines())
        return replace(
            reply,
            url=request.url,
            content_type=headers.get("content-type", reply.content_type),
            headers={name: value for name, value in headers.items() if name in KEPT_HEADERS},
            fetched_at=reply.fetched_at or timestamp(),
        )

    async def _call(self, url: str, request: Request) -> Snapshot:
        agent = self._settings.user_agent
        headers = request.cookies.added_to(request.headers, request.url)
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                reply = await self._fetcher(
                    url,
                    headers={"User-Agent": agent, **headers},
                    user_agent=agent,
                    config=self._settings,
                )
        except TimeoutError:
            raise timed_out(request, self._settings.timeout_seconds) from None
        except SitefoldError:
            raise
        except Exception as error:
            message = f"The fetcher failed on {request.url}: {type(error).__name__}: {error}"
            raise FetchError(message, Reason.NETWORK_ERROR, request.url) from error
        if not (isinstance(reply, Snapshot) and isinstance(reply.body, bytes)):
            raise UsageError("A fetcher must return a sitefold.Snapshot whose body is bytes.")
        return reply
