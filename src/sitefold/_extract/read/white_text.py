"""White text on a background that is known to be white."""

import re
from itertools import chain

from turbohtml import Element

from sitefold._extract.tree import Region, attribute

_WHITE = (
    r"(?:white|#f[d-f]f[d-f]f[d-f](?:ff)?|#ffff?"
    r"|rgba?\((?:25[3-5][, ]+){2}25[3-5](?:, *1)?\))(?![\w(])"
)
_WHITE_TEXT = re.compile(rf"(?<![\w-])color:\s*{_WHITE}", re.IGNORECASE)
_WHITE_RULE = re.compile(rf"\{{\s*color:\s*{_WHITE}[^:{{}}]*\}}", re.IGNORECASE)
_COLOURED = re.compile(
    rf"(?:background(?:-color|-image)?:\s*+(?!{_WHITE}|none|transparent)|text-shadow|text-stroke"
    r"|color-scheme:[\w\s]*dark)",
    re.IGNORECASE,
)
_CLASS = re.compile(r"\.([\w-]+)")
_CLASS_RULE = re.compile(r"(?:^|[{}])\s*[a-z]*(\.[A-Za-z_][\w-]*)\s*\Z")
_SUBJECT = re.compile(r"([.#]?[\w-]++|\*)(?:\[[^\]]*+\])*+(?::[^\s,]*+)?\s*+(?:,|\Z)")
_PERHAPS_WHITE = "[style*=color]:is([style*='#f' i], [style*=white i], [style*='(25'])"
_OWN_LOOK = "a, button, img, [class], [style*=color], font[color]"
_WHITE_BACKGROUND = re.compile(rf"background(?:-color)?:\s*{_WHITE}", re.IGNORECASE)
_UNKNOWN_BACKGROUND = re.compile(r"@import|color-scheme:[\w\s]*dark")


def white_on_white(region: Region, css: str) -> list[Element]:
    """With a linked style sheet or a dark scheme, only an inline white background counts."""
    styled = region.select(_PERHAPS_WHITE)
    whites = [element for element in styled if _WHITE_TEXT.search(attribute(element, "style"))]
    whites += filter(_has_white_attribute, region.select("font[color]"))
    if _UNKNOWN_BACKGROUND.search(css):
        return list(filter(_is_on_inline_white, filter(_is_bare, whites)))
    # A script may style a class that the page's own CSS does not mention.
    known = set(_CLASS.findall(css)) if whites else set()
    whites = [one for one in whites if known.issuperset(attribute(one, "class").split())]
    if classes := _white_classes(css, region):
        whites += region.root.select(classes)
    coloured = _names_with_background(css) if whites else set()
    return [one for one in whites if _is_bare(one) and not _is_on_colour(one, coloured)]


def _is_bare(element: Element) -> bool:
    return not element.select_one(_OWN_LOOK) and not element.closest("a, button")


def _is_on_inline_white(element: Element) -> bool:
    """Whether its nearest ancestor that CSS could select has an inline white background."""
    holder = element.closest("[class], [id], [bgcolor], [style*=background]")
    return holder is not None and _WHITE_BACKGROUND.search(_background(holder)) is not None


def _background(element: Element) -> str:
    colour = element.attr("bgcolor") or element.attr("background") or "none"
    return f"{attribute(element, 'style')};background:{colour}"


def _has_white_attribute(font: Element) -> bool:
    return _WHITE_TEXT.match(f"color:{attribute(font, 'color')}") is not None


def _white_classes(css: str, region: Region) -> str:
    preludes = (css[max(r.start() - 100, 0) : r.start()] for r in _WHITE_RULE.finditer(css))
    names = {found[1] for found in map(_CLASS_RULE.search, preludes) if found}
    return ",".join(sorted(names & region.names))


def _names_with_background(css: str) -> set[str]:
    """The tags, classes and ids that some rule gives a background."""
    names: set[str] = set()
    for rule in css.split("}"):
        prelude, _, declarations = rule.rpartition("{")
        if _COLOURED.search(declarations):
            names.update(_SUBJECT.findall(prelude[-1000:]))
    return names


def _is_on_colour(element: Element, coloured: set[str]) -> bool:
    for holder in chain([element], element.ancestors):
        if not isinstance(holder, Element):
            break
        classes = attribute(holder, "class")
        names = [holder.tag, f"#{holder.attr('id')}", *(f".{name}" for name in classes.split())]
        if (
            _COLOURED.search(_background(holder))
            or not coloured.isdisjoint(names)
            or re.search(r"dark|black|bg-|background", classes)
        ):
            return True
    return "*" in coloured or "root" in coloured
