"""The REST server's routes."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from sitefold._jobs.saving import file_name
from sitefold._model.version import VERSION
from sitefold._server.listen import Guard, Listener, problem
from sitefold._server.live import BusyError, LiveFetcher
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
from sitefold._server.scraping import RequestError, Scraper

_OPEN_PATHS = ("/", "/health", "/docs", "/redoc", "/openapi.json")
_RETRY_AFTER = {"Retry-After": "2"}
_MARKDOWN = "text/markdown"


def rest_app(live: LiveFetcher, output_dir: Path, listener: Listener) -> ASGIApp:
    app = FastAPI(
        title="sitefold",
        summary="Any web page as Markdown, with robots.txt obeyed.",
        version=VERSION,
        docs_url=None,
        redoc_url=None,
        max_body_size=MAX_REQUEST_BYTES,
        lifespan=lambda _: live.running(),
    )
    scrape_routes = _scrape_routes(Scraper(live, output_dir))
    # Guard checks the token; this only declares it in the OpenAPI document.
    security = [Depends(HTTPBearer(auto_error=False))] if listener.token else []
    for prefix in ("/scrape", "/api/scrape"):
        app.include_router(scrape_routes, prefix=prefix, dependencies=security)
    _add_information(app)
    _add_error_handlers(app)
    return Guard(app, listener, _OPEN_PATHS)


def _scrape_routes(scraper: Scraper) -> APIRouter:
    router = APIRouter(responses=_problem_responses())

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

    @router.post("/multiple")
    async def multiple(request: BatchRequest) -> BatchResult:
        """Several pages, with a result or an error for each."""
        return await scraper.batch(request)

    return router


def _problem_responses() -> dict[int | str, dict[str, Any]]:
    responses: dict[int | str, dict[str, Any]] = {
        status: {"description": meaning, "model": Problem} for status, meaning in MEANINGS.items()
    }
    responses[413]["content"] = {"text/plain": {}}
    return responses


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
    def docs() -> HTMLResponse:
        return HTMLResponse(docs_page(app.openapi()))


def _add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(RequestError)
    async def refused(_: Request, error: RequestError) -> JSONResponse:
        return problem(error.status, error.reason, str(error))

    @app.exception_handler(BusyError)
    async def busy(_: Request, error: BusyError) -> JSONResponse:
        return problem(503, "busy", str(error), _RETRY_AFTER)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        if isinstance(error.body, bytes):
            return problem(422, "invalid_request", "Send JSON, as Content-Type: application/json.")
        return problem(422, "invalid_request", "; ".join(map(_fault, error.errors()[:10])))

    @app.exception_handler(HTTPException)
    async def unroutable(_: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, "invalid_request", error.detail, error.headers)


def _fault(error: dict[str, Any]) -> str:
    lacks_scheme = error["type"] == "string_pattern_mismatch" and error["loc"][-1] == "url"
    message = "Give a URL that starts with http:// or https://" if lacks_scheme else error["msg"]
    return f"{'.'.join(map(str, error['loc']))}: {message}"
