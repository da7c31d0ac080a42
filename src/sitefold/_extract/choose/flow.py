"""Running text: the paragraphs, lists and tables that an author wrote one after another.

The classifier doubts a short last line, a list of links or a table of downloads wherever it
stands. Among kept paragraphs, and with no class to mark it as a widget, it is the author's.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from operator import mul

from sitefold._extract.choose.layout import HEADINGS, Layout

_WRITTEN = "h1, h2, h3, h4, h5, h6, p, ul, ol, blockquote, figure, table, dl, pre"
_WRITTEN_DESPITE_A_CLASS = frozenset({"figure", "table", "dl", "pre"})
_PLAUSIBLE = 0.2


def keep_running_text(layout: Layout, chances: Sequence[float], kept: list[bool]) -> None:
    flow = _Flow(layout, chances, kept)
    siblings = defaultdict(list)
    for number in layout.matches(_WRITTEN):
        siblings[layout.parents[number]].append(number)
    parts = [part for run in siblings.values() if len(run) > 1 for part in flow.authors_own(run)]
    if parts:
        added = layout.covered((layout.starts[part], layout.ends[part]) for part in parts)
        kept[:] = map(max, kept, added)


class _Flow:
    def __init__(self, layout: Layout, chances: Sequence[float], kept: Sequence[bool]) -> None:
        self._layout = layout
        self._size = [0.0, *accumulate(layout.sizes)]
        self._kept = [0.0, *accumulate(map(mul, layout.sizes, kept))]
        self._links = [0.0, *accumulate(map(mul, layout.sizes, layout.link_shares))]
        self._content = [0.0, *accumulate(map(mul, layout.sizes, chances))]

    def authors_own(self, run: list[int]) -> list[int]:
        """Of some siblings, those that belong with the kept ones."""
        held = [part for part in run if self._sum(self._kept, part)]
        if not held:
            return []
        kept = sum(self._sum(self._kept, part) for part in held)
        is_mostly_kept = 2 * kept > sum(self._sum(self._size, part) for part in run)
        if not is_mostly_kept and self._layout.tags[held[0]] != "h1":
            return []
        return [
            part
            for part in run
            if self._sum(self._kept, part) < self._sum(self._size, part)
            and self._is_written(part)
            and (held[0] < part < held[-1] or self._belongs_at_edge(part, part > held[0]))
        ]

    def _is_written(self, part: int) -> bool:
        tag, element = self._layout.tags[part], self._layout.elements[part]
        return tag in _WRITTEN_DESPITE_A_CLASS or not element.attr("class")

    def _belongs_at_edge(self, part: int, is_after: bool) -> bool:
        """Before and after the text is also where plain pages put their menus and notices."""
        layout, size = self._layout, self._sum(self._size, part)
        if self._sum(self._content, part) > _PLAUSIBLE * size:
            return True
        is_index = is_after and size > self._kept[-1] and layout.tags[part] != "p"
        is_unlinked = not self._sum(self._links, part) and layout.tags[part] not in HEADINGS
        return is_index or is_unlinked

    def _sum(self, running: list[float], part: int) -> float:
        return running[self._layout.ends[part]] - running[self._layout.starts[part]]
