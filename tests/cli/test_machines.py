"""Full disks, read-only folders, and what differs on Windows and macOS."""

import builtins
import errno
import io
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from sitefold._cli.app import run
from sitefold._model.errors import UsageError
from sitefold._sources import arguments
from tests.support.builds import build, command, contents, hub
from tests.support.retrieval import fetch, needs_chromium
from tests.support.site import page

on_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="stages the trouble with Linux's means"
)


def with_little_room(*words):
    import resource

    limit = resource.RLIMIT_FSIZE, (1000, 1000)
    process = command(*words, preexec_fn=lambda: resource.setrlimit(*limit))
    return process.communicate()[1], process.returncode


@on_linux
@pytest.mark.parametrize("flags", [("--output", "out/Long.md"), ("--dir", "out")])
def test_a_full_disk_leaves_the_saved_file_as_it_was(flags):
    Path("out").mkdir()
    words = ("fetch", "page.html", "--source-url", "https://docs.example.com/", *flags)
    for _ in range(2):
        before = contents("out")
        Path("page.html").write_text(page("Long", f"<p>{'Many new words. ' * 200}</p>"))
        message, code = with_little_room(*words)
        assert (code, contents("out")) == (1, before)
        assert "out/Long.md" in message
        Path("page.html").write_text(page("Long"))
        assert run(list(words)) == 0


@on_linux
def test_a_saved_file_keeps_its_link_and_its_mode():
    Path("page.html").write_text(page("New"))
    Path("real.md").touch(0o600)
    Path("link.md").symlink_to("real.md")
    assert run(["fetch", "page.html", "--output", "link.md"]) == 0
    assert Path("real.md").read_text().startswith("# New")
    assert Path("real.md").stat().st_mode & 0o777 == 0o600


@on_linux
def test_a_report_that_cannot_be_written_hides_nothing(serve, capsys):
    site = serve(hub("a"))
    assert run(["build", site.url(), "--report", "/dev/full"]) == 3
    assert Path("dist/a.md").exists()
    assert run(["build", site.url("/gone"), "--output", "other", "--report", "/dev/full"]) == 1
    errors = capsys.readouterr().err
    assert errors.count("Cannot write the report") == 2
    assert "404" in errors


def test_verify_leaves_a_read_only_state_alone_and_outlives_a_damaged_one(
    serve, monkeypatch, capsys
):
    build(serve(hub("a")).url())
    state = Path(".sitefold")
    changed = state.stat().st_mtime_ns
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: ".sitefold" not in str(path))
        assert run(["verify", "dist"]) == 0
    assert "2 of 2 pages derived" in capsys.readouterr().out
    assert state.stat().st_mtime_ns == changed
    next(state.glob("*.db")).write_bytes(b"damaged" * 1000)
    Path("dist/a.md").write_text("edited")
    assert run(["verify", "dist"]) == 1
    assert "a.md differs from the manifest" in capsys.readouterr().out


@pytest.fixture
def case_blind_disk(monkeypatch):
    """Under dist, a name finds the file that has it in any letter case, as on macOS."""

    def found(path):
        head, mark, tail = str(path).partition("dist/")
        if not mark:
            return path
        path = head + "dist"
        for name in tail.split("/"):
            names = []
            with suppress(OSError):
                names = [entry.name for entry in os.scandir(path)]
            path += "/" + next((other for other in names if other.lower() == name.lower()), name)
        return path

    def blind(real):
        return lambda path, *rest, **options: real(found(path), *rest, **options)

    for owner, name in [(builtins, "open"), (io, "open")]:
        monkeypatch.setattr(owner, name, blind(getattr(owner, name)))
    for name in ("stat", "lstat", "unlink", "mkdir", "rmdir", "access"):
        monkeypatch.setattr(os, name, blind(getattr(os, name)))
    monkeypatch.setattr(os, "replace", lambda old, new: Path(old).rename(found(new)))


@on_linux
def test_a_url_may_change_only_in_letter_case(serve, case_blind_disk):
    site = serve(hub("FAQ", "Guide/Start", "a", "b", "c"))
    build(site.url())
    site.routes = hub("faq", "guide/start", "a", "b", "c")
    for _ in range(2):
        build(site.url())
    twins = {name for name in contents() if name.endswith(".md") and len(name) > 4}
    assert twins == {"faq.md", "guide/start.md", "index.md", "sitemap.md"}
    assert b"Page faq" in contents()["faq.md"]


def refuse(*arguments, **options):
    raise OSError(errno.EPERM, "A required privilege is not held")


def test_releases_name_the_missing_link_before_any_request(serve, monkeypatch, capsys):
    site = serve(hub("a"))
    monkeypatch.setattr(os, "symlink", refuse)
    assert run(["build", site.url(), "--releases"]) == 2
    assert "Developer Mode" in capsys.readouterr().err
    assert not site.requests


def test_releases_do_without_hard_links(serve, monkeypatch):
    site = serve(hub("a"))
    monkeypatch.setattr(os, "link", refuse)
    build(site.url(), releases=True)
    site.routes["/a"] = page("Changed")
    build(site.url(), releases=True)
    assert run(["verify", "dist"]) == 0


def test_deploy_writes_windows_paths_with_slashes(monkeypatch):
    monkeypatch.setattr("sitefold._jobs.deploy.sep", "\\")
    words = ["deploy", "docs.example.com", "--base-url", "https://llm.example.com"]
    assert run([*words, "--output", "www\\mirror"]) == 0
    assert '/www/mirror"' in Path("deploy/apache-vhost.conf").read_text()
    assert "--output www/mirror" in Path("deploy/github-pages.yml").read_text()


def test_a_file_url_with_a_drive(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        path = arguments.local_path("file:///C:/My%20docs/a.html")
    assert path.as_posix() == "C:/My docs/a.html"


@on_linux
@needs_chromium
async def test_a_browser_that_does_not_start_is_passed_over(serve, monkeypatch, tmp_path):
    (tmp_path / "chrome").symlink_to(shutil.which("chromium"))
    (tmp_path / "chromium").write_text("#!/bin/sh\necho 'requires the snap' >&2; exit 1\n")
    (tmp_path / "chromium").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    site = serve({"/": page("Drawn")})
    assert (await fetch(site.url(), render="always")).selected_source.selected_by == "rendered"


def test_a_folder_may_be_named_by_its_file_url():
    Path("my docs").mkdir()
    Path("my docs/a.html").write_text(page("A"))
    assert build(Path("my docs").absolute().as_uri()).pages == 1


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_gets_the_proxy_of_dotenv(serve):
    proxy = serve()
    Path(".env").write_text(f"HTTP_PROXY={proxy.origin}\n")
    assert run(["build", "git+http://git.invalid/docs"]) == 1
    assert proxy.targets()[0].startswith("http://git.invalid/docs")


async def test_a_loop_without_subprocesses_says_why_it_cannot_render(serve, monkeypatch):
    async def unsupported(*arguments, **options):
        raise NotImplementedError

    monkeypatch.setattr("asyncio.create_subprocess_exec", unsupported)
    with pytest.raises(UsageError, match="cannot start a browser"):
        await fetch(serve({"/": page("Drawn")}).url(), render="always")
