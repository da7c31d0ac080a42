"""Replaces an SVG diagram with its title and labels."""

import re

from turbohtml import Element

from sitefold._extract.tree import HEADINGS, Region, attribute, make, outermost, tag_of, text_of

_LABELS = "text, foreignObject"
_DECORATION = f"a, button, [aria-hidden=true], header, nav, footer, {HEADINGS}"
_EMBLEM = re.compile(r"\b(?:logo|icon|out of 5)\b", re.IGNORECASE)
_FEWEST_LABELS = 2
_MOST_LABELS = 200
_FEWEST_WORDS_ALONE = 5


def describe_diagrams(region: Region) -> None:
    for drawing in outermost(region.select("svg:has(text, foreignObject, desc, title)")):
        if drawing.closest(_DECORATION) is None and (lines := _description(drawing)):
            # Mermaid draws inside the <pre> that held its source.
            pre = drawing.closest("pre")
            drawing.replace_with(make("figure", *lines))
            if pre is not None and pre.select_one("code") is None:
                pre.tag = "div"


def _description(drawing: Element) -> list[Element]:
    drawing.remove("style, script, defs, symbol, switch > foreignObject ~ *")
    own = [part for part in drawing if tag_of(part) in ("title", "desc")]
    said = [text_of(part) for part in own] or [drawing.attr("aria-label") or ""]
    said = [text for text in dict.fromkeys(said) if text and not text.startswith("Created with ")]
    if _EMBLEM.search(" ".join([*said, attribute(drawing, "class")])):
        return []
    texts = dict.fromkeys(map(_label, outermost(drawing.select(_LABELS))))
    # The numbers along a chart's axes say nothing without the picture.
    labels = [text for text in texts if any(map(str.isalpha, text))][:_MOST_LABELS]
    if len(labels) >= _FEWEST_LABELS:
        said.append("; ".join(labels))
    elif drawing.attr("role") != "img" or len(" ".join(said).split()) < _FEWEST_WORDS_ALONE:
        return []
    return [make("p", text) for text in said]


def _label(label: Element) -> str:
    for line in label.select("tspan[x], tspan[dy], br, p, div"):
        line.insert_before(make("span", " "))
    return text_of(label)
