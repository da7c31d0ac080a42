"""Links between mirrored pages stay inside the mirror: twin to twin, view to view."""

from functools import lru_cache

from sitefold._model.page import Locate, PagePaths
from sitefold._model.routes import page_url, split_anchor
from sitefold._model.urls import cited_url
from sitefold._publish.site import SiteInfo, relative_href

# The pages of one site link to the same few thousand addresses again and again.
_normalise = lru_cache(maxsize=1 << 14)(page_url)


class PageLinks:
    """Where the links of one page lead. A link to anything else is left as it is."""

    def __init__(self, paths: PagePaths, site: SiteInfo, locate: Locate) -> None:
        self._paths = paths
        self._site = site
        self._locate = locate
        self._found: dict[str, PagePaths | None] = {}

    def in_twin(self, destination: str, is_image: bool) -> str:
        address, anchor = split_anchor(destination)
        if is_image or (target := self.find(address)) is None:
            return destination
        return self._site.href(target.twin, self._paths.twin) + anchor

    def in_view(self, destination: str) -> str:
        """Always relative, so that views also work from disk and in a preview."""
        address, anchor = split_anchor(destination)
        if (target := self.find(address)) is None:
            return destination
        if anchor[1:] and target == self._paths:
            return anchor
        return relative_href(target.view, self._paths.view) + anchor

    def find(self, address: str) -> PagePaths | None:
        if address not in self._found:
            url = _normalise(cited_url(address)) if address else None
            self._found[address] = self._locate(url) if url else None
        return self._found[address]
