"""The plain data in a JavaScript or TypeScript module. Nothing is run: code reads as None."""

import re
from collections.abc import Iterator
from typing import Any

_TOKEN = re.compile(
    r"""(?<=[(,:=\[])\s*+/(?![/*])(?:[^/\\\n]|\\.){1,500}+/
    | \s+ | //.* | /\*(?s:.*?)(?:\*/|\Z)
    | (?P<token>"(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? | `(?:[^`\\]|\\(?s:.))*+`?
        | \.\.\. | => | [\w$]++(?:\.[\w$]++)*+ | \S)""",
    re.VERBOSE,
)
_IMPORT = re.compile(r"""(?:\bfrom\s*|\brequire\(\s*)["'](\.[^"'\n]+)["']""")
_CONSTANTS = {"true": True, "false": False}
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_MOST_DEPTH = 60
_STEPS_A_TOKEN = 20


def relative_imports(script: str) -> list[str]:
    return _IMPORT.findall(script)


def exported(script: str, *imported: str) -> Any:
    """The default export. Names may also be defined in the `imported` modules."""
    module = _Module("\n;".join((script, *imported)))
    return module.value(module.definitions.get("default", len(module.tokens)))


def constants(script: str) -> dict[str, Any]:
    module = _Module(script)
    return {name: module.value(start) for name, start in module.definitions.items()}


class _Module:
    def __init__(self, script: str) -> None:
        self.tokens = [found["token"] for found in _TOKEN.finditer(script) if found["token"]]
        self._steps = _STEPS_A_TOKEN * len(self.tokens)
        self._ends: dict[int, int] = {}
        self.definitions: dict[str, int] = {}
        opened: list[int] = []
        for at, token in enumerate(self.tokens):
            if token in _OPENERS:
                opened.append(at)
            elif token in _CLOSERS and opened:
                self._ends[opened.pop()] = at
        for at in self._level(0):
            self._define(at)

    def _at(self, at: int) -> str:
        return self.tokens[at] if at < len(self.tokens) else ""

    def _level(self, at: int) -> Iterator[int]:
        """The positions from here to the closing bracket, less those within inner brackets."""
        while self._at(at) not in (*_CLOSERS, "") and self._steps > 0:
            self._steps -= 1
            yield at
            at = self._ends.get(at, at) + 1

    def _after(self, token: str, start: int) -> int:
        found = (at + 1 for at in self._level(start) if self._at(at) == token)
        return next(found, len(self.tokens))

    def _define(self, at: int) -> None:
        token, following = self._at(at), self._at(at + 1)
        if token in ("const", "let", "var"):
            self.definitions.setdefault(following, self._after("=", at))
        elif token == "function":
            self.definitions.setdefault(following, at)
        elif token == "module.exports" or (token, following) == ("export", "default"):
            self.definitions.setdefault("default", at + 2)

    def value(self, at: int, depth: int = 0) -> Any:
        token = self._at(at)
        self._steps -= 1
        if depth > _MOST_DEPTH or self._steps < 0 or not token:
            return None
        if token[0] in "\"'`":
            is_computed = "${" in token or self._at(at + 1) == "+"
            return None if is_computed else re.sub(r"\\(.)", r"\1", token[1:-1])
        if token == "[":
            return self._array(at, depth + 1)
        if token == "{":
            return self._object(at, depth + 1)
        if (source := self._source(at)) is not None:
            return self.value(source, depth + 1)
        return token if token[0].isdigit() else _CONSTANTS.get(token)

    def _source(self, at: int) -> int | None:
        """Where the value of a name, a function or a call such as `defineConfig({})` is written."""
        token = self._at(at)
        if token == "function":
            return self._after("return", self._after("{", at))
        if token == "(" and self._at(body := self._ends.get(at, at) + 1) == "=>":
            return self._after("return", body + 2) if self._at(body + 1) == "{" else body + 1
        if token in ("(", "async", "await", "..."):
            return at + 1
        if token in self.definitions:
            return self.definitions[token]
        return at + 2 if self._at(at + 1) == "(" else None

    def _members(self, at: int) -> list[int]:
        commas = (comma + 1 for comma in self._level(at + 1) if self._at(comma) == ",")
        return [start for start in (at + 1, *commas) if self._at(start) not in _CLOSERS]

    def _array(self, at: int, depth: int) -> list[Any]:
        items: list[Any] = []
        for start in self._members(at):
            item = self.value(start, depth)
            items += item if self._at(start) == "..." and isinstance(item, list) else [item]
        return items

    def _object(self, at: int, depth: int) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for start in self._members(at):
            key = self._at(start)
            value = self.value(start + 2 if self._at(start + 1) == ":" else start, depth)
            if key != "...":
                fields[key.strip("\"'")] = value
            elif isinstance(value, dict):
                fields |= value
        return fields
