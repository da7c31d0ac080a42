"""The facts about a whole mirror that its files need, and links between those files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import quote

from sitefold._model.errors import UsageError
from sitefold._model.mirror_files import FULL_TEXT_FILE, INDEX_FILE
from sitefold._model.navigation import LANGUAGES
from sitefold._model.settings import DeploySettings, Settings
from sitefold._model.text import one_line
from sitefold._model.urls import FOLDER_URL, target_of, typed_url
from sitefold._model.work import Notify

LOGO_PATH = "logo.svg"
SPARE_FOLDER = "_markdown/"
"""With --in-place, for twins that cannot go beside their pages."""
CONTENTS_FOLDER = "_contents"
SEARCH_PATH = f"{CONTENTS_FOLDER}/search.json"
"""`serve` answers it with hits. As a file, it tells the contents page that there is no search."""
# Past this many pages, one contents page and one index for its filter would be slow to load.
LARGE_MIRROR = 5000

_LANGUAGE_IN_PATH = re.compile(r"/([a-z]{2})(?:[-_]\w\w)?(?=/)|\.([a-z]{2})(?:-\w+)?\.html$")


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteInfo:
    name: str
    source_url: str
    """Empty for a folder that is served nowhere."""
    base_url: str = ""
    """Where the mirror is served, ending in "/". Empty if unknown: links are then relative."""
    brand: str = ""
    logo: str = ""
    """An SVG document without active content, or empty for the wordmark."""
    audiences: tuple[str, ...] = ()
    deploy: DeploySettings = field(default_factory=DeploySettings)
    usage_lines: tuple[str, ...] = ()
    """The source's Content-Signal and Content-Usage lines, to repeat in robots.txt."""
    contents_path: str = "index.html"
    index_twin: str = "index.md"
    language: str = ""
    """Of the contents page, and of pages that name none."""
    is_large: bool = False
    in_place: bool = False
    """The files go into the site's own folder, and are signed."""
    has_corpus: bool = True
    index_folder: str = ""
    """Where llms.txt and llms-full.txt are for the language or version at hand."""

    @property
    def root_path(self) -> str:
        """The mirror's folder on its host, as far as it is known."""
        return target_of(self.base_url) if self.base_url else "/"

    @property
    def index(self) -> str:
        return self.index_folder + INDEX_FILE

    @property
    def full_text(self) -> str:
        return self.index_folder + FULL_TEXT_FILE

    def href(self, path: str, start: str = "") -> str:
        """The link to a file of the mirror: absolute if it can be, else from the file `start`."""
        return (
            self.base_url + _from_folder(path, "") if self.base_url else relative_href(path, start)
        )


def site_info(
    settings: Settings,
    *,
    title: str,
    source_url: str,
    usage_lines: Iterable[str],
    contents_path: str,
    language: str,
    pages: int,
    notify: Notify,
) -> SiteInfo:
    """`title` is the name that the site gives itself, which the settings may overrule."""
    mirror = settings.cache
    name = one_line(mirror.site_name) or one_line(title)
    logo = ""
    if mirror.logo:
        from sitefold._publish.logo import load_logo

        logo = load_logo(mirror.logo, notify)
    return SiteInfo(
        name=name,
        source_url="" if source_url.startswith(FOLDER_URL) else source_url,
        base_url=mirror_base_url(mirror.base_url),
        brand=one_line(mirror.brand) or name,
        logo=logo,
        audiences=mirror.audiences,
        deploy=settings.deploy,
        usage_lines=tuple(map(one_line, usage_lines)),
        contents_path=contents_path,
        index_twin=settings.output.index_twin,
        language=language or _language_in(source_url),
        is_large=pages > LARGE_MIRROR,
        in_place=settings.output.in_place,
        has_corpus=settings.output.corpus or not settings.output.in_place,
    )


def _language_in(url: str) -> str:
    """The language that a URL names, as in /ja/ or index.ja.html."""
    codes = (found[1] or found[2] for found in _LANGUAGE_IN_PATH.finditer(target_of(url)))
    return next((code for code in codes if code in LANGUAGES.values()), "")


def mirror_base_url(typed: str) -> str:
    """A typed base URL as the prefix of every file's URL."""
    if not typed.strip():
        return ""
    url = typed_url(typed)
    if "?" in url:
        raise UsageError(f"the base URL {url} has a query: give only the mirror's folder")
    return url.rstrip("/") + "/"


def url_path(path: str) -> str:
    """A file's path as part of a URL. It needs no escaping in Markdown, HTML or a header."""
    return quote(path, safe="/@+=,")


def relative_href(path: str, start: str) -> str:
    """The link to the file `path` from the file `start`."""
    return _from_folder(path, start[: start.rfind("/") + 1])


@lru_cache(maxsize=1 << 14)
def _from_folder(path: str, folder: str) -> str:
    climb = ""
    while not path.startswith(folder):
        folder = folder[: folder.rfind("/", 0, -1) + 1]
        climb += "../"
    return climb + url_path(path[len(folder) :])
