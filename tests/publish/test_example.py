"""The example site, built as the README builds it."""

from pathlib import Path
from urllib.parse import urlsplit

import cmarkgfm
import pytest
from selectolax.lexbor import LexborHTMLParser

from sitefold._cli.app import run

EXAMPLE = Path(__file__).parents[2] / "examples" / "site"


@pytest.fixture
def mirror():
    assert run(["build", str(EXAMPLE), "--source-url", "https://docs.example.com/"]) == 0
    return Path("dist")


def links(file):
    text = file.read_text(encoding="utf-8")
    html = text if file.suffix == ".html" else cmarkgfm.markdown_to_html(text)
    nodes = LexborHTMLParser(html).css("[href]:not(.permalink, .skip, nav a)")
    return [link for node in nodes if not (link := urlsplit(node.attributes["href"])).scheme]


def test_every_link_leads_to_a_file_and_an_anchor_of_the_mirror(mirror):
    fragments = 0
    for file in [*mirror.rglob("*.html"), *mirror.rglob("*.md"), mirror / "llms.txt"]:
        for link in links(file):
            folder = mirror if link.path.startswith("/") else file.parent
            target = folder / link.path.lstrip("/") if link.path else file
            assert target.is_file(), (file, link)
            if link.fragment:
                fragments += 1
                assert target.suffix == file.suffix
                view = target.with_suffix(".html").read_text(encoding="utf-8")
                assert f'id="{link.fragment}"' in view
    assert fragments == 14


def test_the_constructs_show_and_the_clutter_does_not(mirror):
    views = "".join(file.read_text(encoding="utf-8") for file in mirror.rglob("*.html"))
    for construct in "<mfrac>", "<table>", "markdown-alert-tip", "language-powershell", "<sup>":
        assert construct in views
    for clutter in "Accept all", "more drizzle", "page helpful", ">Copy<", "¶":
        assert clutter not in views
