"""What each name in a tree of Python files is bound to. griffe parses a file when it is needed.

A name has several forms where a stub, overloads or the branches of an `if` each define it. All are
kept, since the signature is often in one and the docstring in another.
"""

import ast
import logging
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.util import decode_source
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import griffe

from sitefold._packages.files import own_files

Form = griffe.Object
Binding = griffe.Object | griffe.Alias

_UNPARSABLE = (OSError, SyntaxError, ValueError, LookupError, RecursionError, griffe.GriffeError)
_COPIED_DOCSTRING = re.compile(r"^ *(\w+)\.__doc__ = ([\w.]+)\.__doc__$", re.MULTILINE)
_COPYING_DECORATOR = re.compile(r"(?:\w+\.)*(?:wraps|doc|\w*copy_?doc\w*)\(([\w.]+)\)")

logging.getLogger("griffe").setLevel(logging.CRITICAL)


class _Recorder(griffe.Extension):
    """griffe itself keeps only the last binding of a name."""

    def __init__(self) -> None:
        self.scopes: dict[Form, dict[str, list[Binding]]] = defaultdict(dict)
        self.lines: list[str] = []
        """The lines of the file that is being read."""
        self.restated: set[str] = set()
        """Imports of the form `from a import b as b`, which marks a name as exported."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.is_attribute and obj.lineno and not obj.docstring:
            # Sphinx documents a variable with "#:" comments above it.
            above = (self.lines[number].strip() for number in range(obj.lineno - 2, -1, -1))
            comment = [line[3:] for line in takewhile(_is_doc_comment, above)]
            if text := "\n".join(reversed(comment)) or _doc_argument(vars(obj)["value"]):
                obj.docstring = griffe.Docstring(text)
        if obj.parent and not obj.is_module:
            self.scopes[obj.parent].setdefault(obj.name, []).append(obj)

    def on_alias_instance(self, *, node: Any, alias: griffe.Alias, **_: Any) -> None:
        if isinstance(alias.parent, griffe.Object):
            self.scopes[alias.parent].setdefault(alias.name, []).append(alias)
        if isinstance(node, ast.ImportFrom) and any(
            name.asname == name.name == alias.name for name in node.names
        ):
            self.restated.add(alias.path)


class PythonSource:
    def __init__(self, roots: Sequence[Path], confined_to: Sequence[Path] = ()) -> None:
        """`roots` hold packages, as the folders of `sys.path` do."""
        self._roots, self._confines = roots, confined_to
        self._recorder = _Recorder()
        self._extensions = griffe.Extensions(self._recorder)
        self._modules: dict[str, list[griffe.Module]] = {}
        self._found: dict[tuple[str, str], list[Form]] = {}
        self._names: dict[str, dict[str, None]] = {}
        self._stars: dict[str, list[str]] = {}
        self._copied: dict[tuple[Form, str], str] = {}
        self.restated = self._recorder.restated
        self.unread: list[Path] = []

    def module(self, path: str) -> list[griffe.Module]:
        """Its stub and its source, as far as they exist."""
        if path not in self._modules:
            package, _, name = path.rpartition(".")
            parent = _placeholder(package)
            self._modules[path] = [
                module for file in self._files(path) if (module := self._parse(name, file, parent))
            ]
        return self._modules[path]

    def bindings(self, scopes: Sequence[Form]) -> dict[str, list[Binding]]:
        found: dict[str, list[Binding]] = {}
        for scope in scopes:
            for name, bound in self._recorder.scopes[scope].items():
                found.setdefault(name, []).extend(bound)
        return found

    def listed(self, path: str) -> list[str]:
        """The names in a module's `__all__`."""
        exports = (name for module in self.module(path) for name in module.exports or ())
        return [name for name in exports if isinstance(name, str)]

    def names(self, path: str) -> dict[str, None]:
        """All that a module binds, with what its star imports bring."""
        if path not in self._names:
            names = self._names[path] = dict.fromkeys(self.bindings(self.module(path)))
            for starred in self._starred(path):
                names |= dict.fromkeys(self.listed(starred)) or self.names(starred)
        return self._names[path]

    def find(self, dotted: str) -> list[Form]:
        """The forms of a class, function or variable, by any path that leads to it."""
        owner, _, name = dotted.rpartition(".")
        if not owner:
            return []
        if self.module(owner):
            return self.in_module(owner, name)
        scopes = [scope for form in self.find(owner) for scope in self._class_of(form) or [form]]
        return self.followed(self.bindings(scopes).get(name, []))

    def _class_of(self, form: Form) -> list[Form]:
        """With `parser = Parser()`, `parser.parse` is a method of Parser."""
        call = getattr(form, "value", None)
        if not isinstance(call, griffe.ExprCall) or not isinstance(call.function, griffe.ExprName):
            return []
        return self.named_by(call.function, form)

    def in_module(self, path: str, name: str) -> list[Form]:
        if (path, name) not in self._found:
            # Imports may go round in a circle.
            self._found[path, name] = []
            scopes = self._recorder.scopes
            forms = self.followed([b for m in self.module(path) for b in scopes[m].get(name, ())])
            for starred in self._starred(path):
                if name in self.names(starred) and not any(form.docstring for form in forms):
                    forms += self.in_module(starred, name)
            self._found[path, name] = list(dict.fromkeys(forms))
        return self._found[path, name]

    def followed(self, bindings: Sequence[Binding]) -> list[Form]:
        """The definitions behind a name's bindings.

        A def or class wins over `name = other`, which may be a fallback. A stub's import or alias
        may give only a type, so it counts only if the source's binding has no docstring.
        """
        if any(isinstance(bound, griffe.Function | griffe.Class) for bound in bindings):
            bindings = [bound for bound in bindings if not _is_second_name(bound)]
        borrowed = [bound for bound in bindings if _is_borrowed_by_a_stub(bound)]
        forms = [form for b in bindings if b not in borrowed for form in self._follow(b)]
        if not any(form.docstring for form in forms):
            forms = [form for bound in borrowed for form in self._follow(bound)] + forms
        return list(dict.fromkeys(forms))

    def _follow(self, bound: Binding) -> list[Form]:
        """Through an import, or an alias such as `getText = get_text`."""
        if isinstance(bound, griffe.Alias):
            return self.find(bound.target_path)
        if not _is_second_name(bound):
            return [bound]
        if (key := (bound.path, "=")) not in self._found:
            self._found[key] = []
            named = self.named_by(vars(bound)["value"], bound)
            self._found[key] = [form for form in named if not form.is_attribute]
        return self._found[key] or [bound]

    def named_by(self, expression: griffe.Expr | str, user: Form) -> list[Form]:
        """Resolve an expression, such as a base class, in the scope of `user`."""
        head, *rest = str(expression).partition("[")[0].split(".")
        scopes = self._recorder.scopes
        is_sibling = user.parent and head in scopes[user.parent] and head != user.name
        scope = user.parent if user.parent and is_sibling else user.module
        imports = (b for b in scopes[scope].get(head, ()) if isinstance(b, griffe.Alias))
        start = next((alias.target_path for alias in imports), f"{scope.path}.{head}")
        return self.find(".".join([start, *rest]))

    def docstring_source(self, form: Form) -> list[Form]:
        """Whose docstring it copies, by `f.__doc__ = g.__doc__` or a decorator such as wraps."""
        calls = (str(decorator.value) for decorator in getattr(form, "decorators", ()))
        named = [found[1] for found in map(_COPYING_DECORATOR.match, calls) if found]
        named += filter(None, [self._copied.get((form.module, form.name))])
        return self.named_by(named[0], form) if named else []

    def _starred(self, path: str) -> list[str]:
        if path not in self._stars:
            bound = self.bindings(self.module(path)).items()
            stars = (a for name, all_ in bound if name.endswith("*") for a in all_)
            targets = (star.target_path for star in stars if isinstance(star, griffe.Alias))
            self._stars[path] = list(dict.fromkeys(targets))
        return self._stars[path]

    def _files(self, path: str) -> Iterator[Path]:
        top, *rest = path.split(".")
        for folders, suffix in (((f"{top}-stubs", top), ".pyi"), ((top,), ".py")):
            stems = ("/".join([folder, *rest]) for folder in folders)
            names = [stem + ending + suffix for stem in stems for ending in ("/__init__", "")]
            files = (root / name for root in self._roots for name in names if self._has(root, name))
            yield from islice(files, 1)

    def _has(self, root: Path, name: str) -> bool:
        if not (root / name).is_file():
            return False
        if self._confines:
            return any(map((root / name).resolve().is_relative_to, self._confines))
        return any(own_files(root, [name]))

    def _parse(self, name: str, file: Path, parent: griffe.Module | None) -> griffe.Module | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                code = decode_source(file.read_bytes())
                self._recorder.lines = code.split("\n")
                module = griffe.visit(name, file, code, extensions=self._extensions, parent=parent)
        except _UNPARSABLE:
            self.unread.append(file)
            return None
        copies = _COPIED_DOCSTRING.findall(code) if ".__doc__ = " in code else ()
        self._copied.update(((module, target), origin) for target, origin in copies)
        return module


def is_in_stub(bound: Binding) -> bool:
    return bound.parent is not None and str(bound.parent.module.filepath).endswith(".pyi")


def _doc_argument(value: object) -> str:
    """As in `size = property(get_size, doc="...")`."""
    for argument in value.arguments if isinstance(value, griffe.ExprCall) else ():
        if isinstance(argument, griffe.ExprKeyword) and argument.name == "doc":
            with suppress(ValueError, SyntaxError):
                return str(ast.literal_eval(str(argument.value)) or "")
    return ""


def _is_doc_comment(line: str) -> bool:
    return line.startswith("#:")


def _is_second_name(bound: Binding) -> bool:
    is_variable = isinstance(bound, griffe.Attribute) and not bound.docstring
    return is_variable and isinstance(vars(bound)["value"], griffe.ExprName | griffe.ExprAttribute)


def _is_borrowed_by_a_stub(bound: Binding) -> bool:
    return (isinstance(bound, griffe.Alias) or _is_second_name(bound)) and is_in_stub(bound)


def _placeholder(package: str) -> griffe.Module | None:
    """griffe needs a module's parents only for its path."""
    above, _, name = package.rpartition(".")
    return griffe.Module(name, parent=_placeholder(above)) if package else None
