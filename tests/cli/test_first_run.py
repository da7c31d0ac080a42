"""What a new user meets: missing extras, mistyped commands, and a locale that is not UTF-8."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from sitefold._cli.app import COMMANDS, run
from sitefold._model import installation
from sitefold._model.errors import MissingExtraError, require_extra
from tests.support.site import page

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def remedy():
    with pytest.raises(MissingExtraError) as caught:
        require_extra("pdf", "no_such_module", "Reading it")
    return shlex.split(str(caught.value).partition("extra: ")[2])


@pytest.mark.parametrize(
    ("has_pip", "installer"),
    [
        (True, ["/my env/python", "-m", "pip", "install"]),
        (False, ["uv", "pip", "install", "--python", "/my env/python"]),
    ],
)
def test_an_extra_is_installed_into_the_running_environment(monkeypatch, has_pip, installer):
    monkeypatch.setattr(sys, "executable", "/my env/python")
    monkeypatch.setattr(installation, "find_spec", lambda _: has_pip)
    assert remedy() == [*installer, "sitefold[pdf]"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    assert run([command, "--help"]) == 0
    assert f"Usage: sitefold {command}" in capsys.readouterr().out


def test_help_lists_the_commands_by_job(capsys):
    assert run(["--help"]) == 0
    shown = capsys.readouterr().out
    marks = ["Publish your site", " deploy ", "Give your agent", " mcp ", "Feed a RAG", " changes "]
    assert sorted(marks, key=shown.index) == marks


def test_a_mistake_points_to_the_help_that_explains_it(capsys):
    assert run(["bulid"]) == run(["build", "--outptu", "x"]) == 2
    unknown_command, unknown_flag = capsys.readouterr().err.splitlines()
    assert '"build"?' in unknown_command and unknown_command.endswith("See sitefold --help.")
    assert "--output?" in unknown_flag and unknown_flag.endswith("See sitefold build --help.")


def test_accents_work_in_an_ascii_locale():
    def sitefold(*arguments):
        command = [sys.executable, "-m", "sitefold", *arguments]
        environment = {**os.environ, **ASCII_LOCALE}
        return subprocess.check_output(command, env=environment, encoding="utf-8")

    Path("mon été").mkdir()
    Path("mon été/café.html").write_text(page("Café 日本"), encoding="utf-8")
    sitefold("build", "mon été", "--source-url", "docs.example.com", "--output", "à lire")
    assert '"title": "Café 日本"' in sitefold("search", "à lire", "日本", "--json")
    sitefold("fetch", "mon été/café.html", "--dir", "gardé")
    assert [path.name[:4] for path in Path("gardé").iterdir()] == ["Café"]


def test_a_name_that_is_not_utf8_is_named_as_the_cause(capsys):
    assert run(["deploy", "docs.example.com", "--output", "caf\udce9", "--for", "cron"]) == 1
    assert "caf\\udce9" in capsys.readouterr().err


def test_an_unquoted_path_is_explained(capsys):
    assert run(["fetch", "my", "page.html"]) == 2
    assert "Too many arguments. Quote" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("build site --llm-name small", "Add --enrich"),
        ("build site --report site", "needs a file's name"),
        ("build site --in-place --diff-against site", "compares mirrors"),
        ("fetch site/index.html --save-html --output page.html", "would overwrite"),
        ("fetch site/index.html --chunks --json", "a format of its own"),
        ("add tool", "Name a source"),
        ("add tool site --state-dir state", "leave out --state-dir"),
        ("update --header X-Key:1", "name the manual"),
    ],
)
def test_flags_that_do_not_fit_are_refused_before_anything_is_written(command, message, capsys):
    Path("site").mkdir()
    Path("site/index.html").write_text(page("Home"))
    before = set(Path().rglob("*"))
    assert run(command.split()) == 2
    assert message in capsys.readouterr().err
    assert set(Path().rglob("*")) == before


def test_convert_takes_selectors():
    Path("a.html").write_text(page("Home", "<p>Kept here.</p><p class='ad'>Buy now.</p>"))
    assert run(["convert", "a.html", "--strip", ".ad"]) == 0
    [shard] = Path("converted").glob("part-*")
    assert "Kept here." in shard.read_text() and "Buy now." not in shard.read_text()
