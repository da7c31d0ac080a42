"""Write docs/commands.md and docs/settings.md from the code: python tools/reference.py"""

import ast
import dataclasses
import inspect
import json
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path

from sitefold._cli.app import COMMANDS, app
from sitefold._model.settings import Settings

DOCS = Path(__file__).parent.parent / "docs"
GENERATED = "<!-- Generated from the code by tools/reference.py. -->"
# What all of these commands take is listed once, under that title.
SHARED = {
    "Request flags": ("fetch", "inspect", "build", "llms-txt", "add"),
    "Crawl flags": ("build", "llms-txt", "add"),
    "Page flags": ("fetch", "inspect"),
}


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|").replace("<", r"\<")


def argument_rows(command: str) -> Iterator[str]:
    arguments = app[command].assemble_argument_collection(
        default_parameter=app.default_parameter, parse_docstring=True
    )
    for argument in arguments:
        if argument.show:
            names = ", ".join(f"`{name}`" for name in argument.names)
            meaning = argument.parameter.help or ""
            if choices := argument.get_choices():
                meaning += f" One of: {', '.join(choices)}."
            yield f"| {names} | {cell(meaning)} |"


def table(heading: str, text: str, rows: Iterable[str]) -> tuple[str, ...]:
    return ("", f"## {heading}", "", text, "", "| Argument | Meaning |", "|---|---|", *rows)


def command_lines() -> Iterator[str]:
    rows = {command: list(argument_rows(command)) for command in COMMANDS}
    shared: dict[str, list[str]] = {}
    for title, commands in SHARED.items():
        listed = list(chain(*shared.values()))
        shared[title] = [
            row
            for row in rows[commands[0]]
            if row not in listed and all(row in rows[command] for command in commands)
        ]
    yield from ("# Commands", "", GENERATED, "")
    yield "Results go to stdout; progress and notices go to stderr. `scrape` is `fetch`."
    for command, summary in COMMANDS.items():
        titles = [title for title, commands in SHARED.items() if command in commands]
        links = [f"[{title.lower()}](#{title.lower().replace(' ', '-')})" for title in titles]
        elsewhere = [row for title in titles for row in shared[title]]
        text = f"{summary} Also takes the {' and '.join(links)}." if links else summary
        yield from table(command, text, (row for row in rows[command] if row not in elsewhere))
    for title, commands in SHARED.items():
        yield from table(title, f"For {', '.join(f'`{c}`' for c in commands)}.", shared[title])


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
