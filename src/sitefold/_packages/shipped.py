"""The README, docs and skills that a package ships, as pages."""

import re
from collections.abc import Iterator

from sitefold._extract.kinds import read_document
from sitefold._model.document import ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.kinds import KINDS, kind_named
from sitefold._model.page import Page
from sitefold._model.snapshot import Snapshot
from sitefold._model.surroundings import Surroundings
from sitefold._model.urls import FOLDER_URL, citation_of, file_url
from sitefold._packages.package import Package
from sitefold._software.generators import UNKNOWN

_KINDS = ("markdown", "rst")
_NO_MANUAL = re.compile(
    r"(?:^|/)(?:(?:third.party.)?licen[cs]es?|copying|notice|authors|_*(?:tests|fixtures)_*)[./-]",
    re.IGNORECASE,
)
_TRANSLATION = re.compile(r"readme[._-](?!en)[a-z]{2}(?:[_-]\w+)?\.\w+$", re.IGNORECASE)
_MOST_BYTES = 5_000_000


def shipped_pages(package: Package, unread: list[str]) -> Iterator[Page]:
    """`unread` gains the files that could not be read."""
    for name, body in _documents(package, unread):
        url = file_url(FOLDER_URL, name) or FOLDER_URL
        kind = "text/mdx" if name.endswith(".mdx") else KINDS[kind_named(name) or ""].media_types[0]
        content_type, around = f"{kind}; charset=utf-8", Surroundings(generator=UNKNOWN.name)
        file = Snapshot(url=url, body=body, content_type=content_type, surroundings=around)
        try:
            document = read_document(file, ExtractOptions(for_build=True))
        except ExtractionError:
            unread.append(name)
            continue
        yield Page(
            url=citation_of(url),
            title=document.title,
            markdown=document.markdown,
            headings=document.headings,
            definitions=document.definitions,
            places=document.places,
            set_aside=_TRANSLATION.search(name) is not None,
        )


def _documents(package: Package, unread: list[str]) -> Iterator[tuple[str, bytes]]:
    if readme := package.readme():
        yield readme[0], readme[1].encode(errors="replace")
    names = (n for n in package.files if kind_named(n) in _KINDS and not _NO_MANUAL.search(n))
    for name in sorted(names, key=lambda name: not name.lower().startswith("readme.")):
        if (package.root / name).stat().st_size > _MOST_BYTES:
            unread.append(name)
        elif not (readme and name == readme[0]):
            yield name, (package.root / name).read_bytes()
