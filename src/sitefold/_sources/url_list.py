"""A file that lists start URLs, one a line."""

import re
from pathlib import Path

from sitefold._model.errors import UsageError
from sitefold._model.files import explained_if_unreadable
from sitefold._model.snapshot import decoded
from sitefold._model.urls import normalise_url, with_scheme

_COMMENT = re.compile(r"(?:^|\s)#.*")
_URL = re.compile(r"https?://\S+", re.IGNORECASE)
# Without a scheme it takes a dot or a port, so that a heading such as "url" is no host.
_ADDRESS = re.compile(rf"{_URL.pattern}|[\w-]+(?:\.[\w-]+)*(?:\.[\w-]+|:\d+)(?:[:/?]\S*)?", re.I)


def read_url_list(path: Path) -> list[str]:
    urls = []
    for number, entry in _entries(path):
        if not (_ADDRESS.fullmatch(entry) and normalise_url(with_scheme(entry))):
            raise UsageError(
                f"Line {number} of {path} is not one web address. "
                "Write one URL a line, and start any other line with #."
            )
        urls.append(with_scheme(entry))
    if not urls:
        raise UsageError(f"{path} lists no URL. Write one a line.")
    return list(dict.fromkeys(urls))


def is_url_list(path: Path) -> bool:
    entries = _entries(path) if path.suffix.lower() == ".txt" and path.is_file() else []
    return bool(entries) and all(_URL.fullmatch(entry) for _, entry in entries)


def _entries(path: Path) -> list[tuple[int, str]]:
    with explained_if_unreadable(str(path), "Give a file with one URL a line."):
        lines = decoded(path.read_bytes(), "text/plain").splitlines()
    entries = (_COMMENT.sub("", line).strip().strip('"') for line in lines)
    return [(number, entry) for number, entry in enumerate(entries, 1) if entry]
