"""What a page's own CSS hides. Linked style sheets are not fetched."""

import re
from collections.abc import Iterator
from functools import lru_cache

from turbohtml import Element

from sitefold._extract.tree import Region, attribute

_HIDES = re.compile(
    r"""(?<![\w-])(?:
        display:none | (?:content-)?visibility:(?:hidden|collapse)
        | (?P<clear>color:(?:transparent|(?:rgb|hsl)a\((?:[\d.%]+,){3}0\)))
        | font-size:(?:0*\.?0+[a-z%]*|[01](?:\.\d+)?p[xt]|0?\.0\d*r?em)(?![\w.])
        | (?P<faded>opacity:(?:0*\.?0+(?![\d.])|0?\.0[0-2]))
        | (?:left|top|right|text-indent|margin-left|margin-top):-(?:\d{4,}|999|\d{3}(?:r?em|v[wh]))
        | clip:rect\((?:[01](?:px)?,?){4}\) | clip-path:inset\((?:50|100)%\)
        | transform:scale\(0\)
        | (?P<flat>(?:max-)?(?:height|width):[01](?:px)?(?![\w.%]))
    )""",
    re.VERBOSE,
)
_COLOUR = re.compile(r"(?<![\w-])color:([^;!]+)")
_BACKGROUND = re.compile(r"background(?:-color)?:([^;!]+)")
_COLOUR_NAMES = {
    **dict.fromkeys(("white", "#ffffff", "rgb(255,255,255)"), "#fff"),
    **dict.fromkeys(("black", "#000000", "rgb(0,0,0)"), "#000"),
}
_ANIMATED = re.compile(r"transform|transition|animation|will-change")

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
# Matching the colon first and looking back at the property is much quicker.
_SUSPECT = re.compile(
    r""":\s?(?:
        none(?:(?<=display:none)|(?<=display:\snone))
        | hidden(?:(?<=ility:hidden)|(?<=ility:\shidden))
        | 0(?:(?<=(?:city|size):0)|(?<=(?:city|size):\s0))(?:px)?\s*[;}!]
        | -\d{3} | rect\( | inset\( | (?:\#fff|white)f*;\s*backg
    )""",
    re.VERBOSE,
)
_ATTRIBUTE = r"""\[[a-zA-Z][\w-]*+(?:[~|^$*]?=(?:[A-Za-z_][\w-]*+|"[^"\\\n]*+"|'[^'\\\n]*+'))?\]"""
_PART = rf"(?:[a-z][a-z0-9]*+(?:-[a-z0-9]++)*+|[.#][A-Za-z_][\w-]*+|{_ATTRIBUTE})"
_SIMPLE_SELECTOR = re.compile(rf"{_PART}(?: ?+(?:> ?+)?+{_PART}){{0,8}}")
"""Tags, classes, ids and attributes, alone or nested."""
_NAME = re.compile(r"\[[\w-]+|[.#]?[\w-]+")
_ATTRIBUTE_VALUE = re.compile(r"[~|^$*]?=[^\]]*")
_CLASS = re.compile(r"\.[\w-]+")
_SHOWING_RULE = re.compile(
    r"(?![\w-])[^\s{},]{0,100}+\s*+(?:,[^{}]{0,1000}+)?\{[^{}]{0,1000}?"
    r"(?:display:\s*+(?!none)|visibility:\s*visible|position:\s*static|opacity:\s*1)"
)
_SHOWING_BELOW = re.compile(
    r"(?![\w-])[^{}]{0,1000}+\{[^{}]{0,1000}?(?:display:\s*+(?!none)|visibility:\s*visible)"
)
# An entrance animation, or a state that a script changes.
_TEMPORARY = re.compile(
    r"cloak|fade|reveal|anim|opacity|appear|lazy|elementor-invisible"
    r"|\[[^\]]*(?:aria-|active|open|closed|state|status|selected|collapsed|expanded|show)"
)
_MAX_RULES = 200


@lru_cache(maxsize=1024)
def hides(style: str) -> bool:
    """Whether these declarations keep an element's text from being seen."""
    style = "".join(style.lower().split())
    for found in _HIDES.finditer(style):
        if found["faded"] and _ANIMATED.search(style):
            continue  # The first frame of an animation.
        if found["flat"] and ("overflow:hidden" not in style or "padding" in style):
            continue  # A spacer, or the frame of a video.
        if found["clear"] and "background" in style:
            continue  # Lettering filled with a gradient.
        return True
    return "background" in style and same_colours(style)


