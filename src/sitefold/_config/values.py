"""Converts and validates the value of a setting."""

import json
import math
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from sitefold._config.keys import TYPES, Given, Key, plain_name
from sitefold._config.other_tools import LANGCHAIN_PROVIDERS
from sitefold._model.errors import UsageError
from sitefold._model.settings import SectionRule
from sitefold._model.urls import normalise_url, with_scheme

_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
# An empty value means that the shell split the header, and its secret would pass for a source.
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*([!-~][\t -~]*)", re.ASCII)
_PROVIDERS = ("anthropic", "openai", "gemini", "ollama")
_HEADERS = Key("crawl", "headers")
_SECTIONS = Key("outline", "sections")


class _WrongValueError(Exception):
    """Its message continues a sentence that starts with the setting's name."""


def checked(given: Given) -> object:
    """The value for the setting. An error never repeats a URL or a header: they hold secrets."""
    try:
        return _convert(given.key, given.value)
    except _WrongValueError as error:
        raise UsageError(f"{given.label} {error}.") from None


def _convert(key: Key, value: object) -> object:
    if key == _SECTIONS:
        return tuple(map(_section_rule, _items(value)))
    if key == _HEADERS:
        return tuple(_header(line) for item in _items(value) for line in _header_lines(item))
    clean = _CLEANERS.get(str(key), str)
    kind = inspect.type_info(TYPES[key])
    if isinstance(kind, inspect.VarTupleType):
        return tuple(clean(_text(item)) for item in _items(value))
    if isinstance(kind, inspect.UnionType):
        kind = kind.types[0]
    text = clean(_text(value))
    try:
        return msgspec.convert(_parse(text, kind), TYPES[key])
    except (ValueError, KeyError):
        raise _WrongValueError(f"must be {_describe(kind)}, not {text[:40]!r}") from None


def _parse(text: str, kind: inspect.Type) -> object:
    match kind:
        case inspect.BoolType():
            return _TRUTH[text.lower()]
        case inspect.IntType():
            return int(text)
        case inspect.FloatType():
            return number if math.isfinite(number := float(text)) else None
        case inspect.LiteralType(values=choices):
            return {plain_name(str(choice)): choice for choice in choices}[plain_name(text)]
    return text


def _describe(kind: inspect.Type) -> str:
    match kind:
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType(ge=least):
            return f"a whole number, {least} or more"
        case inspect.FloatType(gt=None):
            return "a number of seconds, 0 or more"
        case inspect.FloatType():
            return "a number of seconds above 0"
        case inspect.LiteralType(values=choices):
            return f"one of {', '.join(str(one) for one in choices if one != 'bs4')}"
    return "a plain file name that ends in .md"


def _text(value: object) -> str:
    if not isinstance(value, str | int | float | os.PathLike):
        raise _WrongValueError(
            "has a list or mapping where one value belongs. "
            "Put text that holds brackets or a colon in single quotes"
        )
    return str(value).strip()


def _items(value: object) -> list[object]:
    """A variable is text, so it gives a list as a JSON array or as one item a line."""
    if isinstance(value, str):
        value = _json_array(value) or value.splitlines()
    items = value if isinstance(value, list | tuple) else [value]
    return [item for item in items if is_given(item)]


def _json_array(text: str) -> Any:
    # "[role=main]" is a selector and "[0-9]" a pattern, so an array must open with a quote.
    if not re.match(r'\s*\[\s*["{]', text):
        return None
    try:
        return json.loads(text)
    except ValueError:
        raise _WrongValueError("starts like a JSON array but is not one") from None


def is_given(value: object) -> bool:
    if isinstance(value, str):
        return bool(value.strip())
    return bool(value) if isinstance(value, list | tuple | Mapping) else value is not None


def _section_rule(item: object) -> SectionRule:
    if isinstance(item, SectionRule):
        item = vars(item)
    parts = {plain_name(k): v for k, v in item.items()} if isinstance(item, Mapping) else {}
    if parts.keys() != {"title", "match"} or not all(map(is_given, parts.values())):
        found = f" (one has {', '.join(parts)})" if parts else ""
        raise _WrongValueError(f"must be a list whose items each have a title and a match{found}")
    patterns = tuple(_pattern(_text(pattern)) for pattern in _items(parts["match"]))
    return SectionRule(title=_text(parts["title"]), match=patterns)


def _header_lines(item: object) -> list[str]:
    # YAML reads an unquoted `- Name: value` as a mapping.
    if isinstance(item, Mapping):
        return [f"{name}: {_text(value or '')}" for name, value in item.items()]
    return [_text(item)]


def _header(line: str) -> str:
    if match := _HEADER.fullmatch(line):
        return f"{match[1]}: {match[2]}"
    raise _WrongValueError('must be "Name: value", in quotes and on one line of printable ASCII')


def _user_agent(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise _WrongValueError("must be one line of printable ASCII")
    return text


def _pattern(text: str) -> str:
    if "\b" in text:
        raise _WrongValueError("has a \\b that became a backspace. Put it in single quotes")
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        glob = ". For any characters write .* and not *" if text.startswith("*") else ""
        raise _WrongValueError(
            f"has {text[:80]!r}, which is not a regular expression: {error}{glob}"
        ) from None
    return text


def _site_url(text: str) -> str:
    """Keeps a user name and password, which a crawl sends to that origin."""
    url = with_scheme(text)
    if text.startswith("/") or normalise_url(url) is None:
        raise _WrongValueError("must be a web address like https://docs.example.com/")
    return url


def _mirror_url(text: str) -> str:
    """Drops a user name and password: this URL is published."""
    url = str(normalise_url(_site_url(text)))
    if "?" in url:
        raise _WrongValueError("must be the address of a folder, without a query")
    return url.rstrip("/")


def _path_or_url(text: str) -> str:
    return _site_url(text) if "://" in text.partition("?")[0] else text


def _proxy_url(text: str) -> str:
    url = text if "://" in text else f"http://{text}"
    if normalise_url(url) is None:
        raise _WrongValueError("must be an HTTP proxy's address, like http://proxy.example:3128")
    return url


def _local_path(text: str) -> str:
    if "\0" in text:
        raise _WrongValueError("must be a path. Put one with backslashes in single quotes")
    return str(Path.home()) + text[1:] if text.startswith(("~/", "~\\")) else text


def _provider(text: str) -> str:
    name = LANGCHAIN_PROVIDERS.get(plain_name(text), plain_name(text))
    if name not in _PROVIDERS:
        raise _WrongValueError(
            f"must be one of {', '.join(_PROVIDERS)}, not {text[:20]!r}. "
            "For a service with an OpenAI-compatible API, choose openai and set OPENAI_BASE_URL"
        )
    return name


_CLEANERS: dict[str, Callable[[str], str]] = {
    "source.base_url": _site_url,
    "source.seeds": _path_or_url,
    "source.sitemap_path": _path_or_url,
    "cache.base_url": _mirror_url,
    "cache.logo": _local_path,
    "crawl.include_patterns": _pattern,
    "crawl.exclude_patterns": _pattern,
    "crawl.follow_only_patterns": _pattern,
    "crawl.keep_patterns": _pattern,
    "crawl.blacklist_file": _local_path,
    "crawl.user_agent": _user_agent,
    "crawl.proxy": _proxy_url,
    "crawl.browser_path": _local_path,
    "enrich.provider": _provider,
    "enrich.cache_dir": _local_path,
    "output.dir": _local_path,
    "output.state_dir": _local_path,
}
