import pytest

from sitefold._model.errors import AddressError
from sitefold._model.reasons import Reason
from sitefold._net.addresses import is_public
from tests.support.retrieval import client, failure, fetch, resolve_names
from tests.support.site import page, redirect, text

SPECIAL = """
    0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 169.254.1.1 172.31.0.1 192.0.0.8 192.0.2.1 192.168.1.1
    198.19.0.1 198.51.100.1 203.0.113.1 224.0.0.1 255.255.255.255 :: ::1 fd00::1 fe80::1%eth0
    fec0::1 ff02::1 2001:db8::1 2001::1 ::ffff:10.0.0.1 ::127.0.0.1 ::ffff:0:7f00:1
    64:ff9b::7f00:1 64:ff9b:1::1 2002:c0a8:101:: 100::1
"""


@pytest.mark.parametrize("address", SPECIAL.split())
def test_special_addresses_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "172.32.0.1", "2606:2800::1", "::ffff:8.8.8.8", "64:ff9b::808:808"]
)
def test_ordinary_addresses_are_public(address):
    assert is_public(address)


@pytest.mark.parametrize("robots", ["respect", "ignore"])
@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "0177.0.0.1", "a.example"])
async def test_loopback_is_refused_in_any_spelling(serve, monkeypatch, host, robots):
    site = serve({"/": page("Home")})
    resolve_names(monkeypatch, {"a.example": "127.0.0.1"})
    url = f"http://{host}:{site.server_port}/"
    error = await failure(fetch(url, allow_private=False, robots=robots))
    assert isinstance(error, AddressError)
    assert "--allow-private" in str(error)
    assert site.requests == []


async def test_trust_covers_one_origin_and_not_where_it_redirects(serve):
    other = serve({"/": page("Other")})
    site = serve({"/": redirect(other.url())})
    assert (await failure(fetch(site.url()))).reason is Reason.PRIVATE_ADDRESS
    assert other.requests == []


async def test_trust_does_not_outlast_the_call(serve):
    site = serve({"/": page("Home")})
    async with client() as one:
        await one.fetch(site.url(), allow_private=True)
        site.requests.clear()
        assert (await failure(one.fetch(site.url()))).reason is Reason.PRIVATE_ADDRESS
    assert site.requests == []


async def test_a_proxy_carries_requests_and_the_guard_stays(serve, monkeypatch):
    inside = serve({"/": page("Inside")})
    proxy = serve({"http://docs.example.com/": page("Outside"), "*": text("No", 404)})
    proxy.routes["http://docs.example.com/in"] = redirect(inside.url())
    resolve_names(monkeypatch, {"wiki.example.com": "127.0.0.1"})
    options = {"allow_private": False, "proxy": proxy.origin.replace("//", "//me:pw@")}

    assert (await fetch("http://docs.example.com/", **options)).document.title == "Outside"
    assert proxy.requests[0].headers["Proxy-Authorization"] == "Basic bWU6cHc="
    for url in ("http://docs.example.com/in", "http://wiki.example.com/", "http://intranet/"):
        assert (await failure(fetch(url, **options))).reason is Reason.PRIVATE_ADDRESS
    assert all(target.startswith("http://docs.example.com/") for target in proxy.targets())
