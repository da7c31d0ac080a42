"""Adds spaces between words that only CSS keeps apart, as in `<span>a</span><span>b</span>`."""

import re

from turbohtml import Element, Text

from sitefold._extract.tree import (
    HEADING_TAGS,
    HEADINGS,
    Region,
    next_content,
    parent_of,
    previous_content,
)

_SHOWN_AS_BLOCKS = (
    "span.block, span.d-block, span[style*='display:block'], span[style*='display: block'],"
    "span.caption-text"
)
# The serialiser runs most of these into the text around them.
_PLAIN_BLOCKS = "address, center, dialog, fieldset, form, hgroup, nav, search"
_SET_APART = (
    ".flex > span + span, .inline-flex > span + span, .d-flex > span + span, .grid > span + span,"
    ".VPHero .heading > span + span, kbd + kbd, span.classifier, label, time"
)
_BADGES = ", ".join(
    f":is(span, code, small){name}"
    for name in ("[class*=badge]", "[class*=Badge]", ".tsd-tag", ".tag", ".label", ".chip", ".pill")
)
_CUSTOM_TAG = re.compile(r"[a-z]\w*-")
_IN_HEADING = ", ".join(f"{tag} > *" for tag in HEADING_TAGS)
_SECTION_NUMBER = re.compile(r"\d+\.[\d.]*")


def simplify_blocks(region: Region) -> None:
    for block in region.select(_PLAIN_BLOCKS):
        block.tag = "div"


def keep_words_apart(region: Region) -> None:
    _make_blocks(region)
    for number in region.select(f"span:first-child:is({_IN_HEADING})"):
        if _SECTION_NUMBER.fullmatch(number.text) and number.previous_sibling is None:
            number.insert_after(Text(" "))
    for element in region.select(_SET_APART):
        if isinstance(element.previous_sibling, Element) or element.tag == "span":
            element.insert_before(Text(" : " if element.has_class("classifier") else " "))
    for badge in region.select(_BADGES):
        _set_apart(badge)
    for span in filter(
        _starts_a_new_value, region.select("span + span:is(div > *, li > *, a > *)")
    ):
        span.insert_before(Text(" "))


def _make_blocks(region: Region) -> None:
    for element in region.select(_SHOWN_AS_BLOCKS):
        if element.closest(f"p, a, code, {HEADINGS}") is None:
            element.tag = "div"
        else:
            element.insert_before(Text(" "))
            element.insert_after(Text(" "))
    custom_tags = list(filter(_CUSTOM_TAG.match, region.rare_tags))
    for element in list(region.root.iter_elements(custom_tags)) if custom_tags else ():
        if _stands_among_blocks(element):
            element.tag = "div"


def _set_apart(badge: Element) -> None:
    if (parent_of(badge) or badge).closest("code, pre"):
        return
    before, after = badge.previous_sibling, badge.next_sibling
    if before is not None and before.text[-1:] not in "([“":
        badge.insert_before(Text(" "))
    if after is not None and after.text[:1] not in ")].,;:”":
        badge.insert_after(Text(" "))


def _stands_among_blocks(element: Element) -> bool:
    beside = (previous_content(element), next_content(element))
    in_line = element.closest(f"p, a, code, b, strong, i, em, span, {HEADINGS}") is not None
    return not in_line and not any(isinstance(node, Text) for node in beside)


def _starts_a_new_value(span: Element) -> bool:
    """Whether it starts the next of a row of facts, as in `<span>1999</span><span>2 h</span>`."""
    before, first = span.previous_sibling, span.text[:1]
    last = before.text[-2:] if isinstance(before, Element) else ""
    return len(last) == 2 and last.isalnum() and (first.isupper() or first.isdigit())
