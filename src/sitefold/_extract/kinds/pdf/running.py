"""Running headers and footers: rows at a page's edge that repeat, or that number the pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, product
from typing import NamedTuple

from sitefold._extract.kinds.pdf.lines import rows_of
from sitefold._extract.kinds.pdf.model import Line, Page
from sitefold._extract.kinds.table_heads import NUMBER

_PAGE_NUMBER = re.compile(
    r"(?:^|(?<=[|•·–—-] ))(?:[-–—] )?(?:(?:page|p\.|seite|página|pagina) )?"
    r"(?P<number>\d{1,5}|[ivxl]{1,7})(?: ?(?:/|of|von|de|sur|di) ?\d{1,5})?(?: [-–—]$|$| [|•·])"
    r"|\bpage (?P<named>\d{1,5})(?: of \d{1,5})?\b",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"^(?:\w+ (?:\d+|[A-Z])[.:] |[\d.]+ |[A-Z][\d.]+ )")
_WORD = re.compile(r"[^\W_]+")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_MARGIN = 0.18
_SET_APART = 1.6
_LARGEST = 1.2
_MOST_ROWS = 3
_MOST_PIECES = 4
_NEARBY = 3


class _Edge(NamedTuple):
    """A row in a page's top or bottom margin."""

    page: Page
    row: Line
    is_numbered: bool = False


def remove_running_rows(
    pages: Sequence[Page], size: float, titles: Sequence[str], tables: Container[Line]
) -> None:
    """Their text is kept once, as an aside, unless nearby pages or the outline have it."""
    bands = _numbered(_bands(pages, size, tables))
    running = [band for band in bands if _is_running(band, len(pages))]
    elsewhere = _Elsewhere(pages, titles, [edge.row for edge in chain(*running)])
    removed = [edge for band in running for edge in _repeating(band, elsewhere)]
    removed += filter(_is_bare_number, chain(*bands))
    _remove(sorted(removed, key=lambda edge: edge.page.number), elsewhere)


def _bands(pages: Sequence[Page], size: float, tables: Container[Line]) -> list[list[_Edge]]:
    """The rows in the margins, grouped by their distance from the page's top or bottom."""
    bands: dict[tuple[bool, int], list[_Edge]] = defaultdict(list)
    for page, is_top in product(pages, (True, False)):
        for row in _edge_rows(page, size, tables, is_top=is_top):
            place = round(row.y if is_top else page.height - row.y)
            near = (n for n in (place, place - 1, place + 1) if (is_top, n) in bands)
            bands[is_top, next(near, place)].append(_Edge(page, row))
    return list(bands.values())


def _remove(edges: list[_Edge], elsewhere: "_Elsewhere") -> None:
    seen = set()
    for page, row, is_numbered in edges:
        words = set(map(id, row.words))
        page.lines = [line for line in page.lines if id(line.words[0]) not in words]
        for piece in row.pieces:
            text = _PAGE_NUMBER.sub("", piece.text, 1) if is_numbered else piece.text
            if text not in seen and not elsewhere.has(text, page):
                page.asides.append(piece)
            seen.add(text)


class _Elsewhere:
    """The outline, and the pages' text without the rows that may be running."""

    def __init__(self, pages: Sequence[Page], titles: Sequence[str], rows: list[Line]) -> None:
        words = {id(word) for row in rows for word in row.words}

        def body(index: int) -> str:
            lines = pages[index].lines
            return _joined(line.text for line in lines if id(line.words[0]) not in words)

        self._titles, self._body, self._count = _joined(titles), cache(body), len(pages)

    def has(self, text: str, page: Page) -> bool:
        if not (key := _joined([text])).strip():
            return True
        if key.replace(" ", "").isdecimal():
            return False
        around = range(max(page.number - 1 - _NEARBY, 0), min(page.number + 1, self._count))
        return key in self._titles or any(key in self._body(n) for n in (*around, 0))


