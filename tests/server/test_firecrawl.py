"""Firecrawl's routes, through its own client."""

import threading
import time
from types import SimpleNamespace

import httpx
import pytest
from firecrawl import Firecrawl
from firecrawl.v2.types import PaginationConfig, ParseOptions, ScrapeOptions
from firecrawl.v2.utils import error_handler as errors

from sitefold._server.live import MAX_UPLOAD_BYTES
from tests.support.retrieval import needs_chromium, pdf
from tests.support.searching import listening
from tests.support.site import Reply, Site, page, text

LOGIN = {"Authorization": "Bearer secret"}
BODY = """<p>Grind the beans, then <a href="/docs/water">pour the water</a> slowly.</p>
<p class="tip">Warm the cup before you start, so that the coffee stays hot.</p>"""
HEAD = '<meta name="description" content="How to brew.">'
LINKS = [
    "/docs/water",
    "/docs/beans",
    "/docs/beans?sort=up",
    "/docs/secret",
    "/docs/lost",
    "/blog/",
]


def server(tmp_path_factory, *flags):
    home = tmp_path_factory.mktemp("firecrawl")
    (home / ".env").write_text("MAX_RETRIES=0\n", encoding="utf-8")
    return listening("api", "--port", "0", "--token", "secret", *flags, cwd=home)


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    with server(tmp_path_factory, "--allow-private") as origin:
        yield origin


@pytest.fixture
def client(origin):
    return Firecrawl(api_key="secret", api_url=origin)


@pytest.fixture
def api(origin):
    with httpx.Client(base_url=origin, headers=LOGIN, timeout=60) as api:
        yield api


@pytest.fixture(scope="module")
def site():
    site = Site(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /docs/secret\n"),
            "/docs": page("Coffee", BODY, links=LINKS, head=HEAD),
            "/docs/water": page("Water", links=["/docs/water/hard"]),
            "/docs/water/hard": page("Hard water"),
            "/docs/beans": page("Beans"),
            "/docs/beans?sort=up": page("Sorted beans"),
            "/docs/unlinked": page("Unlinked"),
            "/blog/": page("Blog"),
        }
    )
    entry = f"<url><loc>{site.url('/docs/unlinked')}</loc></url>"
    site.routes["/sitemap.xml"] = text(f"<urlset>{entry}</urlset>", content_type="text/xml")
    yield site
    site.close()


def finished(client, job):
    deadline = time.monotonic() + 60
    while (status := client.get_crawl_status(job.id)).status == "scraping":
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return status


def titles(job):
    return [document.metadata.title for document in job.data]


def test_scrape_gives_each_format_and_the_metadata(client, site):
    got = client.scrape(site.url("/docs"), formats=["markdown", "html", "rawHtml", "links"])
    assert got.markdown.startswith("# Coffee\n\nGrind the beans")
    assert f'<a href="{site.url("/docs/water")}">pour the water</a>' in got.html
    assert "<nav" not in got.html
    assert got.raw_html == site.routes["/docs"]
    assert got.links == [site.url(link) for link in LINKS]
    about = got.metadata
    assert (about.title, about.description, about.status_code) == ("Coffee", "How to brew.", 200)
    assert about.source_url == site.url("/docs")
    assert client.scrape(site.url("/docs"), formats=["links"]).markdown is None


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, ["Grind", "Warm"]),
        ({"only_main_content": False}, ["/blog/", "Grind", "Warm"]),
        ({"include_tags": ["nav", ".tip"]}, ["/blog/", "Warm"]),
        ({"exclude_tags": [".tip"]}, ["Grind"]),
    ],
)
def test_options_choose_the_content(client, site, options, kept):
    markdown = client.scrape(site.url("/docs"), **options).markdown
    assert [word for word in ("/blog/", "Grind", "Warm") if word in markdown] == kept


