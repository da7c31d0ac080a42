"""Crawls and batches that run in the background, with their pages on disk."""

import asyncio
import logging
import uuid
from bisect import bisect_right
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from sitefold._model.errors import SitefoldError
from sitefold._server.firecrawl.responses import Status
from sitefold._server.problems import RequestError
from sitefold._server.queue import BusyError

LIFETIME_SECONDS = 24 * 3600
MAX_RUNNING = 32
MAX_RUNNING_FOR_A_SITE = 8
MAX_KEPT = 1000
MAX_JOB_BYTES = 1 << 30
MAX_BYTES = 4 << 30

# As in Firecrawl. Some clients never ask for a second reply.
_BYTES_IN_A_REPLY = 10 << 20

Problem = tuple[str, str, str]
"""A URL that gave no page, the reason's code, and a message."""


class Job:
    task: asyncio.Task[None]
    expiry: asyncio.TimerHandle

    def __init__(self, site: str, folder: Path) -> None:
        self.id = str(uuid.uuid4())
        self.site = site
        self.status: Status = "scraping"
        self.error: str | None = None
        self.expected = 0
        self.problems: Callable[[], Iterable[Problem]] = tuple
        self.expires = datetime.now(UTC) + timedelta(seconds=LIFETIME_SECONDS)
        self.file = folder / self.id
        self.file.touch()
        self._ends = [0]
        """Where each page's JSON ends in the file, after the comma that it opens with."""

    @property
    def pages(self) -> int:
        return len(self._ends) - 1

    @property
    def size(self) -> int:
        return self._ends[-1]

    def add(self, page: bytes) -> None:
        if self.size + len(page) > MAX_JOB_BYTES:
            raise SitefoldError(f"The pages pass {MAX_JOB_BYTES:,} bytes. Ask for fewer at a time.")
        with self.file.open("ab") as file:
            self._ends.append(self.size + file.write(b"," + page))

    def read(self, skip: int, most: int | None) -> tuple[bytes, int]:
        """As many pages as fit a reply, with commas between them, and the next page's number."""
        if skip >= self.pages:
            return b"", skip
        start = self._ends[skip]
        fitting = max(skip + 1, bisect_right(self._ends, start + _BYTES_IN_A_REPLY) - 1)
        stop = min(fitting, skip + (most or self.pages))
        with self.file.open("rb") as file:
            file.seek(start + 1)
            return file.read(self._ends[stop] - start - 1), stop

    def cancel(self) -> None:
        if self.status == "scraping":
            self.status = "cancelled"
            self.task.cancel()


class Jobs:
    """They last for a day, or until newer ones need the room, or until the server stops."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with TemporaryDirectory(prefix="sitefold-jobs-") as folder:
            self._folder = Path(folder)
            try:
                yield
            finally:
                for job in list(self._jobs.values()):
                    self._delete(job)
                await asyncio.gather(*self._tasks, return_exceptions=True)

    def start(self, site: str, work: Callable[[Job], Awaitable[None]]) -> Job:
        running = [job.site for job in self._jobs.values() if job.status == "scraping"]
        if len(running) >= MAX_RUNNING or running.count(site) >= MAX_RUNNING_FOR_A_SITE:
            raise BusyError(
                f"At most {MAX_RUNNING} jobs run at once, and {MAX_RUNNING_FOR_A_SITE} for one"
                " site. Wait for one to end, or cancel one."
            )
        self._make_room()
        # A cleaner of temporary files may have taken the folder from a server that was idle.
        self._folder.mkdir(mode=0o700, exist_ok=True)
        job = Job(site, self._folder)
        self._jobs[job.id] = job
        job.expiry = asyncio.get_running_loop().call_later(LIFETIME_SECONDS, self._delete, job)
        job.task = asyncio.create_task(_run(job, work))
        self._tasks.add(job.task)
        job.task.add_done_callback(self._tasks.discard)
        return job

    def find(self, job_id: str) -> Job:
        if job_id not in self._jobs:
            raise RequestError(404, "unknown_job", "No job has this id. It may have expired.")
        return self._jobs[job_id]

    def _make_room(self) -> None:
        size = sum(job.size for job in self._jobs.values())
        for job in [job for job in self._jobs.values() if job.status != "scraping"]:
            if len(self._jobs) < MAX_KEPT and size <= MAX_BYTES:
                return
            size -= job.size
            self._delete(job)

    def _delete(self, job: Job) -> None:
        job.cancel()
        job.expiry.cancel()
        job.file.unlink(missing_ok=True)
        del self._jobs[job.id]


async def _run(job: Job, work: Callable[[Job], Awaitable[None]]) -> None:
    try:
        await work(job)
        job.status = "completed"
    except (SitefoldError, OSError) as error:
        job.status, job.error = "failed", str(error)
    except Exception:
        logging.getLogger("sitefold").exception("Job %s failed.", job.id)
        job.status, job.error = "failed", "An internal error, which the server's log shows."
    finally:
        # Only the list is kept, and not the crawl that it was read from.
        job.problems = list(job.problems()).copy
