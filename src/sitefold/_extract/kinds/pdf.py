"""A PDF's text layer as Markdown. liteparse finds the blocks; they are written out here."""

import re
import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from sitefold._extract.kinds import require_reader
from sitefold._extract.kinds.markdown import markdown_document
from sitefold._extract.kinds.reading_order import RIGHT_TO_LEFT
from sitefold._formats.markdown import code_block, escape_inline
from sitefold._model.document import Document, ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot

if TYPE_CHECKING:
    from liteparse.types import LayoutBlock, ParsedPage

MAX_PAGES = 5000

_PDFIUM = threading.Lock()
_LONGEST_TITLE = 200
_FULL_LINE = 50
# liteparse marks up emphasis, code and links in a block's text, but does not escape all the rest.
_LEFT_AS_SYNTAX = re.compile(
    r"(`[^`]*`|\\[\\*_]|\]\((?:https?://|mailto:)[^\s()]*\))"
    r"|\\(?=\W)|<(?=[A-Za-z/!?])|&(?=#?\w+;)|!(?=\[)|\](?=\()"
)
_BLOCK_MARK = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[#>|=+-]|```|~~~|\[[^\]]*\]:))")


def read_pdf(file: Snapshot, options: ExtractOptions) -> Document:
    url = file.url
    pages = _parse(file.body, url)
    parts = list(_parts(_rejoined(block for page in pages for block in page.blocks or ())))
    if not parts:
        raise ExtractionError(
            f"{url or 'The input'} is a PDF with no text, probably a scan. Run OCR on it first.",
            Reason.EMPTY,
            url,
        )
    if not parts[0].startswith("# ") and (title := _largest_text(pages[0])):
        is_first = parts[0].lstrip("# ") == title
        parts[: int(is_first)] = [f"# {title}"]
    document = markdown_document("\n\n".join(parts), url or None, options)
    blank = sum(not page.text.strip() for page in pages)
    warning = f"pdf_pages_without_text: {blank} of {len(pages)} pages are blank or scanned."
    warnings = (*document.warnings, warning) if blank else document.warnings
    return replace(document, extractor="sitefold.pdf", warnings=warnings)


def _parse(body: bytes, url: str) -> list["ParsedPage"]:
    name = url or "The input"
    for module in ("liteparse", "pypdfium2"):
        require_reader("pdf", module, f"{name} is a PDF. Reading it", url)
    from liteparse import LiteParse
    from liteparse.types import ParseError

    from sitefold._extract.kinds.pdf_geometry import mend

    # liteparse takes any other file for an office document, and starts a program to convert it.
    if not body.startswith(b"%PDF-"):
        body = body[body.find(b"%PDF-", 0, 1024) :] if b"%PDF-" in body[:1024] else b"%PDF-"
    parser = LiteParse(
        ocr_enabled=False,
        extract_blocks=True,
        extract_annotations=True,
        extract_links=False,
        image_mode="off",
        max_pages=MAX_PAGES,
        quiet=True,
    )
    try:
        with _PDFIUM:
            result = parser.parse(body)
            mend(body, result.pages)
    except ParseError as error:
        if "password" in str(error).lower():
            message = (
                f"{name} is an encrypted PDF. Save a copy without the password, and read that."
            )
            raise ExtractionError(message, Reason.ACCESS_DENIED, url) from error
        message = f"{name} is a broken PDF ({error}). Check that the file is whole."
        raise ExtractionError(message, Reason.EXTRACTION_FAILED, url) from error
    if result.total_pages > MAX_PAGES:
        message = f"{name} has more than {MAX_PAGES:,} pages. Split it into several files."
        raise ExtractionError(message, Reason.TOO_LARGE, url)
    return list(result.pages)


def _largest_text(page: "ParsedPage") -> str:
    """A title page's title, which liteparse drops when the running header repeats it."""
    items = [item for item in page.text_items if item.text.strip()]
    largest = max((item.font_size or 0 for item in items), default=0)
    chosen = [item.text for item in items if (item.font_size or 0) >= largest * 0.95]
    title = escape_inline(" ".join(chosen))
    # Its letters would be in the order in which they are drawn.
    title = "" if RIGHT_TO_LEFT.search(title) else title
    return title if len(chosen) < len(items) and len(title) <= _LONGEST_TITLE else ""


def _rejoined(blocks: Iterable["LayoutBlock"]) -> list["LayoutBlock"]:
    """A sentence is whole again where a page break, or a change of font, had split it."""
    joined: list[LayoutBlock] = []
    for block in blocks:
        last = joined[-1] if joined and joined[-1].kind in ("paragraph", "list_item") else None
        goes_on = block.kind == "paragraph" and (block.text or "")[:1].islower()
        if goes_on and last and _breaks_off(last.text or ""):
            last.text = f"{last.text} {block.text}"
        else:
            joined.append(block)
    return joined


def _breaks_off(text: str) -> bool:
    return len(text) >= _FULL_LINE and not text.rstrip("*").endswith((".", ":", ";", "!", "?"))


def _parts(blocks: list["LayoutBlock"]) -> Iterator[str]:
    for is_list, run in groupby(blocks, lambda block: block.kind == "list_item"):
        written = filter(None, map(_block, run))
        yield from filter(None, ["\n".join(written)]) if is_list else written


def _block(block: "LayoutBlock") -> str:
    text = _inline(block.text or "")
    if block.rows or block.header:
        return _table(block)
    if block.lines:
        return code_block("\n".join(block.lines))
    if not text:
        return ""
    if block.kind == "heading":
        return f"{'#' * min(block.level or 2, 6)} {text}"
    text = _BLOCK_MARK.sub(r"\g<0>\\", text)
    if block.kind != "list_item":
        return text
    marker = (block.marker or "").strip()
    if re.fullmatch(r"\d{1,9}[.)]", marker):
        return f"{marker} {text}"
    return f"- {escape_inline(marker)} {text}" if block.ordered else f"- {text}"


def _inline(text: str) -> str:
    return _LEFT_AS_SYNTAX.sub(lambda found: found[1] or f"\\{found[0]}", " ".join(text.split()))


def _table(block: "LayoutBlock") -> str:
    rows = [block.header or [], *(block.rows or ())]
    width = max(map(len, rows))
    cells = [[_inline(cell.text).replace("|", "\\|") for cell in row] for row in rows]
    cells.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in cells)
