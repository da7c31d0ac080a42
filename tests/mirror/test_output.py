"""The output folder and the state: whose files they are, and what happens when they break."""

import json
import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import sitefold
from sitefold._cli.app import run
from sitefold._store.database import database_path, writing
from tests.support.builds import build, command, contents, hub, stamps
from tests.support.site import Reply, page
from tests.support.systems import needs_permissions, needs_posix


def database():
    return database_path(Path(".sitefold"), Path("dist"))


def test_other_files_survive_even_a_clean_build(serve):
    site = serve(hub("a", "b", "sub/c"))
    Path("dist/sub").mkdir(parents=True)
    mine = {"CNAME": b"llm.example.com", "sub/notes.md": b"mine", "robots.txt": b"my rules"}
    for name, content in mine.items():
        Path("dist", name).write_bytes(content)
    build(site.url())
    site.routes = hub("a", "b")
    site.requests.clear()
    build(site.url(), clean=True)
    assert 304 not in [request.status for request in site.requests]
    assert contents().items() >= mine.items() and "sub/c.md" not in contents()


def test_a_file_in_the_way_is_not_overwritten(serve):
    Path("dist").mkdir()
    Path("dist/a.md").write_text("mine")
    with pytest.raises(sitefold.BuildError, match=r"dist/a\.md is in the way"):
        build(serve(hub("a")).url())
    assert contents() == {"a.md": b"mine"}


def test_a_folder_in_place_of_our_file_stops_the_build_before_it_changes_any(serve):
    site = serve(hub("a", "b"))
    build(site.url())
    Path("dist/b.md").unlink()
    Path("dist/b.md").mkdir()
    before = stamps()
    site.routes["/a"] = page("Changed")
    with pytest.raises(sitefold.BuildError, match=r"dist/b\.md is in the way"):
        build(site.url())
    assert stamps() == before


def test_a_lost_manifest_is_written_again_in_full(serve):
    site = serve(hub("a"))
    build(site.url())
    before = contents()
    Path("dist/manifest.json").unlink()
    build(site.url())
    assert contents() == before


def test_nothing_is_written_or_deleted_outside_the_output(serve):
    site = serve(hub("a", "b"))
    build(site.url())
    Path("outside").mkdir()
    Path("outside/keep.md").write_text("mine")
    Path("dist/link").symlink_to("../outside")
    manifest = json.loads(Path("dist/manifest.json").read_text())

    def list_in_manifest(name):
        files = {**manifest["files"], name: "0"}
        Path("dist/manifest.json").write_text(json.dumps({**manifest, "files": files}))

    list_in_manifest("../outside/keep.md")
    with pytest.raises(sitefold.UsageError, match="outside the mirror"):
        build(site.url())
    list_in_manifest("link/keep.md")
    build(site.url())
    site.routes = hub("a", "b", "link/page")
    with pytest.raises(sitefold.BuildError, match="leaves the output"):
        build(site.url())
    assert contents("outside") == {"keep.md": b"mine"}


@pytest.mark.parametrize("options", [{"output": "."}, {"state_dir": "dist/state"}])
def test_an_output_that_would_hold_the_state_is_refused(serve, options):
    with pytest.raises(sitefold.UsageError, match="never be published"):
        build(serve(hub()).url(), **options)


def test_two_builds_cannot_run_at_once(serve):
    with writing(database()):
        second = command("build", serve(hub()).url())
        assert "Another build" in second.communicate()[1] and second.returncode == 1


