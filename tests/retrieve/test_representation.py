import pytest

from sitefold._model.reasons import Reason
from tests.support.retrieval import client, failure, fetch, markdown
from tests.support.site import Reply, page, redirect, text

WORDS = "The guide says how a kiln is packed, fired and cooled, and what may go wrong."
HTML = page("Guide", f"<p>{WORDS}</p><p>from the HTML</p>")
TWIN = markdown(f"# Guide\n\n{WORDS}\n\nAnd these, which are more, come from the Markdown.\n")
ALTERNATE = '<link rel="alternate" type="text/markdown" href="/raw/7">'
LONG = " ".join(f"word{n}" for n in range(120))


def negotiating(otherwise=HTML, markdown_reply=TWIN):
    return lambda request: markdown_reply if "markdown" in request.headers["Accept"] else otherwise


@pytest.mark.parametrize(
    ("path", "routes", "route", "source"),
    [
        ("/a", {"/a": negotiating()}, "content_negotiation", "/a"),
        (
            "/a",
            {"/a": page("Guide", f"<p>{WORDS}</p>", head=ALTERNATE), "/raw/7": TWIN},
            "rel_alternate",
            "/raw/7",
        ),
        (
            "/a",
            {
                "/a": Reply(HTML, headers={"Link": '</b>; rel="alternate"; type="text/markdown"'}),
                "/b": TWIN,
            },
            "rel_alternate",
            "/b",
        ),
        (
            "/a/",
            {"/llms.txt": text("# S\n\n## D\n\n- [G](/a.md)"), "/a.md": TWIN},
            "llms_txt",
            "/a.md",
        ),
        ("/a", {"/a.md": TWIN}, "markdown_twin", "/a.md"),
        ("/a", {"/a.md": text(TWIN.body)}, "markdown_twin", "/a.md"),
        ("/a.html", {"/a.md": TWIN}, "markdown_twin", "/a.md"),
        ("/a.html", {"/a.html.md": TWIN}, "markdown_twin", "/a.html.md"),
        ("/a/", {"/a/index.md": TWIN}, "markdown_twin", "/a/index.md"),
        ("/a/", {"/a/index.html.md": TWIN}, "markdown_twin", "/a/index.html.md"),
    ],
)
async def test_the_sites_own_markdown_is_preferred(serve, path, routes, route, source):
    site = serve({path: HTML, **routes})
    retrieval = await fetch(site.url(path))
    assert "from the Markdown" in retrieval.document.markdown
    assert retrieval.selected_source.selected_by == route
    assert (retrieval.selected_source.final_url, retrieval.url) == (
        site.url(source),
        site.url(path),
    )


@pytest.mark.parametrize(
    ("twin", "outcome"),
    [
        (Reply("", 404), "not_found"),
        (Reply("", 500), "server_error"),
        (HTML, "not_markdown"),
        (markdown(HTML), "not_markdown"),
        (markdown(f"<!-- Built today -->\n{HTML}"), "not_markdown"),
        (markdown(""), "not_markdown"),
        (text("Not found"), "not_markdown"),
        (markdown("Not found"), "another_page"),
        (markdown("# Pricing\n\nWhat it all costs.\n"), "another_page"),
        (redirect("/secret.md"), "robots_disallowed"),
    ],
)
async def test_a_bad_candidate_leaves_the_html(serve, twin, outcome):
    rules = text("User-agent: *\nDisallow: /secret")
    site = serve({"/a": HTML, "/a.md": twin, "/secret.md": TWIN, "/robots.txt": rules})
    retrieval = await fetch(site.url("/a"))
    assert "from the HTML" in retrieval.document.markdown
    assert [attempt.outcome for attempt in retrieval.policy.llms.attempts] == [outcome]


@pytest.mark.parametrize(
    ("twin", "route"),
    [("# Guide\n\n::: package.module\n", "direct"), (f"{LONG}\n", "markdown_twin")],
)
async def test_a_long_page_is_matched_by_its_words(serve, twin, route):
    site = serve({"/a": page("Guide", f"<p>{LONG}</p>"), "/a.md": markdown(twin)})
    retrieval = await fetch(site.url("/a"))
    assert (retrieval.selected_source.selected_by, retrieval.document.title) == (route, "Guide")


@pytest.mark.parametrize(
    ("html", "own", "now", "before"),
    [
        ("<table><tr><th>A<th>B<tr><td>Pro<td>No</table>", "|A|B|\n|-|-|\n|Pro|{}|", "No", "Yes"),
        ("<pre><code>rm -i a</code></pre>", "```\nrm -{} a\n```", "i", "rf"),
        ('<p>Get <a href="https://x.example/2">it</a>.', "Get [it](https://x.example/{}).", 2, 1),
    ],
)
async def test_markdown_that_missed_a_small_edit_is_passed_over(serve, html, own, now, before):
    for value, route in ((now, "markdown_twin"), (before, "direct")):
        twin = markdown(f"# Guide\n\n{LONG}\n\n{own.format(value)}\n")
        site = serve({"/a": page("Guide", f"<p>{LONG}</p>{html}"), "/a.md": twin})
        assert (await fetch(site.url("/a"))).selected_source.selected_by == route


