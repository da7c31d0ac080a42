"""The buttons, bars and prompts that highlighters put in and around a block of code."""

import re

from turbohtml import Element, Node

from sitefold._extract.constructs.languages import is_language, language_of
from sitefold._extract.tree import (
    Region,
    first_content,
    make,
    matches,
    next_content,
    outermost,
    parent_of,
    previous_content,
    text_of,
)

CONTROLS = (
    "pre button, pre .copy-button, pre .copybutton, pre .copy, pre .twoslash-popup-container,"
    "pre .md-annotation, pre a.tooltip, .viewcode-back, .gist-meta, .syntaxhighlighter .toolbar,"
    ".CodeMirror-measure, .ace_gutter, .jp-InputPrompt, .jp-OutputPrompt, .input_prompt,"
    ".output_prompt, clipboard-copy, .code-toolbar > .toolbar, .copybtn,"
    ".copy-code-button, .md-clipboard, .zeroclipboard-container,"
    # Some themes put these classes on the code that can be copied, and not on its button.
    ".copy-to-clipboard:not(pre):not(code):not(:has(pre)):not(:has(code)),"
    ".code-copy:not(pre):not(code):not(:has(pre)):not(:has(code)),"
    "[class*=language-] > span.lang, .example-header > .language-name, .ttc, .test-arrow,"
    ".crayon-toolbar, .crayon-plain-wrap, .shcb-language, pre:has(> code) > [role=button]"
)
_INNER_LABELS = (
    "pre div:is([class*=header], [class*=title], [class*=toolbar], [class*=label], [class*=name],"
    "[class$=lang], [class$=language]), pre header, pre figcaption,"
    "pre > span:is([class*=label], [class*=lang], .filename), pre span[class*=code-lang]"
)
_COPY_WORDS = "copy(?: code| to clipboard)?|copied!?"
_TOOLBAR_WORDS = re.compile(rf"(?i){_COPY_WORDS}|edit|run|ask ai|\s")
_LONGEST_TOOLBAR = 200
_COPY = re.compile(rf"(?i)\s*(?:{_COPY_WORDS})\s*")
_FILE_NAMES = ("data-filename", "data-file", "data-title", "data-name", "filename", "file")
_NAMES_A_FILE = (
    ":is(pre, pre > code, div[class*=highlight], div[class*=language-], div[class*=code], figure)"
    f":is({', '.join(f'[{name}]' for name in _FILE_NAMES)}, pre[title])"
)
_FILES_NAMED_AS_LANGUAGES = ("Dockerfile", "Makefile")
_BUTTON_LIKE = "div, span, a[href='#'], a:not([href])"


def take_inner_labels(region: Region) -> None:
    """Remove a toolbar inside a <pre>. If it says more than a language, put its text above."""
    firsts = {bar.closest("pre"): bar for bar in reversed(region.select(_INNER_LABELS))}
    for pre, bar in firsts.items():
        if pre is None or not _opens(pre, bar) or len(bar.text) > _LONGEST_TOOLBAR:
            continue
        name = _TOOLBAR_WORDS.sub("", bar.text).lower()
        is_language_only = not name or is_language(name) or name == language_of(pre)
        if bar.select_one("code") or name == _TOOLBAR_WORDS.sub("", pre.text).lower():
            continue
        if is_language_only:
            bar.extract()
            pre.attrs.setdefault("data-language", name)
        elif bar.tag != "span" or bar.has_class("filename"):
            pre.insert_before(make("p", text_of(bar.extract())))


def _opens(pre: Element, bar: Element) -> bool:
    node = first_content(pre)
    while isinstance(node, Element) and node != bar:
        node = first_content(node)
    return node == bar


def take_toolbar(pre: Element, language: str) -> str:
    """Remove a bar above the code that says only a language or "Copy", and return the language."""
    while matches(after := next_content(pre), _BUTTON_LIKE) and _COPY.fullmatch(after.text):
        after.extract()
    if (code := pre.select_one("div > code, div > pre")) and (text := code.text):
        name = _named_in_bar(pre.text.replace(text, "", 1), language)
        if name is not None:
            pre.text = text
        return name or ""
    if not matches(bar := _above(pre), _BUTTON_LIKE):
        return ""
    name = _named_in_bar(bar.text, language)
    if name is None or bar.select_one("img, pre, code, a:not([href='#'])"):
        return ""
    if text_of(bar) not in _FILES_NAMED_AS_LANGUAGES:
        bar.extract()
    return name


def _above(pre: Element) -> Node | None:
    return previous_content(pre) or previous_content(parent_of(pre) or pre)


def show_file_names(region: Region) -> None:
    """Write a file name or title that CSS shows from an attribute above its block."""
    for holder in outermost(region.select(_NAMES_A_FILE)):
        pre = holder.closest("pre") or holder.select_one("pre")
        name = next(filter(None, map(holder.attr, (*_FILE_NAMES, "title"))), "").strip()
        if pre is None or not 0 < len(name) < _LONGEST_TOOLBAR or holder.select_one("p, pre ~ pre"):
            continue
        is_shown = (above := _above(pre)) is not None and name in above.text
        if not is_shown and name.lower() != language_of(pre):
            (holder.closest("pre") or holder).insert_before(make("p", name))


def _named_in_bar(text: str, language: str) -> str | None:
    """The language that a toolbar names, if any; None if the text is not a toolbar's."""
    if len(text) > _LONGEST_TOOLBAR:
        return None
    name = _TOOLBAR_WORDS.sub("", text).lower()
    return name if name in ("", language) or (not language and is_language(name)) else None
