"""Ends the work on a request whose caller has hung up."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send


class CancelOnHangUp:
    """ASGI middleware. Once a request's body is read, the next message can only be its end."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        watcher: asyncio.Task[Message] | None = None
        is_answering = False

        async def watch() -> Message:
            message = await receive()
            if not is_answering:
                work.reschedule(0)
            return message

        async def receive_and_watch() -> Message:
            nonlocal watcher
            if watcher:
                return await asyncio.shield(watcher)
            message = await receive()
            if not message.get("more_body"):
                watcher = asyncio.create_task(watch())
            return message

        async def send_and_note(message: Message) -> None:
            nonlocal is_answering
            is_answering = True
            await send(message)

        try:
            async with asyncio.timeout(None) as work:
                await self._app(scope, receive_and_watch, send_and_note)
        except TimeoutError:
            if not work.expired():
                raise
        finally:
            if watcher:
                watcher.cancel()
