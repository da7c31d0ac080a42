"""Pages that only start a viewer, whose text is in files that they name: Docsify, Swagger UI."""

import json
import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qs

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
# A page with more to read than this is a page, which also has a viewer in it.
_WORDS_OF_A_SHELL = 60


class Docsify(NamedTuple):
    settings: dict[str, str]
    aliases: list[tuple[str, str]]


class ApiViewer(NamedTuple):
    urls: tuple[str, ...] = ()
    """Of descriptions, or of a file of settings that names them."""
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
    sources = [
        url for one in scripts if (src := one.attr("src")) and (url := addresses.resolve(src))
    ]
    elements = root.select(API_ELEMENTS)
    own_text = [element.text for element in elements]
    title = root.select_one("title")
    for unseen in root.select("script, style, noscript, svg"):
        unseen.extract()
    is_shell = len(root.text.split()) < _WORDS_OF_A_SHELL
    if is_shell and ("$docsify" in code or any("docsify" in url for url in sources)):
        return _docsify(code[max(code.find("$docsify"), 0) :], title.text if title else "")
    if not (elements or _API_VIEWER.search("\n".join((code, *sources)))):
        return None
    named = [attribute(element, name) for element in elements for name in API_ATTRIBUTES]
    named += parse_qs(page.url.partition("?")[2]).get("url", ())
    settings = "\n".join(attribute(element, "data-configuration") for element in elements)
    found = api_named_in(f"{settings}\n{code}", addresses.base or page.url)
    stated = tuple(filter(None, map(addresses.resolve, filter(None, named))))
    own = [url for url in sources if origin_of(url) == origin_of(page.url)]
    return ApiViewer(
        stated or found.urls,
        found.inline or next((text for text in own_text if "openapi" in text), ""),
        tuple(url for url in own if not _LIBRARY.search(url))[-_MOST_SCRIPTS:],
        is_shell or "__redoc_state" in code,
    )


def api_named_in(code: str, base: str) -> ApiViewer:
    """A script is only searched, never run. An address counts if it is plainly a description's."""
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
    for _, found in zip(range(_MOST_TRIES), _INLINE.finditer(code), strict=False):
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
    # In this mode each page has an address of its own, and no route leads to it.
    if settings.get("routerMode") == "history":
        return None
    return Docsify(settings, _ALIAS.findall(aliases[1]) if aliases else [])
