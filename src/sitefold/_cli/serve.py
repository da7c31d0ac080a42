"""`sitefold serve`: serve a mirror over HTTP."""

from pathlib import Path
from urllib.parse import urlsplit

from sitefold._cli.console import notice
from sitefold._config.loading import load_settings
from sitefold._mirror.mirror import Mirror
from sitefold._model.errors import require_extra
from sitefold._model.settings import OutputSettings


def serve(
    folder: Path | None = None,
    /,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allow_host: list[str] | None = None,
    public: bool = False,
    config: Path | None = None,
) -> None:
    """Serve a mirror: HTML to browsers, Markdown to agents.

    Parameters
    ----------
    folder
        The mirror, or the folder of its releases. Default: output.dir in the config.
    host
        The address to listen on. With 0.0.0.0, other machines can read the mirror.
    port
        The port to listen on. 0 takes a free one.
    allow_host
        A name that requests may use on loopback, beside localhost and the base URL's. Repeatable.
    public
        Let other machines read a mirror that was built with credentials.
    config
        The config file, for the folder and the cache times. Default: sitefold.yaml.
    """
    require_extra("server", "uvicorn", "The serve command")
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
