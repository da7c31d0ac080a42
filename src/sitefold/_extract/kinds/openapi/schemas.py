"""Schemas as nested lists of fields. A page spells each out once, or else links to it."""

from collections.abc import Callable, Iterator
from typing import Any

from sitefold._extract.kinds.openapi.description import Description, Node
from sitefold._extract.kinds.openapi.wording import item, literal, prose, words
from sitefold._formats.data import as_dict, as_list, as_text
from sitefold._formats.markdown import code_span

FIELDS_PER_PAGE = 150
SHARED_DEPTH = 5
# Past this, even a schema that has no name gets a page.
_DEEPEST = 12

_CHOICES = {"oneOf": "One of", "anyOf": "Any of"}
_FLAGS = {
    "deprecated": "deprecated",
    "nullable": "nullable",
    "x-nullable": "nullable",
    "readOnly": "read-only",
    "writeOnly": "write-only",
    "uniqueItems": "unique items",
}
_LIMITS = {
    "default": "default",
    "const": "always",
    "minimum": "minimum",
    "maximum": "maximum",
    "exclusiveMinimum": "exclusive minimum",
    "exclusiveMaximum": "exclusive maximum",
    "multipleOf": "multiple of",
    "minLength": "minimum length",
    "maxLength": "maximum length",
    "minItems": "minimum items",
    "maxItems": "maximum items",
    "pattern": "pattern",
    "collectionFormat": "joined as",
    "style": "style",
    "example": "example",
}
_OF_A_PARAMETER = ("description", "deprecated", "example", "style")


