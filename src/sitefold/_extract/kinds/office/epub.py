"""An EPUB's chapters, which are HTML already, as one page."""

from dataclasses import replace
from urllib.parse import unquote

from turbohtml import Element

from sitefold._extract.constructs.normalise import recognise
from sitefold._extract.kinds import name_of
from sitefold._extract.kinds.converted import finished_document
from sitefold._extract.kinds.office.package import Package, beside
from sitefold._extract.limits import MAX_TAGS, check_tree, enforce
from sitefold._extract.read.invisible import clean_line
from sitefold._extract.read.page import parse_page
from sitefold._extract.tree import HEADINGS, Region, attribute, make, text_of
from sitefold._model.document import Document, ExtractOptions, WarningCode
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot

_HIDDEN = f"{WarningCode.HIDDEN_TEXT}: dropped text that the book does not show"


def read_epub(package: Package, file: Snapshot, options: ExtractOptions) -> Document:
    index = package.tree("META-INF/container.xml").findall(".//{*}rootfile")[0].attrib["full-path"]
    book, chapters = package.tree(index), _chapters(package, index)
    locked = package.tree("META-INF/encryption.xml").findall(".//{*}CipherReference")
    if any(unquote(one.get("URI", "")) in chapters for one in locked):
        message = f"{name_of(file)} is encrypted. Read a copy without DRM."
        raise ExtractionError(message, Reason.ACCESS_DENIED, file.url)
    title, author, language = (
        clean_line(book.findtext(f"{{*}}metadata/{{*}}{field}", ""))
        for field in ("title", "creator", "language")
    )
    enforce(tags := sum(package.read(name).count(b"<") for name in chapters), MAX_TAGS, "tags")
    root = make("div", *(_chapter(package, name, chapters) for name in chapters))
    check_tree(root, tags)
    region = Region.survey(root)
    lifted = recognise(region, "", typesets_math=False)
    first = region.root.select_one(HEADINGS)
    if title and (first is None or first.tag != "h1" or text_of(first).lower() != title.lower()):
        region.root.insert(0, make("h1", title))
    warnings = [_HIDDEN] if lifted.hidden else []
    document = finished_document(region, lifted.notes, file, options, "sitefold.epub", warnings)
    return replace(document, author=author, language=language)


def _chapters(package: Package, index: str) -> dict[str, str]:
    """Maps each chapter's file, in reading order, to the prefix of its ids."""
    book = package.tree(index)
    files = {one.get("id"): one.get("href", "") for one in book.findall(".//{*}item")}
    spine = (beside(index, files[one.get("idref")]) for one in book.findall(".//{*}itemref"))
    return {name: f"c{number}" for number, name in enumerate(dict.fromkeys(spine), 1)}


def _chapter(package: Package, name: str, chapters: dict[str, str]) -> Element:
    """Its ids get a prefix, since each chapter numbers its notes from 1."""
    body = parse_page(package.read(name), None, "application/xhtml+xml").body.root
    prefix = chapters[name]
    for target in body.select("[id], a[name]"):
        for key in filter(target.attr, ("id", "name")):
            target.attrs[key] = f"{prefix}-{attribute(target, key)}"
    for link in body.select("a[href]"):
        if "noteref" in attribute(link, "epub:type").split():
            link.attrs["role"] = "doc-noteref"
        if href := _destination(attribute(link, "href"), name, chapters):
            link.attrs["href"] = href
        else:
            del link.attrs["href"]
    for image in body.select("img:not([src^='http'])"):
        image.replace_with(make("span", attribute(image, "alt")))
    return make("div", *body.children, id=prefix)


def _destination(href: str, name: str, chapters: dict[str, str]) -> str:
    path, _, fragment = href.partition("#")
    if ":" in path:
        return href
    prefix = chapters.get(beside(name, path) if path else name, "")
    return prefix and (f"#{prefix}-{fragment}" if fragment else f"#{prefix}")
