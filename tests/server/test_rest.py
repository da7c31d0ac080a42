import asyncio
import hashlib
import json
import re
import threading
from pathlib import Path

import httpx
import pytest
from playwright.async_api import async_playwright, expect

from sitefold._net.chromium import launch
from tests.support.mirrors import free_port
from tests.support.retrieval import needs_chromium
from tests.support.searching import listening
from tests.support.site import Reply, Site, page, text

CONFIG = """
crawl: {headers: ["X-Key: the operator's"], max_body_bytes: 100000, request_delay_seconds: 0}
"""
DOTENV = """
OUTPUT_DIR=saved
REQUEST_TIMEOUT=3
MAX_RETRIES=0
USER_AGENT=tester/1
"""
ARTICLE = page("Café guide", "<p>Grind the beans, then pour the water slowly.</p>", links=["/menu"])


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("rest")


@pytest.fixture(scope="module")
def api(home):
    (home / "sitefold.yaml").write_text(CONFIG, encoding="utf-8")
    port = free_port()
    (home / ".env").write_text(f"API_PORT = {port}{DOTENV}", encoding="utf-8-sig", newline="\r\n")
    with (
        listening("api", "--allow-private", "--max-pending", "100", cwd=home) as origin,
        httpx.Client(base_url=origin, timeout=60, trust_env=False) as client,
    ):
        assert origin == f"http://127.0.0.1:{port}"
        yield client


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A server with a token, and with the address guard as it is by default."""
    with (
        listening(
            "api", "--port", "0", "--token", "secret", cwd=tmp_path_factory.mktemp("guarded")
        ) as origin,
        httpx.Client(base_url=origin, timeout=60, trust_env=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def site():
    site = Site(
        {
            "/": ARTICLE,
            "/robots.txt": text("User-agent: *\nDisallow: /private\n"),
            "/broken": Reply("No", 500),
            "/huge": page("Huge", "<p>word</p>" * 20_000),
            "/picture": Reply(b"\x89PNG\r\n\x1a\n", content_type="image/png"),
            "/slow": lambda _: threading.Event().wait(4) or "late",
        }
    )
    yield site
    site.close()


@pytest.mark.parametrize("route", ["/scrape", "/api/scrape"])
def test_scrape_has_web2llms_fields(api, site, route):
    assert (
        api.post(route, json={"url": site.url()}).json().items()
        >= {
            "url": site.url(),
            "title": "Café guide",
            "markdown": "# Café guide\n\nGrind the beans, then pour the water slowly.\n",
            "saved": False,
            "saved_path": None,
            "success": True,
            "error": None,
            "provenance": None,
        }.items()
    )


@pytest.mark.parametrize("clean", [True, False])
def test_provenance_on_request_matches_the_markdown(api, site, clean):
    result = api.post(
        "/scrape", json={"url": site.url(), "provenance": True, "clean": clean}
    ).json()
    digest = hashlib.sha256(result["markdown"].encode()).hexdigest()
    assert result["provenance"]["provenance"]["markdown_hash"] == f"sha256:{digest}"
    assert result["provenance"]["policy"]["robots"]["verdict"] == "allowed_implicit"
    assert ("/menu" in result["markdown"]) is not clean


def test_the_site_gets_the_user_agent_but_not_the_operators_headers(api, site):
    api.post("/scrape", json={"url": site.url()})
    assert {request.headers["User-Agent"] for request in site.requests} == {"tester/1"}
    assert {request.headers["X-Key"] for request in site.requests} == {None}


def test_one_callers_login_does_not_reach_the_next(api, serve):
    site = serve({"/": Reply(ARTICLE, headers={"Set-Cookie": "session=1"})})
    api.post("/scrape", json={"url": site.url().replace("//", "//ann:secret@")})
    first = next(request.headers for request in site.requests if request.target == "/")
    site.requests.clear()
    api.post("/scrape", json={"url": site.url()})
    second = next(request.headers for request in site.requests if request.target == "/")
    assert first["Authorization"].startswith("Basic ")
    assert (second["Authorization"], second["Cookie"]) == (None, None)


@pytest.mark.parametrize("name", [None, "notes.md", "../../up", "{home}/absolute", "..", "a\0b"])
def test_saved_files_stay_in_the_output_folder(api, site, home, name):
    request = {"url": site.url(), "filename": name and name.format(home=home)}
    saved = home / api.post("/api/scrape/save", json=request).json()["file_path"]
    assert saved.resolve().parent == home / "saved"
    assert saved.read_text(encoding="utf-8").startswith("# Café guide\n")


@pytest.mark.parametrize(
    ("name", "disposition"),
    [(None, "filename*=utf-8''Caf%C3%A9-guide.md"), ('a"\r\nb', 'filename="a-b.md"')],
)
def test_download(api, site, name, disposition):
    response = api.post("/api/scrape/download", json={"url": site.url(), "filename": name})
    assert response.headers["content-type"] == "text/markdown; charset=utf-8"
    assert response.headers["content-disposition"] == f"attachment; {disposition}"
    assert response.text.startswith("# Café guide\n")


@pytest.mark.parametrize(
    ("target", "status", "reason"),
    [
        ("/private", 403, "robots_disallowed"),
        ("/huge", 413, "too_large"),
        ("/picture", 422, "unsupported_type"),
        ("/missing", 502, "not_found"),
        ("/broken", 502, "server_error"),
        ("/slow", 504, "timeout"),
    ],
)
def test_statuses(api, site, target, status, reason):
    response = api.post("/scrape", json={"url": site.url(target)})
    assert (response.status_code, response.json()["reason"]) == (status, reason)
    assert "/private" not in site.targets()


def test_a_site_that_is_down_is_a_bad_gateway(api, serve):
    site = serve({"*": Reply("Down", 503)})
    assert api.post("/scrape", json={"url": site.url()}).status_code == 502


@pytest.mark.parametrize(
    "body",
    [
        b"{}",
        b"[]",
        b"{",
        b'{"url": 1}',
        b'{"url": NaN}',
        b'{"url": "not a url"}',
        b'{"url": "file:///notes.txt"}',
        b'{"url": "\\ud800"}',
        b'{"url": "", "save": "yes"}',
    ],
)
def test_a_wrong_request_is_422(api, body):
    response = api.post("/scrape", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 422
    assert set(response.json()) == {"detail", "reason"}


def test_a_body_sent_as_a_form_is_told_the_content_type(api):
    response = api.post("/scrape", data={"url": ""})
    assert (response.status_code, "application/json" in response.text) == (422, True)


def test_a_batch_that_is_not_text_is_422(api):
    headers = {"Content-Type": "application/json"}
    response = api.post("/scrape/multiple", content=b'{"urls": ["\\ud800"]}', headers=headers)
    assert response.status_code == 422


def test_a_batch_answers_for_every_url_in_order(api, site, home):
    urls = [site.url("/private"), "nonsense", *[site.url()] * 11]
    batch = api.post("/api/scrape/multiple", json={"urls": urls}).json()
    assert (batch["total"], batch["success"]) == (13, 11)
    assert [result["url"] for result in batch["results"]] == urls
    assert [result["status"] for result in batch["results"]] == [403, 422, *[200] * 11]
    assert "robots.txt" in batch["results"][0]["error"]
    assert (home / batch["results"][-1]["saved_path"]).is_file()


def test_too_much_is_413(api):
    assert api.post("/scrape/multiple", json={"urls": [""] * 101}).status_code == 413
    for content in (b"x" * (2 << 20), iter([b"x" * (2 << 20)])):
        response = api.post("/scrape", content=content)
        assert (response.status_code, response.json()["reason"]) == (413, "too_large")
    response = api.post("/v2/parse", files={"file": ("a.txt", b"x" * (34 << 20))})
    assert (response.status_code, response.json()["code"]) == (400, "too_large")


async def test_a_hundred_at_once_succeed_and_the_rest_are_told_to_come_back(api, serve):
    release = threading.Event()
    site = serve({"/held": lambda _: release.wait(30) and ARTICLE})
    limits = httpx.Limits(max_connections=None)
    async with httpx.AsyncClient(base_url=api.base_url, timeout=60, limits=limits) as client:
        posts = [client.post("/scrape", json={"url": site.url(f"/held?{n}")}) for n in range(101)]
        answers = asyncio.as_completed(posts)
        refused = await next(answers)
        health = await client.get("/health")
        release.set()
        assert [(await answer).status_code for answer in answers] == [200] * 100
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "2")
    assert health.json()["status"] == "ok"


def test_a_caller_cannot_lift_the_address_guard(guarded, serve):
    site = serve({"/": ARTICLE})
    login = {"Authorization": "Bearer secret"}
    response = guarded.post("/scrape?allow_private=true", json={"url": site.url()}, headers=login)
    assert (response.status_code, response.json()["reason"]) == (403, "private_address")
    response = guarded.post(
        "/scrape", json={"url": site.url(), "allow_private": True}, headers=login
    )
    assert response.status_code == 422
    assert "allow_private: There is no such field" in response.json()["detail"]
    assert site.requests == []


def test_the_token_is_needed_to_scrape_but_not_for_health(guarded):
    assert guarded.post("/scrape", json={"url": ""}).status_code == 401
    assert guarded.get("/health").status_code == 200
    assert "HTTPBearer" in guarded.get("/openapi.json").json()["components"]["securitySchemes"]


def test_other_hosts_and_origins_are_refused(api):
    assert api.get("/health", headers={"Host": "other.example"}).status_code == 421
    assert api.get("/health", headers={"Origin": str(api.base_url).rstrip("/")}).status_code == 200
    for origin in ("https://other.example", "http://127.0.0.1:1", "null"):
        response = api.options("/scrape", headers={"Origin": origin})
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("name", ["docs", "redoc"])
def test_the_docs_pages_describe_every_route_and_load_nothing(api, name):
    html = api.get(api.get("/").json()[name]).text
    assert all(f" {path}</b>" in html for path in api.get("/openapi.json").json()["paths"])
    assert re.findall(r'(?:src|href)="([^"]*)', html) == ["openapi.json"]


def test_the_schema_tells_the_truth_about_urls_and_errors(api):
    schema = api.get("/openapi.json").json()
    url = schema["components"]["schemas"]["ScrapeRequest"]["properties"]["url"]
    assert re.search(url["pattern"], "https://docs.example.com/")
    assert not re.search(url["pattern"], "000")
    responses = schema["paths"]["/scrape/download"]["post"]["responses"]
    assert list(responses["200"]["content"]) == ["text/markdown"]
    assert list(responses["422"]["content"]) == ["application/json"]


def test_the_example_env_file_starts_a_loopback_server(tmp_path):
    (tmp_path / ".env").write_bytes((Path(__file__).parents[2] / ".env.example").read_bytes())
    with listening("api", "--port", "0", cwd=tmp_path) as origin:
        assert origin.startswith("http://127.0.0.1:")
        assert httpx.post(f"{origin}/scrape", json={"url": ""}, timeout=60).status_code == 422


def test_a_url_without_a_scheme_is_explained_in_words(api):
    response = api.post("/scrape", json={"url": "docs.example.com"})
    assert response.status_code == 422
    assert response.json()["detail"].endswith("starts with http:// or https://")


async def test_a_slow_site_gives_way_and_a_caller_who_hangs_up_leaves_the_queue(api, site, serve):
    asked, release = threading.Event(), threading.Event()
    slow = serve({"/held": lambda _: asked.set() or (release.wait(30) and ARTICLE)})
    batch = {"urls": [slow.url(f"/held?{n}") for n in range(100)], "save": False}
    async with httpx.AsyncClient(base_url=api.base_url, timeout=60) as client:
        waiting = asyncio.create_task(client.post("/scrape/multiple", json=batch))
        assert await asyncio.to_thread(asked.wait, 30)
        assert (await client.post("/scrape", json={"url": site.url()})).status_code == 200
        waiting.cancel()
        await asyncio.wait([waiting])
        # All of the queue is free again only if the first batch has left it.
        batch["urls"] = [slow.url("/picture.exe")] * 100
        async with asyncio.timeout(20):
            # The server learns of the hang-up a moment after it happened.
            while (await client.post("/scrape/multiple", json=batch)).status_code != 200:
                await asyncio.sleep(0.05)
    release.set()
    assert sum(target.startswith("/held?") for target in slow.targets()) <= 8


def test_the_docs_describe_every_field(api):
    schemas = api.get("/openapi.json").json()["components"]["schemas"]
    fields = [field for schema in schemas.values() for field in schema["properties"].items()]
    assert [name for name, field in fields if not field.get("description")] == []
    html = api.get("/docs").text
    assert f"curl {api.base_url}/scrape " in html
    assert re.search(r"<code>url</code></th>\s*<td>string, <b>required", html)
    assert "<code>results[].reason</code>" in html
    assert "Its alias is <code><b>POST /api/scrape/save</b>" in html
    routes = html.partition("<script>")[0].split("<details>")[1:]
    assert all(("No job has this id" in route) == ("{id}" in route) for route in routes)


@needs_chromium
async def test_the_docs_form_shows_a_failure_in_place_of_the_last_success(api, site):
    async with async_playwright() as driver:
        tab = await (await launch(driver.chromium, "", print)).new_page()
        is_up = True

        async def relay(route):
            if not is_up:
                await route.abort()
                return
            sent = route.request
            headers = {"Content-Type": "application/json"}
            reply = api.request(sent.method, sent.url, content=sent.post_data, headers=headers)
            await route.fulfill(content_type=reply.headers["content-type"], body=reply.content)

        await tab.route("**/*", relay)
        await tab.goto(f"{api.base_url}/docs")
        first = tab.locator("details").first
        await first.locator("summary").click()
        await first.locator("textarea").fill(json.dumps({"url": site.url()}))
        await first.locator("button").click()
        await expect(first.locator("pre")).to_contain_text("Grind the beans", timeout=30_000)
        assert '\n  "' in await first.locator("pre").inner_text()
        await tab.set_viewport_size({"width": 320, "height": 640})
        await tab.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
        assert await tab.evaluate("document.documentElement.scrollWidth") == 320
        is_up = False
        await first.locator("button").click()
        await expect(first.locator("pre.failed")).to_contain_text("no answer came", timeout=30_000)
