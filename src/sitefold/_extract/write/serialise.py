"""A normalised tree as Markdown and as plain text."""

import re

from turbohtml import Element, Markdown, PlainText

from sitefold._extract.constructs.callouts import ALERT
from sitefold._extract.constructs.emphasis import DELIMITERS, write_emphasis
from sitefold._extract.constructs.escapes import mid_line, settle_escapes
from sitefold._extract.constructs.footnotes import NOTE
from sitefold._extract.constructs.tables import cell_text, pipe_table
from sitefold._extract.tree import AFTER_TAG, VERBATIM, attribute
from sitefold._extract.write.pins import Converter, Pins
from sitefold._model.scripts import CJK

_PLAIN = PlainText(bullet="- ")
_SPACE_OR_LETTER = b"".join(b" " if chr(code).isspace() else b"x" for code in range(256))
_UNSPACED = re.compile(f"[{CJK}]")


def to_markdown(root: Element) -> str:
    settle(root)
    return write(root, Pins())


def settle(root: Element) -> None:
    """Merge adjacent texts and decide their escapes. No rule may change the tree afterwards."""
    root.normalize()
    settle_escapes(root)


def write(root: Element, pins: Pins) -> str:
    cells: dict[Element, str] = {}

    def cell(element: Element, content: str) -> str:
        cells[element] = cell_text(content)
        return ""

    converters: dict[str, Converter] = {
        VERBATIM: lambda element, _: element.text,
        ALERT: lambda element, content: f"[!{attribute(element, 'kind')}]\n{content}".rstrip(),
        NOTE: _note,
        **dict.fromkeys(DELIMITERS, write_emphasis),
        "sup": _raised_or_lowered,
        "sub": _raised_or_lowered,
        "td": cell,
        "th": cell,
        "tr": lambda _element, _content: "",
        "table": lambda element, _: pipe_table(element, cells),
    }
    markdown = root.to_markdown(Markdown(converters=pins.stick(converters)))
    return pins.pull(markdown.replace(AFTER_TAG, "") + "\n") if markdown else ""


def _note(element: Element, content: str) -> str:
    # On the label's line, a fence would not open for a reader that knows no footnotes.
    body = f"\n\n{content}" if content.startswith("```") else f" {content}"
    return f"[^{attribute(element, 'label')}]:" + re.sub(r"\n(?=.)", "\n    ", body)


def _raised_or_lowered(element: Element, content: str) -> str:
    """Markdown has no syntax for these, and 10<sup>9</sup> must not become 109."""
    is_plain = not content or "\n" in content or content.startswith("[^") or content in "®™©"
    tag = element.tag
    return content if is_plain else f"<{tag}>{mid_line(content)}</{tag}>{AFTER_TAG}"


def to_text(root: Element) -> str:
    return root.to_text(_PLAIN)


def count_words(text: str) -> int:
    """Chinese and Japanese are written without spaces: two characters count as a word."""
    narrow = text.encode("ascii", "replace")
    if narrow.count(b"?") < 0.05 * len(text):
        # Counting the starts of words avoids making a string of each.
        return (b" " + narrow).translate(_SPACE_OR_LETTER).count(b" x")
    return len(text.split()) + len(_UNSPACED.findall(text)) // 2