@needs_posix
def test_a_build_gives_way_to_one_with_another_state_that_is_writing(serve):
    import fcntl

    Path("dist/.sitefold-staging").mkdir(parents=True)
    descriptor = os.open("dist", os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    with pytest.raises(sitefold.BuildError, match="Another build is writing to dist"):
        build(serve(hub()).url())
    os.close(descriptor)
    assert Path("dist/.sitefold-staging").exists()


def test_a_build_that_was_overtaken_publishes_nothing(serve):
    faster, slower = serve(hub("b")), serve(hub("a"))
    slower.routes["/a"] = lambda _: build(faster.url(), state_dir="elsewhere") and page("Late")
    with pytest.raises(sitefold.BuildError, match="changed dist meanwhile"):
        build(slower.url())
    assert run(["verify", "dist"]) == 0 and "a.md" not in contents()


@pytest.mark.parametrize("damage", [lambda data: b"not a database" * 99, lambda data: data[:9000]])
def test_a_damaged_state_is_named_and_its_remedy_works(serve, damage):
    site = serve(hub("a"))
    build(site.url())
    before = stamps()
    database().write_bytes(damage(database().read_bytes()))
    with pytest.raises(sitefold.StateError, match=f"{database().name} is damaged.*Delete it"):
        build(site.url())
    database().unlink()
    build(site.url())
    assert stamps() == before


def test_a_newer_state_is_left_alone(serve):
    site = serve(hub())
    build(site.url())
    with closing(sqlite3.connect(database())) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(sitefold.StateError, match="newer sitefold"):
        build(site.url())


@needs_posix
@pytest.mark.parametrize(("room", "named"), [(1_000_000, "to dist"), (20_000, "the state file")])
def test_a_full_disk_leaves_the_last_mirror(serve, room, named):
    import resource

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    site = serve(hub("a"))
    build(site.url())
    before = stamps()
    site.routes["/a"] = page("Large", "<p>Words that compress well.</p>" * 50_000)
    process = command("build", site.url(), "--delay", "0", preexec_fn=limit_file_size)
    errors = process.communicate()[1]
    assert process.returncode == 1 and f"Cannot write {named}" in errors
    assert "Traceback" not in errors and stamps() == before
    assert build(site.url()).counts["changed"] == 1


@needs_permissions
def test_a_read_only_output_is_refused_before_the_crawl(serve):
    site = serve(hub())
    Path("dist").mkdir(mode=0o555)
    with pytest.raises(sitefold.BuildError, match="read-only"):
        build(site.url())
    assert not site.requests


def test_releases_swap_only_for_a_changed_and_good_build(serve, capsys):
    site = serve(hub("a"))
    arguments = ["build", site.url(), "--releases", "--delay", "0"]
    targets = []
    for edition in range(7):
        site.routes["/a"] = page(f"Edition {edition}")
        assert run(arguments) == 0
        targets.append(Path("dist/current").readlink())
    assert "~ a.md" in capsys.readouterr().out
    assert sorted(Path("dist/releases").iterdir()) == [Path("dist", name) for name in targets[2:]]
    assert "Edition 5" in Path("dist", targets[5], "a.md").read_text()
    assert "Edition 6" in Path("dist/current/a.md").read_text()
    database().unlink()
    assert run(arguments) == 0
    site.routes = {"*": Reply("", 403)}
    assert run(arguments) == 1
    assert Path("dist/current").readlink() == targets[-1]
    assert len(list(Path("dist/releases").iterdir())) == 5
    assert run(["verify", "dist/current"]) == 0


def test_a_folder_that_moved_to_releases_is_read_there_and_does_not_move_back(serve):
    site = serve(hub("a"))
    build(site.url())
    site.routes["/a"] = page("Marmalade")
    build(site.url(), releases=True)
    assert sitefold.search("dist", "marmalade")[0].title == "Marmalade"
    with pytest.raises(sitefold.UsageError, match="Add --releases"):
        build(site.url())


def test_verify_derives_pages_again_and_finds_tampering(serve, capsys):
    site = serve(hub("a", "b"))
    build(site.url())
    site.routes["/a"] += "<!-- the record still cites the first response -->"
    build(site.url())
    assert run(["verify", "dist"]) == 0
    assert "3 of 3 pages derived again" in capsys.readouterr().out
    Path("dist/a.md").write_text("edited")
    Path("dist/b.html").unlink()
    corpus = Path("dist/corpus.jsonl")
    corpus.write_text(corpus.read_text().replace("all about Page b", "nothing like Page b"))
    assert run(["verify", "dist"]) == 1
    printed = capsys.readouterr().out
    assert "a.md differs" in printed and "b.html is missing" in printed
    assert f"{site.url('/b')}: its stored response gives other Markdown" in printed
