"""Small pages made from large ones. The labelled sets have few; personal and project sites many."""

from collections import Counter
from itertools import compress

import numpy as np
from numpy.random import Generator

from sitefold._extract.choose.classifier.survey import Survey
from sitefold._extract.choose.classifier.words import Flags
from sitefold._extract.choose.layout import Layout
from sitefold._extract.choose.prune import prune

_LONGEST_MENU = 5
_MOST_CONTENT_BLOCKS = 12


def shrink(layout: Layout, page: Survey, is_content: Flags, rng: Generator) -> str:
    """Cut the tree down to its first content and a little clutter; return that content's text."""
    content = is_content & (np.cumsum(is_content) <= rng.integers(3, _MOST_CONTENT_BLOCKS))
    paths = page.same_path.max() + 1
    is_spared = rng.random(paths) < rng.uniform(2, 12) / paths
    seen: Counter[int] = Counter()
    kept = content.tolist()
    for block in np.flatnonzero(~is_content & is_spared[page.same_path]):
        seen[page.same_path[block]] += 1
        kept[block] = seen[page.same_path[block]] <= _LONGEST_MENU
    prune(layout, kept)
    return "\n".join(compress(layout.texts, content))
