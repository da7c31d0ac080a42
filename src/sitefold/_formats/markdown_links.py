"""Finds the links in Markdown and changes their addresses, leaving every other character."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import msgspec

from sitefold._formats.commonmark import CharacterOffsets, events, link_definitions, splice
from sitefold._formats.markdown import escape_inline, link_destination
from sitefold._model.places import Extent

_POINTED = r"<(?:[^>\\]|\\.)*+>"
_SPACE = r"[ \t]*+(?:\r?\n[ \t>]*+)?"
_DEFINITION = re.compile(rf"(?as)\[(?:[^\]\\]|\\.)*+\]:{_SPACE}({_POINTED}|\S+)")
_DESTINATION = re.compile(rf"(?a)\]\({_SPACE}({_POINTED}|\S*)")
_LINE_START = re.compile(r"(?a)(?:\A|\n)(?:[ >]|[-*+] |\d+[.)] )*\Z")
_BLOCK_MARK = re.compile(r"(?a)\d{1,9}(?=[.)][ \]])|(?=[-+][ \]]|#+[ \]]|>|[-=]+\])")

Replace = Callable[[str, bool], str | None]
"""Maps an address, and whether it is an image's, to a new address. None leaves only the text."""
Edit = tuple[int, int, str]


class Link(msgspec.Struct, frozen=True, gc=False):
    """A link or image at `text[start:end]`."""

    form: str
    """The parser's name for its syntax, such as "Inline", "Autolink" or "Reference"."""
    address: str
    is_image: bool
    start: int
    bracket: int
    """Where the "]" after its text is."""
    end: int


class ParsedMarkdown:
    """Markdown that is parsed at most once, however often its links are needed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._links: list[Link] | None = None if "]" in text or "<" in text else []

    def events(self) -> Iterator[tuple[Any, Any]]:
        """The parser's events. Reading them to the end also collects `links`."""
        source = self.text.encode()
        offset = CharacterOffsets(source).at
        links: list[Link] = []
        opened = []
        text_end = 0
        for placed in events(self.text):
            yield placed
            event, place = placed
            # An event or a tag is a dict of one key, or a bare name that holds none of these words.
            if "Start" in event and ("Link" in (tag := event["Start"]) or "Image" in tag):
                opened.append(tag)
                text_end = place["start"]
            elif opened and "End" in event and (kind := event["End"]) in ("Link", "Image"):
                link, start, end = opened.pop()[kind], place["start"], place["end"]
                if (form := link["link_type"]) == "Collapsed" and source.startswith(b"[]", end):
                    end += 2
                bracket = max(source.find(b"]", text_end, end), start)
                offsets = offset(start), offset(bracket), offset(end)
                links.append(Link(form, link["dest_url"], kind == "Image", *offsets))
                text_end = end
            elif opened:
                text_end = place["end"]
        self._links = [link for link in links if link.form != "Email"]

    @property
    def links(self) -> list[Link]:
        """In the order of their ends. Code, math and raw HTML have none."""
        if self._links is None:
            deque(self.events(), maxlen=0)
        return self._links or []

    def rewritten(self, replace: Replace, without: Sequence[Extent] = ()) -> str:
        return splice(self.text, self.edits(replace, without))

    def edits(self, replace: Replace, without: Sequence[Extent] = ()) -> list[Edit]:
        """The edits that apply `replace` to each address, and cut out the sorted `without`."""
        bounds = [bound for extent in without for bound in extent]
        edits: list[Edit] = [(start, end, "") for start, end in without]
        referenced: dict[str, str | None] = {}
        for link in self.links:
            if bisect_right(bounds, link.start) % 2:
                continue
            new = replace(link.address, link.is_image)
            if link.form not in ("Inline", "Autolink"):
                referenced[link.address] = new
            if new != link.address:
                edits += self._unlinked(link) if new is None else self._redirected(link, new)
        definitions = self._definition_edits(referenced, replace)
        return edits + [edit for edit in definitions if not bisect_right(bounds, edit[0]) % 2]

    def _redirected(self, link: Link, new: str) -> list[Edit]:
        if link.form == "Autolink":
            inline = f"[{escape_inline(link.address)}]({link_destination(new)})"
            return [(link.start, link.end, inline)]
        old = link.form == "Inline" and _DESTINATION.match(self.text, link.bracket, link.end - 1)
        return [(*old.span(1), link_destination(new))] if old else []

    def _unlinked(self, link: Link) -> list[Edit]:
        """Without its brackets, the text must not start a block or run into a code span."""
        if link.form == "Autolink":
            return []
        text, start, label = self.text, link.start, link.start + 1 + link.is_image
        follows_code = text[label] == "`" == text[start - 1 : start]
        precedes_code = text[link.bracket - 1] == "`" and text.startswith(("`", "[`"), link.end)
        edits = [(start, label, " " * follows_code), (link.bracket, link.end, " " * precedes_code)]
        mark = _BLOCK_MARK.match(text, label)
        if mark and _LINE_START.search(text, max(start - 80, 0), start):
            edits.append((mark.end(), mark.end(), "\\"))
        return edits

    @cached_property
    def _definitions(self) -> list[tuple[str, int, int]]:
        return list(link_definitions(self.text))

    def _definition_edits(
        self, referenced: dict[str, str | None], replace: Replace
    ) -> Iterator[Edit]:
        for old, start, end in self._definitions:
            new = referenced[old] if old in referenced else replace(old, False)
            if new is None:
                yield start, end, ""
            elif new != old and (found := _DEFINITION.match(self.text, start, end)):
                yield *found.span(1), link_destination(new) or "<>"


def rewrite_links(markdown: str, replace: Replace) -> str:
    return ParsedMarkdown(markdown).rewritten(replace)
