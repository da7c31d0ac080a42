"""A folder or a git repository of Markdown, reStructuredText and notebooks as the source."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import sitefold
from tests.support.apis import JOBS
from tests.support.builds import build, command, contents, corpus, stamps
from tests.support.repositories import doc, git, outline, write
from tests.support.site import Reply, page
from tests.support.systems import needs_posix

PAGES = {f"docs/{name}.md": doc(name.upper()) for name in "abcd"} | {"docs/index.md": doc("Home")}


def test_pages_are_cited_by_their_paths_and_link_to_one_another():
    links = "[1](guide/b.mdx#x) [2](guide/b) [3](guide/b.html) [4](/guide/b) [5](guide/)"
    root = write(
        {
            "docs/a.md": doc("A", links),
            "docs/guide/b.mdx": "---\ntitle: B\ndescription: What the page B is for.\n---\nText.",
            "docs/guide/README.md": doc("Guide"),
            "docs/é f.rst": "F\n===\n\nSee :doc:`a`.\n",
            "site.html": page("Site"),
        }
    )
    assert build(root).complete
    assert set(corpus()) == {
        *(
            "docs/a.md",
            "docs/guide/b.mdx",
            "docs/guide/README.md",
            "docs/%C3%A9%20f.rst",
            "site.html",
        )
    }
    assert corpus()["docs/guide/b.mdx"]["description"] == "What the page B is for."
    assert (
        "[1](guide/b.md#x) [2](guide/b.md) [3](guide/b.md) [4](guide/b.md) [5](guide/README.md)"
    ) in Path("dist/docs/a.md").read_text()
    assert "See [A](a.md)." in Path("dist/docs/é f.md").read_text()
    assert not [name for name, content in contents().items() if b".invalid" in content]


def test_a_rebuild_changes_nothing_even_with_only_the_mirror_left():
    build(write(PAGES))
    before = stamps()
    assert command("verify", "dist").wait() == 0
    shutil.rmtree(".sitefold")
    assert {entry.outcome for entry in build("tide").urls if entry.url in PAGES} == {"unchanged"}
    assert stamps() == before


@pytest.mark.parametrize(
    "declaration",
    [
        {
            "mkdocs.yml": "x: !!python/name:os.system\nnav:\n- index.md\n"
            "- One: [d.md, {Bee: b.md}]\n- Two: [c.md, a.md]"
        },
        {
            "docs/SUMMARY.md": "# Summary\n\n[Home](index.md)\n\n# One\n\n- [D](d.md)\n- [B](b.md)"
            "\n\n# Two\n\n- [C](c.md)\n- [A](a.md)"
        },
        {"docs/_sidebar.md": "* One\n  * [D](d)\n  * [B](/b)\n* **Two**\n  * [C](c)\n  * [A](a)"},
        {
            "docs/index.md": doc("Home")
            + "```{toctree}\n:caption: One\nd\nB <b>\n```\n```{toctree}\n:caption: Two\nc\n/a\n```"
        },
        {
            "docs/docs.json": '{"navigation": {"groups": [{"group": "One", "pages": ["d", "b"]},'
            '{"group": "Two", "pages": ["c", "a"]}]}}'
        },
    ],
    ids=lambda files: next(iter(files)),
)
def test_the_order_is_the_declared_one(declaration):
    build(write(PAGES))
    build(write(declaration))
    assert outline() == "# tide ## Overview Home ## One D B ## Two C A"


def test_positions_and_then_names_order_the_rest():
    def placed(title, position):
        return f"---\nsidebar_position: {position}\n---\n{doc(title)}"

    files = {
        "README.md": doc("Tidepool"),
        "docs/a/10-ten.md": doc("Ten"),
        "docs/a/9-nine.md": doc("Nine"),
        "docs/z/_category_.json": '{"label": "First", "position": 1}',
        "docs/z/x.md": placed("X", 10),
        "docs/z/y.md": placed("Y", 2),
    }
    build(write(files))
    assert outline() == "# Tidepool ## Overview Tidepool ## First Y X ## A Nine Ten"


def test_sphinx_s_contents_labels_and_includes_are_followed_and_its_code_is_not_run():
    files = {
        "conf.py": "project = 'Tidepool'\nopen('ran', 'w')",
        "index.rst": "Home\n====\n\nSee :ref:`opts`.\n\n"
        ".. toctree::\n   :glob:\n\n   z\n   more/*\n",
        "z.rst": "Z\n===\n\n.. _opts:\n\nOptions\n-------\n\n"
        ".. literalinclude:: a.py\n   :lines: 2\n",
        "more/a.rst": "A\n===\n\n.. include:: ../../secret.rst\n\n.. automodule:: tide\n",
        "a.py": "one\ntwo\n",
    }
    Path("secret.rst").write_text("HUSH")
    build(write(files))
    assert outline() == "# Tidepool ## Pages Home Z A"
    assert "See [Options](z.md#opts)." in Path("dist/index.md").read_text()
    assert "```py\ntwo\n```" in corpus()["z.rst"]["text"]
    assert corpus()["more/a.rst"]["provenance"]["warnings"] == ["unread_parts"]
    assert "Missing here: the reference of `tide`" in corpus()["more/a.rst"]["text"]
    assert not any(b"HUSH" in content for content in contents().values())
    assert not list(Path().rglob("ran"))


def test_what_is_installed_built_or_only_included_is_no_page():
    others = ("node_modules/a/README.md", "env/a.md", "tests/a.md", "docs/_build/a.md", ".git/a.md")
    files = {
        **{name: doc(name) for name in others},
        "env/pyvenv.cfg": "",
        "templates/base.html": page("Base"),
        "package.json": "{}",
        "docs/_part.mdx": "Shared words.",
        "docs/build/a.mdx": "import Part from '../_part.mdx'\n\n# A\n\n<Part />",
    }
    build(write(files))
    assert {url: record["text"] for url, record in corpus().items()} == {
        "docs/build/a.mdx": "# A\n\nShared words.\n"
    }


def test_a_built_site_s_own_markdown_is_no_second_page():
    files = {
        "index.html": page("Home"),
        "a/index.html": page("A"),
        "a.md": doc("A"),
        "b.md": doc("B"),
    }
    build(write(files))
    assert set(corpus()) == {"index.html", "a/index.html", "b.md"}


@pytest.mark.parametrize("source", ["tide", "tide/api.json"])
def test_a_description_of_an_api_gives_its_operations(source):
    write({"api.json": json.dumps(JOBS)})
    build(source)
    assert "api.json#/jobs/add_job" in corpus()


def test_a_folder_without_documents_is_explained():
    with pytest.raises(sitefold.BuildError, match="tide holds no HTML, Markdown"):
        build(write({"a.py": ""}))


@pytest.fixture
def repository():
    if not shutil.which("git"):
        pytest.skip("needs git")
    write(
        {"README.md": doc("Tide"), "docs/a.md": doc("A", "{!../CHANGES.md!}"), "CHANGES.md": "Old."}
    )
    git("init")
    git("add", ".")
    git("commit", "-m", "One")
    git("tag", "v1")
    write({"CHANGES.md": "New."})
    git("commit", "-am", "Two")
    return f"git+{Path('tide').resolve().as_uri()}"


@pytest.mark.parametrize(("ref", "text"), [("@v1", "Old."), ("", "New.")])
def test_a_repository_is_read_at_its_ref_and_the_commit_is_named(repository, ref, text):
    build(f"{repository}{ref}#subdirectory=docs")
    ((url, record),) = corpus().items()
    commit = git("rev-parse", ref[1:] or "HEAD")
    assert (url, record["text"]) == ("a.md", f"# A\n\nAll about A. {text}\n")
    assert record["provenance"]["final_url"] == f"git+tide@{commit}#docs/a.md"


def test_no_hook_runs_and_the_checkout_goes(repository, monkeypatch):
    ran = Path("ran").resolve()
    write({"post-checkout": f"#!/bin/sh\ntouch '{ran.as_posix()}'"}, "hooks")
    Path("hooks/post-checkout").chmod(0o755)
    Path("config").write_text(f"[core]\nhooksPath = {Path('hooks').resolve().as_posix()}")
    Path("scratch").mkdir()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(Path("config").resolve()))
    monkeypatch.setattr("tempfile.tempdir", str(Path("scratch").resolve()))
    assert build(repository).pages == 3
    assert not ran.exists()
    assert not list(Path("scratch").iterdir())


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("@1", "tide has no 1.*nearest are: v1"),
        ("#subdirectory=doc", "has no folder doc.*nearest are: docs"),
        ("@--upload-pack=x", "is not a branch"),
        ("#subdirectory=../..", "has no folder"),
        ("#folder=docs", "Name a repository as"),
        ("-gone", "git cannot read tide-gone"),
    ],
)
def test_a_repository_that_cannot_be_read_gives_one_line(repository, ending, message):
    with pytest.raises(sitefold.SitefoldError, match=message) as raised:
        build(repository + ending)
    assert "\n" not in str(raised.value)


def test_a_missing_git_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(sitefold.UsageError, match=r"^Reading https://git.invalid/a needs git"):
        build("git+https://me:SECRET@git.invalid/a")


_HELPER = '[credential]\nhelper = "!echo username=me; echo password=dummy; true"'


@pytest.mark.parametrize(
    ("is_private", "file", "text"),
    [
        (False, "config", _HELPER),
        (True, "config", _HELPER),
        (False, "config", "[http]\ncookieFile = ~/cookies"),
        (True, "config", "[http]\ncookieFile = ~/cookies"),
        (True, "config", '[http "http://git.invalid/"]\ncookieFile = ~/cookies'),
        pytest.param(True, "config", "[core]\naskPass = echo", marks=needs_posix),
        pytest.param(True, "GIT_ASKPASS", "echo", marks=needs_posix),
        (True, "config", "[http]\nextraHeader = Authorization: Bearer dummy"),
        (True, "config", '[url "http://me:dummy@git.invalid/"]\ninsteadOf = http://git.invalid/'),
        pytest.param(True, ".netrc", "machine git.invalid login me password x", marks=needs_posix),
    ],
)
def test_a_repository_that_took_a_login_gives_a_private_mirror(
    repository, serve, monkeypatch, is_private, file, text
):
    # Only git's own server speaks the protocol that a shallow fetch needs.
    def backend(request):
        if is_private and not (request.headers["Authorization"] or request.headers["Cookie"]):
            return Reply("", 401, headers={"WWW-Authenticate": "Basic"})
        path, _, query = request.target.partition("git.invalid")[2].partition("?")
        variables = {
            "GIT_PROJECT_ROOT": str(Path.cwd()),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"],
            input=request.body,
            env=os.environ | variables,
            capture_output=True,
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        return Reply(body, content_type=re.search(rb"Content-Type: (\S+)", head)[1].decode())

    Path("cookies").write_text("git.invalid\tFALSE\t/\tFALSE\t0\tsession\tdummy\n")
    if file.isupper():
        monkeypatch.setenv(file, text)
    else:
        Path(file).write_text(text)
        Path(file).chmod(0o600)
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(Path("config").resolve()))
    # The name leads nowhere, so the checkout also shows that git is given --proxy.
    source, proxy = "git+http://git.invalid/tide", serve({"*": backend}).url()
    assert build(source, proxy=proxy).pages == 3
    assert json.loads(Path("dist/manifest.json").read_text())["credentials"] is is_private
    if is_private:
        with pytest.raises(sitefold.UsageError, match="--public"):
            build(source, proxy=proxy, base_url="https://m.example/")


@pytest.mark.parametrize(
    "more",
    [{}, {"main.rs": "", "src/SUMMARY.md": "- [Compile](build/compile.md)"}],
    ids=["no code", "contents"],
)
def test_chapters_named_like_a_repositorys_other_folders_are_kept(more):
    chapters = {"src/build/compile.md": doc("Compile"), "src/tests/writing.md": doc("Writing")}
    build(write({"README.md": doc("Tide"), **chapters, **more}))
    assert set(corpus()) == {"README.md", *chapters}


def test_files_beside_the_docs_are_not_left_out_in_silence():
    notices = []
    files = {"README.md": doc("Tide"), "main.py": "", "tests/data.md": doc("Data")}
    assert build(write(files), notify=notices.append).pages == 1
    assert "Left out tests/data.md" in notices[0]
