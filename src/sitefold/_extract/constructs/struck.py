"""Text that is crossed out, such as an old price, stays crossed out."""

import re

from turbohtml import Element

from sitefold._extract.read.styles import simple_selectors
from sitefold._extract.tree import ANY_BLOCK, Region, make, matches, outermost, text_nodes

_STRUCK = (
    "del, s, strike, [style*=line-through i], .line-through, .text-decoration-line-through,"
    ".strike, .strikethrough, .strike-through, .is-strikethrough, .crossed-out, .old-price,"
    ".price-old, .was-price, .price-was, .compare-at-price, .price--compare"
)
_RULE = re.compile(r"line-through")
_LONGEST_RULE = 1000
_MOST_RULES = 50


def mark_struck_text(region: Region, css: str) -> None:
    """`~~` cannot span lines, so in an element that holds blocks each text is struck separately."""
    selectors = ",".join([region.possible(_STRUCK), *_by_sheet(css, region)])
    for element in outermost(region.root.select(selectors)):
        if element.closest("pre"):
            continue
        if element.tag == "code":
            element.wrap(make("del"))
        elif element.select_one(f"{ANY_BLOCK}, br") is None:
            element.wrap_children(make("del"))
        else:
            _strike_each_text(element)
        if element.tag in ("del", "s", "strike"):
            element.tag = "span"


def _strike_each_text(element: Element) -> None:
    for text in [text for text in text_nodes(element) if text.data.strip()]:
        if not matches(text.parent, "pre, pre *"):
            text.wrap(make("del"))


def _by_sheet(css: str, region: Region) -> list[str]:
    found: list[str] = []
    for rule in _RULE.finditer(css):
        before = css[max(rule.start() - _LONGEST_RULE, 0) : rule.start()]
        prelude = re.split("[{}]", before.rpartition("{")[0])[-1]
        found += simple_selectors(prelude, region)
    return list(dict.fromkeys(found))[:_MOST_RULES]
