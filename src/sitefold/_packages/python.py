"""The public API of a Python package."""

import ast
import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import griffe

from sitefold._packages.docstrings import docstring_markdown
from sitefold._packages.python_signatures import docstring, is_deprecated, signature
from sitefold._packages.python_source import Binding, Form, PythonSource
from sitefold._packages.symbols import Api, Module, Symbol, is_internal

_NOT_FOR_IMPORT = re.compile(r"tests|test_\w+|conftest")
_CONSTRUCTORS = ("__init__", "__new__")


def read_python(roots: Sequence[Path], files: Sequence[str]) -> Api:
    """`files` are the package's own, from the first root. Its imports may lead into any root."""
    paths = {_module_path(file) for file in files if file.endswith((".py", ".pyi"))}
    paths = {path for path in paths if all(map(_is_public_module, path.split(".")[1:]))}
    # A package whose only module is private, such as _pytest, has a public one that imports it.
    paths = {path for path in paths if _is_public_module(path.partition(".")[0])}
    packages = {_module_path(file) for file in files if "/__init__.py" in file}
    reader = PythonReader(PythonSource(roots), dict(_attached_docstrings(roots[0], files)))
    own = {_module_path(file).partition(".")[0] for file in files}
    order = sorted(paths, key=lambda p: (is_internal(p), p not in packages, p.count("."), p))
    modules = [reader.module(path, own) for path in order]
    return Api("python", modules, [str(file) for file in reader.source.unread])


class PythonReader:
    def __init__(self, source: PythonSource, attached: dict[str, str]) -> None:
        """`attached` has the docstrings that are not with their definitions, by name."""
        self.source = source
        self._attached = attached
        self._symbols: dict[str, Symbol] = {}

    def module(self, path: str, own: set[str]) -> Module:
        """`own` has the top-level names of the package's modules."""
        forms = self.source.module(path)
        symbols = {
            f"{path}.{name}": self.symbol(found)
            for name in self._exports(path, own)
            if (found := self.source.in_module(path, name))
        }
        return Module(path, docstring_markdown(docstring(forms), keeps_headings=True), symbols)

    def symbol(self, forms: Sequence[Form]) -> Symbol:
        # `except ImportError: name = None` must not hide the definition.
        forms = sorted(forms, key=lambda form: form.is_attribute and not form.docstring)
        key = next((form for form in forms if form.docstring), forms[0]).path
        if key not in self._symbols:
            symbol = self._symbols[key] = Symbol(is_deprecated=is_deprecated(forms))
            classes = [form for form in forms if isinstance(form, griffe.Class)]
            constructors = self._fill_class(symbol, classes) if classes else []
            symbol.signature = signature(classes or forms, constructors)
            texts = docstring(forms) or self._attached_to(forms[0]), docstring(constructors)
            symbol.doc = "\n\n".join(docstring_markdown(text) for text in texts if text)
        return self._symbols[key]

    def _fill_class(self, symbol: Symbol, classes: list[griffe.Class]) -> list[Form]:
        """Returns its constructor's forms."""
        source = self.source
        for form in classes:
            named = (source.named_by(b, form) for b in form.bases if isinstance(b, griffe.Expr))
            symbol.bases += map(self.symbol, filter(None, named))
        bindings = source.bindings(classes)
        for name, bound in bindings.items():
            if (_is_public(name) or name == "__call__") and (forms := source.followed(bound)):
                symbol.members[name] = self.symbol(forms)
        return next((source.followed(bindings[n]) for n in _CONSTRUCTORS if n in bindings), [])

    def _attached_to(self, form: Form) -> str:
        owner = f"{form.parent.name}." if form.parent and form.parent.is_class else ""
        return self._attached.get(owner + form.name, "")

    def _exports(self, path: str, own: set[str]) -> Iterator[str]:
        source = self.source
        modules, listed = source.module(path), dict.fromkeys(source.listed(path))
        bindings = source.bindings(modules)
        is_package = any(module.is_init_module for module in modules)

        def is_offered(bound: Binding) -> bool:
            if not isinstance(bound, griffe.Alias):
                return bool(bound.docstring or not listed) and not _is_incidental(bound)
            is_own = bound.target_path.partition(".")[0] in own
            return bound.path in source.restated or (is_package and is_own)

        yield from listed
        for name in filter(_is_public, source.names(path)):
            if any(map(is_offered, bindings[name])) if name in bindings else is_package:
                yield name


def _is_incidental(form: Form) -> bool:
    """A module's logger or type variable."""
    value = getattr(form, "value", None)
    maker = str(value.function) if isinstance(value, griffe.ExprCall) else ""
    return maker.endswith(("getLogger", "TypeVar", "ParamSpec"))


def _is_public(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_")


def _is_public_module(name: str) -> bool:
    return _is_public(name) and not _NOT_FOR_IMPORT.fullmatch(name)


def _module_path(file: str) -> str:
    parts = PurePosixPath(file).with_suffix("").parts
    return ".".join(part.removesuffix("-stubs") for part in parts if part != "__init__")


def _attached_docstrings(root: Path, files: Sequence[str]) -> Iterator[tuple[str, str]]:
    """NumPy and SciPy document compiled names with calls of add_newdoc(module, name, text)."""
    for file in files:
        if "_add_newdocs" in file and file.endswith(".py"):
            for node in ast.walk(ast.parse((root / file).read_bytes())):
                match node:
                    case ast.Call(ast.Name("add_newdoc"), [*_, ast.Constant(str(name)), value]):
                        with suppress(ValueError):
                            text = ast.literal_eval(value)
                            *member, text = [text] if isinstance(text, str) else text
                            yield ".".join([name, *member]), inspect.cleandoc(text)
