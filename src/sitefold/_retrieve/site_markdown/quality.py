"""Whether a site's Markdown is as good as its page."""

import re
from itertools import pairwise

from sitefold._formats.commonmark import find_spans, splice
from sitefold._formats.front_matter import split_front_matter
from sitefold._model.document import Document, ExtractOptions, WarningCode, internal
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import origin_of
from sitefold._retrieve.derive import adopt
from sitefold._retrieve.site_markdown.matching import words_of

_LONGEST_LABEL = 15
_WORDS_OF_A_STUB = 20

# What two writers of Markdown may spell differently: the title, fences, lines that are only a
# link such as "Edit this page", list numbers, pictures and footnote labels.
_NOT_COMPARED = re.compile(
    r"\A# .*|^[ >]*+(?:```|~~~).*|^[ >*-]*+(?:\[[^\[\]\n]*+\]\([^()\s]*+\) *+)++$"
    r"|^[ >]*+\d++[.)] |!\[[^\[\]\n]*+\]\([^()\n]*+\)|\[\^[^\[\]\n]*+\]",
    re.MULTILINE,
)
# A figure, a table's row, a list's item or code is no label, however short.
_OF_A_FACT = re.compile(r"[\d|=-]|\w\(")
_LINK = re.compile(r"\]\((https?://[^\s()]++)\)")
_TEMPLATE_SYNTAX = re.compile(
    r"\{\{|\{%|^[ >]*+(?::::|!!! |\?\?\? |<<< |--8<--|import .* from ['\"])|<[A-Z]\w*+(?=[\s/>])",
    re.MULTILINE,
)
_INCLUDE_COMMENT = re.compile(r"<!--\s*+@include")


def adopt_if_as_good(
    page: Document, markdown: Snapshot, url: str, options: ExtractOptions, insists: bool
) -> Document | str:
    """The page with the Markdown's text, or else why not, as an attempt's outcome."""
    if (adopted := adopt(page, markdown, url, options)) is None:
        return "another_page"
    if insists or WarningCode.JAVASCRIPT_SHELL in page.warning_codes:
        return adopted
    if _syntax_in(adopted.markdown) - _syntax_in(page.markdown):
        return "unread_syntax"
    kept_out = (text for text in internal(page).ignored if _lacks_a_line(text, page.markdown))
    if not all(_lacks_a_line(text, adopted.markdown) for text in kept_out):
        return "ignored_text"
    if _lacks_a_line(page.markdown, adopted.markdown):
        return "incomplete"
    # Links within the site may lead to its Markdown instead.
    links = _LINK.findall(_NOT_COMPARED.sub("", page.markdown))
    lost = (link for link in links if link not in adopted.markdown)
    return "incomplete" if any(not link.startswith(origin_of(url)) for link in lost) else adopted


def needs_its_page(source: str) -> bool:
    """Whether Markdown that came without its HTML is hollow, or left something to a generator."""
    body = split_front_matter(source)[1]
    is_hollow = len(words_of(body)) < _WORDS_OF_A_STUB
    return is_hollow or bool(_syntax_in(body) or _INCLUDE_COMMENT.search(body))


def _syntax_in(markdown: str) -> set[str]:
    if not _TEMPLATE_SYNTAX.search(markdown):
        return set()
    code = find_spans(markdown, "Code", "CodeBlock", "InlineMath", "DisplayMath")
    prose = splice(markdown, ((span.start, span.end, "") for span in code))
    return {found.strip(" >") for found in _TEMPLATE_SYNTAX.findall(prose)}


def _lacks_a_line(page: str, own: str) -> bool:
    """Words are compared in pairs, so a "not" or a figure that was edited counts too."""
    theirs = words_of(_NOT_COMPARED.sub("", own))
    present = {*theirs, *pairwise(theirs)}
    for line in _NOT_COMPARED.sub("", page).splitlines():
        words = words_of(line)
        letters = "".join(words)
        # A label such as "Note" or "Copy" is the theme's wording.
        is_label = len(letters) < _LONGEST_LABEL and not _OF_A_FACT.search(line)
        if not (is_label or present.issuperset((*words, *pairwise(words)))):
            return True
    return False
