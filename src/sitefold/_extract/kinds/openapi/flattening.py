"""Merges a schema's references and allOf parts into one schema."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sitefold._extract.kinds.openapi.description import Description, Node, per_schema
from sitefold._formats.data import as_dict, as_list, as_text

_CHOICE_KEYS = ("oneOf", "anyOf")
# A schema's own title or example wins over that of a schema which it extends.
_ANNOTATIONS = ("title", "description", "example", "examples", "default")
# All parts of an allOf hold at once, so the narrowest limit counts.
_NARROWEST: dict[str, Callable[[float, float], float]] = {
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), max),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems"), min),
}


class Choice(NamedTuple):
    key: str
    """"oneOf" or "anyOf"."""
    options: list[Any]
    discriminator: Node


class Flat(NamedTuple):
    node: Node
    name: str
    shared: Node
    """The node as the file has it. Its id is the schema's identity."""
    choices: list[Choice]
    """All of them apply."""


@per_schema
def flattened(api: Description, schema: object) -> Flat:
    shared, name = api.target(schema)
    merged: Node = {}
    own: Node = {}
    choices: list[Choice] = []
    left, seen = [(schema, True)], set[int]()
    while left:
        part, is_own = left.pop()
        target, inner_name = api.target(part)
        if id(target) in seen:
            continue
        seen.add(id(target))
        node, parts = _without_plain_choices(api.get(part))
        # {"allOf": [{"$ref": "Pet"}]} is Pet itself.
        if len(seen) == 2 and not (name or left or merged.get("properties")):
            shared, name = target, inner_name
        if is_own:
            own = {key: node[key] for key in _ANNOTATIONS if key in node} | own
        # A subtype inherits its parent's fields, and not the list of its siblings.
        if len(seen) == 1 or target is shared or not _lists(api, node, seen):
            choices += _choices_in(node)
        merged = node | merged | _joined(merged, node)
        left += ((one, is_own and "$ref" not in as_dict(one)) for one in reversed(parts))
    merged.pop("$ref", None)
    shared = as_dict(shared)
    return Flat(merged | own, name, shared, choices or _subtypes(api, shared))


def _subtypes(api: Description, parent: Node) -> list[Choice]:
    discriminator = discriminator_of(parent)
    subtypes = api.subtypes(parent, discriminator) if discriminator else []
    return [Choice("oneOf", subtypes, discriminator)] if subtypes else []


def discriminator_of(node: Node) -> Node:
    """Swagger 2 gives only the name of the field."""
    stated = node.get("discriminator")
    return {"propertyName": stated} if isinstance(stated, str) else as_dict(stated)


def selectors(discriminator: Node, name: str) -> list[str]:
    """The values that select the schema of this name: those mapped to it, or else the name."""
    mapping = as_dict(discriminator.get("mapping")).items()
    mapped = [as_text(value) for value, target in mapping if _name_in(as_text(target)) == name]
    return mapped or [name] * bool(name)


def _name_in(reference: str) -> str:
    address, _, pointer = reference.partition("#")
    if pointer or "/" not in address:
        return (pointer or address).rpartition("/")[2]
    return address.rpartition("/")[2].partition(".")[0]


def _choices_in(node: Node) -> list[Choice]:
    listed = ((key, as_list(node.get(key))) for key in _CHOICE_KEYS)
    return [Choice(key, options, discriminator_of(node)) for key, options in listed if options]


def _lists(api: Description, node: Node, schemas: set[int]) -> bool:
    options = (option for choice in _choices_in(node) for option in choice.options)
    return any(id(api.target(option)[0]) in schemas for option in options)


def _without_plain_choices(node: Node) -> tuple[Node, list[Any]]:
    """The node, and the schemas to merge into it. "X or null" only says that X is nullable."""
    parts = list(as_list(node.get("allOf")))
    for key in _CHOICE_KEYS:
        options = as_list(node.get(key))
        real = [one for one in options if as_dict(one).get("type") != "null"]
        if len(real) > 1 and all(as_dict(one).keys() == {"type"} for one in options):
            node = {**node, key: None, "type": [one["type"] for one in options]}
        elif len(real) == 1:
            parts += real
            node = {**node, key: None, **({"nullable": True} if len(options) > 1 else {})}
    return node, parts


def _joined(one: Node, other: Node) -> dict[str, Any]:
    both = one.keys() & other.keys()
    joined: dict[str, Any] = {}
    if "properties" in both:
        joined["properties"] = fields = dict(as_dict(one["properties"]))
        for name, field in as_dict(other["properties"]).items():
            fields[name] = {"allOf": [field, fields[name]]} if name in fields else field
    if "required" in both:
        joined["required"] = as_list(one["required"]) + as_list(other["required"])
    if "enum" in both:
        allowed = set(map(_key_of, as_list(other["enum"])))
        joined["enum"] = [value for value in as_list(one["enum"]) if _key_of(value) in allowed]
    for key in both & _NARROWEST.keys():
        if isinstance(one[key], int | float) and isinstance(other[key], int | float):
            joined[key] = _NARROWEST[key](one[key], other[key])
    return joined


def _key_of(value: object) -> object:
    return type(value) if isinstance(value, dict | list | set) else value
