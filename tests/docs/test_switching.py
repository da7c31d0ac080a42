"""The counterparts, in docs/switching.md, of the commands and examples of the four tools.

Their REST routes, deployment files and `init` are tested with those features.
"""

import json
import re
from pathlib import Path

import pytest

import sitefold
from sitefold._cli.app import run
from tests.support.builds import command, corpus
from tests.support.example import ROOT, example_routes
from tests.support.models import ModelService
from tests.support.site import text


@pytest.fixture
def site(serve, monkeypatch):
    monkeypatch.setenv("SITEFOLD_DELAY", "0")
    monkeypatch.setenv("SITEFOLD_ALLOW_PRIVATE", "true")
    return serve(example_routes())


def test_facsim(site, serve, monkeypatch, capsys):
    shipped = (ROOT / "tests" / "config" / "facsim.yaml").read_text(encoding="utf-8")
    Path("config.yaml").write_text(re.sub(r"https://www\.[\w.]+", site.origin, shipped, count=1))
    facsim = ["build", "--config", "config.yaml"]
    trial = command(*facsim, "--limit", "3", "--output", "trial", "--no-enrich")
    assert "3 pages in trial" in trial.communicate()[0]
    ModelService(serve, "anthropic").export(monkeypatch)
    assert run([*facsim, "--clean", "--enrich", "--diff-against", "trial/manifest.json"]) == 0
    assert "7 new, 3 changed, 0 removed" in capsys.readouterr().out
    assert all(record["summary"] for record in corpus().values())


@pytest.mark.parametrize(
    ("provider", "model"),
    [
        ("anthropic", "claude-3-7-sonnet-latest"),
        ("openai", "gpt-4o"),
        ("ollama", "llama3.2:latest"),
    ],
)
def test_llmstxt_architect_command(site, serve, monkeypatch, provider, model):
    service = ModelService(serve, provider).export(monkeypatch)
    Path("blacklist.txt").write_text(f"# Deprecated\n{site.url('/guide/install.html')}\n")
    flags = f"--urls {site.url()} --max-depth 1 --llm-name {model} --llm-provider {provider}"
    more = (
        "--project-dir test --blacklist-file blacklist.txt --extractor bs4 --summary-prompt Short"
    )
    assert run(["llms-txt", *flags.split(), *more.split()]) == 0
    summarised = json.loads(Path("test/summaries/summarized_urls.json").read_text())
    assert len(summarised) == len(service.calls) == 9
    assert "install.html" not in Path("test/llms.txt").read_text()


async def test_llmstxt_architect_function(site, serve, monkeypatch):
    service = ModelService(serve, "anthropic").export(monkeypatch)
    await sitefold.generate_llms_txt(
        urls=[site.url()],
        max_depth=0,
        llm_name="claude-3-7-sonnet-latest",
        llm_provider="anthropic",
        project_dir="test",
        extractor=lambda html: "# Mine\n\nMy own extraction.",
    )
    assert service.titles() == ["Mine"] and f"({site.url()})" in Path("test/llms.txt").read_text()


def test_webcanon(site, capsys):
    url = site.url("/guide")
    assert run(["fetch", url, "--ai", "--llms", "prefer", "--robots", "respect"]) == 0
    assert capsys.readouterr().out.startswith("# Install")
    assert run(["fetch", url, "--json", "--report", "report.json"]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads(Path("report.json").read_text())
    assert run(["inspect", url]) == 0
    assert "allowed_implicit" in capsys.readouterr().out

    def my_ai(context):
        accept = {"Accept": "text/markdown"}
        return sitefold.AiHint(url=f"{context.requested_url}.md", headers=accept, reason="variant")

    site.routes["/guide.md"] = text("# Install\n\nAs Markdown.", content_type="text/markdown")
    result = sitefold.fetch(url, ai=True, ai_resolver=my_ai)
    assert "As Markdown." in result.document.markdown
    assert result.policy.robots.verdict == "allowed_implicit"
    assert result.provenance.source_hash.startswith("sha256:")


def test_web2llm(site, capsys):
    url = site.url("/guide")
    for flags in ([], ["--save"], ["--save", "--output", "my-file.md"]):
        assert run(["scrape", url, *flags]) == 0
    printed = capsys.readouterr().out
    assert printed == Path("output/my-file.md").read_text(encoding="utf-8")
    assert len(list(Path("output").iterdir())) == 2
    html = sitefold.fetch(url, llms="disabled").to_dict()["document"]["html"]
    assert sitefold.extract(html, url).markdown == printed
    assert len(sitefold.html_to_markdown(html, url)) > len(printed)
    assert run(["version"]) == 0 and capsys.readouterr().out.strip() == sitefold.__version__
