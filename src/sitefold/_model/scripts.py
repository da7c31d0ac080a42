"""Ranges of the scripts that put no spaces between words, for a pattern's character class."""

CJK = "\u3040-\u9fff"
"""From kana to the common ideographs. _publish/templates/filter.js must have the same range."""
CJK_PUNCTUATION = "\u3000-\u303f"
FULL_WIDTH = "\uff00-\uffef"
THAI_AND_LAO = "\u0e00-\u0eff"
BURMESE_AND_KHMER = "\u1000-\u109f\u1780-\u17ff"
CJK_LETTERS = (
    "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
"""Without marks such as ・, and with Hangul and the rare ideographs."""
