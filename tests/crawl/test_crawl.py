"""Which pages a build finds, requests and publishes."""

import gzip
import re
from pathlib import Path

import pytest

import sitefold
from tests.support.builds import build, contents, corpus, fates, hub, published
from tests.support.prose import paragraph
from tests.support.site import Reply, page, redirect, text


def urlset(*urls):
    rows = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return text(f"<urlset>{rows}</urlset>", content_type="application/xml")


def test_a_build_writes_every_output(serve):
    site = serve(hub("a.html", "b/"))
    report = build(site.url())
    assert report.complete and report.counts["new"] == report.pages == 3
    assert report.tokens_before > report.tokens_after > 0
    assert set(contents()) >= {
        *("index.md", "index.html", "a.md", "a.html", "b/index.md", "b/index.html"),
        *("llms.txt", "llms-full.txt", "corpus.jsonl", "chunks.jsonl", "changes.jsonl"),
        *("sitemap.xml", "robots.txt", "manifest.json", "contents.html"),
    }
    assert corpus()[site.url("/a.html")]["text"].startswith("# Page a.html\n")
    assert Path(".sitefold/.gitignore").read_text() == "*\n"


def test_every_url_has_one_outcome_and_refused_ones_are_not_requested(serve):
    other = serve({"*": page("Other site")})
    links = [
        "ok",
        "gone",
        "old",
        "private",
        "banned",
        "skip-me",
        "logo.png",
        "_sources/ok.rst.txt",
        "../blog/",
        other.url(),
    ]
    site = serve(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /docs/private"),
            "/docs/": page("Docs", links=[*links, "broken", "ok?utm_source=x", "x" * 5000]),
            "/docs/ok": page("Fine"),
            "/docs/logo.png": Reply(b"PNG", content_type="image/png"),
            "/docs/old": redirect("/docs/ok"),
            "/docs/broken": Reply("", 500),
        }
    )
    Path("banned.txt").write_text(site.url("/docs/banned/"))
    report = build(site.url("/docs/"), exclude=["skip"], blacklist_file="banned.txt")
    assert len(report.urls) == len(fates(report, site))
    assert fates(report, site) == {
        "/docs/": "new:published",
        "/docs/ok": "new:published",
        "/docs/gone": "skipped:not_found",
        "/docs/old": "skipped:redirected",
        "/docs/private": "skipped:robots_disallowed",
        "/docs/banned": "skipped:blacklisted",
        "/docs/skip-me": "skipped:excluded",
        "/docs/logo.png": "skipped:unsupported_type",
        "/docs/_sources/ok.rst.txt": "skipped:unsupported_type",
        "/docs/broken": "failed:server_error",
        f"/docs/{'x' * 5000}": "skipped:url_too_long",
        "/blog/": "skipped:out_of_scope",
        other.url(): "skipped:off_site",
    }
    assert not [t for t in site.targets() if re.search("private|banned|skip|blog|xxx", t)]
    assert not other.requests and not report.complete


def test_a_redirect_to_an_excluded_page_is_not_followed(serve):
    site = serve({**hub(links=["/a"]), "/a": redirect("/secret"), "/secret": page("Secret")})
    assert fates(build(site.url(), exclude=["secret"]), site)["/a"] == "skipped:excluded"
    assert "/secret" not in site.targets()


@pytest.mark.parametrize(
    "saved",
    ["{}\n", "\ufeff# old\r\n\r\n  {}/  \r\n", "{} # why", "/b", "{bare}", "HTTP://{bare}#part"],
)
def test_a_blacklist_as_people_save_it(serve, saved):
    site = serve(hub("a", "b"))
    url = site.url("/b")
    Path("list.txt").write_bytes(saved.format(url, bare=url.removeprefix("http://")).encode())
    build(site.url(), blacklist_file="list.txt")
    assert published(site) == {"/", "/a"}


def test_a_missing_or_garbled_blacklist_is_an_error(serve):
    site = serve(hub())
    with pytest.raises(sitefold.UsageError, match=r"nope\.txt"):
        build(site.url(), blacklist_file="nope.txt")
    Path("list.txt").write_text("# two\nhttps://example.com/a, https://example.com/b\n")
    with pytest.raises(sitefold.UsageError, match="line 2"):
        build(site.url(), blacklist_file="list.txt")
    assert not site.requests


def test_include_replaces_the_folder_scope_and_starts_add_up(serve):
    site = serve(
        {
            "/docs/": page("Docs", links=["a", "/blog/b"]),
            **{name: page(name) for name in ("/docs/a", "/blog/b", "/api/c")},
            "/api/": page("API", links=["c"]),
        }
    )
    build(site.url("/docs/"), include=["^/blog/"])
    assert published(site) == {"/docs/", "/blog/b"}
    build([site.url("/docs/"), site.url("/api/")], "both")
    assert published(site, "both") == {"/docs/", "/docs/a", "/api/", "/api/c"}


