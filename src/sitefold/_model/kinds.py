"""The kinds of document that sitefold reads, with their media types, suffixes and readers."""

import re
from typing import NamedTuple


class Kind(NamedTuple):
    label: str
    media_types: tuple[str, ...]
    """The first is the one that a local file gets."""
    suffixes: tuple[str, ...]
    reader: str
    """In `_extract.kinds`, a function from a Snapshot and ExtractOptions to a Document."""


_OOXML = "application/vnd.openxmlformats-officedocument"
_ODF = "application/vnd.oasis.opendocument"
_OFFICE = "office.reader:read_office"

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
    "pdf": Kind("PDF", ("application/pdf", "application/x-pdf"), (".pdf",), "pdf.reader:read_pdf"),
    "rst": Kind(
        "reStructuredText", ("text/x-rst", "text/prs.fallenstein.rst"), (".rst",), "rst:read_rst"
    ),
    "notebook": Kind(
        "notebooks", ("application/x-ipynb+json",), (".ipynb",), "notebook:read_notebook"
    ),
    "openapi": Kind(
        "OpenAPI",
        (
            *("application/yaml", "application/x-yaml", "text/yaml", "text/x-yaml"),
            *("application/json", "application/vnd.oai.openapi"),
            "application/vnd.oai.openapi+json",
            *("application/openapi+json", "application/openapi+yaml"),
        ),
        (".json", ".yaml", ".yml"),
        "openapi.pages:read_openapi",
    ),
    "word": Kind(
        "Word",
        (
            f"{_OOXML}.wordprocessingml.document",
            "application/msword",
            f"{_ODF}.text",
            "application/rtf",
            "application/vnd.ms-word.document.macroenabled.12",
        ),
        (".docx", ".doc", ".odt", ".rtf", ".docm"),
        _OFFICE,
    ),
    "excel": Kind(
        "Excel",
        (
            f"{_OOXML}.spreadsheetml.sheet",
            "application/vnd.ms-excel",
            f"{_ODF}.spreadsheet",
            "application/vnd.ms-excel.sheet.macroenabled.12",
        ),
        (".xlsx", ".xls", ".ods", ".xlsm"),
        _OFFICE,
    ),
    "powerpoint": Kind(
        "PowerPoint",
        (
            f"{_OOXML}.presentationml.presentation",
            "application/vnd.ms-powerpoint",
            f"{_ODF}.presentation",
            "application/vnd.ms-powerpoint.presentation.macroenabled.12",
        ),
        (".pptx", ".ppt", ".odp", ".pptm"),
        _OFFICE,
    ),
    "epub": Kind("EPUB", ("application/epub+zip",), (".epub",), _OFFICE),
    "csv": Kind(
        "CSV",
        ("text/csv", "application/csv", "text/tab-separated-values"),
        (".csv", ".tsv"),
        _OFFICE,
    ),
}
BY_MEDIA_TYPE = {media: name for name, kind in KINDS.items() for media in kind.media_types}
UNLABELLED = ("", "application/octet-stream", "binary/octet-stream")
"""The media types that a server sends when it does not know a file's extension."""

_BY_SUFFIX = {suffix: name for name, kind in KINDS.items() for suffix in kind.suffixes}
_DOWNLOAD = re.compile(
    r"[^?#]*\.(?:png|jpe?g|gif|webp|avif|svgz?|ico|bmp|tiff?|css|mjs|map|wasm|woff2?|[ot]tf|eot"
    r"|mp[34]|m4[av]|og[gv]|wav|flac|webm|mov|avi|mkv|zip|tar|t?gz|bz2|xz|zst|7z|rar|jar|whl"
    r"|exe|msi|dmg|deb|rpm|apk|iso|rss|atom)(?:\?|$)",
    re.IGNORECASE,
)


def names_a_download(url: str) -> bool:
    """Whether it ends like an image, archive or other asset. /wiki/File:Map.png is still a page."""
    return _DOWNLOAD.match(url) is not None


def kind_named(name: str) -> str | None:
    """The kind that a file's name or a URL's path stands for."""
    _, dot, suffix = name.rpartition(".")
    return _BY_SUFFIX.get(dot + suffix.lower())
