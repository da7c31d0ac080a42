"""The web application behind `sitefold serve`."""

import hashlib
from email.utils import formatdate, parsedate
from mimetypes import guess_type
from pathlib import Path, PurePosixPath

from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from sitefold._model.errors import UsageError
from sitefold._model.mirror_files import INDEX_FILE, MARKDOWN_SITEMAP
from sitefold._model.settings import DeploySettings
from sitefold._model.urls import normalise_url
from sitefold._publish.deploy.negotiation import wants_markdown
from sitefold._publish.deploy.server_rules import MEDIA_TYPES
from sitefold._publish.pages.twin import with_absolute_links
from sitefold._publish.site import LOGO_PATH, STYLE_PATH, SiteInfo, url_path
from sitefold._publish.sitemaps import SITEMAP_NAME, sitemap_files
from sitefold._server.served import ServedBuild, served_build

_VARY = {"Vary": "Accept, User-Agent"}
_REPEATED_IN_304 = ("etag", "cache-control", "vary", "x-robots-tag")


def mirror_app(folder: Path, caching: DeploySettings) -> Starlette:
    def respond(request: Request) -> Response:
        try:
            return _answer(request, served_build(folder), caching)
        except (OSError, UsageError):
            return PlainTextResponse("The mirror cannot be read. Build it again.\n", 503)

    return Starlette(routes=[Route("/{path:path}", respond)])


def _answer(request: Request, build: ServedBuild, caching: DeploySettings) -> Response:
    headers = request.headers
    markdown = wants_markdown(",".join(headers.getlist("accept")), headers.get("user-agent", ""))
    base_url = build.base_url or normalise_url(str(request.base_url)) or "/"
    wanted = build.local_path(request.scope["path"])
    path = build.resolve(wanted, markdown)
    if path is None and build.mirror.file(f"{wanted}/index.html"):
        return RedirectResponse(url_path(PurePosixPath(wanted).name) + "/", 301)
    if path is None or (file := build.mirror.file(path)) is None:
        return _not_found(base_url, markdown or wanted.endswith(".md"))
    if build.base_url or (text := _placed_at(base_url, path, file, build)) is None:
        response: Response = FileResponse(file, stat_result=file.stat())
    else:
        response = Response(text, headers=_validators(text, file))
    _describe(response.headers, path, build, caching)
    if _is_fresh(headers, response.headers):
        kept = {name: value for name, value in response.headers.items() if name in _REPEATED_IN_304}
        return Response(status_code=304, headers=kept)
    return response


def _placed_at(base_url: str, path: str, file: Path, build: ServedBuild) -> str | None:
    """What a file for agents would hold, had the build known the mirror's address."""
    is_twin = path in build.pages and path.endswith(".md")
    if is_twin or path == MARKDOWN_SITEMAP or file.name == INDEX_FILE:
        return with_absolute_links(file.read_bytes().decode(), base_url + url_path(path))
    if path == "robots.txt":
        return f"{file.read_bytes().decode()}\nSitemap: {base_url}sitemap.xml\n"
    if SITEMAP_NAME.fullmatch(path):
        site = SiteInfo(name="", source_url="", base_url=base_url)
        return dict(sitemap_files(set(build.pages.values()), site)).get(path)
    return None


def _validators(text: str, file: Path) -> dict[str, str]:
    return {
        "ETag": f'"{hashlib.sha256(text.encode()).hexdigest()[:32]}"',
        "Last-Modified": formatdate(file.stat().st_mtime, usegmt=True),
    }


def _describe(
    headers: MutableHeaders, path: str, build: ServedBuild, caching: DeploySettings
) -> None:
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
    if (page := build.pages.get(path)) and "://" in page.url:
        headers["Link"] = f'<{page.url}>; rel="canonical"'


def _is_fresh(request: Headers, response: Headers) -> bool:
    if tags := request.get("if-none-match"):
        offered = {tag.strip().removeprefix("W/") for tag in tags.split(",")}
        return bool(offered & {"*", response["etag"]})
    since = parsedate(request.get("if-modified-since", ""))
    modified = parsedate(response["last-modified"])
    return since is not None and modified is not None and modified <= since


def _not_found(base_url: str, markdown: bool) -> Response:
    text = (
        f"# Not found\n\nThe pages of this mirror are listed in [llms.txt]({base_url}llms.txt).\n"
    )
    return Response(text, 404, _VARY, "text/markdown" if markdown else "text/plain")
