"""White text on a blank page. It stays if the file paints anything that could be behind it."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from sitefold._extract.kinds.office.package import Package, tag, value

WHITE = "FFFFFF"

_FLOATING = {"anchor", "pict", "background", "framePr"}
_EFFECTS = {"outline", "shadow", "emboss", "imprint", "textOutline", "textFill", "glow"}
_SLIDE_EFFECTS = {"ln", "highlight", "outerShdw", "glow", "hlinkClick"}
_FILLS = {"blipFill", "gradFill", "pattFill", "grpFill", "fillRef", "graphic"}
_SOLID_BACKGROUND = "1001"


def blank(texts: list[Element]) -> bool:
    """Replace each with a space, as it keeps its neighbours apart. True if any had words."""
    had_words = any((text.text or "").strip() for text in texts)
    for text in texts:
        text.text = " "
    return had_words


def has_any(roots: Iterable[Element], tags: set[str]) -> bool:
    return any(tag(part) in tags for root in roots for part in root.iter())


def has_backdrop(word_parts: Iterable[Element]) -> bool:
    """A page colour, or a floating picture or shape, such as the one behind a cover's title."""
    return has_any(word_parts, _FLOATING)


def is_shaded(roots: Iterable[Element]) -> bool:
    """Whether Word's XML has shading or highlighting."""
    for part in (part for root in roots for part in root.iter()):
        if tag(part) == "shd":
            has_pattern = value(part) not in ("", "clear", "nil")
            if has_pattern or value(part, "fill").upper() not in ("", "AUTO", WHITE):
                return True
        elif tag(part) == "highlight" and value(part) not in ("none", "white"):
            return True
    return False


def is_white_run(properties: dict[str, Element]) -> bool:
    is_white = value(properties.get("color")).upper() == WHITE
    return is_white and _EFFECTS.isdisjoint(properties) and not is_shaded(properties.values())


def theme_colours(package: Package, part: str) -> dict[str, str]:
    """The theme's colours by name, such as lt1, for a workbook or a slide master."""
    scheme = package.related_tree(part, "theme").findall(".//{*}clrScheme/*")
    return {tag(one): one[0].get("lastClr") or one[0].get("val", "") for one in filter(len, scheme)}


def slide_theme(theme: dict[str, str], layers: Iterable[Element]) -> dict[str, str]:
    """With the names, such as bg1, that the slide, its layout or its master gives the colours."""
    maps = (one for layer in layers for one in layer.findall(".//*[@bg1]"))
    return theme | {key: theme.get(to, "") for key, to in next(maps, Element("")).items()}


def is_white_slide(layers: Iterable[Element], theme: dict[str, str]) -> bool:
    ground = next((one for layer in layers for one in layer.findall("*/{*}bg/*")), Element(""))
    solid = ground if ground.get("idx") == _SOLID_BACKGROUND else ground.find("{*}solidFill")
    return _colour(solid, theme) == WHITE


def white_on_slide(shape: Element, theme: dict[str, str]) -> Iterator[Element]:
    for run in shape.findall(".//{*}r"):
        is_white = _colour(run.find("{*}rPr/{*}solidFill"), theme) == WHITE
        yield from run.findall("{*}t") if is_white and not has_any([run], _SLIDE_EFFECTS) else ()


def _colour(holder: Element | None, theme: dict[str, str]) -> str:
    """The plain colour in a fill. Empty for a gradient, a picture, a tint or a shade."""
    if holder is None or len(holder) != 1 or len(holder[0]):
        return ""
    name = holder[0].get("val", "")
    return theme.get(name, name).upper()


def is_filled(shape: Element) -> bool:
    return has_any([shape], _FILLS) or shape.find(".//{*}spPr/{*}solidFill") is not None
