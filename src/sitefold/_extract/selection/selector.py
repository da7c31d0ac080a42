"""Prune a page to its content."""

from collections.abc import Callable
from dataclasses import dataclass

from turbohtml import Element

from sitefold._extract.selection.cut import expected_f1, likely_content
from sitefold._extract.selection.flow import keep_running_text
from sitefold._extract.selection.layout import Layout, read_layout
from sitefold._extract.selection.prune import dropped_blocks, prune
from sitefold._extract.selection.repeats import block_keys, repeated_blocks
from sitefold._extract.selection.simple import evident_chances, without_named_clutter
from sitefold._extract.selection.structure import keep_structure
from sitefold._model.document import Dropped, ExtractOptions

Classifier = Callable[[Layout, str], list[float]]
"""Gives each block's chance of being content, from the page's layout and title."""


@dataclass(frozen=True, slots=True)
class Selection:
    quality: float
    block_keys: tuple[int, ...]
    dropped: tuple[Dropped, ...]


def _shipped_classifier(layout: Layout, title: str) -> list[float]:
    # Marked and simple pages never pay for importing NumPy.
    from sitefold._extract.selection.model import shipped_model

    return shipped_model().chances(layout, title)


def select_content(
    body: Element, title: str, options: ExtractOptions, classify: Classifier = _shipped_classifier
) -> Selection:
    """Remove from `body` all that is not its content."""
    layout = read_layout(body)
    if not layout.texts:
        return Selection(quality=1.0, block_keys=(), dropped=())
    chances = evident_chances(layout) or without_named_clutter(layout, classify(layout, title))
    kept = likely_content(layout, chances, options.favor)
    if options.favor != "precision":
        keep_running_text(layout, chances, kept)
    keep_structure(layout, kept)
    # No chance at all is the markup's verdict, which structure does not overrule.
    kept = [keep and chance > 0 for keep, chance in zip(kept, chances, strict=True)]

    keys = block_keys(layout, kept)
    repeats = repeated_blocks(layout, keys, options.repeated_blocks)
    # A page made only of what other pages repeat is where that text belongs.
    if len(repeats) == sum(kept):
        repeats.clear()
    for block in repeats:
        kept[block], chances[block] = False, 0.0

    dropped = dropped_blocks(layout, kept, repeats) if options.explain else ()
    prune(layout, kept)
    quality = round(expected_f1(layout, chances, kept), 2)
    return Selection(quality, tuple(dict.fromkeys(keys.values())), dropped)
