"""The public API of a Python package."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import griffe

from sitefold._packages.compiled_docstrings import CompiledDocstrings
from sitefold._packages.docstrings import docstring_markdown
from sitefold._packages.python_signatures import docstring, is_deprecated, signature
from sitefold._packages.python_source import Binding, Form, PythonSource
from sitefold._packages.symbols import Api, Module, Symbol, is_internal

_NOT_FOR_IMPORT = re.compile(r"tests|test_(?!util|help|client)\w+|conftest")
_COMPILED = "This module is compiled and has no stub, so its names cannot be read from its files."
_CONSTRUCTORS = ("__init__", "__new__")
_DEEPEST_BASE = 10


def read_python(roots: Sequence[Path], files: Sequence[str]) -> Api:
    """`files` are the package's own, from the first root. Its imports may lead into any root."""
    paths = _public_modules(files, (".py", ".pyi"))
    packages = {_module_path(file) for file in files if "/__init__.py" in file}
    reader = PythonReader(PythonSource(roots), CompiledDocstrings(roots[0], files))
    own = {_module_path(file).partition(".")[0] for file in files}
    order = sorted(paths, key=lambda p: (is_internal(p), p not in packages, p.count("."), p))
    modules = [reader.module(path, own) for path in order]
    modules += [reader.unlisted(path) for path in order]
    compiled = sorted(_public_modules(files, (".so", ".pyd")) - paths)
    modules += [Module(path, _COMPILED, {}, is_internal=True) for path in compiled]
    return Api("python", modules, [str(file) for file in reader.source.unread])


class PythonReader:
    def __init__(self, source: PythonSource, compiled: CompiledDocstrings) -> None:
        self.source = source
        self._compiled = compiled
        self._symbols: dict[str, Symbol] = {}

    def module(self, path: str, own: set[str]) -> Module:
        """`own` has the top-level names of the package's modules."""
        doc = docstring_markdown(docstring(self.source.module(path)), keeps_headings=True)
        return Module(
            path, doc, self._symbols_in(path, self._exports(path, own)), is_internal(path)
        )

    def named(self, dotted: str) -> Symbol | None:
        """A definition, an inherited member or, without a signature, a module."""
        if forms := self.source.find(dotted):
            return self.symbol(forms)
        if modules := self.source.module(dotted):
            exports = self.module(dotted, {dotted.partition(".")[0]}).symbols
            members = {name.rpartition(".")[2]: symbol for name, symbol in exports.items()}
            return Symbol(doc=docstring_markdown(docstring(modules)), members=members)
        path, _, name = dotted.rpartition(".")
        owner = self.named(path) if path else None
        return owner.all_members[name][-1] if owner and name in owner.all_members else None

    def unlisted(self, path: str) -> Module:
        """The documented names that a module leaves out of its `__all__`."""
        listed = set(self.source.listed(path))
        bindings = self.source.bindings(self.source.module(path)) if listed else {}
        names = (
            name
            for name, bound in bindings.items()
            if _is_public(name) and name not in listed and any(map(_is_documented, bound))
        )
        return Module(path, "", self._symbols_in(path, names), is_internal=True)

    def _symbols_in(self, path: str, names: Iterable[str]) -> dict[str, Symbol]:
        """A definition's own name comes before its aliases."""
        found = [(name, forms) for name in names if (forms := self.source.in_module(path, name))]
        found.sort(key=lambda pair: pair[0] != pair[1][0].name)
        return {f"{path}.{name}": self.symbol(forms) for name, forms in found}

    def symbol(self, forms: Sequence[Form]) -> Symbol:
        # `except ImportError: name = None` must not hide the definition.
        forms = sorted(forms, key=lambda form: form.is_attribute and not form.docstring)
        key = next((form for form in forms if form.docstring), forms[0]).path
        if key not in self._symbols:
            symbol = self._symbols[key] = Symbol(is_deprecated=is_deprecated(forms))
            classes = [form for form in forms if isinstance(form, griffe.Class)]
            constructors = self._fill_class(symbol, classes) if classes else []
            inherited = self._inherited_constructor(classes)
            symbol.signature = signature(classes or forms, constructors or inherited)
            texts = self._docstring(forms), docstring(constructors)
            symbol.doc = "\n\n".join(docstring_markdown(text) for text in texts if text)
        return self._symbols[key]

    def _docstring(self, forms: Sequence[Form]) -> str:
        copied = (docstring(self.source.docstring_source(form)) for form in forms)
        return docstring(forms) or next(filter(None, copied), "") or self._compiled.of(forms[0])

    def _fill_class(self, symbol: Symbol, classes: list[griffe.Class]) -> list[Form]:
        """Add its bases and members. Returns the forms of its own constructor."""
        source = self.source
        for form in classes:
            named = (source.named_by(b, form) for b in form.bases if isinstance(b, griffe.Expr))
            symbol.bases += map(self.symbol, filter(None, named))
        for name, bound in source.bindings(classes).items():
            if (_is_public(name) or name == "__call__") and (forms := source.followed(bound)):
                symbol.members[name] = self.symbol(forms)
        return self._constructor(classes)

    def _constructor(self, classes: Sequence[Form]) -> list[Form]:
        bindings = self.source.bindings(classes)
        return next((self.source.followed(bindings[n]) for n in _CONSTRUCTORS if n in bindings), [])

    def _inherited_constructor(self, forms: Sequence[Form]) -> list[Form]:
        """That of its first bases. A decorator such as dataclass may give it another."""
        for _ in range(_DEEPEST_BASE):
            first = next(iter(forms), None)
            if not isinstance(first, griffe.Class) or first.decorators or not first.bases:
                break
            forms = self.source.named_by(first.bases[0], first)
            if constructor := self._constructor(forms):
                return constructor
        return []

    def _exports(self, path: str, own: set[str]) -> Iterator[str]:
        source = self.source
        modules, listed = source.module(path), dict.fromkeys(source.listed(path))
        bindings = source.bindings(modules)
        is_package = any(module.is_init_module for module in modules)

        def is_offered(bound: Binding) -> bool:
            if not isinstance(bound, griffe.Alias):
                return not listed and not _is_incidental(bound)
            is_own = bound.target_path.partition(".")[0] in own
            return bound.path in source.restated or (is_package and is_own)

        # attrs/validators.py is only `from attr.validators import *`.
        offers_starred = is_package or all(name.endswith("*") for name in bindings)
        yield from listed
        for name in filter(_is_public, source.names(path)):
            if any(map(is_offered, bindings[name])) if name in bindings else offers_starred:
                yield name


def _is_documented(bound: Binding) -> bool:
    return not isinstance(bound, griffe.Alias) and bound.docstring is not None


def _is_incidental(form: Form) -> bool:
    """A module's logger or type variable."""
    value = getattr(form, "value", None)
    maker = str(value.function) if isinstance(value, griffe.ExprCall) else ""
    return maker.endswith(("getLogger", "TypeVar", "ParamSpec"))


def _is_public(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_")


def _public_modules(files: Sequence[str], suffixes: tuple[str, ...]) -> set[str]:
    paths = (_module_path(file) for file in files if file.endswith(suffixes))
    return {path for path in paths if all(map(_is_public_module, path.split(".")))}


def _is_public_module(name: str) -> bool:
    return _is_public(name) and not _NOT_FOR_IMPORT.fullmatch(name)


def _module_path(file: str) -> str:
    """A compiled file has more than one suffix."""
    parts = re.sub(r"\.[^/]*$", "", file).split("/")
    return ".".join(part.removesuffix("-stubs") for part in parts if part != "__init__")
