"""Cloudflare's Content-Signal and the IETF's Content-Usage, read into one vocabulary."""

import re
from collections.abc import Iterable, Mapping

USAGE_FIELDS = ("content-signal", "content-usage")

_PREFERENCE = re.compile(r'(?<![^\s,])([a-z][a-z0-9_-]{0,39}) ?= ?"?([a-z0-9_-]{1,40})')
_KEYS = {"train-ai": "ai-train", "ai-use": "ai-input"}
_VALUES = {"y": "yes", "n": "no"}
# Cloudflare's `use` allows keeping nothing, then excerpts that link back, then the whole text.
_STRICTNESS = {"no": 3, "immediate": 2, "reference": 1}


def parse_signals(text: str) -> dict[str, str]:
    """From "search=yes, train-ai=n" to {"ai-train": "no", "search": "yes"}."""
    return strictest(
        (_KEYS.get(key, key), _VALUES.get(value, value))
        for key, value in _PREFERENCE.findall(text.lower())
    )


def header_signals(headers: Mapping[str, str]) -> dict[str, str]:
    stated = [headers[name] for name in USAGE_FIELDS if name in headers]
    return parse_signals(",".join(stated)) if stated else {}


def strictest(preferences: Iterable[tuple[str, str]]) -> dict[str, str]:
    """One value a key, sorted by key. In a conflict, the one that allows least wins."""
    merged: dict[str, str] = {}
    for key, value in preferences:
        if _STRICTNESS.get(value, 0) >= _STRICTNESS.get(merged.get(key, ""), 0):
            merged[key] = value
    return dict(sorted(merged.items()))
