"""Code cells of notebooks, Quarto and R Markdown, and Quarto's references such as `@fig-tides`."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sitefold._formats.configs import is_false, text as setting

_KINDS = {
    "fig": "Figure",
    "tbl": "Table",
    "sec": "Section",
    "eq": "Equation",
    "lst": "Listing",
    "thm": "Theorem",
    "lem": "Lemma",
    "def": "Definition",
    "exm": "Example",
    "exr": "Exercise",
}
_NAME = rf"(?:{'|'.join(_KINDS)})-[\w-]*\w"

CHUNK = re.compile(r"\{(r|python|julia|bash|sh|sql|ojs|js|stan|rcpp)\b(.*)\}", re.IGNORECASE)
CROSS_REFERENCE = re.compile(rf"\[-?(@{_NAME})\](?!\()|(?<![\w/\[])-?(@{_NAME})")

_LABEL = re.compile(
    r"(?:!\[(?P<figure>[^\[\]]{1,300})\]\([^()\n]*\)|^(?:#+|:) (?P<line>[^{\n]{1,300}))?"
    rf"\{{[^{{}}#\n]{{0,200}}#(?P<name>{_NAME})",
    re.MULTILINE,
)
_OPTION_LINES = re.compile(r"(?:^(?:#|//|--) ?\|.*\n?)+", re.MULTILINE)
_OPTION = re.compile(r"(?<![\w.-])(include|echo|output)\s*[=:]\s*(\w+)")
_HIDE = re.compile(r"\|\s*hide\s*$", re.MULTILINE)
_KNITR_DEFAULTS = re.compile(r"^[ \t]*(?:knitr::)?opts_chunk\$set\(((?:[^()]|\([^()]*\))*)", re.M)


class Shown(NamedTuple):
    code: bool
    output: bool


def shown_parts(
    code: str, defaults: Mapping[str, bool], header: str = "", tags: Collection[str] = ()
) -> Shown:
    """By a cell's tags, or the options in its header or comments, or else the page's defaults."""
    stated = "\n".join((header, *_OPTION_LINES.findall(code)))
    off = {name for name, is_on in {**defaults, **_options(stated)}.items() if not is_on}
    off |= {tag.replace("_", "-") for tag in tags}
    is_there = off.isdisjoint(("include", "hide", "remove-cell")) and not _HIDE.search(stated)
    return Shown(
        is_there and off.isdisjoint(("echo", "remove-input")),
        is_there and off.isdisjoint(("output", "remove-output")),
    )


def without_options(code: str) -> str:
    return _OPTION_LINES.sub("", code).strip("\n")


def cell_defaults(config: object) -> dict[str, bool]:
    """Those of `echo`, `output` and `include` that Quarto's config or front matter sets."""
    places = ("format.html.execute", "format.html", "execute", "knitr.opts_chunk")
    names = ("echo", "output", "include")
    stated = {name: setting(config, *(f"{place}.{name}" for place in places)) for name in names}
    return {name: not is_false(value) for name, value in stated.items() if value}


def knitr_defaults(header: str, code: str) -> dict[str, bool]:
    """What `opts_chunk$set(echo = FALSE)` sets for later chunks, if this one is run."""
    is_run = not re.search(r"\beval\s*[=:]\s*(?:false|F)", header + code, re.IGNORECASE)
    return _options(" ".join(_KNITR_DEFAULTS.findall(code))) if is_run else {}


def _options(text: str) -> dict[str, bool]:
    return {name: value.lower() not in ("false", "f") for name, value in _OPTION.findall(text)}


def cell_label(code: str) -> tuple[str, str]:
    """The label and the caption that a cell's options give its output."""
    options = "".join(_OPTION_LINES.findall(code))
    label = re.search(rf"""\| *label: *["']?({_NAME})""", options)
    caption = re.search(r"\| *(?:fig|tbl|lst)-cap: *([^|>\s].*)", options)
    return label[1] if label else "", caption[1].strip(" \"'") if caption else ""


def labels(text: str) -> Iterator[tuple[str, str]]:
    """Each label with its "@", and its link's text. Only Quarto's build knows the numbers."""
    if "{#" not in text and "label:" not in text:
        return
    stated = ((one["name"], one["figure"] or one["line"] or "") for one in _LABEL.finditer(text))
    for name, caption in (*stated, *map(cell_label, _OPTION_LINES.findall(text))):
        if name:
            kind, _, rest = name.partition("-")
            yield f"@{name}", f"{_KINDS[kind]} “{caption.strip(' .') or rest}”"
