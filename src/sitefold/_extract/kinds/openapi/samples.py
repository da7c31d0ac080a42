"""A value that a schema accepts: its own example, or else one made of its required fields."""

import re
from typing import Any

from sitefold._extract.kinds.openapi.description import Description, Node, is_internal
from sitefold._extract.kinds.openapi.flattening import Flat, discriminator_of, flattened, selectors
from sitefold._extract.kinds.openapi.patterns import matching
from sitefold._formats.data import as_dict, as_list, as_text

FILE = "@FILE"
"""Stands for a file to upload."""

_MOST_VALUES = 200
_DEEPEST = 8
_OPTIONAL_FIELDS_SHOWN = 5
_MOST_ITEMS = 5
_LONGEST_STRING = 100

# The digit of a typical value that may change, or the place for one.
_VARYING = re.compile(r"(?<=[-.:T0])[01](?=-31|$|H|Z)|(?<=example)")
_BY_FORMAT = {
    "date": "2030-01-31",
    "date-time": "2030-01-31T12:00:00Z",
    "time": "12:00:00Z",
    "duration": "PT1H",
    "email": "user@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.com/",
    "url": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "binary": FILE,
}


def example_values(api: Description, owner: Node) -> list[Any]:
    """The examples of a parameter, a media type or a schema. OpenAPI 3.2 renames `value`."""
    if "example" in owner:
        return [owner["example"]]
    named = map(api.get, as_dict(owner.get("examples")).values())
    values = (value_of(example) for example in named)
    return [*as_list(owner.get("examples")), *(value for value in values if value is not None)]


def value_of(example: Node) -> Any:
    return example.get("value", example.get("dataValue", example.get("serializedValue")))


class Sampler:
    """One for each request, with a limit on the size of its samples."""

    def __init__(self, api: Description) -> None:
        self._api = api
        self._room = _MOST_VALUES

    def of(self, owner: Node) -> Any:
        """For a parameter or a media type. Swagger 2 has the type in the parameter itself."""
        if examples := example_values(self._api, owner):
            return examples[0]
        if "itemSchema" in owner:
            return self._value(owner["itemSchema"], ())
        return self._value(owner.get("schema", owner), ())

    def _value(self, schema: object, within: tuple[int, ...], nth: int = 0) -> Any:
        """None for a recursive schema. `within` has the ids of the enclosing ones.

        Each `nth` gives another value, where the schema allows it.
        """
        self._room -= 1
        if self._room < 0 or len(within) > _DEEPEST:
            return {}
        flat = flattened(self._api, schema)
        if id(flat.shared) in within and "properties" in flat.node:
            return None
        node, within = flat.node, (*within, id(flat.shared))
        values = self._stated(node)
        if values[nth:] or (values and {"const", "enum"} & node.keys()):
            return self._without_read_only(values[nth % len(values)], node)
        kinds = as_list(node.get("type")) or [node.get("type")]
        kind = next((as_text(kind) for kind in kinds if kind != "null"), "null")
        if kind == "array" or "items" in node:
            return self._array(node, within)
        if kind in ("", "object"):
            return self._object(flat, within, nth)
        return FILE if kind == "file" or _is_file(node) else _scalar(kind, node, nth)

    def _stated(self, node: Node) -> list[Any]:
        """The values that the schema itself gives, best first."""
        values = [node["const"]] if "const" in node else example_values(self._api, node)
        values += [node["default"]] if node.get("default") is not None else []
        return values + [one for one in as_list(node.get("enum")) if not _is_among(one, values)]

    def _array(self, node: Node, within: tuple[int, ...]) -> list[Any]:
        if first := as_list(node.get("prefixItems")):
            return [self._value(schema, within) for schema in first]
        count = int(min(max(_number(node, "minItems", 1), 1), _MOST_ITEMS))
        if (item := self._value(node.get("items"), within)) is None:
            return []
        if node.get("uniqueItems") is not True:
            return [item] * count
        return [item, *(self._value(node.get("items"), within, nth) for nth in range(1, count))]

    def _object(self, flat: Flat, within: tuple[int, ...], nth: int) -> Any:
        fields = {
            name: schema
            for name, schema in as_dict(flat.node.get("properties")).items()
            if not (is_internal(self._api.get(schema)) or self._is_read_only(schema))
        }
        required = list(as_list(flat.node.get("required")))
        chosen: Node = {}
        for choice in flat.choices:
            option = flattened(self._api, choice.options[0])
            required += as_list(option.node.get("required"))
            value = self._value(choice.options[0], within, nth)
            if not isinstance(value, dict):
                return value
            chosen |= value | _selected(choice.discriminator, option.name)
        names = [name for name in fields if name in required]
        if not (names or chosen) and (nth or len(within) == 1):
            names = list(fields)[:_OPTIONAL_FIELDS_SHOWN]
        made = {name: self._value(fields[name], within, nth) for name in names}
        return made | _selected(discriminator_of(flat.node), flat.name) | chosen

    def _is_read_only(self, schema: object) -> bool:
        return flattened(self._api, schema).node.get("readOnly") is True

    def _without_read_only(self, value: Any, node: Node) -> Any:
        """A schema's example is often that of a response."""
        if not isinstance(value, dict):
            return value
        fields = as_dict(node.get("properties"))
        return {
            name: one for name, one in value.items() if not self._is_read_only(fields.get(name))
        }


def _selected(discriminator: Node, name: str) -> dict[str, str]:
    field = as_text(discriminator.get("propertyName"))
    values = selectors(discriminator, name)
    return {field: values[0]} if field and values else {}


def _is_file(node: Node) -> bool:
    """OpenAPI 3.1 names a file's media type, where 3.0 has the format `binary`."""
    media_type = as_text(node.get("contentMediaType"))
    return bool(media_type) and "json" not in media_type and "contentEncoding" not in node


def _is_among(value: object, values: list[Any]) -> bool:
    return not isinstance(value, dict | list) and value in values


def _scalar(kind: str, node: Node, nth: int) -> object:
    if kind in ("boolean", "null"):
        return not nth if kind == "boolean" else None
    return _string(node, nth) if kind == "string" else _in_range(node, nth)


def _string(node: Node, nth: int) -> str:
    shortest = int(min(_number(node, "minLength", 0), _LONGEST_STRING))
    if typical := _BY_FORMAT.get(as_text(node.get("format"))):
        return _VARYING.sub(str(nth + 1), typical, count=1) if nth and typical != FILE else typical
    if text := matching(as_text(node.get("pattern")), shortest, nth):
        return text
    word = "string".ljust(shortest, "x")[: int(_number(node, "maxLength", _LONGEST_STRING))]
    return f"{word[:-1]}{nth + 1}" if nth else word


def _in_range(node: Node, nth: int) -> float:
    # OpenAPI 3.0 marks its minimum as exclusive with `true`.
    least = _number(node, "minimum", -1e18) + (node.get("exclusiveMinimum") is True)
    above, step = _number(node, "exclusiveMinimum", -1e18), _number(node, "multipleOf", 1) or 1
    value = max(least, above + 1, step)
    value = min(value + -value % step + nth * step, _number(node, "maximum", 1e19))
    below = _number(node, "exclusiveMaximum", 1e19)
    return value if value < below else max(least, (max(above, below - 2) + below) / 2)


def _number(node: Node, key: str, default: float) -> float:
    value = node.get(key)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return default
    return value if abs(value) < 1e19 else default
