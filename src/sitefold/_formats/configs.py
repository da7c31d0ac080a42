"""A tool's config file as plain values, whatever its language. None of it is run."""

import ast
import re
import tomllib
import warnings
from collections.abc import Iterator
from typing import Any

from sitefold._formats.data import as_dict, as_list, as_text, load_data
from sitefold._formats.javascript import added, exported, joined

SCRIPTS = (".js", ".ts", ".mjs", ".mts", ".cjs")


def load_config(name: str, text: str, *imported: str) -> Any:
    """Raises ValueError with one line that says what is wrong."""
    if name.endswith(SCRIPTS):
        return exported(text, *imported)
    try:
        if name.endswith(".toml"):
            return tomllib.loads(text)
        return _assignments(text) if name.endswith(".py") else load_data(text)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(str(error)) from None


def lookup(data: object, *paths: str) -> list[Any]:
    """The values at dotted paths, in any letter case. "*" is any key, and "**" any depth.

    A list on the way stands for each of its items.
    """
    found = []
    for path in paths:
        values = [data]
        for step in path.lower().split("."):
            holders = mappings(values, is_deep=step == "**")
            values = list(holders) if step == "**" else list(_fields(holders, step))
        found += values
    return [value for value in found if value is not None]


def texts(data: object, *paths: str) -> list[str]:
    """As `lookup`, for settings that are a string or a list of strings."""
    values = (item for value in lookup(data, *paths) for item in as_list(value) or [value])
    return [*filter(None, map(as_text, values))]


def text(data: object, *paths: str) -> str:
    return next(iter(texts(data, *paths)), "")


def is_computed(config: object, path: str, *scripts: str) -> bool:
    """Whether a script gives a setting a value that is not plain data, wholly or in part."""
    code = re.sub(r"(?m)^\s*(?:#|//).*", "", "\n".join(scripts))
    values, name = joined(lookup(config, path)), path.rpartition(".")[2]
    unread = rf"\.{name}\b" if lookup(config, path) else rf"\b{name}\b(?! \w)|import \*$"
    return not all(isinstance(one, str) for one in values) or bool(re.search(unread, code, re.M))


def is_true(value: object) -> bool:
    return as_text(value).lower() in ("true", "yes", "on")


def is_false(value: object) -> bool:
    return as_text(value).lower() in ("false", "no", "off", "never")


def _fields(holders: Iterator[dict[Any, Any]], step: str) -> Iterator[Any]:
    for holder in holders:
        yield from (value for key, value in holder.items() if step in ("*", str(key).lower()))


def mappings(values: list[Any], *, is_deep: bool = False) -> Iterator[dict[Any, Any]]:
    """Shallowest first, and each once: YAML's aliases can repeat one without end."""
    queue, seen = list(values), set()
    for value in queue:
        if isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            queue += as_list(value) or (as_dict(value).values() if is_deep else ())
            if isinstance(value, dict):
                yield value


def _assignments(source: str) -> dict[str, Any]:
    """What a Python module assigns or adds to its names. None stands for what takes running."""
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(source)
    values: dict[str, Any] = {}
    for statement in module.body:
        for name, node in filter(None, map(_change, ast.walk(statement))):
            if not hasattr(statement, "body"):
                values[name] = _literal(node, values)
            elif isinstance(values.get(name), list):
                # The block may not run.
                values[name] = [*values[name], None]
    return values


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
        case ast.Call(ast.Attribute(ast.Name(name) as old, "append" | "insert"), [*_, item]):
            return name, ast.BinOp(old, ast.Add(), ast.List([item]))
    return None


def _literal(node: ast.expr, known: dict[str, Any]) -> Any:
    match node:
        case ast.Name(name):
            return known.get(name)
        case ast.Starred(inner) | ast.Call(ast.Name("list" | "tuple" | "sorted"), [inner]):
            return _literal(inner, known)
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return joined(
                _literal(one, known) if isinstance(one, ast.Starred) else [_literal(one, known)]
                for one in items
            )
        case ast.Dict(keys, items):
            pairs = zip(keys, items, strict=True)
            return {as_text(_literal(k, known)): _literal(v, known) for k, v in pairs if k}
        case ast.BinOp(left, ast.Add(), right):
            return added(_literal(left, known), _literal(right, known))
        case ast.Constant(str() | int() | float() as value):
            return value
    return None
