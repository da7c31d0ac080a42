import asyncio
import itertools
import tempfile

import pytest

import sitefold
from sitefold._workers.threads import ThreadRunner
from tests.support.site import Reply, page, text


def client(**options):
    return sitefold.Client(runner=ThreadRunner(), max_retries=0, llms="disabled", **options)


def manual(count):
    targets = [f"/{number}.html" for number in range(count)]
    return {"/": page("Home", links=targets)} | {t: page(f"Topic {t[1:-5]}") for t in targets}


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


async def test_pages_come_in_order_and_nothing_is_left_on_disk(serve, temporary):
    site = serve(manual(3))
    async with sitefold.Client() as own_workers:
        pages = [one async for one in own_workers.crawl(site.url())]
    assert [one.title for one in pages] == ["Home", "Topic 0", "Topic 1", "Topic 2"]
    assert pages[1].url == site.url("/0.html")
    assert pages[1].markdown.startswith("# Topic 0\n\nThis page is all about")
    assert pages[1].provenance.robots_verdict == "allowed_implicit"
    assert list(temporary.iterdir()) == []


async def test_a_long_crawl_still_runs_only_a_little_ahead(serve):
    site, taken = serve(manual(300)), 0
    async with client() as shared:
        async for _ in shared.crawl(site.url()):
            if (taken := taken + 1) == 200:
                await asyncio.sleep(0.3)
                break
    assert len(site.requests) < 245


async def test_a_slow_loop_holds_the_crawl_back_and_break_ends_it(serve, temporary):
    site = serve(manual(200))
    async with client() as shared:
        async for one in shared.crawl(site.url()):
            if one.title == "Topic 0":
                await asyncio.sleep(0.3)
                break
        await asyncio.sleep(0.3)
        assert list(temporary.iterdir()) == []
        assert len(site.requests) < 15
        assert (await shared.fetch(site.url(), allow_private=True)).document.title == "Home"


async def test_closing_the_client_ends_a_crawl_that_is_still_held(serve, temporary):
    async with client() as shared:
        pages = aiter(shared.crawl(serve(manual(50)).url()))
        await anext(pages)
    assert list(temporary.iterdir()) == []
    with pytest.raises(sitefold.UsageError, match="closed"):
        await anext(pages)


async def test_each_page_comes_once_and_every_url_has_an_outcome(serve):
    canonical = '<link rel="canonical" href="/a.html">'
    orphan = '<link rel="canonical" href="/gone.html">'
    links = ["/print.html", "/a.html", "/copy.html", "/b.html", "/broken.html", "/private.html"]
    site = serve(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /private"),
            "/": page("Home", links=links),
            "/print.html": page("A", head=canonical),
            "/a.html": page("A"),
            "/copy.html": page("A"),
            "/b.html": page("B", head=orphan),
            "/broken.html": Reply("No", 500),
        }
    )
    notices = []
    async with client(notify=notices.append) as shared:
        crawl = shared.crawl(site.url())
        assert [one.url async for one in crawl] == [*map(site.url, ("/", "/a.html", "/b.html"))]
    assert {url.removeprefix(site.origin): reason for url, _, reason, *_ in crawl.urls} == {
        "/": "published",
        "/a.html": "published",
        "/b.html": "published",
        "/print.html": "duplicate",
        "/copy.html": "duplicate",
        "/gone.html": "not_found",
        "/broken.html": "server_error",
        "/private.html": "robots_disallowed",
    }
    assert [entry.url for entry in crawl.failed] == [site.url("/broken.html")]
    assert "/broken.html (server_error)" in notices[-1]


async def test_settings_hold_for_one_crawl(serve):
    site = serve(manual(5))
    async with client() as shared:
        crawl = shared.crawl(site.url(), limit=3, exclude=["^/0"], delay=0.2)
        assert [one.title async for one in crawl] == ["Home", "Topic 1", "Topic 2"]
        times = [request.time for request in site.requests if request.target.endswith(".html")]
        assert all(later - earlier > 0.1 for earlier, later in itertools.pairwise(times))
        assert len([one async for one in shared.crawl(site.url())]) == 6
        with pytest.raises(sitefold.UsageError, match=r"give it to Client\(\)"):
            shared.crawl(site.url(), robots="ignore")


async def test_a_start_that_gives_nothing_is_an_error(serve, tmp_path):
    site = serve({"/": page("Home", head='<meta name="robots" content="noindex">')})
    async with client() as shared:
        for options, cause in (({"allow_private": False}, "private"), ({}, "noindex")):
            with pytest.raises(sitefold.CrawlError, match=cause):
                await anext(aiter(shared.crawl(site.url(), **options)))
        with pytest.raises(sitefold.UsageError, match="not a web address"):
            shared.crawl(tmp_path.as_uri())
