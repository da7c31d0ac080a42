import asyncio
import gzip
import socket
import threading
import time
from email.utils import formatdate
from itertools import pairwise, repeat

import brotli
import pytest

from sitefold._config.loading import override
from sitefold._formats.zstandard import zstd
from sitefold._model.errors import UsageError
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._net.hosts import Host
from sitefold._net.polite import retry_after
from sitefold._net.request import Request
from sitefold._retrieve.policy.access import access_to
from tests.support.retrieval import (
    QUICK,
    client,
    crawling,
    failure,
    fetch,
    in_turn,
    resolve_names,
)
from tests.support.site import Reply, page, redirect, text

GZIP = {"Content-Encoding": "gzip"}
BROTLI = {"Content-Encoding": "br"}
ZSTD = {"Content-Encoding": "zstd"}
WHOLE = page("Whole", "<p>The first words, and then the last words.</p>").encode()


def drip():
    while True:
        yield b"<p>a"
        time.sleep(0.05)


@pytest.mark.parametrize(
    "first",
    [
        Reply("Busy", 503),
        Reply("Slow down", 429),
        Reply([WHOLE[:-40]], headers={"Content-Length": str(len(WHOLE)), "Connection": "close"}),
        Reply(gzip.compress(WHOLE)[:-30], headers=GZIP),
        Reply(b"not gzip", headers=GZIP),
        Reply(brotli.compress(WHOLE)[:-9], headers=BROTLI),
        Reply(zstd.compress(WHOLE)[:-9], headers=ZSTD),
        Reply(WHOLE, headers=ZSTD),
    ],
)
async def test_a_passing_failure_is_tried_again(serve, first):
    site = serve({"/": in_turn(first, Reply(gzip.compress(WHOLE), headers=GZIP))})
    assert (await fetch(site.url())).snapshots[0].body == WHOLE
    assert site.targets().count("/") == 2


@pytest.mark.parametrize(
    "reply",
    [
        Reply(gzip.compress(WHOLE[:99]) + gzip.compress(WHOLE[99:]), headers=GZIP),
        Reply([gzip.compress(bytes([byte])) for byte in WHOLE], headers=GZIP),
        Reply(gzip.compress(WHOLE) + b"\n<!-- cached -->", headers=GZIP),
        Reply([bytes([byte]) for byte in brotli.compress(WHOLE)], headers=BROTLI),
        Reply(zstd.compress(WHOLE[:99]) + zstd.compress(WHOLE[99:]), headers=ZSTD),
        Reply(WHOLE, headers={"Content-Encoding": "UTF-8"}),
        Reply(WHOLE, headers={f"X-{number}": "a" for number in range(300)}),
        Reply(WHOLE, headers={"Content-Security-Policy": "a" * 40_000}),
    ],
)
async def test_what_a_browser_would_read_is_read_whole(serve, reply):
    assert (await fetch(serve({"/": reply}).url())).snapshots[0].body == WHOLE


