"""Where to draw the line between a page's likely and unlikely blocks."""

from collections.abc import Sequence
from itertools import compress
from operator import mul

from sitefold._extract.choose.layout import Layout

_STRICTNESS = {"recall": 0.3, "balance": 0.75, "precision": 0.95}
_SHORT_PAGE_CHARACTERS = 1000
"""Below this the line falls, by up to half: there is little clutter to lose, and little else."""
_LEAST_RECALL = 0.8
_LEAST_F1 = 0.6
"""About one labelled page in 25 falls below one of these two."""


def likely_content(layout: Layout, chances: Sequence[float], favor: str) -> list[bool]:
    """The blocks that give the best expected F1; never none.

    A block raises the expected F1 when its chance is over half of that F1. But where the classifier
    is unsure, as on an index of links, it tends to be wrong about whole regions at once. So the
    line falls faster than the F1 does, and doubt brings clutter rather than loss.
    """
    line = 0.0
    for _ in range(3):
        line = expected_f1(layout, chances, [chance >= line for chance in chances]) / 2
    brevity = min(sum(layout.sizes) / _SHORT_PAGE_CHARACTERS, 1)
    line = min((2 * line) ** 3 * _STRICTNESS[favor] * (1 + brevity) / 2, max(chances))
    return [chance >= line for chance in chances]


def is_doubtful(layout: Layout, chances: Sequence[float], kept: Sequence[bool]) -> bool:
    """Whether the classifier itself expects much of the content to be among the dropped blocks."""
    content = list(map(mul, chances, layout.sizes))
    misses_much = sum(compress(content, kept)) < _LEAST_RECALL * sum(content)
    # Where nothing was dropped, only a page with next to no content is in doubt.
    return misses_much or expected_f1(layout, chances, kept) < _LEAST_F1 / (1 + all(kept))


def expected_f1(layout: Layout, chances: Sequence[float], kept: Sequence[bool]) -> float:
    content = list(map(mul, chances, layout.sizes))
    found, shown = sum(compress(content, kept)), sum(compress(layout.sizes, kept))
    return float(2 * found / (shown + sum(content)))
