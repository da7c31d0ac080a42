"""Characters that a reader cannot see and a model can."""

import re

from turbohtml import Element

from sitefold._extract.tree import tag_of, text_nodes
from sitefold._model.document import WarningCode
from sitefold._model.text import one_line

WARNING = f"{WarningCode.INVISIBLE_CHARACTERS}: removed invisible characters that can carry text"

_CONTROLS = r"\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_HINTS = "\xad\u200b\u2060\u2061\u2062\u2063\u2064\ufeff"
_TAGS = r"\U000e0000-\U000e007f"
_SELECTORS = r"\ufe00-\ufe0f\U000e0100-\U000e01ef"
_PRIVATE_USE = r"\ue000-\uf8ff"
_ICON = re.compile(rf"(?<!\S)[{_PRIVATE_USE}](?!\S)")
_RUN = re.compile(rf"[{_CONTROLS}{_HINTS}{_TAGS}{_SELECTORS}{_PRIVATE_USE}\u200c\u200d\U0001f3f4]+")
_PART = re.compile(
    # The flags of England, Scotland and Wales are the only legitimate use of tag characters.
    r"(?P<flag>\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f)"
    rf"|(?P<message>[{_TAGS}]+|[{_SELECTORS}]{{3,}}|[{_HINTS}\u200c\u200d]{{8,}})"
    rf"|(?P<hint>[{_HINTS}])|[{_CONTROLS}]"
)
_ORDINARY = bytes(range(0x20, 0x7F)) + b"\t\n\r"


def _has_any(text: str) -> bool:
    # Dropping the ASCII first is several times quicker than searching it.
    rest = text.encode(errors="surrogatepass").translate(None, _ORDINARY)
    return bool(rest) and _RUN.search(rest.decode(errors="surrogatepass")) is not None


def without_invisible(text: str, *, is_code: bool = False) -> str:
    """Joiners and emoji selectors stay. Code also keeps a lone soft hyphen or zero-width space."""
    kept = ("flag", "hint") if is_code else ("flag",)

    def clean(run: re.Match[str]) -> str:
        return _PART.sub(lambda part: part[0] if part.lastgroup in kept else "", run[0])

    return _RUN.sub(clean, text) if _has_any(text) else text


def carries_message(text: str) -> bool:
    runs = _RUN.findall(text) if _has_any(text) else ()
    return any(part["message"] for run in runs for part in _PART.finditer(run))


def clean_line(text: str) -> str:
    """A title, name or description as one line of visible text."""
    line = " ".join(text.split())
    return line if line.isascii() and line.isprintable() else one_line(without_invisible(line))


def remove_invisible(root: Element) -> bool:
    """Clean the text under `root`, no-break spaces too, and say whether it hid a message."""
    text = root.text
    if "\xa0" in text:
        for node in [node for node in text_nodes(root) if "\xa0" in node.data]:
            node.data = node.data.replace("\xa0", " ")
    if not _has_any(text):
        return False
    for node in [node for node in text_nodes(root) if _RUN.search(node.data)]:
        holder = tag_of(node.parent)
        visible = without_invisible(node.data, is_code=holder == "pre")
        # A lone private-use character is an icon from a font that the reader will not have.
        node.data = visible if holder in ("pre", "code") else _ICON.sub("", visible)
    return carries_message(text)
