import gzip
import hashlib
import os
import random
import subprocess
from pathlib import Path

import filelock
import pytest

from sitefold._cli.app import run
from sitefold._jobs.convert import job
from sitefold._sources.inputs import Item, Skip
from sitefold._sources.warc import scan
from tests.support import tasks
from tests.support.bulk import (
    DATE,
    SITE,
    records,
    response,
    shards,
    skipped,
    titles,
    write_files,
    write_warc,
)
from tests.support.processes import SITEFOLD, wait_until
from tests.support.site import page
from tests.support.systems import needs_posix


def convert(*arguments):
    return run(["convert", *map(str, arguments)])


def everything_written():
    return b"".join(path.read_bytes() for path in Path("converted").rglob("*") if path.is_file())


def stamps():
    return {path.name: path.stat().st_ino for path in Path("converted").glob("*.jsonl")}


def test_a_folder_gives_a_record_a_page_with_its_provenance(tmp_path):
    guide = page("Guide", '<p>First read <a href="../index.html">the start</a> of it all.</p>')
    write_files("site", {"index.html": page("Home"), "a b/guide.html": guide, "logo.png": b"png"})
    assert convert(tmp_path / "site", "--source-url", "docs.example.com/v2") == 0
    record, home = records()
    assert (record["url"], record["file"]) == (f"{SITE}/v2/a%20b/guide.html", "a b/guide.html")
    assert record["text"].startswith(f"# Guide\n\nFirst read [the start]({SITE}/v2/index.html)")
    for name, content in (("source_hash", guide), ("markdown_hash", record["text"])):
        assert (
            record["provenance"][name] == f"sha256:{hashlib.sha256(content.encode()).hexdigest()}"
        )
    assert home["title"] == "Home"
    assert tmp_path.name.encode() not in everything_written()


def test_files_as_people_save_them():
    html = page("Café", "<p>Crème brûlée is a dessert\nwith a crust of burnt sugar.</p>")
    legacy = html.replace("<head>", '<head><meta charset="windows-1252">')
    files = {
        "plain.html": html,
        "UPPER.HTM": "\ufeff\r\n" + html.replace("\n", "\r\n"),
        "wide.xhtml": html.encode("utf-16"),
        "legacy.html": legacy.encode("cp1252"),
        "packed.html.gz": gzip.compress(html.encode()),
        os.fsdecode(b"caf\xe9.html"): html,
    }
    write_files("site", files | {"._plain.html": b"\0\5\x16\7", ".git/x.html": html})
    assert convert("site") == 0
    expected = "# Café\n\nCrème brûlée is a dessert with a crust of burnt sugar."
    assert [(r["url"], r["text"].strip()) for r in records()] == [(None, expected)] * len(files)


def test_several_inputs_are_told_apart_and_read_once():
    write_files(".", {"x/html/a.html": page("X"), "y/html/a.html": page("Y")})
    assert convert("y/html", "x/html", "x/html/a.html", "x/../x/html") == 0
    assert [record["file"] for record in records()] == ["x/html/a.html", "y/html/a.html"]


@needs_posix
def test_nothing_outside_the_named_folders_is_read():
    write_files(".", {"site/a.html": page("Inside"), "private/b.html": page("SECRET")})
    Path("site/file.html").symlink_to("../private/b.html")
    Path("site/folder").symlink_to("../private")
    Path("site/loop").symlink_to(".")
    Path("site/alias.html").symlink_to("a.html")
    os.mkfifo("site/pipe.html")
    assert convert("site") == 0
    assert titles() == ["Inside", "Inside"]
    assert {row["file"]: row["reason"] for row in skipped()} == {
        "file.html": "out_of_scope",
        "folder": "out_of_scope",
        "loop": "unsupported_type",
        "pipe.html": "unsupported_type",
    }


