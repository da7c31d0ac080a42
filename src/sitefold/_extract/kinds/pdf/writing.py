"""Blocks as HTML, with an anchor where each page starts."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from html import escape
from itertools import chain, groupby, pairwise
from statistics import median

from sitefold._extract.kinds.pdf.model import (
    BROKEN,
    BULLETS,
    WRAP_MARKS,
    Block,
    Line,
    Word,
    letters,
    text_of,
)
from sitefold._extract.kinds.pdf.right_to_left import (
    RIGHT_TO_LEFT,
    Glyph,
    is_right_to_left,
    read_in_order,
)
from sitefold._extract.kinds.table_heads import NUMBER, ROWS_TO_SEE, count_titles, is_head
from sitefold._model.scripts import CJK, CJK_PUNCTUATION, FULL_WIDTH

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_BREAK = re.compile(rf"{BROKEN}(?=(?:<[^<>]*>)*+([^\W_]*))")
_STEM = re.compile(r"[^\W_]+(?=(?:<[^<>]*>)*$)")
_LEADERS = re.compile(r"(?:\. ?){5,}")
_NUMBERED = re.compile(r"(\d{1,3})\.")
_UNSPACED = re.compile(f"[{CJK_PUNCTUATION}{CJK}{FULL_WIDTH}]{{2}}")
_WRAP_MARK = re.compile(rf"␣?\n *(?:{'|'.join(WRAP_MARKS)})")
_OPEN_PATH = re.compile(r"[/_]$|^https?:$|://\w+\.$")
_DEEPEST_INDENT = 6
_WIDEST_GAP = 120

_Look = tuple[str, list[str]]
"""A word's link, and its tags from the inside out."""


class Hyphens:
    """The file's own spelling tells whether a hyphen at the end of a line belongs to its word."""

    def __init__(self, text: str) -> None:
        halves = [self._halves(text, found) for found in re.finditer(rf"{BROKEN} ?(\w*)", text)]
        # The two halves of a broken word are no words of the file.
        whole = re.sub(rf"\b\w+{BROKEN} ?\w*", " ", text.lower()) if halves else ""
        self._words = set(_WORD.findall(whole))
        self._is_hyphenated = any(f"{stem}{rest}".lower() in self._words for stem, rest in halves)

    def settle(self, html: str) -> str:
        return _BREAK.sub(lambda found: "-" * self._is_real(*self._halves(html, found)), html)

    def _halves(self, text: str, found: re.Match[str]) -> tuple[str, str]:
        stem = _STEM.search(text, max(found.start() - 40, 0), found.start())
        return stem[0] if stem else "", found[1]

    def _is_real(self, stem: str, rest: str) -> bool:
        if f"{stem}-{rest}".lower() in self._words:
            return True
        if not (stem.isalpha() and rest.isalpha()):
            return True
        if f"{stem}{rest}".lower() in self._words:
            return False
        are_words = all(len(part) > 2 and part.lower() in self._words for part in (stem, rest))
        return are_words or (rest[0].isupper() and not stem.isupper()) or not self._is_hyphenated


