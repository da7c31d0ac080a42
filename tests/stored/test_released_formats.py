"""What users stored with a release opens, whole, in every later one.

Each `v*` folder holds a config, the site that it was run on, and the state and mirror that this
gave. They are frozen: never build them again.
"""

import json
import shutil
from pathlib import Path

import pytest

import sitefold
from sitefold._cli.app import run
from sitefold._config.loading import load_settings
from tests.support.builds import corpus

SITE = "https://docs.example.com/"
PAGES = {SITE, f"{SITE}guide/firing.html", f"{SITE}guide/glazing.html"}


@pytest.fixture(autouse=True, params=sorted(Path(__file__).parent.glob("v*")), ids=lambda p: p.name)
def stored(request, isolated):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def test_the_config_loads():
    notices = []
    settings = load_settings(notify=notices.append)
    assert not notices
    assert (settings.crawl.max_pages, settings.output.chunk_tokens) == (50, 256)
    assert settings.outline.sections[0].match == ("^/guide/",)


def test_the_mirror_is_read():
    assert run(["verify", "mirror"]) == 0
    assert sitefold.search("mirror", "bisque")[0].url == f"{SITE}guide/firing.html#bisque"
    assert {change.id for change in sitefold.changes("mirror") if change.type == "page"} == PAGES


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
def test_a_rebuild_keeps_each_record_and_the_copy_of_a_page_that_fails(lost):
    before = corpus("mirror")
    if lost:
        shutil.rmtree(lost)
    Path("site/guide/firing.html").write_text("x" * 200_000)
    report = sitefold.build("site")
    assert report.counts["failed"] == 1 and report.pages == 3
    for url, record in corpus("mirror").items():
        for field in ("text", "last_updated", "provenance", "headings"):
            assert record[field] == before[url][field]


def test_verify_derives_the_pages_that_an_earlier_extractor_wrote(capsys):
    sitefold.build("site")
    assert run(["verify", "mirror"]) == 0
    assert "3 of 3 pages derived" in capsys.readouterr().out
