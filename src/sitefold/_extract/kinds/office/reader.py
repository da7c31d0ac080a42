"""Word, Excel, PowerPoint, their OpenDocument kin, RTF, EPUB and CSV."""

import csv
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from sitefold._extract.kinds import name_of, require_reader
from sitefold._extract.kinds.converted import converted_document
from sitefold._extract.kinds.office.open_document import mend_open_document
from sitefold._extract.kinds.office.package import MAX_SHEET_BYTES, Package
from sitefold._extract.kinds.office.rtf import mend_rtf
from sitefold._extract.kinds.office.sheets import Row, Sheets, csv_rows
from sitefold._extract.kinds.office.slides import mend_slides
from sitefold._extract.kinds.office.word import mend_word
from sitefold._extract.limits import enforce
from sitefold._model.document import Document, ExtractOptions, WarningCode
from sitefold._model.errors import ExtractionError
from sitefold._model.kinds import KINDS
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot

MAX_XLS_BYTES = 8 << 20
"""An .xls cannot be streamed, and anydoc needs 2 KB for each of its cells."""

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_HTML_TABLE = re.compile(r"\s*<(?:!doctype html|html|table|meta)[\s>]", re.IGNORECASE)
_HIDDEN = f"{WarningCode.HIDDEN_TEXT}: dropped text, slides or cells that the file hides"
_OLD_FORMAT = (
    f"{WarningCode.UNREAD_PARTS}: in a .doc, .ppt or .xls, raised, Symbol, hidden and deleted text"
    " can read as ordinary text. Save it as .docx, .pptx or .xlsx."
)
_MENDERS = {
    "docx": mend_word,
    "pptx": mend_slides,
    **dict.fromkeys(("odt", "ods", "odp"), mend_open_document),
}
# What the standard library raises for a part that is missing, cut short or not as specified.
_MALFORMED = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError, ParseError, csv.Error),
    *(LookupError, ValueError, RuntimeError),
)


def read_office(file: Snapshot, options: ExtractOptions) -> Document:
    name, label = name_of(file), KINDS[file.kind or ""].label
    try:
        # Windows labels CSV as Excel, so the bytes decide.
        if file.kind in ("csv", "excel") and not file.body.startswith((_ZIP, _COMPOUND_FILE)):
            return _read_text(file, options)
        require_reader("documents", "anydoc", f"Reading {label} files", file.url)
        return _read_binary(file, options, name)
    except RecursionError as error:
        message = f"{name} nests its parts too deeply. Save it again from its own program."
        raise ExtractionError(message, Reason.TOO_LARGE, file.url) from error
    except _MALFORMED as error:
        message = f"{name} cannot be read as {label} ({error}). Check that the file is whole."
        raise ExtractionError(message, Reason.EXTRACTION_FAILED, file.url) from error


def _read_text(file: Snapshot, options: ExtractOptions) -> Document:
    if "\0" in (text := file.text()):
        raise ValueError("it is not text, or is UTF-16 without a byte order mark")
    if file.kind == "excel" and _HTML_TABLE.match(text):
        from sitefold._extract.kinds.html import extract_html

        # Web applications export a table of HTML under the name .xls.
        return extract_html(text, file.url or None, replace(options, extractor="full"))
    return converted_document(_sheets([("", csv_rows(text))], file), file, options, "sitefold.csv")


def _sheets(sheets: Iterable[tuple[str, Iterator[Row]]], file: Snapshot) -> str:
    writer = Sheets(len(file.body))
    return "".join(writer.html(name, rows) for name, rows in sheets)


def _read_binary(file: Snapshot, options: ExtractOptions, name: str) -> Document:
    import anydoc

    from sitefold._extract.kinds.office.epub import read_epub

    is_zip = file.body.startswith(_ZIP)
    if is_zip:
        Package(file.body, MAX_SHEET_BYTES)
    form = anydoc.format_from_bytes(file.body)
    if form == "epub":
        return read_epub(Package(file.body), file, options)
    try:
        html, had_hidden = _html(file, form or "", is_zip=is_zip)
    except anydoc.EncryptedError as error:
        message = f"{name} is encrypted. Save a copy without the password, and read that."
        raise ExtractionError(message, Reason.ACCESS_DENIED, file.url) from error
    except anydoc.ResourceLimitError as error:
        message = f"{name} unpacks to too much ({error}). Split it into several files."
        raise ExtractionError(message, Reason.TOO_LARGE, file.url) from error
    except anydoc.ConvertError as error:
        raise ValueError(error) from error
    warnings = [_HIDDEN] * had_hidden + [_OLD_FORMAT] * file.body.startswith(_COMPOUND_FILE)
    return converted_document(html, file, options, "anydoc", warnings)


def _html(file: Snapshot, form: str, *, is_zip: bool) -> tuple[str, bool]:
    """The file as HTML, and whether hidden parts were left out of it."""
    import anydoc

    from sitefold._extract.kinds.office.html import document_html, sheets_of
    from sitefold._extract.kinds.office.workbook import Workbook

    body, had_hidden = file.body, False
    if form == "xlsx" and is_zip:
        workbook = Workbook(Package(body, MAX_SHEET_BYTES))
        return _sheets(workbook.sheets(), file), workbook.had_hidden
    if form in _MENDERS:
        package = Package(body)
        # An encrypted OpenDocument file is a zip whose parts are no XML.
        if package.tree("META-INF/manifest.xml").find(".//{*}encryption-data") is None:
            had_hidden = _MENDERS[form](package)
            body = package.packed()
    elif form == "rtf":
        body, had_hidden = mend_rtf(body)
    elif form == "xlsx":
        enforce(len(body), MAX_XLS_BYTES, "bytes in the old .xls format")
    document = anydoc.to_document(body)
    if form in ("xlsx", "ods"):
        return _sheets(sheets_of(document), file), had_hidden
    return document_html(document), had_hidden
