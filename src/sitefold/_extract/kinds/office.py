"""Word, Excel, PowerPoint, their OpenDocument kin, EPUB and CSV, all through anydoc."""

import re
from dataclasses import replace

from sitefold._extract.kinds import require_reader
from sitefold._extract.kinds.markdown import markdown_document
from sitefold._extract.limits import MAX_TABLE_CELLS, copy_allowance, enforce
from sitefold._model.document import Document, ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.kinds import KINDS
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot

# About how many times smaller a file is for being zipped.
_PACKING = 10
_BLANK_ROW = re.compile(r"^[ \t,;]*+\r?\n", re.MULTILINE)
# A table with no header has a blank row above its rule, which must stay.
_BLANK_TABLE_ROW = re.compile(r"^\|(?: +\|)++\n(?!\| ---)", re.MULTILINE)


def read_office(file: Snapshot, options: ExtractOptions) -> Document:
    name, label = file.url or "The input", KINDS[file.kind or ""].label
    require_reader("documents", "anydoc", f"Reading {label} files", file.url)
    import anydoc

    # Windows labels CSV as Excel, so the bytes decide.
    is_text = file.kind in ("csv", "excel") and anydoc.format_from_bytes(file.body) is None
    try:
        if is_text and "\0" not in (text := file.text()):
            markdown = anydoc.to_markdown_bytes(_BLANK_ROW.sub("", text).encode(), "csv")
        else:
            markdown = anydoc.to_markdown_bytes(file.body)
    except anydoc.EncryptedError as error:
        message = f"{name} is encrypted. Save a copy without the password, and read that."
        raise ExtractionError(message, Reason.ACCESS_DENIED, file.url) from error
    except anydoc.ResourceLimitError as error:
        message = f"{name} unpacks to too much ({error}). Split it into several files."
        raise ExtractionError(message, Reason.TOO_LARGE, file.url) from error
    except anydoc.ConvertError as error:
        message = f"{name} cannot be read as {label} ({error}). Check that the file is whole."
        raise ExtractionError(message, Reason.EXTRACTION_FAILED, file.url) from error
    # A workbook holds each text once, however many cells show it.
    enforce(len(markdown), copy_allowance(_PACKING * len(file.body)), "characters once unpacked")
    if file.kind == "excel":
        markdown = _BLANK_TABLE_ROW.sub("", markdown)
    enforce(markdown.count(" | "), MAX_TABLE_CELLS, "cells in its tables")
    return replace(markdown_document(markdown, file.url or None, options), extractor="anydoc")
