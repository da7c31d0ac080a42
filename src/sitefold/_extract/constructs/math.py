"""Formulas, however they were rendered, as TeX between dollar signs."""

import re
from urllib.parse import unquote, unquote_plus

from turbohtml import Element, Text

from sitefold._extract.constructs.drawn_math import drawn_tex
from sitefold._extract.constructs.mathml import to_tex
from sitefold._extract.tree import (
    VERBATIM,
    Region,
    attribute,
    has_few_children,
    make,
    matches,
    outermost,
    parent_of,
    replace_matches,
    text_nodes,
)

_FORMULAS = (
    ".katex-display, .katex, mjx-container, .mwe-math-element, math, span.math, div.math,"
    ".arithmatex, .math-container, .math-tex, math-renderer, img.math, img.latex, img.tex,"
    "img.formulaInl, img.formulaDsp, .ztext-math, .ql-formula, .katex-eq, d-math, code.math-inline"
)
_SOURCE_ATTRIBUTES = ("data-tex", "data-latex", "data-math", "data-formula", "data-expr")
_WITH_SOURCE = ", ".join(f"[{name}]" for name in _SOURCE_ATTRIBUTES)
_DRAWN_BY_A_SERVICE = re.compile(
    r"latex\.php|codecogs|quicklatex|mimetex|mathtex|/math/render/|/render/math\?|cht=tx"
)
_TEX_PARAMETER = re.compile(r"(?:^|&)(?:latex|tex|math|chl)=([^&]*)")
_DRAWING_OPTIONS = re.compile(r"\\(?:dpi\{\d+\}|bg[_{]\w+\}?|inline)\s*")
_TEX_IN_ALT = re.compile(
    r"\\(?:frac|sqrt|sum|int|prod|left|begin|math[a-z]{2,4}|operatorname|displaystyle|text|cdot"
    r"|times|alpha|beta|theta|lambda|sigma|pi|infty|partial|[lg]eq?)(?![a-zA-Z])|\w[_^]\{"
)
_UNDELIMITED = ".math-inline, .math-display, .inline, .katex-eq, d-math"
_DISPLAYED = (
    ".katex-display, [display=block], [display=true], div.math, div.arithmatex, .display,"
    ".math-display, .formulaDsp, .js-display-math, .mwe-math-fallback-image-display,"
    "[data-katex-display=true], d-math[block]"
)
_MATHJAX_OUTPUT = (
    ".MathJax_Preview, .MathJax_Display, .MathJax_SVG_Display, .MJXc-display, span.MathJax,"
    ".MathJax_SVG, .MathJax_CHTML"
)
_DELIMITED = re.compile(
    r"\\\((?P<inline>(?:[^\\]|\\[^()])++)\\\)"
    r"|\\\[(?P<display>(?:[^\\]|\\[^\[\]])++)\\\]"
    r"|\$\$(?P<double>[^$]++)\$\$"
    r"|(?<![\w$])\$(?:(?![\s\d])|(?=\d[^$\n\\^_=]{0,9}[\\^_=]))(?P<single>[^$\n]++)(?<!\s)\$(?!\w)"
    r"|(?P<environment>\\begin\{(?P<name>[a-zA-Z*]+)\}.{1,5000}?\\end\{(?P=name)\})",
    re.DOTALL,
)
_TEX_IN_DOLLARS = re.compile(
    r"\$(?<![\w$]\$)(?:\w[^$\n\\:]{0,30})?\\[a-z]{2,}[^$\n]{0,80}(?<!\s)\$(?!\w)"
)
_FEWEST_FORMULAS = 3
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}", re.DOTALL)
_COMMAND = re.compile(r"\\[a-zA-Z]{3}|[_^]\{")
_COMMENT = re.compile(r"(?<!\\)%.*")
# A space here keeps "a<b" and "](" from being read as a tag or a link. TeX ignores it.
_MARKUP = re.compile(r"(?<=<)(?=[A-Za-z/!?])|(?<=\])(?=[(:])")
_BLOCK_SYNTAX = re.compile(r"^(?=[-+*#>=~_|]+(?:\s|$)|[>~]|\d+[.)](?:\s|$))", re.MULTILINE)


def typesets_math(scripts: list[Element]) -> bool:
    """Whether the page loads a script that would find TeX in its running text."""
    openings = " ".join(
        script.attr("src") or f"{script.attr('type')} {script.text[:200]}" for script in scripts
    ).lower()
    return "mathjax" in openings or "katex" in openings


def normalise_math(region: Region) -> None:
    if scripts := region.select("script[type^='math/tex']"):
        region.remove(_MATHJAX_OUTPUT)
        for script in scripts:
            script.replace_with(_formula(script.text, "display" in attribute(script, "type")))
    for element in outermost(region.select(_FORMULAS)):
        if element.select_one(VERBATIM) is None:
            _replace(element)


def replace_formula_images(region: Region) -> None:
    """Find formula images that have no known class, by their alt text or URL."""
    for image in region.select(
        "img:is([alt*='\\\\'], [alt*='{'], [src*=tex], [src*='/math'], [src*='cht=tx'])"
    ):
        alt = attribute(image, "alt")
        if _TEX_IN_ALT.search(alt) or _DRAWN_BY_A_SERVICE.search(attribute(image, "src")):
            _replace(image)


