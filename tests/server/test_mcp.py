import os
import re
import subprocess
import sys

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from sitefold._jobs.library.manuals import Manuals
from sitefold._model.settings import CrawlSettings, PolicySettings, Settings
from sitefold._model.tokens import estimate_tokens
from sitefold._server.mcp_tools import mcp_server
from tests.support.mirrors import SOURCE
from tests.support.searching import call, listening
from tests.support.site import page, text

STEPS = "".join(f"<p>Step {n} is to turn the handle once more.</p>" for n in range(200))
GUIDE = f"""<p>How to run the grinder.</p>
<h2 id="install">1. Install</h2><p>Unpack the grinder.</p><h3>Power</h3><p>Plug it in.</p>
<h2 id="steps">2. Steps</h2>{STEPS}
<h2 id="terms">3. Terms</h2><dl><dt id="burr">burr</dt><dd>A toothed wheel.</dd></dl>"""
GUIDE_URL = f"{SOURCE}guide.html"


@pytest.fixture(scope="module")
def mirrors(tmp_path_factory):
    """Two real builds. The second knows where it is served, so its llms.txt has absolute links."""
    home = tmp_path_factory.mktemp("mcp")
    sites = {
        "coffee": (
            {"index": page("Coffee", links=["guide.html"]), "guide": page("Guide", GUIDE)},
            SOURCE,
            "",
        ),
        "tea": (
            {"index": page("Tea", "<p>Warm the kettle first.</p>")},
            "https://tea.example/",
            "https://mirror.example/tea",
        ),
    }
    for name, (pages, source_url, base_url) in sites.items():
        (home / "html" / name).mkdir(parents=True)
        for stem, html in pages.items():
            (home / "html" / name / f"{stem}.html").write_text(html, encoding="utf-8")
        flags = [
            "--source-url",
            source_url,
            "--base-url",
            base_url,
            "--output",
            name,
            "--extractor",
            "landmarks",
        ]
        command = [sys.executable, "-m", "sitefold", "build", f"html/{name}", *flags]
        subprocess.run(command, cwd=home, env={}, check=True)
    return [home / name for name in sites]


def connect(folders):
    settings = Settings(
        policy=PolicySettings(allow_private=True),
        crawl=CrawlSettings(request_delay_seconds=0, headers=("X-Key: the operator's",)),
    )
    return Client(mcp_server(Manuals(folders), settings, print))


async def read_on(client, tool, **arguments):
    replies = [await call(client, tool, **arguments)]
    while cursor := re.search(r'cursor="(.+)"\.\]$', replies[-1]):
        replies.append(await call(client, tool, **arguments, cursor=cursor[1]))
    return replies


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_stdio(mirrors, serve, mode):
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "sitefold", "mcp", str(mirrors[0])],
        env={"XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"]},
    )
    site = serve({"/": page("Home")})
    async with Client(server, mode=mode) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["search", "read", "outline", "fetch", "libraries"]
        assert all(tool.description and tool.annotations.read_only_hint for tool in tools)
        assert f"Source: {GUIDE_URL}#burr\n" in await call(client, "search", query="burr")
        await call(client, "fetch", url=site.url(), allow_private=True, fails=True)
        refusal = await call(client, "fetch", url=site.url(), fails=True)
    assert "private_address" in refusal
    assert site.requests == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_streamable_http(mirrors, serve, tmp_path, mode):
    site = serve({"/": page("Home")})
    flags = ["--port", "0", "--token", "secret", "--allow-private"]
    with listening("mcp", str(mirrors[0]), *flags, cwd=tmp_path) as origin:
        url = f"{origin}/mcp"
        async with httpx2.AsyncClient(
            headers={"Authorization": "Bearer secret"}, timeout=60
        ) as http:
            async with Client(streamable_http_client(url, http_client=http), mode=mode) as client:
                assert "A toothed wheel." in await call(client, "search", query="burr")
                for _ in range(2):
                    assert "# Home" in await call(client, "fetch", url=site.url())
            wrong = {
                "Authorization": "Bearer guess",
                "Origin": "https://other.example",
                "Host": "other.example",
            }
            statuses = [
                (await http.post(url, json={}, headers=[header])).status_code
                for header in wrong.items()
            ]
    assert statuses == [401, 403, 421]


