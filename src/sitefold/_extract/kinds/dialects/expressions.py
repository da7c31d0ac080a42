"""The values and conditions of Liquid, and of the part of Jinja that looks the same."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from sitefold._formats.data import as_dict, as_list, sort_key


class NeedsCode(Exception):
    """Only the generator, or one of its plugins, knows this value."""


class Undefined(NeedsCode):
    pass


UNKNOWABLE = object()
"""The value of a variable that only the generator has, such as `site.posts`."""

_STRING = r""""[^"]*"|'[^']*'"""
_PIECES = {mark: re.compile(rf"(?:{_STRING}|[^{mark}])+") for mark in "|,"}
_STEP = re.compile(r"\.?([\w$?-]+)|\[([^\[\]]+)\]")
_PATH = re.compile(rf"(?:{_STEP.pattern})++")
_LOGIC = re.compile(rf"((?:{_STRING}|[^\"'])+?)\s+(and|or)\s+(.+)", re.DOTALL)
_COMPARISON = re.compile(rf"({_STRING}|[^\s=!<>]+)\s*(==|!=|<=|>=|<|>|contains\b|in\b)\s*(.+)")
_CONSTANTS = {"true": True, "false": False}
_NOTHING = ("nil", "null", "none", "empty", "blank")
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": lambda a, b: shown(a) == shown(b),
    "!=": lambda a, b: shown(a) != shown(b),
    "contains": lambda a, b: b in (a or ()),
    "in": lambda a, b: a in (b or ()),
}
_PROPERTIES: dict[str, Callable[[Any], Any]] = {
    "size": len,
    "first": lambda items: items[0] if items else None,
    "last": lambda items: items[-1] if items else None,
}
_LONGEST_VALUE = 1_000_000


def shown(value: object) -> str:
    if isinstance(value, list):
        return "".join(shown(one) for one in value if not isinstance(one, list))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or isinstance(value, dict) else str(value)


def _replaced(value: object, old: object, new: object = "") -> str:
    text, old, new = shown(value), shown(old), shown(new)
    if text.count(old) * len(new) > _LONGEST_VALUE:
        raise NeedsCode
    return text.replace(old, new)


def _url(value: object) -> str:
    return shown(value) if re.match(r"\w+:|/", shown(value)) else f"/{shown(value)}"


def _sorted(items: object, key: str = "") -> list[Any]:
    return sorted(
        items_of(items), key=lambda one: sort_key(shown(as_dict(one).get(key) if key else one))
    )


def items_of(value: object) -> list[Any]:
    return [list(pair) for pair in value.items()] if isinstance(value, dict) else as_list(value)


_FILTERS: dict[str, Callable[..., Any]] = {
    **_PROPERTIES,
    **dict.fromkeys(("markdownify", "smartify", "safe", "liquify"), lambda value: value),
    **dict.fromkeys(("relative_url", "absolute_url"), _url),
    **dict.fromkeys(("escape", "xml_escape"), lambda value: _replaced(value, "<", "&lt;")),
    **dict.fromkeys(
        ("date", "date_to_string", "date_to_long_string"), lambda day, *_: shown(day)[:10]
    ),
    **dict.fromkeys(("downcase", "lower"), lambda value: shown(value).lower()),
    **dict.fromkeys(("upcase", "upper"), lambda value: shown(value).upper()),
    **dict.fromkeys(("strip", "trim"), lambda value: shown(value).strip()),
    **dict.fromkeys(("replace", "remove"), _replaced),
    "capitalize": lambda value: shown(value).capitalize(),
    "strip_newlines": lambda value: _replaced(value, "\n"),
    "slugify": lambda value: re.sub(r"[\W_]+", "-", shown(value).lower()).strip("-"),
    "append": lambda value, more: shown(value) + shown(more),
    "prepend": lambda value, more: shown(more) + shown(value),
    "default": lambda value, other: value or other,
    "split": lambda value, mark: shown(value).split(mark) if mark else [*shown(value)],
    "join": lambda items, mark=" ": _replaced("\0".join(map(shown, as_list(items))), "\0", mark),
    "reverse": lambda items: as_list(items)[::-1],
    "sort": _sorted,
    "map": lambda items, key: [as_dict(one).get(key) for one in as_list(items)],
    "where": lambda items, key, wanted: [
        one for one in as_list(items) if shown(as_dict(one).get(key)) == shown(wanted)
    ],
}


def evaluate(expression: str, variables: Mapping[str, Any]) -> Any:
    """A value with its filters. Raises NeedsCode."""
    first, *filters = _PIECES["|"].findall(expression) or [""]
    value = _value(first.strip(), variables)
    for one in filters:
        name, arguments = re.split(r"[:(]|$", one.strip().removesuffix(")"), maxsplit=1)
        given = [_value(part.strip(), variables) for part in _PIECES[","].findall(arguments)]
        try:
            value = _FILTERS[name.strip()](value, *given)
        except (LookupError, TypeError) as error:
            raise NeedsCode from error
        if isinstance(value, str) and len(value) > _LONGEST_VALUE:
            raise NeedsCode
    return value


def holds(condition: str, variables: Mapping[str, Any], *, is_jinja: bool) -> bool:
    """As in Liquid, `and` and `or` group from the right."""
    if found := _LOGIC.fullmatch(condition := condition.strip()):
        sides = (holds(side, variables, is_jinja=is_jinja) for side in (found[1], found[3]))
        return all(sides) if found[2] == "and" else any(sides)
    if condition.startswith("not "):
        return not holds(condition[4:], variables, is_jinja=is_jinja)

    def value(expression: str) -> Any:
        try:
            return evaluate(expression, variables)
        except Undefined:
            if is_jinja or variables["site"] is UNKNOWABLE:
                raise  # Code, or a config that is not at hand, may define it.
            return None

    if not (found := _COMPARISON.fullmatch(condition)):
        result = value(condition)
        is_nothing = result is None or shown(result).lower() in ("false", "null")
        return not is_nothing and (not is_jinja or bool(result))
    try:
        return bool(_OPERATORS[found[2]](value(found[1]), value(found[3])))
    except TypeError:
        return False


def _value(text: str, variables: Mapping[str, Any]) -> Any:
    if re.fullmatch(_STRING, text):
        return text[1:-1]
    if re.fullmatch(r"-?\d{1,18}", text):
        return int(text)
    if text.lower() in (*_CONSTANTS, *_NOTHING):
        return _CONSTANTS.get(text.lower())
    steps = _STEP.findall(text)
    if not (_PATH.fullmatch(text) and steps[0][0] in variables):
        raise Undefined
    value: Any = variables
    for name, index in steps:
        value = _field(value, name or _value(index.strip(), variables))
        if value is UNKNOWABLE:
            raise NeedsCode
    return value


def _field(holder: Any, key: Any) -> Any:
    if isinstance(holder, Mapping) and shown(key) in holder:
        return holder[shown(key)]
    if isinstance(holder, list) and isinstance(key, int):
        return holder[key] if -len(holder) <= key < len(holder) else None
    is_property = isinstance(holder, list | str) and shown(key) in _PROPERTIES
    return _PROPERTIES[key](holder) if is_property else None
