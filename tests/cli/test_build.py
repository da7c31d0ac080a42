"""`sitefold build`: what it prints and how it exits."""

import json
import os
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from sys import executable

import pytest

from sitefold._cli.app import run
from tests.support.builds import command, hub
from tests.support.site import Reply, page
from tests.support.systems import needs_posix


def test_the_summary_and_the_report_agree(serve, capsys):
    site = serve({"/docs/": page("Docs", links=["a", "b", "/blog"]), "/docs/a": page("A")})
    arguments = ["build", site.url("/docs/"), "--limit", "2", "--report", "out/report.json"]
    assert run(arguments) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("2 pages in dist: 2 new\nLeft out:\n")
    assert "(limit): 1" in printed and "--limit" in printed
    assert "(out_of_scope): 1" in printed and "--include" in printed
    report = json.loads(Path("out/report.json").read_text())
    assert (report["new"], report["skipped_by_reason"]) == (2, {"out_of_scope": 1, "limit": 1})
    assert f"{report['tokens_before']} before, {report['tokens_after']} after" in printed
    assert {entry["url"]: entry["reason"] for entry in report["urls"]}[
        site.url("/docs/b")
    ] == "limit"


def test_exit_codes(serve, monkeypatch, capsys):
    monkeypatch.setenv("SITEFOLD_MAX_RETRIES", "0")
    site = serve({**hub(links=["/broken"]), "/broken": Reply("", 500)})
    assert run(["build", site.url()]) == 3
    assert f"  {site.url('/broken')} (server_error)" in capsys.readouterr().out
    assert run(["build", site.url("/missing"), "--output", "other"]) == 1
    for wrong in (
        ["--limit", "many"],
        ["--limit", "0"],
        ["--exclude", "("],
        ["--nonsense"],
        ["--dry-run"],
    ):
        assert run(["build", site.url(), *wrong]) == 2


def test_selectors_are_flags(serve):
    site = serve({"/": page("Home", "<div id='a'><p>Kept.</p><p class='b'>Cut.</p></div>Out.")})
    assert run(["build", site.url(), "--select", "#a", "--strip", ".b"]) == 0
    assert Path("dist/index.md").read_text().endswith("# Home\n\nKept.\n")


def test_diff_against_our_own_manifest(serve, capsys):
    site = serve(hub("a", "b", "c"))
    run(["build", site.url(), "--delay", "0"])
    site.routes = {**hub("a", "b", "d"), "/a": page("Edited")}
    run(["build", site.url(), "--delay", "0", "--diff-against", "dist/manifest.json"])
    assert "1 new, 1 changed, 1 removed\n  + d.md\n  ~ a.md\n  - c.md" in capsys.readouterr().out


def test_diff_against_facsims_manifest(serve, capsys):
    pages = ("", "a/", "b.html/", "gone/")
    files = {f"{page}{name}": "0" * 64 for page in pages for name in ("index.html", "content.md")}
    Path("old.json").write_text(json.dumps({"generated": "", "pages": 4, "files": files}))
    run(
        [
            "build",
            serve(hub("a/", "b.html", "c")).url(),
            "--delay",
            "0",
            "--diff-against",
            "old.json",
        ]
    )
    assert "1 new, 3 changed, 1 removed" in capsys.readouterr().out


@needs_posix
def test_a_terminal_gets_a_bar(serve):
    screen, terminal = os.openpty()
    arguments = [executable, "-m", "sitefold", "build", serve(hub(*"abcdefgh")).url()]
    shown = b""
    with Popen(arguments, stdout=PIPE, stderr=terminal, env={**os.environ, "TERM": "xterm"}):
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"Fetching" in shown and b"/s," in shown and b"left" in shown


@pytest.mark.parametrize("locale", ["C", "en_US.ISO-8859-1"])
def test_the_locale_changes_nothing(serve, locale):
    site = serve({**hub(links=["/日本"]), "/%E6%97%A5%E6%9C%AC": page("日本語")})
    legacy = {"LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = command("build", site.url(), "--delay", "0", env={**os.environ, **legacy})
    assert "\x1b" not in process.communicate()[1] and process.returncode == 0
    assert "# 日本語" in Path("dist/日本.md").read_text(encoding="utf-8")


def test_a_failed_build_replaces_the_last_report(serve):
    site = serve(hub("a", "b"))
    arguments = ["build", site.url(), "--delay", "0", "--report", "report.json"]
    assert run(arguments) == 0
    assert json.loads(Path("report.json").read_text())["error"] is None
    del site.routes["/a"], site.routes["/b"]
    assert run(arguments) == 1
    report = json.loads(Path("report.json").read_text())
    assert "would remove 2 of the 3" in report["error"] and report["pages"] == 0
    assert report["skipped_by_reason"] == {"not_found": 2}
