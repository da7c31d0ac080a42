import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from msgspec import structs

from sitefold._cli.app import run
from sitefold._mirror.search import search
from sitefold._model.errors import StateError, UsageError
from sitefold._model.places import Places
from sitefold._search.database import index_path
from tests.support.mirrors import SOURCE, make_page
from tests.support.searching import extracted, write_corpus


def function(name, text):
    short = name.rpartition(".")[2]
    return (
        f'<dl><dt class="sig" id="{name}">{name.removesuffix(short)}'
        f'<span class="descname">{short}</span>(path)</dt><dd><p>{text}</p></dd></dl>'
    )


MANUAL = {
    "paths": "<h1>Paths</h1><p>Tools for names of files.</p>"
    + function("os.path.exists", "Whether the file is there.")
    + function("os.path.join", "Put segments together."),
    "news": "<h1>News</h1><p>"
    + "os.path.join, pg_dump and --max-depth are faster. " * 6
    + "So are __init__ and max depth.</p>",
    "pg_dump": "<h1>pg_dump</h1><p>Extracts a database into a file.</p>",
    "options": '<h1>Options</h1><dl><dt id="depth">--max-depth</dt><dd>How far to go.</dd>'
    '<dt id="verbose">-v</dt><dd>Say more.</dd><dt id="version">-V</dt><dd>Say less.</dd></dl>',
    "c": "<h1>Plain languages</h1><p>C is a language, and C is old. Its init is small.</p>",
    "cpp": "<h1>Large languages</h1><p>C++ is a language with many, many more features.</p>",
    "backup": '<h1>Upkeep</h1><h2 id="restoring">Restoring backups</h2><p>Load the archive.</p>',
    "json": "<h1>Operators</h1><p>Use <code>-&gt;&gt;</code> for text. Ask the café.</p>",
    "ja": "<h1>管理</h1><p>パッケージ管理システムの設定を変更します。猫もいます。</p>",
    "zh": "<h1>指南</h1><p>如何配置数据库连接池。</p>",
    "ko": "<h1>안내</h1><p>데이터베이스를 설정합니다.</p>",
    "hi": "<h1>सहायता</h1><p>यह किताब हिन्दी में है।</p>",
    "rules": '<h1>Core</h1><p>All.</p><h2 id="ao">AllowOverride Directive</h2><p>Sets it.</p>'
    '<h2 id="for">The <code>for</code> statement</h2><p>Loops.</p>',
    "tuning": "<h1>Tuning</h1><p>For speed, avoid AllowOverride: AllowOverride is slow.</p>",
    "chapter": "<h1>Chapter 3. Tablespaces</h1><p>Where data lives.</p>",
    "move": "<h1>Moving</h1><dl><dt><span class='term'>tablespace</span><dd>A tablespace.",
    "java": "<h1>Utilities</h1><h2>readFileToString</h2><p>Gives the contents.</p>",
}


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    pages = [extracted(stem, html) for stem, html in MANUAL.items()]
    return write_corpus(tmp_path_factory.mktemp("manual"), pages)


def found(mirror, query):
    return [hit.url.removeprefix(SOURCE) for hit in search(mirror, query)]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("os.path.join", "paths.html#os.path.join"),
        ("join()", "paths.html#os.path.join"),
        ("what does os.path.join do?", "paths.html#os.path.join"),
        ("pg_dump", "pg_dump.html"),
        ("PG_DUMP", "pg_dump.html"),
        ("--max-depth", "options.html#depth"),
        ("-v", "options.html#verbose"),
        ("-V", "options.html#version"),
        ("AllowOverride", "rules.html#ao"),
        ("for", "rules.html#for"),
        ("tablespaces", "chapter.html"),
        ("C++", "cpp.html"),
        ("__init__", "news.html"),
        ("->>", "json.html"),
        ("cafe", "json.html"),
        ("How do I restore a backup?", "backup.html#restoring"),
        ("Upkeep.archive", "backup.html#restoring"),
        ("read file to string", "java.html"),
        ("設定を変更するには", "ja.html"),
        ("ｼｽﾃﾑ", "ja.html"),
        ("猫", "ja.html"),
        ("连接池", "zh.html"),
        ("데이터베이스", "ko.html"),
        ("किताब", "hi.html"),
    ],
)
def test_the_best_hit(manual, query, best):
    assert found(manual, query)[0] == best


