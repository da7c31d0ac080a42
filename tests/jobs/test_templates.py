"""Templates and doubts in whole builds."""

import json
from pathlib import Path

from sitefold._cli.app import run
from sitefold._jobs import templates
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
    extracted, extract = [], templates._extract_again

    async def noting(context, copy, template):
        extracted.append(copy.url)
        await extract(context, copy, template)

    monkeypatch.setattr(templates, "_extract_again", noting)
    assert build(site.url()).dropped == first.dropped
    assert (extracted, stamps()) == ([], before)
    site.routes["/3"] = templated_page(3, end=f"<p>It cracked.</p><p>{PLUG}</p>")
    assert build(site.url()).counts["changed"] == 1
    assert extracted == [site.url("/3")]
    assert run(["verify", "dist"]) == 0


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
