"""Plain text as a tree, so that its Markdown renders as the same text."""

import re

from turbohtml import Element

from sitefold._extract.tree import make, with_breaks

_PARAGRAPH_END = re.compile(r"\n(?:[^\S\n]*\n)+")
# Columns, a deep indent, or a line that stands further in than the one above it.
_ALIGNED = re.compile(r"\S(?: {3,}|\t)\S|^(?: {4,}|\t)\S|^( {0,3}+)\S.*+\n\1 {2}", re.MULTILINE)


def text_tree(text: str) -> Element:
    """Paragraphs keep their line breaks; one that is indented or set in columns is fenced."""
    root = make("div")
    for paragraph in _PARAGRAPH_END.split(text.strip("\n")):
        if _ALIGNED.search(paragraph.rstrip()):
            root.append(make("pre", paragraph.rstrip()))
        elif paragraph.strip():
            root.append(make("p", *with_breaks(paragraph.strip().splitlines())))
    return root
