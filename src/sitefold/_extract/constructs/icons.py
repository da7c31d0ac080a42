"""Icons are dropped, except one that is a cell's whole value, or a feature's tick or cross."""

import re

from turbohtml import Element, Text

from sitefold._extract.tree import Region, attribute, text_of

# These fonts draw a picture for a word such as "arrow_forward".
LIGATURES = ":is(i, span)[class*=material-icons], :is(i, span)[class*=material-symbols]"

_IN_CELLS = "td svg, td i, td .sr-only, td .visually-hidden, td span[class*=icon]"
_IN_ROWS = (
    ":is(svg, i[class], span[class*=icon], span[class*=material-])"
    ":is(li *, p > :first-child, div > :first-child)"
    ":not(a *, button *, nav *, td *, pre *, [role=button] *)"
)
_LONGEST_FEATURE = 200
# The end of a name such as "fa-check", "bi-x-circle-fill" or "check_circle".
_SIGN = re.compile(
    r"(?<![a-z0-9])(?:(?P<tick>check(?:mark)?|tick|done|yes|ok)|times|xmark|x|cross|close|cancel|no)"
    r"(?:[-_](?:circle|square|fill|lg|outline|alt|icon))*(?!\S)"
)
# Material for MkDocs and Heroicons inline an icon without its name, so match the start of its path.
_TICKS = (
    *("M21 7 9 19l-5.5-5.5", "M.41 13.41 6 19l", "M13.78 4.22a.75.75", "M21.03 5.72a.75.75"),
    *("M5 13l4 4L19 7", "m4.5 12.75 6 6", "M4.5 12.75l6 6"),
)
_CROSSES = (
    *("M19 6.41 17.59 5 12", "M3.72 3.72a.75.75", "M5.72 5.72a.75.75"),
    *("M6 18L18 6", "M6 18 18 6"),
)
_LONGEST_NAME = 25


def name_icons(region: Region) -> None:
    for icon in region.select(_IN_CELLS):
        name = _name(icon)
        cell = icon.closest("td") if 0 < len(name) < _LONGEST_NAME else None
        if cell is not None and text_of(cell) == text_of(icon):
            icon.replace_with(Text(name))
    _sign_features(region)


def _sign_features(region: Region) -> None:
    """Write the signs if there are crosses, as in a price list. Ticks alone are bullets."""
    signs = {icon: sign for icon in region.select(_IN_ROWS) if (sign := _drawn(icon))}
    icons = {icon.closest("li, p, div"): icon for icon in reversed(signs)}
    rows = {
        icon: row
        for row, icon in icons.items()
        if row is not None and len(text_of(icon)) < len(text_of(row)) < _LONGEST_FEATURE
    }
    has_ticks = any(signs[icon] == "✓" for icon in rows)
    # On a page without ticks, a cross outside a list is a close button.
    marked = [icon for icon, row in rows.items() if has_ticks or row.tag == "li"]
    if any(signs[icon] == "✗" for icon in marked):
        for icon in marked:
            icon.replace_with(Text(f" {signs[icon]} "))


def _name(icon: Element) -> str:
    if given := icon.attr("aria-label") or icon.attr("title"):
        return given
    if (text := text_of(icon)) and icon.matches("svg, .sr-only, .visually-hidden"):
        return text
    return _drawn(icon)


def _drawn(icon: Element) -> str:
    """The tick or cross that an icon shows, if any."""
    if icon.tag != "svg" and (text := text_of(icon)):
        return _sign(text) if icon.matches(LIGATURES) else ""
    part = icon.select_one("path, use") or icon
    outline = attribute(part, "d")
    drawn = (sign for sign, start in (("✓", _TICKS), ("✗", _CROSSES)) if outline.startswith(start))
    names = (attribute(icon, "class"), attribute(icon, "data-icon"), attribute(part, "href"))
    return next(drawn, "") or _sign(" ".join(names))


def _sign(names: str) -> str:
    found = None if "flag" in names else _SIGN.search(names.lower())
    return "" if found is None else "✓" if found["tick"] else "✗"
