"""Line numbers beside code: in a column, in elements with known classes, or that count up."""

import re

from turbohtml import Element

from sitefold._extract.tree import Region, child_elements, make, text_of

_GUTTERS = (
    "pre .linenos, pre .lineno, pre .ln, pre .lnt, pre .line-numbers-rows, pre .linenumber,"
    "pre .line-number, pre .line-num, pre .gutter, pre .hljs-ln-numbers, pre .code-line-number,"
    "pre .react-syntax-highlighter-line-number, pre .CodeMirror-gutter-wrapper, pre .blob-num,"
    "pre .select-none, pre span:is([style*=user-select], [aria-hidden]), pre[aria-hidden],"
    "pre .pre-numbering, pre .lnum, pre a[class*=annotation],"
    "pre [class*=lineNumber], pre.lineno, pre.example-line-numbers, pre.src-line-numbers,"
    ".cm-gutters, .line-numbers-wrapper, div.line-numbers:not(:has(code)), div.gutter, .linenodiv"
)
_NUMBERS = re.compile(r"[\d\s]*+(?:(?<=\d):\s*)?")
_OPENS_WITH_NUMBER = re.compile(r"\s*(\d{1,6})")
_OPENS_CODE = re.compile(r"[^\W\d]|[<#/{}$@]")


def remove_named_gutters(region: Region) -> None:
    for gutter in region.select(_GUTTERS):
        if _NUMBERS.fullmatch(gutter.text):
            gutter.extract()


def remove_gutter_column(table: Element) -> None:
    """Turn a table of line numbers beside code into the code alone."""
    if table.select_one("table"):
        return
    rows = list(map(child_elements, table.select("tr")))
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


def unnumbered_text(pre: Element) -> str:
    """The code without unmarked line numbers, which would give "1import os"."""
    text = pre.text
    numbers = _line_numbers(pre) if _OPENS_WITH_NUMBER.match(text) else []
    after = (number.next_sibling for number in numbers)
    if not any(node is not None and _OPENS_CODE.match(node.text) for node in after):
        return text
    for number in numbers:
        number.extract()
    return pre.text


def _line_numbers(pre: Element) -> list[Element]:
    """The first element of each line, if those count up by one."""
    lines = child_elements(pre.select_one("code") or pre)
    numbers = [line[0] for line in lines if len(line) and isinstance(line[0], Element)]
    first = _OPENS_WITH_NUMBER.match(numbers[0].text) if len(numbers) == len(lines) > 1 else None
    counts = enumerate(numbers, int(first[1]) if first else 0)
    return numbers if first and all(one.text.strip() == str(n) for n, one in counts) else []