@pytest.mark.parametrize(
    ("reply", "reason", "tries"),
    [
        (Reply(brotli.compress(b"a" * 10_000_000, quality=1), headers=BROTLI), Reason.TOO_LARGE, 1),
        (Reply(zstd.compress(b"a" * 10_000_000), headers=ZSTD), Reason.TOO_LARGE, 1),
        (Reply(WHOLE, headers={"Content-Encoding": "gzip, br"}), Reason.EXTRACTION_FAILED, 1),
        (Reply(WHOLE, headers={"Content-Encoding": "gzip, gzip"}), Reason.EXTRACTION_FAILED, 1),
        (Reply("not gzip", 404, headers=GZIP), Reason.NOT_FOUND, 1),
        (Reply(gzip.compress(b"a" * 60_000) * 2, headers=GZIP), Reason.TOO_LARGE, 1),
        (Reply("", 404), Reason.NOT_FOUND, 1),
        (Reply("", 410), Reason.NOT_FOUND, 1),
        (Reply("", 401), Reason.ACCESS_DENIED, 1),
        (Reply("", 403), Reason.ACCESS_DENIED, 1),
        (Reply("<title>Just a moment...</title>", 403), Reason.BOT_CHECK, 1),
        (Reply("", 503, headers={"cf-mitigated": "challenge"}), Reason.BOT_CHECK, 1),
        (Reply("", 451), Reason.CLIENT_ERROR, 1),
        (redirect("ftp://example.com/"), Reason.CLIENT_ERROR, 1),
        (Reply("", 500), Reason.SERVER_ERROR, 4),
        (Reply("", 429), Reason.RATE_LIMITED, 4),
        (Reply("", 429, headers={"Retry-After": "3600"}), Reason.RATE_LIMITED, 1),
        (redirect("/"), Reason.TOO_MANY_REDIRECTS, 1),
        (Reply(drip()), Reason.TIMEOUT, 1),
        (Reply(repeat(b"a" * 4096)), Reason.TOO_LARGE, 1),
        (Reply(b"a" * 200_000), Reason.TOO_LARGE, 1),
        (Reply(gzip.compress(b"a" * 10_000_000), headers=GZIP), Reason.TOO_LARGE, 1),
        (Reply(drip(), content_type="video/mp4"), Reason.UNSUPPORTED_TYPE, 1),
        (
            Reply(b"\0" * 200_000, content_type="application/octet-stream"),
            Reason.UNSUPPORTED_TYPE,
            1,
        ),
    ],
)
async def test_each_way_of_failing_has_its_reason(serve, reply, reason, tries):
    site = serve({"/": reply})
    timeout = 1 if reason is Reason.TIMEOUT else 30
    error = await failure(fetch(site.url(), timeout=timeout, max_body_bytes=100_000))
    assert (error.reason, site.targets().count("/")) == (reason, tries)


async def test_redirects_are_capped(serve):
    site = serve({"*": lambda request: redirect(request.target + "x")})
    error = await failure(fetch(site.url("/x"), robots="ignore", max_redirects=3))
    assert (error.reason, len(site.requests)) == (Reason.TOO_MANY_REDIRECTS, 4)


async def test_a_server_that_insists_on_a_session_parameter_gets_it(serve):
    site = serve({"/a": redirect("/a?PHPSESSID=1"), "/a?PHPSESSID=1": page("A")})
    assert (await fetch(site.url("/a"))).url == site.url("/a")


async def test_an_escaped_slash_is_sent_as_written(serve):
    site = serve({"/a%2Fb?q=%26": page("Odd")})
    assert (await fetch(site.url("/a%2Fb?q=%26"))).document.title == "Odd"


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("-1", 0), ("soon", 0), ("", 0), ("Sunday, 06-Nov-94 08:49:37 GMT", 0)],
)
def test_retry_after(value, seconds):
    assert retry_after(value) == seconds


def test_retry_after_as_a_date():
    later = time.time() + 1000
    for date in (formatdate(later, usegmt=True), time.asctime(time.gmtime(later))):
        assert 900 < retry_after(date) <= 1000


async def visit_all(site, paths, **flags):
    async with crawling(site, **flags) as visit:
        return await asyncio.gather(*map(visit, paths), return_exceptions=True)


async def test_retry_after_pauses_the_whole_host(serve):
    busy = Reply("", 429, headers={"Retry-After": "1"})
    site = serve({"/a": in_turn(busy, page("A")), "/b": page("B")})
    await visit_all(site, ["/a", "/b"], concurrency=1)
    refused, *later = site.requests[1:]
    assert sorted(request.target for request in later) == ["/a", "/b"]
    assert all(request.time - refused.time >= 0.99 for request in later)


@pytest.mark.parametrize(("rules", "delay"), [("Crawl-delay: 0.2", 0), ("", 0.2)])
async def test_requests_are_spaced(serve, rules, delay):
    site = serve({"/robots.txt": text(f"User-agent: *\n{rules}"), "*": page("Any")})
    started = time.time()
    await visit_all(site, ["/a", "/b", "/c", "/d"], delay=delay)
    assert all(r.time - started >= 0.2 * turn for turn, r in enumerate(site.requests[1:]))


