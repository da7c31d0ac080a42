"""Blocks of code: each becomes a <pre> that holds only its text and names its language."""

import re
from itertools import pairwise

from turbohtml import Element, Text

from sitefold._extract.constructs.languages import is_language, language_of
from sitefold._extract.tree import (
    Region,
    child_elements,
    make,
    outermost,
    parent_of,
    previous_content,
    stands_alone,
    tag_of,
    text_of,
)

# Doxygen, CodeMirror 5 and 6, Monaco, SyntaxHighlighter, Crayon, Mermaid and obsolete HTML.
_WITHOUT_PRE = (
    "div.fragment:has(> div.line), .CodeMirror-code, .cm-content, .view-lines,"
    ".syntaxhighlighter .container, .crayon-pre, .urvanov-syntax-highlighter-pre, div.mermaid,"
    "xmp, listing, plaintext"
)
_GUTTERS = (
    "pre .linenos, pre .lineno, pre .ln, pre .lnt, pre .line-numbers-rows, pre .linenumber,"
    "pre .line-number, pre .line-num, pre .gutter, pre .hljs-ln-numbers, pre .code-line-number,"
    "pre .react-syntax-highlighter-line-number, pre .CodeMirror-gutter-wrapper, pre .blob-num,"
    "pre .select-none, pre span[style*=user-select],"
    "pre [class*=lineNumber], pre.lineno, pre.example-line-numbers, pre.src-line-numbers,"
    ".cm-gutters, .line-numbers-wrapper, div.line-numbers:not(:has(code)), div.gutter, .linenodiv"
)
_NOT_CODE = (
    "pre button, pre .copy-button, pre .copybutton, pre .copy, pre .twoslash-popup-container,"
    "pre .md-annotation, pre a.tooltip, .viewcode-back,"
    " clipboard-copy, .code-toolbar > .toolbar, .copybtn,"
    ".copy-code-button, .copy-to-clipboard, .code-copy, .md-clipboard, .zeroclipboard-container,"
    "[class*=language-] > span.lang, .example-header > .language-name, .ttc, .test-arrow,"
    ".crayon-toolbar, .crayon-plain-wrap"
)
_LINES = (
    "pre div, pre p, pre li, pre tr, pre pre, pre .line, pre .token-line, pre .code-line,"
    "pre .cm-line, pre code > span[data-line]"
)
_REMOVED_LINES = ".line.diff.remove, .ec-line.del"
_NUMBERS = re.compile(r"[\d\s]*")
_TOOLBAR_WORDS = re.compile(r"copy(?: code| to clipboard)?|copied!?|edit|run|\s", re.IGNORECASE)


def normalise_code(region: Region) -> None:
    for block in region.select(_WITHOUT_PRE):
        block.tag = "pre"
    _promote_code_elements(region)
    for table in region.select("table:has(pre, code, .blob-code)"):
        _remove_gutter_column(table)
    if region.root.select_one("pre") is None:
        return
    for gutter in region.select(_GUTTERS):
        if _NUMBERS.fullmatch(gutter.text):
            gutter.extract()
    region.remove(_NOT_CODE)
    _split_alternatives(region)
    _mark_changed_lines(region)
    _end_lines(region)
    for pre in outermost(region.root.select("pre")):
        _flatten(pre)


def _promote_code_elements(region: Region) -> None:
    """A <code> that is a block by its style, or alone in its paragraph with several lines."""
    styled = region.select(
        "code[style*=white-space], div[style*=white-space][style*=monospace], code.hljs,"
        "code[class*=language-]:not(p *), code[style*=block], code.block, code.whitespace-pre,"
        ".code > code, .highlight > code"
    )
    broken = [line_break.closest("code") for line_break in region.select("code br")]
    for code in dict.fromkeys([*styled, *filter(None, broken)]):
        has_lines = "\n" in code.text.strip() or code.select_one("br, div") is not None
        is_block = code.matches("div, [style*=block]") or stands_alone(code)
        if has_lines and is_block and not code.closest("pre, td, th, a, dt"):
            if code.select_one("br") and not code.matches("[class], [style]"):
                _collapse_source_layout(code)
            code.wrap(make("pre"))