@needs_chromium
def test_wait_for_lets_scripts_run(client, serve):
    late = "<script>setTimeout(() => late.append('It came late, after a wait.'), 1000)</script>"
    site = serve({"/": page("Home", f'<p>This is there at once.</p><p id="late"></p>{late}')})
    assert "It came late" in client.scrape(site.url(), wait_for=1200).markdown


def test_tags_that_match_nothing_are_reported(client, site):
    assert "matched nothing" in client.scrape(site.url("/docs"), include_tags=["dl"]).warning


@pytest.mark.parametrize(
    ("route", "options", "name"),
    [
        ("scrape", {"formats": ["markdown", {"type": "screenshot"}]}, "screenshot"),
        ("scrape", {"formats": [{"type": "json", "prompt": "Prices"}]}, "json"),
        ("scrape", {"actions": [{"type": "wait", "milliseconds": 1}]}, "actions"),
        ("scrape", {"mobile": True}, "mobile"),
        ("scrape", {"skipTlsVerification": True}, "skipTlsVerification"),
        ("scrape", {"parsers": []}, "parsers"),
        ("scrape", {"parsers": [{"type": "pdf", "maxPages": 1}]}, "parsers"),
        ("scrape", {"onlyMainContnet": False}, "onlyMainContnet"),
        ("scrape", {"includeTags": ["p["]}, "p["),
        ("crawl", {"ignoreRobotsTxt": True}, "ignoreRobotsTxt"),
        ("crawl", {"scrapeOptions": {"proxy": "stealth"}}, "proxy"),
        ("crawl", {"includePaths": ["(a"]}, "includePaths"),
        ("crawl", {"limit": 10_001}, "limit"),
        ("map", {"includeSubdomains": True}, "includeSubdomains"),
    ],
)
def test_what_is_lacked_is_refused_by_name(api, site, route, options, name):
    response = api.post(f"/v2/{route}", json={"url": site.url("/docs"), **options})
    assert (response.status_code, response.json()["success"]) == (400, False)
    assert name in response.json()["error"]


def test_failures_become_the_clients_own_errors(client, origin, site, serve):
    with pytest.raises(errors.WebsiteNotSupportedError, match=r"robots\.txt"):
        client.scrape(site.url("/docs/secret"))
    with pytest.raises(errors.BadRequestError, match="no content"):
        client.scrape(serve({"/": "<html><body></body></html>"}).url())
    with pytest.raises(errors.UnauthorizedError, match="Bearer"):
        Firecrawl(api_key="wrong", api_url=origin).scrape(site.url("/docs"))
    slow = serve({"/": lambda _: time.sleep(2) or page("Late")})
    with pytest.raises(errors.RequestTimeoutError):
        client.scrape(slow.url(), timeout=100)


@pytest.mark.parametrize("route", ["scrape", "map", "crawl", "batch/scrape"])
def test_no_route_takes_a_file_a_folder_or_a_repository(api, route, tmp_path):
    for source in (str(tmp_path), tmp_path.as_uri(), ".", "saved", f"git+{tmp_path.as_uri()}"):
        body = {"urls": [source]} if "batch" in route else {"url": source}
        response = api.post(f"/v2/{route}", json=body)
        assert response.status_code == 400
        assert "not a web address" in response.json()["error"]


def test_no_route_lifts_the_address_guard(tmp_path_factory, serve):
    site = serve({"/": page("Home")})
    with server(tmp_path_factory) as origin:
        client = Firecrawl(api_key="secret", api_url=origin)
        for call in (client.scrape, client.map):
            with pytest.raises(errors.WebsiteNotSupportedError, match="private"):
                call(site.url())
        for job in (client.start_crawl(site.url()), client.start_batch_scrape([site.url()])):
            assert finished(client, job).status == "failed"
            assert client.get_crawl_errors(job.id).errors[0].code == "private_address"
    assert site.requests == []


