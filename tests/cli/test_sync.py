import json
import shutil
from pathlib import Path

import pytest
from mcp import Client

from sitefold._cli.app import run
from sitefold._jobs.library.manuals import Manuals
from sitefold._jobs.library.names import Label
from sitefold._jobs.library.record import ManualRecord
from sitefold._jobs.library.shelf import Shelf
from sitefold._model.settings import Settings
from sitefold._server.mcp_tools import mcp_server
from tests.support.projects import SITE, declare, install_npm, install_python, kiln, write_files
from tests.support.searching import call

GLAZE = {"index.d.ts": "/** Lowers the pot into the slip. */\nexport function dip(): void;"}
OVENS = '''
    class Oven:
        """A box that gets hot."""
        def vent(self):
            """Lets the fumes out."""
    class Pit:
        def vent(self):
            """Rakes the embers."""
    '''
README = (
    "# Kiln\n\n## Gas\n\n### Safety\n\nSniff first.\n\n## Wood\n\n### Safety\n\nKeep water near."
)


@pytest.fixture
def sitefold(capsys, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT"):
        monkeypatch.delenv(name, raising=False)

    def command(*arguments, code=0):
        capsys.readouterr()
        assert run(list(arguments)) == code, capsys.readouterr()
        return capsys.readouterr()

    return command


@pytest.fixture
def project(sitefold):
    install_python("kiln", "0.141.1", kiln() | {"kiln/ovens.py": OVENS}, readme=README)
    install_npm("@pottery/glaze", "2.0.0", GLAZE | {"skills/SKILL.md": "# Skill\n\nStir it."})
    declare("Kiln", npm=["@pottery/glaze"])
    return sitefold("sync", "--offline").out


def libraries(output):
    return [hit["library"] for hit in json.loads(output.out)]


def test_each_dependency_gets_a_manual_and_a_second_sync_writes_nothing(project, sitefold):
    assert "@pottery/glaze@2.0.0: 1 definition, 1 document" in project
    assert "kiln@0.141.1: 5 definitions, 1 document" in project
    assert "Stir it." in sitefold("search", "@pottery/glaze", "stir").out
    files = {path: path.stat().st_mtime_ns for path in Shelf().home.glob("manuals/**/*")}
    assert sitefold("sync", "--offline").out.count("unchanged") == 2
    assert "sitefold sync" in sitefold("update").err
    assert files == {path: path.stat().st_mtime_ns for path in files}
    write_files(SITE, kiln("Now it glows."))
    assert sitefold("sync", "--offline").out.count("unchanged") == 1
    assert "glows" in sitefold("read", "kiln", "fire").out


@pytest.mark.parametrize(
    ("what", "text"),
    [
        ("kiln.fire", "def fire(degrees: int = 900) -> None"),
        ("k.fire()", "Nothing is called k.fire(). This is kiln.fire"),
        ("Pit.vent", "embers"),
        ("vent", "You may also mean: kiln.ovens.Pit.vent"),
        ("api/kiln.ovens.Oven#kiln.ovens.Oven.vent", "fumes"),
        ("README.md", "Sniff first"),
        ("Kiln > Wood > Safety", "### Safety\n\nKeep water near."),
        ("Wood", "Keep water near."),
        ("readme", "Sniff first"),
    ],
)
def test_read(project, sitefold, what, text):
    assert text in sitefold("read", "kiln@0.141", what).out


def test_what_is_not_there_is_an_error_that_lists_the_nearest(project, sitefold):
    assert "kiln.ovens.Oven.vent" in sitefold("read", "kiln", "Oven.went", code=2).err
    assert "does not have" in sitefold("read", "kiln", "Oven.fire", code=2).err
    assert "The nearest: #safety" in sitefold("read", "kiln", "README.md#safty", code=2).err
    assert "Safety" in sitefold("read", "kiln", "README.md", "--section", "safty", code=2).err
    assert "kiln@0.141.1" in sitefold("read", "kiln@0.14", "fire", code=2).err


def test_outline(project, sitefold):
    assert "kiln@0.141.1/llms.txt" in sitefold("outline").out
    assert "[dip](api/@pottery/glaze/dip): Lowers" in sitefold("outline", "@pottery/glaze").out
    assert "  - kiln.ovens.Oven.vent (#" in sitefold("outline", "kiln", "Oven").out


def test_a_large_manuals_outline_leads_to_those_of_its_modules(sitefold):
    install_python("kiln", "1", {"kiln.py": "".join(f"def f{n}(): ...\n" for n in range(200))})
    declare("kiln")
    sitefold("sync", "--offline")
    assert "(kiln@1/api-of-kiln/llms.txt): 200 pages" in sitefold("outline", "kiln").out
    arguments = ("outline", "kiln", "kiln@1/api-of-kiln/llms.txt", "--max-tokens", "1500")
    cursor = sitefold(*arguments).out.split("--cursor ")[1].removesuffix(".]\n")
    assert "[Part 2 of" in sitefold(*arguments, "--cursor", cursor).out


async def test_in_a_project_its_versions_are_the_default(project, sitefold, monkeypatch):
    home, other = Path.cwd(), Path("other").absolute()
    other.mkdir()
    monkeypatch.chdir(other)
    install_python(
        "kiln", "2.0", kiln("Heats the chamber faster."), site="../env/Lib/site-packages"
    )
    install_python("urn", "1", {"urn.py": "'A chamber for tea.'"}, site="../env/Lib/site-packages")
    declare("kiln", "urn")
    shutil.move(home / "env", home.parent / f"{home.name}-env")
    with monkeypatch.context() as activated:
        activated.setenv("VIRTUAL_ENV", f"{home}-env")
        sitefold("sync", "--offline")
    assert "faster" in sitefold("read", "kiln", "fire").out
    monkeypatch.chdir(home / "node_modules")
    assert "cone bends" in sitefold("read", "kiln", "fire").out
    assert "This project has kiln 0.141.1" in sitefold("read", "kiln@2", "fire").out
    assert libraries(sitefold("search", "the", "chamber", "--json")) == ["kiln@0.141.1"]
    assert "urn@1" in libraries(sitefold("search", "chamber of urn", "--json"))
    async with Client(mcp_server(Manuals([]), Settings(), print)) as client:
        assert "cone bends" in await call(client, "read", url="kiln.fire")
        assert "faster" not in await call(client, "search", query="chamber")
        assert "dip" in await call(client, "outline", url="@pottery/glaze@2.0.0/llms.txt")


def test_a_subfolder_with_a_manifest_is_still_in_the_project(project, sitefold, monkeypatch):
    Shelf().write(Label("kiln", "9"), ManualRecord(registry="pypi"))
    write_files("docs", {"requirements.txt": "sphinx"})
    monkeypatch.chdir("docs")
    assert "Library: kiln@0.141.1" in sitefold("read", "kiln", "fire").out
    assert libraries(sitefold("search", "chamber", "--json")) == ["kiln@0.141.1"]


def test_a_whole_name_is_preferred_to_one_that_ends_in_it(sitefold):
    install_python("kiln", "1", kiln())
    install_python("old-kiln", "1", {"old/kiln.py": "def fire(): ..."})
    declare("kiln", "old-kiln")
    sitefold("sync", "--offline")
    assert Manuals([]).locate("kiln.fire").label == Label("kiln", "1")


def test_any_version_gives_a_folder_inside_the_library(sitefold):
    install_npm("glaze", "../../1/" + "x" * 70, GLAZE)
    declare(npm=["glaze"])
    sitefold("sync", "--offline")
    assert list(Shelf().manuals()) == [Label("glaze", "1-" + "x" * 51)]


def test_an_npm_name_with_capitals_and_an_alias(sitefold):
    install_npm("JSONGlaze", "1.0.0", GLAZE)
    install_npm(
        "react", "18.3.1", GLAZE | {"package.json": {"name": "@pre/act", "version": "18.3.1"}}
    )
    declare(npm=["JSONGlaze", "react"])
    sitefold("sync", "--offline")
    assert "the slip" in sitefold("read", "JSONGlaze", "dip").out
    assert "Library: react@18.3.1+pre-act\n\n" in sitefold("read", "react@18.3.1", "dip").out


def test_a_dependency_without_a_manual_is_said_to_have_none(project, sitefold):
    install_npm("express", "5.0.0", {})
    install_npm("@pottery/glaze", "2.1.0", GLAZE)
    declare(npm=["express", "@pottery/glaze"])
    warnings = sitefold("search", "lower a pot in Express").err
    assert "express is a dependency of this project, but has no manual" in warnings
    assert "has @pottery/glaze 2.1.0, and this manual is of 2.0.0. Run sitefold sync" in warnings
    assert "has no manual" in sitefold("search", "express", "pot", code=2).err


def test_one_package_that_fails_stops_no_other(sitefold):
    install_npm("broken", "1.0.0", {"package.json": "{"})
    install_python("kiln", "1", kiln() | {"kiln/new.py": "def ("})
    declare("absent", "kiln", npm=["broken"])
    lines = sitefold("sync", "--offline", code=3).out.splitlines()
    assert "absent: not installed" in lines[0] and "broken: failed" in lines[1]
    assert "1 definition. Files that could not be read: 1" in lines[2]


def test_a_persons_manual_and_another_registrys_are_not_replaced(sitefold):
    Shelf().write(Label("urn", "1"), mine := ManualRecord(sources=("https://docs.example.com/",)))
    install_python("urn", "1", {"urn.py": "'Boils.'"})
    install_python("kiln", "1", kiln())
    install_npm("kiln", "1", GLAZE)
    declare("urn", "kiln", npm=["kiln"])
    assert "urn@1: kept as you added it" in sitefold("sync", "--offline").out
    assert Shelf().record(Label("urn", "1")) == mine
    assert sitefold("sync", "--offline").out.count("unchanged") == 2
    assert sorted(libraries(sitefold("search", "cone slip", "--json"))) == ["kiln@1", "kiln@1+npm"]


def test_public_and_documented_names_come_first(sitefold):
    files = {
        "kiln/v1/__init__.py": "def fire(): 'Heats the chamber.'",
        "kiln/tools.py": "__all__ = ['poke']\ndef poke(): ...\ndef fire(): 'Heats the chamber.'",
        "kiln/chamber.py": "def heats_chamber(): ...",
    }
    install_python("kiln", "1", kiln() | files)
    declare("kiln")
    sitefold("sync", "--offline")
    for query in ("fire", "what heats the chamber", "warm a chamber until the cone bends"):
        assert sitefold("search", "kiln", query).out.startswith("[1] kiln.fire ")


def test_a_packages_folder_is_added_with_its_api_and_its_documents(sitefold):
    write_files("src", kiln() | {"kiln/notes.md": "# Notes\n\nStack it loosely, and take care."})
    install_npm("glaze", "1.0.0", GLAZE | {"README.md": "# Glaze\n\nStir it."})
    sitefold("add", "kiln", "src/kiln")
    sitefold("add", "glaze", "node_modules/glaze")
    assert "loosely" in sitefold("read", "kiln", "notes.md").out
    assert "Stir it" in sitefold("read", "glaze", "README.md").out
    assert "the slip" in sitefold("read", "glaze", "dip").out
    write_files("src", kiln("Now it glows."))
    Path("src/kiln/notes.md").unlink()
    sitefold("update", "kiln")
    assert "glows" in sitefold("read", "kiln", "fire").out
    sitefold("read", "kiln", "notes.md", code=2)


def test_sync_needs_a_project_with_something_installed(sitefold):
    assert "pyproject.toml" in sitefold("sync", "nowhere", code=2).err
    declare("kiln")
    assert "Install them" in sitefold("sync", "--offline", code=2).err
