"""No word that took a login reaches a public file, in any order of events."""

import asyncio
import json
import random
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

import sitefold
from sitefold._cli.app import run
from sitefold._search.database import index_path
from sitefold._workers.threads import ThreadRunner
from tests.support.builds import build, contents, corpus, published
from tests.support.prose import paragraph
from tests.support.site import Reply, page, redirect

OPEN = ["/ash", "/birch", "/cedar", "/elm"]
KEY = "5f0c9a7be3d14c28a6f1b0d97e42c3a8d5b6e710"


class Interrupted(Exception):
    pass


def members_site(serve):
    """Members see more on open pages, a closed page, and a page that only they are told of."""

    def answer(request):
        name, is_member = request.target, bool(request.headers["Cookie"])
        if name in site.down and not is_member:
            return Reply("Down", 503)
        if name == "/closed" and not is_member:
            return Reply("Members only", 403)
        if name not in ("/", "/closed", "/zanzibar", *OPEN):
            return Reply("No", 404)
        extra = "<p>Members meet in Zanzibar.</p>" * (is_member or name == "/zanzibar")
        links = [*OPEN, "/closed", *["/zanzibar"] * is_member]
        return page(f"Page {name[1:]}", paragraph(name) + extra, links=links)

    site = serve({"*": answer})
    site.down = ()
    return site


def leaks(folder="dist"):
    return [name for name, content in contents(folder).items() if b"zanzibar" in content.lower()]


def stop_after(phase, count):
    def progress(now, done, total):
        if now == phase and done >= count:
            raise Interrupted

    return progress


def manifest(folder="dist"):
    return json.loads(Path(folder, "manifest.json").read_text())


@pytest.mark.parametrize("seed", range(12))
def test_no_sequence_of_builds_publishes_a_private_word(serve, seed):
    chance, site, public_builds = random.Random(seed), members_site(serve), 0
    releases = seed % 3 == 0
    live = Path("dist/current" if releases else "dist")
    for step in range(9):
        is_last = step == 8
        if lost := chance.choice([None, None, None, "dist", ".sitefold"]):
            shutil.rmtree(lost, ignore_errors=True)
        site.down = chance.sample(OPEN, chance.choice([0, 0, 2]))
        was_private = (live / "manifest.json").exists() and manifest(live)["credentials"]
        options = {
            "releases": releases,
            "clean": chance.random() < 0.2 or (is_last and was_private),
        }
        options["allow_mass_removal"] = options["clean"]
        if not is_last and chance.random() < 0.5:
            options["header"] = f"Cookie: session={chance.randrange(2)}"
        if not is_last and chance.random() < 0.4:
            options["progress"] = stop_after(*chance.choice([("Fetching", 5), ("Writing", 1)]))
        with suppress(Interrupted, sitefold.UsageError):
            build(site.url(), **options)
            if "header" not in options:
                public_builds += 1
                assert not manifest(live)["credentials"]
                index = index_path("dist")
                assert not index.exists() or b"zanzibar" not in index.read_bytes().lower()
            sitefold.search("dist", "members")
        if (live / "manifest.json").exists() and not manifest(live)["credentials"]:
            assert leaks() == [], step
    assert public_builds


def test_an_interrupted_run_is_resumed_only_with_its_own_login(serve):
    site = members_site(serve)
    for header, is_resumed in (("Cookie: a=1", True), ("Cookie: a=2", False), ((), False)):
        shutil.rmtree("dist", ignore_errors=True)
        with pytest.raises(Interrupted):
            build(site.url(), header="Cookie: a=1", progress=stop_after("Fetching", 5))
        notices = []
        build(site.url(), header=header, notify=notices.append)
        assert any("Resuming" in notice for notice in notices) is is_resumed


def test_a_failed_login_build_costs_a_public_mirror_no_last_good_copy(serve):
    site = members_site(serve)
    build(site.url())
    before = {url: (page["text"], page["last_updated"]) for url, page in corpus().items()}
    with pytest.raises(Interrupted):
        build(site.url(), header="Cookie: a=1", progress=stop_after("Writing", 1))
    site.down = OPEN[:2]
    assert build(site.url()).counts["failed"] == 2
    assert {url: (page["text"], page["last_updated"]) for url, page in corpus().items()} == before


def test_a_fresh_cookie_keeps_the_copy_of_a_page_that_fails(serve):
    site = members_site(serve)
    build(site.url(), header="Cookie: a=1")
    site.routes["/closed"] = Reply("Down", 503)
    assert build(site.url(), header="Cookie: a=2").counts["failed"] == 1
    assert "Zanzibar" in corpus()[site.url("/closed")]["text"]


def test_a_member_is_not_given_the_public_page_on_a_304(serve):
    def same_tag(request):
        if request.headers["If-None-Match"]:
            return Reply(status=304)
        text = paragraph("/") + "<p>Zanzibar.</p>" * bool(request.headers["Cookie"])
        return Reply(page("Home", text), headers={"ETag": '"1"'})

    site = serve({"/": same_tag})
    build(site.url())
    build(site.url(), header="Cookie: a=1")
    assert leaks()


