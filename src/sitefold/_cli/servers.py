"""`sitefold serve`, `api` and `mcp`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._cli.flags import Config
from sitefold._config.environment import environment, saving_folder
from sitefold._config.loading import load_settings
from sitefold._model.errors import UsageError, require_extra
from sitefold._model.settings import OutputSettings, Settings

if TYPE_CHECKING:
    from sitefold._server.listen import Listener


@Parameter(name="*")
@dataclass(kw_only=True)
class ServerFlags:
    host: str | None = None
    """The address to listen on. Default: 127.0.0.1. Any but loopback needs a token."""
    port: int | None = None
    """The port to listen on. Default: 8000. 0 takes a free one."""
    token: str | None = None
    """What callers must send as a bearer token. Default: API_TOKEN."""
    allow_host: list[str] | None = None
    """A name by which callers reach the server, beside localhost. Repeatable."""
    allow_private: bool | None = None
    """Let every caller fetch from private and loopback addresses."""
    config: Config = None

    def settings(self, **more: float | None) -> Settings:
        return load_settings(self.config, notify=notice, allow_private=self.allow_private, **more)

    def listener(self, web2llm_variables: Mapping[str, str]) -> "Listener":
        from sitefold._server.listen import Listener

        port = web2llm_variables.get("API_PORT", "8000")
        if self.port is None and not port.isdecimal():
            raise UsageError(f"API_PORT is {port!r}: give a number, such as 8000")
        return Listener(
            host=self.host or web2llm_variables.get("API_HOST", "127.0.0.1"),
            port=int(port) if self.port is None else self.port,
            token=self.token or environment().get("API_TOKEN", ""),
            allowed_hosts=tuple(self.allow_host or ()),
        )


def api(
    *,
    flags: ServerFlags | None = None,
    dir: Path | None = None,
    max_pending: int = 256,
    delay: float | None = None,
    timeout: float | None = None,
) -> None:
    """Serve any page as Markdown over HTTP, on Firecrawl's routes and on Web2LLM's.

    Args:
        dir: Where saved pages go. Default: output.
        max_pending: The most URLs being fetched or waiting.
        delay: The least seconds between two requests to a site.
        timeout: The deadline in seconds for one request to a site.
    """
    require_extra("server", "fastapi", "The api command")
    from sitefold._server.listen import serve_http
    from sitefold._server.live import LiveFetcher
    from sitefold._server.rest import rest_app

    flags = flags or ServerFlags()
    listener = flags.listener(environment())
    fetcher = LiveFetcher(flags.settings(delay=delay, timeout=timeout), notice, max_pending)
    app = rest_app(fetcher, (dir or saving_folder()).expanduser(), listener)
    serve_http(app, listener, notice, "/docs")


def mcp(*folders: Path, http: bool = False, flags: ServerFlags | None = None) -> None:
    """Let an agent search and read manuals, and fetch live pages.

    Args:
        folders: Mirrors to serve instead of the library.
        http: Serve streamable HTTP at /mcp instead of stdio. --host and --port imply it.
    """
    require_extra("server", "mcp", "The mcp command")
    from sitefold._jobs.library.manuals import Manuals
    from sitefold._server.listen import serve_http
    from sitefold._server.mcp_tools import mcp_app, mcp_server

    flags = flags or ServerFlags()
    server = mcp_server(Manuals(folders), flags.settings(), notice)
    if not http and flags.host is None and flags.port is None:
        server.run()
        return
    listener = flags.listener({})
    serve_http(mcp_app(server, listener), listener, notice, "/mcp")


def serve(
    folder: Path | None = None,
    /,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allow_host: list[str] | None = None,
    public: bool = False,
    config: Config = None,
) -> None:
    """Serve a mirror: HTML to browsers, Markdown to agents.

    Args:
        folder: The mirror, or the folder of its releases. Default: the output setting.
        host: The address to listen on. With 0.0.0.0, other machines can read the mirror.
        port: The port to listen on. 0 takes a free one.
        allow_host: A host name to answer to, beside localhost and the base URL's. Repeatable.
        public: Let other machines read a mirror that was built with credentials.
    """
    require_extra("server", "uvicorn", "The serve command")
    from sitefold._mirror.mirror import Mirror
    from sitefold._server.listen import Guard, Listener, serve_http
    from sitefold._server.served import served_build
    from sitefold._server.static import mirror_app

    settings = load_settings(config, notify=notice)
    mirror = folder or Path(settings.output.dir or OutputSettings.dir)
    names = (urlsplit(served_build(mirror).base_url).hostname or "", *(allow_host or ()))
    listener = Listener(host=host, port=port, allowed_hosts=names, public=True)
    is_exposed = bool(allow_host) or not listener.is_local
    if public_only := is_exposed and not (public or settings.output.public):
        Mirror.open(mirror).manifest().require_public("other machines could read this mirror")
    app = mirror_app(mirror, settings.deploy, public_only=public_only)
    # On loopback the mirror may be private, so other sites' pages must not reach it.
    serve_http(Guard(app, listener) if listener.is_local else app, listener, notice, "/")
