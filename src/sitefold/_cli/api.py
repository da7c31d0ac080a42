"""`sitefold api`: the REST server."""

from pathlib import Path

from sitefold._cli.console import notice
from sitefold._config.environment import environment, saving_folder
from sitefold._config.loading import load_settings
from sitefold._model.errors import UsageError, require_extra


def api(
    *,
    host: str | None = None,
    port: int | None = None,
    token: str | None = None,
    allow_host: list[str] | None = None,
    dir: Path | None = None,
    max_pending: int = 256,
    allow_private: bool | None = None,
    delay: float | None = None,
    timeout: float | None = None,
    config: Path | None = None,
) -> None:
    """Serve any page as Markdown over HTTP, on Firecrawl's routes and on Web2LLM's.

    Parameters
    ----------
    host
        The address to listen on. Default: API_HOST, or 127.0.0.1. Any but loopback needs a token.
    port
        The port to listen on. Default: API_PORT, or 8000. 0 takes a free one.
    token
        What callers must send as a bearer token. Default: API_TOKEN.
    allow_host
        A name by which callers reach the server, beside localhost. Repeatable.
    dir
        Where saved pages go. Default: OUTPUT_DIR, or output.
    max_pending
        The most URLs being fetched or waiting. Beyond it, callers get 503.
    allow_private
        Let every caller fetch from private and loopback addresses.
    delay
        The least seconds between two requests to a site.
    timeout
        The deadline in seconds for one request to a site.
    config
        The config file. Default: sitefold.yaml.
    """
    require_extra("server", "fastapi", "The api command")
    from sitefold._server.listen import Listener, serve_http
    from sitefold._server.live import LiveFetcher
    from sitefold._server.rest import rest_app

    variables = environment()
    listener = Listener(
        host=host or variables.get("API_HOST", "127.0.0.1"),
        port=_port(variables.get("API_PORT", "8000")) if port is None else port,
        token=token or variables.get("API_TOKEN", ""),
        allowed_hosts=tuple(allow_host or ()),
    )
    settings = load_settings(
        config, notify=notice, allow_private=allow_private, delay=delay, timeout=timeout
    )
    output_dir = (dir or saving_folder()).expanduser()
    app = rest_app(LiveFetcher(settings, notice, max_pending), output_dir, listener)
    serve_http(app, listener, notice, "/docs")


def _port(text: str) -> int:
    if not text.isdecimal():
        raise UsageError(f"API_PORT is {text!r}: give a number, such as 8000")
    return int(text)
