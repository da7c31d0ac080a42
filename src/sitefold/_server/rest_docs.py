"""The REST server's documentation page. FastAPI's own pages load their scripts from a CDN."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import jinja2


def docs_page(openapi: dict[str, Any]) -> str:
    source = files(__package__).joinpath("rest_docs.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    schemas = openapi["components"]["schemas"]
    return template.render(
        info=openapi["info"],
        paths=openapi["paths"],
        schemas=schemas,
        example=lambda name: dict(_examples(schemas[name])),
    )


def _examples(schema: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name in schema["required"]:
        yield name, schema["properties"][name]["examples"][0]
