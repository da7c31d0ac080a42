"""Proxies and certificate authorities that the environment names."""

import shutil
import ssl
import subprocess
from pathlib import Path

import pytest

from sitefold._config.network import proxy_for
from sitefold._model.errors import UsageError
from sitefold._model.reasons import Reason
from tests.support.retrieval import failure, fetch, resolve_names
from tests.support.site import Site, page, redirect

REMOTE = "http://docs.example.com"
AUTHORITY_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


@pytest.mark.parametrize(
    ("exceptions", "url", "is_direct"),
    [
        ("example.com", "http://example.com/", True),
        ("a.org, .Example.com", "http://docs.example.com/", True),
        ("*.example.com", "http://docs.example.com/", True),
        ("example.com", "http://badexample.com/", False),
        ("example.com:8080", "http://example.com:8080/", True),
        ("example.com:8080", "http://example.com/", False),
        ("example.com:443", "https://example.com/", True),
        ("10.0.0.0/8", "http://10.1.2.3:81/", True),
        ("10.0.0.0/8", "http://11.1.2.3/", False),
        ("::1", "http://[::1]:81/", True),
        ("[::1]:81", "http://[::1]:81/", True),
        ("*", "https://example.com/", True),
        (", ,", "https://example.com/", False),
    ],
)
def test_no_proxy(exceptions, url, is_direct):
    assert (
        proxy_for(url, {"ALL_PROXY": "proxy:3128", "NO_PROXY": exceptions}) is None
    ) is is_direct


def test_each_scheme_has_its_own_proxy():
    variables = {"HTTPS_PROXY": "secure:1", "ALL_PROXY": "http://any:2"}
    assert proxy_for("https://example.com/", variables) == ("http://secure:1", "HTTPS_PROXY")
    assert proxy_for("http://example.com/", variables) == ("http://any:2", "ALL_PROXY")
    assert proxy_for("http://example.com/", {"HTTPS_PROXY": "secure:1"}) is None


@pytest.fixture
def proxy(serve, monkeypatch):
    resolve_names(monkeypatch, {"127.0.0.1": "127.0.0.1"})
    proxy = serve({f"{REMOTE}/": page("Remote")})
    Path(".env").write_text(f"http_proxy={proxy.origin}\n")
    return proxy


async def test_the_environments_proxy_is_used_and_the_flag_outranks_it(proxy, serve):
    assert (await fetch(REMOTE, allow_private=False)).document.title == "Remote"
    other = serve({f"{REMOTE}/": page("Other")})
    assert (await fetch(REMOTE, proxy=other.origin)).document.title == "Other"


@pytest.mark.parametrize("exceptions", ["", "127.0.0.1"])
async def test_the_guard_holds_with_and_without_the_proxy(proxy, serve, monkeypatch, exceptions):
    monkeypatch.setenv("NO_PROXY", exceptions)
    private = serve({"/": page("Private")})
    proxy.routes[f"{REMOTE}/"] = redirect(private.url())
    assert (await failure(fetch(REMOTE))).reason is Reason.PRIVATE_ADDRESS
    assert not private.requests
    assert all(target.startswith(REMOTE) for target in proxy.targets())


async def test_a_local_site_is_reached_through_no_proxy(proxy, serve, monkeypatch):
    site, notices = serve({"/": page("Local")}), []
    await failure(fetch(site.url(), notify=notices.append))
    assert ["NO_PROXY" in notice for notice in notices] == [True]
    monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
    assert (await fetch(site.url())).document.title == "Local"


async def test_a_socks_proxy_is_refused_and_not_passed_by(serve, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://me:s3cret@127.0.0.1:1")
    site = serve({"/": page("Local")})
    with pytest.raises(UsageError, match="ALL_PROXY must name an HTTP proxy") as caught:
        await fetch(site.url())
    assert "s3cret" not in str(caught.value)
    assert not site.requests


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    """The URL of a site whose certificate is its own authority, and that certificate's file."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    folder = tmp_path_factory.mktemp("tls")
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
        " -keyout key.pem -out site.pem -subj /CN=company -addext subjectAltName=IP:127.0.0.1"
        " -addext extendedKeyUsage=serverAuth"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "site.pem", folder / "key.pem")

    class SecureSite(Site):
        def get_request(self):
            connection, address = super().get_request()
            return context.wrap_socket(connection, server_side=True), address

    site = SecureSite({"/": page("Intranet")})
    yield site.url().replace("http:", "https:"), folder / "site.pem"
    site.close()


@pytest.mark.parametrize("variable", AUTHORITY_VARIABLES)
async def test_a_private_authority_is_trusted_once_it_is_named(company, monkeypatch, variable):
    url, certificate = company
    for name in AUTHORITY_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    assert "is not trusted" in str(await failure(fetch(url)))
    Path(".env").write_text(f"{variable}={certificate.as_posix()}\n")
    assert (await fetch(url)).document.title == "Intranet"


@pytest.mark.parametrize(
    "saved",
    [
        ssl.PEM_cert_to_DER_cert,
        lambda pem: f"\ufeff# Société\n{pem}".replace("\n", "\r\n").encode(),
    ],
)
async def test_an_authority_is_read_as_windows_saves_it(company, monkeypatch, saved):
    url, certificate = company
    Path("company.cer").write_bytes(saved(certificate.read_text()))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "company.cer")
    monkeypatch.setenv("CURL_CA_BUNDLE", "gone.pem")
    notices = []
    assert (await fetch(url, notify=notices.append)).document.title == "Intranet"
    assert ["CURL_CA_BUNDLE names gone.pem" in notice for notice in notices] == [True]