def test_public_releases_are_not_put_beside_a_private_mirror(serve):
    site = members_site(serve)
    build(site.url(), header="Cookie: a=1")
    with pytest.raises(sitefold.UsageError, match="beside the releases"):
        build(site.url(), releases=True, clean=True)
    assert build(site.url(), header="Cookie: a=1", releases=True).complete
    Path("dist/manifest.json").write_text('{"name": "An app"}')
    assert build(site.url(), releases=True, clean=True).complete


def test_declaring_a_mirror_public_drops_the_history_of_its_private_pages(serve):
    site = members_site(serve)
    build(site.url(), header="Cookie: a=1", releases=True)
    build(site.url(), header="Cookie: a=1", releases=True, public=True, exclude="zanzibar")
    assert [name for name, content in contents().items() if b"/zanzibar" in content] == []


@pytest.mark.parametrize("has_mirror", [True, False])
def test_rows_of_an_earlier_format_are_private_unless_the_public_mirror_holds_them(
    serve, has_mirror
):
    site = members_site(serve)
    build(site.url())
    with pytest.raises(Interrupted):
        build(site.url(), header="Cookie: a=1", progress=stop_after("Writing", 1))
    with closing(sqlite3.connect(next(Path(".sitefold").glob("dist-*.db")))) as state:
        for table in ("visits", "copies", "responses", "records", "meta", "previous"):
            state.execute(f"ALTER TABLE {table} DROP COLUMN login")
        state.executescript("DROP TABLE logins; PRAGMA user_version = 2")
    if not has_mirror:
        shutil.rmtree("dist")
    site.down = ["/elm"]
    build(site.url())
    assert leaks() == []
    assert ("/elm" in published(site)) is has_mirror


@pytest.mark.parametrize(
    ("query", "sets_cookie"),
    [
        ("access_token=abc", True),
        (f"lang=en&key={KEY}", False),
        ("pwd=abc", False),
        (f"code={KEY}", False),
        ("auth[token]=abc", False),
        (f"x-vercel-protection-bypass={KEY}", True),
    ],
)
def test_a_key_in_the_start_url_is_a_login_and_is_never_written(serve, query, sets_cookie):
    secret = query.rpartition("&")[2]

    def home(request):
        if secret in request.target and sets_cookie:
            return Reply(status=302, headers={"Location": "/", "Set-Cookie": "in=1"})
        if secret in request.target or request.headers["Cookie"]:
            return page("Home", paragraph("/"), links=["/ash"])
        return Reply("Who are you?", 401)

    site = serve({"/": home, "/ash": page("Ash", paragraph("/ash"))})
    with pytest.raises(sitefold.UsageError, match="--public"):
        build(site.url(f"/?{query}"), base_url="https://m.example/")
    for _ in range(2):
        report = build(site.url(f"/?{query}"))
        assert report.pages == 2 and report.complete and manifest()["credentials"]
    written = [
        *contents().values(),
        *contents(".sitefold").values(),
        repr(report.to_dict()).encode(),
    ]
    assert not any(secret.encode() in content for content in written)
    fetched = sitefold.fetch(site.url(f"/?{query}"), allow_private=True)
    assert secret not in json.dumps(fetched.to_dict())


def test_a_key_in_the_start_url_goes_along_with_a_redirect(serve):
    def docs(request):
        return page("Docs", paragraph("/")) if "token=abc" in request.target else Reply("", 401)

    site = serve({"/docs": redirect("/docs/?token=abc"), "/docs/": docs})
    assert build(site.url("/docs?token=abc")).complete
    assert published(site) == {"/docs/"}


def test_a_site_that_puts_the_typed_key_on_its_links_is_crawled_whole(serve):
    def answer(request):
        path, _, query = request.target.partition("?")
        if path not in ("/", *OPEN) or query != f"key={KEY}":
            return Reply("No", 404)
        body = f'{paragraph(path)}<p>See <a href="/elm?key={KEY}">the elm</a> too.</p>'
        return page(f"Page {path}", body, links=[f"{name}?key={KEY}" for name in OPEN])

    site = serve({"*": answer})
    for _ in range(2):
        report = build(site.url(f"/?key={KEY}"))
        assert published(site) == {"/", *OPEN}
    assert b"[the elm](elm.md)" in contents()["ash.md"]
    assert KEY not in repr(report.to_dict()) + repr(contents())


def test_a_list_of_urls_spreads_no_header(serve, capsys):
    sites = [serve({"/": page(name, paragraph(name))}) for name in ("Ours", "Theirs")]
    Path("urls.txt").write_text("\n".join(site.url() for site in sites))
    command = ["build", "--urls", "urls.txt", "--header", "Cookie: a=1"]
    assert run(command) == 2 and "--source-url" in capsys.readouterr().err
    assert run([*command, "--source-url", sites[0].url()]) == 0
    assert [any(r.headers["Cookie"] for r in site.requests) for site in sites] == [True, False]


