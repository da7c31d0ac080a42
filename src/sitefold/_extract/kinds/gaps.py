"""Marks each part of a page that could not be read with "[Missing here: ...]"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sitefold._formats.markdown import code_span
from sitefold._model.document import Document, ExtractOptions, WarningCode
from sitefold._model.text import shorten

OPENING = "[Missing here: "

_LONGEST_WARNING = 300
_LONGEST_NAME = 120
_GAP = re.compile(r"[\[⟦](Missing here: [^\n]{1,900}?\.)[\]⟧]")


class Gaps:
    """Each method notes a gap, and gives the Markdown that stands in its place."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def file(self, name: str) -> str:
        return self._note(name, "the file {}, which could not be read")

    def part(self, name: str) -> str:
        return self._note(name, "a part of {} that the file does not have")

    def docstring(self, name: str) -> str:
        return self._note(name, "the reference of {}, which is made from the project's code")

    def generated(self, name: str) -> str:
        return self._note(name, "what {} makes when the site is built")

    def _note(self, name: str, wording: str) -> str:
        self.names.append(name := shorten(" ".join(name.split()), _LONGEST_NAME))
        return f"{OPENING}{wording.format(code_span(name))}.]"


def from_html(html: str, url: str | None, options: ExtractOptions) -> Document:
    """Gaps go through the HTML writer in other brackets, so that it does not escape them."""
    from sitefold._extract.kinds.html import extract_html

    document = extract_html(_GAP.sub(r"⟦\1⟧", html), url, replace(options, extractor="full"))
    markdown, text = (_GAP.sub(r"[\1]", one) for one in (document.markdown, document.text))
    return replace(document, markdown=markdown, text=text)


def with_unread(document: Document, names: Sequence[str]) -> Document:
    if not names:
        return document
    listed = shorten(", ".join(dict.fromkeys(names)), _LONGEST_WARNING)
    warning = f"{WarningCode.UNREAD_PARTS}: the page draws on what could not be read: {listed}"
    return replace(document, warnings=(*document.warnings, warning))
