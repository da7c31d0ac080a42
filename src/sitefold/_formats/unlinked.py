"""Markdown without its links' addresses, which cost tokens and say little."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from sitefold._formats.commonmark import splice
from sitefold._formats.markdown_links import Edit, ParsedMarkdown, Replace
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


def unlinked_text(markdown: ParsedMarkdown, without: Sequence[Extent], replace: Replace) -> str:
    """Rewrite the links, and cut out the extents `without`, which are in order."""
    return splice(markdown.text, _edits(markdown, without, replace))


def unlink(markdown: ParsedMarkdown, without: Sequence[Extent] = ()) -> Unlinked:
    """Remove every address but those in angle brackets, which are their links' text as well."""
    edits = sorted(_edits(markdown, without, lambda address, is_image: None))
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


def _edits(markdown: ParsedMarkdown, without: Sequence[Extent], replace: Replace) -> list[Edit]:
    bounds = [bound for extent in without for bound in extent]

    def stays(offset: int) -> bool:
        return bisect_right(bounds, offset) % 2 == 0

    links = [link for link in markdown.links if stays(link.start)] if without else markdown.links
    edits = markdown.edits(links, replace) if markdown.links else []
    if not without:
        return edits
    return [(*extent, "") for extent in without] + [edit for edit in edits if stays(edit[0])]
