"""Blocks that a site repeats, in the same place, on most of its pages."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from itertools import compress

from sitefold._extract.choose.layout import Layout

_FEWEST_PAGES = 10
# Real content repeats too: "Note", "Synopsis", "Stability: 2", a table's header.
_NEVER_REPEATS = (
    "h1, h2, h3, h4, h5, h6, pre, table, dl, blockquote, summary, .math, "
    "[role=tabpanel], [role=note], [role=heading]"
)
_LONGEST_LABEL = 40


def repeated_keys(counts: Mapping[int, int], pages: int) -> tuple[int, ...]:
    """The keys on at least half of a site's pages, given how many pages hold each."""
    if pages < _FEWEST_PAGES:
        return ()
    return tuple(sorted(key for key, count in counts.items() if 2 * count >= pages))


def block_keys(layout: Layout, kept: Sequence[bool]) -> dict[int, int]:
    """The place-and-text key of each kept block that may be dropped as a repeat."""
    protected = layout.covered(layout.spans(_NEVER_REPEATS))
    blocks = compress(range(len(kept)), kept)
    return {
        block: _key(layout, block)
        for block in blocks
        if not (protected[block] or _is_label(layout, block))
    }


def repeated_blocks(layout: Layout, keys: Mapping[int, int], repeated: Iterable[int]) -> set[int]:
    """The blocks whose keys repeat. A list goes whole or not at all."""
    wanted = set(repeated)
    blocks = {block for block, key in keys.items() if key in wanted}
    for start, end in layout.spans("ul, ol") if blocks else ():
        if not blocks.issuperset(range(start, end)):
            blocks.difference_update(range(start, end))
    return blocks


def _is_label(layout: Layout, block: int) -> bool:
    """A line such as "Returns:" or a bold "Example" is a heading in all but its tag."""
    if layout.texts[block].endswith((":", "：")):
        return True
    pieces = layout.pieces[block]
    holder = layout.numbers[pieces[0].parent]
    is_bold = len(pieces) == 1 and layout.tags[holder] in ("b", "strong")
    return is_bold and layout.sizes[block] < _LONGEST_LABEL


def _key(layout: Layout, block: int) -> int:
    """Its place is the tags around it: classes and ids often name the page."""
    tags, box = layout.tags, layout.boxes[block]
    parent = layout.parents[box]
    placed = f"{tags[layout.parents[parent]]} {tags[parent]} {tags[box]} {layout.texts[block]}"
    digest = blake2b(placed.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)
