"""A site's Markdown is used only when it is as good as its page, and is never our own output."""

from pathlib import Path

import pytest

from tests.support.builds import build, contents, corpus, published, undated
from tests.support.prose import paragraph
from tests.support.retrieval import fetch, markdown
from tests.support.site import Reply, page, text

PROSE = "A kiln is packed from the bottom shelf up, with a finger of air between the pots."
HTML = page(
    "Firing",
    f"<p>{PROSE}</p><ol><li>Do not open it above 200 degrees.</li><li>Wait.</li></ol>"
    '<div class="admonition note"><p class="admonition-title">Note</p><p>It is slow.</p></div>'
    "<pre><code>kiln fire --cone {{ cone }}</code></pre>"
    '<p><a href="/edit">Improve this page for everyone</a></p>',
)
GOOD = (
    f"# Firing\n\n{PROSE.replace(', ', ',' + chr(10))}\n\n1. Do *not* open it above 200 degrees.\n"
    "1. Wait.\n\n> It is slow.\n\n```sh\nkiln fire --cone {{ cone }}\n```\n"
)
WORSE = {
    "hollow": "# Firing\n\n<FiringGuide />\n",
    "partial": GOOD.replace("1. Do *not* open it above 200 degrees.", "<Safety />"),
    "variable": GOOD.replace("200", "{{ limit }}"),
    "container": GOOD.replace("> It is slow.", "::: tip\nIt is slow.\n:::"),
    "include": GOOD.replace(PROSE[:6], "<!--@include: ./packing.md-->"),
}
STALE = {
    "figure": GOOD.replace("200", "300"),
    "sign": GOOD.replace("200", "-200"),
    "word": GOOD.replace(" *not*", ""),
    "code": GOOD.replace("--cone", "--heat"),
}


@pytest.mark.parametrize("kind", ["good", *WORSE, *STALE])
def test_a_build_compares_the_markdown_with_its_page(serve, kind):
    site = serve({"/": HTML, "/index.md": markdown((WORSE | STALE).get(kind, GOOD))})
    build(site.url())
    (record,) = corpus().values()
    assert (record["provenance"]["selected_by"] == "markdown_twin") is (kind == "good")
    assert "above 200 degrees" in record["text"] and ":::" not in record["text"]


@pytest.mark.parametrize("kind", ["good", *WORSE])
async def test_a_fetch_asks_for_the_html_only_when_the_markdown_is_doubtful(serve, kind):
    own = markdown(WORSE.get(kind, GOOD))
    site = serve({"/a": lambda request: own if "markdown" in request.headers["Accept"] else HTML})
    retrieval = await fetch(site.url("/a"))
    assert (retrieval.selected_source.selected_by == "direct") is (kind != "good")
    assert "above 200 degrees" in retrieval.document.markdown
    assert (site.targets().count("/a") == 1) is (kind == "good")


TAB = "On Windows, unpack the archive into any folder."
CHART = '<p><img alt="Chart" src="/assets/chart-3f9a.webp"></p>'


HIDDEN = f'<p style="display:none">{TAB}</p>'
TODAY, LAST_YEAR = "Thu, 31 Dec 2026 10:00:00 GMT", "Wed, 31 Dec 2025 10:00:00 GMT"


@pytest.mark.parametrize(
    ("html", "own", "modified", "is_used"),
    [
        (CHART, "", TODAY, False),
        (CHART, "![Chart](./chart.png)", TODAY, True),
        (CHART, '<img src="chart.png" alt="Chart">', TODAY, True),
        ("", TAB, TODAY, True),
        ("", TAB, "soon", True),
        ("", TAB, LAST_YEAR, False),
        ("", "", LAST_YEAR, True),
        (HIDDEN, TAB, TODAY, False),
        (HIDDEN, "> ## Documentation index\n> Every page is in [llms.txt](/llms.txt).", "", True),
    ],
)
async def test_markdown_needs_the_images_and_no_hidden_or_deleted_text(
    serve, html, own, modified, is_used
):
    twin = markdown(f"# Firing\n\n{PROSE}\n\n{own}\n", **{"Last-Modified": modified})
    reply = Reply(page("Firing", f"<p>{PROSE}</p>{html}"), headers={"Last-Modified": TODAY})
    site = serve({"/a": reply, "/a.md": twin})
    selected_by = (await fetch(site.url("/a"))).selected_source.selected_by
    assert (selected_by == "markdown_twin") is is_used


async def test_a_short_page_or_one_about_templates_keeps_its_markdown(serve):
    own = markdown("# Tags\n\nWrite {{ name }} for a value.\n")
    html = page("Tags", "<p>Write {{ name }} for a value.</p>")
    site = serve({"/a": lambda request: own if "markdown" in request.headers["Accept"] else html})
    assert (await fetch(site.url("/a"))).selected_source.selected_by == "content_negotiation"


async def test_force_takes_the_markdown_as_it_is(serve):
    site = serve({"/a": HTML, "/a.md": markdown(STALE["figure"])})
    assert "300 degrees" in (await fetch(site.url("/a"), llms="force")).document.markdown


@pytest.mark.parametrize("way", ["beside", "declared", "linked", "negotiated"])
def test_a_build_never_reads_its_own_output_back(serve, way):
    def publish(names, extra=""):
        for name in ("index", *names):
            head = f'<link rel="alternate" type="text/markdown" href="/{name}.md">'
            links = [f"/{other}.html" for other in names]
            links += ["/ash.md", "/elm.md", "/sitemap.md"] * (way == "linked")
            html = page(name, paragraph(name) + extra, links=links, head=head * (way == "declared"))

            def answer(request, html=html, twin=f"/{name}.md"):
                wants_twin = way == "negotiated" and "markdown" in request.headers["Accept"]
                return site.routes.get(twin, html) if wants_twin else html

            site.routes["/" if name == "index" else f"/{name}.html"] = answer

    site = serve()
    publish(["ash", "elm", "oak"], "<p>We are on Mill Lane.</p>")
    build(site.url(), base_url=site.url())
    for name, content in contents().items():
        if name.endswith(".md") or name == "llms.txt":
            site.routes[f"/{name}"] = markdown(content) if name.endswith(".md") else text(content)
    publish(["oak", "ash"])
    del site.routes["/elm.html"]
    build(site.url(), base_url=site.url())
    assert published(site) == {"/", "/ash.html", "/oak.html"}
    assert "Mill Lane" not in Path("dist/llms-full.txt").read_text(encoding="utf-8")
    build(site.url(), "clean", base_url=site.url(), llms="disabled")
    assert undated()["llms.txt"] == undated("clean")["llms.txt"]


def test_twins_of_another_site_are_pages(serve):
    other = serve({"/": page("Kilns", paragraph("kilns"))})
    build(other.url(), "other")
    twin = markdown(Path("other/index.md").read_bytes())
    site = serve({"/": page("Home", paragraph("/"), links=["/kilns.md"]), "/kilns.md": twin})
    build(site.url())
    assert published(site) == {"/", "/kilns.md"}
