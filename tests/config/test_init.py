import io
from pathlib import Path

import pytest

from sitefold._cli.app import run
from sitefold._config.loading import load_settings

CONFIG = Path("sitefold.yaml")


@pytest.fixture
def init(monkeypatch):
    Path("my logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>', encoding="utf-8")

    def answer(typed, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return run(["init", *arguments])

    return answer


def test_questions_and_flags_write_the_same_file(init):
    assert (
        init("\ufeffacme.example\r\n/map.xml\nllm.acme.example\n Acme \nmy logo.svg\nDocs\n") == 0
    )
    asked = CONFIG.read_bytes()
    flags = ["--sitemap-path", "/map.xml", "--base-url", "llm.acme.example", "--brand", "Acme"]
    flags += ["--logo", "my logo.svg", "--site-name", "Docs", "--force"]
    assert init("", "--source-url", "acme.example", *flags) == 0
    assert CONFIG.read_bytes() == asked
    settings = load_settings()
    assert (settings.source.base_url, settings.source.sitemap_path) == (
        "https://acme.example/",
        "/map.xml",
    )
    assert vars(settings.cache) == {
        "base_url": "https://llm.acme.example",
        "brand": "Acme",
        "logo": "my logo.svg",
        "site_name": "Docs",
        "audiences": (),
    }


def test_the_site_alone_changes_no_other_default(init):
    assert init("", "acme.example", "--config", "conf/a.yaml") == 0
    assert load_settings("conf/a.yaml") == load_settings(source_url="https://acme.example/")


def test_a_wrong_answer_is_asked_again(init, capsys):
    assert init("\ntwo words\nacme.example\n\n\n\nmissing.svg\n\n\n") == 0
    assert capsys.readouterr().err.count("Site to mirror") == 3
    assert load_settings().cache.logo == ""


@pytest.mark.parametrize(
    ("typed", "arguments"),
    [
        ("", []),
        ("ftp://acme.example\n/sitemap.xml\nllm.acme.example\nAcme\n\nDocs\n", []),
        ("", ["acme.example", "--base-url", "two words"]),
        ("", ["acme.example", "--logo", "missing.svg"]),
    ],
)
def test_nothing_is_written_from_wrong_answers(init, typed, arguments):
    assert init(typed, *arguments) == 2
    assert not CONFIG.exists()


def test_an_existing_config_is_kept(init):
    CONFIG.write_text("# mine", encoding="utf-8")
    assert init("", "acme.example") == 2
    assert CONFIG.read_text(encoding="utf-8") == "# mine"


def test_text_stays_text_and_a_password_stays_out(init):
    brand = 'Café "X": {a} #1 \\n 😀\nenrich: no'
    assert init("", "me:s3cret@acme.example", "--brand", brand) == 0
    assert load_settings().cache.brand == brand
    assert "s3cret" not in CONFIG.read_text(encoding="utf-8")


def test_a_folder_is_not_taken_for_a_host(capsys):
    Path("docs").mkdir()
    assert run(["init", "docs"]) == 2
    assert "sitefold build" in capsys.readouterr().err
    assert not Path("sitefold.yaml").exists()
