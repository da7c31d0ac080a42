"""The sketch of a page, from which a build learns the site's templates."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from zlib import crc32

from turbohtml import Element

from sitefold._extract.choose.layout import Layout
from sitefold._extract.choose.subject import Subject
from sitefold._extract.choose.teasers import teaser_runs
from sitefold._extract.read.title import Title
from sitefold._extract.tree import (
    ASKS,
    attribute,
    child_elements,
    first_content,
    next_content,
    previous_content,
    tag_of,
)
from sitefold._model.template import BODY, Box, Sketch, Trait

_TABLE_PARTS = frozenset({"table", "tbody", "tr"})
_CONTAINERS = _TABLE_PARTS | {"div", "main", "article", "section", "form", "center", "font", "td"}
_BUTTONS = "button, a[href='#'], a[href^=javascript]"
_LARGEST_FORM = 600
"""Some frameworks put the whole page in a form."""
_MOST_BOXES = 400
OPENING = 40
_DIGITS = re.compile(r"\d+")


def name_boxes(body: Element) -> dict[int, Element]:
    """The page's containers, parents first, by a hash of their path that other pages share."""
    boxes = [(BODY, body)]
    for name, box in boxes:
        if len(boxes) > _MOST_BOXES:
            break
        seen: Counter[str] = Counter()
        for child in child_elements(box):
            if (child.tag in _CONTAINERS or "-" in child.tag) and not _is_section(child):
                seen[step := _step(child)] += 1
                boxes.append((text_key(f"{name} {step} {seen[step]}"), child))
    # A row or table body that is taken out of its table would lose its structure.
    return {name: box for name, box in boxes[:_MOST_BOXES] if box.tag not in _TABLE_PARTS}


def _is_section(element: Element) -> bool:
    """One of several that open with a subheading. However long, it is only part of the content."""
    if tag_of(first_content(element)) not in ("h2", "h3", "h4"):
        return False
    neighbours = (previous_content(element), next_content(element))
    return any(isinstance(one, Element) and _step(one) == _step(element) for one in neighbours)


def _step(element: Element) -> str:
    """The tag and first class. Digits, later classes and most ids vary from page to page."""
    own_id = "" if element.tag == "section" else attribute(element, "id")
    name, *_ = *attribute(element, "class").split(), own_id
    return f"{element.tag}.{_DIGITS.sub('', name)}"


def block_keys(layout: Layout) -> tuple[int, ...]:
    """A hash of each block's tag and text, so a heading differs from a menu item with its words."""
    tags = map(layout.tags.__getitem__, layout.boxes)
    return tuple(map(text_key, map(str.__add__, tags, layout.texts)))


def sketch_of(
    layout: Layout, traits: Sequence[int], boxes: dict[int, Element], title: Title
) -> Sketch:
    numbers = ((name, layout.numbers.get(element)) for name, element in boxes.items())
    traits = list(traits)
    if number := layout.numbers.get(title.headline):
        traits[layout.starts[number]] |= Trait.HEADLINE
    return Sketch(
        title=title.text,
        boxes=tuple(Box(name, *layout.span_of(at)) for name, at in numbers if at is not None),
        keys=block_keys(layout),
        openings=tuple(map(opening_key, layout.texts)),
        leads=tuple(text_key(text.partition(" ")[0]) for text in layout.texts),
        sizes=tuple(layout.sizes),
        traits=tuple(traits),
    )


def block_traits(layout: Layout, kept: Sequence[bool], subject: Subject) -> Iterator[int]:
    cards = chain.from_iterable(teaser_runs(layout, subject))
    teasers = layout.covered(map(layout.span_of, cards))
    forms = [at for at in layout.matches(f"form[{ASKS}]") if layout.size_of(at) < _LARGEST_FORM]
    buttons = [at for at in layout.matches(_BUTTONS) if not kept[layout.starts[at]]]
    forms += filter(layout.is_whole_blocks, buttons)
    controls = layout.covered(map(layout.span_of, forms))
    for block in range(len(kept)):
        yield (
            Trait.LIKELY * kept[block]
            | Trait.LINK * (layout.link_shares[block] > 0.75)
            | Trait.HEADING * layout.is_heading(block)
            | Trait.TEASER * teasers[block]
            | Trait.CONTROL * controls[block]
        )


def opening_key(text: str) -> int:
    return text_key(text[:OPENING])


def text_key(text: str) -> int:
    return crc32(text.encode(errors="replace"))
