"""White text on a page that nothing paints another colour."""

import re
from collections import defaultdict
from itertools import chain

from turbohtml import Element, Text

from sitefold._extract.tree import HEADINGS, Region, attribute, parent_of, stands_alone

_WHITE = (
    r"(?:white|#f[d-f]f[d-f]f[d-f](?:ff)?|#ffff?"
    r"|rgba?\((?:25[3-5][, ]+){2}25[3-5](?:, *1)?\))(?![\w(])"
)
_WHITE_INK = re.compile(rf"(?<![\w-])color:\s*{_WHITE}", re.IGNORECASE)
_WHITE_RULE = re.compile(rf"\{{\s*color:\s*{_WHITE}[^:{{}}]*\}}", re.IGNORECASE)
_PAINT = re.compile(
    rf"(?:background(?:-color|-image)?:\s*+(?!{_WHITE}|none|transparent)|text-shadow|text-stroke)",
    re.IGNORECASE,
)
_CLASS_RULE = re.compile(r"(?:^|[{}])\s*[a-z]*(\.[A-Za-z_][\w-]*)\s*\Z")
_SUBJECT = re.compile(r"([.#]?[\w-]++|\*)(?:\[[^\]]*+\])*+(?::[^\s,]*+)?\s*+(?:,|\Z)")
_PERHAPS_WHITE = "[style*=color]:is([style*='#f' i], [style*=white i], [style*='(25'])"
_OWN_LOOK = "a, button, img, [class], [style*=color], font[color]"
_LEAST_PROSE = 80


def white_on_white(region: Region, css: str) -> list[Element]:
    """Only amid plain prose: a linked style sheet may paint a banner or a button."""
    is_all_known = "@import" not in css
    styled = region.select(_PERHAPS_WHITE)
    whites = [element for element in styled if _WHITE_INK.search(attribute(element, "style"))]
    whites += filter(_has_white_attribute, region.select("font[color]"))
    if is_all_known and (classes := _white_classes(css, region)):
        whites += region.root.select(classes)
    by_holder: dict[Element, list[Element]] = defaultdict(list)
    for element in whites:
        may_be_painted = not is_all_known and element.matches(f"[class], {HEADINGS}")
        if not may_be_painted and not element.select_one(_OWN_LOOK) and not element.closest("a"):
            by_holder[_holder(element)].append(element)
    suspects = [
        element
        for holder, held in by_holder.items()
        if _plain_prose(holder, set(held))
        >= max(_LEAST_PROSE, 0 if is_all_known else sum(len(element.text) for element in held))
        for element in held
    ]
    painted = _painted_names(css) if suspects else set()
    return [element for element in suspects if not _is_on_paint(element, painted)]


def _has_white_attribute(font: Element) -> bool:
    return _WHITE_INK.match(f"color:{attribute(font, 'color')}") is not None


def _white_classes(css: str, region: Region) -> str:
    preludes = (css[max(r.start() - 100, 0) : r.start()] for r in _WHITE_RULE.finditer(css))
    names = {found[1] for found in map(_CLASS_RULE.search, preludes) if found}
    return ",".join(sorted(names & region.names))


def _holder(element: Element) -> Element:
    while (parent := parent_of(element)) and stands_alone(element):
        element = parent
    return parent or element


def _plain_prose(holder: Element, whites: set[Element]) -> int:
    return sum(
        len(node.text.strip())
        for node in holder
        if isinstance(node, Text)
        or (
            isinstance(node, Element)
            and node not in whites
            and node.matches("p:not([style*=color], :has([style*=color], font))")
        )
    )


def _painted_names(css: str) -> set[str]:
    """The tags, classes and ids that some rule gives a background."""
    names: set[str] = set()
    for rule in css.split("}"):
        prelude, _, declarations = rule.rpartition("{")
        if _PAINT.search(declarations):
            names.update(_SUBJECT.findall(prelude[-1000:]))
    return names


def _is_on_paint(element: Element, painted: set[str]) -> bool:
    for holder in chain([element], element.ancestors):
        if not isinstance(holder, Element):
            break
        classes = attribute(holder, "class")
        names = [holder.tag, f"#{holder.attr('id')}", *(f".{name}" for name in classes.split())]
        paper = holder.attr("bgcolor") or holder.attr("background") or "none"
        if (
            _PAINT.search(f"{attribute(holder, 'style')};background:{paper}")
            or not painted.isdisjoint(names)
            or re.search(r"dark|black|bg-|background", classes)
        ):
            return True
    return "*" in painted or "root" in painted
