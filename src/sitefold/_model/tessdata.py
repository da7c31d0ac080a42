"""Tesseract's language data, where the system has it. sitefold never downloads it."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

_USUAL_FOLDERS = (
    f"{sys.prefix}/share/tessdata",
    "/usr/share/tesseract-ocr/5/tessdata",
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
    "C:/Program Files/Tesseract-OCR/tessdata",
)
_NOT_LANGUAGES = {"osd", "equ", "snum"}
# Each language slows OCR down, and some packages install them all.
_MOST_LANGUAGES = 4


class Tessdata(NamedTuple):
    folder: Path
    languages: str
    """As Tesseract takes them: "eng+deu"."""


def find_tessdata() -> Tessdata | None:
    named = os.environ.get("TESSDATA_PREFIX")
    for folder in map(Path, [named] if named else _USUAL_FOLDERS):
        found = {file.stem for file in folder.glob("*.traineddata")} - _NOT_LANGUAGES
        languages = sorted(found, key=lambda language: (language != "eng", language))
        if languages:
            chosen = languages if len(languages) <= _MOST_LANGUAGES else languages[:1]
            return Tessdata(folder, "+".join(chosen))
    return None


def ocr_languages() -> str:
    """Part of the cache key of Documents, so that scans are read once the data is installed."""
    data = find_tessdata()
    return data.languages if data else ""
