"""Characters that a reader cannot see and a model can."""

import re

from turbohtml import Element, Text

from sitefold._model.document import WarningCode
from sitefold._model.text import one_line

WARNING = f"{WarningCode.INVISIBLE_CHARACTERS}: removed invisible characters that can carry text"

_NOISE = r"\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u200b\u2060-\u2064\ufeff\ud800-\udfff"
_HARMLESS = frozenset("\xad\u200b\u2060\ufeff")
_STEERING = r"\u202a-\u202e\u2066-\u2069"
_TAGS = r"\U000e0000-\U000e007f"
_SELECTORS = r"\ufe00-\ufe0f\U000e0100-\U000e01ef"
_ANY = re.compile(rf"[{_NOISE}{_STEERING}{_TAGS}{_SELECTORS}\u200c\u200d\xa0]")
_REMOVED = re.compile(
    # The flags of England, Scotland and Wales are the only honest use of tag characters.
    r"(?P<flag>\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f)"
    rf"|(?P<message>[{_TAGS}]+|[{_SELECTORS}]{{2,}}|[\u200b-\u200d\u2060-\u2064\ufeff]{{8,}})"
    rf"|[{_NOISE}{_STEERING}]"
)


def without_invisible(text: str) -> str:
    return _REMOVED.sub(lambda found: found["flag"] or "", text) if _ANY.search(text) else text


def carries_message(text: str) -> bool:
    return bool(_ANY.search(text)) and any(found["message"] for found in _REMOVED.finditer(text))


def clean_line(text: str) -> str:
    """A title, name or description as one line of visible text."""
    return one_line(without_invisible(text))


def remove_invisible(root: Element) -> bool:
    """Clean the text under `root`, no-break spaces too, and say whether it carried a message."""
    text = root.text
    if _ANY.search(text):
        for node in root.descendants:
            if type(node) is Text and _ANY.search(node.data):
                node.data = _cleaned(node)
    return carries_message(text)


def _cleaned(node: Text) -> str:
    parent = node.parent
    if isinstance(parent, Element) and parent.tag == "pre":
        # Code is kept byte for byte, short of what steers a terminal or carries a message.
        return _REMOVED.sub(
            lambda found: found[0] if found["flag"] or found[0] in _HARMLESS else "", node.data
        )
    return without_invisible(node.data).replace("\xa0", " ")
