"""Running text: the many inline tags and styles, reduced to the few that Markdown has."""

import re
from typing import cast

from turbohtml import Element, Node, Text

from sitefold._extract.constructs.spacing import keep_words_apart
from sitefold._extract.tree import Region, attribute, next_content, previous_content, with_breaks

_SAME_AS = {
    **dict.fromkeys(("tt", "kbd", "samp"), "code"),
    **dict.fromkeys(("i", "var", "dfn"), "em"),
    **dict.fromkeys(("s", "strike"), "del"),
    "b": "strong",
}
_WITHOUT_MEANING = "font, small, big, u, abbr, acronym, cite, mark, ins, label, time, wbr, nobr"
_STYLED_AS = re.compile(
    r"font-style:\s*(?P<em>italic)"
    r"|vertical-align:\s*(?:(?P<sup>super)|(?P<sub>sub))"
)
_WEIGHT = re.compile(r"font-weight:\s*(?:(?P<bold>bold|[6-9]00)|normal|400)")
_KEEPS_LINES = re.compile(r"white-space:\s*(?:pre|break-spaces)")


def simplify_inline(region: Region) -> None:
    root = region.root
    for button in region.select("button"):
        if isinstance(previous_content(button), Text) and isinstance(next_content(button), Text):
            button.tag = "span"
        else:
            button.extract()
    keep_words_apart(region)
    for element in root.select("[style]"):
        _apply_style(element)
    for comment in cast("list[Node]", root.xpath(".//comment()")):
        comment.extract()
    root.strip_tags("span")
    region.unwrap(_WITHOUT_MEANING)
    for element in region.select(", ".join(_SAME_AS)):
        element.tag = _SAME_AS[element.tag]


def _apply_style(element: Element) -> None:
    """Replace the style with tags. It must go, since the serialiser takes pre-wrap for code."""
    style = attribute(element, "style")
    del element.attrs["style"]
    if element.tag in ("span", "b") and (weight := _WEIGHT.search(style)):
        element.tag = "strong" if weight["bold"] else "span"
    if element.tag == "span" and (styled := _STYLED_AS.search(style)):
        element.tag = styled.lastgroup or "span"
    if _KEEPS_LINES.search(style) and element.closest("pre, code") is None:
        for node in [node for node in element if isinstance(node, Text)]:
            if "\n" in node.data.strip():
                node.replace_with(*with_breaks(node.data.split("\n")))
