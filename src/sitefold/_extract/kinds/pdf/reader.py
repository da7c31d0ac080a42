"""A PDF as a Document whose anchors are its pages."""

import re
import threading
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

from sitefold._extract.kinds import name_of, require_reader
from sitefold._extract.kinds.converted import converted_document
from sitefold._extract.kinds.pdf.blocks import Layout, append_column, page_blocks
from sitefold._extract.kinds.pdf.headings import Entry, mark_title, settle_levels
from sitefold._extract.kinds.pdf.lines import is_code
from sitefold._extract.kinds.pdf.model import Block, Page, split, text_of
from sitefold._extract.kinds.pdf.ruled_tables import take_ruled_tables
from sitefold._extract.kinds.pdf.running import remove_running_rows
from sitefold._extract.kinds.pdf.scans import MAX_SCANS, read_scans
from sitefold._extract.kinds.pdf.writing import Writer
from sitefold._model.document import Document, ExtractOptions, WarningCode
from sitefold._model.errors import ExtractionError
from sitefold._model.places import Anchor
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot
from sitefold._model.tessdata import find_tessdata
from sitefold._model.text import shorten

MAX_PAGES = 5000

_PDFIUM = threading.Lock()
_INSTALL = "To read them, install Tesseract's language data, such as tesseract-ocr-eng."
_PLAIN_WORD = re.compile(r"[(\"“]?[^\W\d_]+[.,;:)\"”]*")


def read_pdf(file: Snapshot, options: ExtractOptions) -> Document:
    name = name_of(file)
    for module in ("liteparse", "pypdfium2"):
        require_reader("pdf", module, f"{name} is a PDF. Reading it", file.url)
    # liteparse takes any other file for an office document, and starts a program to convert it.
    body = file.body[max(file.body.find(b"%PDF-", 0, 1024), 0) :]
    with _PDFIUM:
        pages, outline, title = _open(body, name, file.url)
        recognised, unread = _read_scans(body, pages)
    if not any(page.lines or page.asides for page in pages):
        cause = f": {unread}" if unread else ", not even a scan."
        raise ExtractionError(f"{name} is a PDF with no text{cause}", Reason.EMPTY, file.url)
    blocks = _blocks(pages, outline)
    mark_title(blocks, title)
    settle_levels(blocks)
    hiding = [page for page in pages if page.had_hidden]
    warnings = {
        WarningCode.OCR: recognised,
        WarningCode.PDF_PAGES_WITHOUT_TEXT: unread,
        WarningCode.HIDDEN_TEXT: hiding and f"dropped unseen text on {_counted(hiding, pages)}",
    }
    document = converted_document(
        Writer(blocks).html(),
        file,
        options,
        "sitefold.pdf+ocr" if recognised else "sitefold.pdf",
        [f"{code}: {message}" for code, message in warnings.items() if message],
    )
    return _with_page_starts(document, blocks)


def _open(body: bytes, name: str, url: str) -> tuple[list[Page], dict[int, list[Entry]], str]:
    import pypdfium2  # type: ignore[import-untyped]

    from sitefold._extract.kinds.pdf.pages import read_outline, read_pages

    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            if len(pdf) > MAX_PAGES:
                message = f"{name} has more than {MAX_PAGES:,} pages. Split it into several files."
                raise ExtractionError(message, Reason.TOO_LARGE, url)
            if pdf.get_formtype() == pypdfium2.raw.FORMTYPE_ACRO_FORM:
                pdf.init_forms()
            return read_pages(pdf), read_outline(pdf), pdf.get_metadata_value("Title")
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            message = f"{name} is an encrypted PDF. Read a copy that has no password."
            raise ExtractionError(message, Reason.ACCESS_DENIED, url) from error
        message = f"{name} is a broken PDF ({error}). Check that the file is whole."
        raise ExtractionError(message, Reason.EXTRACTION_FAILED, url) from error


def _read_scans(body: bytes, pages: list[Page]) -> tuple[str, str]:
    """Run OCR. Returns the warnings for the scans that it read, and for the others."""
    scans = [page for page in pages if page.is_scan]
    data = find_tessdata() if scans else None
    read = read_scans(body, scans[:MAX_SCANS], data) if data else []
    unread = [page for page in scans if page not in read]
    if not data:
        remedy = _INSTALL
    elif len(scans) > MAX_SCANS:
        remedy = f"OCR reads {MAX_SCANS} pages of a file: split it, or run OCR on it first."
    else:
        remedy = f"OCR found no text on them in its languages ({data.languages})."
    return (
        f"{_counted(read, pages)} were read by OCR, which can misread." if read else "",
        f"{_counted(unread, pages)} are scans or pictures. {remedy}" if unread else "",
    )


def _counted(some: Sequence[Page], pages: Sequence[Page]) -> str:
    """As in "4 of 9 pages (1-3, 7)"."""
    runs = split((page.number for page in some), lambda last, number: number > last + 1)
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{len(some)} of {len(pages)} pages ({shorten(ranges, 200)})"


def _blocks(pages: list[Page], outline: dict[int, list[Entry]]) -> list[Block]:
    _unmark_typewriter(pages)
    layout = Layout(pages)
    tables = {line: table for page in pages for line, table in take_ruled_tables(page).items()}
    titles = [entry.title for entries in outline.values() for entry in entries]
    remove_running_rows(pages, layout.size, titles, tables)
    blocks: list[Block] = []
    for page in pages:
        for column in page_blocks(page, tables, outline.get(page.number, ()), layout):
            append_column(blocks, column, layout)
        blocks += [Block("aside", page.number, page.asides)] if page.asides else []
    return blocks


def _unmark_typewriter(pages: list[Page]) -> None:
    """A letter or a screenplay that is typed in a fixed-pitch font is no code."""
    lines = [line for page in pages[:20] for line in page.lines]
    typed = [word for line in lines if is_code(line) for word in line.words]
    plain = sum(_PLAIN_WORD.fullmatch(word.text) is not None for word in typed)
    if plain > 0.8 * sum(len(line.words) for line in lines):
        for word in typed:
            word.font.is_mono = False


def _with_page_starts(document: Document, blocks: list[Block]) -> Document:
    """Each anchor spans its page, which may start inside a paragraph or code."""
    inside = {
        f"page={page}": (len(text_of(block.lines[:index])) - index, block.lines[index].text)
        for block in blocks
        for index, page in block.page_starts.items()
    }
    markdown, starts = document.markdown, []
    for name, start, end in document.places.anchors:
        if name in inside:
            before, line = inside[name]
            words = r"\W*?".join(map(re.escape, re.findall(r"\w+|\S", line)[:3]))
            found = re.compile(words).search(markdown, start + before, end)
            start = found.start() if found else min(start + before, end)
        starts.append((start, name))
    anchors = [
        Anchor(name, start, end)
        for (start, name), (end, _) in pairwise([*sorted(starts), (len(markdown), "")])
    ]
    return replace(document, places=replace(document.places, anchors=tuple(anchors)))
