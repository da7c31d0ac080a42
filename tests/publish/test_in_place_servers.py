"""The lines that `deploy --in-place` adds to an existing site, in real Apache and nginx."""

from itertools import product

import pytest

from sitefold._jobs.deploy import Deployment
from sitefold._model.settings import MirrorSettings, OutputSettings, Settings
from tests.support.mirrors import free_port, request as ask, running
from tests.support.web_servers import apache_with, nginx_with, readable_folder

MARKDOWN = {"Accept": "text/markdown, text/html;q=0.9"}
FILES = (
    *("index.html", "index.md", "a.html", "a.md", "guide/index.html", "guide/index.md"),
    *("about.md", "_markdown/about/team/index.md", "_markdown/2026/post.md", "plain.html"),
    *("é 1%.html", "é 1%.md", "n.var.md", "private/own.md"),
)


def apache(lines, folder, port, prefix):
    """Like WordPress, the site sends what is no file to one page."""
    routing = "RewriteCond %{REQUEST_FILENAME} !-f\nRewriteCond %{REQUEST_FILENAME} !-d\n"
    routing += f"RewriteRule . {prefix}/index.html [L]\n"
    (folder / f"www{prefix}/.htaccess").write_text(lines + routing, encoding="utf-8")
    config = f"""Listen 127.0.0.1:{port}\nDocumentRoot "{folder}/www"\nAddType text/html .html
        <Directory "{folder}/www">\nAllowOverride FileInfo\n</Directory>
        <Directory "{folder}/www{prefix}/private">\nRequire all denied\n</Directory>"""
    return apache_with(config, folder)


def nginx(lines, folder, port, prefix):
    (folder / "mime.types").write_text("types { text/html html; }", encoding="utf-8")
    config = f"""server {{ listen 127.0.0.1:{port}; root "{folder}/www";\n{lines}
        location / {{ try_files $uri $uri/ {prefix}/index.html; }}
        location {prefix}/private/ {{ deny all; }} }}"""
    return nginx_with(config, folder)


@pytest.fixture(scope="module", params=product((apache, nginx), ("", "/notes")))
def get(request):
    (server, prefix), port = request.param, free_port()
    settings = Settings(
        cache=MirrorSettings(base_url=f"https://example.com{prefix}/"),
        output=OutputSettings(in_place=True),
    )
    with readable_folder() as folder:
        for name in FILES:
            (file := folder / f"www{prefix}" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(name, encoding="utf-8")
        deployment = Deployment(
            settings=settings, build_arguments=(), working_folder=folder, user="nobody"
        )
        (lines,) = deployment.files(server.__name__).values()
        with running(server(lines, folder, port, prefix), port, folder):
            yield lambda path, *more: ask(port, prefix + path, *more)


def test_a_page_gives_its_twin_wherever_that_lies(get):
    twins = {
        "index.md": ["/", "/index.html"],
        "a.md": ["/a", "/a.html"],
        "guide/index.md": ["/guide/", "/guide/index.html"],
        "about.md": ["/about/", "/about"],
        "_markdown/about/team/index.md": ["/about/team/", "/about/team"],
        "_markdown/2026/post.md": ["/2026/post"],
        "é 1%.md": ["/%C3%A9%201%25.html"],
        "n.var.md": ["/n.var"],
    }
    for twin, paths in twins.items():
        for path in paths:
            status, headers, text = get(path, MARKDOWN)
            assert (status, text) == (200, twin), path
            assert headers["Content-Type"] == "text/markdown; charset=utf-8"
            assert headers["Vary"] == "Accept"


def test_md_can_be_added_to_any_address(get):
    paths = ("/a.html.md", "/guide.md", "/about/index.md", "/about/team.md")
    twins = ["a.md", "guide/index.md", "about.md", "_markdown/about/team/index.md"]
    assert [get(path).text for path in paths] == twins


def test_the_site_is_otherwise_as_it_was(get):
    browser = {"Accept": "text/html, text/markdown;q=0.5"}
    assert get("/a.html", browser).text == "a.html"
    assert get("/a.html", browser).headers["Vary"] == "Accept"
    assert [get(path).text for path in ("/guide/", "/about/")] == ["guide/index.html", "index.html"]
    others = [get(path, MARKDOWN).text for path in ("/plain.html", "/routed/", "/?p=2")]
    assert others == ["plain.html", "index.html", "index.html"]
    assert {get(path, MARKDOWN).status for path in ("/private/own.md", "/private/own")} == {403}