@pytest.mark.parametrize("name", ["crawl.warc", "crawl.warc.gz"])
def test_a_warc_gives_its_pages_and_a_reason_for_every_other_response(name):
    packed = gzip.compress(page("Packed").encode())
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)
    coded = {"Content-Encoding": "gzip", "Transfer-Encoding": "Chunked"}
    signals = {"Set-Cookie": "SECRET", "Content-Signal": "ai-train=no"}
    write_warc(
        name,
        [
            response("https://me:SECRET@docs.example.com/a", page("A\u2028B"), headers=signals),
            response("/packed", chunked, headers=coded),
            response("/half", page("Half"), **{"WARC-Truncated": "length"}),
            response("/gone", page("Gone"), "404 Not Found"),
            response("/down", page("Down"), "503 Unavailable"),
            response("/moved", "", "301 Moved"),
            response("/logo", b"png", headers={"Content-Type": "image/png"}),
            response("/robots.txt", "User-agent: *", headers={"Content-Type": "text/plain"}),
            response("/hidden", page("Hidden"), headers={"X-Robots-Tag": "noindex"}),
            response("/refused", page("Refused"), headers={"Content-Signal": "ai-input=no"}),
            response("/soft", page("404 Page not found", "<p>Sorry, no such page.</p>")),
        ],
    )
    assert convert(name, "--shard-size", 4) == 0
    first, second, half = records()
    assert (first["url"], first["file"], second["title"]) == (f"{SITE}/a", name, "Packed")
    assert first["provenance"]["fetched_at"] == DATE
    assert first["provenance"]["content_signals"] == {"ai-train": "no"}
    assert [record["provenance"]["warnings"] for record in (second, half)] == [[], ["truncated"]]
    assert {row["url"].removeprefix(SITE): row["reason"] for row in skipped()} == {
        "/gone": "not_found",
        "/down": "server_error",
        "/moved": "redirected",
        "/logo": "unsupported_type",
        "/robots.txt": "unsupported_type",
        "/hidden": "noindex",
        "/refused": "purpose_refused",
        "/soft": "soft_404",
    }
    assert b"SECRET" not in everything_written()


@pytest.mark.parametrize("name", ["crawl.warc", "crawl.warc.gz"])
def test_a_warc_cut_anywhere_gives_whole_records_and_says_so(name):
    write_warc(name, [response(f"/{number}", page(f"Page {number}")) for number in range(5)])
    whole = Path(name).read_bytes()
    complete = [(item.url, item.offset) for item in scan(Item(name, name, len(whole), 0), 0, 99)[0]]
    assert len(complete) == 5
    rng = random.Random(1)
    for _, offset in complete * 20:
        size = offset + rng.randrange(1, 300)
        Path(name).write_bytes(whole[:size])
        (*items, last), more = scan(Item(name, name, size, 0), 0, 99)
        assert [(item.url, item.offset) for item in items] == [c for c in complete if c[1] < offset]
        assert (type(last), last.offset, more) == (Skip, offset, None)


def test_a_flipped_byte_in_a_gzipped_warc_never_loses_a_record_silently(capsys):
    rng = random.Random(2)
    write_warc("a.warc.gz", [response(f"/{n}", rng.randbytes(9000).hex()) for n in range(5)])
    whole = Path("a.warc.gz").read_bytes()
    warc = Item("a.warc.gz", "a.warc.gz", len(whole), 0)
    complete = scan(warc, 0, 99)[0]
    edges = [item.offset + step for item in complete for step in range(-10, 12)]
    for at in edges + rng.sample(range(len(whole)), 200):
        Path(warc.path).write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        found = scan(warc, 0, 99)[0]
        assert found == complete or isinstance(found[-1], Skip)
        assert found[:-1] == complete[: len(found) - 1]
    assert not capsys.readouterr().err


def test_an_input_that_crashes_its_worker_takes_no_other_with_it(monkeypatch):
    class Poisoned(job.ProcessPool):
        async def run(self, *call):
            return await super().run(*([tasks.crash] if "'7.html'" in repr(call) else call))

    write_files("in", {f"{number}.html": page(f"File {number}") for number in range(10)})
    with monkeypatch.context() as patch:
        patch.setattr(job, "ProcessPool", Poisoned)
        assert convert("in") == 3
    assert titles() == [f"File {number}" for number in range(10) if number != 7]
    assert [(row["file"], row["reason"]) for row in skipped()] == [("7.html", "extraction_failed")]
    assert convert("in") == 0
    assert len(titles()) == 10


