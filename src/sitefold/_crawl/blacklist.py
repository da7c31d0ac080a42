"""A user's file of URLs and paths that are never requested."""

import re
from collections.abc import Iterator
from pathlib import Path

from sitefold._model.errors import UsageError
from sitefold._model.files import explained_if_unreadable
from sitefold._model.urls import normalise_url, site_of, target_of, with_scheme


class Blacklist:
    """Scheme, "www." and a trailing slash make no difference. With no file it is empty."""

    def __init__(self, file: str) -> None:
        self._keys = frozenset(_read_keys(file) if file else ())

    def __contains__(self, url: str) -> bool:
        return bool(self._keys) and not self._keys.isdisjoint(_keys_of(url))


def _read_keys(file: str) -> Iterator[str]:
    with explained_if_unreadable(f"the blacklist {file}"):
        lines = Path(file).read_text(encoding="utf-8-sig").splitlines()
    for number, line in enumerate(lines, 1):
        entry = re.sub(r"(?:^|\s)#.*", "", line).strip().strip('"')
        if not entry:
            continue
        is_path = entry.startswith("/")
        url = normalise_url(f"http://host{entry}" if is_path else with_scheme(entry))
        if url is None or re.search(r"[\s,;]https?://", entry):
            raise UsageError(f"{file}, line {number}: {entry!r} is not one URL. Put one on a line.")
        url_key, path_key = _keys_of(url)
        yield path_key if is_path else url_key


def _keys_of(url: str) -> tuple[str, str]:
    path = target_of(url).rstrip("/")
    return site_of(url) + path, path
