"""Quarto's cross-references, such as `@fig-tides`, their labels, and the options of code cells."""

import re
from collections.abc import Iterator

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

REFERENCE = re.compile(rf"\[-?(@{_NAME})\](?!\()|(?<![\w/\[])-?(@{_NAME})")

_LABEL = re.compile(
    r"(?:!\[(?P<figure>[^\[\]]{1,300})\]\([^()\n]*\)|^(?:#+|:) (?P<line>[^{\n]{1,300}))?"
    rf"\{{[^{{}}#\n]{{0,200}}#(?P<name>{_NAME})",
    re.MULTILINE,
)
_CELL_OPTIONS = re.compile(r"(?:^(?:#|//|--) ?\|.*\n?)+", re.MULTILINE)


def cell_options(config: object) -> dict[str, bool]:
    """Those of `echo`, `output` and `include` that a config or front matter sets."""
    places = ("format.html.execute", "format.html", "execute", "knitr.opts_chunk")
    names = ("echo", "output", "include")
    stated = {name: setting(config, *(f"{place}.{name}" for place in places)) for name in names}
    return {name: not is_false(value) for name, value in stated.items() if value}


def cell_label(code: str) -> tuple[str, str]:
    """The label and the caption that a cell's options give its output."""
    options = "".join(_CELL_OPTIONS.findall(code))
    label = re.search(rf"""\| *label: *["']?({_NAME})""", options)
    caption = re.search(r"""\| *(?:fig|tbl|lst)-cap: *["']?([^|>\s].*?)["']? *$""", options, re.M)
    return label[1] if label else "", caption[1] if caption else ""


def labels(text: str) -> Iterator[tuple[str, str]]:
    """Each label with its "@", and its link's text. Only Quarto's build knows the numbers."""
    if "{#" not in text and "label:" not in text:
        return
    stated = ((one["name"], one["figure"] or one["line"] or "") for one in _LABEL.finditer(text))
    for name, caption in (*stated, *map(cell_label, _CELL_OPTIONS.findall(text))):
        if name:
            kind, _, rest = name.partition("-")
            yield f"@{name}", f"{_KINDS[kind]} “{caption.strip(' .') or rest}”"