def test_a_crawl_gives_its_pages_and_its_errors(client, site):
    job = client.start_crawl(site.url("/docs"), scrape_options=ScrapeOptions(formats=["html"]))
    done = finished(client, job)
    assert (done.status, done.completed, done.total) == ("completed", 6, 6)
    assert titles(done) == ["Coffee", "Water", "Beans", "Hard water", "Unlinked", "Sorted beans"]
    assert "all about Water" in done.data[1].html
    problems = client.get_crawl_errors(job.id)
    assert problems.robots_blocked == [site.url("/docs/secret")]
    assert [(one.url, one.code) for one in problems.errors] == [
        (site.url("/docs/lost"), "not_found")
    ]
    assert not client.cancel_crawl(job.id)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"limit": 2}, ["Coffee", "Water"]),
        ({"max_discovery_depth": 1, "ignore_query_parameters": True}, ["Coffee", "Water", "Beans"]),
        ({"include_paths": ["^/docs/water"], "limit": 2}, ["Water", "Hard water"]),
        ({"exclude_paths": ["water", "beans$"], "sitemap": "skip"}, ["Coffee"]),
        ({"include_paths": ["blog"], "crawl_entire_domain": True}, ["Blog"]),
    ],
)
def test_options_bound_a_crawl(client, site, options, expected):
    assert titles(finished(client, client.start_crawl(site.url("/docs"), **options))) == expected


def test_a_crawls_errors_name_the_pages_that_it_left_out(client, serve):
    site = serve({"/": page("Home", links=["/a", "/b", "/n/1/delete"]), "*": page("Twice")})
    job = client.start_crawl(site.url(), sitemap="skip")
    assert finished(client, job).completed == 2
    errors = {one.url: one.code for one in client.get_crawl_errors(job.id).errors}
    assert errors == {site.url("/b"): "duplicate", site.url("/n/1/delete"): "action"}


def test_a_pattern_that_backtracks_does_not_stop_the_server(client, serve):
    site = serve({"/": page("Home", links=["/" + "a" * 80 + "!"]), "*": page("Other")})
    job = client.start_crawl(site.url(), exclude_paths=["^/(a+)+$"], sitemap="skip")
    assert titles(finished(client, job)) == ["Home", "Other"]


def test_map_lists_linked_and_listed_pages(client, site):
    def paths(**options):
        links = client.map(site.url("/docs"), **options).links
        return [link.url.removeprefix(site.url("/docs")) for link in links]

    assert set(paths()) >= {"", "/water", "/water/hard", "/beans", "/unlinked"}
    assert "/secret" not in paths(search="secret")
    assert paths(sitemap="only") == ["/unlinked"]
    assert paths(search="Hard water") == ["/water/hard", "/water"]
    assert paths(limit=2) == ["", "/water"]


def test_a_batch_is_read_in_pages(client, api, serve):
    site = serve({f"/{n}": page(f"Page {n}") for n in range(105)} | {"/broken": Reply("No", 500)})
    urls = [site.url(f"/{n}") for n in range(105)]
    job = client.start_batch_scrape(
        [*urls, site.url("/broken"), "http://no address"],
        ignore_invalid_urls=True,
        skip_tls_verification=False,
        max_age=300_000,
    )
    assert job.invalid_urls == ["http://no address"]
    finished(client, job)
    first = client.get_batch_scrape_status(job.id, PaginationConfig(auto_paginate=False))
    assert (len(first.data), first.completed, first.next) == (105, 105, None)
    assert api.get(job.url, params={"limit": 100}).json()["next"] == f"{job.url}?limit=100&skip=100"
    whole = client.get_batch_scrape_status(job.id)
    assert sorted(document.metadata.source_url for document in whole.data) == sorted(urls)
    assert [one.code for one in client.get_batch_scrape_errors(job.id).errors] == ["server_error"]


