"""A short string that a schema's `pattern` accepts. The pattern is parsed, and never run."""

import re
import warnings
from re import _parser  # type: ignore[attr-defined]
from string import ascii_letters, digits, punctuation
from typing import Any

_LONGEST = 200
_CHARACTERS = f"{ascii_letters}{digits}{punctuation} "
_CLASSES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}


def matching(pattern: str, shortest: int, nth: int) -> str:
    """Empty if the pattern needs more than a walk, as a lookahead does. Each `nth` differs."""
    try:
        with warnings.catch_warnings(action="ignore"):
            parts = _parser.parse(pattern)
        return _Walk(max(shortest, 1) - parts.getwidth()[0], nth).text(parts)
    except (re.error, ValueError, RecursionError, OverflowError):
        return ""


class _Walk:
    def __init__(self, spare: int, nth: int) -> None:
        self._spare, self._nth = spare, nth
        """`spare` is how many characters to add to the shortest match."""

    def text(self, parts: Any) -> str:
        return "".join(self._part(kind.name, value) for kind, value in parts)

    def _part(self, kind: str, value: Any) -> str:
        if kind == "LITERAL":
            return chr(value)
        if kind in ("ANY", "NOT_LITERAL", "IN"):
            allowed = [one for one in _CHARACTERS if _allows(kind, value, one)]
            return allowed[self._nth % len(allowed)] if allowed else self._first_of(value)
        if kind == "BRANCH":
            return self.text(value[1][self._nth % len(value[1])])
        if kind.endswith("REPEAT"):
            return self._repeated(*value)
        if kind in ("SUBPATTERN", "AT"):
            return "" if kind == "AT" else self.text(value[-1])
        raise ValueError(kind)

    def _repeated(self, least: int, most: int, parts: Any) -> str:
        width = parts.getwidth()[0] or 1
        more = max(min(most - least, -(-self._spare // width)), 0)
        self._spare -= more * width
        once = self.text(parts) if least + more else ""
        if len(once) * (least + more) > _LONGEST:
            raise ValueError(least)
        return once * (least + more)

    def _first_of(self, members: Any) -> str:
        """For a set without ASCII, such as [ぁ-ん]."""
        kind, value = members[0]
        return self._part("LITERAL", value[0]) if kind.name == "RANGE" else self.text(members[:1])


def _allows(kind: str, value: Any, character: str) -> bool:
    if kind == "IN":
        is_member = any(_allows(one.name, inner, character) for one, inner in value)
        return is_member != bool(value[0][0].name == "NEGATE")
    if kind == "CATEGORY":
        is_member = bool(re.match(_CLASSES[value.name.rpartition("_")[2]], character))
        return is_member != ("NOT" in value.name)
    if kind == "RANGE":
        return bool(value[0] <= ord(character) <= value[1])
    return kind != "NEGATE" and (value == ord(character)) == (kind == "LITERAL")
