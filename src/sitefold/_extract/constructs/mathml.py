"""Presentation MathML as TeX."""

import re

from turbohtml import Element

from sitefold._extract.tree import attribute, child_elements, text_of

_GREEK = (
    "α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ι iota κ kappa"
    " λ lambda μ mu ν nu ξ xi π pi ρ rho σ sigma τ tau υ upsilon φ varphi ϕ phi χ chi ψ psi"
    " ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega"
)
_OPERATORS = (
    "∑ sum ∏ prod ∫ int ∮ oint ∞ infty ∂ partial ∇ nabla ± pm ∓ mp × times ÷ div ⋅ cdot · cdot"
    " ≤ le ≥ ge ≠ ne ≈ approx ≡ equiv ∼ sim ∝ propto ∈ in ∉ notin ⊂ subset ⊆ subseteq ∪ cup"
    " ∩ cap ∅ emptyset ∀ forall ∃ exists ¬ neg ∧ land ∨ lor → to ← leftarrow ⇒ Rightarrow"
    " ⇔ Leftrightarrow ↦ mapsto … ldots ⋯ cdots ∘ circ ⊗ otimes ⊕ oplus ⟨ langle ⟩ rangle"
    " ⌊ lfloor ⌋ rfloor ⌈ lceil ⌉ rceil ℏ hbar \\ backslash"
)
_NAMED = f"{_GREEK} {_OPERATORS}".split()
_SYMBOLS = str.maketrans(
    {symbol: f"\\{name} " for symbol, name in zip(_NAMED[::2], _NAMED[1::2], strict=True)}
    | {special: f"\\{special}" for special in "{}%#&$_"}
    | {"−": "-", "′": "'", "\u2061": "", "\u2062": "", "\u2063": "", "\u2064": ""}
)
_FUNCTIONS = frozenset(
    """
    sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan log ln lg exp lim max min sup
    inf det dim gcd arg
    """.split()  # noqa: SIM905
)
_ACCENTS = {
    **dict.fromkeys("^ˆ", "hat"),
    **dict.fromkeys("¯‾―–ˉ", "overline"),
    **dict.fromkeys("~˜", "tilde"),
    **dict.fromkeys("→\u20d7", "vec"),
    "˙": "dot",
    "¨": "ddot",
    "⏞": "overbrace",
}
_UNDER_ACCENTS = {**dict.fromkeys("_¯‾―–\u0332", "underline"), "⏟": "underbrace"}
_ENCLOSURES = {
    "top": "overline",
    "bottom": "underline",
    "radical": "sqrt",
    **dict.fromkeys(("box", "roundedbox", "circle"), "boxed"),
    **dict.fromkeys(("updiagonalstrike", "downdiagonalstrike", "horizontalstrike"), "cancel"),
}
_VARIANTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal"}
_LAYOUTS = {
    ("mfrac", 2): r"\frac{{{0}}}{{{1}}}",
    ("mroot", 2): r"\sqrt[{1}]{{{0}}}",
    ("msup", 2): "{base}^{{{1}}}",
    ("mover", 2): "{base}^{{{1}}}",
    ("msub", 2): "{base}_{{{1}}}",
    ("munder", 2): "{base}_{{{1}}}",
    ("msubsup", 3): "{base}_{{{1}}}^{{{2}}}",
    ("munderover", 3): "{base}_{{{1}}}^{{{2}}}",
}
_NEEDS_NO_BRACES = re.compile(r"\\[a-zA-Z]+|\w+|.|\(.*\)")
MAX_DEPTH = 100


def to_tex(element: Element, depth: int = 0) -> str:
    tag, children = element.tag, child_elements(element)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not children or depth > MAX_DEPTH:
        return _token(element)
    parts = [to_tex(child, depth + 1) for child in children]
    accents = _ACCENTS if tag == "mover" else _UNDER_ACCENTS
    if tag in ("mover", "munder") and (accent := accents.get(text_of(children[-1]))):
        return f"\\{accent}{{{parts[0].strip()}}}"
    if tag == "mfrac" and len(parts) == 2 and element.attr("linethickness") in ("0", "0px"):
        return f"{{{parts[0]} \\atop {parts[1]}}}"
    if layout := _LAYOUTS.get((tag, len(parts))):
        base = parts[0].strip()
        base = base if _NEEDS_NO_BRACES.fullmatch(base) else f"{{{base}}}"
        return layout.format(*map(str.strip, parts), base=base)
    return _group(element, parts)


def _group(element: Element, parts: list[str]) -> str:
    match element.tag:
        case "msqrt":
            return f"\\sqrt{{{''.join(parts).strip()}}}"
        case "menclose":
            tex = "".join(parts).strip()
            for notation in (element.attr("notation") or "top").split()[:4]:
                tex = f"\\{_ENCLOSURES.get(notation, 'boxed')}{{{tex}}}"
            return tex
        case "mmultiscripts":
            tags = [child.tag for child in child_elements(element)]
            split = tags.index("mprescripts") if "mprescripts" in tags else len(parts)
            return _scripts(parts[split + 1 :], "{}") + _scripts(parts[1:split], parts[0])
        case "mtable":
            return "\\begin{matrix}" + " \\\\ ".join(parts) + "\\end{matrix}"
        case "mtr" | "mlabeledtr":
            return " & ".join(parts)
        case "mfenced":
            opening, closing = element.attr("open", "(") or "", element.attr("close", ")") or ""
            return opening.translate(_SYMBOLS) + ",".join(parts) + closing.translate(_SYMBOLS)
    return "".join(parts)


def _scripts(parts: list[str], base: str) -> str:
    """The parts alternate: subscript, superscript, and so on."""
    marked = (f"{'_^'[index % 2]}{{{part}}}" for index, part in enumerate(parts) if part)
    scripts = "".join(marked)
    return base + scripts if scripts or base != "{}" else ""


def _token(element: Element) -> str:
    text = text_of(element)
    if element.tag == "mspace":
        return "\\,"
    if text in _FUNCTIONS:
        return f"\\{text} "
    tex = text.translate(_SYMBOLS)
    if element.tag in ("mtext", "ms") and text:
        before, after = (" " * edge.isspace() for edge in (element.text[0], element.text[-1]))
        return f"\\text{{{before}{tex}{after}}}"
    if variant := _VARIANTS.get(attribute(element, "mathvariant")):
        return f"\\{variant}{{{tex.strip()}}}"
    return f"\\mathrm{{{tex}}}" if element.tag == "mi" and len(text) > 1 else tex
