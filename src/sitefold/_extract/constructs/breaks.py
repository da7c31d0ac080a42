"""Line breaks and horizontal rules."""

import re
from itertools import groupby

from turbohtml import Element, Text

from sitefold._extract.constructs.emphasis import DOUBLED_EMPHASIS
from sitefold._extract.tree import (
    BLOCKS,
    HEADINGS,
    VERBATIM,
    make,
    matches,
    previous_content,
    tag_of,
)

_DELIMITER_ROW = re.compile(r"\s*[|:][ |:]*-[ |:-]*\s*")


def normalise_line_breaks(root: Element) -> None:
    """Split inline elements at each <br>, and turn two in a row into a paragraph break."""
    if root.select_one("br") is None:
        return
    for line_break in root.select("br:is(a *, sup *, sub *)"):
        line_break.replace_with(Text(" "))
    # Unclosed <b> tags nest one for each line, and splitting them all would be quadratic.
    root.strip_tags(DOUBLED_EMPHASIS)
    for element in reversed(root.select(":is(strong, em, del):has(br)")):
        _split_at_breaks(element)
    for line_break in reversed(root.select("br + br")):
        if tag_of(previous_content(line_break)) == "br":
            if line_break.closest(HEADINGS) is None:
                line_break.insert_after(make("p"))
            line_break.extract()
    for line_break in root.select("br"):
        _tidy(line_break)


def _tidy(line_break: Element) -> None:
    before, line = previous_content(line_break), line_break.next_sibling
    if before is None or matches(before, BLOCKS):
        line_break.extract()
    elif isinstance(line, Text) and _DELIMITER_ROW.fullmatch(line.data):
        # A line such as "|---|" would turn the one above into a table's header.
        line.replace_with(make(VERBATIM, "\\" + line.data.strip()))


def _split_at_breaks(element: Element) -> None:
    for is_break, nodes in groupby(list(element), lambda node: tag_of(node) == "br"):
        run = list(nodes)
        if is_break or not any(isinstance(node, Element) or node.text.strip() for node in run):
            element.insert_before(*run)
        else:
            element.insert_before(line := make(element.tag))
            line.extend(run)
    element.extract()


def remove_outer_rules(root: Element) -> None:
    """Remove any <hr> before the first text or after the last."""
    if root.select_one("hr") is None:
        return
    nodes = list(root.descendants)
    for ordered in (nodes, reversed(nodes)):
        for node in ordered:
            if isinstance(node, Text) and node.data.strip():
                break
            if tag_of(node) == "hr":
                node.extract()
