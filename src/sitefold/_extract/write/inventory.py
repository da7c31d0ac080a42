"""The finished content's headings, defined names and lead paragraph."""

from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from sitefold._extract.constructs.definitions import DEFINES, entry_of
from sitefold._extract.constructs.footnotes import NOTE
from sitefold._extract.constructs.headings import ANCHOR
from sitefold._extract.read.invisible import clean_line
from sitefold._extract.read.title import heading_text
from sitefold._extract.tree import BLOCKS, HEADING_TAGS, HEADINGS, VERBATIM, attribute, tag_of
from sitefold._model.document import Definition, Heading
from sitefold._model.places import LONGEST_ANCHOR

_NESTED = f"li, ul, ol, menu, blockquote, {NOTE}"
_NOT_PROSE = (
    f"{_NESTED}, table, figure, details:not([open]), .deprecated, .versionadded, .versionchanged"
)
_SHORTEST_LEAD = 40
_SENTENCE_ENDS = tuple(".!?:。！？")


class Inventory(NamedTuple):
    """Each entry has the element that it is written from."""

    headings: list[tuple[Element, Heading]]
    definitions: list[tuple[Element, Definition]]


def take_inventory(root: Element) -> Inventory:
    found = Inventory([], [])
    for element in root.select(f"{HEADINGS}, [{DEFINES}]"):
        if element.tag not in HEADING_TAGS:
            section, anchor = max(len(found.headings) - 1, 0), _anchor(element, "id")
            entry = entry_of(element)
            for name in attribute(element, DEFINES).splitlines():
                found.definitions.append((entry, Definition(clean_line(name), anchor, section)))
        elif element.closest(_NESTED) is None:
            heading = Heading(int(element.tag[1]), heading_text(element), _anchor(element, ANCHOR))
            found.headings.append((element, heading))
    return found


def _anchor(element: Element, name: str) -> str | None:
    anchor = attribute(element, name)
    return anchor if 0 < len(anchor) <= LONGEST_ANCHOR else None


def lead_of(root: Element) -> str:
    """The first paragraph that reads as prose; failing that, the first short sentence."""
    short = ""
    for block in islice(root.iter_elements(("p", "div", "dd", "h2")), 200):
        if block.tag == "h2":
            # A short sentence about the whole page beats a long one about its first section.
            if short.endswith("."):
                break
            continue
        text = "" if block.closest(_NOT_PROSE) else _opening_prose(block)
        is_sentence = text.endswith(_SENTENCE_ENDS)
        if len(text) >= _SHORTEST_LEAD * (1 if is_sentence else 2) or (" — " in text and not short):
            return clean_line(text)
        if is_sentence and not short:
            short = text
    return clean_line(short)


def _opening_prose(block: Element) -> str:
    """The block's own text before any inner block, unless it is a label or mostly links."""
    pieces, decorated = [], 0
    for node in block:
        if isinstance(node, Element):
            if node.matches(BLOCKS) or node.select_one(BLOCKS):
                break
            if node.tag == VERBATIM and node.attr("note"):
                continue
            decorated += len(node.text) if node.tag in ("a", "strong", VERBATIM) else 0
        pieces.append(" " if tag_of(node) == "br" else node.text)
    text = " ".join("".join(pieces).split())
    return text if decorated <= 0.7 * len(text) else ""
