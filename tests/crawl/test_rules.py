"""Each request rule, with a link that trips it and the nearest link that must not."""

import pytest

from sitefold._crawl.frontier import Target
from sitefold._crawl.rules import Link, Rules
from sitefold._crawl.scope import Scope
from sitefold._model.links import LinkNotes, LinkSign
from sitefold._model.settings import Settings
from sitefold._software.actions import request_acts

MANUAL = LinkNotes(is_manual=True)
WIKI = LinkNotes(software="MediaWiki", tool_prefix="Spezial:")


def rule(target, sign=None, notes=LinkNotes(), *, login, start="/"):  # noqa: B008
    settings, site = Settings(), "https://site.example"
    scope = Scope(settings.crawl)
    scope.add_start(f"{site}/", f"{site}/")
    rules = Rules(settings, scope, has_login=login)
    rules.caution.add_start(site + start)
    return rules.decide(Link(Target(site + target, 1), notes, sign=sign and LinkSign(sign))).rule


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        (("/notes/12/delete",), "acting-url"),
        (("/notes/12/delete.html",), "page"),
        (("/docs/notes/12/delete",), "page"),
        (("/cart/add",), "acting-url"),
        (("/cart/history",), "page"),
        (("/docs/cart/add",), "page"),
        (("/delete-a-kiln-safely?id=4",), "page"),
        (("/?logout",), "acting-url"),
        (("/?do=log-out",), "acting-url"),
        (("/?do=delete-note",), "acting-url"),
        (("/prices?token=ETH",), "page"),
        (("/leave", "sign_out"), "guarded"),
        (("/docs/auth/leave.html", "sign_out"), "page"),
        (("/notes/pin", "nofollow"), "button"),
        (("/notes/vote-up", "nofollow"), "button"),
        (("/notes/markdown", "nofollow"), "page"),
        (("/notes/pins", "nofollow"), "page"),
        (("/edit/kiln", "control"), "button"),
        (("/edit/kiln.html", "control"), "page"),
        (("/delete/kiln", "command"), "button"),
        (("/cli/delete", "command"), "page"),
        (("/wiki/Spezial:Suche", None, WIKI), "known-tool"),
        (("/wiki/Spezialofen", None, WIKI), "page"),
    ],
)
def test_without_a_login(link, expected):
    assert rule(*link, login=False) == expected


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        (("/logout",), "login-url"),
        (("/logout", None, MANUAL), "page"),
        (("/logout.html",), "login-path"),
        (("/auth-basics/logout.html",), "page"),
        (("/kiln", "control"), "login-label"),
        (("/kiln.html", "control"), "page"),
        (("/kiln", "command"), "login-label"),
        (("/kiln", "command", MANUAL), "page"),
        (("/kiln.html?id=1", "command"), "login-label"),
        (("/kiln", "verb"), "login-path"),
        (("/stains-on-clay", "verb"), "page"),
        (("/blog/stains", "verb"), "page"),
        (("/billing",), "login-path"),
        (("/wiki/Billing",), "page"),
        (("/wiki/admin",), "login-path"),
        (("/wiki/Special:Block",), "login-path"),
        (("/edit/kiln",), "login-path"),
        (("/docs/edit/kiln",), "page"),
        (("/wiki/Kiln/lock",), "login-path"),
        (("/wiki/Kiln/shelves",), "page"),
        (("/clear-cache",), "login-path"),
        (("/clear-glaze-recipes",), "page"),
        (("/notes/12/13",), "page"),
        (("/kilns?page=2",), "page"),
        (("/kilns?page=last",), "unknown-query"),
        (("/wiki/kilns?id=7",), "page"),
        (("/view?id=",), "unknown-query"),
        (("/view?name=settings",), "acting-query"),
        (("/view?name=how-to-add-grog",), "page"),
    ],
)
def test_with_a_login(link, expected):
    assert rule(*link, login=True) == expected


def test_an_area_that_the_start_url_names_is_read():
    assert rule("/admin/kilns", login=True) == "login-path"
    assert rule("/admin/kilns", login=True, start="/admin/") == "page"


@pytest.mark.parametrize(
    ("target", "body", "acts"),
    [
        ("/docs/delete", None, False),
        ("/api/notes/12/pin", None, True),
        ("/api/send-mail", b"{}", True),
        ("/api/page", b"{}", False),
        ("/graphql", b'{"query": "mutation { x }"}', True),
    ],
)
def test_what_scripts_may_ask_for_without_a_login(target, body, acts):
    assert request_acts(f"https://site.example{target}", body) is acts
