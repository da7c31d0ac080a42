"""No argument is accepted and then ignored."""

import asyncio

import pytest

import sitefold
from tests.support.builds import build, corpus, hub
from tests.support.retrieval import client, failure, fetch
from tests.support.site import Reply, page, text


async def crawl(url, **options):
    async with client(**options) as one:
        return [crawled async for crawled in one.crawl(url)]


async def build_with_client(url, **options):
    async with client() as one:
        return await one.build(url, **options)


@pytest.mark.parametrize(
    "job",
    [
        lambda url, **options: build(url, **options),
        lambda url, **options: asyncio.run(build_with_client(url, **options)),
        lambda url, **options: asyncio.run(crawl(url, **options)),
        lambda url, **options: asyncio.run(sitefold.generate_llms_txt(url, **options)),
    ],
)
def test_allow_private_false_refuses_the_start_and_blames_no_redirect(serve, job):
    site = serve(hub("a"))
    with pytest.raises(sitefold.BuildError, match="private or loopback") as caught:
        job(site.url(), allow_private=False)
    assert "redirect" not in str(caught.value) and not site.requests


async def test_one_build_takes_settings_but_not_those_of_the_connection(serve):
    site = serve(hub("a", "b"))
    assert (await build_with_client(site.url(), limit=2)).pages == 2
    with pytest.raises(sitefold.UsageError, match="give it to Client"):
        await build_with_client(site.url(), timeout=1)


async def test_one_call_can_put_the_guard_back(serve):
    site = serve(hub())
    async with client(allow_private=True) as one:
        error = await failure(one.fetch(site.url(), allow_private=False))
    assert error.reason is sitefold.Reason.PRIVATE_ADDRESS and not site.requests


@pytest.mark.parametrize(
    ("job", "option"),
    [
        (sitefold.fetch, {"exclude": "private"}),
        (sitefold.fetch, {"output": "page.md"}),
        (sitefold.build, {"ai_resolver": print}),
        (lambda url, **options: client().crawl(url, **options), {"base_url": "https://m.example/"}),
    ],
)
def test_an_argument_that_would_do_nothing_is_refused(serve, job, option):
    site = serve(hub())
    with pytest.raises(sitefold.UsageError, match=f"{next(iter(option))} has no effect"):
        job(site.url(), **option)


@pytest.mark.parametrize("in_header", [True, False])
async def test_ai_use_no_refuses_the_default_purpose(serve, in_header):
    routes = {"/": page("Home"), "/robots.txt": text("User-agent: *\nContent-Usage: ai-use=n")}
    if in_header:
        routes = {"/": Reply(page("Home"), headers={"Content-Usage": "ai-use=n"})}
    site = serve(routes)
    assert (await failure(fetch(site.url()))).reason is sitefold.Reason.PURPOSE_REFUSED
    assert (await fetch(site.url(), purpose="search")).document.title == "Home"


@pytest.mark.parametrize(
    ("use", "base_url", "count"),
    [
        ("reference", "https://m.example/", 1),
        ("full", "https://m.example/", 0),
        ("immediate", "", 0),
    ],
)
def test_a_public_mirror_that_goes_beyond_use_gets_one_notice(serve, use, base_url, count):
    rules = text(f"User-agent: *\nContent-Signal: search=yes, use={use}")
    site, notices = serve({**hub("a", "b"), "/robots.txt": rules}), []
    build(site.url(), base_url=base_url, notify=notices.append)
    assert sum("use=" in notice for notice in notices) == count
    assert {r["provenance"]["content_signals"]["use"] for r in corpus().values()} == {use}
