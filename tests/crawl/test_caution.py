"""A crawl only reads."""

from pathlib import Path

import pytest

import sitefold
from sitefold._cli.deploy import deploy
from sitefold._cli.servers import serve as serve_mirror
from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions
from sitefold._model.links import Login
from sitefold._software.actions import request_acts
from tests.support.builds import build, hub, published, sitemap
from tests.support.prose import paragraph
from tests.support.site import page, redirect, text

COOKIE = {"header": ["Cookie: session=1"]}
FOR_BUILD = ExtractOptions(for_build=True)


def linking(*anchors):
    body = "".join(f"<p>{anchor}</p>" for anchor in anchors)

    def answer(request):
        return page("Home", body) if request.target == "/" else page(f"At {request.target}")

    return {"*": answer}


def a(href, label="More", attributes=""):
    return f'<a href="{href}" {attributes}>{label}</a>'


def asked(site):
    return {target for target in site.targets() if not target.endswith((".md", ".txt", ".xml"))}


@pytest.mark.parametrize("options", [{}, COOKIE, {**COOKIE, "include": ["."], "robots": "ignore"}])
def test_links_that_act_are_never_requested(serve, options):
    acting = {
        "/login.php?action=logout": ("x", ""),
        "/post.php?post=4&_wpnonce=3c4d5e6f7a": ("x", ""),
        "/notes/12/delete": ("×", ""),
        "/vote/12": ("▲", ""),
        "/?add-to-cart=31": ("I want it", ""),
        "/index.php?title=Alder&action=edit": ("Change", ""),
        "/n/13": ("Away with it", 'data-method="delete"'),
        "/n/14": ("Away with it", "onclick=\"return confirm('Sure?')\""),
        "/n/15": ("Go", 'hx-post="/n/15"'),
        "/bye": ("Log out", 'role="button"'),
        "/n/17": ("Go", 'method="POST"'),
        "/n/18": ("Go", "x-on:click=\"confirm('Sure?')\""),
        "/cart/add/blue-mug": ("I want it", ""),
        "/index.php?topic=1.0;action=delete": ("×", ""),
        "/issue3?@action=retire": ("×", ""),
        "/viewtopic.php?t=1&unlock=1&hash=3c4d5e6f": ("×", ""),
        "/index.php?task=pubblica&3c4d5e6f7a3c4d5e6f7a3c4d5e6f7a01=1": ("×", ""),
        "/notes/kiln/delete": ("×", ""),
        "/like/12": ("♥", ""),
        "/?remove_id=3": ("×", ""),
    }
    with_a_login = {
        "/accounts/logout/": ("Leave", ""),
        "/abmelden": ("Tschüss", ""),
        "/n/12/x": ("Delete", ""),
        "/n/16": ("Like", 'class="btn"'),
        "/subscribe?list=news": ("Get our letter", ""),
        "/user/logout": ("Log out ada", ""),
    }
    acting |= with_a_login if options else {}
    site = serve(linking(*(a(href, *rest) for href, rest in acting.items())))
    report = build(site.url(), **options)
    assert asked(site) == {"/"}
    assert report.skipped == {"action": len(acting)}
    assert all(entry.detail.endswith("]") for entry in report.urls if entry.reason == "action")


@pytest.mark.parametrize("options", [{}, COOKIE])
def test_pages_about_acting_are_pages(serve, options):
    guides = {
        "/guide/delete-a-note.html": "Delete a note",
        "/reference/auth/logout.html": "Logout",
        "/docs/cli/delete": "delete",
        "/docs/admin/users/": "Users",
        "/wiki/Vote": "Vote",
        "/how-to-delete-your-account": "How to delete your account",
        "/index.php?title=Birch": "Birch",
        "/?p=12": "A post",
        "/index.php?title=Logout": "Logout",
        "/doku.php?id=tools:delete": "Delete",
        "/issues/12": "Logout fails",
        "/news/new-office": "New office",
        "/2024/05/leave-policy/": "Leave policy",
        "/wiki/Billing": "Billing",
        "/docs/api/notes/delete": "Delete",
        "/index.php?id_annonce=5": "Une annonce",
        "/forumdisplay.php?fid=2": "A forum",
        "/index.php?route=product/product&product_id=4": "A mug",
    }
    site = serve(linking(*(a(href, label) for href, label in guides.items())))
    build(site.url(), **options)
    assert published(site) == {"/", *guides}


