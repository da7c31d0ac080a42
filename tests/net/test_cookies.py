import pytest

from sitefold._model.reasons import Reason
from tests.support.builds import build, contents, corpus, stamps
from tests.support.retrieval import client, failure, fetch, resolve_names
from tests.support.site import Reply, page, redirect

SET = {"Set-Cookie": "seen=s3cret; Path=/"}
GATE = page("Cookies", "<p>Turn on cookies, and load this page again.</p>")


def gated(inside, outside):
    return lambda request: inside if "seen=s3cret" in request.headers.get("Cookie", "") else outside


def setting(location, cookie=SET["Set-Cookie"]):
    return Reply(status=302, headers={"Location": location, "Set-Cookie": cookie})


@pytest.mark.parametrize("outside", [redirect("/set"), setting("/a"), Reply(GATE, headers=SET)])
async def test_a_page_that_wants_its_cookie_back_gets_it(serve, outside):
    site = serve({"/a": gated(page("Article"), outside), "/set": setting("/a")})
    retrieval = await fetch(site.url("/a"))
    assert (retrieval.document.title, retrieval.url) == ("Article", site.url("/a"))
    assert "s3cret" not in str(retrieval.to_dict())


async def test_a_loop_that_sets_a_cookie_is_still_a_loop(serve):
    site = serve({"/a": setting("/a")})
    assert (await failure(fetch(site.url("/a")))).reason is Reason.TOO_MANY_REDIRECTS
    assert site.targets().count("/a") == 2


async def test_one_fetch_does_not_get_anothers_cookies(serve):
    site = serve({"/a": gated(page("A"), setting("/a")), "/b": gated(page("Shared"), page("Own"))})
    async with client(allow_private=True) as one:
        await one.fetch(site.url("/a"))
        assert (await one.fetch(site.url("/b"))).document.title == "Own"


async def test_a_renewed_cookie_replaces_the_given_one_and_the_others_stay(serve):
    site = serve({"/a": setting("/b", 'id="new one"'), "/b": page("B")})
    await fetch(site.url("/a"), header=["Cookie: id=old; theme=dark"], llms="disabled")
    assert site.requests[-1].headers["Cookie"] == 'theme=dark; id="new one"'


async def test_a_cookie_stays_with_its_host(serve, monkeypatch):
    resolve_names(monkeypatch, {})
    first, second = "http://a.example.com/", "http://b.example.com/"
    proxy = serve({first: setting(second), second: gated(page("Leaked"), page("Other"))})
    assert (await fetch(first, proxy=proxy.origin)).document.title == "Other"


def test_a_build_keeps_the_start_pages_cookies_and_stores_none(serve):
    home = page("Home", f"<p>{'Welcome to the manual. ' * 20}</p>", links=["/a", "/b"])

    def start(request):
        return Reply(home, headers={} if "If-None-Match" in request.headers else SET)

    own = Reply(page("A"), headers={"Set-Cookie": "from=a"})
    site = serve({"/": start, "/a": gated(own, GATE), "/b": gated(page("B"), GATE)})
    build(site.url(), concurrency=1)
    assert sorted(record["title"] for record in corpus().values()) == ["A", "B", "Home"]
    assert not any(
        "from=a" in r.headers.get("Cookie", "") for r in site.requests if r.target == "/b"
    )
    before = stamps()
    build(site.url())
    assert stamps() == before
    assert not any(b"s3cret" in content for content in contents(".").values())


def test_a_crawl_gets_past_a_gate_that_sends_its_reader_back(serve):
    back = page("Checking", head='<meta http-equiv="refresh" content="0; url=/a">')
    routes = {"/a": gated(page("A"), redirect("/gate")), "/gate": Reply(back, headers=SET)}
    build(serve({"/": page("Home", links=["/a"]), **routes}).url())
    assert sorted(record["title"] for record in corpus().values()) == ["A", "Home"]
