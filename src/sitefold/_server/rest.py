"""The REST server's routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from fastapi.security import HTTPBearer
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sitefold._jobs.saving import file_name
from sitefold._model.errors import SitefoldError
from sitefold._model.reasons import Reason
from sitefold._model.version import VERSION
from sitefold._server.firecrawl.jobs import Jobs
from sitefold._server.firecrawl.routes import firecrawl_routes
from sitefold._server.hang_ups import CancelOnHangUp
from sitefold._server.listen import Guard, Listener
from sitefold._server.live import MAX_UPLOAD_BYTES, LiveFetcher
from sitefold._server.problems import FIRECRAWL_PREFIXES, as_request_error, error_responses, problem
from sitefold._server.rest_docs import docs_page
from sitefold._server.rest_models import (
    MAX_REQUEST_BYTES,
    MEANINGS,
    About,
    BatchRequest,
    BatchResult,
    Health,
    Problem,
    SaveResult,
    ScrapeRequest,
    ScrapeResult,
)
from sitefold._server.scraping import Scraper

_OPEN_PATHS = ("/", "/health", "/docs", "/redoc", "/openapi.json")
_ALIASES = {"/api/scrape": "/scrape"} | {
    f"/v1/{name}": f"/v2/{name}" for name in ("scrape", "crawl", "batch")
}
_MARKDOWN = "text/markdown"


def rest_app(live: LiveFetcher, output_dir: Path, listener: Listener) -> ASGIApp:
    jobs = Jobs()

    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        async with live.running(), jobs.running():
            yield

    app = FastAPI(
        title="sitefold",
        summary="Any web page as Markdown, with robots.txt obeyed.",
        version=VERSION,
        docs_url=None,
        redoc_url=None,
        lifespan=running,
    )
    scrape_routes = _scrape_routes(Scraper(live, output_dir))
    # Guard checks the token; this only declares it in the OpenAPI document.
    security = [Depends(HTTPBearer(auto_error=False))] if listener.token else []
    for prefix in ("/scrape", "/api/scrape"):
        app.include_router(scrape_routes, prefix=prefix, dependencies=security)
    for prefix in FIRECRAWL_PREFIXES:
        routes = firecrawl_routes(live, jobs, version=prefix)
        app.include_router(routes, prefix=prefix, dependencies=security)
    _add_information(app)
    _add_error_handlers(app)
    return Guard(CancelOnHangUp(_with_body_limit(app)), listener, _OPEN_PATHS)


def _with_body_limit(app: ASGIApp) -> ASGIApp:
    """Starlette's own limit answers in plain text, which Firecrawl's clients fail to parse."""

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        limit = MAX_UPLOAD_BYTES if scope["path"] == "/v2/parse" else 0
        limit, size = limit + MAX_REQUEST_BYTES, 0
        stated = int(Headers(scope=scope).get("content-length", 0))

        async def counted() -> Message:
            nonlocal size
            message = {} if stated > limit else await receive()
            size += len(message.get("body", b""))
            if max(size, stated) > limit:
                raise HTTPException(413, f"The request is larger than {limit >> 20} MiB. Split it.")
            return message

        return await app(scope, counted, send)

    return limited


def _scrape_routes(scraper: Scraper) -> APIRouter:
    router = APIRouter(responses=error_responses(MEANINGS, Problem))

    @router.post("")
    async def scrape(request: ScrapeRequest) -> ScrapeResult:
        """One page as Markdown."""
        result, _ = await scraper.one(request)
        return result

    @router.post("/save")
    async def save(request: ScrapeRequest) -> SaveResult:
        """Write one page's Markdown into the server's output folder."""
        result, _ = await scraper.one(request.model_copy(update={"save": True}))
        return SaveResult(file_path=result.saved_path, **dict(result))

    @router.post(
        "/download", response_class=Response, responses={200: {"content": {_MARKDOWN: {}}}}
    )
    async def download(request: ScrapeRequest) -> Response:
        """One page's Markdown as a file."""
        result, retrieval = await scraper.one(request)
        name = quote(file_name(retrieval.document, request.filename))
        disposition = f"filename*=utf-8''{name}" if "%" in name else f'filename="{name}"'
        headers = {"Content-Disposition": f"attachment; {disposition}"}
        return Response(result.markdown, headers=headers, media_type=_MARKDOWN)

    @router.post("/multiple", response_model=BatchResult)
    async def multiple(request: BatchRequest) -> Response:
        """Several pages, with a result or an error for each."""
        return StreamingResponse(await scraper.batch(request), media_type="application/json")

    return router


def _add_information(app: FastAPI) -> None:
    @app.get("/")
    async def about() -> About:
        """The server's name and version, and where its documentation is."""
        return About(name="sitefold", version=VERSION, docs="/docs", redoc="/redoc")

    @app.get("/health")
    async def health() -> Health:
        """Answers while the server is up, however full its queue is."""
        return Health(status="ok", version=VERSION)

    @app.get("/docs", include_in_schema=False)
    @app.get("/redoc", include_in_schema=False)
    def docs(request: Request) -> HTMLResponse:
        return HTMLResponse(docs_page(app.openapi(), _ALIASES, str(request.base_url)))


def _add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(SitefoldError)
    async def failed(request: Request, error: SitefoldError) -> JSONResponse:
        failure = as_request_error(error)
        return problem(request.url.path, failure.status, failure.reason, str(failure))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        detail = "; ".join(map(_fault, error.errors()[:10]))
        if isinstance(error.body, bytes):
            detail = "Send JSON, as Content-Type: application/json."
        return problem(request.url.path, 422, "invalid_request", detail)

    @app.exception_handler(HTTPException)
    async def unroutable(request: Request, error: HTTPException) -> JSONResponse:
        status = error.status_code
        detail = "There is no such route. /docs lists them." if status == 404 else error.detail
        reason = Reason.TOO_LARGE if status == 413 else "invalid_request"
        return problem(request.url.path, status, reason, detail, error.headers)


def _fault(error: dict[str, Any]) -> str:
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        message = "There is no such field. /docs lists them"
    elif error["type"] == "string_pattern_mismatch" and error["loc"][-1] == "url":
        message = "Give a URL that starts with http:// or https://"
    return f"{'.'.join(map(str, error['loc']))}: {message}"
