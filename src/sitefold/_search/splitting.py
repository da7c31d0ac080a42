"""Markdown that is too long, cut into parts that are each valid Markdown.

Cuts fall between blocks. Only a block that alone passes the limit is split: a code block's
parts repeat its fence, a table's its header, and a quote or list item is cut by its own blocks.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from sitefold._model.tokens import UNITS_PER_TOKEN, token_units

_MARKER = r"(?:[-+*]|\d{1,9}[.)]|\[\^[^\]\s]+\]:)(?: {1,4}(?! )| |$)"
_FENCE = r"`{3,}+(?!.*`)|~{3,}+|\$\$(?=[ \t]*$)"
_TABLE_HEADER = r"[^|\n]*+\|.*+\n(?=.*-)[-|: ]++$"
# The parser finds the same blocks, but a quote or item is cut with its marks removed, so it would
# have to run again, at three times the cost. It also knows no `$$` block with blank lines in it.
_BLOCK = re.compile(
    # Blank lines match only from the first of them, or a long run would take quadratic time.
    r"(?:(?<!\n)\n++)?(?:"
    rf"(?P<code> {{0,3}}(?P<fence>{_FENCE}).*(?:\n(?! {{0,3}}(?P=fence)[`~]*[ \t]*$).*)*+"
    r"(?P<closer>\n.+)?)"
    r"|(?P<quote>>.*(?:\n>.*)*+)"
    rf"|(?P<item>(?P<marker> {{0,3}}{_MARKER}).*(?:\n++[ \t].*)*+)"
    rf"|(?P<table>(?P<header>{_TABLE_HEADER})(?:\n.+)*+)"
    r"|#{1,6} .*"
    rf"|.+(?:\n(?! {{0,3}}(?:{_FENCE}|{_MARKER})|>|{_TABLE_HEADER}).+)*+"
    r")\n*",
    re.MULTILINE,
)
# A heading, or a line that is all signature or bold term.
_OPENING = re.compile(r"#+ |\[?(?:`|\*\*).*[`*)\]] *$", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)
_LINE = re.compile(r".*\n|.+")
_SPAN = r"\\.|\[[^\[\]\n]*+\]\([^\s()]*+\)|`[^`\n]++`"
# A part must not begin with something that reads as a heading, quote, list item or fence.
_GAP = r" ++(?![#>|=]|[-+*] |```|~~~|\d+[.)] )"
_SENTENCE = re.compile(
    rf"(?=[\s\S])(?:[^\\\[`.!?。！？\n]++|{_SPAN}|[.!?](?!{_GAP})|[\\\[`])*+(?:[.!?] +|[。！？\n])?"
)
_WORD = re.compile(rf"(?=[\s\S])(?:[^\\\[` ]++|{_SPAN}|(?!{_GAP}) ++|[\\\[`])*+ *")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_MAX_NESTING = 12
# A longer text cannot fit, so it is not measured whole.
_MOST_CHARACTERS_A_TOKEN = 5
_MIN_ROOM = 6 * UNITS_PER_TOKEN
_QUOTE_UNITS = token_units("> ")
# A temporary mark after a fence or header that a part repeats.
_REPEATED = "\0"
# The characters that cutting may add or remove, apart from repeated fences and headers.
FRAMING = " \t\r\n>|`~$"


class Part(NamedTuple):
    text: str
    end: int
    """Where it ends in the whole text."""


class _Room(NamedTuple):
    """The token units that a part may take, where each of its lines will gain `indent` more."""

    limit: int
    indent: int = 0
    nesting: int = 0

    def size(self, text: str) -> int:
        lines = self.indent and text.count("\n") + (not text.endswith("\n"))
        return token_units(text) + self.indent * lines

    def less(self, frame: str) -> "_Room":
        """What is left inside a frame that every part repeats."""
        size = self.size(frame)
        left = self.limit - size
        # If a huge header left almost no room, every row would repeat it. Exceed the limit instead.
        return self._replace(limit=max(left if left > size // 8 else size, self.indent + _MIN_ROOM))


def split_markdown(markdown: str, tokens: int) -> list[Part]:
    """Parts of at most that many tokens, unless a fence or table header leaves no room."""
    room = _Room(tokens * UNITS_PER_TOKEN)
    if len(markdown) <= _MOST_CHARACTERS_A_TOKEN * tokens and room.size(markdown) <= room.limit:
        return [Part(markdown.strip("\n"), len(markdown))] if markdown.strip() else []
    markdown = markdown.replace(_REPEATED, "\ufffd")
    parts, end = [], 0
    for text in filter(str.strip, _split_blocks(markdown, room, 0)):
        missing = _content_length(text.rpartition(_REPEATED)[2])
        while missing and end < len(markdown):
            start, end = end, end + missing
            missing -= _content_length(markdown[start:end])
        parts.append(Part(text.replace(_REPEATED, "").strip("\n"), end))
    return parts


def _content_length(markdown: str) -> int:
    """How many characters are neither space nor the marks of a quote, table or fence."""
    return len(markdown.encode("ascii", "replace").translate(None, FRAMING.encode()))


def _split_blocks(markdown: str, room: _Room, taken: int) -> list[str]:
    """`taken` is how much of the first part's room the text before it has used."""
    parts: list[str] = []
    for whole, sizes, long in _runs(markdown, room):
        parts += _pack(whole, room, 0 if parts else taken, sizes)
        if long:
            # A heading or a short introduction stays with the start of what it introduces.
            lead = parts.pop() if whole and room.size(parts[-1]) <= room.limit // 2 else ""
            used = (0 if parts else taken) + room.size(lead)
            first, *rest = _split_block(long, room, used)
            parts += [lead + first] if used + room.size(first) <= room.limit else [lead, first]
            parts += rest
    return list(filter(str.strip, parts)) or [markdown]