def test_limit_and_depth_cut_in_a_fixed_order(serve):
    site = serve(hub("a", "b", "c"))
    site.routes["/a"] = page("A", links=["/deep"])
    site.routes["/deep"] = site.routes["/listed"] = lambda request: page(request.target)
    site.routes["/sitemap.xml"] = urlset(site.url("/listed"))
    report = build(site.url(), "three", limit=3)
    assert published(site, "three") == {"/", "/a", "/b"}
    assert report.skipped == {"limit": 3} and "/c" not in site.targets()
    assert build(site.url(), "near", max_depth=1).skipped == {"max_depth": 2}
    assert published(site, "near") == {"/", "/a", "/b", "/c"}
    assert build(site.url(), "start", max_depth=0).pages == 1


@pytest.mark.parametrize(
    ("start", "forward", "expected"),
    [
        ("/old/", redirect("/docs/intro/"), {"/docs/intro/", "/docs/intro/more"}),
        ("/docs/", redirect("/docs/intro/"), {"/docs/intro/", "/docs/intro/more", "/docs/api"}),
        ("/docs", redirect("/docs/intro/"), {"/docs/intro/", "/docs/intro/more", "/docs/api"}),
        (
            "/old/",
            '<meta http-equiv="refresh" content="0; url=/docs/intro/">',
            {"/docs/intro/", "/docs/intro/more"},
        ),
    ],
)
def test_a_start_that_forwards_moves_the_scope(serve, start, forward, expected):
    pages = {name: page(name) for name in ("/docs/intro/more", "/docs/api", "/blog")}
    site = serve({start: forward, "/docs/intro/": page("Intro", links=pages), **pages})
    build(site.url(start))
    assert published(site) == expected


@pytest.mark.parametrize(("below", "beside"), [([], {"/docs/use/"}), (["/docs/intro/more"], set())])
def test_a_start_that_only_gains_a_slash_is_a_page_unless_pages_lie_below(serve, below, beside):
    pages = {name: page(name) for name in ("/docs/use/", "/blog/", *below)}
    site = serve({"/docs/intro": redirect("/docs/intro/"), **pages})
    site.routes["/docs/intro/"] = page("Intro", links=pages)
    build(site.url("/docs/intro"))
    assert published(site) == {"/docs/intro/", *below, *beside}


@pytest.mark.parametrize(
    "switch",
    [
        '<link rel="alternate" hreflang="fr" href="/fr/">',
        '<select><option value="/">English</option><option value="/fr/">Français</option></select>',
    ],
)
def test_all_variants_follows_a_switch_and_keeps_each_language_whole(serve, switch):
    site = serve({"/": page("Home", links=["/a"], head=switch), "/a": page("A")})
    site.routes |= {"/fr/": page("Accueil", links=["/fr/a"]), "/fr/a": page("A")}
    build(site.url(), all_variants=True)
    assert published(site) == {"/", "/a", "/fr/", "/fr/a"}


def test_progress_is_shown_while_sitemaps_are_read(serve):
    phases = []
    build(serve(hub()).url(), progress=lambda phase, done, total: phases.append(phase))
    assert "Reading sitemaps" in phases


def test_a_start_that_lands_on_a_login_page_fails(serve):
    form = '<form><input name="user"><input type="password"><button>Sign in</button></form>'
    site = serve({"/docs/": redirect("/login?next=/docs/"), "/login": page("Sign in", form)})
    with pytest.raises(sitefold.BuildError, match="--header"):
        build(site.url("/docs/"))
    assert not Path("dist").exists()


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ({}, "404"),
        ({"/": page("Home", head='<meta name="robots" content="noindex">')}, "noindex"),
        ({"/robots.txt": text("User-agent: *\nDisallow: /")}, "robots.txt"),
    ],
)
def test_a_build_without_pages_says_why(serve, routes, cause):
    with pytest.raises(sitefold.BuildError, match=cause):
        build(serve(routes).url())


def test_sitemaps_feeds_and_llms_txt_add_pages(serve):
    other = serve()
    site = serve({f"/{name}": page(name) for name in ("one", "two", "three", "four", "five")})
    site.routes |= {
        "/": page("Home", head='<link rel="alternate" type="application/rss+xml" href="/news">'),
        "/robots.txt": text(f"Sitemap: {site.url('/list.gz')}"),
        "/list.gz": text(gzip.compress(site.url("/one").encode()), content_type="application/gzip"),
        "/sitemap.xml": urlset(site.url("/two"), other.url("/production")),
        "/mine.xml": urlset(site.url("/three")),
        "/news": text(
            f"<rss><channel><item><link>{site.url('/four')}</link></item></channel></rss>"
        ),
        "/llms.txt": text("# Site\n\n## Docs\n\n- [Five](/five)\n"),
    }
    build(site.url(), sitemap_path="/mine.xml")
    assert published(site) == {"/", "/one", "/two", "/three", "/four", "/five"}
    assert not other.requests


