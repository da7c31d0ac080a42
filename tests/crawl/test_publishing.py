"""A page goes only if its words stand on published pages. Each rule, and where it would misfire."""

import asyncio
import re

import pytest

import sitefold
from sitefold._workers.threads import ThreadRunner
from tests.support.builds import build, fates, hub, published, set_aside
from tests.support.prose import paragraph, prose
from tests.support.site import page, text

NAMES = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Oak"]
WRONG_CANONICAL = '<link rel="canonical" href="/news">'


def table(*rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return "<table><tr><th>Name</th><th>Value</th></tr><tr>" + "</tr><tr>".join(cells) + "</table>"


def link(href, label):
    return f'<a href="{href}">{label}</a>'


def trees(form="/wiki/{}", *tools):
    return {
        form.format(name): page(name, paragraph(name), links=[t.format(name) for t in tools])
        for name in NAMES
    }


def each(form, make):
    return {form.format(name=name, n=n): make(name, n) for n, name in enumerate(NAMES, 2001)}


def served(serve, pages, links=None):
    """The pages are two links from the start, so that its menu does not vouch for them."""
    menu = page("Menu", paragraph("menu"), links=links or pages)
    return serve({**hub(links=["/menu"]), "/menu": menu, **pages})


def rule_for(report, site, target):
    detail = next(entry.detail for entry in report.urls if entry.url == site.url(target))
    return detail.rpartition(" ")[2]


OWN_WORDS = {
    "short fields": each("/members/{name}/", lambda name, n: page(name, f"<p>Room B{n}</p>")),
    "a role and a link": {"/physics": page("Physics", paragraph(1))}
    | each(
        "/users/{name}",
        lambda name, n: page(name, f"<p>Lecturer</p><p>{link('/physics', 'Physics')}"),
    ),
    "figures": each(
        "/rain/{n}/", lambda _, n: page("Rain", paragraph(1) + table(("York", n % 97)))
    ),
    "ticks": {
        f"/browser?v={mark}": page("Support", paragraph(1) + table(("Grid", tick)))
        for mark, tick in (("a", "✓"), ("b", "✗"))
    },
    "dates": each(
        "/event?id={n}", lambda _, n: page("Open day", f"{paragraph(1)}<p>4 May {n}</p>")
    ),
    "pictures": each(
        "/photo?id={n}", lambda name, _: page("Photo", f"{paragraph(1)}<img src='/{name}.jpg'>")
    ),
    "one word less": {
        "/old": page("Door", f"{paragraph(1)}<p>When it is hot do not open the door at all</p>"),
        "/newer": page("Door", f"{paragraph(1)}<p>When it is hot do open the door at all</p>"),
    },
    "revisions": each("/sheet?part={name}&rev=B", lambda name, _: page(name, paragraph(name, 80))),
    "a wrong canonical URL": {"/news": page("News", paragraph(1))}
    | each("/news?id={n}", lambda name, _: page("News", paragraph(name), head=WRONG_CANONICAL)),
    "specifications": trees("/tree/{}", "/tree/{}/size")
    | each("/tree/{name}/size", lambda name, n: page(f"{name}: size", table(("Height", n % 97)))),
    "another system": trees("/linux/{}", "/mac/{}")
    | each(
        "/mac/{name}",
        lambda name, _: page(name, f"{paragraph(name)}<p>brew {prose(name * 2, 1)}</p>"),
    ),
    "one other word": each(
        "/sheet?rev={n}", lambda name, _: page("Sheet", f"{paragraph(1, 99)}<p>In {name}</p>")
    ),
    "a sign": {
        f"/low?at={n}": page("Low", paragraph(1) + table(("York", low)))
        for n, low in enumerate(("5", "-5", "5%"))
    },
    "a ranking": trees()
    | each(
        "/chart/{n}/",
        lambda name, n: page(
            n, table(*((k, link(f"/wiki/{t}", t)) for k, t in enumerate(NAMES[n % 4 :])))
        ),
    ),
    "a field that most share": trees("/tree/{}", "/tree/{}/size")
    | each("/tree/{name}/size", lambda name, n: page(name, f"<p>Tall: {n % 4 > 0}</p>")),
    "past prices": trees("/tree/{}", "/tree/{}/history")
    | each(
        "/tree/{name}/history", lambda name, n: page(name, table(("2024-05-01", f"{n % 97}.50")))
    ),
    "a directory's numbers": trees()
    | {"/members/": page("Phones", table(*((link(f"/wiki/{n}", n), 555 + len(n)) for n in NAMES)))},
    "posts that their index shows whole": trees("/news/{}")
    | {"/news/": page("News", "".join(f"<h2>{link(n, n)}</h2>{paragraph(n)}" for n in NAMES))},
}


@pytest.mark.parametrize("kind", OWN_WORDS)
def test_pages_with_words_of_their_own_are_published(serve, kind):
    pages = OWN_WORDS[kind]
    site = served(serve, pages, [url for url in pages if not re.search("size|mac|history", url)])
    build(site.url())
    assert published(site) == {"/", "/menu", *pages}


def cards(names, title=lambda name: f"<h2>{name}</h2>"):
    return "".join(f"{title(name)}<p>3 May 2024</p><p>{prose(name)[:150]}…</p>" for name in names)


def titles(names):
    return "".join(f"<p>{link(f'/wiki/{name}', name)} (2 comments)</p>" for name in names)


@pytest.mark.parametrize(
    ("target", "html", "fate", "rule"),
    [
        ("/wiki/Ash?x=1", page("Ash", f"<ul><li>{prose('Ash')}</ul>"), "duplicate", "/wiki/Ash"),
        (
            "/s/1",
            page("Tree", paragraph("Ash"), head='<link rel="canonical" href="/wiki/Ash">'),
            "duplicate",
            "/wiki/Ash",
        ),
        (
            "/wiki/Ash?print=1",
            page("Ash", paragraph("Ash") + link("/wiki/Ash", "Back")),
            "listing",
            "[view]",
        ),
        ("/whole", page("All", "".join(map(paragraph, NAMES))), "listing", "[all-in-one]"),
        ("/whole", page("All", "".join(map(paragraph, [*NAMES, 1]))), "published", "[near-copy]"),
        ("/mot/bois", page("Bois", cards(NAMES[:2])), "listing", "[listing]"),
        ("/tag/wood", page("Wood", titles(NAMES)), "listing", "[listing]"),
        ("/mot/bois", page("Bois", titles(NAMES)), "published", "[likely-listing]"),
        (
            "/tag/wood",
            page("Wood", paragraph(1, 8) + cards(NAMES[:2])),
            "published",
            "[likely-listing]",
        ),
        (
            "/teacher/wiki/Ash",
            page("Ash", paragraph("Ash") + paragraph(1, 9)),
            "published",
            "[near-copy]",
        ),
        ("/genindex.html", page("Index", paragraph(1)), "published", "[generated]"),
        ("/search", page("Search", paragraph(1, 20)), "published", "[likely-tool]"),
        ("/list?sort=a", page("List", "<p>No results.</p>"), "published", "[no-results]"),
    ],
)
def test_the_report_names_the_rule_or_the_original(serve, target, html, fate, rule):
    site = served(serve, trees() | {target: html})
    report = build(site.url())
    assert fates(report, site)[target].endswith(fate)
    assert rule_for(report, site, target).endswith(rule)
    assert published(site) - set_aside(site) == {"/", "/menu", *trees()}


def history(name, n):
    rows = (
        (link(f"/diff/{name}?to={r}", r), f"2024-05-0{r} ada {prose((n, r), 7)}") for r in (1, 2)
    )
    return page(f"Verlauf von {name}", table(*rows))


def form(name, n):
    return page(f"{name} ändern", paragraph("licence", 20) + f"<pre>{prose(name)}</pre>")


@pytest.mark.parametrize("tool", ["/zz/{}", "/wiki/{}/zz", "/wiki/{}?zz=1"])
@pytest.mark.parametrize("make", [history, form])
def test_histories_and_forms_go_whatever_they_are_called(serve, tool, make):
    tools = each(tool.format("{name}"), make)
    site = served(serve, trees("/wiki/{}", tool) | tools, trees())
    report = build(site.url())
    assert published(site) == {"/", "/menu", *trees()} and report.skipped["fruitless"]
    assert rule_for(report, site, tool.format("Ash")) == "[satellite]"


def test_an_old_revision_goes_unless_it_has_a_sentence_of_its_own(serve):
    rows = ((link(f"/wiki/{name}?v=1", "1"), "2024-05-01") for name in NAMES[:3])
    old = each("/wiki/{name}?v=1", lambda name, n: page(name, f"{paragraph(name)}<p>Up to {n}</p>"))
    old["/wiki/Ash?v=1"] = page("Ash", paragraph("Ash") + paragraph("withdrawn", 9))
    logs = {
        f"/wiki/{name}/zz": page("Log", table(row)) for name, row in zip(NAMES, rows, strict=False)
    }
    site = served(serve, trees("/wiki/{}", "/wiki/{}/zz") | logs | old, trees())
    report = build(site.url())
    assert rule_for(report, site, "/wiki/Birch?v=1") == "[revision]"
    assert published(site) - {"/", "/menu", *trees()} == set_aside(site) == {"/wiki/Ash?v=1"}


def test_a_file_that_an_author_wrote_in_a_folder_is_no_listing(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    for name in NAMES[:3]:
        (docs / f"{name}.md").write_text(f"# {name}\n\n{prose(name)}")
    entries = (f"## [{name}]({name}.md)\n\n{prose(name)}\n" for name in NAMES[:3])
    (docs / "tags.md").write_text("# Tags\n\n" + "\n".join(entries))
    assert build(docs).pages == 4


def test_a_folders_index_and_a_shops_category_stay_as_pages(serve):
    priced = "".join(f"<p>{link(f'/wiki/{name}', name)} £4</p>" for name in NAMES)
    fronts = {"/wiki/": page("Trees", titles(NAMES)), "/category/trees": page("Buy", priced)}
    site = served(serve, trees() | fronts)
    build(site.url())
    assert published(site) >= set(fronts) and not set_aside(site)


def test_a_blogs_later_pages_and_tags_go_under_any_name(serve):
    def listing(names):
        byline = "<p>15.06.2024 · 2 Minuten Lesezeit</p>"
        return "".join(f"<h2>{name}</h2>{byline}<p>{prose(name)[:150]}…</p>" for name in names)

    lists = {f"/thema/{n}x/": page(f"Thema {n}x", listing(NAMES[n : n + 2])) for n in range(6)}
    lists["/blatt/2/"] = page("Blog", listing(NAMES[4:]))
    site = serve(
        {"/": page("Blog", listing(NAMES[:4]), links=[*trees(), *lists]), **trees(), **lists}
    )
    build(site.url())
    assert published(site) == {"/", *trees()}


def test_a_fair_sample_reaches_the_end_of_a_pattern(serve):
    hidden = '<meta name="robots" content="noindex">'
    years = {f"/minutes?year={n}": page(f"Year {n}", head=hidden) for n in range(2029, 2009, -1)}
    real = {f"/minutes?year={n}": page(f"Year {n}", paragraph(n)) for n in range(2009, 2004, -1)}
    site = served(serve, years | real)
    build(site.url())
    assert published(site) == {"/", "/menu", *real}


def test_a_published_page_does_not_leave_when_its_pattern_is_cut(serve):
    pages = {f"/tag/t{n}": page(f"Tag {n}", paragraph(n)) for n in range(20)}
    site = served(serve, pages)
    build(site.url())
    hidden = page("Tag", head='<meta name="robots" content="noindex">')
    site.routes |= dict.fromkeys(pages.keys() - {"/tag/t2"}, hidden)
    build(site.url(), allow_mass_removal=True)
    assert published(site) == {"/", "/menu", "/tag/t2"}


def test_a_page_does_not_leave_when_the_pattern_that_led_to_it_is_cut(serve):
    hidden = '<meta name="robots" content="noindex">'
    tags = {f"/tag/t{n}": page(f"Tag {n}", head=hidden) for n in range(20)}
    tags["/tag/t2"] = page("Tag 2", links=["/behind"], head=hidden)
    site = served(serve, tags | {"/behind": page("Behind")}, list(tags)[:4])
    build(site.url())
    site.routes["/menu"] = page("Menu", paragraph("menu"), links=tags)
    build(site.url())
    assert "/behind" in published(site)


@pytest.mark.parametrize("menu", ['<li id="t-specialpages"><a href="/wiki/特別:一覧">x</a>', ""])
def test_a_wikis_special_pages_are_known_in_any_language(serve, menu):
    head = '<meta name="generator" content="MediaWiki 1.43">'
    special = page("版", paragraph(1), head=head).replace("<body>", '<body class="ns-special">')
    home = page("Home", links=["/wiki/特別:版"], head=head).replace("</ul>", f"{menu}</ul>")
    site = serve({"/": home, "/wiki/%E7%89%B9%E5%88%A5:%E7%89%88": special})
    assert build(site.url()).pages == 1
    assert any("%E7%89%B9" in target for target in site.targets()) == (not menu)


def test_ghosts_portal_links_are_no_routes(serve):
    head = '<meta name="generator" content="Ghost 5.130"><script src="/theme.js"></script>'
    site = serve({"/": page("Home", paragraph(1), links=["#/portal/signin"], head=head)})
    assert len(build(site.url()).urls) == 1 and "/theme.js" not in site.targets()


def test_a_crawl_gives_doubtful_pages_too(serve):
    pages = {"/tag/wood": page("Wood", titles(NAMES)), "/search": page("Search")}
    site = served(serve, trees() | pages)

    async def crawl():
        async with sitefold.Client(delay=0, runner=ThreadRunner()) as client:
            return {one.url: one.set_aside async for one in client.crawl(site.url())}

    given = asyncio.run(crawl())
    assert len(given) == len(NAMES) + 3 and given[site.url("/search")]


@pytest.mark.parametrize(
    ("more", "is_published"),
    [("", False), ("Checksum: 9f20bcb0", True), ("This release needs a newer relay board.", True)],
)
def test_a_source_file_beside_its_page_goes_unless_it_says_more(serve, more, is_published):
    words = " ".join(map(prose, NAMES))
    site = served(
        serve,
        {
            "/firing/": page("Firing", f"<p>{words}</p>", links=["/firing/index.txt"]),
            "/firing/index.txt": text(f".. slug: firing\n\nFiring\n======\n\n{words}\n\n{more}"),
        },
    )
    build(site.url())
    assert "/firing/" in published(site)
    assert ("/firing/index.txt" in published(site)) is is_published
