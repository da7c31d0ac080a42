"""Schemas as nested lists of fields. A page writes each one once, or links to its own page."""

from collections.abc import Callable, Iterator, Sequence

from sitefold._extract.kinds.openapi.description import Description, Node, is_internal, per_schema
from sitefold._extract.kinds.openapi.flattening import (
    Choice,
    Flat,
    discriminator_of,
    flattened,
    selectors,
)
from sitefold._extract.kinds.openapi.requests import explodes, separator
from sitefold._extract.kinds.openapi.samples import example_values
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
    "minProperties": "minimum keys",
    "maxProperties": "maximum keys",
    "pattern": "pattern",
    "contentMediaType": "media type",
    "contentEncoding": "encoding",
    "style": "style",
    "example": "example",
}
_SUBSCHEMAS = {
    "additionalProperties": "Any other key",
    "not": "Must not be",
    "if": "If it is",
    "then": "Then",
    "else": "Otherwise",
}
_PARTS = ("patternProperties", *_SUBSCHEMAS)
_OF_A_PARAMETER = ("description", "deprecated", "style")
_SEPARATOR_NAMES = {",": "commas", " ": "spaces", "\t": "tabs", "|": "`|`"}


class SchemaWriter:
    """One for each page. `page_of` gives a link to a page about a schema and its name."""

    def __init__(self, api: Description, page_of: Callable[[Node, str], str]) -> None:
        self._api = api
        self._page_of = page_of
        # The nodes are kept, so that no other takes the id of one.
        self._written: dict[int, Node] = {}
        self._room = FIELDS_PER_PAGE

    def body(self, schema: object) -> str:
        facts, description, members = self._describe(schema, 0, "")
        blocks = (facts and f"Type: {facts}.", description, members)
        return "\n\n".join(filter(None, blocks))

    def parameter(self, name: object, parameter: Node) -> str:
        """Swagger 2 has the type in the parameter itself."""
        media_type, content = next(iter(as_dict(parameter.get("content")).items()), ("", None))
        schema = parameter.get("schema") or self._api.get(content).get("schema") or parameter
        own = {key: parameter[key] for key in _OF_A_PARAMETER if key in parameter}
        if examples := example_values(self._api, parameter):
            own |= {"example": examples[0]} if len(examples) == 1 else {"examples": examples}
        notes = ["required"] * (parameter.get("required") is True)
        if media_type:
            notes.append(f"as {code_span(as_text(media_type))}")
        else:
            notes += self._serialisation(parameter, flattened(self._api, schema).node)
        return self._field(code_span(as_text(name)), as_dict(schema) | own, 1, notes)

    def _serialisation(self, parameter: Node, schema: Node) -> list[str]:
        kind = _type(schema) or "array" * ("items" in schema)
        if parameter.get("style") == "deepObject":
            return [f"sent as {code_span(as_text(parameter.get('name')) + '[key]=value')}"]
        if "array" not in kind and "object" not in kind:
            return []
        if explodes(self._api, parameter):
            return ["repeated for each item" if "array" in kind else "each field sent on its own"]
        return [f"joined with {_SEPARATOR_NAMES[separator(parameter)]}"]

    def _field(self, label: str, schema: object, depth: int, notes: Sequence[str] = ()) -> str:
        self._room -= 1
        facts, description, members = self._describe(schema, depth, label.strip("`"), notes)
        head = f"{label} ({facts})" if label and facts else label or facts or "anything"
        if description.startswith(("#", ">", "|", "- ", "* ", "```", "~~~", "1.")):
            return item(head, description, members)
        return item(f"{head}: {description}" if description else head, members)

    def _describe(
        self, schema: object, depth: int, label: str, given: Sequence[str] = ()
    ) -> tuple[str, str, str]:
        """The type with its limits, the description, and the list of fields or choices."""
        kind, flat, notes, description = _summary(self._api, schema)
        title, members = self._title_and_members(flat, depth, label)
        facts = ((kind + title).removesuffix(" of "), *given, *notes)
        return ", ".join(dict.fromkeys(filter(None, facts))), description, members

    def _title_and_members(self, flat: Flat, depth: int, label: str) -> tuple[str, str]:
        node, name, shared, choices = flat
        size = len(as_dict(node.get("properties"))) + sum(len(one.options) for one in choices)
        if not (size or _has_subschemas(node)):
            return _type(node) if node else words(name), ""
        title = words(name or node.get("title")) or _type(node)
        if id(shared) in self._written:
            return f"{title}, as above", ""
        if self._lacks_room(size, depth, is_shared=bool(name)):
            return f"[{title}]({self._page_of(shared, name or label)})", ""
        self._written[id(shared)] = shared
        return title, "\n".join(self._members(flat, depth + 1))

    def _lacks_room(self, size: int, depth: int, *, is_shared: bool) -> bool:
        return depth > _DEEPEST or (is_shared and (depth > SHARED_DEPTH or size > self._room))

    def _members(self, flat: Flat, depth: int) -> Iterator[str]:
        node = flat.node
        yield from self._properties(flat, depth)
        for pattern, schema in as_dict(node.get("patternProperties")).items():
            yield self._field(f"Keys that match {code_span(as_text(pattern))}", schema, depth)
        for number, schema in enumerate(as_list(node.get("prefixItems")), 1):
            yield self._field(f"Item {number}", schema, depth)
        for key, label in _SUBSCHEMAS.items():
            if schema := as_dict(node.get(key)):
                yield self._field(label, schema, depth)
        for choice in flat.choices:
            decider = as_text(choice.discriminator.get("propertyName"))
            head = _CHOICES[choice.key] + (f", by {code_span(decider)}:" if decider else ":")
            options = (one for one in choice.options if not is_internal(self._api.get(one)))
            lines = [self._field("", one, depth, self._selected_by(choice, one)) for one in options]
            yield item(head, "\n".join(lines))

    def _properties(self, flat: Flat, depth: int) -> Iterator[str]:
        required = set(map(as_text, as_list(flat.node.get("required"))))
        properties = as_dict(flat.node.get("properties"))
        # A schema's own fields come before those of the schemas in it.
        self._room -= len(properties)
        for name, schema in properties.items():
            self._room += 1
            if not is_internal(self._api.get(schema)):
                notes = [self._requirement(schema)] if as_text(name) in required else []
                notes += _own_values(flat, name)
                yield self._field(code_span(as_text(name)), schema, depth, notes)

    def _requirement(self, schema: object) -> str:
        """A read-only field is never in a request, and a write-only one never in a response."""
        node = flattened(self._api, schema).node
        if node.get("readOnly") is True:
            return "in every response"
        return "required in requests" if node.get("writeOnly") is True else "required"

    def _selected_by(self, choice: Choice, option: object) -> list[str]:
        decider = as_text(choice.discriminator.get("propertyName"))
        values = selectors(choice.discriminator, self._api.target(option)[1])
        listed = " or ".join(map(literal, values))
        return [f"when {code_span(decider)} is {listed}"] if decider and values else []