def test_cancelling_stops_the_requests_and_keeps_the_pages(client, serve):
    asked, release = threading.Event(), threading.Event()

    def hold(_):
        asked.set()
        return release.wait(30) and page("Held")

    held = {f"/{n}": hold for n in range(50)}
    site = serve({"/": page("Home", links=held)} | held)
    job = client.start_crawl(site.url())
    assert asked.wait(30)
    assert client.cancel_crawl(job.id)
    release.set()
    time.sleep(0.3)
    done = client.get_crawl_status(job.id)
    assert (done.status, titles(done)) == ("cancelled", ["Home"])
    assert len(held.keys() & site.targets()) <= 4


def test_the_first_version_of_the_api_is_answered_too(api, site):
    body = {"url": site.url("/docs"), "limit": 1, "scrapeOptions": {"onlyMainContent": True}}
    assert api.get(api.post("/v1/crawl", json=body).json()["url"]).json()["success"]
    assert api.get("/v2/crawl/unknown").json()["code"] == "unknown_job"


def test_the_first_version_s_own_names_are_understood(client, api, site):
    body = {"url": site.url("/docs"), "allowBackwardLinks": True, "ignoreSitemap": True}
    job = SimpleNamespace(**api.post("/v1/crawl", json=body).json())
    found = titles(finished(client, job))
    assert "Blog" in found and "Unlinked" not in found
    assert client.v1.map_url(site.url("/docs"), sitemap_only=True).links == [
        site.url("/docs/unlinked")
    ]


@pytest.mark.parametrize(("status", "words"), [(404, "Not Found"), (403, "Forbidden")])
def test_a_site_s_refusal_is_a_result_with_its_status(client, serve, status, words):
    document = client.scrape(serve({"/": Reply(page("Sorry"), status)}).url())
    assert (document.metadata.status_code, document.metadata.error) == (status, words)
    assert document.markdown == "" and f"answered {status}" in document.warning


def test_json_is_a_block_of_code(client, serve):
    site = serve({"/": Reply('{"a": "```"}', content_type="application/json")})
    assert client.scrape(site.url()).markdown == '````json\n{"a": "```"}\n````\n'


def test_open_graph_tags_are_metadata(client, serve):
    tags = {"title": "Beans", "site_name": "Café", "image": "https://example.com/a.png"}
    head = "".join(f'<meta property="og:{name}" content="{v}">' for name, v in tags.items())
    metadata = client.scrape(serve({"/": page("Home", head=head)}).url()).metadata
    assert (metadata.og_title, metadata.og_site_name, metadata.og_image) == tuple(tags.values())


def test_a_crawl_of_only_the_sitemap_follows_no_link(client, site):
    before = len(site.requests)
    job = client.start_crawl(site.url("/docs"), sitemap="only")
    assert sorted(titles(finished(client, job))) == ["Coffee", "Unlinked"]
    assert "/docs/water" not in site.targets()[before:]


def test_an_upload_is_parsed(client):
    document = client.parse(
        pdf([(24, "Firing"), (11, "Fire it to 900 degrees.")]), filename="a.pdf"
    )
    assert (
        "Fire it to 900 degrees." in document.markdown and document.metadata.source_url == "a.pdf"
    )
    options = ParseOptions(exclude_tags=[".tip"])
    html = client.parse(page("Coffee", BODY).encode(), filename="b.html", options=options)
    assert "Grind the beans" in html.markdown and "Warm the cup" not in html.markdown


@pytest.mark.parametrize(
    ("name", "content", "options", "words"),
    [
        ("a.exe", b"MZ\0", "{}", "sitefold reads"),
        ("a.md", b"# A", '{"mobile": true}', "mobile"),
        ("a.md", b"# A", "{", "JSON"),
        ("a.txt", b"a" * (MAX_UPLOAD_BYTES + 1), "{}", "larger than"),
    ],
    ids=["type", "option", "syntax", "size"],
)
def test_an_upload_that_cannot_be_read_is_explained(api, name, content, options, words):
    response = api.post("/v2/parse", files={"file": (name, content)}, data={"options": options})
    assert response.status_code == 400 and words in response.json()["error"]
