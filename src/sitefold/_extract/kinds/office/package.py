"""A zipped file's parts. Their stated sizes are checked before any is unpacked."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from sitefold._extract.limits import MAX_TAGS, enforce

MAX_UNPACKED_BYTES = 48 << 20
"""For the text of a file. anydoc's model takes up to 70 times as much."""
MAX_SHEET_BYTES = 256 << 20
"""For a workbook's sheets, which are streamed."""
MAX_PARTS = 50_000

_TEXT_PARTS = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf", ".vml", "mimetype")
_DECLARED = re.compile(rb'xmlns:([a-zA-Z][\w.-]*)="([^"<>&]*)"')
_RESERVED_PREFIX = re.compile(rb"ns\d+|xml|html|rdf|wsdl|xs|xsi|dc")


class Relationship(NamedTuple):
    kind: str
    target: str
    """A part's name, or a URL."""


class Package:
    def __init__(self, body: bytes, limit: int = MAX_UNPACKED_BYTES) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(body))
        enforce(len(self._zip.filelist), MAX_PARTS, "parts")
        self.names = {part.filename: part for part in self._zip.filelist}
        self._limit = limit
        self._texts = [name for name in self.names if name.lower().endswith(_TEXT_PARTS)]
        self._check(sum(self.names[name].file_size for name in self._texts))
        self._unpacked = 0
        self._trees: dict[str, Element] = {}
        self._mended: set[str] = set()

    def _check(self, size: int) -> None:
        enforce(size, self._limit, "bytes of text once unpacked")

    def open(self, name: str) -> IO[bytes]:
        """zipfile stops at the stated size. Each read counts, as many slides may name one part."""
        self._unpacked += self.names[name].file_size
        self._check(self._unpacked // 2)
        return self._zip.open(name)

    def read(self, name: str) -> bytes:
        with self.open(name) as part:
            return part.read()

    def tree(self, name: str) -> Element:
        """An empty element for a part that is missing."""
        if name not in self._trees and name in self.names:
            enforce(self.names[name].file_size, MAX_UNPACKED_BYTES, "bytes in one part")
            source = self.read(name)
            enforce(source.count(b"<"), MAX_TAGS, "tags")
            root = self._trees[name] = ElementTree.fromstring(source)
            # Values such as Requires="wps" name prefixes, which the serialiser would forget.
            for prefix, uri in _DECLARED.findall(source, 0, 1 << 14):
                if not _RESERVED_PREFIX.fullmatch(prefix):
                    root.set(f"xmlns:{prefix.decode()}", uri.decode(errors="replace"))
        return self._trees.get(name, Element(""))

    def edit(self, name: str) -> Element:
        """Like `tree`, but changes to it go into `packed`."""
        self._mended.add(name)
        return self.tree(name)

    def relationships(self, name: str) -> dict[str, Relationship]:
        folder, file = posixpath.split(name)
        found = {}
        for entry in self.tree(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = entry.get("Target", "")
            target = target if entry.get("TargetMode") == "External" else beside(name, target)
            found[entry.get("Id", "")] = Relationship(entry.get("Type", "").split("/")[-1], target)
        return found

    def related(self, name: str, *kinds: str) -> list[str]:
        return [target for kind, target in self.relationships(name).values() if kind in kinds]

    def first_related(self, name: str, kind: str) -> str:
        return next(iter(self.related(name, kind)), "")

    def related_tree(self, name: str, kind: str) -> Element:
        return self.tree(self.first_related(name, kind))

    def main(self, usual: str) -> str:
        return self.first_related("", "officeDocument") or usual

    def packed(self) -> bytes:
        """Pictures and other binary parts are left empty: no text comes from them."""
        parts = dict.fromkeys(self.names, b"")
        for name in self._texts:
            is_mended = name in self._mended
            parts[name] = ElementTree.tostring(self.tree(name)) if is_mended else self.read(name)
        return pack(parts)


def pack(parts: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def beside(name: str, href: str) -> str:
    """Resolve a reference relative to the part `name`."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(name), unquote(href)))[1:]


def tag(element: Element) -> str:
    """Without its namespace, which differs between the editions of a format."""
    return element.tag.rpartition("}")[2]


def value(element: Element | None, name: str = "val") -> str:
    """The attribute of that name in any namespace."""
    if element is None:
        return ""
    return next((text for key, text in element.items() if key.endswith(f"}}{name}")), "")


def children(root: Element, *tags: str) -> Iterator[tuple[Element, Element]]:
    """(parent, element) for each element with one of the tags. The caller may remove it."""
    for parent in list(root.iter()):
        yield from [(parent, child) for child in parent if tag(child) in tags]


def remove_all(pairs: list[tuple[Element, Element]]) -> None:
    """Remove each (parent, child) in one pass over the parent. The text after it stays."""
    gone = {child for _, child in pairs}
    for parent in {parent for parent, _ in pairs}:
        kept: list[Element] = []
        for child in parent:
            if child not in gone:
                kept.append(child)
            elif child.tail and kept:
                kept[-1].tail = (kept[-1].tail or "") + child.tail
            elif child.tail:
                parent.text = (parent.text or "") + child.tail
        parent[:] = kept
