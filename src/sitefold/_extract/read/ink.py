"""White text on a background that is known to be white."""

import re
from itertools import chain

from turbohtml import Element

from sitefold._extract.tree import Region, attribute

_WHITE = (
    r"(?:white|#f[d-f]f[d-f]f[d-f](?:ff)?|#ffff?"
    r"|rgba?\((?:25[3-5][, ]+){2}25[3-5](?:, *1)?\))(?![\w(])"
)
_WHITE_INK = re.compile(rf"(?<![\w-])color:\s*{_WHITE}", re.IGNORECASE)
_WHITE_RULE = re.compile(rf"\{{\s*color:\s*{_WHITE}[^:{{}}]*\}}", re.IGNORECASE)
_PAINT = re.compile(
    rf"(?:background(?:-color|-image)?:\s*+(?!{_WHITE}|none|transparent)|text-shadow|text-stroke"
    r"|color-scheme:[\w\s]*dark)",
    re.IGNORECASE,
)
_CLASS = re.compile(r"\.([\w-]+)")
_CLASS_RULE = re.compile(r"(?:^|[{}])\s*[a-z]*(\.[A-Za-z_][\w-]*)\s*\Z")
_SUBJECT = re.compile(r"([.#]?[\w-]++|\*)(?:\[[^\]]*+\])*+(?::[^\s,]*+)?\s*+(?:,|\Z)")
_PERHAPS_WHITE = "[style*=color]:is([style*='#f' i], [style*=white i], [style*='(25'])"
_OWN_LOOK = "a, button, img, [class], [style*=color], font[color]"
_WHITE_PAPER = re.compile(rf"background(?:-color)?:\s*{_WHITE}", re.IGNORECASE)
_UNKNOWN_PAINT = re.compile(r"@import|color-scheme:[\w\s]*dark")


def white_on_white(region: Region, css: str) -> list[Element]:
    """Where a linked style sheet or a dark scheme may paint the page, white is just a colour."""
    styled = region.select(_PERHAPS_WHITE)
    whites = [element for element in styled if _WHITE_INK.search(attribute(element, "style"))]
    whites += filter(_has_white_attribute, region.select("font[color]"))
    if _UNKNOWN_PAINT.search(css):
        return list(filter(_is_on_inline_white, filter(_is_bare, whites)))
    # A class that the page's own rules do not explain is styled by a script, if at all.
    known = set(_CLASS.findall(css)) if whites else set()
    whites = [one for one in whites if known.issuperset(attribute(one, "class").split())]
    if classes := _white_classes(css, region):
        whites += region.root.select(classes)
    painted = _painted_names(css) if whites else set()
    return [one for one in whites if _is_bare(one) and not _is_on_paint(one, painted)]


def _is_bare(element: Element) -> bool:
    return not element.select_one(_OWN_LOOK) and not element.closest("a, button")


def _is_on_inline_white(element: Element) -> bool:
    """Whether a holder's own style is white, and no sheet could single out what lies in it."""
    holder = element.closest("[class], [id], [bgcolor], [style*=background]")
    return holder is not None and _WHITE_PAPER.search(_paper(holder)) is not None


def _paper(element: Element) -> str:
    paper = element.attr("bgcolor") or element.attr("background") or "none"
    return f"{attribute(element, 'style')};background:{paper}"


def _has_white_attribute(font: Element) -> bool:
    return _WHITE_INK.match(f"color:{attribute(font, 'color')}") is not None


def _white_classes(css: str, region: Region) -> str:
    preludes = (css[max(r.start() - 100, 0) : r.start()] for r in _WHITE_RULE.finditer(css))
    names = {found[1] for found in map(_CLASS_RULE.search, preludes) if found}
    return ",".join(sorted(names & region.names))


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
        if (
            _PAINT.search(_paper(holder))
            or not painted.isdisjoint(names)
            or re.search(r"dark|black|bg-|background", classes)
        ):
            return True
    return "*" in painted or "root" in painted
