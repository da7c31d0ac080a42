"""What users stored with a release opens, whole, in every later one.

Each `v*` folder holds a config, the site that it was run on, and the state and mirror that this
gave. From version 2 there are also an llms-txt project and a library, and from version 3 a site
published in place and a package's manual. They are frozen: never build them again.
"""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

import sitefold
from sitefold._cli.app import run
from sitefold._config.loading import load_settings
from sitefold._jobs.library.remembered import settings_of
from sitefold._jobs.library.shelf import Shelf
from sitefold._store.database import MIGRATIONS, reading
from sitefold._store.store import Store
from tests.support.builds import corpus

SITE = "https://docs.example.com/"
PAGES = {"v1": {SITE, f"{SITE}guide/firing.html", f"{SITE}guide/glazing.html"}}
PAGES["v2"] = PAGES["v1"] | {f"{SITE}api.yaml", f"{SITE}api.yaml#/default/start"}
PAGES["v3"] = PAGES["v2"]

since_version_2 = pytest.mark.parametrize("pages", list(PAGES)[1:], indirect=True)
since_version_3 = pytest.mark.parametrize("pages", list(PAGES)[2:], indirect=True)


@pytest.fixture(autouse=True, params=PAGES)
def pages(request, isolated):
    shutil.copytree(Path(__file__).with_name(request.param), ".", dirs_exist_ok=True)
    return PAGES[request.param]


def test_the_config_loads():
    notices = []
    settings = load_settings(notify=notices.append)
    assert not notices
    assert (settings.crawl.max_pages, settings.output.chunk_tokens) == (50, 256)
    assert settings.outline.sections[0].match == ("^/guide/",)


def test_the_state_opens_with_its_copies_compressed(pages):
    (path,) = Path("state").glob("*.db")
    with reading(path) as connection:
        store = Store(connection)
        assert {store.copy(url).url for url in pages} == pages
        # As if a second process had begun the same migration.
        connection.executescript(MIGRATIONS[3])
        assert {store.copy(url).url for url in pages} == pages


def test_the_mirror_is_read(pages):
    assert run(["verify", "mirror"]) == 0
    assert sitefold.search("mirror", "bisque")[0].url == f"{SITE}guide/firing.html#bisque"
    assert {change.id for change in sitefold.changes("mirror") if change.type == "page"} == pages


def test_a_cursor_of_the_release_leads_to_the_chunks_of_a_rebuild():
    *old, cursor = sitefold.changes("mirror")
    store = {change.id: change.record for change in old if change.type == "chunk"}
    sitefold.build("site")
    for change in sitefold.changes("mirror", cursor.id):
        assert change.op != "reset"
        if change.type == "chunk":
            store[change.id] = change.record
    chunks = map(json.loads, Path("mirror/chunks.jsonl").read_bytes().splitlines())
    assert {key: record for key, record in store.items() if record} == {c["id"]: c for c in chunks}


@pytest.mark.parametrize("lost", [None, "state", "mirror"])
def test_a_rebuild_keeps_each_record_and_the_copy_of_a_page_that_fails(pages, lost):
    before = corpus("mirror")
    if lost:
        shutil.rmtree(lost)
    Path("site/guide/firing.html").write_text("x" * 200_000)
    report = sitefold.build("site")
    assert report.counts["failed"] == 1 and report.pages == len(pages)
    for url, record in corpus("mirror").items():
        if "#/" in url:
            # Since version 2, an operation's page has gained an example request.
            assert set(before[url]["text"].splitlines()) <= set(record["text"].splitlines())
            continue
        for field in ("text", "last_updated", "provenance", "headings"):
            assert record[field] == before[url][field]
        assert record["author"] == before[url].get("author", "")


def test_verify_derives_the_pages_that_an_earlier_extractor_wrote(pages, capsys):
    sitefold.build("site")
    assert run(["verify", "mirror"]) == 0
    assert f"{len(pages)} of {len(pages)} pages derived" in capsys.readouterr().out


@since_version_2
def test_the_llms_txt_project_knows_its_pages(pages):
    report = asyncio.run(sitefold.generate_llms_txt("site"))
    assert (report.pages, report.counts["new"], report.counts["removed"]) == (len(pages), 0, 0)


@since_version_2
def test_the_library_is_searched_and_remembers_its_settings(pages, monkeypatch, capsys):
    monkeypatch.setenv("SITEFOLD_HOME", "library")
    (record,) = (record for record in Shelf().manuals().values() if not record.registry)
    assert record.sources and settings_of(record).crawl.max_pages == 1
    assert run(["search", "kiln", "bisque"]) == 0
    assert "/one/#bisque" in capsys.readouterr().out


@since_version_3
def test_a_packages_manual_is_read(pages, monkeypatch, capsys):
    monkeypatch.setenv("SITEFOLD_HOME", "library")
    assert run(["read", "glaze@2.0", "glaze.mix"]) == 0
    assert "Stirs the frit" in capsys.readouterr().out


@since_version_3
def test_a_site_in_place_knows_its_twins(pages, monkeypatch):
    monkeypatch.chdir("in_place")
    Path("www/guide/glazing.html").unlink()
    flags = ["--in-place", "--source-url", SITE, "--state-dir", "state"]
    assert run(["build", "www", *flags]) == 0
    assert sorted(path.name for path in Path("www/guide").iterdir()) == ["firing.html", "firing.md"]
