"""Escapes dollar signs in prose where Markdown would read a pair as a formula: "$5 or 5$"."""

import re
from collections import defaultdict

from turbohtml import Element, Text

from sitefold._extract.tree import ANY_BLOCK, VERBATIM, make, parent_of

# This also matches at the start of a text node, which may follow a delimiter such as "**".
_CAN_CLOSE = re.compile(r"(?<!\s)\$")
_LITERAL = f"code, pre, {VERBATIM}"


def dollars_to_escape(root: Element, texts: list[Text]) -> list[Element]:
    """Of the elements that hold these texts, those whose dollar signs could pair."""
    by_block: dict[Element, list[tuple[Text, Element]]] = defaultdict(list)
    for text in texts:
        if holder := parent_of(text):
            by_block[holder.closest(ANY_BLOCK) or root].append((text, holder))
    found: dict[Element, None] = {}
    for block, held in by_block.items():
        first = held[0][0].data
        if (
            _CAN_CLOSE.search(first, first.index("$") + 1)
            or any(_CAN_CLOSE.search(text.data) for text, _ in held[1:])
            or block.select_one("[href*='$'], [src*='$'], [alt*='$']")
        ):
            found.update((holder, None) for _, holder in held if not holder.closest(_LITERAL))
    return list(found)


def escape_dollars(holder: Element) -> None:
    for text in [node for node in holder if isinstance(node, Text) and "$" in node.data]:
        pieces = filter(None, re.split(r"(\$)", text.data))
        text.replace_with(*(make(VERBATIM, "\\$") if one == "$" else Text(one) for one in pieces))
