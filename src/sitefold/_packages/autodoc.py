"""What autodoc or mkdocstrings would put on a page, from the source that lies beside the docs."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sitefold._model.errors import MissingExtraError, require_extra
from sitefold._model.work import Notify
from sitefold._packages.symbols import Symbol, section

if TYPE_CHECKING:
    from sitefold._packages.python import PythonReader

_SOURCE_FOLDERS = ("", "src", "lib")
_SIGNS_OF_A_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg", "mkdocs.yml", ".git")
_DEEPEST_HEADING = 6


class Autodoc:
    def __init__(self, folder: Path, above: Sequence[str], notify: Notify) -> None:
        """Source is looked for in the docs' folder, and in the project folders `above` it."""
        self._folder, self._above, self._notify = folder, above, notify

    @cached_property
    def _can_read(self) -> bool:
        try:
            require_extra("code", "griffe", "Filling in docstrings")
        except MissingExtraError as error:
            self._notify(str(error))
            return False
        return True

    @cached_property
    def _reader(self) -> "PythonReader":
        from sitefold._packages.compiled_docstrings import CompiledDocstrings
        from sitefold._packages.python import PythonReader
        from sitefold._packages.python_source import PythonSource

        above = ((self._folder / name).resolve() for name in self._above)
        projects = [f for f in above if any((f / sign).exists() for sign in _SIGNS_OF_A_PROJECT)]
        projects.insert(0, self._folder)
        roots = [project / name for project in projects for name in _SOURCE_FOLDERS]
        source = PythonSource(roots, confined_to=projects)
        return PythonReader(source, CompiledDocstrings(self._folder, ()))

    def describe(self, name: str, members: bool | Sequence[str], level: int) -> str | None:
        """Markdown under a heading of that level. None if the name cannot be found."""
        if not (self._can_read and all(map(str.isidentifier, name.split(".")))):
            return None
        if symbol := self._reader.named(name):
            return "".join(self._sections(name, symbol, members, level))
        return None

    def _sections(
        self, name: str, symbol: Symbol, members: bool | Sequence[str], level: int
    ) -> Iterator[str]:
        """Like both generators, show the members that are named, or else the documented ones."""
        # Both generators make the dotted name its anchor.
        text = section(name, symbol, min(level, _DEEPEST_HEADING), "python")
        yield text.replace("\n", f" {{#{name}}}\n", 1)
        shown = {key: member for key, member in symbol.members.items() if members and member.doc}
        if not isinstance(members, bool):
            found = ((key, self._reader.named(f"{name}.{key}")) for key in members)
            shown = {key: member for key, member in found if member}
        for key, member in shown.items():
            # A module's classes come with their members.
            yield from self._sections(f"{name}.{key}", member, not symbol.signature, level + 1)
