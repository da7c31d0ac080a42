"""A short string that a schema's `pattern` accepts. The pattern as a whole is never run."""

import re
import warnings
from re import _compiler, _parser  # type: ignore[attr-defined]
from string import ascii_letters, digits, punctuation
from typing import Any

_LONGEST = 200


def matching(pattern: str, shortest: int, nth: int) -> str:
    """Empty for a pattern with a lookahead or the like. Each `nth` gives another string."""
    spare = max(shortest, 1)

    def text(parts: Any) -> str:
        return "".join(part(operation, value) for operation, value in parts)

    def part(operation: Any, value: Any) -> str:
        nonlocal spare
        match operation.name, value:
            case "LITERAL", code:
                return chr(code)
            case "ANY" | "NOT_LITERAL" | "IN", _:
                allowed = _characters(operation, value, pattern)
                return allowed[nth % len(allowed)]
            case "BRANCH", (_, branches):
                return text(branches[nth % len(branches)])
            case "MAX_REPEAT" | "MIN_REPEAT", (least, most, repeated):
                width = repeated.getwidth()[0] or 1
                more = max(min(most - least, -(-spare // width)), 0)
                spare -= more * width
                once = text(repeated) if least + more else ""
                if len(once) * (least + more) <= _LONGEST:
                    return once * int(least + more)
            case "SUBPATTERN" | "AT", _:
                return "" if operation.name == "AT" else text(value[-1])
        raise ValueError(operation)

    try:
        with warnings.catch_warnings(action="ignore"):
            parts = _parser.parse(pattern)
        # How many characters to add to the shortest match.
        spare -= parts.getwidth()[0]
        return text(parts)
    except (re.error, ValueError, RecursionError, ArithmeticError):
        return ""


def _characters(operation: Any, value: Any, pattern: str) -> list[str]:
    """Those that a class such as [a-f] allows. The pattern's own serve for one without ASCII."""
    allowed = _compiler.compile(_parser.SubPattern(_parser.State(), [(operation, value)]))
    return list(allowed.findall(f"{ascii_letters}{digits}{punctuation} {pattern[:_LONGEST]}"))
