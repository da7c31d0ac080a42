"""An operation's example request, as a curl command."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any
from urllib.parse import quote, urljoin

from sitefold._extract.kinds.openapi.description import Description, Node, Operation
from sitefold._extract.kinds.openapi.samples import FILE, Sampler
from sitefold._extract.kinds.openapi.wording import as_json
from sitefold._formats.data import as_dict, as_list, as_text
from sitefold._model.urls import FOLDER_URL

_UNKNOWN_HOST = "https://HOST/"
_METHOD_FLAGS = {"get": "", "head": "--head "}
_MOST_FIELDS = 100
_MOST_ITEMS = 20
_VARIABLE = re.compile(r"\{([^{}]*)\}")
_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|", "ssv": " ", "tsv": "\t", "pipes": "|"}
_FORM = "application/x-www-form-urlencoded"

Pair = tuple[str, str]


def curl_command(api: Description, operation: Operation, parameters: list[Node], body: Node) -> str:
    """With the required parameters and fields, and a placeholder for each key."""
    sampler = Sampler(api)
    sent = _sent(api, operation, parameters, sampler)
    method = _METHOD_FLAGS.get(operation.method, f"-X {shlex.quote(operation.method.upper())} ")
    url = _url(_server(api, operation), operation.path, dict(sent["path"]), sent["query"])
    options = [("-H", f"{name}: {value}") for name, value in sent["header"]]
    options += (("-b", f"{name}={value}") for name, value in sent["cookie"])
    consumes = as_list(operation.node.get("consumes") or api.root.get("consumes"))
    options += _form(sent["formdata"], is_multipart="multipart/form-data" in consumes)
    options += _body(api, body, sampler)
    lines = (f"{flag} {shlex.quote(value)}" for flag, value in options)
    return " \\\n  ".join((f"curl {method}{shlex.quote(url)}", *lines))


def _sent(
    api: Description, operation: Operation, parameters: list[Node], sampler: Sampler
) -> dict[str, list[Pair]]:
    """The names and values to send, by their place: "path", "query", "header" and so on."""
    sent = defaultdict(list)
    for one in parameters:
        place = as_text(one.get("in"))
        if place == "path":
            sent[place].append(_path_value(one, sampler))
        elif one.get("required") is True:
            sent["query" if place == "querystring" else place] += _pairs(api, one, sampler)
    for place, pair in _credentials(api, operation):
        sent[place].append(pair)
    return sent


def explodes(api: Description, parameter: Node) -> bool:
    """Whether each item of an array is a parameter of its own."""
    if "swagger" in api.root:
        return parameter.get("collectionFormat") == "multi"
    usual_style = "form" if parameter.get("in") in ("query", "cookie", "querystring") else "simple"
    is_form = parameter.get("style", usual_style) in ("form", "cookie")
    return parameter.get("explode", is_form) is True and usual_style == "form"


def separator(parameter: Node) -> str:
    return _SEPARATORS.get(
        as_text(parameter.get("style") or parameter.get("collectionFormat")), ","
    )


def _pairs(api: Description, parameter: Node, sampler: Sampler) -> list[Pair]:
    name, content = as_text(parameter.get("name")), as_dict(parameter.get("content"))
    value = sampler.of(api.get(next(iter(content.values()), parameter)))
    if content and parameter.get("in") != "querystring":
        return [(name, _text(value))]
    return _styled(api, name, value, parameter)


def _styled(api: Description, name: str, value: Any, parameter: Node) -> list[Pair]:
    if parameter.get("style") == "deepObject" and isinstance(value, dict | list):
        keyed = (value or {"KEY": "VALUE"}) if isinstance(value, dict) else {"": value}
        return [(f"{name}[{key}]", one) for key, one in _fields(keyed)]
    if explodes(api, parameter):
        return _fields(value if isinstance(value, dict) else {name: value})
    return [(name, _joined(value, separator(parameter)))]


def _path_value(parameter: Node, sampler: Sampler) -> Pair:
    name, value = as_text(parameter.get("name")), sampler.of(parameter)
    start = {"label": ".", "matrix": f";{quote(name)}="}.get(as_text(parameter.get("style")), "")
    if parameter.get("explode") is not True or not isinstance(value, list | dict):
        return name, start + quote(_joined(value, ","), ",")
    if isinstance(value, dict):
        start, items = start[:1], [f"{quote(key)}={quote(one, '')}" for key, one in _fields(value)]
    else:
        items = [quote(_text(one), "") for one in value[:_MOST_ITEMS]]
    return name, start + (start or ",").join(items)


def _joined(value: Any, mark: str) -> str:
    if isinstance(value, dict):
        value = list(chain.from_iterable(value.items()))
    return mark.join(map(_text, value[:_MOST_ITEMS] if isinstance(value, list) else [value]))


def _fields(values: Node) -> list[Pair]:
    return [
        (as_text(name), _text(item))
        for name, value in islice(values.items(), _MOST_FIELDS)
        for item in (value[:_MOST_ITEMS] if isinstance(value, list) else [value])
    ]


def _text(value: Any) -> str:
    return as_text(value) if isinstance(value, str) else as_json(value).strip('"')


def _credentials(api: Description, operation: Operation) -> Iterator[tuple[str, Pair]]:
    choices = as_list(operation.node.get("security", api.root.get("security")))
    for name in as_dict(choices[0] if choices else None):
        scheme = api.get(api.security_schemes().get(name))
        kind = as_text(scheme.get("scheme") or scheme.get("type")).lower()
        if kind == "apikey":
            yield as_text(scheme.get("in")), (as_text(scheme.get("name")), "API_KEY")
        elif kind == "basic":
            yield "header", ("Authorization", "Basic BASE64_OF_USER_AND_PASSWORD")
        elif kind != "mutualtls":
            word = kind.title() if scheme.get("type") == "http" else "Bearer"
            yield "header", ("Authorization", f"{word} TOKEN")


def _server(api: Description, operation: Operation) -> str:
    server = next(iter(api.servers_of(operation)), {})
    variables = as_dict(server.get("variables"))
    url = _VARIABLE.sub(
        lambda name: as_text(as_dict(variables.get(name[1])).get("default")) or name[1].upper(),
        as_text(server.get("url")) or api.swagger_server() or "/",
    )
    if re.match(r"\w+://", url):
        return url
    is_served = api.url.startswith("http") and not api.url.startswith(FOLDER_URL)
    return urljoin(api.url if is_served else _UNKNOWN_HOST, quote(url))


def _url(server: str, path: str, values: dict[str, str], query: list[Pair]) -> str:
    path = _VARIABLE.sub(lambda name: values.get(name[1], quote(name[1].upper())), path)
    pairs = "&".join(f"{quote(name)}={quote(value, ',')}" for name, value in query)
    mark = "&" if "?" in path else "?"
    return server.rstrip("/") + path.partition("#")[0] + (pairs and mark + pairs)


def _form(fields: Iterable[Pair], *, is_multipart: bool) -> list[Pair]:
    # After -F, curl would read the file that a description's example names.
    flag = "--form-string" if is_multipart else "--data-urlencode"
    return [("-F" if value == FILE else flag, f"{name}={value}") for name, value in fields]


def _body(api: Description, body: Node, sampler: Sampler) -> list[Pair]:
    content = {as_text(name): one for name, one in api.get(body.get("content")).items()}
    if not content:
        return []
    media_type = next((name for name in content if "json" in name), next(iter(content)))
    value = sampler.of(api.get(content[media_type]))
    is_multipart = media_type.startswith("multipart/form-data")
    if isinstance(value, dict) and (is_multipart or media_type.startswith(_FORM)):
        encodings = as_dict(api.get(content[media_type]).get("encoding"))
        return _form(_form_fields(api, value, encodings), is_multipart=is_multipart)
    return _raw_body(value, "application/json" if media_type in ("", "*/*") else media_type)


def _form_fields(api: Description, values: Node, encodings: Node) -> Iterator[Pair]:
    for name, value in islice(values.items(), _MOST_FIELDS):
        how = as_dict(encodings.get(name)) | {"in": "query"}
        is_styled = "style" in how or "explode" in how
        yield from _styled(api, as_text(name), value, how) if is_styled else _fields({name: value})


def _raw_body(value: object, media_type: str) -> list[Pair]:
    if "json" in media_type and not (isinstance(value, str) and value.lstrip()[:1] in "[{"):
        data = ("-d", as_json(value, indent=2 if media_type.endswith("json") else None))
    elif isinstance(value, str) and value != FILE:
        data = ("--data-raw", as_text(value))
    else:
        data = ("--data-binary", FILE)
    return [("-H", f"Content-Type: {media_type}"), data]
