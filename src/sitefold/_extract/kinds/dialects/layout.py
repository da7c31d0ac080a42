"""Masks the code in a text, and indents and dedents blocks."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from sitefold._formats.commonmark import find_spans, splice

MATH = r"\$\$[^$]*\$\$|\$[^$\n]+\$"

_BLANK = "\0"
_NEARBY = 400
_MOST_DEDENTS = 8

_FENCE = re.compile(
    r"^(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ ])*?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)(?P<info>.*)"
    r"(?P<body>(?:\n(?![ \t>]*+(?P=fence)[`~]*[ \t]*$).*+)*+)(?:\n.*+)?",
    re.MULTILINE,
)
_LITERAL = re.compile(
    _FENCE.pattern + r"|\\[<{`]|<!--(?s:.*?)(?:-->|\Z)"
    r"|(?<!`)(?P<ticks>`++)(?:[^\n]|\n(?!\s*(?:\n|```))){1,2000}?(?<!`)(?P=ticks)(?!`)",
    re.MULTILINE,
)
_INDENT = re.compile(r"^[ \t]*(?=\S)", re.MULTILINE)
_MARKDOWN_START = re.compile(r"\s*(?:```|[-*>|]|\d+\. |!?\[)")
_MARKERS = re.compile(r"(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ ])*")


class Fence(NamedTuple):
    start: int
    end: int
    info: str
    body: str


class Source:
    """A text, and `masked`: the same with each character of code and comments blanked out."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.fences: list[Fence] = []
        self._literals: list[tuple[int, int]] = []
        self.masked = _LITERAL.sub(self._mask, text)

    def _mask(self, found: re.Match[str]) -> str:
        self._literals.append(found.span())
        if not found["fence"]:
            return _BLANK * len(found[0])
        start = found.start("fence")
        self.fences.append(Fence(start, found.end(), found["info"].strip(), found["body"]))
        return found[0][: start - found.start()] + _BLANK * (found.end() - start)

    def code_at(self, position: int) -> tuple[int, int] | None:
        """The span of the code, comment or escape that a position is in."""
        index = bisect_right(self._literals, (position, len(self.text) + 1))
        span = self._literals[index - 1] if index else (0, 0)
        return span if position < span[1] else None

    def is_in_fence(self, position: int) -> bool:
        index = bisect_right(self.fences, position, key=lambda fence: fence.start)
        return index > 0 and position < self.fences[index - 1].end

    def has_indented_code(self, start: int, end: int) -> bool:
        index = bisect_right(self._indented, (end, 0))
        return index > 0 and self._indented[index - 1][1] > start

    @cached_property
    def _indented(self) -> list[tuple[int, int]]:
        blocks = find_spans(self.text, "CodeBlock")
        return [(block.start, block.end) for block in blocks if block.detail == "Indented"]

    def is_in_line(self, start: int, end: int) -> bool:
        """Whether words stand before or after it on its line."""
        (_, before), (after, _) = self._lines_before(start), self._lines_after(end)
        return not _MARKERS.fullmatch(before) or after.strip()[:1] not in ("", "<")

    def fitted(self, new: str, start: int, end: int, is_inline: bool, follows_block: bool) -> str:
        """`new`, as it can replace a stretch of the text: in a cell, in a line or as a block."""
        if self._lines_before(start)[1].rstrip().endswith("|"):
            return " ".join(re.sub(r"(?m)^>(?: \[!\w+\])?", "", new).split())
        if is_inline and "\n\n" not in new and "```" not in new:
            return new
        is_word = "\n" not in new and not follows_block and self.is_in_line(start, end)
        return new if is_word else self.set_apart(new, start, end, follows_block)

    def set_apart(self, block: str, start: int, end: int, follows_block: bool = False) -> str:
        """With the blank lines and the indent that it needs in place of a stretch of the text."""
        (above, before), (after, below) = self._lines_before(start), self._lines_after(end)
        if not (follows_block or _MARKERS.fullmatch(before)):
            block = f"\n\n{block}"
        elif block and not (follows_block or before.strip()) and above.strip(" \t>"):
            block = f"\n{block}"
        block += "\n\n" if after.strip() else "\n" if below.strip(" \t>") else ""
        return placed(block, before) + (_margin(before) if after.strip() else "")

    def _lines_before(self, position: int) -> list[str]:
        return ["", *self.text[max(position - _NEARBY, 0) : position].split("\n")][-2:]

    def _lines_after(self, position: int) -> list[str]:
        return [*self.text[position : position + _NEARBY].split("\n"), ""][:2]


def dedented(body: str) -> str:
    """A container's content. The first line shares the opener's line, so its indent is ignored."""
    first, _, rest = body.partition("\n")
    indents = _INDENT.findall(Source(rest).masked)
    if width := min((len(indent.expandtabs(4)) for indent in indents), default=0):
        rest = "\n".join(_outdented(line, width) for line in rest.split("\n"))
    return f"{first.lstrip()}\n{rest}".strip("\n").rstrip()


def _outdented(line: str, width: int) -> str:
    column = 0
    for index, character in enumerate(line):
        if column >= width or character not in " \t":
            return line[index:]
        column += 4 - column % 4 if character == "\t" else 1
    return ""


def without_indented_code(text: str, *, but_code: bool) -> str:
    """Dedents indented blocks, since in MDX an indent only shows how components nest.

    With `but_code`, only those that start like Markdown, with a fence or a bullet, say.
    """
    for _ in range(_MOST_DEDENTS if "    " in text or "\t" in text else 0):
        edits = []
        for block in find_spans(text, "CodeBlock"):
            start = text.rfind("\n", 0, block.start) + 1
            stays = but_code and not _MARKDOWN_START.match(text, block.start)
            if block.detail == "Indented" and not (stays or text[start : block.start].strip()):
                margin = text[start : block.start].expandtabs(4)[4:] if block.depth else ""
                lines = dedented("\n" + text[start : block.end])
                edits.append((start, block.end, f"{margin}{placed(lines, margin)}\n"))
        if not edits:
            break
        text = splice(text, edits)
    return text


def placed(block: str, before: str) -> str:
    """Indents a block to continue the list or quotation that the line `before` opens."""
    margin = _margin(before)
    return re.sub(r"\n(?=(.?))", lambda end: "\n" + (margin if end[1] else margin.rstrip()), block)


def _margin(before: str) -> str:
    marks = _MARKERS.match(before)
    return re.sub(r"[^\s>]", " ", marks[0] if marks else "")
