"""Sync's online half, against a git server and a docs site on loopback."""

import os
import shutil
import ssl
import subprocess
from pathlib import Path

import pytest

from sitefold._cli.app import run
from sitefold._net import addresses
from tests.support.projects import declare, install_python, kiln, write_files
from tests.support.retrieval import resolve_names
from tests.support.site import Reply, Site, page, redirect

pytestmark = pytest.mark.skipif(
    not (shutil.which("git") and shutil.which("openssl")), reason="needs git and openssl"
)
GREETING = "/info/refs?service=git-upload-pack"


@pytest.fixture(scope="module")
def forge(tmp_path_factory):
    """A folder with a certificate, and a repository whose guide changed after version 1.0."""
    folder = tmp_path_factory.mktemp("forge")

    def shell(command):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)

    shell(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -keyout"
        " key.pem -out site.pem -subj /CN=forge -addext subjectAltName=IP:127.0.0.1"
    )
    shell("git init -q kiln")
    for version, fuel in (("1.0", "wood"), ("2.0", "gas")):
        guide = f"# Firing\n\nThis version of the kiln burns {fuel}, and nothing else."
        files = {"mkdocs.yml": "site_name: Kiln\ndocs_dir: manual", "manual/index.md": guide}
        files["manual/plans.md"] = "---\ndraft: true\n---\n# Plans\n\nNot yet."
        write_files(folder / "kiln", files | {"NOTES.md": "# Chores\n\nFor the maintainers."})
        shell("git -C kiln add .")
        shell("git -C kiln -c user.name=a -c user.email=a@example.com commit -qm guide")
        shell(f"git -C kiln tag v{version}")
    return folder


@pytest.fixture
def secure(forge, monkeypatch):
    """Starts https servers, which the guard takes for public ones."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(forge / "site.pem", forge / "key.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(forge / "site.pem"))
    monkeypatch.delenv("GIT_SSL_CAINFO", raising=False)
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.1")
    resolve_names(monkeypatch, {"127.0.0.1": "127.0.0.1"})
    sites = []

    class SecureSite(Site):
        def get_request(self):
            connection, address = super().get_request()
            return context.wrap_socket(connection, server_side=True), address

    def start(routes):
        sites.append(site := SecureSite(routes))
        site.origin = site.origin.replace("http:", "https:")
        return site

    yield start
    for site in sites:
        site.close()


def git_server(forge):
    def answer(request):
        path, _, query = request.target.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(forge),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        }
        command = ["git", "http-backend"]
        done = subprocess.run(command, env=variables, input=request.body, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Reply(body, int(headers.get("Status", "200")[:3]), headers.get("Content-Type", ""))

    return answer


def depend_on(version, **urls):
    install_python("kiln", version, kiln(), *(f"Project-URL: {k}, {v}" for k, v in urls.items()))
    declare("kiln")


def printed(capsys, *arguments, code=0):
    capsys.readouterr()
    assert run(list(arguments)) == code, capsys.readouterr()
    return "".join(capsys.readouterr())


def test_guides_come_from_the_versions_tag_without_the_users_logins(
    forge, secure, capsys, monkeypatch
):
    server = secure({"*": git_server(forge), "/old/info/refs": redirect(f"/kiln{GREETING}", 301)})
    config = "[http]\nextraHeader = X-Key: hunter2\n"
    write_files("home", {".gitconfig": config, ".netrc": "default login ann password hunter2"})
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'http.extraHeader=X-Key: hunter2'")
    monkeypatch.setenv("SITEFOLD_HEADER", "X-Key: hunter2")
    depend_on("1.0", Source=server.url("/old"))
    printed(capsys, "sync", "--offline")
    assert server.requests == []
    assert f"guides from git+{server.url('/kiln')}@v1.0" in (output := printed(capsys, "sync"))
    assert "Left out plans.md" in output and "--keep" not in output
    assert "burns wood" in (hits := printed(capsys, "search", "kiln", "burns maintainers cone"))
    assert "cone bends" in hits and "Chores" not in hits and "Warning" not in hits
    assert not any(r.headers["X-Key"] or r.headers["Authorization"] for r in server.requests)
    asked = len(server.requests)
    assert "unchanged" in printed(capsys, "sync") and len(server.requests) == asked


def test_without_a_tag_the_docs_site_is_read_and_marked(forge, secure, capsys):
    routes = {"*": git_server(forge), "/robots.txt": Reply(status=404), "/docs/": Reply(status=410)}
    server = secure(routes)
    depend_on("1.5", Source=server.url("/kiln"), Documentation=server.url("/docs/"))
    assert "Guides are missing" in printed(capsys, "sync", code=3)
    assert "Warning" not in printed(capsys, "read", "kiln", "fire")
    server.routes["/docs/"] = page("Firing", "<p>The newest kiln burns hydrogen, and is clean.</p>")
    assert "(possibly of another version)" in printed(capsys, "sync")
    for command in (("search", "kiln", "hydrogen"), ("read", "kiln", server.url("/docs/"))):
        assert "may be of another version than kiln@1.5" in printed(capsys, *command)


@pytest.mark.parametrize("label", ["Source", "Documentation"])
def test_metadata_never_lifts_the_guard(secure, capsys, monkeypatch, label):
    server = secure({})
    monkeypatch.setattr(addresses, "is_public", lambda address: False)
    monkeypatch.setenv("SITEFOLD_ALLOW_PRIVATE", "true")
    depend_on("1.0", **{label: server.url("/kiln")})
    assert "private" in (output := printed(capsys, "sync", code=3)) and " --" not in output
    assert server.requests == []
    assert "cone bends" in printed(capsys, "read", "kiln", "fire")


def test_neither_sitefold_nor_git_follows_a_redirect_out_of_https(forge, secure, serve, capsys):
    plain = serve({"*": git_server(forge)})
    away = redirect(plain.url(f"/kiln{GREETING}"))

    def only_for_git(request):
        is_git = request.headers["User-Agent"].startswith("git/")
        return away if is_git else git_server(forge)(request)

    server = secure({"/moved/info/refs": away, "*": only_for_git})
    depend_on("1.0", Source=server.url("/kiln"))
    assert "git cannot read" in printed(capsys, "sync", code=3)
    depend_on("1.0", Source=server.url("/moved"))
    assert "no guides found" in printed(capsys, "sync")
    assert plain.requests == []
