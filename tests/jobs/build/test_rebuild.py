"""Rebuilds: nothing moves unless the site did, and a failure is not a deletion."""

import gc
import random
import shutil
import time
import tracemalloc
from pathlib import Path

import pytest

import sitefold
from sitefold._model import ledger
from sitefold._retrieve.derive import derive
from tests.support.builds import build, corpus, fates, hub, published, stamps, undated
from tests.support.site import Reply, page, redirect, text

LONG_AGO = {"Last-Modified": "Wed, 01 Jan 2020 10:00:00 GMT"}


@pytest.fixture
def site(serve):
    site = serve(hub("a", "b", "c", "hub"))
    site.routes["/hub"] = Reply(page("Hub", links=["/leaf"]), headers=LONG_AGO)
    site.routes["/leaf"] = page("Leaf", "<h2 id='part'>Part</h2><p>Only the hub links here.</p>")
    build(site.url())
    site.requests.clear()
    return site


def changed_since(before):
    after = stamps()
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def test_an_unchanged_site_is_asked_conditionally_and_no_file_is_touched(site):
    before = stamps()
    assert build(site.url()).counts["unchanged"] == 6
    assert not changed_since(before)
    assert [request.status for request in site.requests].count(304) == 6
    assert 200 not in [request.status for request in site.requests]


@pytest.mark.parametrize("loses_state", [False, True])
def test_a_page_whose_text_stands_keeps_its_record(site, loses_state):
    before = stamps()
    site.routes["/a"] += "<script>token = 'another each time'</script>"
    if loses_state:
        shutil.rmtree(".sitefold")
    time.sleep(1)  # Dates have whole seconds.
    assert build(site.url()).counts["unchanged"] == 6
    assert not changed_since(before)


def test_an_edit_changes_that_twin_alone(site):
    before = stamps()
    assert corpus()[site.url("/hub")]["last_updated"] == "2020-01-01T10:00:00Z"
    site.routes["/hub"] = Reply(page("Hub", "<p>New words.</p>", links=["/leaf"]), headers=LONG_AGO)
    report = build(site.url())
    assert fates(report, site)["/hub"] == "changed:published" and report.counts["changed"] == 1
    assert {name for name in changed_since(before) if name.endswith(".md")} - {"sitemap.md"} == {
        "hub.md"
    }
    assert corpus()[site.url("/hub")]["last_updated"] > "2021"


def test_changed_settings_and_damaged_files_are_noticed(site):
    Path("dist/a.md").write_text("scribble")
    Path("dist/b.html").unlink()
    build(site.url())
    assert "Page a" in Path("dist/a.md").read_text() and Path("dist/b.html").exists()
    build(site.url(), base_url="https://llm.example.com")
    assert "(https://llm.example.com/a.md)" in Path("dist/llms.txt").read_text()
    build(site.url(), strip_selectors=["h2"])
    assert "## Part" not in corpus()[site.url("/leaf")]["text"]


def test_a_logo_that_changes_or_cannot_be_read_is_noticed(site):
    logo, notices = Path("logo.svg"), []
    for width in (11, 22):
        logo.write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><rect width="{width}"/></svg>')
        build(site.url(), logo="logo.svg")
        assert f'width="{width}"' in Path("dist/logo.svg").read_text()
    assert build(site.url(), logo="x" * 300 + ".svg", notify=notices.append).complete
    assert "wordmark" in notices[-1] and not Path("dist/logo.svg").exists()


@pytest.mark.parametrize("seed", range(3))
def test_an_incremental_build_with_shuffled_replies_equals_a_clean_one(serve, seed):
    rng = random.Random(seed)
    names = [f"/{rng.choice(['', 'x/', 'y/'])}p{number}" for number in range(25)]

    def made_up(name):
        body = f"<p>About {name}, take {rng.random()}. <a href='{rng.choice(names)}'>More</a></p>"
        return page(f"On {name}", body, links=rng.sample(names, 3))

    pages = {name: made_up(name) for name in ["/", *names]}

    def slowly(request):
        time.sleep(random.random() / 100)
        return pages.get(request.target, Reply("", 404))

    site = serve({"*": slowly})
    build(site.url(), limit=15)
    for name in rng.sample(names, 8):
        pages[name] = rng.choice([made_up(name), Reply("", 410), redirect(names[0]), pages["/"]])
    pages[names[0]] = made_up(names[0])
    build(site.url(), limit=15, allow_mass_removal=True)
    build(site.url(), "clean", limit=15, concurrency=1)
    assert undated() == undated("clean")