@per_schema
def _summary(api: Description, schema: object) -> tuple[str, Flat, list[str], str]:
    """An "array of " for each level, the innermost schema, the limits and the description."""
    outer = flat = flattened(api, schema)
    arrays, notes = "", _notes(flat.node)
    for _ in range(_DEEPEST):
        if not isinstance(flat.node.get("items"), dict):
            break
        flat = flattened(api, flat.node["items"])
        arrays, notes = f"{arrays}array of ", notes + _notes(flat.node)
    descriptions = dict.fromkeys(prose(one.node.get("description"), 5) for one in (outer, flat))
    return arrays, flat, notes, "\n\n".join(filter(None, descriptions))


def _has_subschemas(node: Node) -> bool:
    return "prefixItems" in node or any(as_dict(node[key]) for key in node.keys() & _PARTS)


def _notes(node: Node) -> list[str]:
    notes = [word for key, word in _FLAGS.items() if node.get(key) is True]
    required, listed = map(as_text, as_list(node.get("required"))), as_dict(node.get("properties"))
    if unlisted := [code_span(name) for name in required if name not in listed]:
        notes.append(f"with {' and '.join(unlisted)}")
    for name, others in as_dict(node.get("dependentRequired")).items():
        notes.append(f"{literal(name)} needs {' and '.join(map(literal, as_list(others)))}")
    if node.get("additionalProperties") is False:
        notes.append("no other keys")
    if values := as_list(node.get("enum")):
        notes.append(f"one of {', '.join(map(literal, values))}")
    notes += (f"{word} {literal(node[key])}" for key, word in _LIMITS.items() if key in node)
    if values := as_list(node.get("examples")):
        notes.append(f"example {', '.join(map(literal, values))}")
    return notes


def _own_values(flat: Flat, field: object) -> list[str]:
    """The value that a subtype must have in its parent's discriminator field."""
    discriminator = discriminator_of(flat.node)
    if flat.choices or discriminator.get("propertyName") != field:
        return []
    values = selectors(discriminator, flat.name)
    return [f"here {' or '.join(map(literal, values))}"] * bool(values)


def _type(node: Node) -> str:
    stated = node.get("type") or ("object" if "properties" in node else "")
    kind = " or ".join(map(words, as_list(stated) or [stated]))
    return f"{kind} {code_span(form)}".strip() if (form := as_text(node.get("format"))) else kind
