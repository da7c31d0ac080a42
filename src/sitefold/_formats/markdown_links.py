"""Changes where the links of a Markdown text lead, and no other byte of it."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from sitefold._formats.commonmark import events, link_definitions, splice
from sitefold._formats.markdown import escape_inline, link_destination

_LINK_TAGS = ("Link", "Image")
_POINTED = rb"<(?:[^>\\]|\\.)*+>"
_SPACE = rb"[ \t]*+(?:\r?\n[ \t>]*+)?"
_DEFINITION = re.compile(rb"\[(?:[^\]\\]|\\.)*+\]:%s(%s|\S+)" % (_SPACE, _POINTED), re.DOTALL)
_DESTINATION = re.compile(rb"\]\(%s(%s|\S*)" % (_SPACE, _POINTED))
_LINE_START = re.compile(rb"(?:\A|\n)(?:[ >]|[-*+] |\d+[.)] )*\Z")
_BLOCK_MARK = re.compile(rb"\d{1,9}(?=[.)][ \]])|(?=[-+][ \]]|#+[ \]]|>|[-=]+\])")

Replace = Callable[[str, bool], str | None]
Edit = tuple[int, int, bytes]
# Type, address, whether it is an image, and in bytes: start, the "]" after its text, end.
FoundLink = tuple[str, str, bool, int, int, int]


def rewrite_links(markdown: str, replace: Replace) -> str:
    """Pass each address, and whether it is an image's, through `replace`.

    None takes the address out and leaves the link's text. Code, math and raw HTML have no links.
    """
    if "]" not in markdown and "<" not in markdown:
        return markdown
    source = markdown.encode()
    edits = link_edits(markdown, source, find_links(markdown), replace)
    return splice(source, edits).decode() if edits else markdown


def link_edits(
    markdown: str, source: bytes, links: list[FoundLink], replace: Replace
) -> list[Edit]:
    """What `rewrite_links` does to these links in `source`, which is the Markdown in UTF-8."""
    edits: list[Edit] = []
    referenced: dict[str, str | None] = {}
    for form, old, is_image, start, bracket, end in links:
        new = replace(old, is_image)
        if form not in ("Inline", "Autolink"):
            referenced[old] = new
        if new == old:
            continue
        if form == "Autolink":
            if new is not None:
                edits.append(
                    (start, end, f"[{escape_inline(old)}]({link_destination(new)})".encode())
                )
        elif new is None:
            edits += _unlinked(source, start, start + 1 + is_image, bracket, end)
        elif form == "Inline" and (found := _DESTINATION.match(source, bracket, end - 1)):
            edits.append((*found.span(1), link_destination(new).encode()))
    edits += _definition_edits(markdown, source, referenced, replace)
    return edits


def find_links(markdown: str) -> list[FoundLink]:
    if not (noted := _noted(markdown)):
        deque(_noting_links(markdown, noted), maxlen=0)
    return noted[0]


def events_noting_links(markdown: str) -> Iterator[tuple[Any, Any]]:
    """The parser's events. Once they are read, `find_links` need not parse this text again."""
    return _noting_links(markdown, _noted(markdown))


# A page's view, its twin, its entry in llms-full.txt and its chunks are made one after the other.
@lru_cache(maxsize=1)
def _noted(markdown: str) -> list[list[FoundLink]]:
    return []


def _noting_links(markdown: str, noted: list[list[FoundLink]]) -> Iterator[tuple[Any, Any]]:
    source = markdown.encode()
    links: list[FoundLink] = []
    opened = []
    previous = {"start": 0, "end": 0}
    for placed in events(markdown):
        yield placed
        event, place = placed
        # An event or a tag is a dict of one key, or a bare name that holds none of these words.
        if "Start" in event:
            if "Link" in (tag := event["Start"]) or "Image" in tag:
                opened.append(tag)
                previous = {"end": place["start"]}
                continue
        elif opened and "End" in event and (ended := event["End"]) in _LINK_TAGS:
            link = opened.pop()[ended]
            form, start, end = link["link_type"], place["start"], place["end"]
            if form == "Collapsed" and source.startswith(b"[]", end):
                end += 2
            if form != "Email":
                bracket = source.find(b"]", previous["end"], end)
                links.append((form, link["dest_url"], ended == "Image", start, bracket, end))
            place["end"] = end
        previous = place
    noted.append(links)


def _unlinked(source: bytes, start: int, text: int, bracket: int, end: int) -> Iterator[Edit]:
    """Without its brackets, the text must not start a block or run into a code span."""
    yield start, text, b" " if source[start - 1 : start] == source[text : text + 1] == b"`" else b""
    mark = _BLOCK_MARK.match(source, text)
    if mark and _LINE_START.search(source, max(start - 80, 0), start):
        yield mark.end(), mark.end(), b"\\"
    touches_code = source[bracket - 1 : bracket] == b"`" and source.startswith((b"`", b"[`"), end)
    yield bracket, end, b" " if touches_code else b""


def _definition_edits(
    markdown: str,
    source: bytes,
    referenced: dict[str, str | None],
    replace: Replace,
) -> Iterator[Edit]:
    for definition in link_definitions(markdown):
        old, start, end = definition["dest"], definition["span"]["start"], definition["span"]["end"]
        new = referenced[old] if old in referenced else replace(old, False)
        if new is None:
            yield start, end, b""
        elif new != old and (found := _DEFINITION.match(source, start, end)):
            yield *found.span(1), link_destination(new).encode() or b"<>"