def _collapse_source_layout(code: Element) -> None:
    """Outside <pre>, only <br> and no-break spaces shape the lines."""
    for node in code.descendants:
        if isinstance(node, Text):
            text = re.sub(r"[ \t\r\n]+", " ", node.data)
            before = node.previous_sibling
            starts_line = before is None or (tag_of(before) == "br")
            node.data = text.lstrip(" ") if starts_line and node.parent == code else text


def _remove_gutter_column(table: Element) -> None:
    """Turn a table of line numbers beside code into the code alone."""
    if table.select_one("table"):
        return
    rows = [child_elements(row) for row in table.select("tr")]
    # Pygments puts the file's name in a row of its own.
    titles = rows.pop(0) if len(rows) == 2 and len(rows[0]) == 1 else []
    if not rows or any(len(row) != 2 or not _NUMBERS.fullmatch(row[0].text) for row in rows):
        return
    blocks = rows[0][1].select("pre")
    if len(rows) == 1 and blocks:
        table.tag = "div"
        table.clear()
        table.extend([*(make("div", text_of(title)) for title in titles), *blocks])
    elif table.select_one("th"):
        return
    elif table.closest("pre") or table.matches(".highlight, [class*=code], [class*=line]"):
        lines = "\n".join(row[1].text.strip("\n") for row in rows)
        language = table.attr("data-tagsearch-lang") or ""
        table.replace_with(make("pre", lines, **{"data-language": language}))


def _split_alternatives(region: Region) -> None:
    """One <pre> can hold the same sample in several languages, behind a switch."""
    seconds = region.select("pre > code[class*=language-] ~ code[class*=language-]")
    for pre in dict.fromkeys(filter(None, map(parent_of, seconds))):
        samples = [child for child in child_elements(pre) if child.tag == "code"]
        if any(one.attr("class") != other.attr("class") for one, other in pairwise(samples)):
            pre.tag = "div"
            for sample in samples:
                sample.wrap(make("pre"))


def _mark_changed_lines(region: Region) -> None:
    """Where only a colour says that a line was removed, say it as a diff does."""
    for pre in dict.fromkeys(line.closest("pre") for line in region.select(_REMOVED_LINES)):
        lines = pre.select(".line, .ec-line") if pre else []
        if pre is None or any(
            line.text[:1] == "-" for line in lines if line.matches(_REMOVED_LINES)
        ):
            continue
        for line in lines:
            added = "+" if line.matches(".add, .ins") else " "
            line.insert(0, Text("-" if line.matches(_REMOVED_LINES) else added))
        (pre.select_one("code") or pre).attrs["class"] = "language-diff"


def _end_lines(region: Region) -> None:
    """Give a newline to each line that has only an element or a <br> to end it."""
    for line_break in region.select("pre br"):
        line_break.replace_with(Text("\n"))
    for line in reversed(region.select(_LINES)):
        after = line.next_sibling
        ends_after = isinstance(after, Text) and after.data.lstrip(" \t").startswith("\n")
        if not ends_after and not line.text.endswith("\n"):
            line.append(Text("\n"))


def _flatten(pre: Element) -> None:
    language = language_of(pre)
    language = _take_toolbar(pre, language) or language
    code = _trimmed(pre.text.replace("\xa0", " "))
    if not code:
        pre.extract()
        return
    pre.text = code
    pre.attrs["class"] = f"language-{language}" if language else ""


def _trimmed(code: str) -> str:
    """The code without blank lines at either end."""
    start = code.rfind("\n", 0, len(code) - len(code.lstrip())) + 1
    end = code.find("\n", len(code.rstrip()))
    return code[start : end if end >= 0 else None] if code.strip() else ""


def _take_toolbar(pre: Element, language: str) -> str:
    """Remove a bar above the code that says only a language or "Copy", and return the language."""
    node = pre.select_one("div > code") or pre
    bar = previous_content(node) or previous_content(parent_of(node) or node)
    if not isinstance(bar, Element) or bar.tag not in ("div", "span") or len(bar.text) > 200:
        return ""
    name = _TOOLBAR_WORDS.sub("", bar.text).lower()
    is_bar = name in ("", language) or (not language and is_language(name))
    if not is_bar or bar.select_one("img, pre, code, a") or (node != pre and not name):
        return ""
    bar.extract()
    return name
