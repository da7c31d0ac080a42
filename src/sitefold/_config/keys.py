"""The name of each setting, and the field of `Settings` that holds it."""

import difflib
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from typing import Any, NamedTuple

from sitefold._model.settings import Settings


class Key(NamedTuple):
    """A field of `Settings`, which is also a key of a config in facsim's layout."""

    section: str
    name: str

    def __str__(self) -> str:
        return f"{self.section}.{self.name}"


class Given(NamedTuple):
    """A value as it was typed."""

    key: Key
    value: object
    label: str
    """How an error names it, such as "--limit" or "sitefold.yaml line 2: limit"."""


TYPES: dict[Key, Any] = {
    Key(section.name, key.name): key.type
    for section in fields(Settings)
    for key in fields(getattr(Settings, section.name))
}
SECTIONS = tuple(section.name for section in fields(Settings))

_RENAMED = {
    Key("source", "base_url"): "source_url",
    Key("cache", "base_url"): "base_url",
    Key("crawl", "max_pages"): "limit",
    Key("crawl", "include_patterns"): "include",
    Key("crawl", "exclude_patterns"): "exclude",
    Key("crawl", "follow_only_patterns"): "follow_only",
    Key("crawl", "keep_patterns"): "keep",
    Key("crawl", "ignored_parameters"): "ignore_parameter",
    Key("crawl", "request_delay_seconds"): "delay",
    Key("crawl", "timeout_seconds"): "timeout",
    Key("crawl", "headers"): "header",
    Key("extract", "content_selectors"): "select",
    Key("extract", "strip_selectors"): "strip",
    Key("outline", "summary"): "outline_summary",
    Key("enrich", "enabled"): "enrich",
    Key("enrich", "provider"): "llm_provider",
    Key("enrich", "model"): "llm_name",
    Key("enrich", "summary"): "enrich_summary",
    Key("enrich", "concurrency"): "enrich_concurrency",
    Key("output", "dir"): "output",
}
NAMES = {_RENAMED.get(key, key.name): key for key in TYPES}
"""Each setting by its one name: as a flag, keyword argument, variable and config key."""

_uses = Counter(key.name for key in TYPES)
SPELLINGS = {
    **{f"{key.section}_{key.name}": key for key in TYPES},
    **{key.name: key for key in TYPES if _uses[key.name] == 1},
    **NAMES,
}
"""The names, and the spellings that follow from facsim's sections, such as `crawl_max_pages`."""


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def plain_name(typed: str) -> str:
    return "_".join(typed.lower().replace("-", " ").replace("_", " ").split())


def nearest(name: str, choices: Iterable[str], likeness: float = 0.0) -> str | None:
    return next(iter(difflib.get_close_matches(name, list(choices), 1, likeness)), None)
