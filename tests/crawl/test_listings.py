"""Listings are followed as far as they lead to pages, and only pages are published."""

import itertools
import random
import re
import time

import pytest

from sitefold._cli.summary import _pattern_for, summary_lines
from sitefold._software.url_kinds import pattern_of
from tests.support.builds import (
    build,
    corpus,
    fates,
    hub,
    published,
    set_aside,
    sitemap,
    stamps,
    undated,
)
from tests.support.prose import paragraph, prose
from tests.support.site import Reply, page, redirect, text

NOINDEX = '<meta name="robots" content="noindex">'
NOFOLLOW = '<meta name="robots" content="nofollow">'


def name_of(number):
    return prose(number, 2).lower().removesuffix(".").replace(" ", "-")


def teasers(numbers):
    return "".join(
        f'<h2><a href="/{name_of(n)}">{name_of(n)}</a></h2><p>{prose(n)[:200]}…</p>'
        for n in numbers
    )


def blog(count=6):
    return {f"/{name_of(n)}": page(name_of(n), paragraph(n)) for n in range(count)}


@pytest.mark.parametrize(
    "listing",
    [
        "/page/2/",
        "/?paged=2",
        "/tag/soil/",
        "/2024/05/",
        "/?sort=name",
        "/index2.html",
        "/mot/sol",
        "/?@sort=id",
    ],
)
def test_a_listing_leads_to_pages_and_is_not_published(serve, listing):
    posts = blog()
    posts[f"/{name_of(0)}"] = page(name_of(0), paragraph(0), links=[listing])
    site = serve({"/": page("Blog", teasers(range(3))), listing: page("More", teasers([3, 4, 5]))})
    site.routes |= posts
    assert fates(build(site.url()), site)[listing] == "skipped:listing"
    assert published(site) == {"/", *posts}
    build(site.url(), "kept", keep=["."])
    assert listing in published(site, "kept")


@pytest.mark.parametrize(
    "url", ["/thread?page=2", "/history", "/tags/", "/thread?part=b", "/2024/"]
)
def test_a_page_with_words_of_its_own_is_never_dropped(serve, url):
    canonical = '<link rel="canonical" href="/thread">' if "page" in url else ""
    words = 6 if "?" in url else 25
    site = serve(
        {
            **hub(links=["/thread"]),
            "/thread": page("Thread", paragraph(1), links=[url]),
            url: page("Thread", paragraph(2, words), head=canonical),
        }
    )
    build(site.url())
    assert published(site) == {"/", "/thread", url}


@pytest.mark.parametrize("url", ["/story/2/", "/story-2.html", "/story?p=2", "/story?teil=2"])
def test_a_later_page_stays_although_it_names_the_first_as_canonical(serve, url):
    canonical = '<link rel="canonical" href="/story">'
    site = serve(hub(links=["/story"]))
    site.routes["/story"] = page("Story", paragraph(1), links=[url, "/story?colour=3"])
    site.routes[url] = page("Story, part 2", paragraph(2), head=canonical)
    site.routes["/story?colour=3"] = page("Red", paragraph(1) + paragraph(3, 9), head=canonical)
    build(site.url())
    assert published(site) == {"/", "/story", url, "/story?colour=3"}
    assert set_aside(site) == {"/story?colour=3"}


@pytest.mark.parametrize("reply", ["<p>Thanks!</p>", paragraph(2)])
def test_the_last_page_of_a_thread_stays_if_it_is_one_word_or_its_author_quotes_it(serve, reply):
    def thread(post):
        body = f'<p>In <a href="/a">Kilns</a> by <a href="/b">Ada</a></p>{post}'
        return page("Thread", body, links=["/t?page=1", "/t?page=2"])

    site = serve(hub("a", "b", links=["/t"]))
    site.routes |= {"/t": thread(paragraph(1)), "/t?page=2": thread(reply)}
    site.routes["/b"] = page("Ada", paragraph("ada") + paragraph(2))
    build(site.url())
    assert published(site) == {"/", "/a", "/b", "/t", "/t?page=2"}


