"""The serialiser escapes every _ * ~ [ and ]. This spares those that cannot be syntax."""

import re

from turbohtml import Element, Node, Text

from sitefold._extract.constructs.dollars import dollars_to_escape, escape_dollars
from sitefold._extract.tree import HEADING_TAGS, VERBATIM, make, parent_of, text_nodes

_HARMLESS = re.compile(
    r"""
      (?<=[^\W_]) _+ [^\W_]+ (?:_+[^\W_]+)*     # inside a word
    | (?<=\S[ ]) [*_~] (?=[ ]\S)                # between spaces
    | (?<=[\s(]) ~ (?=[\w/])                    # can open, but none that closes is spared
    | (?: (?<=.)\[ | \[(?![ xX]\]) ) (?![\^!])  # a pair that no destination follows
      (?:[\w ,.:;'"/=+%…-](?<!_))* \] (?=[^(\[:]|(?P<last>\Z))
    """,
    re.VERBOSE,
)
_ENDS_THE_TEXT = frozenset({"a", "p", "li", "td", "th", "dt", "dd", "div", *HEADING_TAGS})
_BLOCK_ESCAPE = re.compile(r"^(\d*)\\(?=[-+#>=.)])")
_LITERAL = frozenset({"code", "pre", VERBATIM})


def mid_line(markdown: str) -> str:
    """Markdown that was written to start a line, for a place where it does not."""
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
            _spare(node, parent)
    for holder in with_dollars:
        escape_dollars(holder)


def _spare(node: Text, parent: Element) -> None:
    text = node.data
    pieces: list[Node] = []
    done = 0
    for found in _HARMLESS.finditer(text):
        if found[0] == "~" and parent.closest("del"):
            continue
        if found["last"] is None or (node.next_sibling is None and parent.tag in _ENDS_THE_TEXT):
            pieces += Text(text[done : found.start()]), make(VERBATIM, found[0])
            done = found.end()
    if pieces:
        node.replace_with(*pieces, Text(text[done:]))
