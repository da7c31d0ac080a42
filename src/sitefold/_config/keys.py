"""The keys of the settings, and the names by which flags and variables know them."""

import difflib
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from typing import Any, NamedTuple

from sitefold._model.settings import Settings


class Key(NamedTuple):
    section: str
    name: str

    def __str__(self) -> str:
        return f"{self.section}.{self.name}"


class Given(NamedTuple):
    """A value as it was typed, and the place to name if it is wrong."""

    key: Key
    value: object
    place: str


TYPES: dict[Key, Any] = {
    Key(section.name, key.name): key.type
    for section in fields(Settings)
    for key in fields(getattr(Settings, section.name))
}
SECTIONS = tuple(section.name for section in fields(Settings))

FLAGS = {
    "output": Key("output", "dir"),
    "limit": Key("crawl", "max_pages"),
    "include": Key("crawl", "include_patterns"),
    "exclude": Key("crawl", "exclude_patterns"),
    "follow_only": Key("crawl", "follow_only_patterns"),
    "keep": Key("crawl", "keep_patterns"),
    "ignore_parameter": Key("crawl", "ignored_parameters"),
    "delay": Key("crawl", "request_delay_seconds"),
    "concurrency": Key("crawl", "concurrency"),
    "timeout": Key("crawl", "timeout_seconds"),
    "header": Key("crawl", "headers"),
    "base_url": Key("cache", "base_url"),
    "source_url": Key("source", "base_url"),
    "enrich": Key("enrich", "enabled"),
    "llm_provider": Key("enrich", "provider"),
    "llm_name": Key("enrich", "model"),
}
"""Flags whose name is not simply that of their key."""

_uses = Counter(key.name for key in TYPES)
NAMES = {
    **{f"{key.section}_{key.name}": key for key in TYPES},
    **{key.name: key for key in TYPES if _uses[key.name] == 1},
    **FLAGS,
}
"""Every name of a key as a keyword argument or, in capitals after SITEFOLD_, as a variable."""


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def plain_name(typed: str) -> str:
    return "_".join(typed.lower().replace("-", " ").replace("_", " ").split())


def nearest(name: str, choices: Iterable[str], likeness: float = 0.0) -> str | None:
    return next(iter(difflib.get_close_matches(name, list(choices), 1, likeness)), None)
