import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from sitefold._cli.app import run
from tests.support.retrieval import pdf
from tests.support.site import page, text

GUIDE = page("The guide", '<p>Read <a href="b">the rest</a> of it, in *order*.</p>', links=["/x"])


@pytest.fixture
def site(serve):
    rules = "User-agent: *\nDisallow: /secret\nContent-Signal: ai-train=no\nSitemap: /map.xml"
    return serve({"/a": GUIDE, "/robots.txt": text(rules)})


@pytest.fixture
def output(capsys):
    def of(*arguments, code=0):
        assert run(list(arguments)) == code
        return capsys.readouterr()

    return of


def test_formats(site, output):
    command = ("fetch", site.url("/a"), "--allow-private")
    markdown = f"# The guide\n\nRead [the rest]({site.url('/b')}) of it, in \\*order\\*.\n"
    assert output(*command, "--report", "r/a.json") == (markdown, "")
    assert "Read the rest of it, in *order*." in output(*command, "--format", "text").out
    assert output(*command, "--format", "cited").out.endswith(f"Source: <{site.url('/a')}>\n")
    for record in (output(*command, "--json").out, Path("r/a.json").read_bytes()):
        assert json.loads(record)["document"]["title"] == "The guide"


def test_a_failure_prints_nothing_as_a_result(site, output):
    out, err = output("fetch", site.url("/a"), code=1)
    assert (out, "--allow-private" in err) == ("", True)


@pytest.mark.parametrize(
    ("flags", "files"),
    [
        (["--save"], ["output/The-guide.md"]),
        (["--dir", "d", "--save-html"], ["d/The-guide.html", "d/The-guide.md"]),
        (["--output", "x.md"], ["x.md"]),
        (["--output", "new/"], ["new/The-guide.md"]),
        (["--output", "."], ["The-guide.md"]),
        (["--save", "--output", "x", "--dir", "d"], ["d/x.md"]),
    ],
)
def test_saving(site, output, flags, files):
    assert output("scrape", site.url("/a"), "--allow-private", *flags).out == ""
    assert sorted(path.as_posix() for path in Path().rglob("*.*")) == files
    assert Path(files[-1]).read_bytes().startswith(b"# The guide")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.HTML", page("Café").encode("utf-16")),
        ("no-suffix", page("Café").encode()),
        ("a.md", "# Café\r\n\r\nWords.\r\n".encode("utf-8-sig")),
        ("a.pdf", pdf([(24, "Café"), (11, "Some words about it, on one line.")])),
    ],
    ids=["html", "unnamed", "markdown", "pdf"],
)
def test_files(output, name, content):
    Path(name).write_bytes(content)
    assert output("fetch", name).out.startswith("# Café\n\n")


def test_standard_input_with_the_url_that_its_links_resolve_against(output, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(GUIDE.encode())))
    out = output("fetch", "-", "--source-url", "https://docs.example.com/a", "--json").out
    assert json.loads(out)["document"]["links"] == ["https://docs.example.com/b"]


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        ("missing.html", 2, "Cannot read"),
        ("docs/missing", 2, "Cannot read"),
        (".", 2, "is a folder"),
        ("ftp://example.com/", 2, "not a web address"),
        ("empty.html", 1, "no content"),
        ("a.png", 1, "reads HTML"),
    ],
)
def test_bad_input_is_explained(output, source, code, words):
    Path("empty.html").touch()
    Path("a.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    assert words in output("fetch", source, code=code).err


def test_inspect_shows_the_verdict_the_route_and_what_was_dropped(site, output):
    out = output("inspect", site.url("/a"), "--allow-private").out
    for part in ("allowed_implicit", "ai-train=no", "/a.md: not_found", site.url("/map.xml")):
        assert part in out
    assert "/x" in out.partition("Dropped")[2]


def test_inspect_names_the_rule_for_each_link_that_a_crawl_would_leave(serve, output):
    site = serve({"/tags/": page("Tags", links=["/a", "/notes/1/delete"])})
    out = output("inspect", site.url("/tags/"), "--allow-private").out
    assert " ".join(out.partition("Crawl")[2].partition("Kept")[0].split()) == (
        f"kind listing listing put off: {site.url('/tags/')} (/tags/) "
        f"acting-url refused: {site.url('/notes/1/delete')} (its path says delete)"
    )


def test_inspect_shows_the_rule_behind_a_refusal(site, output):
    out = output("inspect", site.url("/secret"), "--allow-private", code=1).out
    assert "disallowed_explicit" in out
    assert "Line 2" in out


def test_fetch_imports_nothing_heavy_that_it_does_not_need(site):
    command = [sys.executable, "-X", "importtime", "-m", "sitefold", "fetch", site.url("/a")]
    done = subprocess.run([*command, "--allow-private"], capture_output=True, text=True, check=True)
    imported = {line.rpartition(" ")[2] for line in done.stderr.splitlines()}
    assert "aiohttp" in imported
    assert not imported & {"playwright", "liteparse", "pydantic_ai", "jinja2", "rich", "sqlite3"}


def test_a_file_url_is_read_and_a_dash_prints(output):
    Path("mon été.html").write_text(GUIDE, encoding="utf-8")
    url = Path("mon été.html").resolve().as_uri()
    assert output("fetch", f"{url}#top", "--output", "-").out.startswith("# The guide\n")


@pytest.mark.parametrize("flag", ["--output", "--report"])
def test_the_source_is_never_overwritten(output, flag):
    Path("a.html").write_text(GUIDE, encoding="utf-8")
    assert "different files" in output("fetch", "a.html", flag, "./a.html", code=2).err
    assert Path("a.html").read_text(encoding="utf-8") == GUIDE
