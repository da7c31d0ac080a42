"""Write docs/commands.md and docs/settings.md from the code: python tools/reference.py"""

import ast
import dataclasses
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from sitefold._cli.app import COMMANDS, app
from sitefold._model.settings import Settings

DOCS = Path(__file__).parent.parent / "docs"
GENERATED = "<!-- Generated from the code by tools/reference.py. -->"


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|").replace("<", r"\<")


def command_lines() -> Iterator[str]:
    yield from ("# Commands", "", GENERATED, "")
    yield "Results go to stdout; progress and notices go to stderr. `scrape` is `fetch`."
    for name, summary in COMMANDS.items():
        yield from ("", f"## {name}", "", summary, "", "| Argument | Meaning |", "|---|---|")
        arguments = app[name].assemble_argument_collection(
            default_parameter=app.default_parameter, parse_docstring=True
        )
        for argument in arguments:
            if not argument.show:
                continue
            names = ", ".join(f"`{name}`" for name in argument.names)
            meaning = argument.parameter.help or ""
            if choices := argument.get_choices():
                meaning += f" One of: {', '.join(choices)}."
            yield f"| {names} | {cell(meaning)} |"


def key_docs(section: type) -> dict[str, str]:
    [definition] = ast.parse(inspect.getsource(section)).body
    return {
        key.target.id: doc.value.value
        for key, doc in pairwise(definition.body)
        if isinstance(key, ast.AnnAssign) and isinstance(doc, ast.Expr)
    }


def setting_lines() -> Iterator[str]:
    yield from ("# Settings", "", GENERATED, "")
    yield "The keys of `sitefold.yaml`. [Configuration](configuration.md) says how to set them."
    for section in dataclasses.fields(Settings):
        yield from ("", f"## {section.name}", "", "| Key | Default | Meaning |", "|---|---|---|")
        docs = key_docs(section.type)
        for key, default in vars(section.default).items():
            shown = "" if default in ("", (), None) else f"`{json.dumps(default)}`"
            yield f"| `{key}` | {shown} | {cell(docs[key])} |"


def pages() -> dict[Path, str]:
    return {
        DOCS / "commands.md": "\n".join(command_lines()) + "\n",
        DOCS / "settings.md": "\n".join(setting_lines()) + "\n",
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