ARTICLES = {
    "/t/delete-account/123": "How do I close my account?",
    "/questions/1234/delete-account": "Closing an account",
    "/lessons/4/join": "Join",
    "/chapter/3/merge.html": "Merge sort",
    "/vote/2024": "Results of the election",
    "/buy/4711": "House in Elm Street",
    "/buy?city=leeds&page=2": "Houses in Leeds",
    "/law?act=Right+to+Buy": "The Right to Buy Act",
    "/coin?token=bitcoin": "Bitcoin",
    "/man?cmd=git-add": "git-add(1)",
    "/help?cmd=add": "add",
    "/api/sets/remove": "remove",
    "/abmelden": "Wohnsitz abmelden",
}


def test_without_a_login_a_verb_in_a_path_or_a_value_is_no_action(serve):
    site = serve(linking(*(a(*link, 'data-annonce-id="7"') for link in ARTICLES.items())))
    site.routes |= {href: page(title, paragraph(title)) for href, title in ARTICLES.items()}
    build(site.url())
    assert published(site) == {"/", *ARTICLES}


@pytest.mark.parametrize(("options", "is_read"), [({}, True), (COOKIE, False)])
@pytest.mark.parametrize("namer", ["sitemap", "keep"])
def test_without_a_login_what_is_named_is_requested(serve, namer, options, is_read):
    site = serve(linking(a("/rule/12/delete"), a("/note/3/remove")))
    if namer == "sitemap":
        site.routes["/sitemap.xml"] = sitemap(site, "/rule/12/delete")
    build(site.url(), keep=[".", "^/rule/"] if namer == "keep" else ["."], **options)
    assert asked(site) == ({"/", "/rule/12/delete"} if is_read else {"/"})


@pytest.mark.parametrize("tool", ["/_edit/{}", "/w/edit/{}.md", "/szerkeszt/{}"])
def test_with_a_login_a_tool_before_the_pages_name_is_not_opened(serve, tool):
    names = ["Kiln", "Clay", "Glaze"]
    site = serve(hub(links=[f"/wiki/{name}" for name in names]))
    for name in names:
        site.routes[f"/wiki/{name}"] = page(name, links=[tool.format(name)])
    assert build(site.url(), **COOKIE).skipped == {"doubtful": 3}
    assert len(asked(site)) == 4


def test_a_published_page_that_a_login_makes_doubtful_keeps_its_copy(serve):
    site = serve(linking(a("/?frob=1")))
    build(site.url(), **COOKIE, include=["^/", "frob"])
    site.requests.clear()
    assert not build(site.url(), **COOKIE).complete
    assert published(site) == {"/", "/?frob=1"} and asked(site) == {"/"}


def test_with_a_login_a_key_is_neither_sent_nor_reported(serve):
    key = "3c4d5e6f7a" * 4
    site = serve(linking(a(f"/news?key={key}")))
    assert key not in repr(build(site.url(), **COOKIE).urls) and asked(site) == {"/"}


def test_a_menu_may_name_pages_with_words_that_are_verbs_too(serve):
    pages = {"/join/": "Join", "/collections/new": "New", "/add-ons?page=2": "2"}
    site = serve(linking(*(a(href, label, 'class="dropdown"') for href, label in pages.items())))
    build(site.url())
    assert published(site) == {"/", *pages}


def test_a_page_is_read_though_another_link_to_it_deletes_it(serve):
    routes = linking(a("/n/1", "Destroy", 'data-method="delete" data-confirm="Sure?"'), a("/all"))
    site = serve(routes | {"/all": page("All", links=["/n/1"])})
    build(site.url())
    assert "/n/1" in published(site)


def test_a_redirect_or_a_sitemap_does_not_lead_to_an_action(serve):
    site = serve(linking(a("/a"), a("/b")))
    site.routes["/a"], site.routes["/b"] = redirect("/logout"), redirect("/admin/")
    site.routes["/sitemap.xml"] = sitemap(site, "/n/1/delete")
    report = build(site.url(), **COOKIE)
    assert asked(site) == {"/", "/a", "/b"}
    assert report.skipped == {"action": 2, "doubtful": 1}