def _tex_in_address(image: Element) -> str:
    """A service that draws formulas gets the TeX in the query."""
    source = attribute(image, "src")
    query = source.partition("?")[2] if _DRAWN_BY_A_SERVICE.search(source) else ""
    if named := _TEX_PARAMETER.search(query):
        return unquote_plus(named[1])
    return _DRAWING_OPTIONS.sub("", unquote(query).replace("&space;", " ").replace("&plus;", "+"))


def _replace(element: Element) -> None:
    tex, delimited_as_display = _source(element)
    if not tex.strip() or element.closest("pre"):
        return
    displayed = element.matches(_DISPLAYED) or element.select_one(_DISPLAYED) is not None
    number = element.select_one(".eqno")
    tag = f" \\tag{{{number.text.strip('()¶# ')}}}" if number else ""
    formula = _formula(tex + tag, displayed or delimited_as_display)
    if anchor := element.attr("id"):
        formula.attrs["id"] = anchor
    element.replace_with(formula)


def _source(element: Element) -> tuple[str, bool]:
    """A formula's TeX, and whether its delimiters ask for a line of its own."""
    tex = _tex_in_markup(element)
    return _tex_in_text(element) if tex is None else (tex, False)


def _tex_in_markup(element: Element) -> str | None:
    if annotation := element.select_one("annotation[encoding*=tex i]"):
        return annotation.text
    if given := _tex_in_attribute(element):
        return given
    if drawing := element.select_one("svg [data-latex]"):
        return attribute(drawing, "data-latex")
    if math := element if element.tag == "math" else element.select_one("math"):
        return math.attr("alttext") or math.attr("data-latex") or to_tex(math)
    return drawn_tex(element) or None


def _tex_in_attribute(element: Element) -> str:
    holder = element.closest(_WITH_SOURCE) or element
    is_its_own = holder == element or (
        has_few_children(holder) and len(holder.text.strip()) == len(element.text.strip())
    )
    if is_its_own and (given := next(filter(None, map(holder.attr, _SOURCE_ATTRIBUTES)), "")):
        return given
    return attribute(element, "data-value") if element.has_class("ql-formula") else ""


def _tex_in_text(element: Element) -> tuple[str, bool]:
    image = element if element.tag == "img" else element.select_one("img")
    own = (
        child.text for child in element if isinstance(child, Text) or matches(child, ":not(.eqno)")
    )
    text = (image.attr("alt") or _tex_in_address(image) if image else "".join(own)).strip()
    if found := _DELIMITED.fullmatch(text):
        return _delimited(found)
    if text[:2] + text[-2:] in ("\\(\\)", "\\[\\]"):
        return text[2:-2], text[1] == "["
    is_bare_tex = image is not None or element.matches(_UNDELIMITED)
    return (text if is_bare_tex and not element.select_one("em, sup, sub") else ""), False


def _delimited(found: re.Match[str]) -> tuple[str, bool]:
    inline = found["inline"] or found["single"]
    return inline or found["display"] or found["double"] or found["environment"], not inline


def find_math_in_text(root: Element, *, is_typeset: bool) -> None:
    """Without MathJax, KaTeX or several formulas on the page, a formula needs a TeX command."""
    if not is_typeset:
        text = root.text
        is_typeset = "\\" in text and len(_TEX_IN_DOLLARS.findall(text)) >= _FEWEST_FORMULAS
        if not is_typeset and not _may_hold_tex(text):
            return
    for node in [node for node in text_nodes(root) if "$" in node.data or "\\" in node.data]:
        if not (parent_of(node) or root).closest(f"pre, code, kbd, samp, tt, {VERBATIM}"):
            found = _DELIMITED.finditer(node.data)
            sure = found if is_typeset else filter(_has_command, found)
            replace_matches(node, [(one, _formula(*_delimited(one))) for one in sure])


def _has_command(found: re.Match[str]) -> bool:
    return not found["single"] and _COMMAND.search(found[0]) is not None


def _may_hold_tex(text: str) -> bool:
    # Searching for one character is much quicker, and nearly always fails.
    return ("\\" in text and ("\\(" in text or "\\[" in text)) or ("$" in text and "$$" in text)


def _formula(tex: str, displayed: bool) -> Element:
    tex = tex.strip()
    if wrapped := _STYLE_WRAPPER.fullmatch(tex):
        tex = wrapped[1]
    tex = _MARKUP.sub(" ", _COMMENT.sub("", tex)).replace("`", "\\lq ")
    lines = [" ".join(line.split()) for line in tex.splitlines() if line.strip()]
    if not lines:
        return make("span")
    if not displayed:
        return make(VERBATIM, f"${' '.join(lines)}$")
    body = _BLOCK_SYNTAX.sub("{}", "\n".join(lines))
    return make("div", make(VERBATIM, f"$$\n{body}\n$$"), **{"class": "math"})
