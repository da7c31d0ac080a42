"""What `sitefold serve` does beyond the rules that it shares with Apache and nginx."""

import sys
from contextlib import closing
from http.client import HTTPConnection
from unittest.mock import Mock

import pytest
from starlette.testclient import TestClient

from sitefold._cli.app import run
from sitefold._mirror.manifest import Manifest
from sitefold._model.settings import DeploySettings
from sitefold._server import static
from tests.support.mirrors import (
    SOURCE,
    free_port,
    make_page,
    make_site,
    request,
    running,
    write_mirror,
)


def release(folder, name, words):
    pages = [make_page("guide/index", f"{words} [A]({SOURCE}a.html)"), make_page("a")]
    write_mirror(folder / "releases" / name, pages, make_site())
    (folder / "next").symlink_to(f"releases/{name}")
    (folder / "next").replace(folder / "current")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    release(folder, "1", "First.")
    return folder


@pytest.fixture(scope="module")
def port(folder):
    port = free_port()
    command = [sys.executable, "-m", "sitefold", "serve", "current", "--port", str(port)]
    with running(command, port, folder):
        yield port


def test_a_mirror_with_no_base_url_links_to_where_it_is_served(port):
    origin = f"http://127.0.0.1:{port}"
    twin = request(port, "/guide.md").text
    assert f'llms_txt: "{origin}/llms.txt"' in twin
    assert f"[A]({origin}/a.md)" in twin
    assert f"({origin}/guide/index.md)" in request(port, "/llms.txt").text
    assert f"<loc>{origin}/a.html</loc>" in request(port, "/sitemap.xml").text
    assert f"Sitemap: {origin}/sitemap.xml" in request(port, "/robots.txt").text
    etag = request(port, "/a.md").headers["ETag"]
    assert request(port, "/a.md", {"If-None-Match": f'"x", W/{etag}'}).status == 304


def test_a_swap_of_releases_is_followed(folder, port):
    assert "First." in request(port, "/guide/").text
    release(folder, "2", "Second.")
    assert "Second." in request(port, "/guide/").text


def test_links_do_not_lead_out_or_to_hidden_files(folder, port):
    for secret in folder / "secret.txt", folder / "current/.secret":
        secret.write_text("secret", encoding="utf-8")
        link = folder / "current/link.txt"
        link.symlink_to(secret)
        assert request(port, "/link.txt").status == 404
        link.unlink()
    for target in f"/{folder}/secret.txt", "/%00", "/" + "x" * 5000, "/%ff", "//example.com/guide":
        assert request(port, target).status == 404


def test_an_agents_404_is_markdown_that_names_the_index(port):
    answer = request(port, "/none", {"Accept": "text/markdown"})
    assert (answer.status, answer.headers.get_content_type()) == (404, "text/markdown")
    assert f"(http://127.0.0.1:{port}/llms.txt)" in answer.text


def test_methods_and_ranges(port):
    head = request(port, "/a.html", method="HEAD")
    assert int(head.headers["Content-Length"]) == len(request(port, "/a.html").text.encode())
    assert request(port, "/a.html", method="POST").status == 405
    assert request(port, "/corpus.jsonl", {"Range": "bytes=0-5"}).text == '{"url"'
    assert request(port, "/corpus.jsonl", {"Range": "bytes=-2"}).text == "}\n"
    assert request(port, "/a.html", {"Range": "bytes=99999-"}).status == 416
    assert request(port, "/a.html", {"Range": "bytes=0-5", "If-Range": '"old"'}).status == 200


def test_a_reply_is_whole_though_its_file_is_replaced_meanwhile(folder, port):
    file, size = folder / "current/large.txt", 8 << 20
    file.write_bytes(b"a" * size)
    with closing(HTTPConnection("127.0.0.1", port)) as client:
        client.request("GET", "/large.txt", headers={"Range": "bytes=1-"})
        reply = client.getresponse()
        (folder / "new").write_bytes(b"b")
        (folder / "new").replace(file)
        assert reply.read() == b"a" * (size - 1)


def test_a_large_twin_is_rewritten_once_for_all_addresses(tmp_path, monkeypatch):
    page = make_page("big", f"[A]({SOURCE}a.html) {'word ' * 20}\n\n" * 5000)
    write_mirror(tmp_path, [page, make_page("a")], make_site())
    rewrite = Mock(wraps=static.with_absolute_links)
    monkeypatch.setattr(static, "with_absolute_links", rewrite)
    client = TestClient(static.mirror_app(tmp_path, DeploySettings(), public_only=False))
    for origin in "http://one.example", "http://another.example":
        reply = client.get(f"{origin}/big.md")
        assert reply.text.count(f"[A]({origin}/a.md)") == 5000
        assert int(reply.headers["Content-Length"]) == len(reply.content)
    assert rewrite.call_count == 1


@pytest.mark.parametrize("manifest", ["manifest.json", ".sitefold-staging/manifest.json"])
def test_a_mirror_that_turns_private_under_an_exposed_server_is_withheld(tmp_path, manifest):
    write_mirror(tmp_path, [make_page("a")], make_site())
    (tmp_path / ".sitefold-staging").mkdir()
    port = free_port()
    command = [sys.executable, "-m", "sitefold", "serve", ".", "--port", str(port)]
    with running([*command, "--allow-host", "llm.example.com"], port, tmp_path):
        for flags, status in ((), 200), (["credentials"], 403), (["credentials", "public"], 200):
            written = Manifest(**dict.fromkeys(flags, True), files={})
            (tmp_path / manifest).write_bytes(b"".join(written.lines()))
            for path in "/a.md", "/corpus.jsonl", "/sitemap.xml":
                assert request(port, path).status == status


def test_on_loopback_a_foreign_host_name_is_refused(port):
    assert request(port, "/a.md", {"Host": "rebound.example.com"}).status == 421
    assert request(port, "/a.md", {"Host": f"localhost:{port}"}).status == 200


def test_a_folder_that_is_no_mirror_is_refused(capsys):
    assert run(["serve", "."]) == 2
    assert "no manifest.json" in capsys.readouterr().err