@pytest.mark.parametrize("address", ["/archives/{}", "/?q=node/{}", "/people/p{}", "/?idx={}"])
def test_a_page_stays_although_its_address_hints_and_a_list_quotes_all_of_it(serve, address):
    def whole(numbers):
        link = '<h2><a href="{}">{}</a></h2>'.format
        return "".join(link(address.format(n), name_of(n)) + paragraph(n) for n in numbers)

    posts = {address.format(n): page(name_of(n), paragraph(n)) for n in range(1, 7)}
    site = serve({"/": page("Blog", whole([1, 2, 3]), links=["/page/2/"]), **posts})
    site.routes["/page/2/"] = page("More", whole([4, 5, 6]))
    build(site.url())
    assert published(site) - {"/page/2/"} == {"/", *posts}


def test_pages_that_only_look_like_listings_or_tools_stay(serve):
    def commented(n):
        return f'<h2><a href="/{name_of(n)}">{name_of(n)}</a></h2>{paragraph(f"on {n}", 30)}'

    pages = {
        "/my-favourites": page("Favourites", "".join(map(commented, range(3)))),
        "/calendar": page("Calendar", "".join(f"<p>1{n}:30 {prose(n + 9, 8)}</p>" for n in (1, 2))),
        "/shop.php?action=info&id=3": page("Mug", paragraph("mug")),
        "/about?tab=history": page("Our history", paragraph("history")),
        "/docs/prefs/": page("Preferences", paragraph("prefs")),
        "/docs/search/": page("Search", '<p><a href="/docs/search/syntax">Syntax</a></p>'),
        "/docs/part-two": page("Part two", teasers(range(3))),
    }
    site = serve({**hub(links=["/a"]), "/a": page("A", links=pages), **pages, **blog(3)})
    site.routes["/docs/search/syntax"] = page("Syntax")
    build(site.url())
    assert published(site) >= set(pages)


def test_a_few_closed_pages_in_a_menu_do_not_cut_the_rest(serve):
    site = serve(hub(*(f"team/{name}" for name in "abcdef")))
    site.routes |= {f"/team/{name}": Reply("", 403) for name in "abcd"}
    build(site.url())
    assert published(site) == {"/", "/team/e", "/team/f"}


def test_a_later_page_of_numbers_stays_and_the_first_page_again_does_not(serve):
    def table(start):
        rows = "".join(f"<tr><td>{n}</td><td>{n * n}</td></tr>" for n in range(start, start + 9))
        body = f"<table><tr><th>n</th><th>square</th></tr>{rows}</table>"
        return page("Squares", body, links=["/t?page=1", "/t?page=2"])

    site = serve({**hub(links=["/t"]), "/t": table(0), "/t?page=2": table(9)})
    build(site.url())
    assert published(site) == {"/", "/t", "/t?page=2"}


def test_a_print_view_goes_and_a_revision_with_words_of_its_own_is_set_aside(serve):
    site = serve(
        {
            **hub(links=["/a"]),
            "/a": page("A", paragraph(1), links=["/print/7", "/a?oldid=3", "/a?format=txt"]),
            "/a?format=txt": text(f"= A =\n{prose(1)}"),
            "/print/7": page("A, to print", paragraph(1), links=["/login?to=a"]),
            "/a?oldid=3": page("A", paragraph(1) + paragraph("old", 10)),
            "/login": page("Welcome back", paragraph(3, 20)),
        }
    )
    build(site.url())
    assert set_aside(site) == {"/a?oldid=3", "/login?to=a"}
    assert published(site) - set_aside(site) == {"/", "/a"}


def test_a_view_that_is_reached_before_its_page_is_judged_alike_in_every_build(serve):
    site = serve(hub(links=["/t?post=7"]))
    site.routes["/t?post=7"] = page("Thread", paragraph(1), links=["/t"])
    site.routes["/t"] = page("Thread", paragraph(1) + "<p>Two replies</p>")
    for _ in range(2):
        build(site.url())
        assert published(site) == {"/", "/t"}


def test_a_block_that_the_site_repeats_is_not_a_views_own_in_a_rebuild(serve):
    def post(n, title):
        return page(title, paragraph(n) + paragraph("on every page", 30), links=[f"/print/{n}"])

    posts = {f"/{name_of(n)}": post(n, name_of(n)) for n in range(12)}
    site = serve({**hub(links=posts), **posts})
    site.routes |= {f"/print/{n}": post(n, "To print") for n in range(12)}
    build(site.url())
    before = stamps()
    assert prose("on every page", 30) not in corpus()[site.url(f"/{name_of(0)}")]["text"]
    build(site.url())
    assert published(site) == {"/", *posts} and stamps() == before


