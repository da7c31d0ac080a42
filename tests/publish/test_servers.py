"""`sitefold serve`, Apache and nginx, on loopback, must all answer alike."""

import sys
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import pytest

from sitefold._jobs.deploy import Deployment
from sitefold._model.page import PagePaths
from sitefold._model.settings import DeploySettings, MirrorSettings, OutputSettings, Settings
from tests.support.mirrors import (
    SOURCE,
    free_port,
    make_page,
    make_site,
    request,
    running,
    write_mirror,
)
from tests.support.web_servers import apache_with, nginx_with, readable_folder

MARKDOWN = {"Accept": "text/markdown"}
ODD = "caf%C3%A9%20100%25%23"


class Server(NamedTuple):
    port: int
    prefix: str
    index_twin: str

    def get(self, path, headers=None, method="GET"):
        return request(self.port, self.prefix + path, headers, method)


def pages(index_twin):
    def folder_page(name):
        paths = PagePaths(f"{name}/index.html", f"{name}/{index_twin}")
        return make_page(f"{name}/index", url=f"{SOURCE}{name}/", paths=paths)

    return [
        make_page("guide/intro"),
        make_page("v1.2"),
        make_page("numpy.var"),
        make_page("api"),
        make_page("api/calls"),
        make_page("list-page-2", url=f"{SOURCE}list?page=2"),
        make_page("café 100%#", url=f"{SOURCE}{ODD}.html"),
        folder_page("guide"),
    ]


def serve_command(deployment, folder, port):
    return [sys.executable, "-m", "sitefold", "serve", "dist", "--port", str(port)]


def apache_command(deployment, folder, port):
    return apache_with(deployment.files("apache")["apache-vhost.conf"], folder)


def nginx_command(deployment, folder, port):
    return nginx_with(deployment.files("nginx")["nginx.conf"], folder)


@pytest.fixture(
    scope="module",
    params=[
        (command, variant)
        for command in (serve_command, apache_command, nginx_command)
        for variant in ("defaults", "customised")
    ],
    ids=lambda param: f"{param[0].__name__.removesuffix('_command')}-{param[1]}",
)
def server(request):
    """Customised: under a subpath, from a release, with content.md and with no .htaccess."""
    command, variant = request.param
    custom = variant == "customised"
    port = free_port()
    prefix, index_twin = ("/llm/v1", "content.md") if custom else ("", "index.md")
    settings = Settings(
        cache=MirrorSettings(base_url=f"http://127.0.0.1:{port}{prefix}/"),
        deploy=DeploySettings(emit_htaccess=not custom),
        output=OutputSettings(releases=custom, index_twin=index_twin),
    )
    site = make_site(
        base_url=settings.cache.base_url, deploy=settings.deploy, index_twin=index_twin
    )
    with readable_folder() as folder:
        root = folder / ("dist/releases/1" if custom else "dist")
        write_mirror(root, pages(index_twin), site)
        (root / ".env").write_text("secret", encoding="utf-8")
        (folder / "outside.txt").write_text("secret", encoding="utf-8")
        if custom:
            (folder / "dist/current").symlink_to("releases/1")
        deployment = Deployment(
            settings=settings, build_arguments=(), working_folder=folder, user="nobody"
        )
        with running(command(deployment, folder, port), port, folder):
            yield Server(port, prefix, index_twin)


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/", "text/html"),
        ("/guide/intro.html", "text/html"),
        ("/guide/intro.md", "text/markdown"),
        ("/llms.txt", "text/plain"),
        ("/corpus.jsonl", "application/x-ndjson"),
        ("/manifest.json", "application/json"),
        ("/sitemap.xml", "application/xml"),
        ("/mirror.css", "text/css"),
        ("/_contents/0-0.js", "text/javascript"),
    ],
)
def test_files_have_their_type_and_are_not_to_be_indexed(server, path, media_type):
    headers = server.get(path).headers
    assert headers["Content-Type"] == f"{media_type}; charset=utf-8"
    assert headers["X-Robots-Tag"] == "noindex"
    assert headers["Cache-Control"] == f"max-age={86400 if path.endswith('.css') else 3600}"


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("/guide/intro.html", "guide/intro"),
        ("/guide/intro", "guide/intro"),
        ("/guide/intro?utm_source=x", "guide/intro"),
        ("/guide/", "guide/index"),
        ("/guide/index.html", "guide/index"),
        ("/v1.2", "v1.2"),
        ("/numpy.var.html", "numpy.var"),
        (f"/{ODD}", "café 100%#"),
        (f"/{ODD}.html", "café 100%#"),
    ],
)
def test_a_page_comes_as_html_or_as_markdown(server, path, title):
    view, twin = server.get(path), server.get(path, MARKDOWN)
    assert f"<title>{title} · Example</title>" in view.text
    assert f"\n# {title}\n" in twin.text
    assert twin.headers["Content-Type"] == "text/markdown; charset=utf-8"
    assert view.headers["ETag"] != twin.headers["ETag"]
    for answer in view, twin:
        assert {"Accept", "User-Agent"} == set(answer.headers["Vary"].replace(" ", "").split(","))


