"""Templates and doubts in whole builds."""

import json
from pathlib import Path

import pytest

from sitefold._cli.app import run
from sitefold._extract.choose import learning
from sitefold._jobs import templates
from sitefold._retrieve.reader import Reader
from tests.support.builds import build, corpus, stamps, undated
from tests.support.selection import templated_page
from tests.support.site import page

PLUG = "Join our course this spring."


def blog(count):
    posts = {f"/{number}": templated_page(number, end=f"<p>{PLUG}</p>") for number in range(count)}
    return {"/": page("Home", links=[f"/{number}" for number in range(12)]), **posts}


def test_a_site_that_grows_and_shrinks_is_always_as_a_clean_build_has_it(serve):
    site = serve({})
    for count in (4, 7, 12, 4):
        site.routes = blog(count)
        build(site.url(), allow_mass_removal=True)
        build(site.url(), f"clean{count}", clean=True)
        assert undated() == undated(f"clean{count}")
        extractor = corpus()[site.url("/1")]["provenance"]["extractor"]
        assert extractor == ("classifier" if count == 4 else "template")


def test_a_rebuild_extracts_again_only_the_page_that_changed(serve, monkeypatch):
    site = serve(blog(12))
    first, before = build(site.url()), stamps()
    extracted, extract = [], templates._apply

    async def noting(context, copy, template):
        extracted.append(copy.url)
        await extract(context, copy, template)

    monkeypatch.setattr(templates, "_apply", noting)
    assert build(site.url()).dropped == first.dropped
    assert (extracted, stamps()) == ([], before)
    site.routes["/3"] = templated_page(3, end=f"<p>It cracked.</p><p>{PLUG}</p>")
    assert build(site.url()).counts["changed"] == 1
    assert extracted == [site.url("/3")]
    assert run(["verify", "dist"]) == 0


def manual_page(number, before="", inside=""):
    prose = f"<p>Firing {number} takes {number + 2} hours, and the kiln then cools overnight.</p>"
    more = f"<p>Glaze {number} runs if it is thicker than {number + 1} coats on a steep wall.</p>"
    main = f"<h1>Firing {number}</h1>{prose}<h2>Glazes</h2>{more}<pre>kiln fire</pre>{inside}"
    body = f"<div id=wrapper>{before}<main id=content>{main}</main></div>"
    return f"<nav><a href=/>Home</a></nav>{body}<footer>Kilns</footer>"


@pytest.mark.parametrize(
    ("extra", "extractions"),
    [
        ({}, 1),
        ({"inside": f"<p>{PLUG}</p>"}, 2),
        ({"inside": "<h2>Leave a reply</h2>"}, 2),
        ({"inside": "<p><a rel=next href=/1>Next: how to load a kiln</a></p>"}, 2),
        ({"inside": "<ul class=toc><li><a href=#a>Before</a><li><a href=#b>After</a></ul>"}, 2),
        ({"before": "<img src=/logo.png alt=Logo>"}, 2),
    ],
)
def test_a_page_is_extracted_once_if_its_template_would_change_nothing(
    serve, monkeypatch, extra, extractions
):
    pages = {f"/{number}": manual_page(number, **extra) for number in range(12)}
    site = serve({"/": page("Home", links=list(pages)), **pages})
    extracted, derive = [], Reader.derive

    async def noting(reader, snapshots, options):
        extracted.append(snapshots[0].url)
        return await derive(reader, snapshots, options)

    monkeypatch.setattr(Reader, "derive", noting)
    build(site.url())
    assert extracted.count(site.url("/5")) == extractions
    assert run(["verify", "dist"]) == 0
    monkeypatch.setattr(learning, "_cuts_nothing", lambda *_: False)
    build(site.url(), "twice")
    assert undated() == undated("twice")


def test_the_report_and_inspect_show_what_went(serve, capsys):
    site = serve(blog(12))
    report = build(site.url()).to_dict()
    assert report["dropped"] == [{"reason": "on nearly every page", "text": PLUG, "pages": 12}]
    assert run(["inspect", site.url("/1"), "--allow-private"]) == 0
    assert f"on nearly every page {PLUG}" in capsys.readouterr().out.partition("by the build")[2]


def test_doubts_are_counted_and_named_and_fail_a_strict_build(capsys):
    Path("docs").mkdir()
    Path("docs/index.md").write_text("# Kilns\n\nAll about them.\n")
    assert run(["build", "docs", "--strict"]) == 0
    Path("docs/api.md").write_text('# API\n\nIt is small.\n\n--8<-- "absent.md"\n')
    assert run(["build", "docs"]) == 0
    assert run(["build", "docs", "--strict", "--report", "report.json"]) == 3
    assert "1 page may be incomplete:\n  api.md (unread_parts)" in capsys.readouterr().out
    report = json.loads(Path("report.json").read_text())
    assert report["incomplete"] == 1
    assert [entry["warnings"] for entry in report["urls"] if entry["warnings"]] == [
        ["unread_parts"]
    ]


def test_an_ignored_element_stays_out_and_its_links_are_followed(serve):
    ignored = "<div data-markdown-ignore>Rate <a href=/b>this page</a></div>"
    html = f"<main><h1>Kilns<span data-markdown-ignore> beta</span></h1><p>Hot.</p>{ignored}</main>"
    site = serve({"/": html, "/b": page("B")})
    for extractor in ("default", "full", "landmarks"):
        build(site.url(), extractor, extractor=extractor)
        assert corpus(extractor)[site.url()]["text"] == "# Kilns\n\nHot.\n"
        assert site.url("/b") in corpus(extractor)
    Path("a.md").write_text(f"# Kilns\n\n{ignored}\n\nHot.\n")
    assert not any(entry.warnings for entry in build("a.md").urls)
    assert "Rate" not in Path("dist/llms-full.txt").read_text()


def test_an_index_alone_also_names_its_doubts(capsys):
    Path("docs").mkdir()
    Path("docs/api.md").write_text('# API\n\nIt is small.\n\n--8<-- "absent.md"\n')
    assert run(["llms-txt", "docs"]) == 0
    assert "1 page may be incomplete:\n  api.md (unread_parts)" in capsys.readouterr().out
