"""Pages that are only a picture of their text, read by liteparse's OCR."""

import os
import re
from collections.abc import Iterator, Sequence
from statistics import median
from typing import TYPE_CHECKING

from sitefold._extract.kinds.pdf.lines import read_lines
from sitefold._extract.kinds.pdf.model import Line, Page, Word, split
from sitefold._model.tessdata import Tessdata

if TYPE_CHECKING:
    from liteparse.types import TextItem

_DPI = 200
_MOST_PIXELS = 4000
_TALL = re.compile(r"[^acegmnopqrsuvwxyz.,:;-]")
_DEEP = re.compile(r"[gjpqy,;()/]")

MAX_SCANS = 40
"""At two seconds each, more would pass a worker's deadline."""


def read_scans(body: bytes, scans: Sequence[Page], data: Tessdata) -> list[Page]:
    """Replace the pages' lines, and return the pages on which OCR found new text."""
    from liteparse import LiteParse
    from liteparse.types import ParseError

    # Without a folder that has the language, liteparse would download it.
    parser = LiteParse(
        ocr_enabled=True,
        tessdata_path=os.fspath(data.folder),
        ocr_language=data.languages,
        target_pages=",".join(str(page.number) for page in scans),
        max_pages=scans[-1].number,
        dpi=min(_DPI, _MOST_PIXELS * 72 / max(max(page.width, page.height) for page in scans)),
        num_workers=1,
        quiet=True,
    )
    try:
        found = {page.page_num: page.text_items for page in parser.parse(body).pages}
    except ParseError:
        return []
    read = []
    for page in scans:
        items = [item for item in found.get(page.number, ()) if item.text.strip(" |_")]
        if any(item.confidence is not None for item in items):
            page.lines, page.asides = list(_lines(list(map(_word, items)))), []
            read.append(page)
    return read


def _word(item: "TextItem") -> Word:
    """OCR gives the box of a word's ink. Its letters tell the size and the baseline from that."""
    text = item.text.strip(" |")
    above, below = 0.73 if _TALL.search(text) else 0.5, 0.21 if _DEEP.search(text) else 0
    size = max(item.height / (above + below), 1)
    return Word(text, item.x, item.x + item.width, item.y + above * size, size)


def _lines(words: list[Word]) -> Iterator[Line]:
    """The words of a line get one baseline, and those of all ordinary lines one size."""
    usual = round(median(word.size for word in words))
    for run in split(words, lambda a, b: b.left < a.left or abs(b.y - a.y) > 0.7 * usual):
        y, size = median(word.y for word in run), round(median(word.size for word in run))
        for word in run:
            word.y, word.size = y, size if size > 1.2 * usual else usual
        yield from read_lines(run)
