"""The headings and anchors of a Markdown text, and where each is."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from sitefold._extract.kinds.raw_html import NOT_AN_ELEMENT
from sitefold._extract.read.invisible import clean_line
from sitefold._formats.commonmark import Span, find_spans
from sitefold._model.document import Heading
from sitefold._model.places import LONGEST_ANCHOR, Anchor, Places, sections

_NAMED = r"""<(?:a|span|div)\s(?:[^<>]*?\s)?(?:id|name)=["']([^"']+)"""
_ANCHOR_TAG = re.compile(_NAMED)
_ANCHOR = re.compile(rf"\{{:?\s*(?:/\*\s*)?\#([\w.:-]+)[^{{}}]*\}}|{_NAMED}")
_TAGS_ONLY = re.compile(r"(?:\s*+<[^<>]*>)+\s*")
_WORDS = ("Text", "Code", "InlineMath", "InlineHtml")
_BLOCKS = ("Paragraph", "HtmlBlock", "List", "Table", "BlockQuote", "CodeBlock")


def headings_and_places(markdown: str) -> tuple[tuple[Heading, ...], Places]:
    blocks: list[Span] = []
    words: dict[int, list[str]] = {}
    tags: list[Span] = []
    for span in find_spans(markdown, "Heading", "Html", *_BLOCKS, *_WORDS):
        if not span.depth:
            blocks.append(span)
            if span.kind == "Heading":
                words[span.start] = []
        elif blocks and blocks[-1].kind == "Heading" and span.start < blocks[-1].end:
            if span.kind != "InlineHtml" or NOT_AN_ELEMENT.match(span.detail):
                words[blocks[-1].start].append(span.detail)
        elif span.kind in ("Html", "InlineHtml") and blocks:
            tags.append(span)
    found = [block for block in blocks if block.kind == "Heading"]
    headings = tuple(_heading(markdown, span, "".join(words[span.start])) for span in found)
    starts = [_line_start(markdown, span.start) for span in found]
    extents = sections([heading.level for heading in headings], starts, len(markdown))
    ends = {span.start: extent.end for span, extent in zip(found, extents, strict=True)}
    return headings, Places(extents, anchors=tuple(_anchors(markdown, tags, blocks, ends)))


def _heading(markdown: str, span: Span, words: str) -> Heading:
    anchor = _ANCHOR.search(markdown, span.start, span.end)
    name = anchor and (anchor[1] or anchor[2])
    return Heading(int(span.detail["level"][1]), clean_line(_ANCHOR.sub("", words)), name)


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