@pytest.mark.parametrize(
    ("host", "delay", "waits"),
    [
        ("docs.example.com", None, True),
        ("127.0.0.1.example.com", None, True),
        ("localhost:8000", None, False),
        ("127.0.0.1:8000", None, False),
        ("[::1]", None, False),
        ("localhost:8000", 0.01, True),
    ],
)
async def test_only_a_site_on_loopback_has_no_delay_by_default(monkeypatch, host, delay, waits):
    clock = [0.0]

    async def sleep(seconds):
        clock[0] += seconds

    monkeypatch.setattr("sitefold._net.hosts.monotonic", lambda: clock[0])
    monkeypatch.setattr("sitefold._net.hosts.asyncio.sleep", sleep)
    pace = Host(host, CrawlSettings(request_delay_seconds=delay))
    for _ in range(2):
        await pace.take_turn(Request(url=f"http://{host}/", max_bytes=1))
    assert (clock[0] > 0) is waits


async def test_a_struggling_host_gets_more_time_between_requests(serve):
    site = serve({"/": in_turn(Reply("", 502), Reply("", 502), Reply("", 502), page("Home"))})
    await visit_all(site, ["/"], delay=0.05)
    *_, (before, last) = pairwise(site.requests)
    assert last.time - before.time > 0.25


async def test_requests_in_flight_are_limited(serve):
    slots, overflows = threading.Semaphore(2), []

    def slow(request):
        if slots.acquire(blocking=False):
            time.sleep(0.03)
            slots.release()
        else:
            overflows.append(request)
        return page("Any")

    site = serve({"*": slow})
    await visit_all(site, [f"/{n}" for n in range(12)], concurrency=2)
    assert (len(site.requests), overflows) == (13, [])


async def test_a_host_that_is_down_is_given_up(serve):
    site = serve({"/robots.txt": text(""), "*": Reply("", 503)})
    results = await visit_all(site, [f"/{n}" for n in range(1000)], retry_backoff_seconds=0)
    assert {error.reason for error in results} == {Reason.SERVER_ERROR}
    assert len(site.requests) < 20


async def test_a_run_of_broken_pages_is_no_outage(serve):
    site = serve({"/robots.txt": text(""), "/": page("Home"), "/z": page("Z"), "*": Reply("", 500)})
    paths = ["/", *(f"/{n}" for n in range(30)), "/z"]
    results = await visit_all(site, paths, retry_backoff_seconds=0, concurrency=1)
    assert results[-1].document.title == "Z"


async def test_headers_and_typed_credentials_stay_with_the_named_origin(serve, monkeypatch):
    resolve_names(monkeypatch, {})
    named, other = "http://docs.example.com", "http://cdn.example.com"
    proxy = serve({f"{named}/": redirect("/next"), f"{named}/next": redirect(other)})
    proxy.routes[f"{other}/"] = page("Other")
    typed = named.replace("//", "//me:p%40ss@")
    retrieval = await fetch(typed, header=["x-token: s3cret"], proxy=proxy.origin)
    for request in (r for r in proxy.requests if r.target.startswith(named)):
        assert request.headers["X-Token"] == "s3cret"
        assert request.headers["Authorization"] == "Basic bWU6cEBzcw=="
    sent = {name for r in proxy.requests if r.target.startswith(other) for name in r.headers}
    assert sent == {"Host", "User-Agent", "Accept", "Accept-Encoding"}
    assert not any(secret in str(retrieval.to_dict()) for secret in ("s3cret", "me:", "bWU6"))


@pytest.mark.parametrize(
    ("named", "origins"),
    [
        ("http://a.example/", {"http://a.example", "https://a.example"}),
        ("https://a.example/", {"https://a.example"}),
    ],
)
def test_trust_follows_an_upgrade_to_https_and_never_a_downgrade(named, origins):
    access = access_to([named], override(QUICK, header=["X-Token: t"]), print, private=True)
    assert set(access.headers) == access.private == origins


