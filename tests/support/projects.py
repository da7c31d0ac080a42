"""Projects whose dependencies are installed by writing their files."""

import json
from textwrap import dedent

from tests.support import bulk

SITE = ".venv/lib/python3.12/site-packages"


def write_files(folder, files):
    """A dict is written as JSON, and a text without its indentation."""
    texts = {name: dedent(text).lstrip("\n") for name, text in files.items() if type(text) is str}
    data = {name: json.dumps(value) for name, value in files.items() if type(value) is dict}
    bulk.write_files(folder, files | texts | data)


def install_python(name, version, files, *metadata, readme="", site=SITE):
    lines = [f"Name: {name}", f"Version: {version}", "Description-Content-Type: text/markdown"]
    folder = f"{name.replace('-', '_')}-{version}.dist-info"
    described = {
        f"{folder}/METADATA": "\n".join([*lines, *metadata, "", readme]).encode(),
        f"{folder}/RECORD": "".join(f"{file},,\n" for file in files),
    }
    write_files(site, files | described)


def install_npm(name, version, files, *, modules="node_modules", **manifest):
    manifest = {"name": name, "version": version, **manifest}
    write_files(f"{modules}/{name}", {"package.json": manifest, **files})


def declare(*python, npm=()):
    if python:
        listed = json.dumps(python)
        write_files(".", {"pyproject.toml": f"[project]\nname = 'app'\ndependencies = {listed}\n"})
    if npm:
        write_files(".", {"package.json": {"dependencies": dict.fromkeys(npm, "*")}})


def kiln(doc="Heats the chamber until the cone bends."):
    return {"kiln/__init__.py": f'def fire(degrees: int = 900) -> None:\n    """{doc}"""\n'}
