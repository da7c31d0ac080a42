import asyncio
import json

import pytest

from sitefold._server.firecrawl import jobs as limits
from sitefold._server.firecrawl.jobs import Jobs
from sitefold._server.problems import RequestError
from sitefold._server.queue import BusyError


@pytest.fixture
async def jobs():
    async with (jobs := Jobs()).running():
        yield jobs


async def endless(job):
    await asyncio.Event().wait()


async def three_pages(job):
    for letter in "abc":
        job.add(json.dumps(letter * 8).encode())


async def test_one_site_cannot_take_all_the_jobs(jobs, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RUNNING", 3)
    monkeypatch.setattr(limits, "MAX_RUNNING_FOR_A_SITE", 2)
    first, _ = (jobs.start("slow", endless) for _ in range(2))
    with pytest.raises(BusyError):
        jobs.start("slow", endless)
    jobs.start("other", endless)
    with pytest.raises(BusyError):
        jobs.start("third", endless)
    first.cancel()
    assert jobs.start("third", endless).status == "scraping"


async def test_a_job_expires_with_its_file_and_its_work(jobs, monkeypatch):
    monkeypatch.setattr(limits, "LIFETIME_SECONDS", 0.01)
    job = jobs.start("site", endless)
    await asyncio.wait([job.task])
    assert not job.file.exists()
    with pytest.raises(RequestError, match="expired"):
        jobs.find(job.id)


async def test_the_oldest_ended_job_makes_room(jobs, monkeypatch):
    monkeypatch.setattr(limits, "MAX_KEPT", 3)
    started = [jobs.start("site", work) for work in (endless, three_pages, three_pages)]
    await started[-1].task
    jobs.start("site", endless)
    assert [job.file.exists() for job in started] == [True, False, True]


async def test_replies_and_jobs_are_bounded_in_bytes(jobs, monkeypatch):
    monkeypatch.setattr(limits, "_BYTES_IN_A_REPLY", 5)
    monkeypatch.setattr(limits, "MAX_JOB_BYTES", 25)
    job = jobs.start("site", three_pages)
    await job.task
    assert (job.status, job.error) == (
        "failed",
        "The pages pass 25 bytes. Ask for fewer at a time.",
    )
    assert [job.read(skip, None) for skip in range(3)] == [
        (b'"aaaaaaaa"', 1),
        (b'"bbbbbbbb"', 2),
        (b"", 2),
    ]
