"""Links between mirrored pages stay inside the mirror: twin to twin, view to view."""

from functools import lru_cache

from sitefold._model.page import Locate, PagePaths
from sitefold._model.routes import page_url, split_anchor
from sitefold._model.urls import cited_url
from sitefold._publish.site import SiteInfo, relative_href

# The pages of one site link to the same few thousand addresses again and again.
_normalise = lru_cache(maxsize=1 << 14)(page_url)


def is_relative(destination: str) -> bool:
    return not (destination.startswith(("#", "//")) or ":" in destination.partition("/")[0])


class PageLinks:
    """Where the links of one page lead. A link that leaves the mirror keeps its target."""

    def __init__(self, paths: PagePaths, site: SiteInfo, locate: Locate) -> None:
        self._paths = paths
        self._own_view = relative_href(paths.view, paths.view)
        self._site = site
        self._locate = locate
        self._of_pages: dict[str, PagePaths | None] = {}
        self._of_links: dict[str, PagePaths | None] = {}

    def in_twin(self, destination: str, is_image: bool) -> str:
        found = None if is_image else self._find(destination)
        return found.twin if found else self._to_file(destination, self._paths.twin)

    def in_view(self, destination: str) -> str:
        """Always relative, so that views also work from disk and in a preview."""
        return found.view if (found := self._find(destination)) else destination

    def in_full_text(self, destination: str, is_image: bool) -> str | None:
        """None for a link whose target is in the same file."""
        is_ours = self._find(destination) or destination.startswith("#")
        return (
            None if is_ours and not is_image else self._to_file(destination, self._site.full_text)
        )

    def _to_file(self, destination: str, start: str) -> str:
        """In a folder with no URL, an image is cited from the root, as in img/a.png."""
        is_from_root = self._site.in_place and is_relative(destination)
        return "../" * start.count("/") + destination if is_from_root else destination

    def _find(self, destination: str) -> PagePaths | None:
        if destination not in self._of_links:
            address, anchor = split_anchor(destination)
            if address not in self._of_pages:
                self._of_pages[address] = self._to_page(address)
            if (found := self._of_pages[address]) and anchor:
                is_here = found.view == self._own_view and anchor != "#"
                found = PagePaths(anchor if is_here else found.view + anchor, found.twin + anchor)
            self._of_links[destination] = found
        return self._of_links[destination]

    def _to_page(self, address: str) -> PagePaths | None:
        url = _normalise(cited_url(address)) if address else None
        if not url or not (target := self._locate(url)):
            return None
        view, twin = self._paths
        return PagePaths(relative_href(target.view, view), self._site.href(target.twin, twin))