def test_with_a_login_only_what_looks_like_a_document_is_followed(serve):
    doubtful = [
        "/wp-admin/",
        "/account/keys",
        "/rm.php?id=3",
        "/?frob=1",
        "/n/12/zap",
        "/clear-cache",
        "/logout.html",
        "/admin/index.html",
        "/blog/admin/",
        "/wiki/Kiln/delete",
        "/viewtopic.php?t=1&watch=topic",
        "/index.php?page=delete_note&id=3",
        "/index.php?topic=1.0;sa=sticky",
    ]
    site = serve(linking(*map(a, doubtful)))
    report = build(site.url(), **COOKIE, include=["^/"])
    assert asked(site) == {"/"} and report.skipped == {"doubtful": len(doubtful)}
    build(site.url(), "named", **COOKIE, include=["^/$", "^/account/", "frob"])
    assert published(site, "named") == {"/", "/account/keys", "/?frob=1"}
    build(site.url(), "anonymous")
    assert set(doubtful) <= asked(site)


def test_with_a_login_a_label_and_a_folder_that_agree_on_a_verb_are_doubted(serve):
    site = serve(linking(a("/tracking/mark/forums/", "Mark forums read"), a("/mark/v", "Gospel")))
    build(site.url(), **COOKIE)
    assert asked(site) == {"/", "/mark/v"}


def test_with_a_login_a_title_may_open_with_a_verb(serve):
    issues = {"/issue1": "Add dark mode", "/issue2": "Crash", "/bug.cgi?id=1": "Remove the logo"}
    site = serve(linking(*(a(*link) for link in issues.items()), a("/wipe3", "Remove the logo")))
    site.routes["/issue2"] = page("Crash", links=["/go"])
    site.routes["/go"] = redirect("/index.php?page=delete_note&id=3")
    build(site.url(), **COOKIE)
    assert asked(site) == {"/", "/issue1", "/issue2", "/go"}


def test_with_a_login_a_bare_log_out_link_is_doubted_even_among_the_docs(serve):
    site = serve(linking(a("/docs/logout", "Log out")))
    assert build(site.url(), **COOKIE).skipped == {"doubtful": 1} and asked(site) == {"/"}


def test_with_a_login_a_filtered_list_is_paged_through_and_its_commands_are_not(serve):
    later = "/issue?@startwith=50&@pagesize=50&status=open"
    commands = ["/issue?@startwith=50&zap=all", "/issue?page=3&zap=7", "/issue?page=3&op=zap"]
    site = serve(linking(a(later, "next"), a("/issue?page=1&zap=all")))
    site.routes[later] = page("Later", paragraph(later), links=["/issue51", *commands])
    build(site.url(), **COOKIE)
    assert asked(site) == {"/", later, "/issue51"}


def test_a_query_is_trusted_once_a_known_page_has_its_shape(serve):
    site = serve(linking(a("/get?recipe=2")))
    site.routes["/sitemap.xml"] = sitemap(site, "/get?recipe=1")
    build(site.url(), **COOKIE)
    assert published(site) == {"/", "/get?recipe=1", "/get?recipe=2"}


def test_with_a_login_a_title_after_an_id_is_told_from_a_command(serve):
    titles = ["/topic/1/welcome", "/topic/2/how-to-fire-a-kiln", "/topic/3/glaze-tips"]
    site = serve(linking(*map(a, [*titles, "/topic/1/zap", "/topic/2/zap"])))
    build(site.url(), **COOKIE)
    assert asked(site) == {"/", *titles}


@pytest.mark.parametrize(
    ("markup", "login"),
    [
        (a("/logout", "Log out"), Login.ACTIVE),
        (a("/login", "Log in"), Login.OFFERED),
        ('<form action="/users/sign_out"><button>Kilépés</button></form>', Login.ACTIVE),
        ('<form><input type="submit" value="Log out"></form>', Login.ACTIVE),
        (a("/docs/logout", "Log out") + a("/issues/12", "Logout fails"), Login.UNKNOWN),
    ],
)
def test_a_login_shows_also_on_a_host_that_is_named_for_reading(markup, login):
    document = extract_html(page("Home", markup), "https://wiki.example.com/", FOR_BUILD)
    assert document.link_notes.login is login


