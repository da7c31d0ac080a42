"""The serialiser escapes every _ * ~ [ and ]. This exempts those that cannot be syntax."""

import re

from turbohtml import Element, Text

from sitefold._extract.constructs.dollars import dollars_to_escape, escape_dollars
from sitefold._extract.tree import (
    HEADING_TAGS,
    VERBATIM,
    make,
    parent_of,
    replace_matches,
    text_nodes,
)

_HARMLESS = re.compile(
    r"""
      (?<=[^\W_]) _+ [^\W_]+ (?:_+[^\W_]+)*     # inside a word
    | (?<=\S[ ]) [*_~] (?=[ ]\S)                # between spaces
    | (?<=[\s(]) ~ (?=[\w/])                    # an opening ~; closing ones stay escaped
    | (?: (?<=.)\[ | \[(?![ xX]\]) ) (?![\^!])  # a pair that no destination follows
      (?:[\w ,.:;'"/=+%…-](?<!_))* \] (?=[^(\[:]|(?P<last>\Z))
    """,
    re.VERBOSE,
)
_ENDS_THE_TEXT = frozenset({"a", "p", "li", "td", "th", "dt", "dd", "div", *HEADING_TAGS})
_BLOCK_ESCAPE = re.compile(r"^(\d*)\\(?=[-+#>=.)])")
_LITERAL = frozenset({"code", "pre", VERBATIM})


def mid_line(markdown: str) -> str:
    r"""Undo an escape such as `1\.` that only the start of a line needs."""
    return _BLOCK_ESCAPE.sub(r"\1", markdown) if "\\" in markdown[:10] else markdown


def settle_escapes(root: Element) -> None:
    """Call it last: it needs adjacent texts to be joined."""
    # Five searches for one character are quicker than one pattern.
    texts = [
        node
        for node in text_nodes(root)
        if "_" in (data := node.data) or "*" in data or "[" in data or "~" in data or "$" in data
    ]
    with_dollars = dollars_to_escape(root, [text for text in texts if "$" in text.data])
    for node in texts:
        parent = parent_of(node)
        if parent is not None and parent.tag not in _LITERAL:
            _exempt(node, parent)
    for holder in with_dollars:
        escape_dollars(holder)


def _exempt(node: Text, parent: Element) -> None:
    found = []
    for match in _HARMLESS.finditer(node.data):
        if match[0] == "~" and parent.closest("del"):
            continue
        if match["last"] is None or (node.next_sibling is None and parent.tag in _ENDS_THE_TEXT):
            found.append((match, make(VERBATIM, match[0])))
    replace_matches(node, found)
