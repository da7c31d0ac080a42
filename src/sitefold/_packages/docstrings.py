"""Docstrings and JSDoc comments as Markdown.

They come in reStructuredText, Markdown and plain text, with nothing to say which. So the words and
the layout stay, and only what Markdown would misread is rewritten.
"""

import re
from textwrap import dedent, indent

from sitefold._extract.kinds.gaps import Gaps
from sitefold._extract.kinds.sphinx import read_directive, read_role
from sitefold._extract.read.invisible import without_invisible
from sitefold._formats.markdown import code_block, code_span
from sitefold._formats.sphinx import Directive
from sitefold._model.surroundings import Surroundings

_BLOCK = re.compile(
    r"""
    ^[ ]*+(?P<fence>`{3,}+|~{3,}+)[ ]*+(?P<language>[\w+-]*+)[^`\n]*+$
        (?P<fenced>(?:\n(?![ ]*+(?P=fence)[`~]*+$)[^\n]*+)*+)(?:\n[^\n]*+)?
    | (?P<doctest>^[ ]*+>>>(?:[ ][^\n]*+)?$(?:\n[ ]*+\S[^\n]*+)*+)
    | ^(?P<indent>[ ]*+)
        (?:\.\.[ ](?:code-block|code|sourcecode|doctest|testcode)::[ ]*+(?P<lexer>\w*+)[^\n]*+
          |(?!\.\.[ ]|:)(?P<lead>[^\n]*)::$)
        (?P<literal>(?:\n++(?P=indent)[ ]++[^\n]++)++)
    | ^[ ]*+\.\.[ ]_`?(?P<label>[^:`\n]++)`?:[ ]++(?P<url>https?://\S++)$
    | ^(?P<margin>[ ]*+)\.\.[ ]++(?:py:)?
        (?:(?P<directive>version(?:added|changed|removed)|deprecated|math|attribute|method|data)
          |(?P<admonition>note|warning|tip|hint|important|caution|danger|seealso|admonition))[ ]?::
        (?P<argument>[^\n]*+)(?P<body>(?:\n++(?P=margin)[ ]++[^\n]++)*+)
    | ^(?:[-=~^]{3,}+\n)?(?P<title>[^\s#][^\n]*+)\n(?:={3,}+|-{3,}+|~{3,}+|\^{3,}+)$
    | ^[ ]{0,3}\#{1,6}[ ]++(?P<heading>[^\n]++)
    | (?<![\w:`]):(?P<role>[\w-]++(?::[\w-]++)?):`(?P<target>[^`]{1,300}+)`
    | \{@link(?:code|plain)?\s++(?P<link>[^{}]{1,300}+)\}
    """,
    re.MULTILINE | re.VERBOSE,
)
_MARGIN = re.compile(r"^[ \t]*\* ?", re.MULTILINE)
_EXAMPLE = re.compile(r"^@example[ ]*+((?:[^\n]*+)(?:\n(?!@\w)[^\n]*+)*+)", re.MULTILINE)
_NOWHERE = Surroundings()


def docstring_markdown(text: str, *, keeps_headings: bool = False) -> str:
    """Headings become bold lines or, if they are kept, headings of level 2."""

    def rewritten(found: re.Match[str]) -> str:
        if heading := found["title"] or found["heading"]:
            return f"\n## {heading}\n" if keeps_headings else f"**{heading}**\n"
        if found["role"]:
            return read_role(found["role"], " ".join(found["target"].split()), _NOWHERE)
        if found["link"]:
            target, _, label = " ".join(found["link"].replace("|", " ").split()).partition(" ")
            return f"{label} ({code_span(target)})" if label else code_span(target)
        if found["url"]:
            return f"[{found['label']}]({found['url']})"
        return _code(found) if found["margin"] is None else _directive(found)

    lines = without_invisible(text).splitlines()
    return _BLOCK.sub(rewritten, "\n".join(map(str.rstrip, lines))).strip("\n")


def jsdoc_markdown(comment: str) -> str:
    inner = comment.replace("\r\n", "\n").removeprefix("/**").removesuffix("*/")
    first, _, rest = inner.partition("\n")
    text = _MARGIN.sub("", f"{first}\n{dedent(rest)}")
    return docstring_markdown(_EXAMPLE.sub(_fenced_example, text.strip()))


def _code(found: re.Match[str]) -> str:
    code = found["fenced"] or found["doctest"] or found["literal"] or ""
    language = "pycon" if found["doctest"] else found["language"] or found["lexer"] or ""
    lead = f"{found['indent']}{docstring_markdown(found['lead'])}:\n\n" if found["lead"] else ""
    return lead + code_block(dedent(code).strip("\n"), language)


def _directive(found: re.Match[str]) -> str:
    argument, body = found["argument"].strip(), dedent(found["body"])
    if name := found["admonition"]:
        label = {"seealso": "See also", "admonition": "Note"}.get(name, name.capitalize())
        label, text = f"**{label}:**", argument + body
    else:
        directive = Directive(found["directive"], argument, {}, body.removeprefix("\n"))
        label, text, _ = read_directive(directive, _NOWHERE, Gaps())
    text = docstring_markdown(text)
    return indent(f"{label}\n{text}".rstrip(), found["margin"])


def _fenced_example(example: re.Match[str]) -> str:
    code = example[1].strip("\n")
    return example[0] if "`" * 3 in code else f"@example\n{code_block(code, 'ts')}\n"