def test_listings_that_leave_the_mirror_are_no_mass_removal(serve):
    tags = {f"/tag/{letter}": page(f"Tag {letter}", teasers([0])) for letter in "abcde"}
    site = serve({"/": page("Blog", links=tags), **tags, **blog(1)})
    build(site.url(), keep=["tag"])
    report = build(site.url())
    assert report.complete and report.counts["removed"] == 5


def wiki(serve, delay=0):
    """Each page has tools under names that no list of words knows."""

    def answer(request):
        time.sleep(delay * random.random())
        name, _, tool = request.target.removeprefix("/w/").partition("?x=")
        if not request.target.startswith("/w/") or "." in name:
            return Reply("", 404)
        tools = [f"/w/{name}?x=1", f"/w/{name}/verlauf"]
        if tool or "/" in name:
            return page("Tool", head=NOINDEX)
        return page(name, paragraph(name), links=tools)

    return serve({"/": page("Wiki", links=[f"/w/{name_of(n)}" for n in range(30)]), "*": answer})


def test_a_pattern_that_gives_nothing_is_cut_and_can_be_brought_back(serve):
    site = wiki(serve)
    report = build(site.url())
    assert report.pages == 31 and len(site.requests) < 55
    assert report.skipped == {"fruitless": 48, "noindex": 12}
    assert (
        f"  like /w/*/verlauf (fruitless): 24, such as <{site.url(f'/w/{name_of(4)}/verlauf')}>. "
        "A sample gave nothing new; --keep '^/w/.*/verlauf$' requests them."
    ) in summary_lines(report)
    assert build(site.url(), keep=["^/w/.*/verlauf$"]).skipped == {"noindex": 36, "fruitless": 24}


def test_what_is_learned_does_not_depend_on_the_order_of_replies(serve):
    site = wiki(serve, delay=0.01)
    one, other = (build(site.url(), name, concurrency=n) for name, n in (("one", 1), ("two", 8)))
    assert one.urls == other.urls and undated("one") == undated("two")


def test_what_a_sitemap_lists_is_never_cut(serve):
    site = wiki(serve)
    listed = f"/w/{name_of(7)}/verlauf"
    site.routes[listed] = page("Listed", paragraph("listed"))
    site.routes["/sitemap.xml"] = sitemap(site, listed)
    build(site.url())
    assert listed in published(site)


def test_a_pattern_that_leads_to_pages_is_followed_to_its_end(serve):
    hubs = {f"/shelf/{n}": page(f"Shelf {n}", teasers([n]), head=NOINDEX) for n in range(20)}
    site = serve({"/": page("Home", links=hubs), **hubs, **blog(20)})
    assert build(site.url()).pages == 21


@pytest.mark.parametrize("has_own_links", [True, False])
def test_a_pattern_that_names_new_canonical_pages_is_not_cut(serve, has_own_links):
    def product(n):
        head = f'<link rel="canonical" href="/item/{n}">'
        return page(name_of(n), paragraph(n), head=head)

    items = {f"/item/{n}": product(n) for n in range(11)}
    shelved = {f"/shelf/mugs/{n}": product(n) for n in range(11)}
    site = serve({**hub(links=[*shelved, *(items if has_own_links else ())]), **items, **shelved})
    build(site.url())
    assert published(site) == {"/", *items}


def test_older_months_are_read_although_the_latest_show_nothing_new(serve):
    months = {f"/2024/0{9 - n}/": page("Month", teasers([n])) for n in range(8)}
    site = serve({"/": page("Blog", teasers(range(6)), links=months), **months, **blog(8)})
    build(site.url())
    assert published(site) == {"/", *blog(8)}


def test_a_link_that_lands_at_random_does_not_change_the_mirror(serve):
    site = serve({**hub("a", "b"), "/c": page("C")})
    site.routes["/"] = page("Home", '<p>Try <a href="/luck">one</a> of them.</p>', links="ab")
    landings = itertools.cycle(["/c", "/a", "/b"])
    site.routes["/luck"] = lambda request: redirect(next(landings))
    build(site.url())
    before = stamps()
    assert fates(build(site.url()), site)["/luck"] == "skipped:listing"
    assert stamps() == before and "/c" not in published(site)


