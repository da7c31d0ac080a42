"""The page of one operation."""

from collections.abc import Iterator
from itertools import groupby

from sitefold._extract.kinds.openapi.description import Description, Node, Operation, is_internal
from sitefold._extract.kinds.openapi.requests import curl_command
from sitefold._extract.kinds.openapi.samples import value_of
from sitefold._extract.kinds.openapi.schemas import SchemaWriter
from sitefold._extract.kinds.openapi.wording import example, item, literal, prose, words
from sitefold._formats.data import as_dict, as_list, as_text
from sitefold._formats.markdown import code_block, code_span, link_destination

_PLACES = {
    "path": "Path",
    "query": "Query",
    "header": "Header",
    "cookie": "Cookie",
    "querystring": "Query",
    "formdata": "Form",
}
_FLOW_URLS = {
    "authorizationUrl": "authorize at",
    "deviceAuthorizationUrl": "authorize a device at",
    "tokenUrl": "token from",
    "openIdConnectUrl": "configured at",
}


def page_blocks(api: Description, operation: Operation, schemas: SchemaWriter) -> Iterator[str]:
    node = operation.node
    yield f"# {words(operation.title)}"
    yield code_span(operation.signature)
    yield "> [!WARNING]\n> This operation is deprecated." * (node.get("deprecated") is True)
    yield from (prose(one.get("description"), 1) for one in (node, operation.path_item))
    yield docs_link(node)
    facts = [] if operation.is_webhook else list(servers(api, operation))
    if name := as_text(node.get("operationId")):
        facts.append(f"- Operation ID: {code_span(name)}")
    yield "\n".join(facts)
    yield from _authentication(api, node.get("security", api.root.get("security")))
    yield from _Exchange(api, operation, schemas, "##").blocks(with_curl=not operation.is_webhook)
    for name, paths in as_dict(node.get("callbacks")).items():
        for callback in api.operations_of(paths):
            yield from (f"## Callback: {words(name)}", code_span(callback.signature))
            yield prose(callback.node.get("description") or callback.node.get("summary"))
            yield from _Exchange(api, callback, schemas, "###").blocks(with_curl=False)
    samples = map(api.get, as_list(node.get("x-codeSamples") or node.get("x-code-samples")))
    for sample in samples:
        language = as_text(sample.get("lang"))
        yield f"## Example in {words(sample.get('label') or language)}"
        yield code_block(as_text(sample.get("source")).strip("\n"), language.lower())


def docs_link(node: Node) -> str:
    docs = as_dict(node.get("externalDocs"))
    url = as_text(docs.get("url"))
    return url and f"[{words(docs.get('description') or url)}]({link_destination(url)})"


def servers(api: Description, operation: Operation | None = None) -> Iterator[str]:
    if address := api.swagger_server():
        yield f"- Server: {code_span(address)}"
    for server in api.servers_of(operation):
        variables = as_dict(server.get("variables")).items()
        notes = [words(server.get("description"))] + [
            f"{literal(name)} is {literal(as_dict(one).get('default'))} by default"
            + (f": {about}" if (about := words(as_dict(one).get("description"))) else "")
            for name, one in variables
        ]
        note = "; ".join(filter(None, notes))
        yield f"- Server: {code_span(as_text(server.get('url')))}{note and f' ({note})'}"


def scheme_line(name: object, scheme: Node) -> str:
    kind = as_text(scheme.get("type"))
    if kind == "apiKey":
        how = (
            f"an API key in the {words(scheme.get('in'))} {code_span(as_text(scheme.get('name')))}"
        )
    elif kind in ("http", "basic"):
        how = f"HTTP {words(scheme.get('scheme') or kind)} {words(scheme.get('bearerFormat'))}"
    else:
        flows = as_dict(scheme.get("flows")) or {scheme.get("flow"): scheme}
        steps = (
            f"{word} {code_span(as_text(flow[key]))}"
            for flow in map(as_dict, flows.values())
            for key, word in _FLOW_URLS.items()
            if key in flow
        )
        how = ", ".join(dict.fromkeys(("OAuth 2" if kind == "oauth2" else words(kind), *steps)))
    return f"{code_span(as_text(name))}: {how}".strip(": ")


def _authentication(api: Description, requirements: object) -> Iterator[str]:
    if not isinstance(requirements, list):
        return
    schemes, choices = api.security_schemes(), []
    for requirement in map(as_dict, requirements or [{}]):
        parts = []
        for name, scopes in requirement.items():
            needs = ", ".join(code_span(as_text(scope)) for scope in as_list(scopes))
            line = scheme_line(name, api.get(schemes.get(name)))
            parts.append(f"{line}, with the scopes {needs}" if needs else line)
        choices.append(item("; and ".join(parts) or "None is needed."))
    yield from ("## Authentication", "Any one of these:" * (len(choices) > 1), "\n".join(choices))


