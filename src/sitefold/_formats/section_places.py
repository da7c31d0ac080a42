"""Derives a page's `Places` from its Markdown alone."""

from collections.abc import Sequence

from sitefold._formats.commonmark import find_spans
from sitefold._model.document import Definition
from sitefold._model.places import Extent, Places, sections


def section_places(markdown: str, definitions: Sequence[Definition] = ()) -> Places:
    """For a page that was stored without places: a definition gets the section that holds it."""
    found = [span for span in find_spans(markdown, "Heading") if not span.depth]
    starts = [markdown.rfind("\n", 0, span.start) + 1 for span in found]
    own_text = list(map(Extent, starts, [*starts[1:], len(markdown)])) or [Extent(0, len(markdown))]
    return Places(
        sections([int(span.detail["level"][1]) for span in found], starts, len(markdown)),
        tuple(own_text[min(definition.section, len(own_text) - 1)] for definition in definitions),
    )
