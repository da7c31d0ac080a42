"""Source URLs to file names that are safe, and distinct, on every common file system."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from itertools import chain, count
from urllib.parse import unquote

from sitefold._model.files import is_device_name
from sitefold._model.ledger import Ledger
from sitefold._model.page import PagePaths
from sitefold._model.routes import route_as_path
from sitefold._model.urls import origin_of, site_of, target_of

MAX_NAME_BYTES = 100
MAX_FOLDER_BYTES = 140

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*\u2028\u2029\u202a-\u202e\u2066-\u2069]')
_PAGE_SUFFIX = re.compile(
    r"(?<=.)\.(?:[sxp]?html?|mdx?|markdown|rst|ipynb|php\d?|aspx?|jsp|cfm|cgi)$", re.I
)
# Apache runs "a.php.md" as PHP wherever a handler is set by extension.
_SCRIPT_DOT = re.compile(r"\.(?=(?:php\d?|phtml|phar|shtml|cgi)(?:\.|$))", re.I)
_FILE_LIKE = re.compile(r".*\.(?:html|md|txt)", re.I)


def assign_paths(
    urls: Iterable[str], *, home: str, index_twin: str, is_reserved: Callable[[str], bool]
) -> Ledger[PagePaths]:
    """The files for each URL. The result does not depend on the order of `urls`.

    `home` is the URL that the output folder stands for. Other sites than its own get a folder.
    """
    taken: Ledger[None] = Ledger()
    assigned: Ledger[PagePaths] = Ledger()
    for _, url in Ledger((_claim_order(url), url) for url in urls).by_key():
        folder, stem = _wanted(url, home, is_reserved)
        paths = _files(folder, stem, index_twin)
        while any(path_key(path) in taken or is_reserved(path.lower()) for path in paths):
            stem = f"{stem}-{_digest(url)}"
            paths = _files(folder, stem, index_twin)
        taken.update((path_key(path), None) for path in paths)
        assigned[url] = paths
    return assigned


def root_url(start: str, base_url: str) -> str:
    """The source's URL for the output folder: /notes/ if both it and the mirror are under that."""
    shared = origin_of(start) + (target_of(base_url) if base_url else "/")
    return shared if path_within(start, shared) is not None else f"{origin_of(start)}/"


def path_within(url: str, folder_url: str) -> str | None:
    """The rest of the URL after the folder's; None if it lies elsewhere."""
    target, folder = target_of(url), target_of(folder_url)
    is_inside = site_of(url) == site_of(folder_url) and f"{target}/".startswith(folder)
    return target[len(folder) :] if is_inside else None


def without_script_suffix(name: str) -> str:
    folder, slash, file = name.rpartition("/")
    return folder + slash + _SCRIPT_DOT.sub("_", file)


def contents_path(paths: Mapping[str, PagePaths]) -> str:
    """The first name for the contents page that no page has."""
    views = (path_key(page.view) for page in paths.values())
    taken = {view for view in views if view.startswith(("index.", "contents"))}
    names = chain(("index.html", "contents.html"), (f"contents-{n}.html" for n in count(2)))
    return next(name for name in names if name not in taken)


def path_key(path: str) -> str:
    """Equal for two paths that some file system treats as one, such as FAQ.md and faq.md."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFD", path).upper().casefold()


def _claim_order(url: str) -> str:
    """When URLs compete for a file name, the one that is most like the name comes first."""
    unlike = "?" in url, not url.endswith((".html", "/")), url != url.lower()
    return "{:d}{:d}{:d}".format(*unlike) + url


def _wanted(url: str, home: str, is_reserved: Callable[[str], bool]) -> tuple[str, str]:
    url = route_as_path(url)
    within = path_within(url, home)
    path, _, query = (target_of(url)[1:] if within is None else within).partition("?")
    *folders, name = (unquote(segment) for segment in path.split("/"))
    if site_of(url) != site_of(home):
        folders.insert(0, site_of(url))
    stem = _PAGE_SUFFIX.sub("", name) or "index"
    if query:
        stem += "-" + re.sub(r"[^\w.]+", "-", unquote(query)).strip("-")
    return _folder(folders, is_reserved), _safe(stem)


def _folder(segments: list[str], is_reserved: Callable[[str], bool]) -> str:
    # No folder may have a name that a file could need.
    names = [
        f"{name}_" if _FILE_LIKE.fullmatch(name) or is_reserved(name.lower()) else name
        for name in map(_safe, filter(None, segments))
    ]
    folder = "".join(f"{name}/" for name in names)
    return f"{names[0]}/{_digest(folder)}/" if len(folder.encode()) > MAX_FOLDER_BYTES else folder


def _files(folder: str, stem: str, index_twin: str) -> PagePaths:
    twin = index_twin if stem == "index" else f"{stem}.md"
    return PagePaths(f"{folder}{stem}.html", folder + twin)


def _safe(name: str) -> str:
    safe = _SCRIPT_DOT.sub("_", _FORBIDDEN.sub("_", unicodedata.normalize("NFC", name)))
    if safe.startswith((".", " ")) or is_device_name(safe):
        safe = f"_{safe}"
    if safe.endswith((".", " ")):
        safe = f"{safe}_"
    if len(encoded := safe.encode()) > MAX_NAME_BYTES:
        safe = f"{encoded[: MAX_NAME_BYTES - 9].decode(errors='ignore')}-{_digest(name)}"
    return safe


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