def test_keys_that_name_pages_are_no_login(serve):
    targets = [f"/doc?key={KEY[:-1]}{n}" for n in range(2)] + ["/find?key=colour"]
    targets += ["/item?code=SKU4006381333931XL2024", "/play?code=fn+main1234567890123()"]
    site = serve({target: page(f"Doc {n}", paragraph(target)) for n, target in enumerate(targets)})
    build([site.url(target) for target in targets])
    assert published(site) == set(targets) and not manifest()["credentials"]


@pytest.mark.parametrize("header", ["Cookie: a=1", ()])
def test_secrets_leave_the_links_of_private_pages_only(serve, header):
    body = (
        f'{paragraph("/")}<p>Follow <a href="/activity.atom?key={KEY}&amp;all=1">the feed</a>, '
        f'or paste {KEY} into <a href="/reader?key=colour&amp;pageToken=p2">your reader</a>.</p>'
        '<p><img alt="Chart" src="/chart.png?access_token=abc"></p>'
        "<pre>curl /api?access_token=YOUR_TOKEN</pre>"
        f"<p>Your calendar is at /cal.ics?all=1&amp;api_key={KEY[::-1]}.</p>"
    )
    site = serve({"/": page("Home", body)})
    build(site.url(), header=header)
    for secret in (KEY.encode(), KEY[::-1].encode(), b"token=abc"):
        assert any(secret in content for content in contents().values()) is (not header)
    text = corpus()[site.url()]["text"]
    assert "&all=1" in text and "key=colour&pageToken=p2" in text and "token=YOUR_TOKEN" in text


@pytest.mark.parametrize(
    ("href", "is_secret"),
    [
        (f"/app#access_token={KEY}", True),
        (f"/open?next=/feed?key={KEY}", True),
        (f"/open?next=%2Ffeed%3Fall%3D1%26key%3D{KEY}", True),
        (f"/feeds/{KEY}.xml", True),
        (f"/calendar/private-{KEY}/basic.ics", True),
        (f"/reset-password/{KEY}", True),
        (f"https://hooks.chat.example/services/T01/{KEY}", True),
        (f"/log#commit={KEY}", False),
        (f"/open?next=%2Fcommit%2F{KEY}", False),
        (f"/commits/{KEY}#token", False),
    ],
)
def test_a_key_within_a_link_is_masked_and_a_commit_is_not(serve, href, is_secret):
    body = f'{paragraph("/")}<p>The fix is <a href="{href}">in this change</a>, {KEY}.</p>'
    build(serve({"/": page("Home", body)}).url(), header="Cookie: a=1")
    assert any(KEY.encode() in content for content in contents().values()) is not is_secret


@pytest.mark.parametrize(
    ("body", "kept", "gone"),
    [
        ('<a href="/app#token=k7">Open</a>', "Open", "token=k7"),
        (f'<a href="/order?key={KEY}">Order</a> {KEY} is late.', f" {KEY} is", f"={KEY}"),
        (f'<a href="/board?key={KEY}">Your board</a> has the key {KEY}.', "has the key", KEY),
        (f'<a href="/p/{KEY}">A post</a> <a href="/p/{KEY}/feed">Replies</a>', KEY, "xxx"),
        ('<a href="/internationalization-in-2020/feed">Replies</a>', "in-2020/feed", "xxx"),
        (f"Subscribe to https://cal.example/ical/{KEY}.", "cal.example", KEY),
    ],
)
def test_keys_are_masked_and_ids_are_not(serve, body, kept, gone):
    site = serve({"/": page("Home", f"{paragraph('/')}<p>{body}</p>")})
    text = sitefold.fetch(site.url(), allow_private=True, header="Cookie: a=1").document.markdown
    assert kept in text and gone not in text


def test_a_link_with_a_key_in_its_path_is_not_opened_unless_the_site_lies_there(serve):
    root = f"/secret/{KEY[::-1]}/"
    links = [f"{root}ash.html", f"{root}invite/{KEY}"]
    site = serve({url: page(f"Page {n}", paragraph(url)) for n, url in enumerate(links)})
    site.routes[root] = page("Home", paragraph("/"), links=links)
    report = build(site.url(root), header="Cookie: a=1")
    assert published(site) == {root, links[0]} and KEY not in repr(report.to_dict())


def test_an_index_without_the_login_keeps_no_line_of_a_private_page(serve):
    site = members_site(serve)
    site.routes["/closed"] = lambda request: (
        page("Zanzibar", paragraph("z")) if request.headers["Cookie"] else Reply("No", 403)
    )
    for header in ("Cookie: a=1", ()):
        options = {"header": header, "delay": 0, "runner": ThreadRunner()}
        asyncio.run(sitefold.generate_llms_txt(site.url(), **options))
        assert bool(leaks("llms_txt")) is bool(header)
