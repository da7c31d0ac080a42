"""A PDF's pages and outline, as PDFium reads them."""

import re
from collections import defaultdict
from contextlib import closing
from itertools import islice
from typing import Any

from sitefold._extract.kinds.pdf.drawing import Drawing, mark_struck, read_annotations, read_drawing
from sitefold._extract.kinds.pdf.headings import Entry
from sitefold._extract.kinds.pdf.lines import add_bullets, read_lines
from sitefold._extract.kinds.pdf.model import Line, Page, Word, split
from sitefold._extract.kinds.pdf.visibility import Visibility
from sitefold._extract.kinds.pdf.words import WATERMARK_SIZE, Fonts, TextLayer
from sitefold._extract.limits import enforce

MAX_CHARACTERS = 20_000_000
MAX_PAGE_CHARACTERS = 200_000

_UNMAPPED = re.compile(r"[\x01\x03-\x08\x0e-\x1f\ufffd]")
_MOST_STAMPS = 20
_MOST_ENTRIES = 50_000
_CHARACTERS_OF_A_STAMP = 200
_PATHS_OF_OUTLINED_TEXT = 200


def read_pages(pdf: Any) -> list[Page]:
    fonts, pages, characters = Fonts(), [], 0
    for index in range(len(pdf)):
        with closing(pdf[index]) as drawn, closing(drawn.get_textpage()) as text_page:
            enforce(count := text_page.count_chars(), MAX_PAGE_CHARACTERS, "letters on one page")
            enforce(characters := characters + count, MAX_CHARACTERS, "letters")
            layer = TextLayer(text_page, drawn.get_bbox(), fonts)
            drawing = read_drawing(drawn, layer.frame)
            visibility = Visibility(drawn, text_page, drawing)
            words, turned = layer.words(visibility.is_hidden)
            if visibility.find_hiding_covers():
                words, turned = layer.words(visibility.is_hidden)
            read_annotations(pdf, drawn, layer.frame, words)
        mark_struck(words, drawing.horizontals)
        add_bullets(lines := read_lines(words), drawing.dots)
        stamps = _stamps(lines)
        is_garbled = len(_UNMAPPED.findall(layer.text)) > count / 4
        page = Page(index + 1, layer.frame.width, layer.frame.height, had_hidden=layer.had_hidden)
        page.horizontals, page.verticals = drawing.horizontals, drawing.verticals
        page.is_scan = is_garbled or _is_scan(words, drawing, is_cover=not index and len(pdf) > 10)
        if not is_garbled:
            page.lines = [line for line in lines if line not in stamps]
            page.asides = [*stamps, *_turned_lines(turned)]
        pages.append(page)
    fonts.mark_mono()
    return pages


def _is_scan(words: list[Word], drawing: Drawing, *, is_cover: bool) -> bool:
    """A scan may have a page number as text. A slide's photo and a cover's logo are no scans."""
    if not words:
        least = 0.5 if is_cover else 0.1
        return drawing.pictured > least or drawing.paths > _PATHS_OF_OUTLINED_TEXT
    is_stamp = sum(len(word.text) for word in words) < _CHARACTERS_OF_A_STAMP
    return drawing.is_picture and is_stamp and min(word.size for word in words) < 16


def _stamps(lines: list[Line]) -> list[Line]:
    """Large words that lie across other text, such as an upright DRAFT."""
    large = [line for line in lines if line.size >= WATERMARK_SIZE][:_MOST_STAMPS]
    return [stamp for stamp in large if any(_lies_under(line, stamp) for line in lines)]


def _lies_under(line: Line, stamp: Line) -> bool:
    is_level = 0 < stamp.y - line.y < 0.6 * stamp.size and line.size < stamp.size / 2
    return is_level and min(line.right, stamp.right) - max(line.left, stamp.left) > line.size


def _turned_lines(words: list[Word]) -> list[Line]:
    """Each run of rotated words, as one word at the place where it starts."""

    def is_far(last: Word, word: Word) -> bool:
        reach = (len(last.text) * 0.7 + 1) * last.size
        return abs(word.left - last.left) + abs(word.y - last.y) >= 1.4 * reach

    starts = [(Line(run).text, run[0]) for run in split(words, is_far)]
    return [Line([Word(text, at.left - 2, at.left, at.y - 2, at.size)]) for text, at in starts]


def read_outline(pdf: Any) -> dict[int, list[Entry]]:
    """By the number of the page that each entry leads to."""
    entries = defaultdict(list)
    for mark in islice(pdf.get_toc(), _MOST_ENTRIES):
        if (place := mark.get_dest()) and (index := place.get_index()) is not None:
            entries[index + 1].append(Entry(mark.level + 2, mark.get_title()))
    return entries
