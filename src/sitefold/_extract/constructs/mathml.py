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
    **dict.fromkeys("¯‾―", "overline"),
    **dict.fromkeys("~˜", "tilde"),
    **dict.fromkeys("→\u20d7", "vec"),
    "˙": "dot",
    "¨": "ddot",
    "⏞": "overbrace",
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
_MAX_DEPTH = 100


def to_tex(element: Element, depth: int = 0) -> str:
    tag, children = element.tag, child_elements(element)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not children or depth > _MAX_DEPTH:
        return _token(element)
    parts = [to_tex(child, depth + 1) for child in children]
    if tag == "mover" and (accent := _ACCENTS.get(text_of(children[-1]))):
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
        case "mtable":
            return "\\begin{matrix}" + " \\\\ ".join(parts) + "\\end{matrix}"
        case "mtr" | "mlabeledtr":
            return " & ".join(parts)
        case "mfenced":
            opening, closing = element.attr("open", "(") or "", element.attr("close", ")") or ""
            return opening.translate(_SYMBOLS) + ",".join(parts) + closing.translate(_SYMBOLS)
    return "".join(parts)


def _token(element: Element) -> str:
    text = text_of(element)
    if element.tag == "mspace":
        return "\\,"
    if text in _FUNCTIONS:
        return f"\\{text} "
    tex = text.translate(_SYMBOLS)
    if element.tag in ("mtext", "ms") and text:
        return f"\\text{{{tex}}}"
    if variant := _VARIANTS.get(attribute(element, "mathvariant")):
        return f"\\{variant}{{{tex.strip()}}}"
    return f"\\mathrm{{{tex}}}" if element.tag == "mi" and len(text) > 1 else tex
