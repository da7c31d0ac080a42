"""Blocks of code: each becomes a <pre> that holds only its text and names its language."""

import re
from itertools import pairwise

from turbohtml import Element, Text

from sitefold._extract.constructs import gutters, toolbars
from sitefold._extract.constructs.anchors import keep_inner_anchors
from sitefold._extract.constructs.languages import language_of
from sitefold._extract.tree import (
    BLOCKS,
    HEADINGS,
    Region,
    attribute,
    child_elements,
    make,
    matches,
    next_content,
    outermost,
    parent_of,
    previous_content,
    tag_of,
    text_nodes,
)

# Doxygen, CodeMirror 5 and 6, Monaco, Ace, SyntaxHighlighter, Crayon, GitHub, Quill, Slate,
# Mermaid and obsolete HTML.
_WITHOUT_PRE = (
    "div.fragment:has(> div.line), .CodeMirror-code, .cm-content, .view-lines, .ace_text-layer,"
    ".syntaxhighlighter .container, .crayon-pre, .urvanov-syntax-highlighter-pre, div.mermaid,"
    ".react-code-lines, .ql-code-block-container, div[data-slate-type=pre], xmp, listing,"
    "plaintext"
)
_NAMED_BLOCKS = ", ".join(
    f"div.{name}"
    for name in """
    code-block codeblock codeBlock code_block code-snippet code-sample code-example sourcecode
    source-code sourceCode programlisting preformatted hljs prettyprint whitespace-pre.font-mono
    whitespace-pre-wrap.font-mono w3-code code:has(>br)
    """.split()  # noqa: SIM905
)
_OF_LINES = "div[data-code-language]"
_NOT_IN_CODE = f"pre, p, ul, ol, table, img, iframe, {HEADINGS}"
# EnlighterJS keeps the source after its rendering; Shiki can render once for each colour scheme.
_SECOND_RENDERINGS = (
    ".enlighter-default:has(+ .enlighter-origin), pre.vp-code-dark, pre.shiki-dark,"
    "pre[data-theme=light] + pre[data-theme=dark], pre[data-theme=dark] + pre[data-theme=light]"
)
_LINES = (
    "pre div, pre p, pre li, pre tr, pre pre, pre .line, pre .token-line, pre .code-line,"
    "pre .cm-line, pre code > span[data-line], pre span.table-row,"
    "pre code > span.block:not(.token),"
    "pre span:is([data-selectable-paragraph], [style*=':block'], [style*=': block'])"
)
_REMOVED_LINES = ".line.diff.remove, .ec-line.del"
_TOP = re.compile(r"top:\s*(\d{1,9})")
# Editors put one of these in an empty line so that it keeps its height.
_LINE_FILLER = re.compile(r"^[\xa0\u200b]$", re.MULTILINE)


def normalise_code(region: Region) -> None:
    for editor in region.select(".view-lines"):
        # Monaco reuses its lines as it scrolls, so only their positions give the order.
        editor.extend(sorted(child_elements(editor), key=_distance_from_top))
    for block in region.select(_WITHOUT_PRE):
        block.tag = "pre"
    _promote_code_elements(region)
    _promote_named_blocks(region)
    for table in region.select("table:has(pre, code, .blob-code)"):
        gutters.remove_gutter_column(table)
    if region.root.select_one("pre") is None:
        return
    gutters.remove_named_gutters(region)
    region.remove(toolbars.CONTROLS)
    toolbars.take_inner_labels(region)
    region.remove(_SECOND_RENDERINGS)
    toolbars.show_file_names(region)
    _split_alternatives(region)
    _mark_changed_lines(region)
    _end_lines(region)
    for pre in outermost(region.root.select("pre")):
        _flatten(pre)


def _distance_from_top(line: Element) -> int:
    found = _TOP.search(attribute(line, "style"))
    return int(found[1]) if found else 0


