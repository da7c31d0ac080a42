from pathlib import Path

import pytest

import sitefold
from sitefold._packages.autodoc import Autodoc
from tests.support.projects import write_files

SOURCE = '''
    """Things for firing."""
    class _Box:
        def shut(self): "Closes the door."
    class Oven(_Box):
        "Gets hot."
        def vent(self, wide=False): "Lets the fumes out."
    '''


@pytest.fixture(autouse=True)
def project():
    write_files("kiln", {"src/kiln/__init__.py": SOURCE, "pyproject.toml": "", "docs/conf.py": ""})


def test_a_build_fills_autodocs_directives_and_follows_the_source():
    page = "API\n===\n\n.. currentmodule:: kiln\n\n.. autoclass:: Oven\n   :members:\n"
    write_files("kiln/docs", {"index.rst": page})
    for source in (SOURCE, SOURCE.replace("fumes", "smoke")):
        write_files("kiln/src", {"kiln/__init__.py": source})
        sitefold.build("kiln/docs", "dist")
        text = Path("dist/llms-full.txt").read_text()
        assert "def vent(wide=False)" in text and ("smoke" in text) == ("smoke" in source)


@pytest.mark.parametrize(
    ("name", "members", "headings"),
    [
        ("kiln", True, ["## `kiln`", "### `kiln.Oven`", "#### `kiln.Oven.vent`"]),
        ("kiln.Oven", False, ["## `kiln.Oven`"]),
        ("kiln.Oven", ["shut"], ["## `kiln.Oven`", "### `kiln.Oven.shut`"]),
        ("kiln.Pit", True, []),
    ],
)
def test_the_members_that_are_shown(name, members, headings):
    markdown = Autodoc(Path("kiln/docs").absolute(), [".."]).describe(name, members, 2) or ""
    assert [line for line in markdown.splitlines() if line.startswith("#")] == headings


def test_no_file_outside_the_project_is_read():
    write_files(".", {"private.py": "KEY = 'hunter2'"})
    Path("kiln/src/linked.py").symlink_to(Path("private.py").absolute())
    autodoc = Autodoc(Path("kiln/docs").absolute(), ["..", "../.."])
    assert [autodoc.describe(f"{name}.KEY", True, 2) for name in ("private", "linked")] == [
        None
    ] * 2
