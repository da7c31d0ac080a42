import pytest

from sitefold._model.document import ExtractOptions
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Retrieval, Unchanged
from sitefold._retrieve.derive import derive
from tests.support.retrieval import anywhere, crawling, failure, markdown
from tests.support.site import Reply, page, redirect, text

LOGIN = page(
    "Sign in", '<form><input name="user"><input type="password"><button>Go</button></form>'
)


def twin(title, words="The Markdown's words."):
    return markdown(
        f"# {title}\n\nThis page is all about {title}, in a few plain words.\n\n{words}\n"
    )


async def crawl(site, paths, known=None, admit=anywhere, **flags):
    """Visit "/" as the start and then each path, as one run of a build would."""
    site.requests.clear()
    async with crawling(site, **flags) as visit:
        return {
            path: await visit(
                path,
                known[path].validators if known else (),
                is_start=path == "/",
                admit=admit,
            )
            for path in ["/", *paths]
        }


@pytest.mark.parametrize("fallback", [Reply("", 404), page("Anything")])
async def test_a_site_without_markdown_costs_three_more_requests_in_all(serve, fallback):
    paths = [f"/{n}" for n in range(10)]
    site = serve({path: page(path) for path in ["/", *paths]} | {"*": fallback})
    await crawl(site, paths)
    assert site.targets() == [
        "/robots.txt",
        "/",
        "/llms.txt",
        "/index.md",
        "/index.html.md",
        *paths,
    ]


def either(html, own):
    return lambda request: own if "markdown" in request.headers["Accept"] else html


HOME, GUIDE = page("Home", links=["/a"]), page("Guide", links=["/", "/b"])
SITES = {
    "markdown_twin": {"/": HOME, "/index.md": twin("Home"), "/a": GUIDE, "/a.md": twin("Guide")},
    "content_negotiation": {"/": either(HOME, twin("Home")), "/a": either(GUIDE, twin("Guide"))},
    "llms_txt": {
        "/": HOME,
        "/llms.txt": text("# Site\n\n## Docs\n\n- [Guide](/a.md)"),
        "/a": GUIDE,
        "/a.md": twin("Guide"),
    },
    "rel_alternate": {
        "/": HOME,
        "/a": Reply(GUIDE, headers={"Link": '</a.md>; rel=alternate; type="text/markdown"'}),
        "/a.md": twin("Guide"),
    },
}


@pytest.mark.parametrize("route", SITES)
async def test_markdown_gives_the_text_and_html_the_links(serve, route):
    site = serve(SITES[route])
    first = await crawl(site, ["/a"])
    guide = first["/a"]
    assert guide.published().selected_by == route
    assert "The Markdown's words." in guide.document.markdown
    assert guide.document.outlinks == (site.url("/"), site.url("/b"))
    assert first["/"].document.outlinks == (site.url("/a"),)
    assert derive(guide.snapshots, ExtractOptions(for_build=True)) == guide.document

    second = await crawl(site, ["/a"], first)
    assert all(isinstance(result, Unchanged) for result in second.values())
    assert {r.status for r in site.requests if r.target.startswith("/a")} == {304}


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (twin("Guide"), twin("Guide", "Newer words."), "Newer words."),
        (Reply("", 404), twin("Guide"), "The Markdown's words."),
        (twin("Guide"), Reply("", 404), "all about Guide"),
    ],
)
async def test_a_rebuild_sees_a_twin_change_come_or_go(serve, before, after, words):
    site = serve(SITES["markdown_twin"] | {"/a.md": before})
    first = await crawl(site, ["/a"])
    site.routes["/a.md"] = after
    assert words in (await crawl(site, ["/a"], first))["/a"].document.markdown


async def test_an_outage_of_the_markdown_does_not_turn_a_page_back_into_html(serve):
    site = serve(SITES["llms_txt"])
    first = await crawl(site, ["/a"])
    site.routes["/llms.txt"] = Reply("", 503)
    assert isinstance((await crawl(site, ["/a"], first))["/a"], Unchanged)
    site.routes["/a.md"] = Reply("", 503)
    assert (await failure(crawl(site, ["/a"], first))).reason is Reason.SERVER_ERROR


