"""The JavaScript in an MDX file: its imports and exports, and expressions in braces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sitefold._extract.kinds.dialects.expressions import NeedsCode, evaluate, shown
from sitefold._extract.kinds.dialects.layout import MATH, Source
from sitefold._extract.kinds.dialects.tags import BRACES
from sitefold._formats.commonmark import splice
from sitefold._formats.includes import imported_files, required_files
from sitefold._formats.javascript import constants
from sitefold._formats.markdown import escape_inline

_IMPORT = (
    r"""[ ]{0,3}import\s+(?:(?:[\w*$]++|\{[^{}]*\}|[\s,]){1,200}?\bfrom\s*)?["'][^"'\n]+["']"""
    r"(?: with \{.*\})?;?[ ]*(?://.*)?$"
)
_EXPORT = r"export\s+(?:const|let|var|function|default|async|\{).*(?:\n+[ \t)}\]].*|\n.+)*"
_BLOCK_START = r"(?:\A\n?|(?<=\n\n))"
_PROGRAM = {
    False: re.compile(rf"{_BLOCK_START}(?:{_IMPORT}\n?)+", re.MULTILINE),
    True: re.compile(
        rf"(?:{_BLOCK_START}|^(?=import))(?:(?:{_IMPORT}|{_EXPORT})\n?(?://.*\n)*)+", re.MULTILINE
    ),
}
_COMMENT = re.compile(r"(\{)?\{\s*/\*(?!\s*#[\w-]+\s*\*/)(?s:(?!\{/\*).)*?\*/\s*\}(?(1)\})")
_EXPRESSION = re.compile(rf"{MATH}|</?>|(?P<braces>\{{['\"][{{}}]+['\"]\}}|{BRACES})")
_NAME = re.compile(r"[\w$]+(?:\.[\w$]+)*")
_STRING = re.compile(r"""(["'`])((?:(?!\1|\$\{).)*)\1""", re.DOTALL)
_COMPUTED = re.compile(r"=>|\w\.\w+\(|&&\s*[(<]|\?\s*[(<]")


@dataclass
class Scope:
    """The variables and imports of one file."""

    variables: dict[str, Any]
    files: dict[str, tuple[str, bool]] = field(default_factory=dict)
    """As `imported_files` gives them."""
    imported: set[str] = field(default_factory=set)

    def read(self, text: str) -> None:
        if not any(word in text for word in ("import", "export", "require(")):
            return
        program = "\n".join(text[start:end] for start, end in statements(Source(text), is_mdx=True))
        self.files = imported_files(program) | required_files(text)
        imports = " ".join(re.findall(r"import([^'\"]*)", program))
        self.imported = set(re.findall(r"[\w$]+", imports))
        self.variables |= {k: v for k, v in constants(program).items() if v is not None}

    def value(self, expression: str) -> str | None:
        """None unless the expression is a string or names plain data."""
        if string := _STRING.fullmatch(expression := expression.strip()):
            return string[2]
        try:
            value = evaluate(expression, self.variables) if _NAME.fullmatch(expression) else None
        except NeedsCode:
            return None
        is_absent = value is None and expression.startswith("props.")
        return shown(value) if is_absent or isinstance(value, str | int) else None


def unfenced(text: str) -> str:
    """Docusaurus takes away a fence of "mdx-code-block", which hides JSX from other tools."""
    fences = Source(text).fences if "mdx-code-block" in text else ()
    edits = [
        (start, end, body[1:]) for start, end, info, body in fences if info == "mdx-code-block"
    ]
    return splice(text, edits)


def statements(source: Source, *, is_mdx: bool) -> Iterator[tuple[int, int]]:
    """Docusaurus reads imports in a .md file too."""
    return (found.span() for found in _PROGRAM[is_mdx].finditer(source.masked))


def comments(source: Source) -> Iterator[tuple[int, int]]:
    """MDX's `{/* a */}`, and `{{/* a */}}` of Go's templates."""
    return (found.span() for found in _COMMENT.finditer(source.masked))


def expressions(source: Source, scope: Scope) -> Iterator[tuple[int, int, str | None]]:
    """Each with its value as Markdown, or None if that needs code to run. Other braces are text."""
    for found in _EXPRESSION.finditer(source.masked):
        code = source.text[found.start() + 1 : found.end() - 1]
        if not found["braces"]:
            yield from [(*found.span(), "")] if found[0].startswith("<") else ()
        elif (value := scope.value(code)) is not None:
            is_markdown = value.isspace() or code.strip() == "props.children"
            yield *found.span(), value if is_markdown else escape_inline(value)
        elif _COMPUTED.search(found[0]) or code.strip().partition(".")[0] in scope.imported:
            yield *found.span(), None