def sets_only_type_size(style: str) -> bool:
    """A zero font size also closes the gaps between children that set their own."""
    return not hides(re.sub("font-size", "", style, flags=re.IGNORECASE))


def same_colours(style: str) -> bool:
    style = "".join(style.lower().split())
    text, background = _COLOUR.search(style), _BACKGROUND.search(style)
    if not (text and background) or text[1] in ("inherit", "initial", "unset"):
        return False
    return len({_COLOUR_NAMES.get(found[1], found[1]) for found in (text, background)}) == 1


def style_sheet(root: Element, color_scheme: str) -> str:
    """The CSS that applies on every screen. A linked style sheet becomes an empty @import."""
    return ("html{color-scheme:dark}" if "dark" in color_scheme.lower() else "") + "\n".join(
        style.text if style.tag == "style" else "@import '';"
        for style in root.iter_elements(("style", "link"))
        if (style.tag == "style" or "stylesheet" in attribute(style, "rel").lower())
        and attribute(style, "media") in ("", "all", "screen")
        and not style.closest("noscript")
    )


def hidden_by_sheet(css: str, region: Region) -> list[Element]:
    """What the style sheet hides and never shows again."""
    css = _COMMENT.sub("", css) if "/*" in css else css
    selectors = [
        selector
        for prelude, declarations in _top_level_suspects(css)
        for selector in simple_selectors(prelude, region)
        if not _TEMPORARY.search(selector) and _hides_for_good(declarations)
    ]
    selectors = list(dict.fromkeys(selectors))[:_MAX_RULES]
    found = region.root.select(",".join(selectors)) if selectors else []
    lasting = [
        selector
        for selector in selectors
        if any(element.matches(selector) for element in found)
        and not _is_shown_again(css, selector)
    ]
    return [element for element in found if element.matches(",".join(lasting))] if lasting else []


def simple_selectors(prelude: str, region: Region) -> Iterator[str]:
    """A rule's selectors that have no pseudo-class, and only classes that the page uses."""
    for selector in map(str.strip, prelude.split(",")):
        classes = _CLASS.findall(_ATTRIBUTE_VALUE.sub("", selector))
        if region.names.issuperset(classes) and _SIMPLE_SELECTOR.fullmatch(selector):
            yield selector


def _hides_for_good(declarations: str) -> bool:
    # Among other declarations, these are nearly always the first frame of an animation.
    lasting = re.sub(r"opacity|font-size|height|width|transparent|scale", "", declarations)
    return hides(lasting) or (declarations.count(":") == 1 and hides(declarations))


def _top_level_suspects(css: str) -> Iterator[tuple[str, str]]:
    """The selectors and declarations of each rule outside @media that may hide something."""
    done = counted = depth = 0
    while found := _SUSPECT.search(css, done):
        opening, closing = css.rfind("{", done, found.start()), css.find("}", found.start())
        if closing < 0:
            return
        if opening >= 0:
            depth += css.count("{", counted, opening) - css.count("}", counted, opening)
            counted = opening
            if depth == 0:
                start = max(css.rfind("}", done, opening), css.rfind(";", done, opening), done - 1)
                yield css[start + 1 : opening], css[opening + 1 : closing]
        done = closing + 1


def _is_shown_again(css: str, selector: str) -> bool:
    """Whether another rule, for a state or a screen size, shows the same thing."""
    names = _NAME.findall(_ATTRIBUTE_VALUE.sub("", selector))
    name = next((name for name in reversed(names) if name[0] in ".#["), names[-1])
    # What ".tabs > div" hides, any rule below ".tabs" may show.
    showing = _SHOWING_RULE if name == names[-1] else _SHOWING_BELOW
    position = css.find(name)
    while position >= 0:
        is_whole = name[0] in ".#[" or css[position - 1 : position] in " \n\t>+~,{}"
        if is_whole and showing.match(css, position + len(name)):
            return True
        position = css.find(name, position + 1)
    return False
