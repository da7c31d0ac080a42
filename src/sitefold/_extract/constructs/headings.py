"""Headings: their real anchors, and their text without permalinks."""

import re
from collections.abc import Callable
from functools import cache

from turbohtml import Element

from sitefold._extract.tree import (
    HEADING_TAGS,
    HEADINGS,
    IN_HEADING,
    Region,
    anchor_of,
    attribute,
    fragment_of,
    has_words,
    parent_of,
    previous_content,
    strings,
)

ANCHOR = "data-anchor"
_PERMALINKS = (
    "a.headerlink, a.hash-link, a.sl-anchor-link, a.copiable-link, a.anchorjs-link, a.doc-anchor,"
    ".mw-editsection, .tsd-anchor-icon, span.permalink"
)
_COPIES = re.compile(r"\s*Copy(?: \w+){0,3}\s*$")
_WRAPPER_LEVELS = 5
_EMPTY_NEIGHBOURS = 8


def normalise_headings(region: Region) -> None:
    for element in region.select("[role=heading]"):
        level = attribute(element, "aria-level")
        element.tag = f"h{level}" if level in ("1", "2", "3", "4", "5", "6") else "h2"
    for title in region.select(".headertitle > div.title"):  # Doxygen
        title.remove(".ingroups, .mlabels")
        title.tag = "h1"
    fragments = cache(lambda: set(strings(region.root, "//@id | //a/@name")))
    for heading in list(region.root.iter_elements(HEADING_TAGS)):
        _set_anchor(heading, fragments)
    for button in region.select(f"button:is({IN_HEADING})"):
        if _COPIES.match(button.text):
            button.extract()
    for link in region.select(_PERMALINKS):
        # Some themes wrap the heading's own words in the permalink.
        if link.tag != "a" or not has_words(link.text) or link.has_class("sl-anchor-link"):
            link.extract()


def _set_anchor(heading: Element, fragments: Callable[[], set[str]]) -> None:
    links = heading.select("a[href^='#']")
    linked = (fragment for fragment in map(fragment_of, links) if fragment in fragments())
    heading.attrs[ANCHOR] = _own_anchor(heading) or _anchor_around(heading) or next(linked, "")
    text = heading.text.strip() if links else ""
    for link in links:
        _remove_self_link(link, text)


def _own_anchor(heading: Element) -> str:
    if anchor := heading.attr("id"):
        return anchor
    inner = heading.select_one("[id]:not(.indexterm, sup, sup *), a[name]")
    return anchor_of(inner) if inner else ""


def _anchor_around(heading: Element) -> str:
    """The id of the section that the heading opens, or of an empty anchor just before it."""
    node, nearest = heading, ""
    for _ in range(_WRAPPER_LEVELS):
        before = previous_content(node)
        for _ in range(_EMPTY_NEIGHBOURS):
            if not isinstance(before, Element) or before.text.strip():
                break
            if not before.has_class("indexterm") and before.tag in ("a", "span"):
                nearest = nearest or anchor_of(before)
            before = previous_content(before)
        parent = parent_of(node)
        if before is not None or parent is None or parent.tag in ("body", "main"):
            break
        if anchor := parent.attr("id"):
            return anchor
        node = parent
    return nearest


def _remove_self_link(link: Element, heading_text: str) -> None:
    if link.closest("sup") or link.select_one("sup") or link.has_class("footnote-reference"):
        return
    is_mark = not has_words(link.text) or (
        link.text.strip() != heading_text
        and link.text.strip().lower().startswith(("permalink", "link to", "anchor", "direct link"))
    )
    if is_mark:
        link.extract()
    else:
        link.tag = "span"


def remove_empty_headings(root: Element) -> None:
    for heading in list(root.iter_elements(HEADING_TAGS)):
        if not heading.text.strip() or (parent_of(heading) or root).closest(HEADINGS):
            heading.tag = "div"