async def test_read_a_section_by_heading_anchor_or_definition(mirrors):
    install = (
        f"Source: {GUIDE_URL}#install\nLibrary: coffee\n\n"
        "## 1. Install\n\nUnpack the grinder.\n\n### Power\n\nPlug it in."
    )
    async with connect(mirrors) as client:
        assert await call(client, "read", url=f"{GUIDE_URL}#install") == install
        assert await call(client, "read", url=GUIDE_URL, section="#install") == install
        assert await call(client, "read", url="guide.md", section="INSTALL") == install
        assert await call(client, "read", url="docs.example.com/guide.html#burr") == (
            f"Source: {GUIDE_URL}#burr\nLibrary: coffee\n\n**burr**\n\nA toothed wheel."
        )
        assert "2. Steps" in await call(client, "read", url=GUIDE_URL, section="Nope", fails=True)
        assert "fetch" in await call(client, "read", url="../html/tea/index.html", fails=True)


async def test_reading_on_keeps_the_budget_and_loses_nothing(mirrors):
    async with connect(mirrors) as client:
        replies = await read_on(client, "read", url=GUIDE_URL, max_tokens=300)
        await call(client, "read", url=GUIDE_URL, cursor="1-1000-00000000", fails=True)
    assert len(replies) > 5
    assert all(
        estimate_tokens(r) <= 300 and r.startswith(f"Source: {GUIDE_URL}\n") for r in replies
    )
    assert re.findall(r"Step (\d+)", "".join(replies)) == [str(n) for n in range(200)]


async def test_outlines_lead_to_source_urls(mirrors):
    async with connect(mirrors) as client:
        coffee, tea = re.findall(r"\S+llms\.txt", await call(client, "outline"))
        assert f"[Guide]({GUIDE_URL})" in await call(client, "outline", url=coffee)
        assert "(https://tea.example/" in await call(client, "outline", url=tea)
        headings = await call(client, "outline", url=GUIDE_URL)
        await call(client, "outline", url="coffee/../tea/llms.txt", fails=True)
    outer, inner = re.search(
        r"\n  - 1. Install \(#install, about (\d+) tokens\)\n    - Power \(about (\d+) tokens",
        headings,
    ).groups()
    assert int(outer) > int(inner) == estimate_tokens("### Power\n\nPlug it in.\n\n")


async def test_search_covers_every_mirror(mirrors):
    async with connect(mirrors) as client:
        assert "Coffee, Tea" in client.instructions
        assert "https://tea.example/" in await call(client, "search", query="kettle", limit=1)
        assert GUIDE_URL in await call(client, "search", query="grinder", limit=1)


async def test_fetch_obeys_policy_and_reads_on_without_fetching_again(serve):
    robots = text("User-agent: *\nDisallow: /private\n")
    site = serve({"/guide": page("Guide", GUIDE), "/robots.txt": robots})
    async with connect([]) as client:
        replies = await read_on(client, "fetch", url=site.url("/guide#steps"), max_tokens=500)
        assert "robots.txt" in await call(client, "fetch", url=site.url("/private"), fails=True)
    assert replies[-1].startswith(f"Source: {site.url('/guide')}#steps\n")
    assert replies[-1].endswith("Step 199 is to turn the handle once more.")
    assert site.targets().count("/guide") == 1
    assert "/private" not in site.targets()
    assert {request.headers["X-Key"] for request in site.requests} == {None}


@pytest.mark.parametrize(
    ("address", "source"),
    [
        (f"{GUIDE_URL}?highlight=burr", GUIDE_URL),
        (f"{SOURCE}guide.md", GUIDE_URL),
        (f"{SOURCE}guide/", GUIDE_URL),
        (" /guide ", GUIDE_URL),
        ("https://mirror.example/tea/index.md", "https://tea.example/"),
    ],
)
async def test_a_page_is_found_by_the_addresses_that_agents_guess(mirrors, address, source):
    async with connect(mirrors) as client:
        assert (await call(client, "read", url=address)).startswith(f"Source: {source}\n")
        await call(client, "read", url="https://other.example/guide.html", fails=True)


async def test_the_outline_names_no_file_that_cannot_be_read(mirrors):
    async with connect(mirrors[:1]) as client:
        contents = await call(client, "outline", url="llms.txt")
    assert (
        contents.startswith("Library: coffee\n\n# Coffee\n\n> ") and f"]({GUIDE_URL})" in contents
    )
    assert "llms-full.txt" not in contents