def test_a_duplicate_is_published_once_and_links_to_it_are_kept(serve):
    other = serve()
    home = page(
        "Home",
        '<p>See <a href="/plain">this</a> or <a href="#top">that</a>.</p>',
        links=["/index.html", "/copy", "/a", "/staged", "/lazy"],
    )
    site = serve(
        {
            "/": home,
            "/index.html": home,
            "/a": page("Article", paragraph(1)),
            "/copy": page("Article", paragraph(1)),
            "/plain": page("To print", paragraph(1), head='<link rel="canonical" href="/a">'),
            "/staged": page("Staged", head=f'<link rel="canonical" href="{other.url("/live")}">'),
            "/lazy": page("Another topic", head='<link rel="canonical" href="/">'),
        }
    )
    report = build(site.url())
    assert published(site) == {"/", "/a", "/staged", "/lazy"}
    assert report.skipped == {"duplicate": 3} and not other.requests
    assert "[this](a.md)" in Path("dist/index.md").read_text()


@pytest.mark.parametrize("canonical", ["/", "/a"])
def test_a_template_that_gives_every_page_one_canonical_url_loses_none(serve, canonical):
    def topic(name, body):
        head = f'<title>Acme</title><link rel="canonical" href="{canonical}">'
        return f"{head}<main><h1>Topic {name}</h1><p>{body}</p></main>"

    site = serve({f"/{name}": topic(name, "A few plain words.") for name in "abcde"})
    site.routes["/"] = topic("home", " ".join(f'<a href="{n}">{n}</a>' for n in "abcde"))
    build(site.url())
    assert published(site) == {"/", "/a", "/b", "/c", "/d", "/e"}


def test_a_page_that_the_site_gives_for_any_address_is_a_soft_404(serve):
    site = serve({**hub("a", links=["/gone"]), "*": page("Hoppla", "<p>Hier ist nichts.</p>")})
    assert fates(build(site.url()), site)["/gone"] == "skipped:soft_404"
    assert published(site) == {"/", "/a"}
    site.routes["*"] = site.routes["/"]
    assert fates(build(site.url()), site)["/gone"] == "skipped:duplicate"
    assert published(site) == {"/", "/a"}


def test_a_start_that_redirects_to_another_private_origin_says_what_to_name(serve):
    other = serve(hub())
    with pytest.raises(sitefold.BuildError, match="Name the address that it leads to"):
        build(serve({"/": redirect(other.url())}).url())
    assert not other.requests


def test_noindex_pages_are_crawled_through_and_nofollow_pages_are_not(serve):
    site = serve(hub(links=["/quiet", "/closed", "/closed-too"]))
    site.routes |= {
        "/quiet": page("Quiet", head='<meta name="robots" content="noindex">', links=["/found"]),
        "/closed": page("Closed", head='<meta name="ROBOTS" content="NoFollow">', links=["/no"]),
        "/closed-too": Reply(page("Too", links=["/no"]), headers={"X-Robots-Tag": "nofollow"}),
        "/found": page("Found"),
    }
    build(site.url())
    assert published(site) == {"/", "/closed", "/closed-too", "/found"}
    assert "/no" not in site.targets()


def test_short_pages_are_kept_unless_a_minimum_is_set(serve):
    site = serve({**hub(links=["/tiny"]), "/tiny": page("Tiny", "<p>Yes.</p>")})
    assert build(site.url()).pages == 2
    assert build(site.url(), "long", min_content_words=5).skipped == {"too_short": 1}


def test_a_header_reaches_the_site_and_no_file(serve):
    site = serve(hub("a"))
    build(site.url().replace("//", "//me:hunter2@"), header=["X-Token: open-sesame"])
    assert {request.headers["X-Token"] for request in site.requests} == {"open-sesame"}
    for content in contents(".").values():
        assert b"open-sesame" not in content and b"hunter2" not in content


def test_a_block_that_repeats_across_the_site_is_dropped(serve):
    pitch = "Every order ships the same day from our own warehouse, and returns are always free."

    def article(number):
        words = f"Article {number} explains one more part of the garden at some length. " * 4
        return f"<div><h1>Part {number}</h1><p>{words}</p><p>{pitch}</p></div>"

    few, many = ({f"/{n}": article(n) for n in range(count)} for count in (3, 12))
    site = serve({"/": page("Home", links=many), **few})
    build(site.url())
    assert pitch in corpus()[site.url("/1")]["text"]
    site.routes |= many
    build(site.url())
    assert pitch not in corpus()[site.url("/1")]["text"]
    assert "Article 1 explains" in corpus()[site.url("/1")]["text"]


def test_forcing_markdown_still_crawls_through_html(serve):
    twin = '<link rel="alternate" type="text/markdown" href="/a.md">'
    site = serve(hub("a", "b", links=["/a.md"]))
    site.routes["/a"] = page("Page a", head=twin)
    site.routes["/a.md"] = text("# Page a\n\nIn the author's own Markdown.", 200, "text/markdown")
    assert build(site.url(), llms="force").skipped == {"no_markdown": 2, "duplicate": 1}
    assert published(site) == {"/a"} and site.targets().count("/a.md") == 1