def _joined(texts: Iterable[str]) -> str:
    """Their words, without section numbers, and with a space on both sides of each."""
    bare = " ".join(_NUMBERING.sub("", text.strip()) for text in texts)
    return f" {' '.join(_WORD.findall(bare.casefold()))} "


def _edge_rows(page: Page, size: float, tables: Container[Line], *, is_top: bool) -> list[Line]:
    """The rows in a margin that a gap sets apart from the rest."""
    depths = sorted(
        ((line.y if is_top else page.height - line.y), index)
        for index, line in enumerate(page.lines)
    )
    taken = 0
    for count, (depth, index) in enumerate(depths[: _MOST_ROWS * _MOST_PIECES], 1):
        line = page.lines[index]
        if depth > _MARGIN * page.height or line.size > _LARGEST * size or line in tables:
            break
        if count == len(depths) or depths[count][0] - depth > _SET_APART * line.size:
            taken = count
    rows = rows_of(page.lines[index] for _, index in depths[:taken])
    return rows[:_MOST_ROWS] if is_top else rows[-_MOST_ROWS:]


def _numbered(bands: list[list[_Edge]]) -> list[list[_Edge]]:
    """Mark the rows whose number is the page's position, or is in step with a nearby page's.

    Only a bare number may be in step with another band, as at the foot of a chapter's first page.
    """
    in_band = [set(chain(*map(_numbers, band))) for band in bands]
    anywhere = set(chain(*in_band))

    def marked(edge: _Edge, own: set[tuple[int, int]]) -> _Edge:
        found = anywhere if _PAGE_NUMBER.fullmatch(edge.row.text) else own
        is_numbered = any(
            number == page or any((page + n, number + n) in found for n in (-2, -1, 1, 2))
            for page, number in _numbers(edge)
        )
        return edge._replace(is_numbered=is_numbered)

    return [[marked(edge, own) for edge in band] for band, own in zip(bands, in_band, strict=True)]


def _numbers(edge: _Edge) -> list[tuple[int, int]]:
    """The page's position in the file, paired with each number that may be its printed one."""
    matches = (_PAGE_NUMBER.search(piece.text) for piece in edge.row.pieces)
    return [(edge.page.number, _value(found)) for found in matches if found]


def _value(found: re.Match[str]) -> int:
    number = (found["number"] or found["named"]).lower()
    if number.isdecimal():
        return int(number)
    digits = [_ROMAN.get(letter, 0) for letter in number]
    return sum(-d if d < after else d for d, after in zip(digits, [*digits[1:], 0], strict=True))


def _is_bare_number(edge: _Edge) -> bool:
    return edge.is_numbered and _PAGE_NUMBER.fullmatch(edge.row.text) is not None


def _is_running(band: list[_Edge], pages: int) -> bool:
    """Most of its rows repeat or have a page number, unlike the body's first or last lines."""
    repeats = _repeats(band) if len(band) >= min(max(3, pages / 4), pages) else set()
    count = sum(
        edge.is_numbered or any(piece.text in repeats for piece in edge.row.pieces) for edge in band
    )
    return count > max(len(band) / 2, 1)


def _repeats(band: list[_Edge]) -> set[str]:
    counts = Counter(text for edge in band for text in {piece.text for piece in edge.row.pieces})
    return {text for text, count in counts.items() if count > 1 and not NUMBER.fullmatch(text)}


def _repeating(band: list[_Edge], elsewhere: _Elsewhere) -> Iterator[_Edge]:
    """A row with a value of its own, such as each page's total, is part of the body."""
    repeats = _repeats(band)
    for edge in band:
        own = [piece.text for piece in edge.row.pieces if piece.text not in repeats]
        if edge.is_numbered:
            is_running = sum(NUMBER.fullmatch(text) is not None for text in own) <= 1
        else:
            is_running = all(elsewhere.has(text, edge.page) for text in own)
        if is_running and len(edge.row.pieces) <= _MOST_PIECES:
            yield edge
