"""The kinds of document that sitefold reads: how each is labelled and named, and what reads it."""

from typing import NamedTuple


class Kind(NamedTuple):
    label: str
    media_types: tuple[str, ...]
    """The first is the one that a local file gets."""
    suffixes: tuple[str, ...]
    reader: str
    """In `_extract.kinds`, a function from a Snapshot and ExtractOptions to a Document."""


KINDS = {
    "html": Kind(
        "HTML",
        ("text/html", "application/xhtml+xml"),
        (".html", ".htm", ".xhtml"),
        "html:read_html",
    ),
    "markdown": Kind(
        "Markdown",
        ("text/markdown", "text/x-markdown", "text/mdx"),
        (".md", ".mdx", ".markdown"),
        "markdown:read_markdown",
    ),
    "text": Kind("plain text", ("text/plain",), (".txt",), "markdown:read_text"),
    "pdf": Kind("PDF", ("application/pdf", "application/x-pdf"), (".pdf",), "pdf:read_pdf"),
}
BY_MEDIA_TYPE = {media: name for name, kind in KINDS.items() for media in kind.media_types}
UNLABELLED = ("", "application/octet-stream", "binary/octet-stream")
"""What a server says when it does not know a file's extension."""

_BY_SUFFIX = {suffix: name for name, kind in KINDS.items() for suffix in kind.suffixes}


def kind_named(name: str) -> str | None:
    """The kind that a file's name or a URL's path stands for."""
    _, dot, suffix = name.rpartition(".")
    return _BY_SUFFIX.get(dot + suffix.lower())
