"""What the user named: web addresses, a folder, a file or standard input."""

import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from os import fspath
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from sitefold._model.errors import ExtractionError, UsageError
from sitefold._model.files import StrPath, explained_if_unreadable
from sitefold._model.kinds import kind_named
from sitefold._model.reasons import Reason
from sitefold._model.settings import Settings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import typed_url, with_scheme, without_login
from sitefold._sources.files import read_file
from sitefold._sources.folder import Folder

_STANDARD_INPUT = "-"
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")
_FILE_URL = "file:///"
_HOST = re.compile(
    r"(?:[^/@\s]*@)?(?:localhost|\[[0-9a-f:.]+\]|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:\d))"
    r"(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sources:
    typed: tuple[str, ...]
    """Start URLs with any credentials that were typed in them."""
    folder: Folder | None = None

    @property
    def starts(self) -> list[str]:
        return [typed_url(url) for url in self.typed]


def _is_address(source: str) -> bool:
    return "://" in source or bool(_HOST.match(source.strip()) and not Path(source[:255]).is_file())


def is_local(source: str) -> bool:
    """Whether the one page to read is a file. A bare "notes.md" is, although .md is a domain."""
    is_file_name = "/" not in source and kind_named(source) is not None
    is_path = is_file_name or (bool(source.strip()) and not _is_address(source))
    return is_path or source.startswith(_FILE_URL)


def local_path(source: str) -> Path:
    """A browser's address bar gives a saved page as a file: URL."""
    return Path(_file_url_path(source) if source.startswith(_FILE_URL) else source)


def _file_url_path(url: str) -> str:
    path = unquote(urlsplit(url).path)
    # In file:///C:/docs the slash before the drive is no part of the path.
    return re.sub(r"^/([A-Za-z])[:|](?=/|$)", r"\1:", path) if sys.platform == "win32" else path


def read_local(source: str, url: str | None, max_bytes: int) -> Snapshot:
    """`url` is where the file is served, which its relative links resolve against."""
    path = local_path(source)
    if source != _STANDARD_INPUT and path.is_dir():
        raise UsageError(f"{source} is a folder. `sitefold build` and `sitefold convert` take one.")
    with (
        explained_if_unreadable(source, "Give a file, a URL or -."),
        nullcontext(sys.stdin.buffer) if source == _STANDARD_INPUT else path.open("rb") as file,
    ):
        page = read_file(file, source, url or "", max_bytes)
    if len(page.body) > max_bytes:
        message = (
            f"{source} is larger than {max_bytes:,} bytes. crawl.max_body_bytes sets the limit."
        )
        raise ExtractionError(message, Reason.TOO_LARGE)
    if b"\0" in page.body[:1024] and not page.body.startswith(_UTF_16) and page.kind != "pdf":
        return replace(page, content_type=page.content_type if not page.kind else "binary data")
    return page if page.kind else replace(page, content_type="text/html")


def read_sources(named: Sequence[StrPath], settings: Settings) -> Sources:
    names = [fspath(source) for source in named]
    if folders := [name for name in names if "://" not in name and Path(name).is_dir()]:
        if len(names) > 1:
            raise UsageError(f"The folder {folders[0]} must be the only source of its build.")
        return _folder_source(Path(folders[0]), settings)
    for name in names:
        if "://" not in name and not _is_address(without_login(name)):
            raise UsageError(
                f"{without_login(name)} is neither a folder nor a URL. "
                "Name a site or a folder of HTML."
            )
    urls = [with_scheme(name) for name in names or filter(None, [settings.source.base_url])]
    for seed in settings.source.seeds:
        urls.append(urljoin(urls[0], seed) if urls else with_scheme(seed))
    if not urls:
        raise UsageError(
            "Name a site to build, as in: sitefold build https://docs.example.com/ "
            "(or run sitefold init)."
        )
    return Sources(tuple(urls))


def _folder_source(root: Path, settings: Settings) -> Sources:
    if not settings.source.base_url:
        raise UsageError(
            f"Say where {root} is served, so that its pages can be cited: "
            "--source-url https://docs.example.com/"
        )
    output = Path(settings.output.dir)
    if root.resolve().is_relative_to(output.resolve()):
        raise UsageError(f"The output {output} holds the source {root}. Choose another --output.")
    folder = Folder(
        root,
        typed_url(settings.source.base_url),
        ignored=(output, Path(settings.output.state_dir)),
        max_bytes=settings.crawl.max_body_bytes,
    )
    return Sources((folder.url,), folder)
