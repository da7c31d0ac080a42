"""The plain data in a Python config such as conf.py. Nothing is run: unknown values are None."""

import ast
import warnings
from typing import Any

from sitefold._formats.data import as_text
from sitefold._formats.javascript import added, joined

_MOST_REPEATS = 10_000


def parse_python(source: str) -> ast.Module:
    """Raises ValueError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(str(error)) from None


def assignments(source: str) -> dict[str, Any]:
    module = _Module()
    module.run(parse_python(source).body)
    return module.names


class _Module:
    def __init__(self) -> None:
        # Sphinx gives conf.py `tags`, which is empty unless the build is run with -t.
        self.names: dict[str, Any] = {"tags": []}
        self._repeats = _MOST_REPEATS

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            match statement:
                case ast.If(test, body, other) if isinstance(holds := self._value(test), bool):
                    self.run(body if holds else other)
                case ast.For(ast.Name(name), source, body) if items := self._items(source, body):
                    for self.names[name] in items:
                        self.run(body)
                case _:
                    for node in ast.walk(statement):
                        self._apply(node, is_certain=not hasattr(statement, "body"))

    def _items(self, source: ast.expr, body: list[ast.stmt]) -> list[Any]:
        """What a loop goes over. Empty if that is unknown, or the loop may skip some."""
        inner = (node for statement in body for node in ast.walk(statement))
        items = self._value(source)
        if not isinstance(items, list) or any(type(n) in (ast.Break, ast.Continue) for n in inner):
            return []
        self._repeats -= len(items)
        return items if self._repeats > 0 else []

    def _apply(self, node: ast.AST, *, is_certain: bool) -> None:
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "remove"), [item]):
                old, removed = joined([self.names.get(name)]), self._value(item)
                # What is removed may also be one of the files that a pattern stands for.
                rest = [one for one in old if one != removed] if removed in old else []
                self.names[name] = rest if is_certain and rest else [*rest, None]
            case _ if change := _change(node):
                name, value = change
                if is_certain:
                    self.names[name] = self._value(value)
                elif isinstance(self.names.get(name), list | bool):
                    self.names[name] = added(self.names[name], None)

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(str() | int() | float() as value):
                return value
            case ast.Name(name):
                return self.names.get(name)
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return joined(
                    self._value(one.value) if isinstance(one, ast.Starred) else [self._value(one)]
                    for one in items
                )
            case ast.Dict(keys, items):
                pairs = zip(keys, items, strict=True)
                return {as_text(self._value(k)): self._value(v) for k, v in pairs if k}
            case ast.BinOp(left, ast.Add(), right):
                return added(self._value(left), self._value(right))
            case ast.Call(function, arguments, []):
                return self._call(function, [*map(self._value, arguments)])
        return self._derived(node)

    def _derived(self, node: ast.expr) -> Any:
        match node:
            case ast.JoinedStr(parts):
                return _joined_text("", [*map(self._value, parts)])
            case ast.FormattedValue(value, -1, None):
                return self._value(value)
            case ast.ListComp(item, [ast.comprehension(ast.Name(name), source, [])]):
                items = self._items(source, [])
                return [self._value(item) for self.names[name] in items] or None
            case ast.UnaryOp(ast.Not(), test) if isinstance(holds := self._value(test), bool):
                return not holds
            case ast.BoolOp(how, tests):
                values = [*map(self._value, tests)]
                is_known = all(isinstance(one, bool) for one in values)
                return (all if isinstance(how, ast.And) else any)(values) if is_known else None
            case ast.IfExp(test, one, other) if isinstance(holds := self._value(test), bool):
                return self._value(one if holds else other)
            case ast.Compare(tag, [ast.In() | ast.NotIn() as how], [ast.Name("tags")]):
                holds = self._has_tag(self._value(tag))
                return holds if holds is None else holds == isinstance(how, ast.In)
        return None

    def _call(self, function: ast.expr, arguments: list[Any]) -> Any:
        match function, arguments:
            case ast.Name("list" | "tuple" | "sorted"), [items]:
                return items
            case ast.Name("glob") | ast.Attribute(ast.Name("glob"), "glob"), [str(pattern)]:
                # The pattern stands for the files that it matches.
                return [pattern]
            case ast.Attribute(ast.Attribute(ast.Name("os"), "path"), "join"), _:
                return _joined_text("/", arguments)
            case ast.Attribute(ast.Constant(str(words)), "split"), []:
                return words.split()
            case ast.Attribute(ast.Name("tags"), "has"), [tag]:
                return self._has_tag(tag)
        return None

    def _has_tag(self, tag: object) -> bool | None:
        tags = joined([self.names["tags"]])
        return None if None in (tag, *tags) else tag in tags


def _change(node: ast.AST) -> tuple[str, ast.expr] | None:
    """The name that a node changes, and an expression for its new value."""
    match node:
        case ast.Assign([*_, ast.Name(name)], value) | ast.AnnAssign(
            ast.Name(name), _, ast.expr() as value
        ):
            return name, value
        case ast.AugAssign(ast.Name(name) as old, _, more) | ast.Call(
            ast.Attribute(ast.Name(name) as old, "extend"), [more]
        ):
            return name, ast.BinOp(old, ast.Add(), more)
        case ast.Call(ast.Attribute(ast.Name(name) as old, "append" | "insert" | "add"), [*_, one]):
            return name, ast.BinOp(old, ast.Add(), ast.List([one]))
    return None


def _joined_text(mark: str, parts: list[Any]) -> Any:
    return added("", mark.join(parts)) if all(isinstance(one, str) for one in parts) else None