@pytest.mark.parametrize("loses_state", [False, True])
@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply("", 503), "server_error"),
        (Reply("", 401), "access_denied"),
        (Reply("", 403), "access_denied"),
        (redirect("/login?next=/hub"), "login_required"),
        (
            "<title>Just a moment...</title><p>Checking your browser before accessing.</p>",
            "bot_check",
        ),
    ],
)
def test_a_page_that_fails_keeps_its_copy_and_its_links(site, reply, reason, loses_state):
    before = stamps()
    site.routes["/hub"] = reply
    site.routes["/login"] = page("Log in", '<form><input type="password"></form>')
    if loses_state:
        shutil.rmtree(".sitefold")
    for _ in range(2):
        report = build(site.url())
        assert fates(report, site)["/hub"] == f"failed:{reason}" and not report.complete
        assert not changed_since(before)


@pytest.mark.parametrize("loses_state", [False, True])
@pytest.mark.parametrize(
    "outage", [{"*": Reply("", 503)}, {"/robots.txt": text(""), "*": Reply("", 403)}]
)
def test_a_site_that_is_down_leaves_the_mirror_alone(site, outage, loses_state):
    before = stamps()
    site.routes = outage
    if loses_state:
        shutil.rmtree(".sitefold")
    with pytest.raises(sitefold.BuildError, match="No page could be fetched"):
        build(site.url())
    assert not changed_since(before)


def test_pages_leave_for_a_reason(site):
    site.routes["/hub"] = Reply("", 410)
    site.routes["/robots.txt"] = text("User-agent: *\nDisallow: /a")
    found = fates(build(site.url()), site)
    assert [found["/a"], found["/hub"], found["/leaf"]] == [
        "removed:robots_disallowed",
        "removed:not_found",
        "removed:unlinked",
    ]
    assert published(site) == {"/", "/b", "/c"} and not Path("dist/leaf.md").exists()


def test_pages_of_a_sitemap_that_fails_are_kept(serve):
    site = serve({**hub("a"), "/orphan": page("Orphan")})
    site.routes["/sitemap.xml"] = text(site.url("/orphan"))
    build(site.url())
    site.routes["/sitemap.xml"] = Reply("", 500)
    build(site.url())
    assert "/orphan" in published(site)


def test_losing_most_pages_needs_a_flag(site):
    before = stamps()
    site.routes = hub("a")
    with pytest.raises(sitefold.BuildError, match=r"4 of the 6 .*--allow-mass-removal"):
        build(site.url())
    assert not changed_since(before)
    assert build(site.url(), allow_mass_removal=True).counts["removed"] == 4


def test_a_changed_page_is_extracted_again_and_no_other(serve):
    site, extracted = serve(hub("a", "b")), []
    site.etags = False

    class Watching:
        async def run(self, function, *arguments):
            if function is derive:
                extracted.append(arguments[0][0].url)
            return function(*arguments)

    build(site.url())
    site.routes["/a"] = page("Edited")
    build(site.url(), runner=Watching())
    assert extracted == [site.url("/a")]


async def test_pages_are_not_held_in_memory(serve, monkeypatch):
    monkeypatch.setattr("sitefold._jobs.build.batches.BATCH_PAGES", 1)

    async def held(count):
        """At the end of each phase, when no page is on its way any more."""
        body = "<pre>" + f"{'x' * 999}\n" * 40 + "</pre>"
        site = serve({**hub(links=[f"/{n}" for n in range(count)])})
        site.routes |= {f"/{n}": page(f"Page {n}", body).encode() for n in range(count)}
        sizes = {}

        def measure(phase, done, total):
            if done == total:
                site.requests.clear()
                gc.collect()
                sizes[phase] = tracemalloc.get_traced_memory()[0]

        tracemalloc.start()
        try:
            async with sitefold.Client(delay=0) as client:
                await client.build(site.url(), f"dist-{count}", progress=measure)
        finally:
            tracemalloc.stop()
        return sizes

    await held(1)
    few, many = await held(19), await held(219)
    for phase in ("Fetching", "Writing"):
        assert (many[phase] - few[phase]) / 200 < 4000, "a page's text alone is 40,000 bytes"


