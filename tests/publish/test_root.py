from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from selectolax.lexbor import LexborHTMLParser

from sitefold._model.errors import UsageError
from sitefold._model.outline import Outline, OutlineNode
from sitefold._model.page import PageEntry, PagePaths
from sitefold._model.settings import DeploySettings, MirrorSettings, Settings
from sitefold._publish.deploy.server_rules import CanonicalRule, canonical_rule
from sitefold._publish.filter_data import FilterFiles
from sitefold._publish.root import is_reserved, root_files
from sitefold._publish.site import site_info
from sitefold._publish.sitemaps import sitemap_files
from tests.support.mirrors import DATE, SOURCE, make_site, whole_files

BASE = "https://llm.example.com/"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="4" /></svg>'


def entry(stem, url=None, date=DATE):
    paths = PagePaths(f"{stem}.html", f"{stem}.md")
    return PageEntry(url or SOURCE + stem, paths, stem, f"About <{stem}>.", date)


def files(site):
    first, second = entry("a"), entry("b/c d", f"{SOURCE}b?x=1&y=2")
    child = OutlineNode("[B] <i>", second.url)
    outline = Outline("Example", "Sum.", (OutlineNode("Start", first.url, (child,)),))
    entries = {first.url: first, second.url: second}
    return whole_files(root_files(outline, entries, site, FilterFiles(is_large=False)))


def texts(xml, tag):
    return [node.text for node in ElementTree.fromstring(xml).iterfind(f".//{{*}}{tag}")]


def site_with(notices, **mirror):
    return site_info(
        Settings(cache=MirrorSettings(**mirror)),
        title="Own\nname",
        source_url=SOURCE,
        usage_lines=(),
        contents_path="index.html",
        language="",
        pages=1,
        notify=notices.append,
    )


def test_every_root_file_is_reserved():
    names = set(files(make_site(logo=SVG, contents_path="contents.html"))) - {"contents.html"}
    assert len(names) == 10
    assert all(is_reserved(name.partition("/")[0]) for name in [*names, "sitemap-2.xml"])
    assert not is_reserved("guide/sitemap.md")


def test_htaccess_can_be_left_out():
    assert ".htaccess" not in files(make_site(deploy=DeploySettings(emit_htaccess=False)))


def test_the_contents_follow_the_outline():
    written = files(make_site())
    tree = LexborHTMLParser(written["index.html"])
    links = [(link.text(), link.attributes["href"]) for link in tree.css(".outline a")]
    assert links == [("Start", "a.html"), ("[B] <i>", "b/c%20d.html")]
    assert tree.css_first(".outline ul small").text() == "About <b/c d>."
    assert written["sitemap.md"].endswith("- [Start](a.md)\n  - [\\[B\\] \\<i>](b/c%20d.md)\n")


def test_robots_txt_repeats_the_sources_signals():
    site = make_site(base_url=BASE, usage_lines=("Content-Signal: ai-train=no",))
    assert files(site)["robots.txt"] == (
        f"User-agent: *\nContent-Signal: ai-train=no\nAllow: /\n\nSitemap: {BASE}sitemap.xml\n"
    )


def test_the_sitemap_lists_views_or_else_the_sources_pages():
    sitemap = files(make_site(base_url=BASE))["sitemap.xml"]
    assert texts(sitemap, "loc") == [f"{BASE}a.html", f"{BASE}b/c%20d.html"]
    assert texts(sitemap, "lastmod") == [DATE, DATE]
    assert texts(files(make_site())["sitemap.xml"], "loc") == [f"{SOURCE}a", f"{SOURCE}b?x=1&y=2"]


def test_sitemaps_split_after_50000_urls():
    entries = [entry(str(number)) for number in range(50_000)]
    site = make_site(base_url=BASE)
    assert list(dict(sitemap_files(entries, site))) == ["sitemap.xml"]
    split = dict(sitemap_files([*entries, entry("z", date="2027-01-01T00:00:00Z")], site))
    assert texts(split["sitemap.xml"], "loc") == [f"{BASE}sitemap-1.xml", f"{BASE}sitemap-2.xml"]
    assert texts(split["sitemap.xml"], "lastmod") == [DATE, "2027-01-01T00:00:00Z"]
    assert split["sitemap-1.xml"].count("<url>") == 50_000
    assert texts(split["sitemap-2.xml"], "loc") == [f"{BASE}z.html"]


def test_the_canonical_rule_fits_most_twins_and_skips_the_rest():
    entries = [
        entry("a"),
        entry("b"),
        entry("c", f"{SOURCE}c.php"),
        entry("d/index", f"{SOURCE}d/"),
    ]
    assert canonical_rule(entries, "index.md") == CanonicalRule(
        "https://docs.example.com", "", "", ("c.md", "sitemap.md")
    )
    irregular = [entry(f"p-{number}", f"{SOURCE}p?{number}") for number in range(201)]
    assert canonical_rule(irregular, "index.md") is None


def test_names_and_the_base_url():
    site = site_with([], base_url="LLM.example.com/docs")
    assert (site.name, site.brand, site.base_url) == ("Own name", "Own name", f"{BASE}docs/")
    assert replace(site, name="N", brand="B", base_url="") == site_with(
        [], site_name="N", brand="B"
    )
    with pytest.raises(UsageError, match="query"):
        site_with([], base_url=f"{BASE}?x=1")


@pytest.mark.parametrize(
    "saved",
    [
        SVG.encode("utf-8-sig"),
        SVG.encode("utf-16"),
        f'\r\n<?xml version="1.0"?>\r\n{SVG}\r\n'.encode(),
        SVG.replace(' xmlns="http://www.w3.org/2000/svg"', "").encode(),
        SVG.replace("<circle", '<script>alert(1)</script><circle onClick="alert(1)"').encode(),
        SVG.replace("<circle", '<foreignObject/><set/><circle href="javascript:alert(1)"').encode(),
    ],
)
def test_a_logo_is_reduced_to_its_drawing(saved):
    Path("logo.svg").write_bytes(saved)
    logo = site_with([], logo="logo.svg").logo
    assert ElementTree.canonicalize(logo) == ElementTree.canonicalize(SVG)


@pytest.mark.parametrize(
    "saved",
    [
        None,
        b"",
        b"\x89PNG\r\n",
        b"<html></html>",
        b'<!DOCTYPE svg [<!ENTITY a SYSTEM "logo.svg">]><svg>&a;</svg>',
        b'<!DOCTYPE svg [<!ENTITY a "%b">]><svg>%b</svg>' % (b"x" * 10_000, b"&a;" * 10_000),
        b"<svg>" + b"<g>" * 2000 + b"</g>" * 2000 + b"</svg>",
        b"<svg>" + b" " * (1 << 20) + b"</svg>",
    ],
    ids=["missing", "empty", "png", "html", "external", "swelling", "deep", "large"],
)
def test_a_bad_logo_gives_a_notice_and_the_wordmark(saved):
    if saved is not None:
        Path("logo.svg").write_bytes(saved)
    notices = []
    site = site_with(notices, logo="logo.svg")
    (notice,) = notices
    assert "logo.svg" in notice
    assert LexborHTMLParser(files(site)["index.html"]).css_first(".brand").text() == "Own name"


def test_a_logo_may_declare_entities_as_illustrator_does():
    Path("logo.svg").write_bytes(b'<!DOCTYPE svg [<!ENTITY c "red">]><svg><g fill="&c;"/></svg>')
    assert '<g fill="red" />' in site_with([], logo="logo.svg").logo
