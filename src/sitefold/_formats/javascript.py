"""The plain data in a JavaScript or TypeScript module. Nothing is run: code reads as None."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

_TOKEN = re.compile(
    r"""(?<=[(,:=\[])\s*+/(?![/*])(?:[^/\\\n]|\\.){1,500}+/
    | \s+ | //.* | /\*(?s:.*?)(?:\*/|\Z)
    | (?P<token>"(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? | `(?:[^`\\]|\\(?s:.))*+`?
        | \.\.\. | => | [!=]==? | [\w$]++(?:\.[\w$]++)*+ | \S)""",
    re.VERBOSE,
)
_IMPORT = re.compile(r"""(?:\bfrom\s*|\brequire\(\s*)["'](\.[^"'\n]+)["']""")
# A site is published from a production build.
_CONSTANTS = {"true": True, "false": False, "process.env.NODE_ENV": "production"}
_COMPARISONS = {"==": True, "===": True, "!=": False, "!==": False}
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_MOST_DEPTH = 60
_STEPS_A_TOKEN = 20
_LONGEST_VALUE = 20_000


def relative_imports(script: str) -> list[str]:
    return _IMPORT.findall(script)


def exported(script: str, *imported: str) -> Any:
    """The default export. Names may also be defined in the `imported` modules."""
    module = _Module("\n;".join((script, *imported)))
    return module.value(module.definitions.get("default", len(module.tokens)))


def constants(script: str) -> dict[str, Any]:
    module = _Module(script)
    return {name: module.value(start) for name, start in module.definitions.items()}


def joined(parts: Iterable[Any]) -> list[Any]:
    """The items of the parts that are lists, and the other parts themselves."""
    items = [one for part in parts for one in (part if isinstance(part, list) else [part])]
    return items if len(items) < _LONGEST_VALUE else [None]


def added(left: Any, right: Any) -> Any:
    if isinstance(left, str) and isinstance(right, str):
        return left + right if len(left + right) < _LONGEST_VALUE else None
    return joined((left, right)) if list in (type(left), type(right)) else None


class _Module:
    def __init__(self, script: str) -> None:
        self.tokens = [found["token"] for found in _TOKEN.finditer(script) if found["token"]]
        self._steps = _STEPS_A_TOKEN * len(self.tokens)
        self._ends: dict[int, int] = {}
        self.definitions: dict[str, int] = {}
        self._pushes: dict[str, list[int]] = {}
        opened: list[int] = []
        for at, token in enumerate(self.tokens):
            if token in _OPENERS:
                opened.append(at)
            elif token in _CLOSERS and opened:
                self._ends[opened.pop()] = at
            elif token.endswith((".push", ".unshift")):
                self._pushes.setdefault(token.rpartition(".")[0], []).append(at)
        self._certain = set(self._level(0))
        """The positions outside all blocks and conditions, whose code always runs."""
        for at in sorted(self._certain):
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
        elif token in ("if", "for", "else", "&", "|", "?", ":"):
            self._certain.discard(self._ends.get(at + 1, at) + 1)

    def value(self, at: int, depth: int = 0) -> Any:
        self._steps -= 1
        if depth > _MOST_DEPTH or self._steps < 0 or not self._at(at):
            return None
        value, after = self._condition(at, depth + 1)
        if self._at(after) == "+":
            return added(value, self.value(after + 1, depth + 1))
        if self._at(after) == "?":
            otherwise = self._after(":", after)
            is_known = isinstance(value, bool) and self._after("?", after + 1) >= otherwise
            return self.value(after + 1 if value else otherwise, depth + 1) if is_known else None
        while self._at(after) == "." and isinstance(value, list):
            is_concat = self._at(after + 1) == "concat"
            value = joined([value, *(self._array(after + 2, depth + 1) if is_concat else [None])])
            after = self._ends.get(after + 2, after + 1) + 1
        return None if self._at(after) == "." else value

    def _condition(self, at: int, depth: int) -> tuple[Any, int]:
        """An operand, `!a` or `a === "b"`, and the position after it."""
        is_negated = self._at(at) == "!"
        at += is_negated
        value, after = self._operand(at, depth), self._ends.get(at, at) + 1
        if (is_equal := _COMPARISONS.get(self._at(after))) is not None:
            other, after = self._operand(after + 1, depth), after + 2
            value = (value == other) == is_equal if type(value) is type(other) is str else None
        if isinstance(value, bool):
            return (None if self._at(after) in ("&", "|") else value != is_negated), after
        return (None if is_negated else value), after

    def _string(self, token: str, depth: int) -> Any:
        """A template such as `${folder}/**` is known if its names are."""
        text, *rest = re.split(r"\$\{([^{}]*)\}?", re.sub(r"\\(.)", r"\1", token[1:-1]))
        for name, more in zip(rest[::2], rest[1::2], strict=True):
            value = self.value(self.definitions.get(name, len(self.tokens)), depth)
            text = added(added(text, value if isinstance(value, str) else None), more)
        return text

    def _operand(self, at: int, depth: int) -> Any:
        token = self._at(at)
        if token.startswith(('"', "'", "`")):
            return self._string(token, depth)
        if token in ("[", "{"):
            return self._array(at, depth) if token == "[" else self._object(at, depth)
        name = token.removesuffix(".concat")
        if name in self.definitions:
            more = self._array(at + 1, depth) if name != token else []
            for push in self._pushes.get(name, ()):
                more += self._array(push + 1, depth) if push in self._certain else [None]
            value = self.value(self.definitions[name], depth)
            return joined([value, *more]) if more else value
        if (source := self._source(at)) is not None:
            return self.value(source, depth)
        return token if token[:1].isdigit() else _CONSTANTS.get(token)

    def _source(self, at: int) -> int | None:
        """Where the value of a function or a call such as `defineConfig({})` is written."""
        token = self._at(at)
        if token == "function":
            return self._after("return", self._after("{", at))
        if token == "(" and self._at(body := self._ends.get(at, at) + 1) == "=>":
            return self._after("return", body + 2) if self._at(body + 1) == "{" else body + 1
        if token in ("(", "async", "await", "..."):
            return at + 1
        # A call on a string, such as `glob("a/*")`, does not return that string.
        return at + 2 if self._at(at + 1) == "(" and self._at(at + 2)[:1] not in "\"'`" else None

    def _members(self, at: int) -> list[int]:
        commas = (comma + 1 for comma in self._level(at + 1) if self._at(comma) == ",")
        return [start for start in (at + 1, *commas) if self._at(start) not in _CLOSERS]

    def _array(self, at: int, depth: int) -> list[Any]:
        items = ((self._at(start), self.value(start, depth)) for start in self._members(at))
        return joined(item if first == "..." else [item] for first, item in items)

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