def test_a_hit_opens_with_the_definition_and_mentions_follow(manual):
    first, *others = search(manual, "os.path.join")
    assert (first.title, first.heading_path) == ("Paths", ("Paths",))
    assert first.text == "`os.path.join(path)`\n\nPut segments together."
    assert [hit.title for hit in others] == ["News"]
    assert search(manual, "os.path.join", limit=1) == [first]


@pytest.mark.parametrize("query", ["", "  ", "zebra", '"', "\0", "\ud800", "docs.example.com"])
def test_what_matches_nothing_gives_no_hits(manual, query):
    assert search(manual, query) == []


def test_of_two_definitions_the_one_that_pages_link_to_is_first(tmp_path):
    pages = [extracted(name, "<h1>T</h1>" + function(f"{name}.open", "Opens.")) for name in "ab"]
    pages.append(make_page("c", f"See [this]({SOURCE}b.html#b.open)."))
    assert found(write_corpus(tmp_path, pages), "open") == ["b.html#b.open", "a.html#a.open"]


def test_a_word_in_every_passage_of_a_large_mirror_is_still_found(tmp_path):
    page = make_page("a", "".join(f"## {n}\n\napple\n\n" for n in range(6100)))
    assert len(search(write_corpus(tmp_path, [page]), "apple")) == 10


def test_no_query_is_a_syntax_error(manual):
    chance = random.Random(0)
    pieces = [*"\"'*^:(){}+-,.\\%_ \0\n猫\u0301", " AND ", " OR ", " NOT ", "NEAR(", "body:", "x"]
    for _ in range(300):
        noise = "".join(chance.choices(pieces, k=chance.randint(1, 8)))
        assert "backup.html#restoring" in found(manual, f"restoring {noise}")
    assert found(manual, "restoring " * 100_000) == ["backup.html#restoring"]


def test_the_index_follows_edits_and_ranks_as_a_new_one_would(tmp_path):
    mirror = write_corpus(tmp_path / "a", [make_page("x", "apple"), make_page("y", "apple pear")])
    assert found(mirror, "apple") == ["x.html", "y.html"]
    pages = [make_page("w", "apple pear"), make_page("x", "plum"), make_page("y", "apple pear")]
    write_corpus(mirror, pages)
    assert search(mirror, "apple") == search(shutil.copytree(mirror, tmp_path / "b"), "apple")
    assert found(mirror, "apple") == ["w.html", "y.html"]
    write_corpus(mirror, pages[:1])
    assert found(mirror, "plum") == []


