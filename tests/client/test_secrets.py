"""A mistyped command never prints the secret that it holds, or sends it to a site nobody named."""

from pathlib import Path

import pytest

from sitefold._cli.app import run
from tests.support.builds import hub


@pytest.mark.parametrize(
    "arguments",
    [
        "fetch http://me:a/hunter2@example.com/",
        "build me:hunter2@example.com:99999/",
        "build me:hunter2@nowhere",
        "fetch page.html --header X-Token: hunter2",
        "build https://example.com/ --header X-Token: hunter2",
        "llms-txt https://example.com/ --header X-Token: hunter2",
    ],
)
def test_a_usage_error_does_not_repeat_a_secret(arguments, capsys):
    assert run(arguments.split()) == 2
    assert "hunter2" not in "".join(capsys.readouterr())


def test_a_header_needs_a_named_site(serve, capsys):
    site = serve(hub())
    Path("llms.txt").write_text(f"# Site\n\n## Docs\n\n- [Home]({site.url()})\n")
    arguments = ["llms-txt", "--existing-llms-file", "llms.txt", "--header", "X-Token: hunter2"]
    assert run(arguments) == 2 and not site.requests
    assert run([*arguments, "--source-url", site.url()]) == 0
    assert site.requests[-1].headers["X-Token"] == "hunter2"
