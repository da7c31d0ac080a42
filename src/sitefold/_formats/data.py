"""Untrusted JSON or YAML, as plain values."""

import json
import re
from typing import Any, ClassVar

import yaml

MAX_NESTING = 200

_SCALARS = {
    "null": "null|Null|NULL|~|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": r"-?(?:0|[1-9]\d{0,30})",
    "float": r"-?\d+\.\d*[1-9]|-?\d+\.0",
    "merge": "<<",
}


class _Loader(yaml.CSafeLoader):
    """YAML 1.2, in which "no" and "2024-01-01" are text. A tag such as !ENV gives nothing."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{p})$")) for tag, p in _SCALARS.items()]
    }

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        # Merges of merges would otherwise double the keys at each step.
        super().flatten_mapping(node)
        node.value = list({str(key.value): (key, value) for key, value in node.value}.values())


_Loader.add_multi_constructor("", lambda loader, tag, node: None)


def load_data(text: str) -> Any:
    """Raises ValueError with one line that says what is wrong, and where."""
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError:
            _check_nesting(text)
            return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        problem, mark = getattr(error, "problem", error), getattr(error, "problem_mark", None)
        raise ValueError(f"{problem}{f' on line {mark.line + 1}' if mark else ''}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _check_nesting(text: str) -> None:
    """The C parser recurses without a limit."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise RecursionError


def as_dict(value: object) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str:
    text = str(value) if isinstance(value, str | int | float) else ""
    # JSON can spell half of a surrogate pair, which no file can hold.
    return text if text.isascii() else text.encode(errors="ignore").decode()


def sort_key(text: str) -> str:
    """Puts "9" before "10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), text)


def with_unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