@pytest.mark.parametrize("seed", range(4))
def test_an_index_kept_up_by_page_ranks_as_a_new_one(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("sitefold._search.segments._SEGMENT_WORDS", 150)
    chance, site = random.Random(seed), {}
    fruit = ["apple", "pear", "plum", "fig", "lime", "date"]
    for night in range(14):
        for name in chance.sample("abcdefghijkl", 1 if night else 12):
            said = " ".join(chance.choices(fruit, k=chance.randint(3, 12)))
            site[name] = f"{said} [it]({SOURCE}{chance.choice('abcdef')}.html)\n\n## More\n\n{said}"
        site.pop(chance.choice("abcdefghijklmnopqrstuvwxyz"), None)
        pages = [make_page(name, body) for name, body in site.items()]
        kept, new = (write_corpus(tmp_path / name, pages) for name in ("kept", f"new{night}"))
        query = " ".join(chance.sample(fruit, 3))
        assert search(kept, query, 30) == search(new, query, 30) != []


def test_a_page_is_found_by_what_other_pages_say_beside_their_links_to_it(tmp_path):
    target = make_page("shutil", "High-level operations on trees.")
    write_corpus(tmp_path, [target, make_page("faq", "Nothing yet.")])
    assert found(tmp_path, "duplicate a folder please") == []
    link = f"To duplicate a folder with all that is in it, see [this]({SOURCE}shutil.html)."
    write_corpus(tmp_path, [target, make_page("faq", link)])
    assert sorted(found(tmp_path, "duplicate a folder please")) == ["faq.html", "shutil.html"]


def test_words_side_by_side_count_for_more_and_release_notes_for_less(tmp_path):
    apart, together = (
        "Sort it once and then print the list.",
        "Print it once and then sort the list.",
    )
    pages = [make_page("a", apart), make_page("changelog", together), make_page("z", together)]
    write_corpus(tmp_path, pages)
    assert found(tmp_path, "how to sort a list") == ["z.html", "a.html", "changelog.html"]


def test_the_index_of_a_mirror_that_is_gone_is_deleted_when_another_is_made(tmp_path):
    gone, kept, new = (write_corpus(tmp_path / name, [make_page("a")]) for name in "abc")
    assert found(gone, "words") and found(kept, "words")
    shutil.rmtree(gone)
    assert found(new, "words")
    assert set(index_path(new).parent.iterdir()) == {index_path(kept), index_path(new)}


def test_an_index_of_another_format_is_replaced(manual):
    index_path(manual).parent.mkdir(parents=True)
    with closing(sqlite3.connect(index_path(manual))) as old:
        old.executescript(
            "CREATE TABLE source (id, format, stamp); INSERT INTO source VALUES (0, '0.1.0', '');"
            "CREATE TABLE pages (id); CREATE VIRTUAL TABLE terms USING fts5(body)"
        )
    assert found(manual, "pg_dump")[0] == "pg_dump.html"


@pytest.mark.parametrize("named", ["site", "site/current"])
def test_the_index_follows_a_swapped_release(tmp_path, named):
    for release in ("old", "new"):
        write_corpus(tmp_path / "site" / "releases" / release, [make_page(release, "apple")])
        (tmp_path / "link").symlink_to(f"releases/{release}")
        (tmp_path / "link").replace(tmp_path / "site" / "current")
        assert found(named, "apple") == [f"{release}.html"]


def test_the_index_is_in_the_cache_and_the_mirror_is_not_written(manual):
    before = {path: path.stat().st_mtime_ns for path in [manual, *manual.iterdir()]}
    assert found(manual, "pg_dump")
    assert {path: path.stat().st_mtime_ns for path in [manual, *manual.iterdir()]} == before
    assert index_path(manual).is_relative_to(os.environ["XDG_CACHE_HOME"])


@pytest.mark.parametrize("kept", [0, 100, 9000])
def test_a_damaged_index_is_built_again(manual, kept):
    before = search(manual, "pg_dump")
    index_path(manual).write_bytes(index_path(manual).read_bytes()[:kept] + b"rubbish" * 900)
    assert search(manual, "pg_dump") == before


def test_processes_that_build_the_index_at_once_all_answer(tmp_path):
    write_corpus(tmp_path, [make_page(f"p{n}", f"word{n} " * 50) for n in range(1500)])
    command = [sys.executable, "-m", "sitefold", "search", ".", "word7", "--json"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    answers = [json.loads(process.communicate()[0]) for process in processes]
    assert [[hit["title"] for hit in hits] for hits in answers] == [["p7"]] * 3


def test_a_facsim_corpus_saved_on_windows_is_searchable(tmp_path):
    record = {"url": f"{SOURCE}a/", "title": "A", "text": "Intro.\n\n## **Fruit**\n\nApples."}
    record["summary"] = None
    (tmp_path / "corpus.jsonl").write_bytes(f"\ufeff{json.dumps(record)}\r\n\r\n".encode())
    (hit,) = search(tmp_path, "apple")
    assert (hit.url, hit.heading_path) == (f"{SOURCE}a/", ("Fruit",))


def test_a_corpus_without_places_still_leads_to_a_definition(tmp_path):
    page = structs.replace(extracted("paths", MANUAL["paths"]), places=Places())
    hit = search(write_corpus(tmp_path, [page]), "os.path.join")[0]
    assert (hit.url, hit.text[:14]) == (f"{SOURCE}paths.html#os.path.join", "`os.path.join(")


def test_without_places_a_name_is_found_in_its_own_section(tmp_path):
    html = "<h1>Files</h1>" + "".join(
        f"<h2>The {module} module</h2><p>It has one function.</p>"
        + function(f"{module}.open", "Opens it.")
        for module in ("gzip", "lzma")
    )
    page = structs.replace(extracted("files", html), places=Places())
    hit = search(write_corpus(tmp_path, [page]), "lzma.open")[0]
    assert (hit.url, hit.text[:11]) == (f"{SOURCE}files.html#lzma.open", "`lzma.open(")


def test_errors_name_the_cause(tmp_path, manual, monkeypatch):
    with pytest.raises(UsageError, match="is not a mirror"):
        search(tmp_path, "x")
    (tmp_path / "corpus.jsonl").write_bytes(b"\n{")
    with pytest.raises(UsageError, match=r"line 2 of .* is damaged"):
        search(tmp_path, "x")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "corpus.jsonl"))
    with pytest.raises(StateError, match="XDG_CACHE_HOME"):
        search(manual, "x")


