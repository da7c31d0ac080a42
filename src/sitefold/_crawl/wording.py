"""Compares what pages say, in any language: by runs of words, leaving out numbers."""

import re
from collections.abc import Sequence
from urllib.parse import unquote
from zlib import crc32

from sitefold._model.document import Document
from sitefold._model.urls import target_of

RUN = 4

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
# Where words are not spaced, two characters stand for one.
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W_{_UNSPACED}]+")
LINK = re.compile(r"\[((?:[^\[\]\n]|\[[^\[\]\n]*\]\([^()\s]*\))*)\]\(<?([^\s<>]*?)>?\)(?!\))")
_DESTINATION = re.compile(r"\]\([^\s]*\)")

Runs = set[int]


def text_as_read(document: Document) -> str:
    """The text before any template was applied, which is all that a page just fetched has."""
    return document.as_read or document.markdown


def words_of(markdown: str) -> list[str]:
    return list(filter(str.isalpha, _WORD.findall(_DESTINATION.sub("]", markdown).lower())))


def words_in(url: str) -> set[str]:
    return set(words_of(unquote(target_of(url))))


def runs_of(words: Sequence[str]) -> Runs:
    """A text that is shorter than one run counts as one."""
    runs = zip(*(words[start:] for start in range(min(RUN, len(words)))), strict=False)
    return {crc32(" ".join(run).encode()) for run in runs}


def share(part: Runs, whole: Runs) -> float:
    """How much of `part` is found in `whole`."""
    return len(part & whole) / len(part) if part else 1.0


def body_of(markdown: str) -> str:
    """What follows the page's heading."""
    return markdown.partition("\n")[2] if markdown.startswith("# ") else markdown


def count_teasers(markdown: str) -> int:
    """The headings that are links."""
    return markdown.count("## [")