def test_follow_only_and_ignored_parameters(serve):
    site = serve(
        {**hub(links=["/menu", "/a?Ref=x"]), "/menu": page("Menu", links=["/b?ref=y&n=1"])}
    )
    site.routes |= {"/a": page("A"), "/b": page("B")}
    report = build(site.url(), follow_only=["^/menu"], ignore_parameter=["ref"])
    assert published(site) == {"/", "/a", "/b?n=1"} and report.skipped["follow_only"] == 1


def test_the_response_decides_about_an_address_that_ends_like_a_file(serve):
    pictures = {f"/img/{n}.png": Reply(b"PNG", content_type="image/png") for n in range(30)}
    files = {"/a.zip": Reply(b"PK", content_type="application/octet-stream"), "/b.css": text("a{}")}
    site = serve(hub("Array.prototype.map", "Normalize.css", links=[*pictures, *files, "/c.gz"]))
    site.routes |= pictures | files | {"/c.gz": Reply("", 500)}
    report = build(site.url())
    assert published(site) == {"/", "/Array.prototype.map", "/Normalize.css"}
    assert report.complete and report.skipped == {"unsupported_type": 33}
    assert sum(".png" in target for target in site.targets()) < 10


def test_nofollow_is_counted_and_the_owner_can_ignore_it(serve):
    site = serve(hub("a", "b"))
    site.routes["/"] = page("Home", links=["/a", "/b"], head=NOFOLLOW)
    site.routes["/b"] = page("B", head=NOINDEX)
    assert build(site.url()).skipped == {"nofollow": 2}
    assert build(site.url(), "own", robots="ignore").pages == 3


def test_a_hub_that_turns_nofollow_keeps_the_pages_behind_it(serve):
    site = serve(hub("a", "b"))
    build(site.url())
    site.routes["/"] = page("Home", links=["/a", "/b", "/new"], head=NOFOLLOW)
    assert build(site.url()).skipped == {"nofollow": 1} and len(published(site)) == 3


def test_known_software_is_asked_for_its_list_of_pages_and_not_for_its_tools(serve):
    head = '<meta name="generator" content="MediaWiki 1.39">'
    site = serve(
        {
            "/wiki/Main": page("Main", links=["/wiki/Special:Version"], head=head),
            "/wiki/Special:AllPages": page("All", '<p><a href="/wiki/Orphan">Orphan</a></p>'),
            "/wiki/Orphan": page("Orphan"),
        }
    )
    build(site.url("/wiki/Main"))
    assert published(site) == {"/wiki/Main", "/wiki/Orphan"}
    assert "/wiki/Special:Version" not in site.targets()


def test_the_remedy_for_a_pattern_matches_its_urls():
    chance = random.Random(7)
    names = [
        "a",
        "tag",
        "12",
        "x.png",
        "Special:Y",
        "Special%3AY",
        "index.php",
        "%C3%A9",
        "(b)",
        "",
    ]
    pairs = ["sort=a", "id=4", "do=diff", "page=2", "x", "x12", "t=A:b", "t=A%3Ab", "q="]
    for _ in range(500):
        target = "/" + "/".join(chance.choices(names, k=chance.randint(0, 3)))
        if query := "&".join(chance.choices(pairs, k=chance.randint(0, 3))):
            target += f"?{query}"
        pattern = _pattern_for(pattern_of(f"https://example.com{target}")).strip("'")
        assert re.search(pattern, target), (pattern, target)


def copy_before_its_page(copy, *home_links):
    """The copy is reached first, and the page at the latest by way of /more.html."""
    body = paragraph(1) + '<p><a href="/more.html">Read more</a></p>'
    return {
        "/": page("Home", links=[copy, "/more.html", *home_links]),
        copy: page("Format", f"{body}<p>Revised.</p>"),
        "/more.html": page("More", links=["/format.html"]),
        "/format.html": page("Format", body),
    }


@pytest.mark.parametrize("copy", ["/format2.html", "/format.html?skin=1"])
def test_a_rebuild_judges_a_page_by_what_the_first_build_knew_then(serve, copy):
    site = serve(copy_before_its_page(copy))
    build(site.url())
    before = stamps()
    assert build(site.url()).counts["removed"] == 0
    assert stamps() == before
