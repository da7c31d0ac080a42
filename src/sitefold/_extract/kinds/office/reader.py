"""Word, Excel, PowerPoint, their OpenDocument kin, RTF, EPUB and CSV."""

import csv
import re
import struct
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
_NO_STAND_INS = (
    f"{WarningCode.UNREAD_PARTS}: some raised text or symbols read as ordinary text."
    " Save the file as .docx, .pptx or .xlsx."
)
_MENDERS = {
    "docx": mend_word,
    "pptx": mend_slides,
    **dict.fromkeys(("odt", "ods", "odp"), mend_open_document),
}
# What the standard library raises for a part that is missing, cut short or not as specified.
_MALFORMED = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError, ParseError, csv.Error),
    *(LookupError, ValueError, RuntimeError, OSError, struct.error),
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

    if file.body.startswith(_ZIP):
        Package(file.body, MAX_SHEET_BYTES)
    form = anydoc.format_from_bytes(file.body)
    if form == "epub":
        return read_epub(Package(file.body), file, options)
    read = _old_format_html if file.body.startswith(_COMPOUND_FILE) else _html
    try:
        html, warnings = read(file, form or "")
    except anydoc.EncryptedError as error:
        raise _encrypted(file) from error
    except anydoc.ResourceLimitError as error:
        message = f"{name} unpacks to too much ({error}). Split it into several files."
        raise ExtractionError(message, Reason.TOO_LARGE, file.url) from error
    except anydoc.ConvertError as error:
        raise ValueError(error) from error
    return converted_document(html, file, options, "anydoc", warnings)


def _encrypted(file: Snapshot) -> ExtractionError:
    message = f"{name_of(file)} is encrypted. Save a copy without the password, and read that."
    return ExtractionError(message, Reason.ACCESS_DENIED, file.url)


def _html(file: Snapshot, form: str) -> tuple[str, list[str]]:
    """The file as HTML, and its warnings."""
    import anydoc

    from sitefold._extract.kinds.office.html import document_html, sheets_of
    from sitefold._extract.kinds.office.workbook import Workbook

    body, had_hidden = file.body, False
    if form == "xlsx":
        workbook = Workbook(Package(body, MAX_SHEET_BYTES))
        return _sheets(workbook.sheets(), file), [_HIDDEN] * workbook.had_hidden
    if form in _MENDERS:
        package = Package(body)
        # An encrypted OpenDocument file is a zip whose parts are no XML.
        if package.tree("META-INF/manifest.xml").find(".//{*}encryption-data") is None:
            had_hidden = _MENDERS[form](package)
            body = package.packed()
    elif form == "rtf":
        body, had_hidden = mend_rtf(body)
    document = anydoc.to_document(body)
    html = _sheets(sheets_of(document, {}), file) if form == "ods" else document_html(document)
    return html, [_HIDDEN] * had_hidden


def _old_format_html(file: Snapshot, form: str) -> tuple[str, list[str]]:
    require_reader("documents", "olefile", "Reading .doc, .ppt and .xls files", file.url)
    import anydoc

    from sitefold._extract.kinds.office.html import document_html, sheets_of
    from sitefold._extract.kinds.office.old_slides import mend_old_slides
    from sitefold._extract.kinds.office.old_word import mend_old_word
    from sitefold._extract.kinds.office.old_workbook import mend_old_workbook

    if form == "xlsx":
        enforce(len(file.body), MAX_XLS_BYTES, "bytes in the old .xls format")
    mend = {"ppt": mend_old_slides, "xlsx": mend_old_workbook}.get(form, mend_old_word)
    if (mended := mend(file.body)).is_encrypted:
        raise _encrypted(file)
    document = anydoc.to_document(mended.packed())
    if form == "xlsx":
        html = _sheets(sheets_of(document, mended.marked), file)
    else:
        html = mended.restore(document_html(document))
    return html, [_HIDDEN] * mended.had_hidden + [_NO_STAND_INS] * mended.lacked_stand_ins
