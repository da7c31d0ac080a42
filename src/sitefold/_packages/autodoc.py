"""What autodoc or mkdocstrings would put on a page, from the source that lies beside the docs."""

from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sitefold._packages.python import PythonReader

_SOURCE_FOLDERS = ("", "src", "lib")


class Autodoc:
    def __init__(self, projects: Sequence[Path]) -> None:
        """No file outside these folders is read."""
        self._projects = [project.resolve() for project in projects]

    @cached_property
    def _reader(self) -> "PythonReader":
        from sitefold._packages.python import PythonReader
        from sitefold._packages.python_source import PythonSource

        roots = [project / name for project in self._projects for name in _SOURCE_FOLDERS]
        return PythonReader(PythonSource(roots, confined_to=self._projects), {})

    def describe(self, name: str, with_members: bool) -> str | None:
        """Markdown that opens with a heading of level 1. None if the name cannot be found."""
        if not (find_spec("griffe") and all(map(str.isidentifier, name.split(".")))):
            return None
        from sitefold._packages.reference import section

        reader = self._reader
        if forms := reader.source.find(name):
            subjects, opening = {name: reader.symbol(forms)}, ""
        elif reader.source.module(name):
            module = reader.module(name, {name.partition(".")[0]})
            subjects = module.symbols if with_members else {}
            opening = f"# `{name}`\n\n{module.doc}\n\n"
        else:
            return None
        level, parts = 2 if opening else 1, [opening]
        for path, symbol in subjects.items():
            parts.append(section(path, symbol, level, "python"))
            for key, member in symbol.members.items() if with_members else ():
                if member.doc:
                    parts.append(section(f"{path}.{key}", member, level + 1, "python"))
        return "".join(parts)
