"""What every file of a mirror knows about the mirror as a whole."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import quote

from sitefold._model.errors import UsageError
from sitefold._model.settings import DeploySettings, Settings
from sitefold._model.text import one_line
from sitefold._model.urls import FOLDER_URL, typed_url
from sitefold._model.work import Notify

STYLE_PATH = "mirror.css"
LOGO_PATH = "logo.svg"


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
    )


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