@pytest.mark.parametrize(
    ("target", "body", "acts"),
    [
        ("/api/pages?token=abc123", None, False),
        ("/api/notes/12/delete", None, True),
        ("/api/logout", b"", True),
        ("/graphql", b'{"query": "query { page }"}', False),
        ("/graphql", b'{"query": "mutation { wipe }"}', True),
        ("/api/getPage", b"{}", False),
        ("/api/seen", b"{}", True),
    ],
)
def test_what_scripts_may_ask_for_with_a_login(target, body, acts):
    assert request_acts(f"https://example.com{target}", body, has_credentials=True) is acts


def members_site(serve):
    def answer(request):
        is_member = site.is_open and "Cookie" in request.headers
        names = ["/a", "/b", "/c"] + ["/secret"] * is_member
        box = a("/logout", "Log out") if is_member else a("/login", "Log in")
        if request.target not in ("/", *names):
            return text("No", 404)
        return page(f"At {request.target}", links=names).replace("</nav>", f"{box}</nav>")

    site = serve({"*": answer})
    site.is_open = True
    return site


def test_a_lapsed_login_is_a_failure_also_when_only_the_mirror_is_left(serve):
    site = members_site(serve)
    build(site.url(), **COOKIE)
    site.is_open = False
    for state_dir in (".sitefold", "new-state"):
        with pytest.raises(sitefold.BuildError, match="login has lapsed"):
            build(site.url(), **COOKIE, state_dir=state_dir)
        assert "/secret" in published(site)
    site.is_open = True
    assert build(site.url(), **COOKIE).counts["unchanged"] == 5


def test_a_lapse_shows_on_a_site_that_never_says_who_is_logged_in(serve):
    site = serve(hub("a", "b", "c", "secret"))
    build(site.url(), **COOKIE)
    site.routes["/"] = hub("a", "b", "secret")["/"]
    assert build(site.url(), **COOKIE).counts["removed"] == 1
    site.routes |= {"/": hub("a", "b")["/"], "/secret": text("No", 403)}
    with pytest.raises(sitefold.BuildError, match="login has lapsed"):
        build(site.url(), **COOKIE)
    assert "/secret" in published(site)
    assert build(site.url(), **COOKIE, allow_mass_removal=True).counts["removed"] == 1


def test_a_login_that_lapses_during_the_crawl_is_a_failure(serve):
    site = members_site(serve)

    def end_session(request):
        site.is_open = False
        return page("B")

    site.routes["/b"] = end_session
    with pytest.raises(sitefold.BuildError, match="login has lapsed"):
        build(site.url(), **COOKIE)


def test_private_pages_do_not_become_public_by_accident(serve):
    site = members_site(serve)
    with pytest.raises(sitefold.UsageError, match="--public"):
        build(site.url(), **COOKIE, base_url="https://m.example/")
    assert not site.requests
    build(site.url(), **COOKIE)
    with pytest.raises(sitefold.UsageError, match="--public"):
        deploy(site.url())
    with pytest.raises(sitefold.UsageError, match="--public"):
        serve_mirror(Path("dist"), host="192.0.2.1")
    with pytest.raises(sitefold.UsageError, match="--clean"):
        build(site.url(), base_url="https://m.example/")
    build(site.url(), **COOKIE, base_url="https://m.example/", public=True)
    deploy(site.url(), targets=["cron"])
    site.routes["/secret"] = text("No", 401)
    site.routes["/a"] = page("A", links=["/secret"])
    build(site.url(), base_url="https://m.example/", clean=True)
    assert "/secret" not in published(site)


def test_a_header_that_everyone_sends_is_no_credential(serve):
    site = serve(linking(a("/?frob=1")))
    options = {"header": ["Accept-Language: de"], "base_url": "https://m.example/"}
    assert build(site.url(), **options).pages == 2