def _schema_of(media: Node) -> object:
    return media.get("itemSchema") or media.get("schema")


class _Exchange:
    """An operation's request and responses. `marks` start their headings, as in "##"."""

    def __init__(
        self, api: Description, operation: Operation, schemas: SchemaWriter, marks: str
    ) -> None:
        self._api = api
        self._operation = operation
        self._schemas = schemas
        self._marks = marks
        self._examples: set[str] = set()

    def blocks(self, *, with_curl: bool) -> Iterator[str]:
        """A webhook or a callback, which the API itself sends, gets no curl example."""
        api, marks, parameters = self._api, self._marks, self._parameters()
        body = api.get(self._operation.node.get("requestBody"))
        for place in dict.fromkeys((*_PLACES, *(place for place, _ in parameters))):
            here = {name: one for (at, name), one in parameters.items() if at == place and name}
            if here and place == "body":
                body = self._with_content(next(iter(here.values())), "consumes")
            elif here:
                yield f"{marks} {_PLACES.get(place, 'Other')} parameters"
                yield "\n".join(self._schemas.parameter(*pair) for pair in here.items())
        if body:
            yield f"{marks} Request body"
            yield "Required." * (body.get("required") is True)
            yield from self._message(body)
        if with_curl:
            command = curl_command(api, self._operation, list(parameters.values()), body)
            yield from (f"{marks} Example request", code_block(command, "sh"))
        yield from self._responses()

    def _parameters(self) -> dict[tuple[str, str], Node]:
        """By place and name. The operation's own replace those of its path."""
        owners = self._operation.path_item, self._operation.node
        listed = (self._api.get(one) for by in owners for one in as_list(by.get("parameters")))
        placed = (one | {"in": as_text(one.get("in")).strip().lower()} for one in listed)
        return {
            (one["in"], as_text(one.get("name"))): one for one in placed if not is_internal(one)
        }

    def _responses(self) -> Iterator[str]:
        api, marks = self._api, self._marks
        responses = api.get(self._operation.node.get("responses"))
        yield f"{marks} Responses" * bool(responses)
        for status, response in responses.items():
            if not as_text(status).startswith("x-"):
                yield f"{marks}# {words(status)}"
                yield from self._message(self._with_content(api.get(response), "produces"))

    def _with_content(self, message: Node, key: str) -> Node:
        """Converts a Swagger 2 body to OpenAPI 3's form."""
        if "content" in message or not ("schema" in message or "examples" in message):
            return message
        types = as_list(self._operation.node.get(key) or self._api.root.get(key)) or [""]
        examples = as_dict(message.get("examples"))
        content = {as_text(name): {"schema": message.get("schema")} for name in [*types, *examples]}
        for name, value in examples.items():
            content[as_text(name)]["example"] = value
        return message | {"content": content}

    def _message(self, message: Node) -> Iterator[str]:
        api = self._api
        yield words(message.get("summary"))
        yield prose(message.get("description"), len(self._marks) + 1)
        if headers := api.get(message.get("headers")).items():
            yield "Headers:"
            yield "\n".join(self._schemas.parameter(name, api.get(one)) for name, one in headers)
        content = [
            (as_text(name), api.get(one)) for name, one in api.get(message.get("content")).items()
        ]
        for _, alike in groupby(content, lambda pair: id(api.target(_schema_of(pair[1]))[0])):
            media = list(alike)
            types = ", ".join(code_span(name) for name, _ in media if name)
            yield types and f"Content type: {types}."
            yield "A stream, of which each item is:" * ("itemSchema" in media[0][1])
            yield self._schemas.body(_schema_of(media[0][1]))
            for name, one in media:
                yield from self._examples_of(one, name)

    def _examples_of(self, media: Node, media_type: str) -> Iterator[str]:
        schema = self._api.get(media.get("schema"))
        named = {name: self._api.get(one) for name, one in as_dict(media.get("examples")).items()}
        values = [one["example"] for one in (media, schema) if "example" in one]
        for value in () if named else (values or as_list(schema.get("examples")))[:1]:
            named["default"] = {"value": value}
        for name, one in named.items():
            value = value_of(one)
            shown = words(one.get("externalValue")) if value is None else example(value, media_type)
            if shown and shown not in self._examples:
                self._examples.add(shown)
                title = words(one.get("summary") or ("" if name == "default" else name))
                yield from (f"Example: {title}".strip(), prose(one.get("description"), 5), shown)
