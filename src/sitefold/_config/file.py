"""Settings from a YAML file, each with the line that it stands on.

Scalars are read as text and typed by their key, so `brand: No` and `site_name: 3.10` survive.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from sitefold._config.keys import NAMES, SECTIONS, SPELLINGS, Given, Key, nearest, plain_name
from sitefold._model.errors import UsageError
from sitefold._model.files import explained_if_unreadable

MAX_CHARACTERS = 1 << 20
_MAX_NESTING = 3
_ID_SELECTOR = re.compile(r"[:-]\s+#[A-Za-z_]")
_REMEDIES = {
    "unknown escape": "Put a regular expression or a Windows path in single quotes.",
    "'\\t'": "YAML takes spaces, not tabs.",
}


def file_values(path: Path) -> list[Given]:
    values: dict[Key, Given] = {}
    for given in _ConfigFile(path).values():
        if earlier := values.get(given.key):
            raise UsageError(f"{given.label} repeats {earlier.label}. Keep one of the two.")
        values[given.key] = given
    return list(values.values())


class _ConfigFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._text = _read(path)

    def values(self) -> Iterator[Given]:
        for name, label, node in self._entries(self._parse(), "the file"):
            # `output: dist` is a setting, and `output: {dir: dist}` is one of facsim's sections.
            if name in SECTIONS and (isinstance(node, MappingNode) or _is_empty(node)):
                yield from self._section(name, node)
            elif name in SPELLINGS:
                yield self._given(SPELLINGS[name], name, label, node)
            else:
                meant = nearest(name, SECTIONS if isinstance(node, MappingNode) else NAMES)
                raise self._error(label, f"{name} is not a setting. Did you mean {meant}?")

    def _section(self, section: str, body: Node) -> Iterator[Given]:
        keys = {name: key for name, key in NAMES.items() if key.section == section}
        keys |= {key.name: key for key in keys.values()}
        for name, label, node in self._entries(body, section):
            if name not in keys:
                raise self._error(label, f"{section}.{name} is not a setting. {_hint(name, keys)}")
            yield self._given(keys[name], f"{section}.{name}", label, node)

    def _given(self, key: Key, name: str, label: Node, node: Node) -> Given:
        return Given(key, self._value(node, key, depth=0), f"{self._place(label)}: {name}")

    def _parse(self) -> Node | None:
        try:
            root: Node | None = yaml.compose(self._text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            # PyYAML's own message quotes the line, which may hold a secret.
            raise UsageError(self._syntax_error(error)) from None
        except (yaml.YAMLError, RecursionError):
            raise UsageError(
                f"{self._path} has control characters or too deep nesting: "
                "it is not a config file in UTF-8."
            ) from None
        return root

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> str:
        marks = (mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark)
        lines = " to ".join(map(str, sorted(set(marks))))
        problem = re.sub(r"(alias|handle) '.*", r"\1", error.problem or "")
        remedy = next(
            (remedy for sign, remedy in _REMEDIES.items() if sign in problem),
            "Check the indentation, and put a value with special characters in single quotes.",
        )
        return f"{self._path} line {lines} is not valid YAML: {problem}. {remedy}"

    def _entries(self, node: Node | None, owner: str) -> Iterator[tuple[str, Node, Node]]:
        if node is None or _is_empty(node):
            return
        if not isinstance(node, MappingNode):
            raise self._error(node, f"{owner} must hold lines like `name: value`.")
        for label, value in node.value:
            yield plain_name(self._label(label)), label, value

    def _label(self, node: Node) -> str:
        if not isinstance(node, ScalarNode):
            raise self._error(node, "a key must be a plain word.")
        return str(node.value)

    def _value(self, node: Node, key: Key, depth: int) -> object:
        if _is_empty(node):
            if key.name.endswith("_selectors") and self._comment_follows(node):
                raise self._error(node, "# starts a comment. Put the selector in single quotes.")
            return None
        if isinstance(node, ScalarNode):
            return node.value
        if depth == _MAX_NESTING:
            raise self._error(node, "this value is nested too deeply.")
        if isinstance(node, SequenceNode):
            return [self._value(item, key, depth + 1) for item in node.value]
        return {self._label(name): self._value(item, key, depth + 1) for name, item in node.value}

    def _comment_follows(self, node: Node) -> bool:
        return bool(_ID_SELECTOR.match(self._text, node.start_mark.index - 1))

    def _place(self, node: Node) -> str:
        return f"{self._path} line {node.start_mark.line + 1}"

    def _error(self, node: Node, message: str) -> UsageError:
        return UsageError(f"{self._place(node)}: {message}")


def _read(path: Path) -> str:
    remedy = "Check the path, or write one with sitefold init."
    with (
        explained_if_unreadable(f"the config file {path}", remedy),
        path.open(encoding="utf-8-sig") as file,
    ):
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise UsageError(
            f"{path} is larger than {MAX_CHARACTERS >> 20} MiB: it is not a config file."
        )
    # YAML refuses what editors and web pages leave behind: trailing tabs, no-break spaces.
    return "\n".join(line.rstrip() for line in text.replace("\xa0", " ").split("\n"))


def _is_empty(node: Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def _hint(name: str, siblings: Iterable[str]) -> str:
    if name in SPELLINGS or name in SECTIONS:
        return f"Remove the indentation before {name}."
    return f"Did you mean {nearest(name, siblings)}?"
