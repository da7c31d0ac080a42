"""Take the blocks that were not kept out of the tree, and say what they were."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from operator import itemgetter

from turbohtml import Element

from sitefold._extract.choose.layout import Layout
from sitefold._extract.tree import FOOTER, NAVIGATION
from sitefold._model.document import Dropped

_PLACES = {
    "navigation": NAVIGATION,
    "footer": FOOTER,
    "sidebar": "aside, [role=complementary]",
    "header": "header, [role=banner]",
    "control": "button, label",
}


def prune(layout: Layout, kept: Sequence[bool]) -> None:
    count = [0, *accumulate(kept)]
    held = [
        count[end] - count[start] for start, end in zip(layout.starts, layout.ends, strict=True)
    ]
    for number, blocks in enumerate(held):
        if 0 < blocks < layout.ends[number] - layout.starts[number]:
            _prune_children(layout, number, held)
    for block, box in enumerate(layout.boxes):
        if held[box] and not kept[block]:
            for piece in layout.pieces[block]:
                piece.extract()


def _prune_children(layout: Layout, parent: int, held: list[int]) -> None:
    """Drop the children that hold no kept block. One with no text goes with its neighbours."""
    textless: list[Element] = []
    unwanted: list[Element] = []
    after_kept = has_loose_text = False
    holds_all = held[parent] == held[0]
    for child in list(layout.elements[parent]):
        if not isinstance(child, Element):
            has_loose_text = has_loose_text or bool(child.text.strip())
        elif (number := layout.numbers.get(child)) is None:
            textless.append(child)
        else:
            # Beside a wrapper of all the content, a picture is a logo or a banner.
            is_kept = 0 < held[number] < held[0] or (bool(held[number]) and not holds_all)
            if not (after_kept or is_kept or has_loose_text):
                unwanted += textless
            textless, after_kept = [], is_kept
            if not held[number]:
                # An empty box still keeps apart the loose text on its two sides.
                child.replace_with(Element("div")) if has_loose_text else child.extract()
    if not (after_kept or has_loose_text):
        unwanted += textless
    for element in unwanted:
        element.extract()


def likely_reasons(layout: Layout, kept: Sequence[bool]) -> Iterator[str]:
    """Why the classifier may have left out each block; nothing for one that is kept."""
    places = {name: layout.covered(layout.spans(selector)) for name, selector in _PLACES.items()}
    for block, keep in enumerate(kept):
        unplaced = "mostly links" if layout.link_shares[block] > 0.5 else "unlikely to be content"
        named = (name for name, inside in places.items() if inside[block])
        yield "" if keep else next(named, unplaced)


def dropped_blocks(layout: Layout, reasons: Iterable[str]) -> tuple[Dropped, ...]:
    """Each run of blocks that were dropped for the same reason."""
    runs = groupby(zip(reasons, layout.texts, strict=True), itemgetter(0))
    return tuple(
        Dropped(why, " ".join(word for _, text in run for word in text.split()))
        for why, run in runs
        if why
    )
