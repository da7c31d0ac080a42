import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from sitefold._cli.app import run
from sitefold._model.page import PublishedProvenance
from sitefold._publish.deploy.hosts import HOSTS, passed_limits
from tests.support.mirrors import make_page, make_site, program, write_mirror

SITE = "https://docs.example.com/a%20b/$it's"
DEPLOY = ["deploy", SITE, "--base-url", "https://llm.example.com"]


def written(name):
    return Path("deploy", name).read_text(encoding="utf-8")


def test_every_file_is_written_and_listed(capsys):
    assert run([*DEPLOY, "--releases"]) == 0
    assert [Path(line).name for line in capsys.readouterr().out.splitlines()] == [
        *("apache-vhost.conf", "nginx.conf", "_headers", "sitefold.service", "sitefold.timer"),
        *("crontab", "github-pages.yml"),
    ]
    assert f'DocumentRoot "{Path.cwd()}/dist/current"' in written("apache-vhost.conf")
    assert "80;\n    listen [::]:80;\n    server_name llm.example.com;" in written("nginx.conf")
    assert "/*.md\n  Content-Type: text/markdown; charset=utf-8\n" in written("_headers")


def test_cron_runs_the_same_build():
    run([*DEPLOY, "--for", "cron", "--releases"])
    line = written("crontab").splitlines()[-1]
    assert "%" not in line.replace("\\%", "")
    assert shlex.split(line.replace("\\%", "%"))[5:] == [
        *("cd", str(Path.cwd()), "&&", sys.executable, "-m", "sitefold", "build", *DEPLOY[1:]),
        *("--releases", ">>", "sitefold.log", "2>&1"),
    ]


def test_systemd_accepts_the_units():
    run([*DEPLOY, "--for", "systemd", "--user", "mirror"])
    assert "a%%20b/$$it" in written("sitefold.service")
    units = ["deploy/sitefold.service", "deploy/sitefold.timer"]
    check = subprocess.run([program("systemd-analyze"), "verify", *units], capture_output=True)
    assert (check.returncode, b"sitefold" in check.stderr) == (0, False)


def test_the_workflow_follows_the_config():
    config = "source: {base_url: docs.example.com}\nenrich: {enabled: true}\noutput: {dir: public}"
    Path("sitefold.yaml").write_text(config, encoding="utf-8")
    assert run(["deploy", "--for", "github"]) == 0
    steps = yaml.safe_load(written("github-pages.yml"))["jobs"]["publish"]["steps"]
    install, cache, build, upload = steps[2:6]
    assert '"sitefold[llm] @ ${SITEFOLD_SOURCE:?' in install["run"]
    assert install["env"] == {"SITEFOLD_SOURCE": "${{ vars.SITEFOLD_SOURCE }}"}
    assert cache["with"]["path"].split() == ["public", ".sitefold"]
    assert build["run"] == "sitefold build || test $? -eq 3\n"
    assert build["env"] == {"ANTHROPIC_API_KEY": "${{ secrets.ANTHROPIC_API_KEY }}"}
    assert upload["with"]["path"] == "public"


def test_the_workflow_installs_what_the_settings_and_the_pages_need():
    Path("sitefold.yaml").write_text("crawl: {render: always}", encoding="utf-8")
    page = make_page(provenance=PublishedProvenance(extractor="sitefold.pdf"))
    write_mirror(Path("dist"), [page], make_site())
    assert run([*DEPLOY, "--for", "github"]) == 0
    assert '"sitefold[browser,pdf] @' in written("github-pages.yml")


def test_a_file_too_large_for_the_chosen_host_is_named(capsys):
    Path("site").mkdir()
    Path("site/index.md").write_text("# Home\n\nSome words.", encoding="utf-8")
    assert run(["build", "site"]) == 0
    os.truncate("dist/chunks.jsonl", 26 << 20)
    assert run([*DEPLOY, "--for", "cron"]) == 0
    assert "Cloudflare" not in capsys.readouterr().err
    assert run([*DEPLOY, "--for", "headers"]) == 0
    assert "over 25 MiB: leave chunks.jsonl (26.0 MiB) out" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("target", "files", "size", "said"),
    [("headers", 20_001, 1, "has 20,001."), ("github", 3, 1 << 29, "has 1.5.")],
)
def test_a_mirror_past_a_hosts_limit(target, files, size, said):
    (sentence,) = passed_limits(HOSTS[target], [("a.md", size)] * files)
    assert said in sentence
    assert not list(passed_limits(HOSTS[target], [("a.md", size)] * (files - 1)))


def test_a_folder_that_cloudflare_pages_would_skip_is_named():
    sizes = [("functions/abs.md", 1), ("api/functions/a.md", 1), ("functions.md", 1)]
    (sentence,) = passed_limits(HOSTS["headers"], sizes)
    assert "functions/" in sentence and "has 1 " in sentence
    assert not list(passed_limits(HOSTS["github"], sizes))


def test_in_place_nothing_hides_the_site_from_search_engines(capsys):
    arguments = ["https://example.com/", "--output", "www", "--in-place", "--add-links"]
    Path("www").mkdir()
    Path("www/manifest.json").write_text('{"name": "An app"}', encoding="utf-8")
    assert run(["deploy", *arguments]) == 0
    names = [Path(line).name for line in capsys.readouterr().out.splitlines()]
    assert names[:3] == ["apache-in-place.conf", "nginx-in-place.conf", "_headers"]
    assert not any("noindex" in written(name) for name in names)
    assert " ".join(arguments) in written("crontab")


def test_an_edited_file_is_replaced_only_by_force():
    run(DEPLOY)
    assert run(DEPLOY) == 0
    Path("deploy/crontab").write_text("mine", encoding="utf-8")
    assert (run(DEPLOY), written("crontab")) == (2, "mine")
    assert run([*DEPLOY, "--force"]) == 0
    assert written("crontab") != "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["deploy", SITE], "--base-url"),
        (["deploy", "--for", "cron"], "name the site"),
        (["deploy", "https://me:secret@docs.example.com/", "--for=cron", "--public"], "password"),
        ([*DEPLOY, "--output", 'a"b'], "cannot hold"),
    ],
)
def test_nothing_is_written_from_bad_input(arguments, cause, capsys):
    assert run(arguments) == 2
    assert cause in capsys.readouterr().err
    assert not Path("deploy").exists()


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("git+https://git.example/a.git@v2#subdirectory=docs", 0),
        ("git+ssh://git@git.example/a.git", 0),
        ("git+https://me:token@git.example/a.git", 2),
    ],
)
def test_a_repository_can_be_scheduled_unless_it_names_a_login(source, code):
    assert run(["deploy", source, "--base-url", "https://llm.example/", "--for", "cron"]) == code
    assert any(source in file.read_text() for file in Path().glob("deploy/*")) == (code == 0)
