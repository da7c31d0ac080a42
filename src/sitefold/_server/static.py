"""The web application behind `sitefold serve`."""

import os
from email.utils import parsedate
from mimetypes import guess_type
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.routing import Route

from sitefold._model.errors import StateError, UsageError
from sitefold._model.mirror_files import INDEX_FILE, MARKDOWN_SITEMAP, NOT_FOUND_PAGE, STYLE_PATH
from sitefold._model.settings import DeploySettings
from sitefold._model.urls import normalise_url
from sitefold._publish.deploy.negotiation import wants_markdown
from sitefold._publish.deploy.server_rules import MEDIA_TYPES
from sitefold._publish.pages.twin import with_absolute_links
from sitefold._publish.root import not_found_markdown
from sitefold._publish.site import LOGO_PATH, SEARCH_PATH, SiteInfo, url_path
from sitefold._publish.sitemaps import SITEMAP_NAME, sitemap_files
from sitefold._server.bodies import STAND_IN, PlaceableCache, file_response, validators
from sitefold._server.served import ServedBuild, served_build
from sitefold._server.view_search import result_rows

_VARY = {"Vary": "Accept, User-Agent"}
_REPEATED_IN_304 = ("ETag", "Cache-Control", "Vary", "X-Robots-Tag")
_PRIVATE = (
    "This mirror was rebuilt with credentials, so its pages may be private. "
    "If they are meant to be public, build or serve it with --public.\n"
)


def mirror_app(folder: Path, caching: DeploySettings, *, public_only: bool) -> Starlette:
    """With `public_only`, nothing is served while the mirror may hold private pages."""
    cache = PlaceableCache()

    def respond(request: Request) -> Response:
        try:
            build = served_build(folder)
            # Before and after the file is opened, since a build may publish at any moment.
            if not (public_only and build.is_private()):
                is_search = build.local_path(request.scope["path"]) == SEARCH_PATH
                response = (
                    _search(folder, build, request.query_params.get("q", ""))
                    if is_search
                    else _answer(request, build, caching, cache)
                )
                if not (public_only and build.is_private()):
                    return response
        except (OSError, UsageError):
            return PlainTextResponse("The mirror cannot be read. Build it again.\n", 503)
        return PlainTextResponse(_PRIVATE, 403)

    return Starlette(routes=[Route("/{path:path}", respond)])


def _search(folder: Path, build: ServedBuild, query: str) -> Response:
    try:
        rows = list(result_rows(folder, build, query))
    except StateError:
        return PlainTextResponse("No search index can be kept. `sitefold search` says why.\n", 503)
    return JSONResponse(rows, headers={"Cache-Control": "no-store", "X-Robots-Tag": "noindex"})


def _answer(
    request: Request, build: ServedBuild, caching: DeploySettings, cache: PlaceableCache
) -> Response:
    asked = request.headers
    markdown = wants_markdown(",".join(asked.getlist("accept")), asked.get("user-agent", ""))
    base_url = build.base_url or quote(normalise_url(str(request.base_url)) or "/", safe=":/[]")
    wanted = build.local_path(request.scope["path"])
    path = build.resolve(wanted, markdown)
    if path is None and build.mirror.file(f"{wanted}/index.html"):
        return RedirectResponse(url_path(PurePosixPath(wanted).name) + "/", 301)
    if path is None or (found := build.mirror.file(path)) is None:
        return _not_found(build, base_url, markdown or wanted.endswith(".md"))
    with found.open("rb", buffering=0) as file:
        status = os.fstat(file.fileno())
        needs_base_url = _needs_base_url(path, build)
        headers = validators(status, path, base_url if needs_base_url else "")
        headers |= _file_headers(path, build, caching)
        if _is_fresh(asked, headers):
            return _not_modified(headers)
        if not needs_base_url:
            return file_response(file, headers, asked)
        key = path, status.st_ino, status.st_mtime_ns, status.st_size, build.stamp
        return cache.get(key, lambda: _with_base_url(path, file, build)).response(base_url, headers)


def _needs_base_url(path: str, build: ServedBuild) -> bool:
    """Whether the file lacks absolute links, which agents need, as the build had no base URL."""
    return not build.base_url and (
        (path.endswith(".md") and build.pages.at_path(path) is not None)
        or path in (MARKDOWN_SITEMAP, "robots.txt")
        or path.rpartition("/")[2] == INDEX_FILE
        or SITEMAP_NAME.fullmatch(path) is not None
    )


def _with_base_url(path: str, file: BinaryIO, build: ServedBuild) -> str:
    """The file as a build would write it with STAND_IN as its base URL."""
    text = file.read().decode(errors="replace")
    if path == "robots.txt":
        return f"{text}\nSitemap: {STAND_IN}sitemap.xml\n"
    if SITEMAP_NAME.fullmatch(path):
        files = sitemap_files(build.pages, SiteInfo(name="", source_url="", base_url=STAND_IN))
        return next((placed for name, placed in files if name == path), text)
    return with_absolute_links(text, STAND_IN + url_path(path))


def _file_headers(path: str, build: ServedBuild, caching: DeploySettings) -> dict[str, str]:
    headers = {}
    if media_type := MEDIA_TYPES.get(path.rpartition(".")[2]):
        headers["Content-Type"] = f"{media_type}; charset=utf-8"
    else:
        headers["Content-Type"] = guess_type(path)[0] or "application/octet-stream"
    is_asset = path in (STYLE_PATH, LOGO_PATH)
    seconds = caching.cache_asset_seconds if is_asset else caching.cache_html_seconds
    headers["Cache-Control"] = f"max-age={seconds}"
    headers["X-Robots-Tag"] = "noindex"
    headers["X-Content-Type-Options"] = "nosniff"
    if path.endswith((".html", ".md")):
        headers.update(_VARY)
    if (page := build.pages.at_path(path)) and "://" in page.url:
        headers["Link"] = f'<{page.url}>; rel="canonical"'
    return headers


def _is_fresh(request: Headers, response: dict[str, str]) -> bool:
    if tags := request.get("if-none-match"):
        offered = {tag.strip().removeprefix("W/") for tag in tags.split(",")}
        return bool(offered & {"*", response["ETag"]})
    since = parsedate(request.get("if-modified-since", ""))
    modified = parsedate(response["Last-Modified"])
    return since is not None and modified is not None and modified <= since


def _not_modified(headers: dict[str, str]) -> Response:
    kept = {name: value for name, value in headers.items() if name in _REPEATED_IN_304}
    return Response(status_code=304, headers=kept)


def _not_found(build: ServedBuild, base_url: str, markdown: bool) -> Response:
    if not markdown and (page := build.mirror.file(NOT_FOUND_PAGE)):
        return HTMLResponse(page.read_bytes(), 404, _VARY)
    media_type = "text/markdown" if markdown else "text/plain"
    return Response(not_found_markdown(base_url), 404, _VARY, media_type)
