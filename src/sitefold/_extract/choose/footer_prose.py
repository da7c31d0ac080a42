"""Prose in a <footer> or <nav>, such as a post's correction or the descriptions on cards.

A build keeps it where no other page has the same words.
"""

import re
from collections.abc import Collection

from turbohtml import Element, Text

from sitefold._extract.choose.chrome import kind_of_chrome, prose_in
from sitefold._extract.choose.layout import read_layout
from sitefold._extract.choose.prune import prune
from sitefold._extract.choose.sketch import opening_key, text_key
from sitefold._extract.tree import (
    ANY_BLOCK,
    FOOTER,
    HEADINGS,
    NAVIGATION,
    outermost,
    parent_of,
    previous_content,
)

OWN = "data-own-prose"
_PARTS = f"{FOOTER}, {NAVIGATION}"
_DIGITS = re.compile(r"\d+")


def footer_keys(body: Element) -> tuple[tuple[int, int], ...]:
    """For `Sketch.footer_prose`. Call it before menus are removed."""
    parts = outermost(body.select(_PARTS))
    return tuple(dict.fromkeys(_keys(text) for part in parts for text in prose_in(part)))


def _keys(text: Text) -> tuple[int, int]:
    line = text.data.strip()
    return opening_key(line), text_key(_DIGITS.sub("", line))


def mark_own_prose(body: Element, openings: Collection[int]) -> None:
    """Mark the blocks that hold these texts, and save them from removal as chrome."""
    for part in outermost(body.select(_PARTS)):
        own = [text for text in prose_in(part) if _keys(text)[0] in openings]
        for text in own:
            _mark(parent_of(text) or part)
        if own and kind_of_chrome(part):
            _keep_only_marked(part)


def _mark(holder: Element) -> None:
    block = holder.closest("a") or holder.closest(f"{ANY_BLOCK}, {_PARTS}") or holder
    block.attrs[OWN] = ""
    title = previous_content(block)
    if isinstance(title, Element) and title.matches(f"{HEADINGS}, dt, a"):
        title.attrs[OWN] = ""


def _keep_only_marked(part: Element) -> None:
    if part.attr(OWN) is None:
        layout = read_layout(part)
        prune(layout, layout.covered(layout.spans(f"[{OWN}]")))
    for chrome in (part, *part.select(_PARTS)):
        chrome.tag = "div"
        chrome.attrs.pop("role", None)
