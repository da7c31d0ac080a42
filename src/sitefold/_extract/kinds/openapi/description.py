"""The files of one API's description, with their references followed."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, wraps
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

from sitefold._formats.data import as_dict, as_list, as_text, load_data
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.urls import normalise_url

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")

_MOST_HOPS = 32

Node = dict[Any, Any]
T = TypeVar("T")


def is_internal(node: Node) -> bool:
    """Whether documentation tools are told to leave it out."""
    return node.get("x-internal") is True


class Operation(NamedTuple):
    method: str
    path: str
    node: Node
    path_item: Node
    is_webhook: bool

    @property
    def signature(self) -> str:
        return f"{self.method.upper()} {self.path}"

    @property
    def title(self) -> str:
        return " ".join(as_text(self.node.get("summary")).split()) or self.signature

    @property
    def tag(self) -> str:
        first = next(iter(as_list(self.node.get("tags"))), "")
        return "Webhooks" if self.is_webhook else as_text(first) or "default"


class Description:
    """`files` has the text of each file by its URL, or None for one that is missing."""

    def __init__(self, url: str, files: Mapping[str, str | None]) -> None:
        self.url = url
        self._files = files
        self._loaded: dict[str, Any] = {}
        self._file_of: dict[int, str] = {}
        self._reached: set[int] = set()
        self._searched: set[int] = set()
        self._resolve = cache(self._resolve_once)
        self.results: dict[tuple[object, int], tuple[object, Any]] = {}
        """The cache of `per_schema`."""
        self.wanted: dict[str, None] = {}
        """Referenced files that are not among `files` yet."""
        self.broken: list[str] = []
        """The broken references met since this list was last cleared."""
        self.root = as_dict(self._load(url))
        if not ("openapi" in self.root or "swagger" in self.root):
            message = f"{url or 'The input'} is data, and no OpenAPI description."
            raise ExtractionError(message, Reason.UNSUPPORTED_TYPE, url)

    def operations(self) -> Iterator[Operation]:
        for section in ("paths", "webhooks", "x-webhooks"):
            yield from self.operations_of(self.root.get(section), is_webhook=section != "paths")

    def operations_of(self, paths: object, *, is_webhook: bool = False) -> Iterator[Operation]:
        for path, listed in self.get(paths).items():
            item = {} if as_text(path).startswith("x-") else self.get(listed)
            nodes = {method: node for method, node in item.items() if method in METHODS}
            for method, node in (nodes | self.get(item.get("additionalOperations"))).items():
                yield Operation(as_text(method), as_text(path), self.get(node), item, is_webhook)

    def security_schemes(self) -> Node:
        components = self.get(self.root.get("components"))
        return self.get(components.get("securitySchemes") or self.root.get("securityDefinitions"))

    def servers_of(self, operation: Operation | None) -> list[Node]:
        own = operation and (operation.node.get("servers") or operation.path_item.get("servers"))
        return [*map(as_dict, as_list(own or self.root.get("servers")))]

    def swagger_server(self) -> str:
        """Swagger 2 names its one server in three fields."""
        address = as_text(self.root.get("host")) + as_text(self.root.get("basePath"))
        scheme = as_text(next(iter(as_list(self.root.get("schemes"))), "https"))
        return f"{scheme}://{address}" if "host" in self.root else address

    def subtypes(self, parent: Node, discriminator: Node) -> list[Node]:
        """References to the schemas that a discriminator maps to, and to those that extend it."""
        targets = map(as_text, as_dict(discriminator.get("mapping")).values())
        mapped = (self._folder + name if name in self._schemas else name for name in targets)
        references = dict.fromkeys((*mapped, *self._children.get(id(parent), ())))
        return [
            {"$ref": reference}
            for reference in references
            if "#" in reference and self.target({"$ref": reference})[0] is not parent
        ]

    @cached_property
    def _schemas(self) -> Node:
        components = self.get(self.root.get("components"))
        return self.get(components.get("schemas") or self.root.get("definitions"))

    @cached_property
    def _folder(self) -> str:
        return "#/definitions/" if "definitions" in self.root else "#/components/schemas/"

    @cached_property
    def _children(self) -> dict[int, list[str]]:
        """References to the schemas whose allOf names a schema, by its id."""
        children: dict[int, list[str]] = {}
        for name, schema in self._schemas.items():
            for part in as_list(as_dict(schema).get("allOf")):
                parent = as_text(as_dict(part).get("$ref")).removeprefix(self._folder)
                if parent in self._schemas and not is_internal(schema):
                    references = children.setdefault(id(self._schemas[parent]), [])
                    references.append(self._folder + as_text(name))
        return children

    def unreached_schemas(self) -> Iterator[tuple[Node, str]]:
        """Those that no reference has led to so far, such as the subtypes of another."""
        for name, schema in self._schemas.items():
            is_own = as_dict(schema) and "$ref" not in schema and not is_internal(schema)
            if is_own and id(schema) not in self._reached:
                yield schema, as_text(name)

    def reach(self, node: Node) -> None:
        """Follow every reference that a node leads to, which marks those schemas as reached."""
        left = [node]
        while left:
            found = _references_in(left.pop(), self._searched)
            left += [self.target(reference)[0] for reference in found]

    def get(self, value: object) -> Node:
        """A mapping with its `$ref` resolved, and the keys beside the `$ref` merged in."""
        node, beside = as_dict(self.target(value)[0]), as_dict(value)
        return node | beside if node is not value and len(beside) > 1 else node

    def target(self, value: object) -> tuple[Any, str]:
        """A value with its `$ref` resolved, and the name that the `$ref` ends in."""
        name = ""
        for _ in range(_MOST_HOPS):
            if not isinstance(value, dict) or not isinstance(reference := value.get("$ref"), str):
                return value, name
            value, last = self._resolve(reference, self._file_of.get(id(reference), self.url))
            name = name or last
            if value is None:
                self.broken.append(as_text(reference))
        return None, name

    def _resolve_once(self, reference: str, file: str) -> tuple[Any, str]:
        address, _, pointer = reference.partition("#")
        value = self._load((normalise_url(address, file or None) or address) if address else file)
        for step in unquote(pointer).split("/")[1:]:
            value = _step(value, step.replace("~1", "/").replace("~0", "~"))
        self._reached.add(id(value))
        last = unquote(pointer).rpartition("/")[2]
        return value, as_text(last or address.rpartition("/")[2].partition(".")[0])

    def _load(self, url: str) -> Any:
        if url not in self._files:
            self.wanted[url] = None
        elif url not in self._loaded and (text := self._files[url]) is not None:
            try:
                self._loaded[url] = load_data(text)
            except ValueError as error:
                message = f"{url or 'The input'} is not valid JSON or YAML: {error}."
                raise ExtractionError(message, Reason.EXTRACTION_FAILED, url) from error
            if url != self.url:
                # A reference is relative to the file that holds it.
                for node in _references_in(self._loaded[url], set()):
                    self._file_of[id(node["$ref"])] = url
        return self._loaded.get(url)


def per_schema(compute: Callable[[Description, object], T]) -> Callable[[Description, object], T]:
    """Caches a function of a schema, which many pages repeat."""

    @wraps(compute)
    def cached(api: Description, schema: object) -> T:
        if known := api.results.get(key := (compute, id(schema))):
            return known[1]  # type: ignore[no-any-return]
        broken, result = len(api.broken), compute(api, schema)
        # Each page must report a broken reference again. Keeping the schema keeps its id unique.
        if len(api.broken) == broken:
            api.results[key] = schema, result
        return result

    return cached


def _references_in(root: object, seen: set[int]) -> Iterator[Node]:
    left = [root]
    while left:
        if isinstance(value := left.pop(), dict | list) and id(value) not in seen:
            seen.add(id(value))
            left += value.values() if isinstance(value, dict) else value
            if isinstance(as_dict(value).get("$ref"), str):
                yield as_dict(value)


def _step(value: object, key: str) -> Any:
    number = int(key) if key.isdecimal() and len(key) < 10 else None
    if isinstance(value, list):
        return value[number] if number is not None and number < len(value) else None
    return as_dict(value).get(key, as_dict(value).get(number))
