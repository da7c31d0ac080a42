"""The ids of a view: the source's anchors where they were, and derived ones where it had none."""

import re
from collections import Counter
from math import inf

from sitefold._model.document import every_anchor
from sitefold._model.page import Page
from sitefold._model.places import LONGEST_ANCHOR

_NOT_IN_SLUG = re.compile(r"[^\w\- ]")


class Anchors:
    """Gives out each id once, as the page is written from top to bottom."""

    def __init__(self, page: Page) -> None:
        extents = every_anchor(page.headings, page.definitions, page.places)
        starts = {name: extent.start for name, extent in reversed(extents.items())}
        self._taken = set(starts)
        self._repeats: Counter[str] = Counter()
        self.of_headings = {heading.anchor for heading in page.headings}
        self.of_definitions: dict[str, str] = {}
        """The defined name, by its id."""
        for (name, anchor, _), extent in zip(
            page.definitions, page.places.definitions, strict=False
        ):
            anchor = anchor or self.derive(name)
            starts.setdefault(anchor, extent.start)
            self.of_definitions.setdefault(anchor, name)
        self._waiting: list[tuple[float, str]] = []
        byte = character = 0
        for name, start in sorted(starts.items(), key=lambda item: item[1]):
            byte += len(page.markdown[character:start].encode())
            character = start
            self._waiting.append((byte, name))
        self._waiting.append((inf, ""))
        self._waiting.reverse()

    def due(self, byte: int) -> list[str]:
        """The unused ids of the lines that start at or before this byte."""
        names = []
        while self._waiting[-1][0] <= byte:
            names.append(self._waiting.pop()[1])
        return names

    def derive(self, text: str) -> str:
        """A free id, spelled as GitHub would spell it."""
        words = _NOT_IN_SLUG.sub("", text[:LONGEST_ANCHOR].lower())
        slug = anchor = words.replace(" ", "-") or "section"
        while anchor in self._taken:
            self._repeats[slug] += 1
            anchor = f"{slug}-{self._repeats[slug]}"
        self._taken.add(anchor)
        return anchor