class Writer:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        self._hyphens = Hyphens(text_of(line for block in blocks for line in _lines_of(block)))
        self._page = 0
        self._lists: list[tuple[str, float]] = []

    def html(self) -> str:
        return "".join([*map(self._block, self._blocks), self._close_lists(0)])

    def _anchors(self, *pages: int) -> str:
        new = [page for page in pages if page > self._page]
        self._page = max([self._page, *new])
        return "".join(f'<a id="page={page}"></a>' for page in new)

    def _block(self, block: Block) -> str:
        anchors = self._anchors(block.page, *block.page_starts.values())
        if block.kind == "item" and (tag := _list_tag(block)):
            return self._item(block, tag, anchors)
        is_inner = block.kind in ("paragraph", "code", "item")
        left = block.lines[0].left - block.lines[0].size / 2 if is_inner else 0
        closing = self._close_lists(left)
        if block.kind == "heading":
            inner = self._inline(block.lines, is_plain=True)
            inner = f"<h{block.level}>{inner}</h{block.level}>"
        elif block.kind == "code":
            inner = f"<pre>{escape(_code(block))}</pre>"
        else:
            inner = self._table(block) if block.rows else f"<p>{self._inline(block.lines)}</p>"
        return f"{closing}<div>{anchors}</div>{inner}" if anchors else closing + inner

    def _item(self, block: Block, tag: str, anchors: str) -> str:
        first = block.lines[0]
        # Numbers are aligned on the right, so their left edges differ.
        left, slack = first.left, 0.7 * first.size
        is_next_column = self._lists and left > self._lists[-1][1] + _DEEPEST_INDENT * first.size
        html = self._close_lists(0 if is_next_column else left + slack)
        if self._lists and left < self._lists[-1][1] + slack and self._lists[-1][0] != tag:
            html += self._close_lists(left - slack)
        number = block.marker[:-1] if tag == "ol" else ""
        if self._lists and left < self._lists[-1][1] + slack:
            html += "</li>"
        else:
            html += f'<{tag} start="{number}">'
            self._lists.append((tag, left))
        text = self._inline([Line(first.words[1:]), *block.lines[1:]])
        return f'{html}<li value="{number}">{anchors}{text}'

    def _close_lists(self, left: float) -> str:
        """Close those that start to the right of `left`."""
        html = ""
        while self._lists and (self._lists[-1][1] >= left or not left):
            html += f"</li></{self._lists.pop()[0]}>"
        return html

    def _table(self, block: Block) -> str:
        texts = [row.texts for row in block.rows[:ROWS_TO_SEE]]
        titles = count_titles(texts)
        has_head = _has_head(block, texts[titles:], titles)
        step = -1 if is_right_to_left("".join(map("".join, texts))) else 1
        above = (list(chain(*row.cells)) for row in block.rows[:titles])
        html = ["".join(f"<p>{self._inline(lines)}</p>" for lines in above), "<table>"]
        for number, row in enumerate(block.rows[titles:]):
            tag = "th" if has_head and not number else "td"
            cells = [self._cell(cell, is_plain=tag == "th") for cell in row.cells[::step]]
            named = f' id="page={row.page}"' if self._anchors(row.page) else ""
            html.append(f"<tr{named}>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>")
        return "".join(html) + "</table>"

    def _cell(self, lines: Sequence[Line], *, is_plain: bool) -> str:
        """A 1 above a 200 must not read as 1 200."""
        if all(NUMBER.fullmatch(line.text) for line in lines):
            return "<br>".join(self._inline([line], is_plain=is_plain) for line in lines)
        return self._inline(lines, is_plain=is_plain)

    def _inline(self, lines: Sequence[Line], *, is_plain: bool = False) -> str:
        if RIGHT_TO_LEFT.search(text_of(lines)):
            return " ".join(map(_in_reading_order, lines))
        for above, line in pairwise(lines):
            line.words[0].follows_space = not _runs_on(above, line)
        words = [word for line in lines for word in line.words]
        runs = groupby(words, partial(_look, is_plain=is_plain))
        html = "".join(_marked(look, run) for look, run in runs).strip()
        html = _LEADERS.sub("… ", html) if "..." in html or ". . ." in html else html
        return self._hyphens.settle(html) if BROKEN in html else html


def _has_head(table: Block, texts: list[list[str]], index: int) -> bool:
    """Two columns of words without rules are a glossary, which has no header."""
    if len(texts) > 1 and all(cell[0].is_bold for cell in table.rows[index].cells if cell):
        return True
    is_glossary = len(texts[0]) == 2 and not table.is_ruled and not NUMBER.fullmatch(texts[-1][1])
    return not is_glossary and is_head(texts[0], texts[1:])


