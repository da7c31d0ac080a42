"""A file, or standard input, as the Snapshot that a server would have sent."""

import mimetypes
import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

from sitefold._model.errors import ExtractionError, UsageError
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot, has_markdown_name, may_be_document

STANDARD_INPUT = "-"

_FILE_URL = "file:///"
_HOST = re.compile(
    r"(?:[^/@\s]*@)?(?:localhost|\[[0-9a-f:.]+\]|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:\d))(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(r"[^/]*\.(?:x?html?|md|markdown|txt|pdf)", re.IGNORECASE)


def is_local(source: str) -> bool:
    """Whether a command's argument means a file and not a web address."""
    if source.startswith(_FILE_URL):
        return True
    if "://" in source or not source.strip():
        return False
    is_address = _HOST.match(source.strip()) and not _FILE_NAME.fullmatch(source)
    return not is_address or Path(source[:255]).is_file()


def local_path(source: str) -> Path:
    """A browser's address bar gives a saved page as a file: URL."""
    return Path(unquote(urlsplit(source).path) if source.startswith(_FILE_URL) else source)


def read_local(source: str, url: str | None, max_bytes: int) -> Snapshot:
    """`url` is where the file is served, which its relative links resolve against."""
    body = _read(source, max_bytes + 1)
    if len(body) > max_bytes:
        message = (
            f"{source} is larger than {max_bytes:,} bytes. crawl.max_body_bytes sets the limit."
        )
        raise ExtractionError(message, Reason.TOO_LARGE)
    return Snapshot(url=url or "", body=body, content_type=_content_type(source, body))


def _read(source: str, most: int) -> bytes:
    if source == STANDARD_INPUT:
        return sys.stdin.buffer.read(most)
    if local_path(source).is_dir():
        raise UsageError(f"{source} is a folder. `sitefold build` and `sitefold convert` take one.")
    try:
        with local_path(source).open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise UsageError(
            f"Cannot read {source}: {error.strerror}. Give a file, a URL or -."
        ) from error


def _content_type(name: str, body: bytes) -> str:
    if body.startswith(b"%PDF-"):
        return "application/pdf"
    if has_markdown_name(name):
        return "text/markdown"
    guessed, compression = mimetypes.guess_type(name)
    is_binary = b"\0" in body[:1024] and not body.startswith((b"\xff\xfe", b"\xfe\xff"))
    if is_binary and guessed != "application/pdf":
        return f"application/{compression}" if compression else "binary data"
    return guessed if guessed and may_be_document(guessed) else "text/html"
