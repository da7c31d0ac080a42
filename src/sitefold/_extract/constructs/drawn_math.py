"""Recovers TeX from KaTeX's or MathJax's output, where the page has no source for it."""

import re
import unicodedata
from itertools import zip_longest

from turbohtml import Element

from sitefold._extract.constructs.mathml import MAX_DEPTH, to_tex
from sitefold._extract.tree import attribute, child_elements, make, matches

_CODE_POINT = re.compile(r"(?:^|mjx-c)([0-9A-F]{2,4}|1D[0-9A-F]{3})\b")
_TOKENS = frozenset({"mi", "mn", "mo", "ms", "mtext", "mspace"})
_NODE = re.compile(r"m(?:ath|row|style|frac|sqrt|root|su[bp]\w*|under\w*|over|t[rd]|table|enclose)")
_MOVED = {
    ("svg", "msubsup", 3): (0, 2, 1),
    ("html", "msubsup", 3): (0, 2, 1),
    ("html", "mover", 2): (1, 0),
    ("html", "mroot", 2): (1, 0),
    ("svg", "mroot", 3): (0, 1),
}
"""MathJax draws the parts of these in another order than MathML's."""
_ALPHABETS = {"DOUBLE-STRUCK": "double-struck", "SCRIPT": "script", "BOLD": "bold"}
_KATEX_ALPHABETS = {"mathbb": "double-struck", "mathcal": "script", "mathbf": "bold"}
_SCRIPTED = ("msub", "msup", "msubsup")
_KATEX_SLASH = "\ue020"


def drawn_tex(formula: Element) -> str:
    if drawing := formula.select_one("g[data-mml-node=math], mjx-math"):
        return to_tex(make("math", *_mathjax(drawing, 0)))
    drawing = formula.select_one(".katex-html")
    return to_tex(_katex(drawing, 0)).replace(f"{_KATEX_SLASH}=", "\\ne ") if drawing else ""


def _mathjax(part: Element, depth: int) -> list[Element]:
    """The MathML nodes for a part of MathJax's output, without its layout boxes and rules."""
    medium = "html" if part.tag.startswith("mjx-") else "svg"
    name = part.tag.removeprefix("mjx-") if medium == "html" else attribute(part, "data-mml-node")
    if name in _TOKENS:
        return [_glyphs(name, part)]
    if depth > MAX_DEPTH or name == "surd":
        return []
    inner = [node for child in child_elements(part) for node in _mathjax(child, depth + 1)]
    inner = _in_mathml_order(medium, name, inner)
    if not _NODE.fullmatch(name):
        return [make("mrow", *inner)] if name.lower() == "texatom" else inner
    has_no_rule = name == "mfrac" and not any(
        child.matches("rect, mjx-frac:not([atop])") for child in child_elements(part)
    )
    return [make(name, *inner, linethickness="0" if has_no_rule else "")]


def _in_mathml_order(medium: str, name: str, parts: list[Element]) -> list[Element]:
    if (medium, name) == ("svg", "msqrt"):
        return parts[:-1]
    if (medium, name, len(parts)) == ("html", "munderover", 2) and len(parts[1]) == 2:
        return [*child_elements(parts[1]), parts[0]]
    return [parts[index] for index in _MOVED.get((medium, name, len(parts)), range(len(parts)))]


def _glyphs(name: str, token: Element) -> Element:
    codes = [
        glyph.attr("data-c") or attribute(glyph, "class")
        for glyph in token.select("[data-c], mjx-c, mjx-stretchy-v, mjx-stretchy-h")
    ]
    found = filter(None, map(_CODE_POINT.search, codes))
    text = "".join(chr(int(code[1], 16)) for code in found).encode(errors="ignore").decode()
    text = text or token.text
    alphabet = unicodedata.name(text[0], "") if text else ""
    variant = next((variant for word, variant in _ALPHABETS.items() if word in alphabet), "")
    plain = unicodedata.normalize("NFKC", text) if text.isalnum() else text
    return make(name, plain, mathvariant=variant)


def _katex(part: Element, depth: int) -> Element:
    classes = {name.removeprefix("katex-") for name in attribute(part, "class").split()}
    children = child_elements(part)
    if not children or depth > MAX_DEPTH:
        variant = next(filter(None, map(_KATEX_ALPHABETS.get, sorted(classes))), "")
        tag = "mtext" if matches(part.parent, ".text") else "mi" if "mop" in classes else "mo"
        return make(tag, part.text.replace("\u200b", ""), mathvariant=variant)
    if "mtable" in classes:
        columns = [_stack(column, depth) for column in children if len(column)]
        rows = zip_longest(*columns)
        return make("mtable", *(make("mtr", *(c or make("mrow") for c in row)) for row in rows))
    return _stacked(part, classes, depth) or _katex_row(children, depth)


def _katex_row(children: list[Element], depth: int) -> Element:
    row: list[Element] = []
    for child in children:
        if child.has_class("msupsub"):
            scripts = _stack(child, depth)
            is_lowered = child.select_one(".msupsub > .vlist-t") in child.select(".vlist-t2")
            tag = "msubsup" if len(scripts) == 2 else "msub" if is_lowered else "msup"
            base = row.pop() if row and row[-1].tag not in _SCRIPTED else make("mrow")
            row.append(make(tag, base, *scripts))
        else:
            row.append(_katex(child, depth + 1))
    return make("mrow", *row)


def _stacked(part: Element, classes: set[str], depth: int) -> Element | None:
    kind = classes & {"mfrac", "sqrt", "op-limits", "accent", "overline", "underline"}
    if not kind or not (rows := _stack(part, depth)):
        return None
    if "mfrac" in kind:
        return make("mfrac", *rows[::-1][:: len(rows) - 1 or 1], linethickness=str(len(rows) - 2))
    if "sqrt" in kind:
        *index, _ = child_elements(part)
        root = [_katex(holder, depth + 1) for holder in index]
        return make("mroot" if root else "msqrt", rows[0], *root)
    if "op-limits" in kind and len(rows) > 1:
        if part.select_one(".op-limits > .vlist-t2") is None:
            return make("mover", *rows)
        return make("munderover" if len(rows) == 3 else "munder", rows[1], rows[0], *rows[2:])
    if "accent" in kind:
        # The one accent that is drawn as a picture is the arrow.
        return make("mover", rows[0], make("mo", rows[-1].text.strip() or "→"))
    is_over = "overline" in kind
    return make("menclose", rows[0 if is_over else -1], notation="top" if is_over else "bottom")


def _stack(part: Element, depth: int) -> list[Element]:
    """KaTeX's vertical layers: bottom first, except in a table's column."""
    piles = [child for child in child_elements(part) if child.has_class("vlist-t")]
    pile = piles[-1].select_one(".vlist") if piles else None
    return [_katex(layer, depth + 1) for layer in child_elements(pile)] if pile else []
