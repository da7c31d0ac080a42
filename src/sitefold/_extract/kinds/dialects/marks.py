"""Markup that no reader sees: comments, [TOC] and attribute lists."""

import re
from collections.abc import Iterator

from sitefold._extract.kinds.dialects.layout import MATH, Source
from sitefold._formats.commonmark import splice
from sitefold._software.generators import Generator

_ATTRIBUTE = r"""(?:(?:\.(?=[A-Za-z])|#)[\w:.-]++|[\w-]++=(?:"[^"\n]*+"|'[^'\n]*+'|[^\s{}]++))"""
_ATTRIBUTES = rf"\{{:?[ ]*+(?:{_ATTRIBUTE}[ ]*+)++\}}"
"""An attribute list, such as `{: .note #id}` or `{ width="300" }`."""

_UNSEEN = re.compile(
    r"""
      ^[ ]{0,3}\[[^\[\]\n]*\]:[ ]*(?:\#|<>)[ ]+["'(].*(?:\n?(?![\s\S])|(?<=["')])[ ]*$)
    | ^[ ]{0,3}\[(?://|comment)\]:.*
    | ^(?:\[TOC\]|\[\[_?(?:toc|TOC)_?\]\]|(?:[-*]|1\.)[ ].*\n[ ]*\{:[ ]?toc\})[ ]*$
    | \{::comment\}(?s:(?!\{::comment).)*?\{:/(?:comment)?\}
    | \{::(?:options|nomarkdown)[^{}]*\} | \{:/(?:nomarkdown)?\}
    """,
    re.VERBOSE | re.MULTILINE,
)
_MYST_UNSEEN = re.compile(r"^(?:%.*|\+\+\+(?: \{.*)?)$\n?", re.MULTILINE)
_HEADING = re.compile(rf"^[ ]*#{{1,6}} .*(?P<below>\n(?P<list>{_ATTRIBUTES})[ ]*$)?", re.MULTILINE)
# Elsewhere in a line, such braces are as likely a set or a formula.
_ATTRIBUTE_LIST = re.compile(
    rf"(?P<math>{MATH})|"
    rf"(?:^[ \t>]*+(?P<alone>{_ATTRIBUTES})[ ]*$\n?"
    rf"|(?<=[)\]*\0:]){_ATTRIBUTES}|[ ]?(?<!\{{)(?=\{{:){_ATTRIBUTES}"
    rf"|[ ]?(?<!\{{)(?=\{{[ ]?[.#][A-Za-z]){_ATTRIBUTES}(?![ ]\w))"
    r"|(?<=\))\{download\}",
    re.MULTILINE,
)
_ID = re.compile(r"[{:\s]#([\w:.-]+)")
_AUTOREF = re.compile(r"(?<![\w\]])\[([^\[\]\n]{1,300})\]\[([\w. -]*)\]")
_DEFINED = re.compile(r"^[ >]*\[([^\[\]\n]+)\]:", re.MULTILINE)

Edit = tuple[int, int, str]


def marks(source: Source, generator: Generator) -> Iterator[Edit]:
    masked = source.masked
    for pattern in (_UNSEEN, _MYST_UNSEEN) if generator.has_roles else (_UNSEEN,):
        yield from ((*found.span(), "") for found in pattern.finditer(masked))
    if "{" in masked:
        yield from _attribute_lists(source)


def without_autorefs(text: str) -> str:
    """In MkDocs, `[text][package.name]` links to an object's docstring. Its text stays."""
    defined = {label.lower() for label in _DEFINED.findall(text)}
    found = _AUTOREF.finditer(Source(text).masked) if "][" in text else ()
    edits = []
    for link in found:
        words = text[slice(*link.span(1))]
        if (link[2] or words).lower() not in defined and not link[2].isdigit():
            edits.append((*link.span(), words))
    return splice(text, edits)


def _attribute_lists(source: Source) -> Iterator[Edit]:
    """A heading keeps its id for now, in the one spelling that `markdown_places` reads."""
    heading_ends = set()
    for heading in _HEADING.finditer(source.masked):
        heading_ends.add(heading.start() + len(heading[0].rstrip()))
        if heading["below"]:
            named = _ID.search(heading["list"])
            yield *heading.span("below"), f" {{#{named[1]}}}" if named else ""
    for found in _ATTRIBUTE_LIST.finditer(source.masked):
        named = _ID.search(found[0])
        if found["math"]:
            continue
        if not named:
            yield *found.span(), ""
        elif found.end() not in heading_ends:
            yield *found.span(), f'<a id="{named[1]}"></a>' + "\n" * bool(found["alone"])
