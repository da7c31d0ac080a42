"""Code that a generator runs: the cells of a notebook, and the chunks of Quarto and R Markdown."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sitefold._extract.kinds.gaps import Gaps
from sitefold._formats.markdown import code_block
from sitefold._formats.quarto import cell_label

CHUNK = re.compile(r"\{(r|python|julia|bash|sh|sql|ojs|js|stan|rcpp)\b(.*)\}", re.IGNORECASE)

_OPTION_LINE = re.compile(r"^(?:#|//|--) ?\|.*\n?", re.MULTILINE)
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
    stated = "\n".join((header, *_OPTION_LINE.findall(code)))
    off = {name for name, is_on in {**defaults, **_options(stated)}.items() if not is_on}
    off |= {tag.replace("_", "-") for tag in tags}
    is_there = off.isdisjoint(("include", "hide", "remove-cell")) and not _HIDE.search(stated)
    return Shown(
        is_there and off.isdisjoint(("echo", "remove-input")),
        is_there and off.isdisjoint(("output", "remove-output")),
    )


def _options(text: str) -> dict[str, bool]:
    return {name: value.lower() not in ("false", "f") for name, value in _OPTION.findall(text)}


def without_options(code: str) -> str:
    return _OPTION_LINE.sub("", code).strip("\n")


def write_chunk(
    language: str, header: str, code: str, defaults: dict[str, bool], gaps: Gaps
) -> str:
    """R Markdown's `opts_chunk$set(echo = FALSE)` changes the `defaults` of later chunks."""
    shown, (label, caption) = shown_parts(code, defaults, header), cell_label(code)
    is_run = not re.search(r"\beval\s*[=:]\s*(?:false|F)", header + code, re.IGNORECASE)
    defaults |= _options(" ".join(_KNITR_DEFAULTS.findall(code))) if is_run else {}
    if shown.code:
        block = code_block(without_options(code), language.lower())
    else:
        block = gaps.generated(f"a chunk of {language}") if shown.output else ""
    anchor = label and f'<a id="{label}"></a>'
    return "\n\n".join(filter(None, (anchor, block, caption))) if shown.output else block