def test_each_bad_input_costs_that_input_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SITEFOLD_MAX_BODY_BYTES", "10000")
    write_warc("plain.warc", [response("/a", page("In a WARC")), response("/b", page("B"))])
    warc = Path("plain.warc").read_bytes()
    files = {
        "good.html": page("Good"),
        "bomb.html.gz": gzip.compress(b"<p>" + b"a " * 100_000),
        "broken.html.gz": b"not gzip",
        "cut.warc": warc[:-50],
        "noise.warc.gz": random.Random(0).randbytes(500),
        "whole.warc.gz": gzip.compress(warc),
    }
    write_files("in", files)
    Path("in/dangling.html").symlink_to("missing.html")
    assert convert(tmp_path / "in") == 3
    assert titles() == ["Good", "In a WARC"]
    details = {row["file"]: row["detail"] for row in skipped()}
    assert details.keys() == files.keys() - {"good.html"} | {"dangling.html"}
    assert "max_body_bytes" in details["bomb.html.gz"]
    assert "cut short" in details["cut.warc"]
    assert "not a WARC" in details["noise.warc.gz"]
    assert "gunzip" in details["whole.warc.gz"]
    assert "skipped.tsv" in capsys.readouterr().err
    assert tmp_path.name.encode() not in everything_written()


def test_a_rerun_converts_only_what_changed(capsys):
    write_files("in", {f"{number}.html": page(f"File {number}") for number in range(5)})
    write_warc("in/a.warc.gz", [response(f"/{n}", page(f"Record {n}")) for n in range(3)])
    assert convert("in", "--shard-size", 2) == 0
    before = stamps()
    write_files("in", {"2.html": page("Rewritten")})
    Path("in/4.html").unlink()
    Path("converted/part-html-00000.jsonl").write_bytes(b"cut")
    assert convert("in", "--shard-size", 2) == 0
    assert "pages 7 (3 from an earlier run)" in capsys.readouterr().out
    assert {name for name in before if stamps().get(name) != before[name]} == {
        f"part-html-0000{number}.jsonl" for number in range(3)
    }
    assert convert("in", "--shard-size", 2, "--output", "clean") == 0
    assert shards() == shards("clean")
    assert convert("in", "--shard-size", 2, "--extractor", "full") == 0
    assert "earlier" not in capsys.readouterr().out


def test_a_killed_run_resumes_to_the_same_bytes(capsys):
    write_warc("a.warc", [response(f"/{n}", page(f"Record {n}")) for n in range(300)])
    with subprocess.Popen([*SITEFOLD, "convert", "a.warc", "--shard-size", "2"]) as process:
        wait_until(lambda: len(stamps()) > 3)
        process.kill()
    assert len(stamps()) < 150
    assert convert("a.warc", "--shard-size", 2) == 0
    assert "from an earlier run" in capsys.readouterr().out
    assert convert("a.warc", "--shard-size", 2, "--output", "clean") == 0
    assert shards() == shards("clean")


def test_no_other_result_is_overwritten(capsys):
    write_files(".", {"x/a.html": page("X"), "y/a.html": page("Y"), "theirs/part-0.jsonl": "{}"})
    assert convert("x", "--output", "theirs") == 2
    assert convert("x") == 0
    assert convert("y") == 2
    assert "other inputs" in capsys.readouterr().err
    with filelock.FileLock("converted/.sitefold-convert/lock"):
        assert convert("x") == 2
    assert titles() == ["X"]
    assert convert("x", "y") == 0
    assert titles() == ["X", "Y"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "does not exist"),
        (["logo.png"], "not named like"),
        (["empty"], "found no"),
        (["a.html", "--shard-size", "0"], "shard-size"),
        (["a.html", "--source-url", "ftp://docs.example.com"], "not a web address"),
    ],
)
def test_wrong_usage_is_named_before_anything_is_written(arguments, message, capsys):
    write_files(".", {"logo.png": "", "empty/logo.png": "", "a.html": page("A")})
    assert convert(*arguments) == 2
    assert message in capsys.readouterr().err
    assert not Path("converted").exists()


def test_inputs_without_a_page_are_a_failure(capsys):
    write_warc("a.warc", [response("/gone", "", "404 Not Found")])
    assert convert("a.warc") == 1
    assert "1 not_found" in capsys.readouterr().err
