"""Markdown without its links' addresses, which cost tokens and say little."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from sitefold._formats.commonmark import splice
from sitefold._formats.markdown_links import ParsedMarkdown
from sitefold._model.places import Extent

LinkText = tuple[str, int, int]
"""A removed address, and where its link's text starts and ends in the unlinked text."""


class Unlinked(NamedTuple):
    text: str
    links: list[LinkText]
    """Images too, in the order of their starts."""
    before: list[int]
    after: list[int]
    """Where each stretch that was kept starts, in the Markdown and in `text`."""

    def moved(self, offset: int) -> int:
        """Where a place in the Markdown is in `text`."""
        stretch = bisect_right(self.before, offset) - 1
        end = self.after[stretch + 1] if stretch + 1 < len(self.after) else len(self.text)
        return min(self.after[stretch] + offset - self.before[stretch], end)


def unlink(markdown: ParsedMarkdown, without: Sequence[Extent] = ()) -> Unlinked:
    """Remove every address but those in angle brackets, which are their links' text as well."""
    # On a page without links, a line such as `[Note]: urgent` is text that stays.
    edits = sorted(markdown.edits(lambda *_: None, without)) if markdown.links else []
    before, after = [0], [0]
    edited: dict[int, int] = {}
    for start, end, new in edits:
        if start >= before[-1]:
            edited[start] = after[-1] + start - before[-1]
            before.append(end)
            after.append(edited[start] + len(new))
    links = [
        (link.address, edited[link.start], edited[link.bracket])
        for link in markdown.links
        if link.start < link.bracket and link.start in edited and link.bracket in edited
    ]
    return Unlinked(splice(markdown.text, edits), sorted(links, key=itemgetter(1)), before, after)
