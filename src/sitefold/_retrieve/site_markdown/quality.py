"""Decides whether a site's Markdown says the same as its page, and so may replace it."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from sitefold._formats.commonmark import find_spans, splice
from sitefold._formats.front_matter import split_front_matter
from sitefold._model.document import Document, ExtractOptions, WarningCode, internal
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import origin_of
from sitefold._retrieve.derive import adopt
from sitefold._retrieve.site_markdown.matching import words_of

_MAX_LABEL_LETTERS = 15
_MAX_STUB_WORDS = 20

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
_TAG_OR_ESCAPE = re.compile(r"</?[a-zA-Z][^<>]*+>|\\+(?:u00\w\w|[nt])")
_TEMPLATE_SYNTAX = re.compile(
    r"\{\{|\{%|^[ >]*+(?::::|!!! |\?\?\? |<<< |--8<--|import .* from ['\"])|<[A-Z]\w*+(?=[\s/>])",
    re.MULTILINE,
)
_INCLUDE_COMMENT = re.compile(r"<!--\s*+@include")

Phrase = str | tuple[str, str]
"""A word or two neighbouring words. Pairs show an edited number or a dropped "not"."""


@dataclass(frozen=True)
class _Pair:
    page: Document
    response: Snapshot
    markdown: str


def _has_unread_syntax(it: _Pair) -> bool:
    return bool(_syntax_in(it.markdown) - _syntax_in(it.page.markdown))


def _has_ignored_text(it: _Pair) -> bool:
    """Text that the page marks with data-markdown-ignore."""
    marked = internal(it.page).ignored
    ignored = (text for text in marked if any(_missing(text, it.page.markdown)))
    return not all(any(_missing(text, it.markdown)) for text in ignored)


def _lacks_a_line(it: _Pair) -> bool:
    return any(_missing(it.page.markdown, it.markdown))


def _lacks_a_link(it: _Pair) -> bool:
    """Links within the site are not compared, since they may lead to its Markdown instead."""
    links = _LINK.findall(_NOT_COMPARED.sub("", it.page.markdown))
    origin = origin_of(it.response.url)
    return any(link not in it.markdown and not link.startswith(origin) for link in links)


def _lacks_an_image(it: _Pair) -> bool:
    """Generators rename and resize images, so only their number is compared."""
    return len(set(_IMAGE.findall(it.markdown))) < len(set(_IMAGE.findall(it.page.markdown)))


def _has_extra_text(it: _Pair) -> bool:
    """Prose that the page has since deleted, or that only agents are shown.

    Text in the page's source is not extra: scripts may hold a closed tab's text until it opens.
    """
    paragraphs = _TAG_OR_ESCAPE.sub(" ", _without(it.markdown, "CodeBlock")).split("\n\n")
    prose = "\n".join(text for text in paragraphs if not _POINTER_TO_INDEX.search(text))
    shown = _TAG_OR_ESCAPE.sub(" ", f"{it.page.markdown}\n{it.page.description}")
    extra = list(_missing(prose, shown))
    if not extra or WarningCode.HIDDEN_TEXT in it.page.warning_codes:
        return bool(extra)
    source = _phrases(words_of(html.unescape(_TAG_OR_ESCAPE.sub(" ", it.response.text()))))
    return any(2 * len(phrases & source) < len(phrases) for phrases in extra)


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
    pair = _Pair(page, response, adopted.markdown)
    return next((outcome for holds, outcome in _OBJECTIONS if holds(pair)), adopted)


def needs_its_page(source: str) -> bool:
    """Whether negotiated Markdown is a stub or has template syntax, so the HTML must be read."""
    body = split_front_matter(source)[1]
    is_stub = len(words_of(body)) < _MAX_STUB_WORDS
    return is_stub or bool(_syntax_in(body) or _INCLUDE_COMMENT.search(body))


def _syntax_in(markdown: str) -> set[str]:
    if not _TEMPLATE_SYNTAX.search(markdown):
        return set()
    prose = _without(markdown, "Code", "CodeBlock", "InlineMath", "DisplayMath")
    return {found.strip(" >") for found in _TEMPLATE_SYNTAX.findall(prose)}


def _without(markdown: str, *kinds: str) -> str:
    return splice(markdown, ((span.start, span.end, "") for span in find_spans(markdown, *kinds)))


def _missing(text: str, other: str) -> Iterator[set[Phrase]]:
    """For each line of `text` that `other` does not have in full, the phrases that it lacks."""
    present = _phrases(words_of(_NOT_COMPARED.sub("", other)))
    for line in _NOT_COMPARED.sub("", text).splitlines():
        words = words_of(line)
        # A label such as "Note" or "Copy" comes from the theme.
        is_label = len("".join(words)) < _MAX_LABEL_LETTERS and not _FACT.search(line)
        if not is_label and (lacking := _phrases(words) - present):
            yield lacking


def _phrases(words: list[str]) -> set[Phrase]:
    return {*words, *pairwise(words)}
