"""The REST server's documentation page. FastAPI's own pages load their scripts from a CDN."""

from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2

Schema = dict[str, Any]


class _Field(NamedTuple):
    name: str
    type: str
    is_required: bool
    schema: Schema


def docs_page(openapi: Schema, aliases: Mapping[str, str], base_url: str) -> str:
    """`aliases` maps a path prefix, such as /api/scrape, to the one that it repeats."""
    source = files(__package__).joinpath("rest_docs.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    schemas, paths = openapi["components"]["schemas"], openapi["paths"]
    other_names = {
        main + path.removeprefix(alias): path
        for alias, main in aliases.items()
        for path in paths
        if path.startswith(alias)
    }
    return template.render(
        info=openapi["info"],
        base_url=base_url,
        has_token="securitySchemes" in openapi["components"],
        paths={path: paths[path] for path in paths if path not in other_names.values()},
        other_names=other_names,
        fields=lambda content: _fields(_body(content, schemas), schemas),
        example=lambda content: _example(_body(content, schemas)),
    )


def _body(content: Schema, schemas: Schema) -> Schema:
    return _resolved(next(iter(content.values()))["schema"], schemas)


def _resolved(schema: Schema, schemas: Schema) -> Schema:
    return schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _fields(schema: Schema, schemas: Schema, prefix: str = "") -> Iterator[_Field]:
    """With those of the objects inside, each under its whole name, as in results[].url."""
    for name, field in schema.get("properties", {}).items():
        types = (_resolved(one, schemas)["type"] for one in field.get("anyOf", [field]))
        yield _Field(prefix + name, " or ".join(types), name in schema.get("required", ()), field)
        inner = _resolved(field.get("items", field), schemas)
        yield from _fields(inner, schemas, f"{prefix}{name}{'[]' if 'items' in field else ''}.")


def _example(schema: Schema) -> dict[str, Any]:
    return {name: schema["properties"][name]["examples"][0] for name in schema["required"]}
