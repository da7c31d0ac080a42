"""Icons say nothing in text, except in a table of features, where one is a cell's whole value."""

import re

from turbohtml import Element, Text

from sitefold._extract.tree import Region, attribute, text_of

# These fonts draw a picture for a word such as "arrow_forward".
LIGATURES = ":is(i, span)[class*=material-icons], :is(i, span)[class*=material-symbols]"

_IN_CELLS = "td svg, td i, td .sr-only, td .visually-hidden, td span[class*=icon]"
# The end of a name such as "fa-check", "bi-x-circle-fill" or "check_circle".
_SIGN = re.compile(
    r"(?<![a-z0-9])(?:(?P<tick>check(?:mark)?|tick|done|yes|ok)|times|xmark|x|cross|close|no)"
    r"(?:[-_](?:circle|square|fill|lg|outline|alt|icon))*(?!\S)"
)
# Material for MkDocs inlines an icon without its name, so only the outline tells which it is.
_OUTLINES = {
    "✓": ("M21 7 9 19l-5.5-5.5", "M.41 13.41 6 19l", "M13.78 4.22a.75.75", "M21.03 5.72a.75.75"),
    "✗": ("M19 6.41 17.59 5 12", "M3.72 3.72a.75.75", "M5.72 5.72a.75.75"),
}
_LONGEST_NAME = 25


def name_icons(region: Region) -> None:
    for icon in region.select(_IN_CELLS):
        name = _name(icon)
        cell = icon.closest("td") if 0 < len(name) < _LONGEST_NAME else None
        if cell is not None and text_of(cell) == text_of(icon):
            icon.replace_with(Text(name))


def _name(icon: Element) -> str:
    if given := icon.attr("aria-label") or icon.attr("title"):
        return given
    if text := text_of(icon):
        if icon.matches(LIGATURES):
            return _sign(text)
        return text if icon.matches("svg, .sr-only, .visually-hidden") else ""
    part = icon.select_one("path, use") or icon
    outline = attribute(part, "d")
    drawn = (sign for sign, start in _OUTLINES.items() if outline.startswith(start))
    names = (attribute(icon, "class"), attribute(icon, "data-icon"), attribute(part, "href"))
    return next(drawn, "") or _sign(" ".join(names))


def _sign(names: str) -> str:
    found = _SIGN.search(names.lower())
    return "" if found is None else "✓" if found["tick"] else "✗"
