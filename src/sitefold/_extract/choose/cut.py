"""Where to draw the line between a page's likely and unlikely blocks."""

from collections.abc import Sequence
from itertools import compress
from operator import mul

from sitefold._extract.choose.layout import Layout

_STRICTNESS = {"recall": 0.5, "balance": 1.15, "precision": 1.5}
_SHORT_PAGE_CHARACTERS = 1000
"""Below this the line falls, by up to half: there is little clutter to lose, and little else."""


def likely_content(layout: Layout, chances: Sequence[float], favor: str) -> list[bool]:
    """The blocks that give the best expected F1; never none.

    A block raises the expected F1 when its chance is over half of that F1. So the line falls by
    itself on a page where the classifier is sure of nothing, such as an index of links.
    """
    line = 0.0
    for _ in range(3):
        line = expected_f1(layout, chances, [chance >= line for chance in chances]) / 2
    brevity = min(sum(layout.sizes) / _SHORT_PAGE_CHARACTERS, 1)
    line = min(line * _STRICTNESS[favor] * (1 + brevity) / 2, max(chances))
    return [chance >= line for chance in chances]


def expected_f1(layout: Layout, chances: Sequence[float], kept: Sequence[bool]) -> float:
    content = list(map(mul, chances, layout.sizes))
    found, shown = sum(compress(content, kept)), sum(compress(layout.sizes, kept))
    return float(2 * found / (shown + sum(content)))
