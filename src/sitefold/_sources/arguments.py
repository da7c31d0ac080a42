"""What the user named: web addresses, a folder, a file or standard input."""

import re
import sys
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from os import fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from urllib.parse import unquote, urljoin, urlsplit

from sitefold._model.errors import ExtractionError, UsageError
from sitefold._model.files import StrPath, explained_if_unreadable
from sitefold._model.kinds import kind_named
from sitefold._model.reasons import Reason
from sitefold._model.settings import Settings
from sitefold._model.snapshot import Snapshot
from sitefold._model.url_secrets import cited_starts
from sitefold._model.urls import FOLDER_URL, typed_url, with_scheme, without_login
from sitefold._model.work import Notify
from sitefold._sources.files import read_file
from sitefold._sources.git import GIT_PREFIX, Checkout, Repository
from sitefold._sources.url_list import is_url_list

if TYPE_CHECKING:
    from sitefold._sources.folder import Folder

_STANDARD_INPUT = "-"
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")
_FILE_URL = "file:///"
_TEXT_KINDS = ("html", "markdown", "text", "rst", "csv")
_PAGE_SUFFIX = re.compile(r"\.(?:\d+|php\d?|aspx?|jsp|cfm|cgi|[ps]html)", re.I)
_HOST = re.compile(
    r"(?:[^/@\s]*@)?(?:localhost|\[[0-9a-f:.]+\]|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:\d))"
    r"(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sources:
    typed: tuple[str, ...]
    """Start URLs with any credentials that were typed in them."""
    folder: "Folder | None" = None
    close: Callable[[], object] = lambda: None
    took_a_login: bool = False
    """Whether git needed one for the checkout."""

    @property
    def starts(self) -> list[str]:
        return list(cited_starts(map(typed_url, self.typed)).values())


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
        message = f"{source} is larger than {max_bytes:,} bytes. max_body_bytes sets the limit."
        raise ExtractionError(message, Reason.TOO_LARGE)
    return replace(
        page, content_type=_type_of_local(page, "" if source == _STANDARD_INPUT else path.suffix)
    )


def _type_of_local(file: Snapshot, suffix: str) -> str:
    """A file without a suffix, or named like "index.php", is taken for a saved page."""
    is_binary = b"\0" in file.body[:1024] and not file.body.startswith(_UTF_16)
    if file.kind and not (is_binary and file.kind in _TEXT_KINDS):
        return file.content_type
    if is_binary:
        return (not file.kind and file.content_type) or "binary data"
    if file.starts_as_html() or not suffix or _PAGE_SUFFIX.fullmatch(suffix):
        return "text/html"
    return file.content_type or f"a {suffix} file"


def read_sources(named: Sequence[StrPath], settings: Settings, notify: Notify) -> Sources:
    typed = (fspath(source) for source in named)
    names = [_file_url_path(name) if name.startswith(_FILE_URL) else name for name in typed]
    local = next((name for name in names if name.startswith(GIT_PREFIX) or is_on_disk(name)), None)
    if local is None:
        return Sources(_start_urls(names, settings))
    if len(names) > 1:
        raise UsageError(f"{without_login(local)} must be the only source of its build.")
    if local.startswith(GIT_PREFIX):
        return _git_source(Repository.named(local), settings, notify)
    if is_url_list(Path(local)):
        raise UsageError(f"{local} is a list of URLs. Name it with --urls.")
    return _folder_source(Path(local), settings, notify)


def _start_urls(names: list[str], settings: Settings) -> tuple[str, ...]:
    for name in names:
        if "://" not in name and not _is_address(without_login(name)):
            raise UsageError(
                f"{without_login(name)} is neither a folder nor a URL. "
                "Name a site, a folder or git+URL."
            )
    urls = [with_scheme(name) for name in names or filter(None, [settings.source.base_url])]
    for seed in settings.source.seeds:
        urls.append(urljoin(urls[0], seed) if urls else with_scheme(seed))
    if not urls:
        raise UsageError(
            "Name a site to build, as in: sitefold build https://docs.example.com/ "
            "(or run sitefold init)."
        )
    return tuple(urls)


def is_on_disk(name: str) -> bool:
    return "://" not in name and (
        Path(name).is_dir() or bool(kind_named(name) and Path(name).is_file())
    )


def _git_source(repository: Repository, settings: Settings, notify: Notify) -> Sources:
    with ExitStack() as stack:
        root = Path(stack.enter_context(TemporaryDirectory(prefix="sitefold-"))).resolve()
        checkout = repository.check_out(root, settings.crawl.proxy)
        sources = _folder_source(root / repository.subdirectory, settings, notify, checkout)
        # The checkout lasts as long as the folder, and no longer than the process.
        close = weakref.finalize(sources.folder, stack.pop_all().close)
        return replace(sources, close=close, took_a_login=checkout.took_a_login)


def _folder_source(
    root: Path, settings: Settings, notify: Notify, checkout: Checkout | None = None
) -> Sources:
    from sitefold._sources.folder import Folder

    outputs = [] if settings.output.in_place else [Path(settings.output.dir)]
    if outputs and root.resolve().is_relative_to(outputs[0].resolve()):
        raise UsageError(
            f"The output {outputs[0]} holds the source {root}. Choose another --output, "
            "or add --in-place to publish in the site's own folder."
        )
    folder = Folder(
        root,
        typed_url(settings.source.base_url or FOLDER_URL),
        ignored=(*outputs, Path(settings.output.state_dir)),
        settings=settings.crawl,
        notify=notify,
        checkout=checkout,
    )
    return Sources((folder.url,), folder)
