"""Exports of Google Docs, LibreOffice and Pages, which put every style in a numbered class."""

import re

from turbohtml import Element, Text

from sitefold._extract.tree import Region, attribute, make, matches, previous_content

_FIRST_CLASSES = (".c0", ".c1", ".c2", ".s1", ".T1")
_RULE = re.compile(r"\.((?:c|s|T)\d{1,4})\s*\{([^{}]{1,2000})\}")
_MONOSPACE = re.compile(r"font(?:-family)?:[^;]*(?:courier|consolas|menlo|mono|source code)", re.I)
_LOOKS = re.compile(r"(?:font-(?:weight|style)|vertical-align|text-decoration):[^;]*")
_CODE_LINES = "data-code-lines"


def apply_numbered_classes(region: Region, css: str) -> None:
    if region.names.isdisjoint(_FIRST_CLASSES):
        return
    rules = dict(_RULE.findall(css))
    lines: dict[Element | None, None] = {}
    for span in region.select("span[class]") if rules else ():
        if style := ";".join(filter(None, map(rules.get, attribute(span, "class").split()))):
            # Colours and sizes are left out, since Markdown has neither.
            looks = _LOOKS.findall(style)
            span.attrs["style"] = ";".join([attribute(span, "style"), *looks[::-1]])
            if _MONOSPACE.search(style) and span.closest("pre, code") is None:
                span.tag = "code"
                lines[span.closest("p")] = None
    for line in filter(None, lines):
        _join_code_line(line)
    for title in region.select(".doc-content > p.title"):
        title.tag = "h1"


def _join_code_line(paragraph: Element) -> None:
    """A paragraph that is all monospace is a line of a code block."""
    in_code = "".join(code.text for code in paragraph.select("code"))
    if in_code.strip() != paragraph.text.strip() or paragraph.select_one("a[href]"):
        return
    paragraph.strip_tags("code")
    block = previous_content(paragraph)
    if not matches(block, f"[{_CODE_LINES}]"):
        paragraph.insert_before(block := make("pre", **{_CODE_LINES: ""}))
    block.extend([*paragraph.extract(), Text("\n")])
