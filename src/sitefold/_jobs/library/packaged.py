"""A package's manual: its API, the docs that it ships and its guides, as one mirror.

The mirror has only what search, `read` and `outline` use.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from sitefold._formats.jsonl import json_line
from sitefold._formats.markdown import escape_inline, link_destination
from sitefold._jobs.library.public_names import NAMES_FILE
from sitefold._mirror.manifest import FORMAT_VERSION, Manifest
from sitefold._mirror.mirror import Mirror
from sitefold._model.errors import BuildError
from sitefold._model.mirror_files import CORPUS_FILE, INDEX_FILE
from sitefold._model.page import Page
from sitefold._model.text import shorten
from sitefold._packages.package import Package
from sitefold._packages.reference import Reference
from sitefold._packages.shipped import shipped_pages

_GUIDES = "Guides"
_MOST_LINKS_IN_ONE_INDEX = 150
_LONGEST_DESCRIPTION = 100


class PackageManual:
    def __init__(self, package: Package) -> None:
        self.package = package
        api = package.api()
        self.unread = api.unread
        self._reference = Reference(api)
        self.has_api = self._reference.size > 0
        self._shipped: list[Page] = []
        self.own_urls: list[str] = []
        """The URLs of the written pages, without the guides."""

    def read_shipped_docs(self) -> None:
        self._shipped = list(shipped_pages(self.package, self.unread))

    @property
    def contents(self) -> str:
        counts = {"definition": self._reference.size, "document": len(self._shipped)}
        found = [_counted(n, noun) for noun, n in counts.items() if n]
        if not self.has_api:
            found.append("no API that can be read without running it")
        return ", ".join(found)

    def write(self, folder: Path, guides: Iterable[Page]) -> None:
        mirror, sections = Mirror(folder), dict[str, list[str]]()
        with mirror.staging():
            with mirror.stream(CORPUS_FILE) as corpus:
                for section, page in self._pages(guides):
                    corpus.write(json_line(page))
                    if section != _GUIDES:
                        self.own_urls.append(page.url)
                    sections.setdefault(section, []).append(_link(page))
            if not sections:
                raise BuildError("It has no docs, and no API that can be read without running it.")
            files = self._indexes(sections) | {NAMES_FILE: json_line(self._reference.names())}
            hashes = {name: mirror.stage(name, content) for name, content in files.items()}
            new = Manifest(
                format_version=FORMAT_VERSION,
                source=self.package.name,
                pages=sum(map(len, sections.values())),
                files={CORPUS_FILE: mirror.seal(CORPUS_FILE), **hashes},
            )
            mirror.commit(mirror.manifest(), new)

    def _pages(self, guides: Iterable[Page]) -> Iterator[tuple[str, Page]]:
        """Each with its section. A guide keeps its address, as other guides link to it."""
        taken = set()
        for page in guides:
            taken.add(page.url)
            yield _GUIDES, page
        for page in self._shipped:
            url = f"package/{page.url}" if page.url in taken else page.url
            yield "In the package", msgspec.structs.replace(page, url=url)
        for page in self._reference.pages():
            yield f"API of {page.breadcrumbs[0]}", page

    def _indexes(self, sections: dict[str, list[str]]) -> dict[str, bytes]:
        """A large manual has an llms.txt for each section, and one that lists those."""
        title = f"# {escape_inline(f'{self.package.name} {self.package.version}')}"
        blocks = {name: _section(name, links) for name, links in sections.items()}
        files: dict[str, list[str]] = {INDEX_FILE: [title]}
        if sum(map(len, sections.values())) <= _MOST_LINKS_IN_ONE_INDEX:
            files[INDEX_FILE] += blocks.values()
        else:
            links = []
            for name, block in blocks.items():
                path = f"{re.sub(r'[^a-z0-9]+', '-', name.lower())[:200]}/{INDEX_FILE}"
                files.setdefault(path, [title]).append(block)
                count = _counted(len(sections[name]), "page")
                links.append(f"- [{escape_inline(name)}]({path}): {count}")
            files[INDEX_FILE].append(_section("Sections", links))
        return {path: ("\n\n".join(parts) + "\n").encode() for path, parts in files.items()}


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count > 1)}"


def _section(name: str, links: list[str]) -> str:
    return "\n".join([f"## {escape_inline(name)}", "", *links])


def _link(page: Page) -> str:
    description = escape_inline(shorten(page.description, _LONGEST_DESCRIPTION))
    link = f"- [{escape_inline(page.title)}]({link_destination(page.url)})"
    return f"{link}: {description}" if description else link
