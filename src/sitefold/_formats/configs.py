"""A tool's config file as plain values, whatever its language. None of it is run."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from sitefold._formats.data import as_dict, as_list, as_text, load_data
from sitefold._formats.javascript import exported, joined
from sitefold._formats.python_config import assignments

SCRIPTS = (".js", ".ts", ".mjs", ".mts", ".cjs")


def load_config(name: str, text: str, *imported: str) -> Any:
    """Raises ValueError with one line that says what is wrong."""
    if name.endswith(SCRIPTS):
        return exported(text, *imported)
    try:
        if name.endswith(".toml"):
            return tomllib.loads(text)
        return assignments(text) if name.endswith(".py") else load_data(text)
    except RecursionError as error:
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
    """Whether any part of a setting is unknown until the config's script is run."""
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
