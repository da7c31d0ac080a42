"""The manual's examples run, its links lead somewhere, and its reference is up to date."""

import re
import runpy
import shlex
import shutil
import textwrap
from pathlib import Path

import pytest

import sitefold
from sitefold._cli.app import COMMANDS, app, run
from sitefold._config.keys import NAMES, SPELLINGS
from tests.support.builds import build
from tests.support.example import EXAMPLE, ROOT, example_routes
from tests.support.models import ModelService

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^( *)(`{3,})(\w*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
# Servers, other addresses and placeholders: these commands are parsed and not run.
NOT_RUN = re.compile(r"sitefold (serve|mcp|api) |localhost|127\.0\.0\.1|\.warc|\b[A-Z]{4,}\b")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, *languages):
    return [
        (language, textwrap.dedent(body))
        for _, _, language, body in FENCE.findall(page.read_text(encoding="utf-8"))
        if language in languages
    ]


def commands(script):
    lines = script.replace("\\\n", " ").splitlines()
    return [found[1] for line in lines if (found := re.match(r"(?:\w+=\S+ )*(sitefold .*)", line))]


@pytest.fixture
def site(serve, monkeypatch):
    """What the examples take for granted: a site, its mirror, models and some files."""
    site = serve(example_routes())
    for provider in ("anthropic", "ollama"):
        ModelService(serve, provider).export(monkeypatch)
    monkeypatch.setenv("SITEFOLD_DELAY", "0")
    monkeypatch.setenv("SITEFOLD_ALLOW_PRIVATE", "true")
    for name in ("examples/site", "site"):
        shutil.copytree(EXAMPLE, name)
    for name in ("saved.html", "page.html"):
        shutil.copy(EXAMPLE / "guide" / "install.html", name)
    Path("papers").mkdir()
    Path("papers/prices.csv").write_text("Item,Price\nLantern,12\n")
    Path("llms.txt").write_text(f"# Site\n\n## Docs\n\n- [Guide]({site.url('/guide')})\n")
    build(site.url())
    return site


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python")], ids=name_of
)
def test_the_examples_run(page, site):
    for language, example in blocks(page, "sh", "python"):
        local = example.replace("https://docs.example.com", site.origin)
        if language == "python":
            exec(compile(local, str(page), "exec"), {"__name__": "__main__"})
            continue
        for written, command in zip(commands(example), commands(local), strict=True):
            arguments = shlex.split(command.removesuffix("&"), comments=True)[1:]
            if NOT_RUN.search(written.partition(" #")[0]):
                app.parse_args(arguments, exit_on_error=False)
            else:
                # Any other address would be a real host's.
                assert not re.search(r"(?<!--base-url )https://", command.partition(" #")[0]), (
                    written
                )
                assert run(arguments) == 0, written


def test_the_readme_shows_what_really_comes_out():
    [(_, before), (_, after)] = blocks(ROOT / "README.md", "html", "markdown")
    assert sitefold.extract(before).markdown == after


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"], ids=name_of
)
def test_links_lead_somewhere(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", name.lower()).replace(" ", "-") for name in headings]
            assert anchor in slugs, f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [name for name in map(name_of, PAGES[1:]) if name not in prose(PAGES[0])] == []


def test_the_architecture_names_modules_that_exist():
    paths = re.findall(r"`(_[\w/.]+)`", prose(ROOT / "docs" / "dev" / "architecture.md"))
    assert paths
    assert [path for path in paths if not (ROOT / "src" / "sitefold" / path).exists()] == []


def test_the_manual_lists_every_reason():
    listed = prose(ROOT / "docs" / "building.md")
    assert [reason for reason in sitefold.Reason if f"`{reason}`" not in listed] == []


def test_only_the_switching_guide_has_other_spellings(capsys):
    others = {*SPELLINGS.keys() - NAMES.keys(), *map(str, NAMES.values())}
    # Plain words occur in any prose, and the audit record has a `policy.robots` of its own.
    others = {name for name in others if not (name.isalpha() or name.startswith("policy."))}
    others |= {"bs4", "API_HOST", "API_PORT", "OUTPUT_DIR", "REQUEST_TIMEOUT", "--url"}
    for command in COMMANDS:
        assert run([command, "--help"]) == 0
    manual = [page for page in PAGES if page.name != "switching.md" and page.parent.name != "dev"]
    text = capsys.readouterr().out + "".join(page.read_text(encoding="utf-8") for page in manual)
    assert others & {word.strip(".") for word in re.findall(r"[\w.-]+", text)} == set()


def test_the_reference_is_generated_from_the_code():
    for path, text in runpy.run_path(str(ROOT / "tools" / "reference.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run python tools/reference.py"


def test_the_reference_lists_no_negated_flag_that_the_commands_lack():
    reference = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`(--(?:no|empty)-[\w-]+)`", reference)) == {"--no-enrich"}
