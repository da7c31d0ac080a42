"""Links between mirrored pages stay inside the mirror: twin to twin, view to view."""

from functools import lru_cache
from typing import NamedTuple

from sitefold._model.page import Locate, PagePaths
from sitefold._model.routes import page_url, split_anchor
from sitefold._model.urls import cited_url
from sitefold._publish.site import SiteInfo, relative_href

# The pages of one site link to the same few thousand addresses again and again.
_normalise = lru_cache(maxsize=1 << 14)(page_url)


class _Hrefs(NamedTuple):
    view: str
    twin: str
    is_own: bool


class PageLinks:
    """Where the links of one page lead. A link to anything else is left as it is."""

    def __init__(self, paths: PagePaths, site: SiteInfo, locate: Locate) -> None:
        self._paths = paths
        self._site = site
        self._locate = locate
        self._found: dict[str, _Hrefs | None] = {}

    def in_twin(self, destination: str, is_image: bool) -> str:
        target, anchor = self._find(destination)
        return destination if is_image or target is None else target.twin + anchor

    def in_view(self, destination: str) -> str:
        """Always relative, so that views also work from disk and in a preview."""
        target, anchor = self._find(destination)
        if target is None:
            return destination
        return anchor if target.is_own and anchor[1:] else target.view + anchor

    def in_full_text(self, destination: str, is_image: bool) -> str | None:
        """None for a link whose target is in the same file."""
        is_ours = destination.startswith("#") or self._find(destination)[0]
        return None if is_ours and not is_image else destination

    def _find(self, destination: str) -> tuple[_Hrefs | None, str]:
        address, anchor = split_anchor(destination)
        if address not in self._found:
            url = _normalise(cited_url(address)) if address else None
            target = self._locate(url) if url else None
            self._found[address] = self._hrefs(target) if target else None
        return self._found[address], anchor

    def _hrefs(self, target: PagePaths) -> _Hrefs:
        own = self._paths
        view = relative_href(target.view, own.view)
        return _Hrefs(view, self._site.href(target.twin, own.twin), target == own)