@pytest.mark.parametrize(
    ("accept", "agent", "media_type"),
    [
        ("text/markdown, text/html, */*", "", "text/markdown"),
        ("text/html, Text/Markdown", "", "text/markdown"),
        ("text/markdown; charset=utf-8; q=1.0, text/html;q=0.7", "", "text/markdown"),
        ("text/html;q=0.5, text/markdown;q=0.9", "", "text/markdown"),
        ("text/markdown;q=0.5, text/html;q=0.5", "", "text/markdown"),
        ("text/markdown;q=0.1, text/html;q=0", "", "text/markdown"),
        ("text/markdown;q=0.5, text/html;q=0.9", "", "text/html"),
        ("text/markdown;q=0.9, text/html", "", "text/html"),
        ("text/markdown;q=0", "ClaudeBot/1.0", "text/html"),
        ("text/markdown; q=0.000, */*", "", "text/html"),
        ("text/html,application/xhtml+xml,*/*;q=0.8", "Mozilla/5.0", "text/html"),
        ("*/*", "curl/8.0", "text/html"),
        ("*/*", "Mozilla/5.0 (compatible; GPTBot/1.2)", "text/markdown"),
        ("text/html", "Mozilla/5.0 (compatible; GPTBot/1.2)", "text/html"),
    ],
)
def test_negotiation(server, accept, agent, media_type):
    answer = server.get("/guide/intro.html", {"Accept": accept, "User-Agent": agent})
    assert answer.headers.get_content_type() == media_type


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("/guide/intro.html.md", "guide/intro"),
        ("/guide.md", "guide/index"),
        ("/guide/index.md", "guide/index"),
        ("/guide/index.html.md", "guide/index"),
        ("/api.md", "api"),
        (f"/{ODD}.md", "café 100%#"),
    ],
)
def test_every_spelling_of_a_twin_is_served(server, path, title):
    assert f"\n# {title}\n" in server.get(path).text


def test_the_contents_page_has_a_markdown_form(server):
    for answer in server.get("/", MARKDOWN), server.get("/index.md"):
        assert answer.text.startswith("# Example: all pages")
        assert answer.headers["Link"] is None


def test_only_pages_are_negotiated(server):
    assert server.get("/llms.txt", MARKDOWN).headers.get_content_type() == "text/plain"


def test_a_twin_names_its_source_and_never_a_wrong_one(server):
    def link(path, headers=None):
        return server.get(path, headers).headers["Link"]

    assert link("/guide/intro.md") == f'<{SOURCE}guide/intro.html>; rel="canonical"'
    assert link("/guide/intro", MARKDOWN) == link("/guide/intro.md")
    assert link(f"/guide/{server.index_twin}") == f'<{SOURCE}guide/>; rel="canonical"'
    assert link("/list-page-2.md") in (None, f'<{SOURCE}list?page=2>; rel="canonical"')


def test_a_folder_gets_its_slash(server):
    answer = server.get("/guide")
    assert answer.status == 301
    origin = f"http://127.0.0.1:{server.port}{server.prefix}"
    assert urljoin(f"{origin}/guide", answer.headers["Location"]) == f"{origin}/guide/"


def test_a_page_beside_a_folder_of_its_name(server):
    answer = server.get("/api", MARKDOWN)
    if answer.status == 302:
        answer = request(server.port, urlsplit(answer.headers["Location"]).path, MARKDOWN)
    assert "\n# api\n" in answer.text


def test_validators_spare_the_body(server):
    first = server.get("/guide/intro", MARKDOWN).headers
    for name, value in (
        ("If-None-Match", first["ETag"]),
        ("If-Modified-Since", first["Last-Modified"]),
    ):
        assert server.get("/guide/intro", MARKDOWN | {name: value}).status == 304
    assert server.get("/guide/intro", {"If-None-Match": first["ETag"]}).status == 200


@pytest.mark.parametrize("headers", [None, MARKDOWN], ids=["html", "markdown"])
@pytest.mark.parametrize(
    "path",
    ["/none", "/none.md", "/none/", "/v1.2/none", "/guide/intro.html/none", "/guide/none.html"],
)
def test_a_missing_page_is_a_404_that_leads_back(server, path, headers):
    answer = server.get(path, headers)
    if headers or path.endswith(".md"):
        kind, link = "text/markdown", f"(http://127.0.0.1:{server.port}{server.prefix}/llms.txt)"
    else:
        kind, link = "text/html", f'href="{server.prefix}/index.html"'
    assert (answer.status, answer.headers.get_content_type()) == (404, kind)
    assert link in answer.text


@pytest.mark.parametrize(
    "path", ["/.env", "/%2eenv", "/.htaccess", "/../outside.txt", "/%2e%2e/outside.txt", "/api/"]
)
def test_nothing_hidden_outside_or_listed(server, path):
    assert server.get(path).status in (400, 403, 404)


def test_htaccess_works_in_any_folder_without_a_base_url():
    port = free_port()
    settings = Settings(cache=MirrorSettings(base_url=f"http://127.0.0.1:{port}/"))
    with readable_folder() as folder:
        write_mirror(folder / "dist/any/where", pages("index.md"), make_site())
        deployment = Deployment(
            settings=settings, build_arguments=(), working_folder=folder, user="nobody"
        )
        with running(apache_command(deployment, folder, port), port, folder):
            assert "\n# guide/intro\n" in request(port, "/any/where/guide/intro", MARKDOWN).text
            moved = request(port, "/any/where/guide.md").headers["Location"]
            assert moved == f"http://127.0.0.1:{port}/any/where/guide/index.md"
            assert "<h1>Not found" in request(port, "/any/where/guide/none").text
