import asyncio
import threading

import pytest

from sitefold._model.errors import PolicyError
from sitefold._model.reasons import Reason
from sitefold._net import shared_loads
from sitefold._retrieve.policy.permissions import CACHE_SECONDS
from tests.support.retrieval import client, failure, fetch
from tests.support.site import Reply, page, redirect, text

DENY = text("User-agent: *\nDisallow: /secret\n")


@pytest.mark.parametrize(
    ("robots", "verdict", "recommendation"),
    [
        (text("User-agent: *\nAllow: /"), "allowed_explicit", "recommended"),
        (DENY, "allowed_implicit", "recommended"),
        (text(""), "allowed_implicit", "recommended"),
        (text("", 403), "allowed_implicit", "allowed_but_warn"),
        (redirect("/robots.txt"), "allowed_implicit", "allowed_but_warn"),
        (page("Not rules"), "unknown_parse_error", "allowed_but_warn"),
    ],
)
async def test_verdicts_that_allow(serve, robots, verdict, recommendation):
    site = serve({"/robots.txt": robots, "/": page("Home")})
    decision = (await fetch(site.url())).policy.robots
    assert (decision.verdict, decision.recommendation) == (verdict, recommendation)


@pytest.mark.parametrize(
    "routes",
    [
        {"/robots.txt": DENY},
        {"/robots.txt": redirect("/rules"), "/rules": DENY},
        {"/robots.txt": text(DENY.body + "# padding\n" * 200_000)},
    ],
)
@pytest.mark.parametrize("path", ["/secret", "/hop"])
async def test_a_disallowed_url_is_never_requested(serve, routes, path):
    site = serve({**routes, "/hop": redirect("/secret"), "/secret": page("Secret")})
    error = await failure(fetch(site.url(path)))
    assert isinstance(error, PolicyError)
    assert (error.reason, error.url) == (Reason.ROBOTS_DISALLOWED, site.url("/secret"))
    assert 'Line 2 of robots.txt says "Disallow: /secret"' in str(error)
    assert "/secret" not in site.targets()


@pytest.mark.parametrize("status", [500, 429, 408])
async def test_an_unreachable_robots_txt_forbids_every_page(serve, status):
    site = serve({"/robots.txt": text("", status), "/": page("Home")})
    assert (await failure(fetch(site.url()))).reason is Reason.ROBOTS_UNREACHABLE
    assert set(site.targets()) == {"/robots.txt"}


async def test_a_robots_txt_that_never_comes_is_a_timeout(serve):
    over = threading.Event()
    site = serve({"/robots.txt": lambda request: over.wait() and text(""), "/": page("Home")})
    error = await failure(fetch(site.url(), timeout=0.2))
    over.set()
    assert (error.reason, site.targets()) == (Reason.TIMEOUT, ["/robots.txt"])


async def test_report_only_fetches_and_records_the_rule(serve):
    site = serve({"/robots.txt": DENY, "/secret": page("Secret")})
    record = (await fetch(site.url("/secret"), robots="report_only")).to_dict()["policy"]["robots"]
    assert record["matched_rule"] == {"type": "disallow", "pattern": "/secret", "source_line": 2}
    assert (record["verdict"], record["mode"]) == ("disallowed_explicit", "report_only")


async def test_ignore_does_not_read_robots_txt(serve):
    site = serve({"/robots.txt": DENY, "/secret": page("Secret")})
    retrieval = await fetch(site.url("/secret"), robots="ignore")
    assert retrieval.policy.robots.verdict == "skipped_by_user_policy"
    assert "/robots.txt" not in site.targets()


async def test_robots_txt_is_shared_for_a_day_and_outlives_an_outage(serve, monkeypatch):
    site = serve({"/robots.txt": DENY, "*": page("Any")})
    async with client(allow_private=True, llms="disabled") as one:
        await asyncio.gather(*(one.fetch(site.url(f"/{n}")) for n in range(8)))
        assert site.targets().count("/robots.txt") == 1

        now = shared_loads.monotonic()
        monkeypatch.setattr(shared_loads, "monotonic", lambda: now + CACHE_SECONDS + 1)
        site.routes["/robots.txt"] = text("", 503)
        assert (await one.fetch(site.url("/a"))).document.title == "Any"
        assert (await failure(one.fetch(site.url("/secret")))).reason is Reason.ROBOTS_DISALLOWED

        monkeypatch.setattr(shared_loads, "monotonic", lambda: now + 2 * CACHE_SECONDS)
        site.routes["/robots.txt"] = text("")
        assert (await one.fetch(site.url("/secret"))).document.title == "Any"


async def test_a_clients_rules_outlive_a_refusal_of_the_file(serve, monkeypatch):
    site = serve({"/robots.txt": DENY, "*": page("Any")})
    async with client(allow_private=True, llms="disabled") as one:
        await one.fetch(site.url())
        now = shared_loads.monotonic()
        monkeypatch.setattr(shared_loads, "monotonic", lambda: now + CACHE_SECONDS + 1)
        site.routes["/robots.txt"] = text("", 403)
        assert (await failure(one.fetch(site.url("/secret")))).reason is Reason.ROBOTS_DISALLOWED


@pytest.mark.parametrize(
    ("tagged", "is_obeyed"), [("AcmeBot", True), ("sitefold", True), ("otherbot", False)]
)
async def test_a_robots_tag_for_the_configured_agent_is_obeyed(serve, tagged, is_obeyed):
    header = Reply(page("A"), headers={"X-Robots-Tag": f"{tagged}: noindex"})
    site = serve({"/a": header, "/b": page("B", head=f'<meta name="{tagged}" content="noindex">')})
    for path in ("/a", "/b"):
        retrieval = await fetch(site.url(path), user_agent="acmebot/1.0 (+https://acme.example)")
        assert retrieval.document.noindex is is_obeyed


async def test_a_site_that_refuses_our_purpose_is_not_fetched(serve):
    rules = "User-agent: *\nContent-Signal: search=yes, ai-input=no\nAllow: /"
    site = serve({"/robots.txt": text(rules), "/": page("Home")})
    assert (await failure(fetch(site.url()))).reason is Reason.PURPOSE_REFUSED
    assert site.targets() == ["/robots.txt"]
    retrieval = await fetch(site.url(), purpose="search")
    assert retrieval.published().content_signals == {"ai-input": "no", "search": "yes"}


async def test_a_usage_header_refuses_too(serve):
    site = serve({"/": Reply(page("Home"), headers={"Content-Usage": "train-ai=n"})})
    assert (await fetch(site.url())).policy.content_signals == {"ai-train": "no"}
    assert (await failure(fetch(site.url(), purpose="ai-train"))).reason is Reason.PURPOSE_REFUSED
