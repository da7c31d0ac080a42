"""Markdown without its links' addresses, which cost tokens and say little."""

from bisect import bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from sitefold._formats.commonmark import splice
from sitefold._formats.markdown_links import Edit, FoundLink, Replace, find_links, link_edits
from sitefold._model.places import Extent


class Link(NamedTuple):
    """An address that was taken out. Its text is `text[start:end]` of what is left."""

    address: str
    start: int
    end: int


class Unlinked(NamedTuple):
    text: str
    links: list[Link]
    """Images too, in the order of their starts."""
    before: list[int]
    after: list[int]
    """Where each stretch that was kept starts, in the Markdown and in `text`."""

    def moved(self, offset: int) -> int:
        """Where a place in the Markdown is in `text`."""
        stretch = bisect_right(self.before, offset) - 1
        end = self.after[stretch + 1] if stretch + 1 < len(self.after) else len(self.text)
        return min(self.after[stretch] + offset - self.before[stretch], end)


def unlinked_text(markdown: str, without: Iterable[Extent], replace: Replace) -> str:
    """The extents `without`, which are in order, go whole. `replace` is `rewrite_links`'s."""
    source = markdown.encode()
    _, edits = _edits(markdown, source, without, replace)
    return splice(source, edits).decode()


def unlink(markdown: str, without: Iterable[Extent] = ()) -> Unlinked:
    """As `unlinked_text`, with every address taken out.

    An address in angle brackets stays, since it is the link's text as well.
    """
    source = markdown.encode()
    found, edits = _edits(markdown, source, without, lambda address, is_image: None)
    pieces, before, after = [], [0], [0]
    edited: dict[int, int] = {}
    done = 0
    for start, end, new in sorted(edits):
        if start >= done:
            kept = source[done:start].decode()
            pieces.append(kept + new.decode())
            edited[start] = after[-1] + len(kept)
            before.append(before[-1] + len(kept) + len(source[start:end].decode()))
            after.append(after[-1] + len(pieces[-1]))
            done = end
    links = [
        Link(address, edited[start], edited[bracket])
        for _, address, _, start, bracket, _ in found
        if start in edited and bracket in edited
    ]
    links.sort(key=attrgetter("start"))
    return Unlinked("".join(pieces) + source[done:].decode(), links, before, after)


def _edits(
    markdown: str, source: bytes, without: Iterable[Extent], replace: Replace
) -> tuple[list[FoundLink], list[Edit]]:
    """The links outside the extents, and the edits that take out the extents and the addresses."""
    cuts: list[Edit] = []
    byte = character = 0
    for start, end in without:
        first = byte + len(markdown[character:start].encode())
        byte, character = first + len(markdown[start:end].encode()), end
        cuts.append((first, byte, b""))
    if "]" not in markdown or not (found := find_links(markdown)):
        return [], cuts
    if not cuts:
        return found, link_edits(markdown, source, found, replace)
    bounds = [bound for cut in cuts for bound in cut[:2]]

    def stays(byte: int) -> bool:
        return bisect_right(bounds, byte) % 2 == 0

    found = [link for link in found if stays(link[3])]
    edits = link_edits(markdown, source, found, replace)
    return found, cuts + [edit for edit in edits if stays(edit[0])]
