"""A crawl only reads."""

from pathlib import Path

import pytest

import sitefold
from sitefold._cli.deploy import deploy
from sitefold._cli.serve import serve as serve_mirror
from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions
from sitefold._model.links import Login
from sitefold._software.actions import request_acts
from tests.support.builds import build, fates, hub, published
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
        "/accounts/logout/": ("Leave", ""),
        "/abmelden": ("Tschüss", ""),
        "/notes/12/delete": ("×", ""),
        "/vote/12": ("▲", ""),
        "/?add-to-cart=31": ("I want it", ""),
        "/index.php?title=Alder&action=edit": ("Change", ""),
        "/n/12/x": ("Delete", ""),
        "/n/13": ("Away with it", 'data-method="delete"'),
        "/n/14": ("Away with it", "onclick=\"return confirm('Sure?')\""),
        "/n/15": ("Go", 'hx-post="/n/15"'),
        "/n/16": ("Like", 'class="btn"'),
        "/bye": ("Log out", 'role="button"'),
        "/n/17": ("Go", 'method="POST"'),
        "/n/18": ("Go", "x-on:click=\"confirm('Sure?')\""),
        "/cart/add/blue-mug": ("I want it", ""),
        "/subscribe?list=news": ("Get our letter", ""),
        "/index.php?topic=1.0;action=delete": ("×", ""),
        "/issue3?@action=retire": ("×", ""),
        "/viewtopic.php?t=1&unlock=1&hash=3c4d5e6f": ("×", ""),
        "/index.php?task=pubblica&3c4d5e6f7a3c4d5e6f7a3c4d5e6f7a01=1": ("×", ""),
        "/notes/kiln/delete": ("×", ""),
        "/like/12": ("♥", ""),
        "/?remove_id=3": ("×", ""),
        "/user/logout": ("Log out ada", ""),
    }
    site = serve(linking(*(a(href, *rest) for href, rest in acting.items())))
    report = build(site.url(), **options)
    assert asked(site) == {"/"}
    assert fates(report, site) == {"/": "new:published"} | dict.fromkeys(acting, "skipped:action")
    assert all(entry.detail for entry in report.urls if entry.reason == "action")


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
    site.routes["/sitemap.xml"] = text(
        f"<urlset><url><loc>{site.url('/n/1/delete')}</loc></url></urlset>",
        content_type="application/xml",
    )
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


def test_a_query_is_trusted_once_a_known_page_has_its_shape(serve):
    site = serve(linking(a("/get?recipe=2")))
    site.routes["/sitemap.xml"] = text(
        f"<urlset><url><loc>{site.url('/get?recipe=1')}</loc></url></urlset>",
        content_type="application/xml",
    )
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
