"""A folder of HTML as the source."""

from pathlib import Path

import pytest

import sitefold
from tests.support.builds import build, contents, corpus, stamps
from tests.support.prose import prose
from tests.support.site import page
from tests.support.systems import needs_permissions

SERVED_AT = "https://docs.example.com/manual"


def write(files, root="my sité"):
    for name, text in files.items():
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, name).write_text(text, encoding="utf-8")
    return root


def test_every_page_is_published_under_its_source_url():
    root = write(
        {
            "index.html": page("Home", '<p><a href="guide">Guide</a> <a href="faq">FAQ</a></p>'),
            "guide/index.html": page("Guide"),
            "faq.html": page("FAQ"),
            "not linked é (1).HTML": page("Orphan"),
            "404.html": page("404 Not Found", "<p>This page could not be found.</p>"),
        }
    )
    assert build(root, source_url=SERVED_AT).complete
    assert {url.removeprefix(SERVED_AT) for url in corpus()} == {
        *("/", "/guide/", "/faq", "/not%20linked%20%C3%A9%20(1).HTML")
    }
    assert "[Guide](guide/index.md)" in Path("dist/manual/index.md").read_text()
    assert not any(root.encode() in content for content in contents().values())


def test_nothing_outside_the_folder_or_in_its_output_is_read():
    links = ["../secret.html", "%2e%2e/secret.html", "..%2Fsecret.html", "link.html", ".git/a.html"]
    root = write({"index.html": page("Home", links=links), ".git/a.html": page("Secret")})
    Path("secret.html").write_text(page("Secret"))
    Path(root, "link.html").symlink_to("../secret.html")
    output = f"{root}/mirror"
    assert build(root, output, source_url="https://docs.example.com/").pages == 1
    before = stamps(output)
    assert build(root, output, source_url="https://docs.example.com/").pages == 1
    assert stamps(output) == before


def test_an_index_file_is_no_duplicate_of_its_folder():
    root = write({"index.html": page("Home", links=["a/"]), "a/index.html": page("A")})
    assert build(root, source_url=SERVED_AT).skipped == {}


def test_a_folder_needs_no_index_page():
    assert (
        build(write({"a.html": page("A"), "b/c.htm": page("C")}), source_url=SERVED_AT).pages == 2
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [("./missing", "neither a folder nor a URL"), ((), "Name a site")],
)
def test_a_source_that_cannot_be_used_is_explained(source, message):
    write({"index.html": page("Home")})
    with pytest.raises(sitefold.UsageError, match=message):
        build(source)


@needs_permissions
def test_a_folder_that_cannot_be_read_stops_the_build():
    Path("site/locked").mkdir(parents=True, mode=0)
    with pytest.raises(sitefold.BuildError, match=r"Cannot read the folder .*locked"):
        build("site", source_url="https://docs.example.com/")
    Path("site/locked").rmdir()


def test_pages_that_were_cut_down_to_a_line_are_no_outage():
    names = ("ash", "elm", "oak")
    write({f"{name}.md": f"# {name}\n\n{prose(name)}" for name in ("index", *names)}, "docs")
    build("docs")
    write({f"{name}.md": f"# Moved\n\nSee the wiki for {name}." for name in names}, "docs")
    assert build("docs").complete
    assert corpus()["oak.md"]["title"] == "Moved"


def test_a_folder_with_no_index_page_reports_nothing_missing(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.html").write_text("<h1>A</h1><p>Some words.</p>")
    report = build(tmp_path / "docs")
    assert (report.pages, report.skipped) == (1, {})
