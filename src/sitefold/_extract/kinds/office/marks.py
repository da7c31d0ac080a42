"""Marker characters that carry through anydoc what its model lacks, such as superscripts."""

import re
from collections.abc import Iterable
from html import escape
from xml.etree.ElementTree import Element

from sitefold._formats.markdown import escape_inline, link_destination

# These are Unicode noncharacters, which no text has.
SCRIPTS = {"sup": "\ufdd0{}\ufdd1", "sub": "\ufdd2{}\ufdd3", "s": "\ufdda{}\ufddb"}
ALIGNMENTS = {"superscript": "sup", "subscript": "sub"}
LINK = "\ufdd4{}\ufdd5{}\ufdd6"
"""The URL, then the link's text."""
SLIDE = "\ufdd7{}\ufdd8"
"""Opens a slide's title, with its number."""
CODE = "\ufdd9"
"""Opens a paragraph that is a line of code."""

SLIDE_NUMBER = re.compile(SLIDE.format(r"(\d+)"))

_LINK = re.compile(LINK.format("([^\ufdd4-\ufdd6]*)", "([^\ufdd4-\ufdd6]*)"))
_ANY = re.compile(f"{SLIDE_NUMBER.pattern}|\ufdd4[^\ufdd4-\ufdd6]*\ufdd5|[\ufdd0-\ufddb]")
_PAIRS = {tag: re.compile(two.format(f"([^{two[0]}{two[-1]}]*)")) for tag, two in SCRIPTS.items()}
_SEAM = re.compile("|".join(pair[-1] + pair[0] for pair in SCRIPTS.values()))
_MONO = re.compile(r"(?i)courier|consolas|menlo|monaco|\bmono\b|lucida console|\bcode\b")
_SAFE = ("http://", "https://", "mailto:")


def scripted(text: str, script: str | None) -> str:
    return SCRIPTS[script].format(text) if script and text.strip() else text


def shifted(text: str, half_points: int) -> str | None:
    """In Word, a few letters may be raised or lowered by a distance, and not by a switch."""
    if abs(half_points) < 4 or len(text) > 4:
        return None
    return "sup" if half_points > 0 else "sub"


def mark_code(paragraphs: Iterable[list[tuple[Element, str]]]) -> None:
    """Each is a list of (run, font). Fixed-pitch paragraphs are code, unless nearly all are."""
    texts = ([(t, font) for run, font in runs for t in run.findall("{*}t")] for runs in paragraphs)
    filled = list(filter(None, texts))
    typed = [line[0][0] for line in filled if all(_MONO.search(font) for _, font in line)]
    for first in typed if len(typed) < 0.9 * len(filled) else ():
        first.text = CODE + (first.text or "")


def plain(text: str) -> str:
    return text if text.isascii() else _ANY.sub("", text)


def as_html(text: str) -> str:
    html = escape(text)
    return html if html.isascii() else _with_tags(_LINK.sub(r'<a href="\1">\2</a>', html))


def as_markdown(text: str) -> str:
    """On one line."""
    before, *rest = _LINK.split(text)
    if not rest:
        return _with_tags(escape_inline(before))
    words = _with_tags(escape_inline(_LINK.sub(r"\2", text)))
    return f"[{words}]({link_destination(rest[0])})" if rest[0].startswith(_SAFE) else words


def _with_tags(text: str) -> str:
    text = _SEAM.sub("", text)
    for tag, pair in _PAIRS.items():
        text = pair.sub(rf"<{tag}>\1</{tag}>", text)
    return plain(text)