def _lines_of(block: Block) -> Iterable[Line]:
    cells = (cell for row in block.rows for cell in row.cells)
    return (line for cell in cells for line in cell) if block.rows else block.lines


def _list_tag(block: Block) -> str:
    """Empty for a label such as (a), which Markdown lacks, and for a dash that may be a minus."""
    if _NUMBERED.fullmatch(block.marker):
        return "ol"
    is_dash = block.marker in ("-", "–") and not block.lines[0].words[1].text[0].isdigit()
    return "ul" if block.marker in BULLETS or is_dash else ""


def _runs_on(above: Line, line: Line) -> bool:
    last, first = above.words[-1], line.words[0]
    if last.text[-1] == "-" and len(last.text) > 1 and last.text[-2].isalnum():
        last.text = last.text[:-1] + BROKEN
    is_path = last.font.is_mono and first.font.is_mono and bool(_OPEN_PATH.search(last.text))
    is_address = is_path or (last.link == first.link != "" and "/" in last.text)
    is_unspaced = bool(_UNSPACED.match(last.text[-1] + first.text))
    return last.text[-1] == BROKEN or is_address or is_unspaced


def _look(word: Word, *, is_plain: bool) -> _Look:
    if word.tag or is_plain:
        return word.link, [word.tag] * bool(word.tag)
    font = word.font
    return word.link, ["code"] if font.is_mono else ["b"] * font.is_bold + ["i"] * font.is_italic


def _marked(look: _Look, words: Iterable[Word]) -> str:
    spaced = "".join([" " * word.follows_space + word.text for word in words])
    link, tags = look
    if link and letters(spaced) == letters(link):
        # The link's text is its URL, which a line break may have split.
        spaced = " " * spaced.startswith(" ") + link
    html = escape((_as_typed(spaced) if "code" in tags else spaced).lstrip(), quote=False)
    for tag in tags:
        html = f"<{tag}>{html}</{tag}>"
    html = f'<a href="{escape(link)}">{html}</a>' if link else html
    return " " * spaced.startswith(" ") + html


def _in_reading_order(line: Line) -> str:
    glyphs = []
    for word in line.words:
        width = (word.right - word.left) / len(word.text)
        for index, letter in enumerate(word.text.replace(BROKEN, "-")):
            left = word.left + index * width
            glyphs.append(Glyph(letter, left, left + width))
    links = dict.fromkeys(word.link for word in line.words if word.link)
    addresses = "".join(f' <a href="{escape(link)}">{escape(link)}</a>' for link in links)
    return escape(read_in_order(glyphs, line.size)) + addresses


def _code(block: Block) -> str:
    """Gaps become as many spaces and blank lines as fit in them."""
    words = [word for line in block.lines[:20] for word in line.words if word.font.is_mono]
    pitch = max(median((word.right - word.left) / len(word.text) for word in words), 1)
    steps = [row.y - above.y for above, row in pairwise(block.lines)]
    leading = max(min((step for step in steps if step > 0), default=0), block.lines[0].size)
    margin = min(line.left for line in block.lines)
    written = (
        "\n" * (step > 1.6 * leading and n not in block.page_starts) + _spaced(row, margin, pitch)
        for n, (step, row) in enumerate(zip([0, *steps], block.lines, strict=True))
    )
    return _as_typed(_WRAP_MARK.sub(" ", "\n".join(written))).replace(BROKEN, "-")


def _as_typed(code: str) -> str:
    """TeX draws straight quotes as closing ones. Code that has opening ones is left alone."""
    for opening, closing, straight in ("‘’'", '“”"'):
        code = code if opening in code else code.replace(closing, straight)
    return code


def _spaced(row: Line, margin: float, pitch: float) -> str:
    text, end = "", margin
    for word in row.words:
        spaces = min(round((word.left - end) / pitch), _WIDEST_GAP)
        text += " " * max(spaces, word.follows_space and bool(text)) + word.text
        end = word.right
    return text
