"""TeX as MathML, which browsers draw without a script."""

import re
from functools import cache
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from math_core import LatexToMathML

MAX_FORMULA_CHARACTERS = 2000

# A macro that repeats its argument can turn a few characters into gigabytes.
_MACRO_DEFINITION = re.compile(r"#\d")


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