@pytest.mark.parametrize("configured", ["https://docs.example.com/", "https://127.0.0.1:{port}/"])
async def test_a_configured_sites_headers_do_not_go_to_another_origin(serve, configured):
    site, notices = serve({"/": page("Home")}), []
    flags = {"header": ["X-Token: s3cret"], "source_url": configured.format(port=site.server_port)}
    await fetch(site.url(), notify=notices.append, **flags)
    await visit_all(site, ["/"], notify=notices.append, **flags)
    assert site.targets().count("/") == 2
    assert not any("X-Token" in request.headers for request in site.requests)
    assert [f"{site.origin} does not get them" in notice for notice in notices] == [True, True]


async def test_what_was_read_with_a_login_is_not_kept_for_a_caller_without_one(serve):
    def for_members(reply):
        return lambda request: reply if "Authorization" in request.headers else Reply("", 401)

    robots, index = text("Sitemap: https://docs.example.com/s.xml"), text("# Members")
    site = serve({"/robots.txt": for_members(robots), "/llms.txt": for_members(index)})
    site.routes["/"] = page("Home")
    async with client(allow_private=True) as one:
        member = (await one.fetch(site.url().replace("//", "//me:pw@"))).provenance.manifests
        stranger = (await one.fetch(site.url())).provenance.manifests
    assert member.llms_url and member.sitemap_urls
    assert (stranger.llms_url, stranger.sitemap_urls) == (None, ())


async def test_only_gzip_is_offered_whatever_headers_are_given(serve):
    site = serve({"/": page("Home")})
    await fetch(site.url(), header=["accept-encoding: gzip, deflate, br, zstd"])
    assert {request.headers["Accept-Encoding"] for request in site.requests} == {"gzip"}


@pytest.mark.parametrize("line", ["s3cret", "A b: s3cret", "A: s3cret\r\nB: c"])
def test_a_malformed_header_is_refused_without_quoting_it(line):
    with pytest.raises(UsageError) as caught:
        client(header=[line])
    assert "s3cret" not in str(caught.value)


async def test_a_redirect_keeps_bytes_that_are_not_utf_8(serve):
    site = serve({"/": redirect("/café?a=1"), "/caf%E9?a=1": page("Café")})
    assert (await fetch(site.url())).url == site.url("/caf%E9?a=1")


@pytest.mark.parametrize(("code", "tries"), [(socket.EAI_AGAIN, 4), (socket.EAI_NONAME, 1)])
async def test_only_a_passing_dns_failure_is_tried_again(monkeypatch, code, tries):
    asked = []

    def getaddrinfo(host, *args, **kwargs):
        asked.append(host)
        raise socket.gaierror(code, "No answer")

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    await failure(fetch("http://bücher.example/", robots="ignore"))
    assert asked == ["xn--bcher-kva.example"] * tries


@pytest.mark.parametrize(("status", "tries"), [(503, 4), (403, 1)])
async def test_only_a_proxys_passing_failure_is_tried_again(status, tries):
    tunnels = []

    async def refuse(reader, writer):
        tunnels.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 %d No\r\nContent-Length: 0\r\n\r\n" % status)
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as server:
        proxy = f"http://me:s3cret@127.0.0.1:{server.sockets[0].getsockname()[1]}"
        flags = {"proxy": proxy, "robots": "ignore", "header": ["X-Token: s3cret"]}
        error = await failure(fetch("https://docs.example.com/", **flags))
    assert len(tunnels) == tries
    assert f"answered {status}" in str(error)
    assert "s3cret" not in f"{error} {tunnels}"


@pytest.mark.parametrize("login", ["a%3Ab:s3cret", "me:s3cret☃"])
async def test_a_proxy_login_that_cannot_be_sent_is_named_and_not_quoted(serve, login):
    site = serve()
    error = await failure(fetch(site.url(), proxy=site.origin.replace("//", f"//{login}@")))
    assert "--proxy" in str(error)
    assert "s3cret" not in str(error)


async def test_a_failed_tls_handshake_gives_its_cause():
    async def refuse(reader, writer):
        await reader.read(1 << 16)
        writer.write(b"\x15\x03\x03\x00\x02\x02\x46")  # The alert "protocol version".
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as server:
        error = await failure(fetch(f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}/"))
    assert "PROTOCOL_VERSION" in str(error)