def _promote_code_elements(region: Region) -> None:
    """A <code> that is a block by its style, or alone in its paragraph with several lines."""
    styled = region.select(
        "code[style*=white-space], div[style*=white-space][style*=monospace], code.hljs,"
        "code[class*=language-]:not(p *), code[style*=block], code.block, code.whitespace-pre,"
        ".code > code, .highlight > code, p + code"
    )
    broken = [line_break.closest("code") for line_break in region.select("code br")]
    for code in dict.fromkeys([*styled, *filter(None, broken)]):
        has_lines = "\n" in code.text.strip() or code.select_one("br, div") is not None
        is_block = code.matches("div, [style*=block], .block") or _stands_among_blocks(code)
        if has_lines and is_block and not code.closest("pre, td, th, a, dt"):
            if code.select_one("br") and not code.matches("[class], [style]"):
                _collapse_source_layout(code)
            code.wrap(make("pre"))


def _stands_among_blocks(code: Element) -> bool:
    neighbours = filter(None, (previous_content(code), next_content(code)))
    return all(matches(node, BLOCKS) for node in neighbours)


def _promote_named_blocks(region: Region) -> None:
    """A <div> with a class such as "code-block" that holds only lines of text."""
    for block in region.select(f"{_NAMED_BLOCKS}, {_OF_LINES}"):
        if block.select_one(_NOT_IN_CODE) or block.closest("pre, a"):
            continue
        names_language = bool(block.attr("data-lang") or block.attr("data-language"))
        is_broken = block.select_one("br, div + div") is not None
        has_lines = is_broken or "\n" in block.text.strip()
        # A plugin for adverts calls its boxes "code-block".
        is_advert = block.has_class("code-block") and not names_language and block.select_one("a")
        if (has_lines or names_language or block.has_class("w3-code")) and not is_advert:
            if is_broken and "pre" not in f"{block.attr('class')} {block.attr('style')}":
                _collapse_source_layout(block)
            block.tag = "pre"


def _collapse_source_layout(code: Element) -> None:
    """Outside <pre>, only <br> and no-break spaces shape the lines."""
    for node in text_nodes(code):
        text, before = re.sub(r"[ \t\r\n]+", " ", node.data), node.previous_sibling
        starts_line = before is None or tag_of(before) in ("br", "div")
        node.data = text.lstrip(" ") if starts_line and node.parent == code else text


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
    """Write "-" and "+" before lines that only a colour marks as removed or added."""
    for pre in dict.fromkeys(line.closest("pre") for line in region.select(_REMOVED_LINES)):
        if pre is None or any(line.text[:1] == "-" for line in pre.select(_REMOVED_LINES)):
            continue
        for line in pre.select(".line, .ec-line"):
            added = "+" if line.matches(".add, .ins") else " "
            line.insert(0, Text("-" if line.matches(_REMOVED_LINES) else added))
        (pre.select_one("code") or pre).attrs["class"] = "language-diff"


def _end_lines(region: Region) -> None:
    """Give a newline to each line that has only an element or a <br> to end it."""
    for line_break in region.select("pre br"):
        line_break.replace_with(Text("\n"))
    for line in region.select("pre > code + code"):
        before = line.previous_sibling
        if isinstance(before, Element) and not before.text.endswith("\n"):
            line.insert_before(Text("\n"))
    for line in reversed(region.select(_LINES)):
        after = line.next_sibling
        ends_after = isinstance(after, Text) and after.data.lstrip(" \t").startswith("\n")
        if not ends_after and not line.text.endswith("\n"):
            line.append(Text("\n"))


def _flatten(pre: Element) -> None:
    keep_inner_anchors(pre)
    language = language_of(pre)
    language = toolbars.take_toolbar(pre, language) or language
    code = gutters.unnumbered_text(pre).replace("\r\n", "\n")
    code = _trimmed(code if code.isascii() else _LINE_FILLER.sub("", code).replace("\xa0", " "))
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
