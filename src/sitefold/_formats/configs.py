"""A tool's config file as plain values, whatever its language. None of it is run."""

import ast
import tomllib
import warnings
from collections.abc import Iterator
from typing import Any

from sitefold._formats.data import as_dict, as_list, as_text, load_data
from sitefold._formats.javascript import exported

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
            holders = _containers(values, is_deep=step == "**")
            values = list(holders) if step == "**" else list(_fields(holders, step))
        found += values
    return [value for value in found if value is not None]


def texts(data: object, *paths: str) -> list[str]:
    """As `lookup`, for settings that are a string or a list of strings."""
    values = (item for value in lookup(data, *paths) for item in as_list(value) or [value])
    return [*filter(None, map(as_text, values))]


def text(data: object, *paths: str) -> str:
    return next(iter(texts(data, *paths)), "")


def is_true(value: object) -> bool:
    return as_text(value).lower() in ("true", "yes", "on")


def is_false(value: object) -> bool:
    return as_text(value).lower() in ("false", "no", "off", "never")


def _fields(holders: Iterator[dict[Any, Any]], step: str) -> Iterator[Any]:
    for holder in holders:
        yield from (value for key, value in holder.items() if step in ("*", str(key).lower()))


def _containers(values: list[Any], *, is_deep: bool) -> Iterator[dict[Any, Any]]:
    """Shallowest first, and each once: YAML's aliases can repeat one without end."""
    queue, seen = list(values), set()
    for value in queue:
        if isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            queue += as_list(value) or (as_dict(value).values() if is_deep else ())
            if isinstance(value, dict):
                yield value


def _assignments(source: str) -> dict[str, Any]:
    """The literals that a Python module assigns or appends to its names, outside any block.

    In a list, None stands for what only running the module would add.
    """
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(source)
    values: dict[str, Any] = {}
    for statement in module.body:
        match statement:
            case (
                ast.Assign(targets=[*_, ast.Name(name)], value=node)
                | ast.AnnAssign(target=ast.Name(name), value=ast.expr() as node)
            ):
                values[name] = _literal(node, values)
            case ast.AugAssign(target=ast.Name(name), value=node) | ast.Expr(
                ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), [node])
            ) if isinstance(values.get(name), list):
                more = _literal(node, values)
                values[name] = [*values[name], *(more[:1000] if isinstance(more, list) else [more])]
    for name in _changed_in_blocks(module):
        if isinstance(values.get(name), list):
            values[name] = [*values[name], None]
    return values


def _changed_in_blocks(module: ast.Module) -> set[str]:
    names = set()
    blocks = (one for one in module.body if hasattr(one, "body"))
    for node in (node for block in blocks for node in ast.walk(block)):
        match node:
            case ast.Name(name, ast.Store()) | ast.Attribute(ast.Name(name), "append" | "extend"):
                names.add(name)
    return names


def _literal(node: ast.expr, known: dict[str, Any]) -> Any:
    match node:
        case ast.Name(name):
            return known.get(name)
        case ast.List(items) | ast.Tuple(items):
            return [_literal(item, known) for item in items]
        case ast.Dict(keys, items):
            pairs = zip(keys, items, strict=True)
            return {as_text(_literal(k, known)): _literal(v, known) for k, v in pairs if k}
        case ast.BinOp(ast.List() as left, ast.Add(), right):
            return [*_literal(left, known), *(as_list(_literal(right, known)) or [None])[:1000]]
        case ast.Constant(str() | int() | float() as value):
            return value
    return None
