"""Running text: few inline tags, code spans that hold only text, and line breaks."""

import re

from turbohtml import Element, Text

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
_BOLD = re.compile(r"font-weight:\s*(?:bold|[6-9]00)")
_NOT_BOLD = re.compile(r"font-weight:\s*(?:normal|400)")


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
    for element in root.select(":is(span, b)[style*=font-weight]"):
        style = attribute(element, "style")
        if _BOLD.search(style) or _NOT_BOLD.search(style):
            element.tag = "strong" if _BOLD.search(style) else "span"
    root.strip_tags("span")
    region.unwrap(_WITHOUT_MEANING)
    for element in region.select(", ".join(_SAME_AS)):
        element.tag = _SAME_AS[element.tag]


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


def normalise_line_breaks(root: Element) -> None:
    """Two breaks in a row part paragraphs."""
    for line_break in reversed(root.select("br + br")):
        before = previous_content(line_break)
        if isinstance(before, Element) and before.tag == "br":
            if line_break.closest(f"a, strong, em, del, sup, sub, {HEADINGS}") is None:
                line_break.insert_after(make("p"))
            line_break.extract()
