"""Saves a page under a name made from its title, without overwriting another page's file."""

import re
import unicodedata
from itertools import count
from pathlib import Path

from sitefold._model.document import Document
from sitefold._model.files import is_device_name, write_whole
from sitefold._model.retrieval import cited

_LONGEST_STEM_BYTES = 100


def file_name(document: Document, name: str | None = None) -> str:
    """`name` or else the title, as a plain file name that every system allows."""
    wanted = re.sub(r"(?i)\.md$", "", (name or "").strip())
    address = (document.url or "").partition("//")[2]
    stem = _slug(wanted) or _slug(document.title) or _slug(address) or "page"
    return f"{stem}-page.md" if is_device_name(stem) else f"{stem}.md"


def save_page(
    document: Document, folder: Path, *, name: str | None = None, html: bytes | None = None
) -> Path:
    """Write the Markdown, and `html` beside it. A name that is taken gets a number.

    The file ends with the page's URL, so that a later save of that page can overwrite it.
    """
    content = (
        cited(document.markdown, document.url) if document.url else document.markdown
    ).encode()
    signature = cited("", document.url).encode() if document.url else None
    folder.mkdir(parents=True, exist_ok=True)
    stem = file_name(document, name).removesuffix(".md")
    paths = (folder / (f"{stem}-{n}.md" if n > 1 else f"{stem}.md") for n in count(1))
    path = next(path for path in paths if _claim(path, content, signature, html))
    if html is not None:
        write_whole(path.with_suffix(".html"), html)
    return path


def _claim(path: Path, content: bytes, signature: bytes | None, html: bytes | None) -> bool:
    """Write the content, if the name is free or already this page's."""
    sibling = path.with_suffix(".html")
    if path.is_symlink() or (html is not None and sibling.is_symlink()):
        return False
    if html is not None and sibling.exists() and not path.exists():
        return False
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        old = path.read_bytes() if path.is_file() else b""
        if old != content and not (signature and old.endswith(signature)):
            return False
        write_whole(path, content)
        return True
    try:
        write_whole(path, content)
    except OSError:
        # The empty file would make a retry choose another name.
        path.unlink()
        raise
    return True


def _slug(text: str) -> str:
    kept = "".join(
        character if unicodedata.category(character)[0] in "LMN" or character in "_.-" else " "
        for character in unicodedata.normalize("NFC", text[:1000])
    )
    slug = "-".join(filter(None, (word.strip(".-") for word in kept.split())))
    return slug.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").rstrip(".-")
