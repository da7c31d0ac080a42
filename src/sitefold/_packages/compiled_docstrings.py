"""The docstrings of compiled Python modules, which their stubs seldom repeat."""

import ast
import inspect
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import griffe

from sitefold._packages.python_source import Form, is_in_stub

# By convention a compiled function's docstring opens with its signature.
_SIGNED = re.compile(rb"\0\s*+(?:\w++\.)?(\w++)\([^\0]{0,500}?\)[^\0\n]*+\n(?:--\n)?\s*\n([^\0]++)")
_LARGEST_BYTES = 50_000_000


class CompiledDocstrings:
    def __init__(self, root: Path, files: Sequence[str]) -> None:
        self._by_stub: dict[Path, dict[str, str]] = {}
        self._added: dict[str, str] = {}
        for file in files:
            if "_add_newdocs" in file and file.endswith(".py"):
                with suppress(SyntaxError):
                    self._added.update(_added_docstrings(root / file))

    def of(self, form: Form) -> str:
        owner = f"{form.parent.name}." if form.parent and form.parent.is_class else ""
        if (added := self._added.get(owner + form.name)) or not is_in_stub(form):
            return added or ""
        if (stub := Path(str(form.module.filepath))) not in self._by_stub:
            self._by_stub[stub] = _beside(stub)
        text = self._by_stub[stub].get(form.name, "")
        return text if text and _namesakes(form) == 1 else ""


def _namesakes(form: Form) -> int:
    """How many scopes of its module define the name. A compiled docstring names no class."""
    classes = (m for m in form.module.members.values() if isinstance(m, griffe.Class))
    scopes: list[griffe.Module | griffe.Class] = [form.module, *classes]
    return sum(form.name in s.members or bool(s.overloads.get(form.name)) for s in scopes)


def _beside(stub: Path) -> dict[str, str]:
    """The texts in the compiled file of a stub's name or, if it has none, in the private ones.

    Such a file is read as bytes, and never loaded.
    """
    compiled = [file for file in stub.parent.iterdir() if file.suffix in (".so", ".pyd")]
    own = [file for file in compiled if file.name.startswith(f"{stub.stem}.")]
    files = own or [file for file in compiled if file.name.startswith("_")]
    return _signed_texts(tuple(files))


@lru_cache(maxsize=4)
def _signed_texts(files: tuple[Path, ...]) -> dict[str, str]:
    found = [
        (name.decode(), inspect.cleandoc("\n" + text.decode(errors="replace")))
        for file in files
        if file.stat().st_size <= _LARGEST_BYTES
        for name, text in _SIGNED.findall(file.read_bytes())
    ]
    counts = Counter(name for name, _ in set(found))
    return {name: text for name, text in found if counts[name] == 1}


def _added_docstrings(file: Path) -> Iterator[tuple[str, str]]:
    """NumPy and SciPy give theirs in calls of add_newdoc(module, name, text)."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        match node:
            case ast.Call(ast.Name("add_newdoc"), [*_, ast.Constant(str(name)), value]):
                with suppress(ValueError):
                    text = ast.literal_eval(value)
                    *member, text = [text] if isinstance(text, str) else text
                    yield ".".join([name, *member]), inspect.cleandoc(text)
