"""Decides whether a site's Markdown says the same as its page, and so may replace it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from sitefold._formats.commonmark import find_spans, splice
from sitefold._formats.front_matter import split_front_matter
from sitefold._model.document import Document, ExtractOptions, WarningCode, internal
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import origin_of
from sitefold._net.request import http_date
from sitefold._retrieve.derive import adopt
from sitefold._retrieve.site_markdown.matching import words_of

_MAX_LABEL_LETTERS = 15
_MAX_STUB_WORDS = 20
_STALE_AFTER = timedelta(hours=1)

# What two Markdown writers may spell differently: the title, fences, lines that are only a
# link such as "Edit this page", list numbers, images and footnote labels.
_NOT_COMPARED = re.compile(
    r"\A# .*|^[ >]*+(?:```|~~~).*|^[ >*-]*+(?:\[[^\[\]\n]*+\]\([^()\s]*+\) *+)++$"
    r"|^[ >]*+\d++[.)] |!\[[^\[\]\n]*+\]\([^()\n]*+\)|\[\^[^\[\]\n]*+\]",
    re.MULTILINE,
)
# A number, a table row, a list item or code is never a mere label, however short.
_FACT = re.compile(r"[\d|=-]|\w\(")
_LINK = re.compile(r"\]\((https?://[^\s()]++)\)")
_IMAGE = re.compile(r"""(?:!\[[^\[\]\n]*+\]\(|<img\s[^<>]*?src=["']?)([^()\s"']*+)""")
# Generators add a line such as "Fetch the documentation index at /llms.txt" to each file.
_POINTER_TO_INDEX = re.compile(r"llms(?:-full)?\.txt")
_TEMPLATE_SYNTAX = re.compile(
    r"\{\{|\{%|^[ >]*+(?::::|!!! |\?\?\? |<<< |--8<--|import .* from ['\"])|<[A-Z]\w*+(?=[\s/>])",
    re.MULTILINE,
)
_INCLUDE_COMMENT = re.compile(r"<!--\s*+@include")


@dataclass(frozen=True)
class _Pair:
    page: Document
    markdown: str
    origin: str
    is_older: bool


def _has_unread_syntax(it: _Pair) -> bool:
    return bool(_syntax_in(it.markdown) - _syntax_in(it.page.markdown))


def _has_ignored_text(it: _Pair) -> bool:
    """Text that the page marks with data-markdown-ignore."""
    marked = internal(it.page).ignored
    ignored = (text for text in marked if _has_line_not_in(text, it.page.markdown))
    return not all(_has_line_not_in(text, it.markdown) for text in ignored)


def _lacks_a_line(it: _Pair) -> bool:
    return _has_line_not_in(it.page.markdown, it.markdown)


def _lacks_a_link(it: _Pair) -> bool:
    """Links within the site are not compared, since they may lead to its Markdown instead."""
    links = _LINK.findall(_NOT_COMPARED.sub("", it.page.markdown))
    return any(link not in it.markdown and not link.startswith(it.origin) for link in links)


def _lacks_an_image(it: _Pair) -> bool:
    """Generators rename and resize images, so only their number is compared."""
    return len(set(_IMAGE.findall(it.markdown))) < len(set(_IMAGE.findall(it.page.markdown)))


def _has_extra_text(it: _Pair) -> bool:
    """Text that the page hides, or has deleted since. Otherwise sites may tell agents more."""
    if not (it.is_older or WarningCode.HIDDEN_TEXT in it.page.warning_codes):
        return False
    paragraphs = (text for text in it.markdown.split("\n\n") if not _POINTER_TO_INDEX.search(text))
    return _has_line_not_in("\n".join(paragraphs), f"{it.page.markdown}\n{it.page.description}")


_OBJECTIONS: tuple[tuple[Callable[[_Pair], bool], str], ...] = (
    (_has_unread_syntax, "unread_syntax"),
    (_has_ignored_text, "ignored_text"),
    (_lacks_a_line, "incomplete"),
    (_lacks_a_link, "incomplete"),
    (_lacks_an_image, "incomplete"),
    (_has_extra_text, "extra_text"),
)


def adopt_if_as_good(
    page: Document, response: Snapshot, markdown: Snapshot, options: ExtractOptions, insists: bool
) -> Document | str:
    """The page with the Markdown's text, or else the attempt's outcome, which says why not."""
    if (adopted := adopt(page, markdown, response.url, options)) is None:
        return "another_page"
    if insists or WarningCode.JAVASCRIPT_SHELL in page.warning_codes:
        return adopted
    then, now = (http_date(one.headers.get("last-modified", "")) for one in (markdown, response))
    is_older = bool(then and now and now - then > _STALE_AFTER)
    pair = _Pair(page, adopted.markdown, origin_of(response.url), is_older)
    return next((outcome for holds, outcome in _OBJECTIONS if holds(pair)), adopted)


def needs_its_page(source: str) -> bool:
    """Whether negotiated Markdown is a stub or has template syntax, so the HTML must be read."""
    body = split_front_matter(source)[1]
    is_stub = len(words_of(body)) < _MAX_STUB_WORDS
    return is_stub or bool(_syntax_in(body) or _INCLUDE_COMMENT.search(body))


def _syntax_in(markdown: str) -> set[str]:
    if not _TEMPLATE_SYNTAX.search(markdown):
        return set()
    code = find_spans(markdown, "Code", "CodeBlock", "InlineMath", "DisplayMath")
    prose = splice(markdown, ((span.start, span.end, "") for span in code))
    return {found.strip(" >") for found in _TEMPLATE_SYNTAX.findall(prose)}


def _has_line_not_in(text: str, other: str) -> bool:
    """Words are compared in pairs, which shows an edited number or a dropped "not" too."""
    theirs = words_of(_NOT_COMPARED.sub("", other))
    present = {*theirs, *pairwise(theirs)}
    for line in _NOT_COMPARED.sub("", text).splitlines():
        words = words_of(line)
        # A label such as "Note" or "Copy" comes from the theme.
        is_label = len("".join(words)) < _MAX_LABEL_LETTERS and not _FACT.search(line)
        if not (is_label or present.issuperset((*words, *pairwise(words)))):
            return True
    return False
