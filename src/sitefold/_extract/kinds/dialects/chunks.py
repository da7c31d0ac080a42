"""Code that a generator runs: the cells of a notebook, and the chunks of Quarto and R Markdown."""

import re
from collections.abc import Collection
from typing import NamedTuple

from sitefold._extract.kinds.gaps import Gaps
from sitefold._formats.configs import text
from sitefold._formats.markdown import code_block

CHUNK = re.compile(r"\{(r|python|julia|bash|sh|sql|ojs|js|stan|rcpp)\b(.*)\}", re.IGNORECASE)

_OPTION_LINE = re.compile(r"^(?:#|//|--) ?\|.*\n?", re.MULTILINE)
_OFF = re.compile(r"\b(include|echo|output)\s*[=:]\s*(?:false|F)\b|\|\s*(hide)\s*$", re.I | re.M)


class Shown(NamedTuple):
    code: bool
    output: bool


def shown_parts(code: str, options: str = "", tags: Collection[str] = ()) -> Shown:
    """By the options in a chunk's header or comments, or a cell's tags."""
    stated = "\n".join((options, *_OPTION_LINE.findall(code)))
    off = {"".join(found).lower() for found in _OFF.findall(stated)}
    off |= {tag.replace("_", "-") for tag in tags}
    is_there = off.isdisjoint(("include", "hide", "remove-cell"))
    return Shown(
        is_there and off.isdisjoint(("echo", "remove-input")),
        is_there and off.isdisjoint(("output", "remove-output")),
    )


def without_options(code: str) -> str:
    return _OPTION_LINE.sub("", code).strip("\n")


def write_chunk(language: str, options: str, code: str, page: object, gaps: Gaps) -> str:
    """`page` is the front matter, which sets the options that a chunk does not."""
    for name in ("echo", "include"):
        if not re.search(rf"(?:\|\s*{name}:|\b{name}\s*=)", options + code):
            options += f", {name}: {text(page, f'execute.{name}')}"
    shown = shown_parts(code, options)
    if shown.code:
        return code_block(without_options(code), language.lower())
    return gaps.generated(f"a chunk of {language}") if shown.output else ""