@pytest.mark.parametrize(
    ("listing", "outage"),
    [
        ("/sitemap.xml", Reply("", 403)),
        ("/sitemap.xml", page("One moment")),
        ("/llms.txt", Reply("", 500)),
    ],
)
def test_a_listed_page_stays_until_its_list_is_known_to_be_gone(site, listing, outage):
    entry = site.url("/listed")
    site.routes["/listed"] = page("Listed")
    site.routes[listing] = text(f"# Site\n\n- [Listed]({entry})" if "llms" in listing else entry)
    build(site.url())
    site.routes[listing] = outage
    for _ in range(2):
        assert fates(build(site.url()), site)["/listed"] == "unchanged:published"
    del site.routes[listing]
    assert fates(build(site.url()), site)["/listed"] == "removed:unlinked"


def test_a_host_that_refuses_all_missing_files_still_lets_pages_go(site):
    site.routes = {**hub("a", "b", "c"), "*": Reply("", 403)}
    assert fates(build(site.url()), site)["/leaf"] == "removed:unlinked"


@pytest.mark.parametrize(("link", "walled"), [("/old", "/new/"), ("/new", "/new")])
def test_a_wall_behind_a_redirect_deletes_nothing_when_the_state_is_gone(serve, link, walled):
    site = serve({**hub("a", links=[link]), link: redirect("/new/"), "/new/": page("New")})
    build(site.url())
    shutil.rmtree(".sitefold")
    site.routes[walled] = Reply("", 403)
    assert not build(site.url()).complete
    assert published(site) == {"/", "/a", "/new/"}


def test_a_redirect_that_fails_does_not_hold_back_its_page(serve):
    site = serve({**hub("a", links=["/old"]), "/old": redirect("/new"), "/new": page("New")})
    build(site.url())
    site.routes |= {"/old": Reply("", 500), "/new": page("New", links=["/more"])}
    site.routes["/more"] = page("More")
    build(site.url())
    assert published(site) == {"/", "/a", "/new", "/more"}
    build(site.url(), exclude=["^/new"])
    assert "/new" not in published(site)


def test_a_state_older_than_the_mirror_brings_no_old_text_back(site):
    shutil.copytree(".sitefold", "cached")
    site.routes["/a"] = page("Rewritten")
    build(site.url())
    before = corpus()
    shutil.rmtree(".sitefold")
    Path("cached").rename(".sitefold")
    site.routes["/a"] = Reply("", 500)
    assert fates(build(site.url()), site)["/a"] == "failed:server_error"
    assert corpus() == before


@pytest.mark.parametrize("rest", [b"", b'{"url":', b'{"url":"\xff"}\n'])
def test_a_corpus_that_was_cut_short_is_not_taken_for_the_whole_mirror(site, rest):
    file = Path("dist/corpus.jsonl")
    file.write_bytes(file.read_bytes().splitlines(keepends=True)[0] + rest)
    shutil.rmtree(".sitefold")
    with pytest.raises(sitefold.BuildError, match="is missing or damaged"):
        build(site.url())
    assert build(site.url(), clean=True).pages == 6


def test_a_site_too_large_for_memory_gives_the_same_mirror(site, monkeypatch):
    site.routes["/b"] = Reply("", 404)
    site.routes["/c"] = site.routes["/copy"] = page("C", links=["/copy", "/tag/x"])
    shutil.copytree("dist", "spilled")
    expected = build(site.url())
    monkeypatch.setattr(ledger, "IN_MEMORY", 1)
    monkeypatch.setattr(ledger, "_ROWS_AT_ONCE", 2)
    assert build(site.url(), "spilled").urls == expected.urls
    assert undated("spilled") == undated()
