"""Firecrawl's routes."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, File, Form, Query, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from sitefold._model.reasons import Reason
from sitefold._server.firecrawl.jobs import Job, Jobs
from sitefold._server.firecrawl.requests import (
    BatchJobRequest,
    CrawlRequest,
    MapRequest,
    PageRequest,
    ScrapeOptions,
)
from sitefold._server.firecrawl.responses import (
    AddressList,
    Failure,
    JobCancelled,
    JobErrors,
    JobStarted,
    JobStatus,
    MapResult,
    PageResult,
    UrlError,
)
from sitefold._server.firecrawl.work import Work
from sitefold._server.live import LiveFetcher
from sitefold._server.problems import RequestError, error_responses

_MEANINGS = {
    400: "An option is wrong or is one that sitefold lacks, or the URL does not become Markdown.",
    401: "The server has a token, and the request does not.",
    403: "robots.txt, a usage preference or the address guard forbids it.",
    408: "The site did not answer in time.",
    429: "The queue is full, or too many jobs are running.",
    500: "The site could not be reached, which may pass.",
    "4XX": "Any other refusal.",
}


def firecrawl_routes(live: LiveFetcher, jobs: Jobs, *, version: str) -> APIRouter:
    """In the first version of the API, /map gives only addresses and there is no /parse."""
    router, work = APIRouter(responses=error_responses(_MEANINGS, Failure)), Work(live, jobs)

    @router.post("/scrape", response_model_exclude_none=True)
    async def scrape_page(body: PageRequest) -> PageResult:
        """One page, in the formats that are asked for."""
        return PageResult(data=await work.scrape(body))

    async def map_site(body: MapRequest) -> MapResult:
        """The URLs of a site, from its links and sitemaps."""
        return await work.map_site(body)

    async def list_addresses(body: MapRequest) -> AddressList:
        """The URLs of a site, without their titles."""
        found = await work.map_site(body)
        return AddressList(links=[link.url for link in found.links], warning=found.warning)

    async def parse_file(
        file: Annotated[UploadFile, File(description="A document, with its file name.")],
        options: Annotated[str, Form(description="The options of a scrape, as JSON.")] = "{}",
    ) -> PageResult:
        """An uploaded document, in the formats that are asked for."""
        try:
            asked = ScrapeOptions.model_validate_json(options)
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        return PageResult(data=await work.parse(file.file, file.filename or "upload", asked))

    post = partial(router.post, response_model_exclude_none=True)
    if version == "/v1":
        post("/map")(list_addresses)
    else:
        post("/map")(map_site)
        post("/parse")(parse_file)

    @router.post("/crawl", response_model_exclude_none=True)
    async def start_crawl(body: CrawlRequest, request: Request) -> JobStarted:
        """Start a job that reads the pages of a site."""
        job = work.start_crawl(body)
        return JobStarted(id=job.id, url=_url_of(job, request))

    @router.post("/batch/scrape")
    async def start_batch(body: BatchJobRequest, request: Request) -> JobStarted:
        """Start a job that reads a list of pages."""
        job, invalid = work.start_batch(body)
        return JobStarted(id=job.id, url=_url_of(job, request), invalidURLs=invalid)

    for prefix in ("/crawl", "/batch/scrape"):
        router.include_router(_job_routes(jobs), prefix=prefix)
    return router


def _job_routes(jobs: Jobs) -> APIRouter:
    router = APIRouter(responses={404: {"description": "No job has this id.", "model": Failure}})

    @router.get("/{id}", response_model=JobStatus)
    async def status(
        id: str,
        request: Request,
        skip: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int | None, Query(ge=1)] = None,
    ) -> Response:
        """How far a job has come, with its pages so far."""
        job = jobs.find(id)
        pages, after = job.read(skip, limit)
        is_running = job.status == "scraping"
        problems = 0 if is_running else len(list(job.problems()))
        head = JobStatus(
            status=job.status,
            completed=job.pages,
            total=max(job.pages, job.expected, 1) if is_running else job.pages,
            expires_at=f"{job.expires:%Y-%m-%dT%H:%M:%SZ}",
            next=str(request.url.include_query_params(skip=after)) if after < job.pages else None,
            error=job.error,
            warning=f"{problems:,} URLs gave no page: see /errors." if problems else None,
        )
        # The pages are JSON already, and `data` is the last field.
        return Response(head.to_json()[:-2] + pages + b"]}", media_type="application/json")

    @router.get("/{id}/errors")
    async def errors(id: str) -> JobErrors:
        """The URLs of a job that gave no page."""
        result = JobErrors(errors=[], robots_blocked=[])
        for number, (url, code, message) in enumerate(jobs.find(id).problems(), 1):
            if code == Reason.ROBOTS_DISALLOWED:
                result.robots_blocked.append(url)
            else:
                result.errors.append(UrlError(id=str(number), url=url, code=code, error=message))
        return result

    @router.delete("/{id}", responses={409: {"description": "It has ended.", "model": Failure}})
    async def cancel(id: str) -> JobCancelled:
        """Stop a job. The pages that it has stay."""
        job = jobs.find(id)
        job.cancel()
        if job.status != "cancelled":
            raise RequestError(409, "job_ended", f"The job has {job.status} already.")
        return JobCancelled(status=job.status)

    return router


def _url_of(job: Job, request: Request) -> str:
    return str(request.url.replace(path=f"{request.url.path}/{job.id}", query=""))
