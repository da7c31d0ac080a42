"""The headings and anchors of a Markdown text, and where each is."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from sitefold._extract.kinds.raw_html import NOT_AN_ELEMENT
from sitefold._extract.read.invisible import clean_line
from sitefold._formats.commonmark import Span, find_spans, splice
from sitefold._formats.slugs import anchors
from sitefold._model.document import Heading
from sitefold._model.places import LONGEST_ANCHOR, Anchor, Places, sections

_NAMED = r"""<(?:a|span|div)\s(?:[^<>]*?\s)?(?:id|name)=["']([^"']+)"""
_ANCHOR_TAG = re.compile(_NAMED)
_STATED_ID = re.compile(
    r"\\?\{:?\s*(?:/\*\s*)?(?:\.[\w-]+\s+)*\\?\#([\w.:-]+)[^{}\n]*\}[ #]*$"
    r"|(?<= )\[#([A-Za-z][\w-]*)\][ ]*$",
    re.MULTILINE,
)
_TAGS_ONLY = re.compile(r"(?:\s*+<[^<>]*>)+\s*")
_WORDS = ("Text", "Code", "InlineMath", "InlineHtml")
_BLOCKS = ("Paragraph", "HtmlBlock", "List", "Table", "BlockQuote", "CodeBlock")


def headings_and_places(markdown: str) -> tuple[tuple[Heading, ...], Places]:
    blocks, words, tags = _spans(markdown)
    found = [block for block in blocks if block.kind == "Heading"]
    headings = tuple(_heading(markdown, span, "".join(words[span.start])) for span in found)
    starts = [_line_start(markdown, span.start) for span in found]
    extents = sections([heading.level for heading in headings], starts, len(markdown))
    ends = {span.start: extent.end for span, extent in zip(found, extents, strict=True)}
    return headings, Places(extents, anchors=tuple(_anchors(markdown, tags, blocks, ends)))


def _spans(markdown: str) -> tuple[list[Span], dict[int, list[str]], list[Span]]:
    """The top-level blocks, the words of each heading by its start, and the other HTML tags."""
    blocks, words, tags = list[Span](), defaultdict[int, list[str]](list), list[Span]()
    for span in find_spans(markdown, "Heading", "Html", *_BLOCKS, *_WORDS):
        if not span.depth:
            blocks.append(span)
        elif blocks and blocks[-1].kind == "Heading" and span.start < blocks[-1].end:
            if span.kind != "InlineHtml" or NOT_AN_ELEMENT.match(span.detail):
                words[blocks[-1].start].append(span.detail)
        elif span.kind in ("Html", "InlineHtml") and blocks:
            tags.append(span)
    return blocks, words, tags


def _heading(markdown: str, span: Span, words: str) -> Heading:
    anchor = _ANCHOR_TAG.search(markdown, span.start, span.end)
    return Heading(int(span.detail["level"][1]), clean_line(words), anchor and anchor[1])


def without_ids(markdown: str) -> tuple[str, dict[int, str]]:
    """The text without each `{#id}`, and the ids by the number of their heading."""
    edits, ids, number = [], dict[int, str](), 0
    for span in find_spans(markdown, "Heading") if _STATED_ID.search(markdown) else ():
        if found := _STATED_ID.search(markdown, span.start, span.end):
            start = span.start + len(markdown[span.start : found.start()].rstrip())
            edits.append((start, found.end(), ""))
            ids |= {} if span.depth else {number: found[1] or found[2]}
        number += not span.depth
    return splice(markdown, edits), ids


def anchored(
    headings: tuple[Heading, ...], ids: dict[int, str], style: str, *, first: int
) -> tuple[Heading, ...]:
    """Gives headings their stated ids. From index `first` on, the rest get anchors in `style`."""
    stated = [(one.text, ids.get(number, one.anchor)) for number, one in enumerate(headings)]
    names = [anchor for _, anchor in stated]
    if style:
        names[first:] = anchors(stated[first:], style)
    return tuple(one._replace(anchor=name) for one, name in zip(headings, names, strict=True))


def _anchors(
    markdown: str, tags: list[Span], blocks: list[Span], section_ends: dict[int, int]
) -> Iterator[Anchor]:
    """An anchor leads to the block that it is in, or to the next one if it stands alone."""
    starts = [block.start for block in blocks]
    for tag in tags:
        for name in _ANCHOR_TAG.findall(tag.detail):
            index = bisect_right(starts, tag.start) - 1
            is_alone = _TAGS_ONLY.fullmatch(markdown, blocks[index].start, blocks[index].end)
            block = blocks[min(index + bool(is_alone), len(blocks) - 1)]
            if len(name) <= LONGEST_ANCHOR:
                end = section_ends.get(block.start, block.end)
                yield Anchor(name, _line_start(markdown, block.start), end)


def _line_start(markdown: str, position: int) -> int:
    return markdown.rfind("\n", 0, position) + 1
