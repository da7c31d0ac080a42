"""Finds repeats of kept text that can go without changing the meaning."""

from collections.abc import Iterator, Sequence
from itertools import compress

from sitefold._extract.choose.layout import Layout, Span

_SHORTEST_COPY = 200
_LONGEST_ATTRIBUTION = 100


def second_copies(layout: Layout, kept: Sequence[bool]) -> Iterator[Span]:
    """Only two kinds, since a manual may rightly repeat a paragraph under each function."""
    blocks = list(compress(range(len(kept)), kept))
    texts = list(compress(layout.texts, kept))
    if len(set(texts)) < len(texts):
        yield from _repeated_runs(layout, blocks, texts)
        yield from _whole_quotes(layout, dict(zip(reversed(texts), reversed(blocks), strict=True)))


def _repeated_runs(layout: Layout, blocks: list[int], texts: list[str]) -> Iterator[Span]:
    """Runs of kept blocks that repeat the run just before, as a layout for phones does."""
    verbatim = layout.covered(layout.spans("pre, table, figure"))
    previous: dict[str, int] = {}
    period = matched = 0
    for at, text in enumerate(texts):
        if period and text == texts[at - period]:
            matched += 1
        else:
            period, matched = at - previous.get(text, at), 1
        previous[text] = at
        if matched == period:
            copy, matched = blocks[at + 1 - period : at + 1], 0
            size = sum(layout.sizes[block] for block in copy if not verbatim[block])
            if size > _SHORTEST_COPY:
                yield copy[0], copy[-1] + 1


def _whole_quotes(layout: Layout, firsts: dict[str, int]) -> Iterator[Span]:
    """A reply's quote of a long post above it. A short one shows what is being answered."""
    reached = 0
    for start, end in layout.spans("blockquote"):
        if start >= reached:
            reached = end
            seen = [firsts.get(text, start) < start for text in layout.texts[start:end]]
            repeated = sum(compress(layout.sizes[start:end], seen))
            # Only "Ann wrote:" above it and "Click to expand" below it may be new.
            rest = sum(layout.sizes[start:end]) - repeated
            if repeated > _SHORTEST_COPY and rest < _LONGEST_ATTRIBUTION and all(seen[2:-1]):
                yield start, end
