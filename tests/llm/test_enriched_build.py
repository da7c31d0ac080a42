import json
import shutil
from pathlib import Path

import pytest

from sitefold._cli.app import run
from tests.support.builds import stamps
from tests.support.models import Failure
from tests.support.site import page


@pytest.fixture
def site(serve):
    return serve({"/": page("Home", links=["/a"]), "/a": page("Apple")})


def build(site, *flags):
    return run(["build", site.url(), "--delay", "0", *flags])


def summaries():
    lines = Path("dist/corpus.jsonl").read_text(encoding="utf-8").splitlines()
    return {record["title"]: record["summary"] or None for record in map(json.loads, lines)}


def test_a_build_calls_a_model_only_when_asked_and_only_once(site, model, monkeypatch):
    service = model("anthropic")
    assert build(site) == 0
    assert service.calls == []
    assert build(site, "--enrich") == 0
    for name in ("a.md", "a.html", "corpus.jsonl"):
        content = Path("dist", name).read_text(encoding="utf-8")
        assert "All about Apple." in content
        assert "What is Apple?" in content
    assert build(site, "--enrich", "--clean") == 0
    assert len(service.calls) == 2

    monkeypatch.delenv("ANTHROPIC_API_KEY")
    site.routes["/a"] = page("Pear")
    assert build(site, "--enrich") == 0
    assert summaries() == {"Home": "All about Home.", "Pear": None}


def test_a_failed_summary_is_exit_code_3_and_an_answer_stays_text(site, model):
    hostile = '</script><img src=x>\n\n# Head [a](https://elsewhere.example) <b>"'
    model("anthropic", lambda call: Failure("request") if call.title == "Home" else hostile)
    assert build(site, "--enrich") == 3
    assert summaries() == {"Home": None, "Apple": '</script> Head a <b>"'}
    assert "</script> Head" not in Path("dist/a.html").read_text(encoding="utf-8")


def test_the_mirror_alone_spares_the_calls_unless_the_request_has_changed(site, model):
    service = model("anthropic")
    build(site, "--enrich")
    before = stamps()
    shutil.rmtree(".sitefold")
    assert build(site, "--enrich") == 0
    assert (len(service.calls), stamps()) == (2, before)
    shutil.rmtree(".sitefold")
    build(site, "--enrich", "--llm-name", "other")
    assert len(service.calls) == 4
