"""Recognises pages such as Docsify's and Swagger UI's, whose text is in files that they load."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import filterfalse, islice
from typing import NamedTuple
from urllib.parse import parse_qs

from turbohtml import Element

from sitefold._extract.addresses import Addresses
from sitefold._extract.read.head import Head
from sitefold._extract.tree import attribute, parse_html
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url, origin_of
from sitefold._software.viewers import API_ATTRIBUTES, API_ELEMENTS, API_SCRIPTS

_API_VIEWER = re.compile(API_SCRIPTS, re.IGNORECASE)
_LIBRARY = re.compile(r"bundle|preset|standalone|\.min\.|jquery|polyfill|/swagger-ui\.js")
_STRING = r"""(?P<quote>["'`])(?P<value>(?:\\.|(?!(?P=quote))[^\\\n])*)(?P=quote)"""
_ADDRESS = re.compile(
    rf"""(?:\b(?P<key>url|configUrl|swaggerUrl|specUrl)["']?\s*[:=]|Redoc\.init\()\s*{_STRING}"""
)
_CALL = re.compile(r"(?:SwaggerUI(?:Bundle)?|createApiReference)\s*\(")
_NAMED_LIKE_ONE = re.compile(r"\.(?:json|ya?ml)\b|openapi|swagger|api-docs|schema|spec", re.I)
_INLINE = re.compile(r"""\b(?:swaggerDoc|spec|content|data)["']?\s*[:=]\s*(?=[{"])|Redoc\.init\(""")
_SETTING = re.compile(rf"""\b(?P<key>\w+)["']?\s*[:=]\s*(?:{_STRING}|(?P<flag>true|false))""")
_ALIASES = re.compile(r"""\balias["']?\s*:\s*\{((?:"[^"]*"|'[^']*'|[^{}"'])*+)\}""")
_ALIAS = re.compile(r"""["']([^"']+)["']\s*:\s*["']([^"']+)["']""")
_COMMENT = re.compile(r"^[ \t]*//.*|(?<=[,{;])[ \t]+//.*", re.MULTILINE)
_MOST_SCRIPTS = 4
_MOST_TRIES = 20
# A page with more words than this has content of its own beside the viewer.
_WORDS_OF_A_SHELL = 60


class Docsify(NamedTuple):
    settings: dict[str, str]
    aliases: list[tuple[str, str]]


class ApiViewer(NamedTuple):
    urls: tuple[str, ...] = ()
    """The URLs of API descriptions, or of a config file that lists them."""
    inline: str = ""
    scripts: tuple[str, ...] = ()
    """The page's own scripts, which may name one if the page does not."""
    is_whole_page: bool = True


def viewer_of(page: Snapshot) -> Docsify | ApiViewer | None:
    root = parse_html(page.text()).root
    if root is None:
        return None
    addresses = Head(root, page.url).addresses
    scripts = root.select("script")
    code = _COMMENT.sub("", "\n".join(script.text for script in scripts))
    sources = _resolved(addresses, (attribute(script, "src") for script in scripts))
    elements = root.select(API_ELEMENTS)
    own_text = [element.text for element in elements]
    title = root.select_one("title")
    root.remove("script, style, noscript, svg")
    is_shell = len(root.text.split()) < _WORDS_OF_A_SHELL
    if is_shell and ("$docsify" in code or any("docsify" in url for url in sources)):
        return _docsify(code[max(code.find("$docsify"), 0) :], title.text if title else "")
    if not (elements or _API_VIEWER.search("\n".join((code, *sources)))):
        return None
    found = _api_of(elements, code, page.url, addresses)
    own = [url for url in sources if origin_of(url) == origin_of(page.url)]
    return found._replace(
        inline=found.inline or next((text for text in own_text if "openapi" in text), ""),
        scripts=tuple(filterfalse(_LIBRARY.search, own))[-_MOST_SCRIPTS:],
        is_whole_page=is_shell or "__redoc_state" in code,
    )


def _api_of(elements: list[Element], code: str, url: str, addresses: Addresses) -> ApiViewer:
    """An attribute or `?url=` names the description, or else the page's scripts do."""
    named = [attribute(element, name) for element in elements for name in API_ATTRIBUTES]
    named += parse_qs(url.partition("?")[2]).get("url", ())
    settings = "\n".join(attribute(element, "data-configuration") for element in elements)
    found = api_named_in(f"{settings}\n{code}", addresses.base or url)
    return found._replace(urls=_resolved(addresses, named) or found.urls)


def _resolved(addresses: Addresses, hrefs: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(addresses.resolve, filter(None, hrefs))))


def api_named_in(code: str, base: str) -> ApiViewer:
    """Search a script, without running it, for URLs that are clearly those of API descriptions."""
    code = _COMMENT.sub("", code)
    found = list(_ADDRESS.finditer(code))
    call = _CALL.search(code)
    passed = next((one for one in found if call and 0 <= one.start() - call.end() < 200), None)
    chosen = [one for one in found if one["key"] == "configUrl" and one["value"]] or [
        one
        for one in found
        if one is passed or not one["key"] or _NAMED_LIKE_ONE.search(one["value"])
    ]
    values = (_unescaped(one["value"]) for one in chosen if "${" not in one["value"])
    urls = (normalise_url(value, base) for value in values if value)
    return ApiViewer(tuple(dict.fromkeys(filter(None, urls))), _inline_description(code))


def _inline_description(code: str) -> str:
    decoder = json.JSONDecoder()
    for found in islice(_INLINE.finditer(code), _MOST_TRIES):
        with suppress(ValueError, RecursionError):
            value, end = decoder.raw_decode(code, found.end())
            if isinstance(value, dict) and ("openapi" in value or "swagger" in value):
                return code[found.end() : end]
            if isinstance(value, str) and re.search(r'(?m)(?:^|")openapi"?\s*:', value):
                return value
    return ""


def _unescaped(value: str) -> str:
    value = re.sub(r"\\u(00[2-7][0-9a-fA-F])", lambda code: chr(int(code[1], 16)), value)
    return value.replace("\\/", "/")


def _docsify(code: str, title: str) -> Docsify | None:
    found = reversed(list(_SETTING.finditer(code)))
    settings = {one["key"]: one["value"] or one["flag"] or "" for one in found}
    settings["name"] = re.sub(r"<[^<>]*>", "", settings.get("name", "")).strip() or title
    aliases = _ALIASES.search(code)
    # In this mode each page has an ordinary URL, and not a "#/" route.
    if settings.get("routerMode") == "history":
        return None
    return Docsify(settings, _ALIAS.findall(aliases[1]) if aliases else [])