def _runs(
    markdown: str, room: _Room
) -> Iterator[tuple[list[str], list[int], re.Match[str] | None]]:
    """Each run of blocks that fit a part, their sizes, and the long block that ends the run."""
    whole: list[str] = []
    sizes: list[int] = []
    for block in _BLOCK.finditer(markdown):
        text = block[0]
        if (size := room.size(text)) <= room.limit or room.size(text.strip("\n")) <= room.limit:
            whole.append(text)
            sizes.append(size)
        else:
            yield whole, sizes, block
            whole, sizes = [], []
    yield whole, sizes, None


def _split_block(block: re.Match[str], room: _Room, taken: int) -> list[str]:
    if block["code"]:
        return _split_code(block, room, taken)
    if block["table"]:
        return _split_table(block, room, taken)
    if room.nesting < _MAX_NESTING and room.indent < room.limit // 4:
        if block["quote"]:
            return _split_quote(block["quote"], room, taken)
        if block["item"]:
            return _split_item(block["item"], block["marker"], room, taken)
    return _pack(list(_sentences(block[0].strip("\n"), room)), room, taken)


def _split_code(block: re.Match[str], room: _Room, taken: int) -> list[str]:
    opener, _, code = block["code"].removesuffix(block["closer"] or "").partition("\n")
    closer = block["fence"]
    room = room.less(f"{opener}\n\n{closer}")
    lines = [piece for line in _LINE.findall(code + "\n") for piece in _fit(line, room)]
    bodies = (part.removesuffix("\n") for part in _pack(lines, room, taken))
    return [f"{opener}{_REPEATED * bool(n)}\n{body}\n{closer}" for n, body in enumerate(bodies)]


def _split_table(block: re.Match[str], room: _Room, taken: int) -> list[str]:
    header = block["header"]
    body = room.less(header + "\n\n")
    rows = block["table"][len(header) + 1 :].split("\n")
    lines = [f"{piece}\n" for row in rows for piece in _split_row(row, body)]
    parts = enumerate(_pack(lines, body, taken))
    return [f"{header}{_REPEATED * bool(n)}\n{part}".rstrip("\n") for n, part in parts]


