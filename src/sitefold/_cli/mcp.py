"""`sitefold mcp`: the MCP server."""

from pathlib import Path

from sitefold._cli.console import notice
from sitefold._config.environment import environment
from sitefold._config.loading import load_settings
from sitefold._model.errors import require_extra


def mcp(
    *folders: Path,
    http: bool = False,
    host: str | None = None,
    port: int | None = None,
    token: str | None = None,
    allow_host: list[str] | None = None,
    allow_private: bool | None = None,
    config: Path | None = None,
) -> None:
    """Let an agent search and read manuals, and fetch live pages.

    Parameters
    ----------
    folders
        Mirrors to serve in place of the library.
    http
        Serve streamable HTTP at /mcp instead of stdio. --host and --port imply it.
    host
        The address to listen on. Default: 127.0.0.1. Any but loopback needs a token.
    port
        The port to listen on. Default: 8000. 0 takes a free one.
    token
        What HTTP clients must send as a bearer token. Default: API_TOKEN.
    allow_host
        A name by which clients reach the server, beside localhost. Repeatable.
    allow_private
        Let every client fetch and add from private and loopback addresses.
    config
        The config file. Default: sitefold.yaml.
    """
    require_extra("server", "mcp", "The mcp command")
    from sitefold._jobs.library.manuals import Manuals
    from sitefold._server.listen import Listener, serve_http
    from sitefold._server.mcp_tools import mcp_app, mcp_server

    settings = load_settings(config, notify=notice, allow_private=allow_private)
    server = mcp_server(Manuals(folders), settings, notice)
    if not http and host is None and port is None:
        server.run()
        return
    listener = Listener(
        host=host or "127.0.0.1",
        port=8000 if port is None else port,
        token=token or environment().get("API_TOKEN", ""),
        allowed_hosts=tuple(allow_host or ()),
    )
    serve_http(mcp_app(server, listener), listener, notice, "/mcp")
