"""A page with the one parse of its Markdown that its view, twin, chunks and search all share."""

from functools import cached_property

from sitefold._formats.markdown_links import ParsedMarkdown
from sitefold._model.page import Page
from sitefold._model.places import Extent
from sitefold._search.link_lists import is_generated_index, link_lists
from sitefold._search.sections import with_places


class ParsedPage:
    def __init__(self, page: Page) -> None:
        self.page = with_places(page)
        self.markdown = ParsedMarkdown(page.markdown)

    @cached_property
    def is_generated_index(self) -> bool:
        return is_generated_index(self.markdown, self.page.url)

    @cached_property
    def link_lists(self) -> list[Extent]:
        """The parts that only lead to other pages, in order."""
        if self.is_generated_index:
            return [Extent(0, len(self.page.markdown))]
        return list(link_lists(self.markdown, self.page.url))