async def test_an_excluded_twin_is_not_requested(serve):
    site = serve(SITES["llms_txt"])
    await crawl(site, ["/a"], admit=lambda url: Reason.EXCLUDED if url.endswith(".md") else None)
    assert not any(target.endswith(".md") for target in site.targets())


async def test_the_same_bytes_are_unchanged_without_etags(serve):
    site = serve({"/": HOME, "/a": GUIDE})
    site.etags = False
    first = await crawl(site, ["/a"])
    site.routes["/a"] = page("Changed")
    assert list(map(type, (await crawl(site, ["/a"], first)).values())) == [Unchanged, Retrieval]


async def test_a_new_noindex_header_is_seen_through_a_304(serve):
    site = serve({"/": HOME})
    first = await crawl(site, [])
    site.routes["/"] = Reply(HOME, headers={"X-Robots-Tag": "noindex"})
    assert (await crawl(site, [], first))["/"].document.noindex


@pytest.mark.parametrize(
    ("header", "noindex", "nofollow"),
    [
        ("NoIndex", True, False),
        ("none", True, True),
        ("googlebot: noindex, nofollow", False, False),
        ("sitefold: nofollow", False, True),
        ("max-image-preview: none", False, False),
        ("unavailable_after: Fri, 25 Jun 2100 15:00:00 GMT, noindex", True, False),
    ],
)
async def test_x_robots_tag(serve, header, noindex, nofollow):
    site = serve({"/": Reply(HOME, headers={"X-Robots-Tag": header})})
    document = (await crawl(site, []))["/"].document
    assert (document.noindex, document.nofollow) == (noindex, nofollow)


async def test_a_hop_that_is_not_admitted_is_not_requested(serve):
    site = serve({"/": redirect("/out"), "/out": HOME})
    error = await failure(crawl(site, [], admit=lambda url: Reason.OUT_OF_SCOPE))
    assert (error.reason, error.url) == (Reason.OUT_OF_SCOPE, site.url("/out"))
    assert "/out" not in site.targets()


@pytest.mark.parametrize(
    ("location", "refusal"),
    [
        ("/login", None),
        ("/gate", None),
        ("/users/sign_in", Reason.OUT_OF_SCOPE),
        ("/wp-login.php?redirect_to=/", None),
        ("https://sso.example.com/start", Reason.OFF_SITE),
        ("https://example.com/oauth2/authorize?state=1", Reason.OFF_SITE),
    ],
)
async def test_a_redirect_to_a_login_is_a_refusal_wherever_it_leads(serve, location, refusal):
    site = serve({"/": redirect(location), "/login": LOGIN, "/gate": LOGIN})
    error = await failure(crawl(site, [], admit=lambda url: refusal))
    assert error.reason is Reason.LOGIN_REQUIRED


async def test_a_page_about_logging_in_is_a_page(serve):
    about = page("The login command", "<p>The command stores a token for later use. </p>" * 12)
    site = serve({"/": redirect("/cli/login"), "/cli/login": about})
    assert (await crawl(site, []))["/"].document.title == "The login command"


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (page("404 Page not found", "<p>Sorry.</p>"), Reason.SOFT_404),
        (LOGIN, Reason.LOGIN_REQUIRED),
        ('<body><div id="root"></div><script src="/app.js"></script>', Reason.NEEDS_JAVASCRIPT),
        ("<html></html>", Reason.EMPTY),
    ],
)
async def test_a_stand_in_for_a_page_is_an_error(serve, html, reason):
    assert (await failure(crawl(serve({"/": html}), [], render="never"))).reason is reason


async def test_an_empty_page_still_gives_its_links(serve):
    site = serve({"/": '<a href="/a"></a>'})
    assert (await crawl(site, []))["/"].document.outlinks == (site.url("/a"),)
