"""Local files, as the Snapshots that a server would have sent."""

import mimetypes
import os
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from typing import BinaryIO

from sitefold._model.kinds import KINDS, kind_named
from sitefold._model.snapshot import Snapshot, has_markdown_name

_CHUNK_BYTES = 1 << 20


def read_file(file: BufferedIOBase | BinaryIO, name: str, url: str, max_bytes: int) -> Snapshot:
    """Reading stops soon after `max_bytes`: a longer body is a file that is too large."""
    chunks: list[bytes] = []
    while len(chunks) * _CHUNK_BYTES <= max_bytes and (chunk := file.read(_CHUNK_BYTES)):
        chunks.append(chunk)
    body = b"".join(chunks)
    return Snapshot(url=url, body=body, content_type=_content_type(name, body))


def kind_of_file(name: str) -> str | None:
    """Quarto and R Markdown count only on disk. On a site they are the sources of its pages."""
    return "markdown" if name.lower().endswith((".qmd", ".rmd")) else kind_named(name)


def _content_type(name: str, body: bytes) -> str:
    if body.startswith(b"%PDF-"):
        return "application/pdf"
    if has_markdown_name(name) or kind_of_file(name) == "markdown":
        # Without a charset, a <meta> that the text only quotes would decide it.
        return f"text/{'mdx' if name.lower().endswith('.mdx') else 'markdown'}; charset=utf-8"
    guessed, compression = mimetypes.guess_type(name)
    if kind := kind_named(name):
        guessed = guessed if guessed in KINDS[kind].media_types else KINDS[kind].media_types[0]
    return f"application/{compression}" if compression else guessed or ""


def walk(
    folder: str, enters: Callable[[str], bool] = bool, relative: str = ""
) -> Iterator[tuple[str, os.DirEntry[str] | OSError]]:
    """Each file's path below `folder`, in an order that does not depend on the file system.

    Hidden names are passed over, and links to folders are not followed. A folder that cannot be
    listed comes with its error.
    """
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield relative, error
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if not entry.is_dir(follow_symlinks=False):
            yield relative + entry.name, entry
        elif enters(entry.path):
            yield from walk(entry.path, enters, f"{relative}{entry.name}/")
