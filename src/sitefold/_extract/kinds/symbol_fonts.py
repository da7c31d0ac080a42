"""Fonts whose codes stand for other characters than Unicode's, such as m for μ."""

import re
from functools import lru_cache
from string import ascii_letters

_VARIANT = re.compile(r"^standard|(?:mt|sps|sl)?(?:[-,]\w+)?$")
_PRIVATE_PAGE = 0xF000

_SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x60: "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    0xE0: "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
}
# Of the dingbats, only ticks, boxes, bullets and arrows carry meaning.
_WINGDINGS = {
    0x4A: "☺😐☹",
    0x6C: "●❍■☐☐❑❒⬧⧫◆❖",
    0x78: "☒",
    0x9E: "·•▪○",
    0xA7: "▪☐",
    0xD8: "➢",
    0xDF: "←→↑↓",
    0xE7: "←→↑↓",
    0xEF: "⇦⇨⇧⇩",
    0xFB: "✗✓☒☑",
}
_WINGDINGS_2 = {0x4F: "✗✓☒☑☒☒", 0xA3: "☐"}


def _table(runs: dict[int, str]) -> dict[int, str]:
    return {code: sign for first, signs in runs.items() for code, sign in enumerate(signs, first)}


_TABLES = {
    "symbol": _table(_SYMBOL),
    "wingdings": _table(_WINGDINGS),
    "wingdings2": _table(_WINGDINGS_2),
}


@lru_cache(maxsize=256)
def symbol_table(font: str, *, is_decoded: bool = False) -> dict[int, str]:
    """A table for `str.translate`. If `is_decoded`, characters of the font stay as they are."""
    name = _VARIANT.sub("", font.lower().replace(" ", ""))
    if name == "opensymbol":
        # LibreOffice draws Symbol's Greek in this font, and labels it with the Latin letters.
        return {code: _TABLES["symbol"][code] for code in map(ord, ascii_letters)}
    table = _TABLES.get(name, {})
    private = {_PRIVATE_PAGE + code: sign for code, sign in table.items()}
    right = {*table.values(), *"-*µ"} if is_decoded else set()
    return {code: sign for code, sign in table.items() if chr(code) not in right} | private
