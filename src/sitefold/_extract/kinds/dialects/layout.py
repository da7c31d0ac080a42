"""Where a text's code is, and how its blocks move in and out of containers."""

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

    def is_in_table(self, position: int) -> bool:
        return self._lines_before(position)[1].rstrip().endswith("|")

    def set_apart(self, block: str, start: int, end: int, *, follows_block: bool) -> str:
        """A block to replace a stretch of the text, with the blank lines that it needs."""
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
    """A container's content. What follows the opener on its own line has no indent to compare."""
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
    """MDX has none: there an indent only shows how components nest.

    With `but_code`, a block stays unless it starts as Markdown does.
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
    """A block for the place after `before`, within any list or quotation that is open there."""
    margin = _margin(before)
    return re.sub(r"\n(?=(.?))", lambda end: "\n" + (margin if end[1] else margin.rstrip()), block)


def _margin(before: str) -> str:
    marks = _MARKERS.match(before)
    return re.sub(r"[^\s>]", " ", marks[0] if marks else "")
