"""A site's table of contents."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec


class OutlineNode(msgspec.Struct, frozen=True, gc=False):
    """A page, a label with pages under it, or a page with pages under it."""

    title: str
    url: str | None = None
    children: tuple["OutlineNode", ...] = ()
    line: str = ""
    """The page's title in an index, if that may differ from its own title."""

    def urls(self) -> Iterator[str]:
        if self.url is not None:
            yield self.url
        for child in self.children:
            yield from child.urls()


@dataclass(frozen=True, slots=True)
class Variant:
    """Another version or language of the site."""

    label: str
    url: str


@dataclass(frozen=True, slots=True)
class Outline:
    title: str
    summary: str
    sections: tuple[OutlineNode, ...]
    variants: tuple[Variant, ...] = ()

    def urls(self) -> Iterator[str]:
        """Every page once, in reading order."""
        for section in self.sections:
            yield from section.urls()