def _split_row(row: str, room: _Room) -> Iterator[str]:
    """A row that is too long goes on in further rows, each cell in its own column."""
    if room.size(row) <= room.limit:
        yield row
        return
    cells = _CELL_BORDER.split(row.strip().removeprefix("|").removesuffix("|"))
    room = room.less("| " * (len(cells) + 1))
    inner = room.less("|")
    pieces = [piece for cell in cells for piece in _sentences(f"{cell}|", inner)]
    column = 0
    for part in _pack(pieces, room, 0):
        opening = "|" + " |" * column
        column += len(_CELL_BORDER.findall(part))
        closing = " |" * (len(cells) - column)
        yield opening + part + closing


def _split_quote(quote: str, room: _Room, taken: int) -> list[str]:
    inner = _Room(room.limit, room.indent + _QUOTE_UNITS, room.nesting + 1)
    parts = _split_blocks(_QUOTE_MARK.sub("", quote), inner, taken)
    return [_indented(part, "> ", "> ") for part in parts]


def _split_item(item: str, marker: str, room: _Room, taken: int) -> list[str]:
    width = 4 if marker.endswith(": ") else len(marker)
    content = re.sub(rf"\n {{1,{width}}}", "\n", item[len(marker) :])
    inner = _Room(room.less(marker).limit, room.indent + token_units(" " * width), room.nesting + 1)
    first, *rest = _split_blocks(content, inner, taken)
    # Later parts stand alone, and indented text that stands alone would read as code.
    return [_indented(first, marker, " " * width), *rest]


def _indented(text: str, first: str, others: str) -> str:
    head, *lines = text.strip("\n").split("\n")
    return "\n".join([first + head, *(others + line if line else others.strip() for line in lines)])


def _sentences(text: str, room: _Room) -> Iterator[str]:
    """The text in pieces that fit: sentences, or else words, or else runs of characters."""
    for sentence in _SENTENCE.findall(text):
        if room.size(sentence) <= room.limit:
            yield sentence
        else:
            for word in _WORD.findall(sentence):
                yield from _fit(word, room)


def _fit(line: str, room: _Room) -> Iterator[str]:
    """A line that is too long is halved, at a space if one is near, until the pieces fit."""
    if token_units(line) <= max(room.limit - 2 * room.indent, _MIN_ROOM):
        yield line
        return
    half = len(line) // 2
    end = line.rfind(" ", half // 2, half) + 1 or half
    end -= line[end - 1] == "\\"
    yield from _fit(line[:end], room)
    yield from _fit(line[end:], room)


def _pack(pieces: list[str], room: _Room, taken: int, sizes: Sequence[int] = ()) -> list[str]:
    """Consecutive pieces joined into parts that fit.

    Cuts are content-defined: each is chosen by the text beside it. After an edit they soon fall
    where they fell before, so the rest of the section keeps its chunks.
    """
    ends = list(accumulate(sizes or map(room.size, pieces), initial=taken))
    parts = []
    start = base = 0
    while start < len(pieces):
        end = bisect_right(ends, base + room.limit) - 1
        if end <= start and base < ends[start]:
            base = ends[start]
            continue
        if end <= start:
            end = start + 1
        elif end < len(pieces):
            earliest = min(max(bisect_left(ends, base + room.limit * 0.4), start + 1), end)
            cuts = range(earliest, end + 1)
            end = max(cuts, key=lambda cut: _cut_merit(pieces[cut - 1], pieces[cut]))
        parts.append("".join(pieces[start:end]))
        start, base = end, ends[end]
    return parts


def _cut_merit(before: str, after: str) -> tuple[bool, bool, bool, bool, int]:
    introduces = _OPENING.match(before) or before.rstrip().endswith(":")
    return (
        not introduces,
        after.startswith("#"),
        _OPENING.match(after) is not None,
        before.endswith("\n\n") or before == "\n",
        crc32(after[:80].encode()),
    )
