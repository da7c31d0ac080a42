"""Chooses the threshold of probability above which a block is kept."""

from collections.abc import Sequence
from itertools import compress
from operator import mul

from sitefold._extract.choose.layout import Layout

_STRICTNESS = {"recall": 0.3, "balance": 0.75, "news": 0.9, "precision": 0.95}
"""A news story is easy to recognise, so a doubtful block near one is nearly always clutter."""
_SHORT_PAGE_CHARACTERS = 1000
"""On a shorter page the threshold falls by up to half, since it has little clutter."""
_LEAST_RECALL = 0.8
_LEAST_SCORE = 0.58
"""Recall times F1. About one labelled page in 30 falls below one of these two."""


class Forecast:
    """How well a choice of blocks will do, if the chances are right."""

    def __init__(self, layout: Layout, chances: Sequence[float]) -> None:
        self._sizes, self._chances = layout.sizes, chances
        self._content = list(map(mul, chances, layout.sizes))
        self._total = sum(self._content)

    def likely_content(self, favor: str, *, is_news: bool) -> list[bool]:
        """The blocks that give the best expected F1; never none.

        A block raises the expected F1 when its chance is over half of that F1. But where the
        classifier is unsure, as on an index of links, it tends to be wrong about whole regions at
        once. So the threshold falls faster than the F1, and doubt brings clutter, not loss.
        """
        size = sum(self._sizes)
        f1 = 2 * self._total / (size + self._total)
        for _ in range(2):
            f1 = self.f1(self._above(f1 / 2))
        brevity = min(size / _SHORT_PAGE_CHARACTERS, 1)
        strictness = _STRICTNESS["news" if is_news and favor == "balance" else favor]
        threshold = f1**3 * strictness * (1 + brevity) / 2
        return self._above(min(threshold, max(self._chances)))

    def f1(self, kept: Sequence[bool]) -> float:
        shown = sum(compress(self._sizes, kept))
        return float(2 * sum(compress(self._content, kept)) / (shown + self._total))

    def is_doubtful(self, kept: Sequence[bool]) -> bool:
        """Whether much of the content may be among the dropped blocks, or not there at all."""
        recall = sum(compress(self._content, kept)) / self._total
        least_score = _LEAST_SCORE / 2 if all(kept) else _LEAST_SCORE
        return recall < _LEAST_RECALL or recall * self.f1(kept) < least_score

    def _above(self, threshold: float) -> list[bool]:
        return [chance >= threshold for chance in self._chances]