@pytest.mark.parametrize(
    "refusal",
    [Reply("", 406), Reply("", 404, headers={"Vary": "Accept"}), redirect("/a.md"), markdown("")],
)
async def test_a_server_that_trips_over_negotiation_is_asked_plainly(serve, refusal):
    site = serve({"/a": negotiating(markdown_reply=refusal)})
    assert "from the HTML" in (await fetch(site.url("/a"))).document.markdown


async def test_the_most_specific_llms_txt_wins(serve):
    index = text("# S\n\n## D\n\n- [Guide](a.md)")
    site = serve({"/docs/a": HTML, "/docs/llms.txt": index, "/llms.txt": index, "/docs/a.md": TWIN})
    assert (await fetch(site.url("/docs/a"))).provenance.manifests.llms_url == site.url(
        "/docs/llms.txt"
    )
    assert "/llms.txt" not in site.targets()


async def test_disabled_asks_for_nothing_else_and_force_takes_nothing_else(serve):
    site = serve({"/a": negotiating(), "/b": HTML})
    assert "from the HTML" in (await fetch(site.url("/a"), llms="disabled")).document.markdown
    assert site.targets() == ["/robots.txt", "/a"]
    assert (await failure(fetch(site.url("/b"), llms="force"))).reason is Reason.NO_MARKDOWN


@pytest.mark.parametrize("choice", [{"strip_selectors": ["nav"]}, {"favor": "recall"}])
async def test_a_choice_about_html_is_not_bypassed_by_the_sites_markdown(serve, choice):
    site = serve({"/a": negotiating()})
    assert "from the HTML" in (await fetch(site.url("/a"), **choice)).document.markdown


async def test_what_an_origin_offers_is_remembered(serve):
    without = serve({f"/{name}.html": HTML for name in "abc"})
    having = serve(
        {f"/{name}.html{end}": r for name in "abc" for end, r in (("", HTML), (".md", TWIN))}
    )
    async with client(allow_private=True) as one:
        for site in (without, having):
            for name in "abc":
                site.requests.clear()
                await one.fetch(site.url(f"/{name}.html"))
    assert (without.targets(), having.targets()) == (["/c.html"], ["/c.html", "/c.html.md"])


async def test_nothing_is_guessed_on_a_site_with_a_crawl_delay(serve):
    site = serve({"/robots.txt": text("User-agent: *\nCrawl-delay: 30"), "/a": HTML})
    await fetch(site.url("/a"))
    assert site.targets() == ["/robots.txt", "/a"]


@pytest.mark.parametrize(
    ("canonical", "cited"),
    [
        ("/real", "/real"),
        ("/moved", "/real"),
        ("/gone", "/a"),
        ("/back", "/a"),
        ("https://other.example/a", "/a"),
        ("/", "/a"),
    ],
)
async def test_only_a_credible_same_site_canonical_is_cited(serve, canonical, cited):
    site = serve({"/a": page("Guide", head=f'<link rel="canonical" href="{canonical}">')})
    site.routes |= {"/": HTML, "/real": HTML, "/moved": redirect("/real"), "/back": redirect("/a")}
    retrieval = await fetch(site.url("/a"))
    assert retrieval.selected_source.final_url == site.url(cited)
    assert retrieval.to_markdown_with_citation().endswith(f"\n---\n\nSource: <{site.url(cited)}>\n")
    assert retrieval.to_document()["metadata"]["source"] == site.url(cited)


async def test_markdown_and_plain_text_pass_through(serve):
    site = serve({"/a.md": text("# A\n\n*Kept* as `is`.\n"), "/b.txt": text("Two <plain> words")})
    assert (await fetch(site.url("/a.md"))).document.markdown.strip() == "# A\n\n*Kept* as `is`."
    assert "Two \\<plain" in (await fetch(site.url("/b.txt"))).document.markdown


async def test_a_meta_refresh_is_followed(serve):
    site = serve({"/old": '<meta http-equiv="refresh" content="0; url=/a">', "/a": HTML})
    record = (await fetch(site.url("/old"))).to_dict()["fetch"]
    assert (record["final_url"], record["redirects"]) == (site.url("/a"), [site.url("/old")])


@pytest.mark.parametrize("reply", ["", "<html><body></body></html>", text(" \n"), Reply("", 204)])
async def test_an_empty_result_is_no_success(serve, reply):
    assert (await failure(fetch(serve({"/": reply}).url()))).reason is Reason.EMPTY
