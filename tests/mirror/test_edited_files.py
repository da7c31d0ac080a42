"""A mirror's .htaccess, robots.txt or 404.html is the owner's once they have edited it."""

import shutil
from pathlib import Path

import pytest

from sitefold._cli.app import run
from sitefold._mirror.mirror import Mirror
from tests.support.builds import build, contents, hub
from tests.support.site import page, text
from tests.support.systems import needs_posix

MINE = {
    ".htaccess": b"Require valid-user\n",
    "robots.txt": b"Disallow: /\n",
    "404.html": b"Ours",
    "mirror.css": b"p {}",
}


def edit(folder="dist"):
    for name, content in MINE.items():
        Path(folder, name).unlink()
        Path(folder, name).write_bytes(content)


@pytest.mark.parametrize(
    "event", ["nothing", "clean", "lost state", "lost manifest", "no htaccess"]
)
def test_edits_outlast(serve, event):
    site, notices = serve(hub("a")), []
    build(site.url())
    edit()
    if event == "lost state":
        shutil.rmtree(".sitefold")
    if event == "lost manifest":
        Path("dist/manifest.json").unlink()
    for _ in range(2):
        options = {"clean": event == "clean", "emit_htaccess": event != "no htaccess"}
        build(site.url(), notify=notices.append, **options)
        assert contents().items() >= MINE.items()
    assert any("yours" in notice and "robots.txt" in notice for notice in notices)


def test_a_deleted_file_is_written_again_and_then_kept_up_to_date(serve):
    site = serve(hub("a"))
    build(site.url())
    edit()
    build(site.url())
    Path("dist/robots.txt").unlink()
    build(site.url())
    checked_out = Path("dist/robots.txt").read_bytes().replace(b"\n", b"\r\n")
    Path("dist/robots.txt").write_bytes(checked_out)
    site.routes["/robots.txt"] = text("User-agent: *\nContent-Signal: ai-train=no\n")
    build(site.url())
    assert "ai-train=no" in Path("dist/robots.txt").read_text()


def test_an_edit_after_a_killed_build_outlasts_its_recovery(serve, monkeypatch):
    site = serve(hub("a"))
    build(site.url())
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Mirror, "_apply", lambda *_: 1 / 0)
        build(site.url(), base_url="https://llm.example.com/")
    edit()
    build(site.url())
    assert contents().items() >= MINE.items()


@needs_posix
def test_edits_go_from_release_to_release(serve):
    site = serve(hub("a"))
    build(site.url(), releases=True)
    edit("dist/current")
    for number in range(2):
        site.routes["/a"] = page(f"Edition {number}")
        build(site.url(), releases=True, keep_releases=1)
    assert contents("dist/current/").items() >= MINE.items()
    assert len(list(Path("dist/releases").iterdir())) == 1


def test_verify_names_them_and_finds_no_problem(serve, capsys):
    build(serve(hub("a")).url())
    edit()
    assert run(["verify", "dist", "--state-dir", "elsewhere"]) == 0
    assert ".htaccess was edited" in capsys.readouterr().out
