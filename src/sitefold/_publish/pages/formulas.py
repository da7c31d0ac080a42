"""TeX as MathML, which browsers draw without a script."""

import re
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from sitefold._model.scripts import CJK, CJK_PUNCTUATION

if TYPE_CHECKING:
    from math_core import LatexToMathML

MAX_FORMULA_CHARACTERS = 2000

# A macro that repeats its argument can turn a few characters into gigabytes.
_MACRO_DEFINITION = re.compile(r"#\d")
_TEX_SIGN = re.compile(r"[\\^_=]")
_WORD = re.compile(rf"\s[^\W\d_]{{3,}}[,.;:]?\s|^\d[\d.,]*\s[a-z]{{2}}\s|[{CJK_PUNCTUATION}{CJK}]")


def is_prose(tex: str, following: str) -> bool:
    """Whether two dollar signs around `tex` are those of prices or variables, as in $5-$6."""
    opens_another = following.isdigit() or following == "{"
    if opens_another or (following.isalpha() and tex[-1] in "/:;,.-=_("):
        return True
    return bool(_WORD.search(tex)) and not _TEX_SIGN.search(tex)


def typeset(tex: str, *, displayed: bool) -> str:
    """What cannot be converted shows as it was written, dollar signs and all."""
    from math_core import LatexError

    if len(tex) <= MAX_FORMULA_CHARACTERS and not _MACRO_DEFINITION.search(tex):
        try:
            return _converter().convert_with_local_state(tex, displaystyle=displayed)
        except LatexError:
            pass
    style, sign = ("display", "$$") if displayed else ("inline", "$")
    return f'<span data-math-style="{style}">{sign}{escape(tex)}{sign}</span>'


@cache
def _converter() -> "LatexToMathML":
    from math_core import LatexToMathML

    return LatexToMathML(annotation=True, allow_unreliable_rendering=True, fancy_error=False)