@pytest.mark.parametrize(
    "query", [["--max-depth"], ["--", "--max-depth"], ["what", "is", "--max-depth"]]
)
def test_the_command_takes_options_and_several_words_as_a_query(manual, capsys, query):
    assert run(["search", str(manual), "--json", "--limit", "1", *query]) == 0
    (hit,) = json.loads(capsys.readouterr().out)
    assert hit["url"] == f"{SOURCE}options.html#depth"


def test_the_command_prints_no_terminal_controls(tmp_path, capsys):
    write_corpus(tmp_path, [make_page("a", "Ripe [apples](https://example.com/)\x1b[2J here.")])
    assert run(["search", ".", "apple"]) == 0
    assert capsys.readouterr().out == f"[1] a\n    {SOURCE}a.html\n    Ripe apples[2J here.\n\n"


def test_a_snippet_leaves_out_the_marks_of_blocks(tmp_path, capsys):
    markdown = "> [!TIP]\n> Ripe apples:\n>\n> ```py\n> >>> pick()\n> ```"
    write_corpus(tmp_path, [make_page("a", markdown)])
    assert run(["search", ".", "apple"]) == 0
    assert capsys.readouterr().out.endswith("    Ripe apples: >>> pick()\n\n")


def test_a_call_finds_the_plain_name_before_a_method_that_mentions_it(tmp_path):
    plain = "<h1>Functions</h1>" + function("open", "Gives a stream. Call open to open a file.")
    method = "<h1>Archives</h1>" + function("Zip.open", "As open(), but open() on a member.")
    write_corpus(tmp_path, [extracted("plain", plain), extracted("method", method)])
    assert found(tmp_path, "open()")[0] == "plain.html#open"


def test_a_page_that_repeats_the_whole_manual_gives_way_to_the_original(tmp_path):
    parts = {name: f"## Part {name}\n\nAbout {name}{name}ing.\n\n" for name in "bcdefghijklm"}
    pages = [make_page(name, f"Intro.\n\n{part}") for name, part in parts.items()]
    write_corpus(tmp_path, [make_page("all", "Intro.\n\n" + "".join(parts.values())), *pages])
    assert [url.partition("#")[0] for url in found(tmp_path, "dding")] == ["d.html"]


@pytest.mark.parametrize("query", ["Kilns", "how hot does it get"])
@pytest.mark.parametrize("aside", ["a", "b"])
def test_a_page_that_is_set_aside_ranks_lower(tmp_path, query, aside):
    text = "<h1>Kilns</h1><p>It does get hot.</p>"
    pages = [extracted(stem, text, set_aside=stem == aside) for stem in "ab"]
    assert search(write_corpus(tmp_path / "m", pages), query)[1].url == f"{SOURCE}{aside}.html"
