"""Markdown without its links' addresses, which cost tokens and say little."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sitefold._formats.markdown_links import find_links, link_edits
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


def unlink(
    markdown: str,
    without: Iterable[Extent] = (),
    replace: Callable[[str, bool], str | None] = lambda address, is_image: None,
) -> Unlinked:
    """The extents `without`, which are in order, go whole. `replace` is `rewrite_links`'s.

    An address in angle brackets stays, since it is the link's text as well.
    """
    source = markdown.encode()
    found = find_links(markdown) if "]" in markdown else []
    edits = link_edits(markdown, source, replace) if found else []
    byte = character = 0
    for start, end in without:
        first = byte + len(markdown[character:start].encode())
        byte, character = first + len(markdown[start:end].encode()), end
        edits.append((first, byte, b""))
    pieces, before, after = [], [0], [0]
    edited: dict[int, int] = {}
    done = 0
    for start, end, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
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
    links.sort(key=lambda link: link.start)
    return Unlinked("".join(pieces) + source[done:].decode(), links, before, after)
