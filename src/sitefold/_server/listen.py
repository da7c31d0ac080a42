"""Who may talk to a server: the loopback, Host, Origin and token rules."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from sitefold._model.errors import SitefoldError, UsageError
from sitefold._model.work import Notify
from sitefold._server.problems import problem

_HOST_HEADER = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?")
_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_TOKEN = re.compile(r"[!-~]*")


@dataclass(frozen=True, kw_only=True)
class Listener:
    """Where a server listens. Unless it is `public`, leaving loopback takes a token."""

    host: str
    port: int
    token: str = field(default="", repr=False)
    allowed_hosts: tuple[str, ...] = ()
    public: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise UsageError(f"{self.port} is not a port: give a number from 0 to 65535")
        if not _TOKEN.fullmatch(self.token):
            raise UsageError("the token cannot be sent in a header: use ASCII without spaces")
        if not (self.token or self.public or self.is_local):
            raise UsageError(
                f"other machines could reach {self.host!r}: set API_TOKEN or --token,"
                " or listen on --host 127.0.0.1"
            )

    @property
    def is_local(self) -> bool:
        address = _address(self.host)
        return self.host.lower() == "localhost" if address is None else address.is_loopback

    def answers_to(self, host_header: str) -> bool:
        """DNS rebinding needs a name, so addresses pass, and only the names that were given."""
        if not (match := _HOST_HEADER.fullmatch(host_header.lower())):
            return False
        host = match["v6"] or match["name"]
        names = ("localhost", self.host, *self.allowed_hosts)
        return _address(host) is not None or host in (name.lower() for name in names)

    def accepts(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        matches = secrets.compare_digest(token.strip().encode(), self.token.encode())
        return not self.token or (scheme.lower() == "bearer" and matches)


class Guard:
    """ASGI middleware that applies a Listener's rules. `open_paths` need no token."""

    def __init__(self, app: ASGIApp, listener: Listener, open_paths: Collection[str] = ()) -> None:
        self._app = app
        self._listener = listener
        self._open_paths = open_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        refuse = partial(problem, scope["path"])
        if not self._listener.answers_to(host):
            return refuse(421, "unknown_host", "Unknown Host: name it with --allow-host.")
        own = (f"http://{host}", f"https://{host}")
        if any(origin.lower() not in own for origin in headers.getlist("origin")):
            return refuse(403, "cross_origin", "Cross-origin requests are not allowed.")
        if scope["path"] in self._open_paths:
            return None
        if not self._listener.accepts(headers.get("authorization", "")):
            return refuse(401, "bad_token", "Send Authorization: Bearer TOKEN.", _CHALLENGE)
        return None


def serve_http(app: ASGIApp, listener: Listener, notify: Notify, path: str) -> None:
    """Serve until interrupted, and say where `path` is. Port 0 takes a free port."""
    family = socket.AF_INET6 if ":" in listener.host else socket.AF_INET
    try:
        bound = socket.create_server((listener.host, listener.port), family=family, backlog=2048)
    except OSError as error:
        raise SitefoldError(
            f"cannot listen on {listener.host} port {listener.port} ({error.strerror}):"
            " choose another --host or --port"
        ) from error
    with bound:
        host = f"[{listener.host}]" if family == socket.AF_INET6 else listener.host
        notify(f"Listening on http://{host}:{bound.getsockname()[1]}{path}")
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            loop="asyncio",
            # With the default of 5 s, busy clients reuse connections that have just been closed.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([bound])


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
