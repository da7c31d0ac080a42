import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest

from sitefold._cli.app import run
from sitefold._jobs.library.names import Label, named_in, newness, parse_label
from sitefold._jobs.library.remembered import record_of
from sitefold._jobs.library.shelf import Shelf
from sitefold._model.errors import UsageError
from sitefold._model.settings import Settings
from tests.support.models import ModelService, about_the_page
from tests.support.projects import write_files
from tests.support.site import Reply, page

QUICK = ("--delay", "0")


def manual(words):
    guide = page("Guide", f"<p>The kettle boils for {words} before it stops.</p>")
    return {
        "/": page("Kettle", links=["/guide", "/drafts"]),
        "/guide": guide,
        "/drafts": page("Draft"),
    }


@pytest.fixture
def printed(capsys):
    def command(*arguments):
        capsys.readouterr()
        assert run([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return command


def stored_files():
    folders = (os.environ["SITEFOLD_HOME"], os.environ["XDG_CACHE_HOME"])
    return [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]


def test_versions_are_added_told_apart_and_removed_without_a_trace(serve, printed, capsys):
    old, new = serve(manual("nine minutes")), serve(manual("ten minutes"))
    assert run(["add", "Kettle@1.10", new.url(), *QUICK]) == 0
    assert run(["add", "kettle@1.9", old.url(), *QUICK]) == 0
    assert "SITEFOLD_HOME" not in capsys.readouterr().err
    listed = printed("list")
    assert [(m["version"], m["source"], m["pages"]) for m in listed] == [
        ("1.10", new.url(), 3),
        ("1.9", old.url(), 3),
    ]
    Path("kettle").mkdir()
    for name, label, words in [("kettle", "kettle@1.10", "ten"), ("kettle@1.9",) * 2 + ("nine",)]:
        hit = printed("search", name, "boils")[0]
        assert hit["library"] == label and f"{words} minutes" in hit["text"]
    assert run(["search", "kettle@2", "boils"]) == 2
    assert "kettle@1.10, kettle@1.9" in capsys.readouterr().err
    assert run(["list"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[:3] == ["kettle", "1.10", "3"]
    assert [run(["remove", "kettle"]) for _ in range(3)] == [0, 0, 2]
    assert [path for path in stored_files() if path.suffix != ".lock"] == []


def test_an_update_uses_the_remembered_settings_from_any_folder(printed, monkeypatch):
    Path("html").mkdir()
    for name, html in (("index", page("Home")), ("old", page("Old")), ("drafts", page("Draft"))):
        Path(f"html/{name}.html").write_text(html)
    Path("sitefold.yaml").write_text("crawl:\n  exclude_patterns: [old]\n")
    source = ["html", "--source-url", "https://docs.example.com/"]
    assert run(["add", "ours", *source, "--exclude", "drafts"]) == 0
    Path("html/new.html").write_text(page("Novelty"))
    monkeypatch.chdir("html")
    assert run(["update"]) == 0
    assert printed("list")[0]["pages"] == 3
    assert printed("search", "ours", "novelty") and not printed("search", "ours", "draft")


def test_a_login_is_not_stored_and_goes_to_no_other_manual(serve, monkeypatch, capsys):
    private, public = serve(manual("a secret while")), serve(manual("a minute"))
    with_login = private.url().replace("://", "://ann:hunter2@")
    assert run(["add", "private", with_login, "--header", "X-Key: hunter2", *QUICK]) == 0
    assert run(["add", "public", public.url(), *QUICK]) == 0
    assert not any(b"hunter2" in path.read_bytes() for path in stored_files())
    asked = len(private.requests)
    monkeypatch.setenv("SITEFOLD_HEADER", "X-Key: hunter2")
    assert run(["update"]) == 3
    assert "sitefold update private --header" in capsys.readouterr().err
    assert len(private.requests) == asked
    assert {request.headers["X-Key"] for request in public.requests} == {None}
    assert run(["update", "--header", "X-Key: new"]) == 2
    assert run(["update", "private", "--header", "X-Key: new"]) == 0
    assert private.requests[-1].headers["X-Key"] == "new"


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("https://cdn.example/lib@2/docs/?by=a@b", None),
        ("git+https://code.example/lib.git@v2#subdirectory=docs", None),
        ("git+ssh://git@code.example/lib.git@main", None),
        ("git+https://token@code.example/lib.git@v2", "git+https://code.example/lib.git@v2"),
        ("https://docs.example/?v=2&access_token=abc", "https://docs.example/?v=2"),
        ("ann:p@ss@docs.example/@ann/", "docs.example/@ann/"),
    ],
)
def test_a_source_is_remembered_whole_but_for_its_login(source, kept):
    record = record_of([source], Settings(), by_agent=False)
    assert (record.sources, record.needs_login) == ((kept or source,), kept is not None)


def test_a_failed_add_leaves_the_library_as_it_was(serve, printed):
    good, gone = serve(manual("a minute")), serve({"*": Reply(status=404)})
    assert run(["add", "kettle", good.url(), *QUICK]) == 0
    before = printed("list")
    assert [run(["add", name, gone.url(), *QUICK]) for name in ("kettle", "other")] == [1, 1]
    assert printed("list") == before and printed("search", "kettle", "boils")
    assert not Shelf().mirror(Label("other")).parent.exists()
    assert run(["add", "kettle", serve({"/": page("Urn")}).url(), *QUICK]) == 0
    assert printed("search", "kettle", "boils") == []


def test_an_update_drops_the_summaries_of_texts_that_are_gone(serve, monkeypatch):
    ModelService(serve, "openai", about_the_page).export(monkeypatch)
    site = serve({"/": page("Home", links=["/a"]), "/a": page("First")})
    assert run(["add", "m", site.url(), "--enrich", "--llm-provider", "openai", *QUICK]) == 0
    site.routes["/a"] = page("Second")
    assert run(["update", "m"]) == 0
    with closing(sqlite3.connect(Shelf().state(Label("m")) / "answers.db")) as database:
        answers = [answer for (answer,) in database.execute("SELECT answer FROM answers")]
    assert len(answers) == 2 and "Second" in str(answers) and "First" not in str(answers)


@pytest.mark.parametrize("name", ["", "..", "../up", "a/b", "a@", "@1", "a@1@2", "nul", "a" * 65])
def test_a_name_is_never_a_path(name):
    with pytest.raises(UsageError, match="cannot name a manual"):
        parse_label(name)


def test_versions_are_ordered_as_releases_are():
    versions = ["v2", "3.9", "3.10a1", "3.10rc2", "3.10", "3.10.1", "stable", ""]
    assert all(newness(older) < newness(newer) for older, newer in pairwise(versions))


@pytest.mark.parametrize(
    ("query", "named", "rest"),
    [
        ("postgres round to 2 places", ["postgresql@15"], "round to 2 places"),
        ("sort a list in Python?", ["python@3.12", "python@3.9"], "sort a list in"),
        ("python 3.9 match statement", ["python@3.9"], "match statement"),
        ("python@3.9 zoneinfo", ["python@3.9"], "zoneinfo"),
        ("Node.js streams", ["node"], "streams"),
        ("React Router loaders", ["react-router"], "loaders"),
        ("a reactor's nodes", [], "a reactor's nodes"),
        ("node", ["node"], "node"),
    ],
)
def test_the_manuals_that_a_query_names(query, named, rest):
    labels = ["postgresql@15", "python@3.12", "python@3.9", "node", "react", "react-router"]
    found, left = named_in(query, list(map(parse_label, labels)))
    assert (list(map(str, found)), left) == (named, rest)


def test_a_manual_of_one_file_is_updated_from_any_folder(monkeypatch):
    Path("notes.md").write_text("# Notes\n\nThe kettle boils in a minute.\n")
    assert run(["add", "notes", "notes.md"]) == 0
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert run(["update", "notes"]) == 0


KILLED_AT_A_RENAME = """
import os, sys
from sitefold._cli.app import run

def replace(source, target, rename=os.replace):
    if str(target).endswith(sys.argv[1]):
        os._exit(9)
    rename(source, target)

os.replace = replace
run(sys.argv[2:])
"""


def killed(before, *arguments):
    """Run a command that dies just before it puts the file of that name in place."""
    command = [sys.executable, "-c", KILLED_AT_A_RENAME, before, *arguments]
    assert subprocess.run(command, capture_output=True).returncode == 9


@pytest.mark.parametrize(
    ("before", "winner"),
    [("-staging/manifest.json", "old"), ("corpus.jsonl", "new"), ("manual.json", "new")],
)
def test_a_killed_add_leaves_the_record_of_the_pages_that_are_there(printed, before, winner):
    for name in ("old", "new"):
        write_files(name, {f"{name}.md": f"# Kettle\n\nThe {name} kettle boils in a minute."})
    assert run(["add", "kettle", "old"]) == 0
    killed(before, "add", "kettle", "new")
    assert Path(printed("list")[0]["source"]).name == winner
    assert [hit["url"] for hit in printed("search", "kettle", "boils")] == [f"{winner}.md#kettle"]
    assert run(["update", "kettle"]) == 0


def test_a_killed_update_does_not_forget_that_it_took_a_login(serve):
    assert run(["add", "kettle", serve({"/": page("Kettle")}).url(), *QUICK]) == 0
    killed("manual.json", "update", "kettle", "--header", "X-Key: hunter2")
    assert Shelf().record(Label("kettle")).needs_login
