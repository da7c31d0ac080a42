import re
from pathlib import Path

import pytest

import sitefold
from sitefold._mirror.mirror import Mirror
from sitefold._model.settings import Settings
from sitefold._packages.autodoc import Autodoc
from sitefold._publish.deploy.hosts import needed_extras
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
    page = (
        "API\n===\n\nOvens\n-----\n\n.. currentmodule:: kiln\n\n.. autoclass:: Oven\n   :members:\n"
    )
    write_files("kiln/docs", {"index.rst": page})
    for source in (SOURCE, SOURCE.replace("fumes", "smoke")):
        write_files("kiln/src", {"kiln/__init__.py": source})
        sitefold.build("kiln/docs", "dist")
        text = Path("dist/llms-full.txt").read_text()
        assert "def vent(wide=False)" in text and ("smoke" in text) == ("smoke" in source)
    hit = sitefold.search("dist", "vent")[0]
    assert hit.url == "index.rst#kiln.Oven.vent"
    assert hit.heading_path == ("API", "Ovens", "kiln.Oven", "kiln.Oven.vent")


def test_a_method_under_a_class_is_that_class_s_and_conf_py_s_roles_apply():
    page = "API\n===\n\nCall `vent`.\n\n.. autoclass:: kiln.Oven\n\n   .. automethod:: vent\n\n"
    page += ".. class:: tray\n\n   Holds pots.\n\n.. class:: wide-table\n\nEnd.\n"
    write_files("kiln/docs", {"index.rst": page, "conf.py": "project = 'K'\ndefault_role = 'any'"})
    sitefold.build("kiln/docs", "dist")
    text = Path("dist/llms-full.txt").read_text()
    assert all(words in text for words in ("Call `vent`.", "Lets the fumes out.", "`tray`"))
    assert "wide-table" not in text


def test_a_build_fills_mkdocstrings_directives():
    write_files(
        "kiln", {"mkdocs.yml": "site_name: Kiln", "docs/api.md": "# API\n\n::: kiln.Oven\n"}
    )
    Path("kiln/docs/conf.py").unlink()
    sitefold.build("kiln", "dist")
    hit = sitefold.search("dist", "fumes")[0]
    assert hit.url == "docs/api.md#kiln.Oven.vent" and "{#" not in hit.text
    assert needed_extras(Settings(), Mirror.open("dist").pages()) == ["code"]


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
    markdown = Autodoc(Path("kiln/docs").absolute(), [".."], print).describe(name, members, 2) or ""
    assert re.findall(r"(?m)^#+ `.*`", markdown) == headings


def test_no_file_outside_the_project_is_read():
    write_files(".", {"private.py": "KEY = 'hunter2'"})
    Path("kiln/src/linked.py").symlink_to(Path("private.py").absolute())
    autodoc = Autodoc(Path("kiln/docs").absolute(), ["..", "../.."], print)
    assert [autodoc.describe(f"{name}.KEY", True, 2) for name in ("private", "linked")] == [
        None
    ] * 2