class SchemaWriter:
    """One for each page. `page_of` gives a link to a page about a schema and its name."""

    def __init__(self, api: Description, page_of: Callable[[Node, str], str]) -> None:
        self._api = api
        self._page_of = page_of
        # The nodes are kept, so that no other takes the id of one.
        self._written: dict[int, Node] = {}
        self._room = FIELDS_PER_PAGE

    def body(self, schema: object) -> str:
        """What a request, a response or a page of its own says of a schema."""
        facts, description, members = self._describe(schema, 0, "")
        blocks = (facts and f"Type: {facts}.", description, members)
        return "\n\n".join(filter(None, blocks))

    def parameter(self, name: object, parameter: Node) -> str:
        """Swagger 2 has the type in the parameter itself."""
        content = next(iter(as_dict(parameter.get("content")).values()), None)
        schema = parameter.get("schema") or as_dict(content).get("schema") or parameter
        own = {key: parameter[key] for key in _OF_A_PARAMETER if key in parameter}
        if examples := as_dict(parameter.get("examples")):
            own["examples"] = [self._api.get(one).get("value") for one in examples.values()]
        is_required = parameter.get("required") is True
        return self._field(code_span(as_text(name)), as_dict(schema) | own, 1, is_required)

    def _field(self, label: str, schema: object, depth: int, is_required: bool = False) -> str:
        self._room -= 1
        facts, description, members = self._describe(schema, depth, label.strip("`"), is_required)
        head = f"{label} ({facts})" if label and facts else label or facts or "anything"
        if description.startswith(("#", ">", "|", "- ", "* ", "```", "~~~", "1.")):
            return item(head, description, members)
        return item(f"{head}: {description}" if description else head, members)

    def _describe(
        self, schema: object, depth: int, label: str, is_required: bool = False
    ) -> tuple[str, str, str]:
        """The type with its limits, the description, and the list of fields or choices."""
        node, name, shared = self._flattened(schema)
        outer, kind, notes = node, "", self._notes(node)
        for _ in range(_DEEPEST):
            if not isinstance(node.get("items"), dict):
                break
            node, name, shared = self._flattened(node["items"])
            kind, notes = f"{kind}array of ", notes + self._notes(node)
        size = len(as_dict(node.get("properties"))) + sum(
            len(as_list(node.get(k))) for k in _CHOICES
        )
        has_members = bool(
            size or as_dict(node.get("additionalProperties")) or "prefixItems" in node
        )
        title = words(name or (node.get("title") if has_members else ""))
        members = ""
        if has_members and id(shared) in self._written:
            title = f"{title or _type(node)}, as above"
        elif has_members and self._lacks_room(size, depth, is_shared=bool(name)):
            title = f"[{title or _type(node)}]({self._page_of(shared, name or label)})"
        elif has_members:
            self._written[id(shared)] = shared
            members = "\n".join(self._members(node, depth + 1))
        kind += title if title and (has_members or not node) else _type(node)
        kind = kind.removesuffix(" of ")
        description = prose(outer.get("description") or node.get("description"), 5)
        return (
            ", ".join(dict.fromkeys(filter(None, (kind, "required" * is_required, *notes)))),
            description,
            members,
        )

    def _lacks_room(self, size: int, depth: int, *, is_shared: bool) -> bool:
        return depth > _DEEPEST or (is_shared and (depth > SHARED_DEPTH or size > self._room))

    def _members(self, node: Node, depth: int) -> Iterator[str]:
        required = set(map(as_text, as_list(node.get("required"))))
        properties = as_dict(node.get("properties"))
        # A schema's own fields come before those of the schemas in it.
        self._room -= len(properties)
        for name, schema in properties.items():
            self._room += 1
            yield self._field(code_span(as_text(name)), schema, depth, as_text(name) in required)
        if others := as_dict(node.get("additionalProperties")):
            yield self._field("Any other key", others, depth)
        for number, schema in enumerate(as_list(node.get("prefixItems")), 1):
            yield self._field(f"Item {number}", schema, depth)
        decider = as_text(as_dict(node.get("discriminator")).get("propertyName"))
        for key, label in _CHOICES.items():
            if choices := [self._field("", one, depth) for one in as_list(node.get(key))]:
                head = f"{label}, by {code_span(decider)}:" if decider else f"{label}:"
                yield item(head, "\n".join(choices))

    def _flattened(self, schema: object) -> tuple[Node, str, Node]:
        """The schema with its allOf merged in, its name, and the node that identifies it."""
        shared, name = self._api.target(schema)
        merged: Node = {}
        left, seen = [schema], set[int]()
        while left:
            target, inner_name = self._api.target(part := left.pop())
            if id(target) in seen:
                continue
            seen.add(id(target))
            node = self._api.get(part)
            parts = list(as_list(node.get("allOf")))
            for key in _CHOICES:
                # "X or null" is how JSON Schema says that X is nullable.
                choices = as_list(node.get(key))
                real = [one for one in choices if as_dict(one).get("type") != "null"]
                if len(real) > 1 and all(as_dict(one).keys() == {"type"} for one in choices):
                    node = {**node, key: None, "type": [one["type"] for one in choices]}
                elif len(real) == 1:
                    parts += real
                    node = {**node, key: None, **({"nullable": True} if len(choices) > 1 else {})}
            if len(seen) == 2 and not name and not left and not merged.get("properties"):
                shared, name = target, inner_name
            merged = node | merged | _joined(merged, node)
            left += reversed(parts)
        merged.pop("$ref", None)
        subtypes = as_dict(as_dict(as_dict(shared).get("discriminator")).get("mapping")).values()
        if subtypes and not any(map(merged.get, _CHOICES)):
            merged["oneOf"] = [{"$ref": one} for one in subtypes if "#" in as_text(one)]
        return merged, name, as_dict(shared)

    def _notes(self, node: Node) -> list[str]:
        notes = [word for key, word in _FLAGS.items() if node.get(key) is True]
        if values := as_list(node.get("enum")):
            notes.append(f"one of {', '.join(map(literal, values))}")
        notes += (f"{word} {literal(node[key])}" for key, word in _LIMITS.items() if key in node)
        if values := as_list(node.get("examples")):
            notes.append(f"example {', '.join(map(literal, values))}")
        return notes


def _joined(one: Node, other: Node) -> dict[str, Any]:
    joined: dict[str, Any] = {}
    if "properties" in one and "properties" in other:
        joined["properties"] = fields = dict(as_dict(one["properties"]))
        for name, field in as_dict(other["properties"]).items():
            fields[name] = {"allOf": [field, fields[name]]} if name in fields else field
    for key in ("required", *_CHOICES):
        if key in one and key in other:
            joined[key] = as_list(one[key]) + as_list(other[key])
    return joined


def _type(node: Node) -> str:
    stated = node.get("type") or ("object" if "properties" in node else "")
    kind = " or ".join(map(words, as_list(stated) or [stated]))
    return f"{kind} {code_span(form)}".strip() if (form := as_text(node.get("format"))) else kind
