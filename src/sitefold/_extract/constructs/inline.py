"""Running text: few inline tags, code spans that hold only text, and line breaks."""

import re
from itertools import groupby
from typing import cast

from turbohtml import Element, Node, Text

from sitefold._extract.tree import (
    BLOCKS,
    HEADINGS,
    Region,
    attribute,
    make,
    next_content,
    previous_content,
)

_SAME_AS = {
    **dict.fromkeys(("tt", "kbd", "samp"), "code"),
    **dict.fromkeys(("i", "var", "dfn"), "em"),
    **dict.fromkeys(("s", "strike"), "del"),
    "b": "strong",
}
_SHOWN_AS_BLOCKS = "span.block, span.d-block, span[style*='display:block'], span.caption-text"
_SET_APART = (
    ".flex > span + span, .inline-flex > span + span, .d-flex > span + span, .grid > span + span,"
    "span.badge, span.classifier, label, time"
)
_WITHOUT_MEANING = "font, small, big, u, abbr, acronym, cite, mark, ins, label, time, wbr, nobr"
_WEIGHT = re.compile(r"font-weight:\s*(?:(?P<bold>bold|[6-9]00)|normal|400)")
_KEEPS_LINES = re.compile(r"white-space:\s*(?:pre|break-spaces)")


def simplify_inline(region: Region) -> None:
    """Reduce the many inline tags to the few that Markdown has."""
    root = region.root
    for button in region.select("button"):
        if _in_running_text(button):
            button.tag = "span"
        else:
            button.extract()
    for element in region.select(_SHOWN_AS_BLOCKS):
        if element.closest(f"p, a, code, {HEADINGS}") is None:
            element.tag = "div"
    for element in region.select(_SET_APART):
        if isinstance(element.previous_sibling, Element) or element.tag == "span":
            element.insert_before(Text(" : " if element.has_class("classifier") else " "))
    for span in root.select("span + span:is(div > *, li > *, a > *)"):
        if _starts_a_new_value(span):
            span.insert_before(Text(" "))
    for element in root.select("[style]"):
        _apply_style(element)
    for comment in cast("list[Node]", root.xpath(".//comment()")):
        comment.extract()
    root.strip_tags("span")
    region.unwrap(_WITHOUT_MEANING)
    for element in region.select(", ".join(_SAME_AS)):
        element.tag = _SAME_AS[element.tag]


def _starts_a_new_value(span: Element) -> bool:
    """A row of facts, such as a year and a running time, is spaced by a style sheet."""
    before, first = span.previous_sibling, span.text[:1]
    last = before.text[-2:] if isinstance(before, Element) else ""
    return len(last) == 2 and last.isalnum() and (first.isupper() or first.isdigit())


def _apply_style(element: Element) -> None:
    """Say in tags what the style says, and remove it: the serialiser takes pre-wrap for code."""
    style = attribute(element, "style")
    del element.attrs["style"]
    if element.tag in ("span", "b") and (weight := _WEIGHT.search(style)):
        element.tag = "strong" if weight["bold"] else "span"
    if _KEEPS_LINES.search(style) and element.closest("pre, code") is None:
        for node in [node for node in element if isinstance(node, Text)]:
            if "\n" in node.data.strip():
                lines = node.data.split("\n")
                node.replace_with(
                    *[part for line in lines for part in (make("br"), Text(line))][1:]
                )


def _in_running_text(button: Element) -> bool:
    return isinstance(previous_content(button), Text) and isinstance(next_content(button), Text)


def flatten_code_spans(root: Element) -> None:
    for code in root.select("code:has(*)"):
        _simplify_code(code)


def join_code_spans(root: Element) -> None:
    """Spans that touch become one, and white space at their edges moves out."""
    for code in root.select("code"):
        text, before = code.text, code.previous_sibling
        if isinstance(before, Element) and before.tag == "code":
            before.extract()
            text = code.text = before.text + text
        if not text or text[0].isspace() or text[-1].isspace() or "\n" in text:
            _trim_code(code, text)


def _simplify_code(code: Element) -> None:
    """A code span holds only text, so a link inside it goes around it."""
    if code.select_one(BLOCKS):
        code.tag = "div"
        return
    links = code.select("a[href]")
    for line_break in code.select("br"):
        line_break.replace_with(Text(" "))
    if len(links) == 1 and code.parent and code.closest("a") is None:
        code.wrap(make("a", href=attribute(links[0], "href")))
    code.text = code.text


def _trim_code(code: Element, text: str) -> None:
    if text[:1].isspace():
        code.insert_before(Text(" "))
    if text[-1:].isspace():
        code.insert_after(Text(" "))
    if text.strip():
        code.text = " ".join(text.split()) if "\n" in text else text.strip()
    else:
        code.extract()


def remove_outer_rules(root: Element) -> None:
    """A rule with no text on one side parted the content from something that is gone."""
    rules = root.select("hr")
    for side, ordered in (("preceding", rules), ("following", rules[::-1])):
        for rule in ordered:
            if any(isinstance(node, Text) and node.data.strip() for node in getattr(rule, side)):
                break
            rule.extract()


def normalise_line_breaks(root: Element) -> None:
    """No inline element spans two lines, and two breaks in a row part paragraphs."""
    if root.select_one("br") is None:
        return
    for line_break in root.select("br:is(a *, sup *, sub *)"):
        line_break.replace_with(Text(" "))
    for element in reversed(root.select(":is(strong, em, del):has(br)")):
        _split_at_breaks(element)
    for line_break in reversed(root.select("br + br")):
        before = previous_content(line_break)
        if isinstance(before, Element) and before.tag == "br":
            if line_break.closest(HEADINGS) is None:
                line_break.insert_after(make("p"))
            line_break.extract()
    for line_break in root.select("br"):
        before = previous_content(line_break)
        if before is None or (isinstance(before, Element) and before.matches(BLOCKS)):
            line_break.extract()


def _split_at_breaks(element: Element) -> None:
    for is_break, nodes in groupby(list(element), lambda node: getattr(node, "tag", "") == "br"):
        run = list(nodes)
        if is_break or not any(isinstance(node, Element) or node.text.strip() for node in run):
            element.insert_before(*run)
        else:
            element.insert_before(line := make(element.tag))
            line.extend(run)
    element.extract()
