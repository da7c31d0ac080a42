"""A development environment has more packages than a user's, and so hides an undeclared one."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support.example import ROOT

# Their types are part of the interfaces of aiohttp and FastAPI, which bring them.
BROUGHT_ALONG = {"yarl", "pydantic", "pydantic_core", "starlette"}


def imported_packages():
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def distribution_name(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_every_import_is_a_declared_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = project["dependencies"], *project["optional-dependencies"].values()
    declared = {distribution_name(requirement) for group in groups for requirement in group}
    providers = packages_distributions()
    # "compression" is in the standard library from Python 3.14.
    foreign = set(imported_packages()) - sys.stdlib_module_names - {"sitefold", "compression"}
    undeclared = {
        package
        for package in foreign
        if declared.isdisjoint(map(distribution_name, providers.get(package, ())))
    }
    assert undeclared <= BROUGHT_ALONG
