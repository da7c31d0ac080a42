"""Boxes of facts just before or after the content, such as a product's specifications."""

import re
from collections.abc import Iterator

from sitefold._extract.choose.layout import Layout, Span
from sitefold._extract.choose.tally import Tally
from sitefold._extract.tree import FOOTER

_NAME = re.compile(r"(?i)(?:fact|info)[-_]?box|key[-_]?(?:facts|points|takeaways)|a-glance|tldr")
_FOOTER = f"{FOOTER}, [class*=footer i], [id*=footer i]"
_FEWEST_CELLS = 4


def fact_boxes(tally: Tally) -> Iterator[Span]:
    layout = tally.layout
    first, last = tally.extent
    start, end = layout.span_of(layout.holder_of(first, last + 1))
    for block in {first - 1, last + 1, start - 1, end} - {-1, len(layout.texts)}:
        box = layout.boxes[block]
        while box and not tally.kept(layout.parents[box]):
            box = layout.parents[box]
        if not tally.kept(box) and _states_facts(layout, box):
            yield layout.span_of(box)


def _states_facts(layout: Layout, box: int) -> bool:
    """Prose beside an article is mostly promotion, so it needs a class such as `infobox`."""
    element, blocks = layout.elements[box], layout.ends[box] - layout.starts[box]
    if blocks < 2 or layout.link_share_of(box) > 0.2:
        return False
    if element.matches(f"{_FOOTER}, :has(form, button)"):
        return False
    if _NAME.search(layout.classes[box] or ""):
        return True
    cells = len(element.select("dt, dd, th, th ~ td"))
    return cells >= max(_FEWEST_CELLS, 0.7 * blocks) and element.select_one("img") is None
