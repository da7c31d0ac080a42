"""The checksum near the top of each file that --in-place writes into a site's folder.

It shows, without a manifest, that sitefold wrote the file and that nobody has edited it since.
Its last digits are a hash of the file's name, which tells a copy from the original.
"""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from sitefold._model.mirror_files import FULL_TEXT_FILE, INDEX_FILE

_BLANK = "sitefold " + "0" * 16
FRONT_MATTER_LINE = f'generator: "{_BLANK}"'
COMMENT = f"<!-- {_BLANK} -->"

_SIGNATURE = re.compile(rb'^(?:generator: "|<!-- |\{"generator":")sitefold ([0-9a-f]{16})', re.M)
_TWIN = re.compile(rb'---\r?\nllms_txt: ".*\ngenerator: "sitefold ')
_DATE = re.compile(rb"^last_updated: .*", re.M)
_HEAD_BYTES = 256 << 10
_CONTENT_DIGITS = 12


def add_json_field(path: str) -> None:
    """Give the first record of a JSON Lines file a blank signature."""
    with open(path, "rb") as records, open(f"{path}-signed", "wb") as signed:
        signed.write(f'{{"generator":"{_BLANK}"'.encode() + (b"," if records.read(1) else b"}\n"))
        shutil.copyfileobj(records, signed)
    os.replace(f"{path}-signed", path)


def sign(path: str, name: str) -> str:
    """Fill in the blank signature of a file that will be called `name`, and return it."""
    with open(path, "r+b") as file:
        found = _SIGNATURE.search(file.read(_HEAD_BYTES))
        assert found is not None
        signature = _content_digits(file) + _name_digits(name)
        file.seek(found.start(1))
        file.write(signature.encode())
    return signature


def valid_signature(path: str) -> str | None:
    """None for a file that has no signature, or was edited, or cannot be read."""
    with suppress(OSError), open(path, "rb") as file:
        found = _SIGNATURE.search(file.read(_HEAD_BYTES))
        if found and found[1].decode().startswith(_content_digits(file)):
            return found[1].decode()
    return None


def is_signed_as(signature: str, name: str) -> bool:
    return signature.endswith(_name_digits(name))


def is_written_in_place(path: Path) -> bool:
    """Whether --in-place wrote this twin or llms file, even if it was edited since."""
    if path.suffix == ".md" or path.name in (INDEX_FILE, FULL_TEXT_FILE):
        with suppress(OSError), path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            return bool(_TWIN.match(head) if path.suffix == ".md" else _SIGNATURE.search(head))
    return False


def _content_digits(file: BinaryIO) -> str:
    """Neither git's line endings nor a twin's date count: a build without state has new dates."""
    file.seek(0)
    digest = hashlib.sha256()
    skipped = [_SIGNATURE, _DATE] if _TWIN.match(file.read(_HEAD_BYTES)) else [_SIGNATURE]
    file.seek(0)
    for line in file:
        if skipped and (found := skipped[0].match(line)):
            line = line[found.end() :]
            del skipped[0]
        digest.update(line.replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:_CONTENT_DIGITS]


def _name_digits(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:4]
